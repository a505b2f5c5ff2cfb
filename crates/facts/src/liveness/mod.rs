//! What can run: the files that entry points reach, the files that only tests reach, and what is
//! public.
//!
//! Every doubt counts as a use. A file that looks like a program, or that a framework may load, is
//! an entry point. What frameworks and tools do is in the `liveness` tables of the packs.

mod audience;
mod conventions;
mod exposure;
mod file_graph;
mod hooks;
mod lineage;
mod lookups;
mod names;
mod npm;
mod paths;
mod roots;
mod symbols;

use coderec_semantic::{FileId, Symbol};
use coderec_source::path;
use coderec_syntax::{Decl, DeclKind, LanguageSpec, Summary};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::audience::Audience;
pub(crate) use self::conventions::active_decorators;
use self::file_graph::FileGraph;
pub use self::lineage::Lineage;
use self::lookups::Lookups;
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
    graph: FileGraph,
    /// The product's entry points.
    pub roots: Vec<FileId>,
    /// Files of which anything exported may be used unseen.
    exposed: FxHashSet<FileId>,
    /// Single declarations that may be used unseen.
    exposed_symbols: FxHashSet<Symbol>,
    /// The declarations of live files that the product does not use, or not from outside their
    /// file.
    pub idle: Vec<Idle>,
}

/// For each file of the tree, what leads to it.
pub fn reach(facts: Facts) -> Vec<Reach> {
    let words = Words::limited_to(&facts, &names::vocabulary(&facts));
    let mut reach = Liveness::of_files(&facts, &words, &Lookups::new(facts)).reach;
    if facts.project().listing().is_partial() {
        for unreached in reach.iter_mut().filter(|reach| **reach != Reach::Product) {
            *unreached = Reach::Unknown;
        }
    }
    reach
}

/// The row of a parsed file's language.
fn language_of(facts: &Facts, file: FileId) -> Option<&'static LanguageSpec> {
    Some(facts.project()[file].family()?.spec())
}

/// Whether a declaration stands at the top of its file, or directly in a namespace.
fn is_outermost(summary: &Summary, decl: &Decl) -> bool {
    decl.parent
        .is_none_or(|parent| summary.decl(parent).kind == DeclKind::Namespace)
}

impl Liveness {
    pub fn of(facts: &Facts, words: &Words) -> Self {
        let lookups = Lookups::new(*facts);
        let mut liveness = Self::of_files(facts, words, &lookups);
        exposure::widen(facts, &mut liveness);
        liveness.idle = symbols::idle(facts, words, &lookups, &liveness);
        liveness
    }

    /// Finds what leads to each file, but nothing about declarations.
    fn of_files(facts: &Facts, words: &Words, lookups: &Lookups) -> Self {
        let mut liveness = Self {
            reach: Vec::new(),
            audience: audience::of_files(facts),
            tests: roots::tests(facts),
            graph: FileGraph::of(facts),
            roots: Vec::new(),
            exposed: FxHashSet::default(),
            exposed_symbols: FxHashSet::default(),
            idle: Vec::new(),
        };
        liveness.add_written_paths(facts, words, lookups);
        let roots = roots::of_product(facts, lookups, &liveness);
        liveness.roots = roots.all(&liveness.tests);
        liveness.exposed.extend(roots.exposed);
        liveness.spread();

        liveness.add_unresolved_names(facts, words);
        liveness.spread();

        let unknown = roots::of_unknown_programs(facts, &liveness);
        liveness.exposed.extend(&unknown);
        liveness.roots.extend(unknown);
        liveness.spread();

        audience::narrow_to_programs(facts, &liveness.graph, &mut liveness.audience);
        liveness
    }

    /// Adds the uses of files by their paths. Who loads a file so may use anything in it.
    fn add_written_paths(&mut self, facts: &Facts, words: &Words, lookups: &Lookups) {
        // A dotted string names the declaration that it wants, so it does not expose the rest of a
        // module that is also imported.
        let mut named_exactly = FxHashSet::default();
        for edge in &facts.graph.imports.edges {
            let is_dotted = language_of(facts, edge.to).is_some_and(|row| row.has_dotted_modules);
            if is_dotted && !edge.is_auxiliary {
                named_exactly.insert(edge.to);
            }
        }
        for found in paths::uses(facts, words, lookups) {
            self.graph.add(found.from, found.to);
            if !found.is_import
                && !self.tests.contains(&found.from)
                && !named_exactly.contains(&found.to)
            {
                self.exposed.insert(found.to);
            }
        }
        self.graph.sort_users();
    }

    /// Where no import is needed, a name that the resolver could not place may still be a use.
    fn add_unresolved_names(&mut self, facts: &Facts, words: &Words) {
        let guesses: Vec<(FileId, Vec<FileId>)> = facts
            .project()
            .par_files()
            .filter(|(id, _)| self.reach(*id) != Reach::Product && !self.tests.contains(id))
            .map(|(id, _)| (id, names::users(facts, words, id)))
            .collect();
        for (file, users) in guesses {
            for user in users {
                self.graph.add(user, file);
            }
        }
    }

    /// Marks what the entry points lead to, and then what only the tests do.
    fn spread(&mut self) {
        self.reach = vec![Reach::Nothing; self.audience.len()];
        let tests = self.tests.iter().copied().collect();
        for (mut waiting, reach) in [(self.roots.clone(), Reach::Product), (tests, Reach::Tests)] {
            while let Some(file) = waiting.pop() {
                if self.reach(file) != Reach::Nothing {
                    continue;
                }
                self.reach[file.index()] = if self.tests.contains(&file) {
                    Reach::Tests
                } else {
                    reach
                };
                waiting.extend(self.graph.used_by(file));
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
        self.graph.users_of(file)
    }

    /// The product's files that have `reach`, without those that are all but empty or only mark a
    /// package.
    pub fn files<'s>(
        &'s self,
        facts: &'s Facts,
        reach: Reach,
    ) -> impl Iterator<Item = FileId> + 's {
        facts.project().files().filter_map(move |(id, file)| {
            let summary = file.summary()?;
            let has_content =
                !summary.decls.is_empty() || !summary.imports.is_empty() || file.lines > 2;
            let is_initializer =
                language_of(facts, id)?.package_initializer == Some(path::name(&file.path));
            let is_listed = self.reach(id) == reach
                && file.is_product()
                && !self.tests.contains(&id)
                && has_content
                && !is_initializer;
            is_listed.then_some(id)
        })
    }
}
