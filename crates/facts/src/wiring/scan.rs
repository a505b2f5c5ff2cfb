//! Goes through every file of the product, in parallel, and gathers what the rules of the packs
//! match.

use coderec_packs::EntryKind;
use coderec_semantic::{FileId, Symbol};
use coderec_source::Anchor;
use coderec_syntax::{Family, NodeId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::wiring::entries::Registered;
use crate::wiring::env::Read;
use crate::wiring::eval::{Call, FunctionId, Machine, World};
use crate::wiring::links::Link;
use crate::wiring::marks::Mark;
use crate::wiring::rules::Rule;
use crate::wiring::units::Site;

/// This many files share a machine. A fixed number keeps the result the same on any threads.
const FILES_PER_TASK: usize = 48;
/// A variable is followed through this many of the repository's own wrappers.
const MAX_WRAPPERS: usize = 3;

/// A use of something from outside the repository: a call, an annotation, or a class that inherits
/// from it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct External {
    pub file: FileId,
    /// The call, the annotation's value or the class.
    pub node: NodeId,
    /// As packs match it. It is not redacted.
    pub name: Box<str>,
}

/// What one file has.
#[derive(Default)]
pub(crate) struct Found {
    pub file: Option<FileId>,
    pub reads: Vec<Read>,
    /// Where it takes the whole environment.
    pub whole_env: Option<Anchor>,
    pub links: Vec<Link>,
    /// The names of the classes that its associations stand for, each with its line and its owner.
    pub associations: Vec<(String, u32, Option<Symbol>)>,
    pub registered: Vec<Registered>,
    pub marks: Vec<Mark>,
    pub outside: Vec<External>,
    /// The names of stores, each with where it is used.
    pub stores: Vec<(String, Anchor)>,
    /// The lines on which it makes or takes a router.
    pub routing: Vec<u32>,
    /// The packs whose annotated routes it rewrites.
    pub rewrites: Vec<String>,
}

/// In the order of the files.
pub(crate) fn all(world: &World) -> Vec<Found> {
    let is_scanned = |file: &coderec_semantic::File| {
        file.role == coderec_semantic::FileRole::Product
            && file.family().is_some_and(|it| it != Family::Template)
    };
    let files: Vec<FileId> = world
        .project()
        .files()
        .filter(|(_, file)| is_scanned(file))
        .map(|(id, _)| id)
        .collect();
    let mut wrappers = FxHashSet::default();
    let mut found = some(world, &files, &wrappers);
    for _ in 0..MAX_WRAPPERS {
        let unknown = found
            .iter()
            .flat_map(|it| &it.reads)
            .flat_map(|read| &read.wrappers);
        let new: Vec<FunctionId> = unknown.copied().filter(|it| wrappers.insert(*it)).collect();
        let mut callers: Vec<FileId> = new.iter().flat_map(|it| callers(world, *it)).collect();
        callers.sort_unstable();
        callers.dedup();
        callers.retain(|file| files.binary_search(file).is_ok());
        for (file, again) in callers.iter().zip(some(world, &callers, &wrappers)) {
            found[files.partition_point(|it| it < file)] = again;
        }
    }
    found
}

fn callers(world: &World, (file, node): FunctionId) -> Vec<FileId> {
    let symbol = world.unit(file).and_then(|unit| {
        world.around(Site {
            unit,
            node: unit.body.node(node),
        })
    });
    let named = world
        .graph
        .imports
        .references_into(file)
        .iter()
        .filter(|it| Some(it.symbol) == symbol)
        .map(|it| it.file);
    symbol
        .into_iter()
        .flat_map(|it| world.calls.to(world.graph, it))
        .map(|it| it.from)
        .chain(named)
        .chain([file])
        .collect()
}

fn some(world: &World, files: &[FileId], wrappers: &FxHashSet<FunctionId>) -> Vec<Found> {
    let scan = |files: &[FileId]| {
        let mut machine = Machine::new(world, wrappers);
        files
            .iter()
            .map(|file| machine.scan(*file))
            .collect::<Vec<_>>()
    };
    files
        .par_chunks(FILES_PER_TASK)
        .flat_map_iter(scan)
        .collect()
}

impl<'g> Machine<'g> {
    fn scan(&mut self, file: FileId) -> Found {
        if let Some(unit) = self.world.unit(file) {
            self.scanning = Some(file);
            let at = self.fresh_top(unit);
            self.fuelled(unit, |this| _ = this.eval(unit.body.root(), at));
            self.scanning = None;
            self.survey_strings(unit);
            self.survey_patterns(unit);
        }
        let mut found = std::mem::take(&mut self.found);
        found.marks.sort_by_key(|it| (it.span, it.kind));
        found.marks.dedup();
        found.outside.sort_unstable();
        found.outside.dedup();
        Found {
            file: Some(file),
            ..found
        }
    }

    fn note_outside(&mut self, name: &str, site: Site) {
        if self.scanning == Some(site.unit.id) {
            self.found.outside.push(External {
                file: site.unit.id,
                node: site.node.id(),
                name: name.into(),
            });
        }
    }

    pub fn survey_call(&mut self, name: &str, call: &Call<'g>) {
        let world = self.world;
        self.note_outside(name, call.site);
        for rule in world.rules.at(call.site.unit.family, name) {
            match rule {
                Rule::Mark(mark) => self.mark(mark, call),
                Rule::Link(link) => self.link(link, call),
                Rule::EntryCall(framework, entry) => self.register_call(framework, entry, call),
                Rule::Store(store) => self.found.stores.push((
                    store.name.clone(),
                    Anchor::line(&call.site.unit.path, call.site.line()),
                )),
                Rule::EnvAll => self.found.whole_env = Some(call.site.anchor()),
                Rule::Rewriter(make) => self.found.rewrites.push(make.framework.pack.name.clone()),
                _ => {}
            }
        }
    }

    /// `site` is what the decorator stands on.
    pub fn survey_decorator(&mut self, name: &str, site: Site<'g>) {
        let world = self.world;
        for rule in world.rules.at(site.unit.family, name) {
            match rule {
                Rule::EntryAnnotation(framework, entry) => {
                    self.register(framework, entry.kind, site)
                }
                Rule::Annotation(..) | Rule::Controller(_) => self.found.routing.push(site.line()),
                _ => {}
            }
        }
    }

    pub fn survey_class(&mut self, class: Symbol, site: Site<'g>) {
        let world = self.world;
        let bases = self.outside_lineage(class);
        for base in bases.iter() {
            self.note_outside(base, site);
        }
        for rule in bases
            .iter()
            .flat_map(|base| world.rules.at(site.unit.family, base))
        {
            match rule {
                Rule::EntryBase(framework, entry)
                    if entry.kind == EntryKind::Model || !is_abstract(site) =>
                {
                    self.register(framework, entry.kind, site)
                }
                Rule::Controller(_) => self.found.routing.push(site.line()),
                Rule::EnvBase => self.read_fields(class, site),
                _ => {}
            }
        }
    }
}

/// Whether a class is there to be inherited from, by its keyword or by its name.
fn is_abstract(site: Site) -> bool {
    let header = site.node.text().lines().next().unwrap_or_default();
    let name = site.node.name().unwrap_or_default();
    header.contains("abstract ") || name.starts_with("Base") || name.starts_with("Application")
}
