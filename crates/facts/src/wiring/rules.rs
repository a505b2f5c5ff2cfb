//! The rules of the packs that apply, found by the name that a node resolves to.

use coderec_packs::{Entry, Env, Link, Mark, Names, Router, Settings, Step, Store};
use coderec_semantic::{Framework, Graph};
use coderec_syntax::Family;
use rustc_hash::{FxHashMap, FxHashSet};

/// A kind of router, with its pack.
#[derive(Clone, Copy)]
pub(crate) struct Make<'g> {
    pub framework: &'g Framework,
    pub router: &'g Router,
}

impl Make<'_> {
    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.framework, other.framework)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Rule<'g> {
    Settings(&'g Settings),
    /// With whether the members of the table are variables too.
    EnvTable(&'g Env, bool),
    EnvCall(&'g Env),
    EnvAll,
    EnvBase,
    Link(&'g Link),
    EntryAnnotation(&'g Framework, &'g Entry),
    EntryBase(&'g Framework, &'g Entry),
    EntryCall(&'g Framework, &'g Entry),
    Mark(&'g Mark),
    Store(&'g Store),
    New(Make<'g>, &'g Step),
    /// With whether it is an application.
    RouterType(Make<'g>, bool),
    Ambient(Make<'g>),
    Annotation(Make<'g>, &'g Step),
    Controller(Make<'g>),
    Rewriter(Make<'g>),
}

#[derive(Default)]
pub(crate) struct Rules<'g> {
    by_last: FxHashMap<&'g str, Vec<(&'g str, &'g Framework, Rule<'g>)>>,
    /// Every name that a rule has, and every start of one.
    known: FxHashSet<&'g str>,
    pub routers: Vec<Make<'g>>,
}

impl<'g> Rules<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut rules = Self::default();
        for framework in graph.frameworks.iter() {
            rules.add_pack(framework);
        }
        rules
    }

    fn know(&mut self, names: &'g Names) {
        for name in names.iter() {
            self.known.extend(
                name.match_indices('.')
                    .map(|(at, _)| &name[..at])
                    .chain([name]),
            );
        }
    }

    fn add_pack(&mut self, framework: &'g Framework) {
        let pack = &framework.pack;
        let mut all: Vec<(&Names, Rule)> = Vec::new();
        all.extend(
            pack.settings
                .iter()
                .map(|it| (&it.object, Rule::Settings(it))),
        );
        for it in &pack.env {
            all.extend([
                (&it.table, Rule::EnvTable(it, false)),
                (&it.object, Rule::EnvTable(it, true)),
            ]);
            all.extend([
                (&it.call, Rule::EnvCall(it)),
                (&it.all, Rule::EnvAll),
                (&it.base, Rule::EnvBase),
            ]);
        }
        all.extend(pack.link.iter().map(|it| (&it.call, Rule::Link(it))));
        for it in &pack.entry {
            all.push((&it.annotation, Rule::EntryAnnotation(framework, it)));
            all.extend([
                (&it.base, Rule::EntryBase(framework, it)),
                (&it.call, Rule::EntryCall(framework, it)),
            ]);
        }
        all.extend(pack.mark.iter().map(|it| (&it.call, Rule::Mark(it))));
        all.extend(pack.store.iter().map(|it| (&it.call, Rule::Store(it))));
        for router in &pack.router {
            let make = Make { framework, router };
            self.routers.push(make);
            self.know(&router.guards);
            all.extend([
                (&router.types, Rule::RouterType(make, false)),
                (&router.root_types, Rule::RouterType(make, true)),
            ]);
            all.extend([
                (&router.ambient, Rule::Ambient(make)),
                (&router.controllers, Rule::Controller(make)),
            ]);
            all.push((&router.rewriters, Rule::Rewriter(make)));
            for step in &router.steps {
                all.extend([
                    (&step.new, Rule::New(make, step)),
                    (&step.annotation, Rule::Annotation(make, step)),
                ]);
            }
        }
        for (names, rule) in all {
            self.know(names);
            for name in names.iter() {
                self.by_last
                    .entry(Names::last(name))
                    .or_default()
                    .push((name, framework, rule));
            }
        }
    }

    /// The rules for `name` in a file of `family`.
    pub fn at<'r>(&'r self, family: Family, name: &'r str) -> impl Iterator<Item = Rule<'g>> + 'r {
        let candidates = self.by_last.get(Names::last(name)).into_iter().flatten();
        let fitting = candidates
            .filter(move |(pattern, it, _)| it.speaks(Some(family)) && Names::fits(pattern, name));
        fitting.map(|(.., rule)| *rule)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.known.contains(name)
    }
}
