//! The snapshot as it is in memory, and the lookups in it.

mod endpoint;
mod file;
mod reference;
mod surface;
mod symbol;

use std::ops::Range;

use coderec_semantic::{Gap, run_of};

pub use self::endpoint::{EndpointEntry, EndpointUses};
pub use self::file::{Doc, DocClass, FileEntry, FileKind, SpecRef};
pub use self::reference::{Edge, Node, Redeclaration, UnresolvedAccess, UnresolvedCall, Via};
pub use self::surface::{DependencyEntry, VariableRead};
pub use self::symbol::{SymbolEntry, SymbolKind};
use super::{Fact, Key, Location};
use crate::{AllowList, Coverage, DefaultAccess, Endpoint};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// Sorted by path.
    pub files: Vec<FileEntry>,
    /// Sorted by file, and then in the order of the text.
    pub symbols: Vec<SymbolEntry>,
    /// Every use of a file or a symbol, sorted by what is used.
    pub sites: Vec<Edge>,
    /// The dependency graph, which is derived from the sites: one edge for each pair of nodes, sorted
    /// by where they lead. An inline closure is merged into its owner.
    pub edges: Vec<Edge>,
    pub redeclarations: Vec<Redeclaration>,
    /// Sorted by the owner of the code that they stand in.
    pub unresolved_calls: Vec<UnresolvedCall>,
    pub unresolved_accesses: Vec<UnresolvedAccess>,
    /// Sorted by protocol, with the proven ones first, and then by path and method.
    pub endpoints: Vec<EndpointEntry>,
    /// This and the next two are there only at [`Detail::Uses`](super::Detail::Uses).
    pub default_access: Vec<DefaultAccess>,
    pub allow_lists: Vec<AllowList>,
    pub coverage: Coverage,
    /// Sorted by name, with the reads in samples and scripts after the others.
    pub variable_reads: Vec<VariableRead>,
    pub dependencies: Vec<DependencyEntry>,
    /// The paths of two modules, of which the first depends on the second.
    pub module_edges: Vec<[String; 2]>,
    /// The files that could not be read in full.
    pub gaps: Vec<Gap>,
    /// Whether the root is only a part of its repository.
    pub is_partial: bool,
    /// What the user should know, such as how the canonical spec was chosen.
    pub notes: Vec<String>,
}

impl Snapshot {
    pub fn file(&self, path: &str) -> Option<u32> {
        let position = self
            .files
            .binary_search_by(|file| file.path.as_str().cmp(path));
        Some(position.ok()? as u32)
    }

    pub fn path(&self, file: u32) -> &str {
        &self.files[file as usize].path
    }

    pub fn symbol(&self, node: Node) -> Option<&SymbolEntry> {
        Some(&self.symbols[node.symbol? as usize])
    }

    pub fn node(&self, symbol: u32) -> Node {
        Node {
            file: self.symbols[symbol as usize].file,
            symbol: Some(symbol),
        }
    }

    pub fn key(&self, node: Node) -> Key<'_> {
        match self.symbol(node) {
            Some(symbol) => symbol.key(self),
            None => self.files[node.file as usize].key(self),
        }
    }

    pub fn location(&self, node: Node) -> Location {
        match self.symbol(node) {
            Some(symbol) => symbol.location(self),
            None => self.files[node.file as usize].location(self),
        }
    }

    /// The key of `node` as text: `path::Type.method`, or a path. Users can give it as a target.
    pub fn name(&self, node: Node) -> String {
        self.key(node).to_string()
    }

    pub(super) fn symbol_range(&self, file: u32) -> Range<u32> {
        let start = self.symbols.partition_point(|symbol| symbol.file < file);
        let end = self.symbols.partition_point(|symbol| symbol.file <= file);
        start as u32..end as u32
    }

    /// The symbols of a file, with their positions.
    pub fn symbols_in(
        &self,
        file: u32,
    ) -> impl DoubleEndedIterator<Item = (u32, &SymbolEntry)> + Clone {
        self.symbol_range(file)
            .map(|position| (position, &self.symbols[position as usize]))
    }

    /// The innermost node that owns the code on a line.
    pub fn around(&self, file: u32, line: u32) -> Node {
        let found = self
            .symbols_in(file)
            .rfind(|(_, symbol)| symbol.owns_code() && symbol.has_line(line));
        Node {
            file,
            symbol: found.map(|(position, _)| position),
        }
    }

    /// The node under whose name `node` is reported. That is itself, unless it is an inline closure.
    pub fn owner(&self, node: Node) -> Node {
        Node {
            file: node.file,
            symbol: self
                .outward(node)
                .find(|position| !self.symbols[*position as usize].is_inline),
        }
    }

    /// Whether `symbol` is declared in a function or in the value of a variable, and not in a type.
    pub fn is_local(&self, symbol: &SymbolEntry) -> bool {
        symbol.parent.is_some_and(|parent| {
            let kind = self.symbols[parent as usize].kind;
            kind != SymbolKind::Type && !kind.is_member()
        })
    }

    pub fn is_test(&self, node: Node) -> bool {
        self.files[node.file as usize].kind == FileKind::Test
            || self.symbol(node).is_some_and(|symbol| symbol.is_test)
    }

    /// The symbol of `node`, and each symbol around it.
    pub fn outward(&self, node: Node) -> impl Iterator<Item = u32> {
        std::iter::successors(node.symbol, |inner| self.symbols[*inner as usize].parent)
    }

    /// Each endpoint with its access and its guards, if the snapshot has those.
    pub fn described_endpoints(&self) -> impl Iterator<Item = (&EndpointEntry, &Endpoint)> {
        let entries = self.endpoints.iter();
        entries.filter_map(|entry| Some((entry, entry.description.as_deref()?)))
    }

    pub fn edges_to(&self, node: Node) -> &[Edge] {
        run_of(&self.edges, node, |edge| edge.to)
    }

    pub fn sites_of(&self, node: Node) -> &[Edge] {
        run_of(&self.sites, node, |site| site.to)
    }

    /// The places that may use `symbol`, if it is a field, on a value whose type is not known.
    pub fn possible_accesses(&self, symbol: &SymbolEntry) -> Vec<Location> {
        if !symbol.kind.is_member() {
            return Vec::new();
        }
        let name = symbol.bare();
        self.unresolved_accesses
            .iter()
            .filter(|access| access.name == name)
            .map(|access| access.location)
            .collect()
    }

    /// The fields above and below `field` in its type's hierarchy that are the same field of a
    /// value.
    pub fn same_fields(&self, field: u32) -> Vec<Node> {
        let node = self.node(field);
        let mut others = Vec::new();
        for redeclaration in &self.redeclarations {
            if redeclaration.field == node {
                others.push(redeclaration.inherited);
            } else if redeclaration.inherited == node {
                others.push(redeclaration.field);
            }
        }
        others
    }
}
