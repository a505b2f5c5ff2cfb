//! The rules of the packs that apply, found by the name that a node resolves to.

use coderec_packs::{Entry, Env, Link, Mark, Names, Options, Probe, Settings, Step, Store};
use coderec_semantic::value::RouterKind;
use coderec_semantic::{Framework, Graph};
use coderec_syntax::Family;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::wiring::ProbeId;

#[derive(Clone, Copy)]
pub(crate) enum Rule<'g> {
    Settings(&'g Framework, &'g Settings),
    EnvTable(&'g Env),
    /// A table whose members are variables too.
    EnvObject(&'g Env),
    EnvCall(&'g Env),
    EnvSchema,
    EnvAll,
    EnvBase(&'g Env),
    Link(&'g Link),
    EntryAnnotation(&'g Framework, &'g Entry),
    EntryBase(&'g Framework, &'g Entry),
    EntryCall(&'g Framework, &'g Entry),
    Mark(&'g Mark),
    Probe(ProbeId, &'g Probe),
    ProbeBase(ProbeId),
    Store(&'g Store),
    New(RouterKind<'g>, &'g Step),
    /// With whether it is an application.
    RouterType(RouterKind<'g>, bool),
    Ambient(RouterKind<'g>),
    /// A library's own router.
    DefaultRouter,
    Annotation(RouterKind<'g>, &'g Step),
    Controller(RouterKind<'g>),
    Rewriter(RouterKind<'g>),
    /// A call that makes or serves a schema, registers a field, or serves procedures.
    Api(RouterKind<'g>),
}

/// A rule, with what it matches and the pack that it is from.
type Indexed<'g, T> = (T, &'g Framework, Rule<'g>);

#[derive(Default)]
pub(crate) struct Rules<'g> {
    /// By the last part of the name.
    by_name: FxHashMap<&'g str, Vec<Indexed<'g, &'g str>>>,
    /// By the key of the option, with the values for which it counts.
    by_option: FxHashMap<&'g str, Vec<Indexed<'g, &'g Names>>>,
    /// The names that values are followed by, and every start of one.
    known: FxHashSet<&'g str>,
    pub routers: Vec<RouterKind<'g>>,
}

impl<'g> Rules<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut rules = Self::default();
        for (position, framework) in graph.frameworks.iter().enumerate() {
            rules.add_pack(framework);
            rules.add_probes(position, framework);
            rules.add_routers(framework);
        }
        rules
    }

    fn know(&mut self, names: &'g Names) {
        for name in names.iter() {
            let starts = name.match_indices('.').map(|(end, _)| &name[..end]);
            self.known.extend(starts.chain([name]));
        }
    }

    fn index(&mut self, framework: &'g Framework, names: &'g Names, rule: Rule<'g>) {
        for name in names.iter() {
            let rules = self.by_name.entry(Names::last(name)).or_default();
            rules.push((name, framework, rule));
        }
    }

    fn index_options(&mut self, framework: &'g Framework, options: &'g Options, rule: Rule<'g>) {
        for (key, values) in options {
            let rules = self.by_option.entry(key).or_default();
            rules.push((values, framework, rule));
        }
    }

    fn add_pack(&mut self, framework: &'g Framework) {
        let pack = &framework.pack;
        for mark in &pack.mark {
            self.index_options(framework, &mark.option, Rule::Mark(mark));
        }
        let mut add = |names, rule| {
            self.know(names);
            self.index(framework, names, rule);
        };
        if let Some(settings) = &pack.settings {
            add(&settings.object, Rule::Settings(framework, settings));
        }
        for env in &pack.env {
            add(&env.table, Rule::EnvTable(env));
            add(&env.object, Rule::EnvObject(env));
            add(&env.call, Rule::EnvCall(env));
            add(&env.schema, Rule::EnvSchema);
            add(&env.all, Rule::EnvAll);
            add(&env.base, Rule::EnvBase(env));
        }
        for link in &pack.link {
            add(&link.call, Rule::Link(link));
        }
        for entry in &pack.entry {
            add(&entry.annotation, Rule::EntryAnnotation(framework, entry));
            add(&entry.base, Rule::EntryBase(framework, entry));
            add(&entry.call, Rule::EntryCall(framework, entry));
        }
        for mark in &pack.mark {
            add(&mark.call, Rule::Mark(mark));
        }
        for store in &pack.store {
            add(&store.call, Rule::Store(store));
        }
    }

    fn add_probes(&mut self, position: usize, framework: &'g Framework) {
        for (index, probe) in framework.pack.mechanism.iter().enumerate() {
            let id = ProbeId {
                framework: position,
                probe: index,
            };
            // A probe's base must not displace the model or the job that a class is known as.
            if probe.effect.is_some() {
                self.know(&probe.call);
            }
            self.index(framework, &probe.call, Rule::Probe(id, probe));
            self.index(framework, &probe.base, Rule::ProbeBase(id));
            self.index_options(framework, &probe.option, Rule::Probe(id, probe));
        }
    }

    fn add_routers(&mut self, framework: &'g Framework) {
        for router in &framework.pack.router {
            let kind = RouterKind { framework, router };
            self.routers.push(kind);
            self.know(&router.guards);
            for names in router.api_annotations() {
                self.know(names);
            }
            let mut add = |names, rule| {
                self.know(names);
                self.index(framework, names, rule);
            };
            add(&router.types, Rule::RouterType(kind, false));
            add(&router.root_types, Rule::RouterType(kind, true));
            add(&router.ambient, Rule::Ambient(kind));
            if let Some((names, _)) = &router.default_router {
                add(names, Rule::DefaultRouter);
            }
            add(&router.controllers, Rule::Controller(kind));
            add(&router.rewriters, Rule::Rewriter(kind));
            for names in router.api_calls() {
                add(names, Rule::Api(kind));
            }
            for step in &router.steps {
                add(&step.new, Rule::New(kind, step));
                // Symfony's annotations count only where a file of routes imports them.
                if router.dialect != Some(coderec_packs::Dialect::Symfony) {
                    add(&step.annotation, Rule::Annotation(kind, step));
                }
            }
        }
    }

    /// The rules for the external `name` in a file of `family`.
    pub fn at<'r>(&'r self, family: Family, name: &'r str) -> impl Iterator<Item = Rule<'g>> + 'r {
        let candidates = self.by_name.get(Names::last(name)).into_iter().flatten();
        candidates
            .filter(move |(pattern, framework, _)| {
                framework.speaks(Some(family)) && Names::fits(pattern, name)
            })
            .map(|(.., rule)| *rule)
    }

    /// The rules for a named argument or an entry of a table, each with the values that it is for.
    pub fn for_option(
        &self,
        family: Family,
        key: &str,
    ) -> impl Iterator<Item = (&'g Names, Rule<'g>)> + use<'_, 'g> {
        let candidates = self.by_option.get(key).into_iter().flatten();
        candidates
            .filter(move |(_, framework, _)| framework.speaks(Some(family)))
            .map(|(values, _, rule)| (*values, *rule))
    }

    pub fn knows(&self, name: &str) -> bool {
        self.known.contains(name)
    }
}
