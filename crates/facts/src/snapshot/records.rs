//! The stored form of a snapshot: one record for each file, and one for the repository as a whole.
//!
//! A file's record holds the facts that are written in that file. It names other files by their paths
//! and their symbols by their names, and its order depends on nothing outside it. So its bytes stay
//! the same through any edit that does not change one of its facts.

use coderec_semantic::Gap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fact::Table;
use super::{
    DependencyEntry, Edge, EndpointEntry, FileEntry, Node, Redeclaration, Snapshot, SymbolEntry,
    UnresolvedAccess, UnresolvedCall, VariableRead, edges,
};
use crate::{AllowList, Coverage, DefaultAccess, Endpoint, Reach};

macro_rules! tables {
    ($($field:ident: $fact:ty,)*) => {
        /// The facts of one file, other than its entry and its symbols.
        #[derive(Default, Serialize, Deserialize)]
        struct Tables {
            $($field: Vec<$fact>,)*
        }

        impl Tables {
            /// The tables of each file of `snapshot`.
            fn split(snapshot: &Snapshot) -> Vec<Self> {
                // With every field named, one that is missing from the list does not compile.
                let Snapshot {
                    $($field,)*
                    files, symbols: _, edges: _, module_edges: _, gaps: _, is_partial: _, notes: _,
                    default_access: _, allow_lists: _, coverage: _,
                } = snapshot;
                $(let mut $field = by_file($field, snapshot).into_iter();)*
                (0..files.len())
                    .map(|_| Self { $($field: $field.next().unwrap_or_default(),)* })
                    .collect()
            }

            fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
                $(for fact in &mut self.$field {
                    fact.relink(relink);
                })*
            }

            /// Replaces the lists of `snapshot` with those that the tables of its files make.
            fn join(mut by_file: Vec<Self>, snapshot: &mut Snapshot) {
                $(
                    let lists = by_file.iter_mut().map(|tables| std::mem::take(&mut tables.$field));
                    snapshot.$field = Table::join(lists.collect(), snapshot);
                )*
                snapshot.edges = edges::derive(snapshot);
            }
        }
    };
}

tables! {
    sites: Edge,
    redeclarations: Redeclaration,
    unresolved_calls: UnresolvedCall,
    unresolved_accesses: UnresolvedAccess,
    endpoints: EndpointEntry,
    variable_reads: VariableRead,
    dependencies: DependencyEntry,
}

/// The `facts` of each file, sorted by location and then by key.
fn by_file<F: Table + Clone + Send>(facts: &[F], snapshot: &Snapshot) -> Vec<Vec<F>> {
    let mut lists = vec![Vec::new(); snapshot.files.len()];
    for fact in facts {
        lists[fact.location(snapshot).file as usize].push(fact.clone());
    }
    lists.par_iter_mut().for_each(|list| {
        list.sort_by(|left, right| {
            let by_location = left.location(snapshot).cmp(&right.location(snapshot));
            by_location.then_with(|| left.key(snapshot).cmp(&right.key(snapshot)))
        });
    });
    lists
}

/// What is concluded from all files together, and so may change with an edit of any.
#[derive(Serialize, Deserialize)]
struct RepositoryRecord {
    /// For each file, its reach and its module.
    standings: Vec<(Reach, Option<String>)>,
    /// For each endpoint, its access and its guards.
    descriptions: Vec<Option<Box<Endpoint>>>,
    default_access: Vec<DefaultAccess>,
    allow_lists: Vec<AllowList>,
    coverage: Coverage,
    module_edges: Vec<[String; 2]>,
    gaps: Vec<Gap>,
    is_partial: bool,
    notes: Vec<String>,
}

/// In a record, a [`Node`] is relative. File 0 is the record's own, with the positions of its
/// `symbols`. File N is `links[N - 1]`, with the positions of that link's `names`.
#[derive(Serialize, Deserialize)]
struct FileRecord<'s> {
    file: FileEntry,
    symbols: Vec<SymbolEntry>,
    #[serde(borrow)]
    links: Vec<Link<'s>>,
    tables: Tables,
}

/// Another file that a record refers to, and the symbols of it that the record names.
#[derive(Serialize, Deserialize)]
struct Link<'s> {
    path: &'s str,
    #[serde(borrow)]
    names: Vec<&'s str>,
}

impl Snapshot {
    /// Puts every list into the order that it has when it is read from records, and derives the
    /// edges.
    pub(super) fn normalize(&mut self) {
        Tables::join(Tables::split(self), self);
    }

    /// The record of the repository, and then that of each of [`Self::files`].
    pub fn to_records(&self) -> Option<Vec<Vec<u8>>> {
        let standing = |file: &FileEntry| (file.reach, file.module.clone());
        let description = |endpoint: &EndpointEntry| endpoint.description.clone();
        let repository = RepositoryRecord {
            descriptions: self.endpoints.iter().map(description).collect(),
            default_access: self.default_access.clone(),
            allow_lists: self.allow_lists.clone(),
            coverage: self.coverage.clone(),
            standings: self.files.iter().map(standing).collect(),
            module_edges: self.module_edges.clone(),
            gaps: self.gaps.clone(),
            is_partial: self.is_partial,
            notes: self.notes.clone(),
        };
        let of_files = Tables::split(self)
            .into_par_iter()
            .enumerate()
            .map(|(file, tables)| postcard::to_stdvec(&self.record(file as u32, tables)).ok());
        rayon::iter::once(postcard::to_stdvec(&repository).ok())
            .chain(of_files)
            .collect()
    }

    fn record(&self, file: u32, mut tables: Tables) -> FileRecord<'_> {
        let first_symbol = self.symbol_range(file).start;
        let mut links: Vec<Link> = Vec::new();
        let mut linked_files: FxHashMap<u32, usize> = FxHashMap::default();
        let mut linked_symbols: FxHashMap<u32, u32> = FxHashMap::default();
        tables.relink(&mut |node| {
            if node.file == file {
                return Node {
                    file: 0,
                    symbol: node.symbol.map(|symbol| symbol - first_symbol),
                };
            }
            let link = *linked_files.entry(node.file).or_insert_with(|| {
                links.push(Link {
                    path: self.path(node.file),
                    names: Vec::new(),
                });
                links.len() - 1
            });
            let names = &mut links[link].names;
            let symbol = node.symbol.map(|symbol| {
                *linked_symbols.entry(symbol).or_insert_with(|| {
                    names.push(&self.symbols[symbol as usize].name);
                    names.len() as u32 - 1
                })
            });
            Node {
                file: link as u32 + 1,
                symbol,
            }
        });

        let relative = |(_, symbol): (u32, &SymbolEntry)| SymbolEntry {
            file: 0,
            parent: symbol.parent.map(|parent| parent - first_symbol),
            ..symbol.clone()
        };
        FileRecord {
            file: FileEntry {
                // These two are in the repository's record.
                reach: Reach::Unknown,
                module: None,
                ..self.files[file as usize].clone()
            },
            symbols: self.symbols_in(file).map(relative).collect(),
            links,
            tables,
        }
    }

    /// Reads what [`Self::to_records`] gave. Gives `None` if a record is malformed or missing, or
    /// names a file or a symbol that no other record has.
    pub fn from_records(records: &[&[u8]]) -> Option<Self> {
        let (repository, of_files) = records.split_first()?;
        let repository: RepositoryRecord = postcard::from_bytes(repository).ok()?;
        if repository.standings.len() != of_files.len() {
            return None;
        }
        let records: Vec<FileRecord> = of_files
            .par_iter()
            .map(|bytes| postcard::from_bytes(bytes).ok())
            .collect::<Option<_>>()?;

        let mut snapshot = Self {
            files: Vec::with_capacity(records.len()),
            symbols: Vec::with_capacity(records.iter().map(|record| record.symbols.len()).sum()),
            default_access: repository.default_access,
            allow_lists: repository.allow_lists,
            coverage: repository.coverage,
            module_edges: repository.module_edges,
            gaps: repository.gaps,
            is_partial: repository.is_partial,
            notes: repository.notes,
            ..Self::default()
        };
        let mut unlinked = Vec::with_capacity(records.len());
        for (record, (reach, module)) in records.into_iter().zip(repository.standings) {
            let entry = FileEntry {
                reach,
                module,
                ..record.file
            };
            snapshot.push_file(entry, record.symbols);
            unlinked.push((record.links, record.tables));
        }

        let resolver = Resolver::new(&snapshot);
        let tables: Vec<Tables> = unlinked
            .into_par_iter()
            .enumerate()
            .map(|(file, (links, tables))| resolver.link(file as u32, &links, tables))
            .collect::<Option<_>>()?;
        Tables::join(tables, &mut snapshot);
        if repository.descriptions.len() != snapshot.endpoints.len() {
            return None;
        }
        for (endpoint, description) in snapshot.endpoints.iter_mut().zip(repository.descriptions) {
            endpoint.description = description;
        }
        Some(snapshot)
    }

    /// Appends a file, with `symbols` whose parents are positions among themselves.
    pub(super) fn push_file(&mut self, entry: FileEntry, symbols: Vec<SymbolEntry>) {
        let file = self.files.len() as u32;
        let first_symbol = self.symbols.len() as u32;
        self.files.push(entry);
        for mut symbol in symbols {
            symbol.file = file;
            symbol.parent = symbol.parent.map(|parent| first_symbol + parent);
            self.symbols.push(symbol);
        }
    }
}

/// Turns the keys in records into positions in a snapshot that has all its files and symbols.
struct Resolver<'s> {
    snapshot: &'s Snapshot,
    files: FxHashMap<&'s str, u32>,
    /// For each file, the positions of its symbols by their names.
    symbols: Vec<FxHashMap<&'s str, u32>>,
}

impl<'s> Resolver<'s> {
    fn new(snapshot: &'s Snapshot) -> Self {
        let paths = snapshot.files.iter().map(|file| file.path.as_str());
        let by_name = |file: u32| {
            snapshot
                .symbols_in(file)
                .map(|(position, symbol)| (symbol.name.as_str(), position))
                .collect()
        };
        Self {
            snapshot,
            files: paths.zip(0..).collect(),
            symbols: (0..snapshot.files.len() as u32)
                .into_par_iter()
                .map(by_name)
                .collect(),
        }
    }

    fn link(&self, own_file: u32, links: &[Link], mut tables: Tables) -> Option<Tables> {
        // For each file that the record counts, its position and those of the symbols in it.
        let own_symbols: Vec<u32> = self.snapshot.symbol_range(own_file).collect();
        let mut positions = vec![(own_file, own_symbols)];
        for link in links {
            let file = *self.files.get(link.path)?;
            let by_name = &self.symbols[file as usize];
            let symbols = link.names.iter().map(|name| by_name.get(name).copied());
            positions.push((file, symbols.collect::<Option<_>>()?));
        }

        let resolve = |relative: Node| {
            let (file, symbols) = positions.get(relative.file as usize)?;
            let symbol = match relative.symbol {
                Some(symbol) => Some(*symbols.get(symbol as usize)?),
                None => None,
            };
            Some(Node {
                file: *file,
                symbol,
            })
        };
        let mut is_whole = true;
        tables.relink(&mut |relative| {
            let node = resolve(relative);
            is_whole &= node.is_some();
            node.unwrap_or(relative)
        });
        is_whole.then_some(tables)
    }
}
