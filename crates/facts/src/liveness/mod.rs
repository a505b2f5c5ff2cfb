//! What can run: the files that entry points reach, the files that only tests reach, and what is
//! public.
//!
//! Every doubt counts as a use. A file that looks like a program, or that a framework may load, is
//! an entry point.

mod api;
mod hooks;
mod lineage;
mod mentions;
mod roots;
mod symbols;

use coderec_semantic::{FileId, FileRole, Symbol, Via};
use coderec_source::path;
use coderec_syntax::Family;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::api::Audience;
pub use self::lineage::Lineage;
pub use self::symbols::{Idle, Usage, is_for_tests};
use crate::Facts;
use crate::words::Words;

/// What leads to a file.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Reach {
    Product,
    Tests,
    Nothing,
    /// Nothing of the product does in this part of the repository, and the rest was not read.
    Unknown,
}

pub struct Liveness {
    reach: Vec<Reach>,
    audience: Vec<Audience>,
    tests: FxHashSet<FileId>,
    /// For each file, those that lead to it.
    users: Vec<Vec<FileId>>,
    /// The product's entry points.
    pub roots: Vec<FileId>,
    /// Files of which anything exported may be used unseen, and single declarations that may.
    exposed: FxHashSet<FileId>,
    exposed_symbols: FxHashSet<Symbol>,
    /// The declarations of live files that the product does not use, or not from outside their
    /// file.
    pub idle: Vec<Idle>,
}

/// For each file of the tree, what leads to it.
pub fn reach(facts: Facts) -> Vec<Reach> {
    let mut reach = Liveness::of_files(&facts, &Words::of_active(&facts)).reach;
    if facts.project().listing().is_partial() {
        for unreached in reach.iter_mut().filter(|reach| **reach != Reach::Product) {
            *unreached = Reach::Unknown;
        }
    }
    reach
}

/// For each file, those that it leads to.
fn edges(facts: &Facts) -> Vec<Vec<FileId>> {
    let project = facts.project();
    let mut all = vec![Vec::new(); project.listing().files().len()];
    let imports = facts.graph.imports.edges.iter().map(|it| (it.from, it.to));
    let links = facts.wiring.links.iter().map(|it| (it.from, it.to));
    let calls = facts
        .calls
        .bound
        .iter()
        .chain(&facts.calls.dispatched)
        .filter(|it| !matches!(it.via, Via::Name | Via::Override));
    let routes = facts
        .wiring
        .routes
        .known
        .iter()
        .chain(&facts.wiring.routes.unknown);
    let routes = routes.filter_map(|it| {
        project
            .id(&it.declared.file)
            .zip(project.id(&it.handler.file))
    });
    for (from, to) in imports
        .chain(links)
        .chain(calls.map(|it| (it.from, it.callee.file)))
        .chain(routes)
    {
        all[from.index()].push(to);
    }
    // Python runs the packages around a module.
    for (id, _) in project.summaries(Family::Python) {
        all[id.index()].extend(
            path::ancestors(facts.path(id))
                .skip(1)
                .filter_map(|dir| project.id_in(dir, "__init__.py")),
        );
    }
    // Go builds a package as a whole, so its files form a ring.
    let mut packages: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
    for (id, _) in project
        .summaries(Family::Go)
        .filter(|(id, _)| project[*id].role != FileRole::Test)
    {
        packages
            .entry(path::parent(facts.path(id)))
            .or_default()
            .push(id);
    }
    for files in packages.values() {
        for (from, to) in files.iter().zip(files.iter().cycle().skip(1)) {
            all[from.index()].push(*to);
        }
    }
    for (id, _) in project.files() {
        let next = &mut all[id.index()];
        next.retain(|to| *to != id);
        next.sort_unstable();
        next.dedup();
    }
    all
}

impl Liveness {
    pub fn of(facts: &Facts, words: &Words) -> Self {
        let mut this = Self::of_files(facts, words);
        api::expose(facts, &mut this);
        this.idle = symbols::idle(facts, words, &this, &this.tests);
        this
    }

    /// All but what is known of declarations.
    fn of_files(facts: &Facts, words: &Words) -> Self {
        let project = facts.project();
        let mut next = edges(facts);
        let files = project.par_files().filter(|(_, it)| it.is_product());
        let listings = mentions::listings(facts, words);
        let named: Vec<_> = files
            .flat_map_iter(|(id, _)| {
                mentions::of_path(facts, words, &listings, id)
                    .into_iter()
                    .map(move |(from, is_import)| (from, id, is_import))
            })
            .collect();
        // What a string names in a Python module that is also imported, it names outright.
        let imported: FxHashSet<FileId> = facts
            .graph
            .imports
            .edges
            .iter()
            .filter(|it| !it.is_auxiliary && project[it.to].family() == Some(Family::Python))
            .map(|it| it.to)
            .collect();
        for (from, to, _) in named.iter() {
            next[from.index()].push(*to);
        }
        let mut users = vec![Vec::new(); next.len()];
        for (from, _) in project.files() {
            next[from.index()]
                .iter()
                .for_each(|to| users[to.index()].push(from));
        }
        let tests = roots::tests(facts);
        let mut this = Self {
            reach: Vec::new(),
            tests: FxHashSet::default(),
            audience: api::audiences(facts, words),
            users,
            roots: Vec::new(),
            exposed: named
                .iter()
                .filter(|(from, to, is_import)| {
                    !tests.contains(from) && !is_import && !imported.contains(to)
                })
                .map(|it| it.1)
                .collect(),
            exposed_symbols: FxHashSet::default(),
            idle: Vec::new(),
        };
        this.roots = roots::of_product(facts, words, &tests, &mut this);
        this.spread(&next, &tests);
        // Where no import is needed, a name that the resolver could not place may still be a use.
        let unreached = project
            .par_files()
            .filter(|(id, _)| this.reach(*id) != Reach::Product && !tests.contains(id));
        let guessed: Vec<(FileId, FileId)> = unreached
            .flat_map_iter(|(id, _)| {
                mentions::of_names(facts, words, id)
                    .into_iter()
                    .map(move |from| (from, id))
            })
            .collect();
        for (from, to) in guessed {
            next[from.index()].push(to);
            this.users[to.index()].push(from);
        }
        this.spread(&next, &tests);
        let unknown = roots::of_unknown_programs(facts, &tests, &this);
        this.exposed.extend(&unknown);
        this.roots.extend(unknown);
        this.spread(&next, &tests);
        api::widen_go(facts, &next, &mut this.audience);
        Self { tests, ..this }
    }

    fn spread(&mut self, next: &[Vec<FileId>], tests: &FxHashSet<FileId>) {
        self.reach = vec![Reach::Nothing; next.len()];
        for (mut waiting, mark) in [
            (self.roots.clone(), Reach::Product),
            (tests.iter().copied().collect(), Reach::Tests),
        ] {
            while let Some(file) = waiting.pop() {
                if self.reach[file.index()] == Reach::Nothing {
                    self.reach[file.index()] = if tests.contains(&file) {
                        Reach::Tests
                    } else {
                        mark
                    };
                    waiting.extend(&next[file.index()]);
                }
            }
        }
    }

    pub fn reach(&self, file: FileId) -> Reach {
        self.reach[file.index()]
    }

    pub fn audience(&self, file: FileId) -> Audience {
        self.audience[file.index()]
    }

    /// The files that import or name `file`.
    pub fn users(&self, file: FileId) -> &[FileId] {
        &self.users[file.index()]
    }

    /// The product's files that have `reach`, and that can be spoken of.
    pub fn files<'s>(
        &'s self,
        facts: &'s Facts,
        reach: Reach,
    ) -> impl Iterator<Item = FileId> + 's {
        let files = facts.project().files().filter(move |(id, file)| {
            self.reach(*id) == reach && file.is_product() && !self.tests.contains(id)
        });
        files
            .filter(|(_, file)| {
                path::name(&file.path) != "__init__.py"
                    && file.summary().is_some_and(|it| {
                        !it.decls.is_empty() || !it.imports.is_empty() || file.lines > 2
                    })
            })
            .map(|(id, _)| id)
    }
}
