//! The further targets of a call: overrides, implementations, and matches by name alone.

use coderec_syntax::{Access, DeclKind, Family, Flags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Call, Calls, Obstacle, Via};
use crate::types::{Found, Ty, Types, is_common_method};
use crate::{FileId, FileRole, Graph, Symbol};

/// With more methods of one name than this, a match by name is noise.
const MAX_NAMESAKES: usize = 3;

struct Hierarchy<'g> {
    graph: &'g Graph,
    types: Types<'g>,
    /// All that inherit from a type or implement it, at any depth.
    subtypes: FxHashMap<Symbol, Vec<Ty<'g>>>,
    /// By the language and the name.
    methods: FxHashMap<(Family, &'g str), Vec<Symbol>>,
}

/// The languages whose methods a call in `family` may reach.
fn reach(family: Family) -> Vec<Family> {
    match family {
        Family::Java | Family::Kotlin => vec![Family::Java, Family::Kotlin],
        Family::Template => vec![Family::Python, Family::Go],
        own => vec![own],
    }
}

impl Calls {
    pub(super) fn dispatch(&self, graph: &Graph) -> Vec<Call> {
        let mut hierarchy = Hierarchy::of(graph, Types::new(graph, graph.extensions()));
        let mut all = Vec::new();
        let mut overrides = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for (call, receiver) in self
            .bound
            .iter()
            .filter_map(|call| Some((call, call.receiver?)))
        {
            if seen.insert((call.from, call.caller, call.callee, receiver)) {
                let targets = overrides
                    .entry((receiver, call.callee))
                    .or_insert_with(|| hierarchy.overrides(receiver, call.callee));
                all.extend(targets.iter().map(|&callee| Call {
                    callee,
                    via: Via::Override,
                    ..*call
                }));
            }
        }
        for site in self
            .unresolved
            .iter()
            .filter(|it| it.obstacle == Obstacle::Receiver && !is_common_method(&it.name))
        {
            let from = site.from;
            let line = site.line;
            let caller = site.caller;
            let is_auxiliary = site.is_auxiliary;
            let call = |callee| Call {
                callee,
                from,
                line,
                caller,
                via: Via::Name,
                is_auxiliary,
                receiver: None,
                node: Some(site.node),
            };
            all.extend(hierarchy.namesakes(from, &site.name).into_iter().map(call));
        }
        // The product never runs what its tests declare.
        let is_test = |it: Symbol| {
            graph.project[it.file].role == FileRole::Test
                || it.get(&graph.project).flags.contains(Flags::TEST)
        };
        all.retain(|call| call.is_auxiliary || !is_test(call.callee));
        all.sort_unstable_by_key(|it| (it.callee, it.from, it.caller, it.via, it.line));
        all.dedup_by_key(|it| (it.callee, it.from, it.caller));
        all
    }
}

impl<'g> Hierarchy<'g> {
    fn of(graph: &'g Graph, types: Types<'g>) -> Self {
        let mut this = Self {
            graph,
            types,
            subtypes: FxHashMap::default(),
            methods: FxHashMap::default(),
        };
        for (file, summary, family) in graph
            .project
            .files()
            .filter_map(|(id, it)| Some((id, it.summary()?, it.family()?)))
        {
            for (decl, it) in summary.declared_anywhere() {
                let symbol = Symbol { file, decl };
                let in_type = it.parent.is_some_and(|id| {
                    summary.decl(id).kind.is_type() || summary.decl(id).kind == DeclKind::Impl
                });
                if it.kind == DeclKind::Function
                    && !it.is_local
                    && (in_type || it.subject.is_some())
                {
                    this.methods
                        .entry((family, &it.name))
                        .or_default()
                        .push(symbol);
                }
                let own = Ty::Own(symbol, [].into());
                for ancestor in this
                    .types
                    .lineage(if it.kind.is_type() {
                        &own
                    } else {
                        &Ty::Unknown
                    })
                    .iter()
                    .skip(1)
                {
                    // What a Go type embeds, it does not stand in for.
                    if let (Ty::Own(ancestor, _), false) = (ancestor, family == Family::Go) {
                        this.subtypes
                            .entry(*ancestor)
                            .or_default()
                            .push(own.clone());
                    }
                }
            }
        }
        this
    }

    /// The method of `ty` that runs in place of `method`.
    fn counterpart(&mut self, ty: &Ty<'g>, method: Symbol) -> Option<Symbol> {
        let project = &self.graph.project;
        let Found::Members(members) =
            self.types
                .member(method.file, ty, &method.get(project).name, Access::Call)
        else {
            return None;
        };
        let arity = |symbol: Symbol| {
            Some(
                project[symbol.file]
                    .summary()?
                    .terms
                    .list(self.types.signature(symbol)?.params)
                    .len(),
            )
        };
        let is_dynamic = project[method.file].family()?.is_dynamic();
        members
            .iter()
            .map(|it| it.symbol)
            .find(|it| arity(*it).is_some() && (is_dynamic || arity(*it) == arity(method)))
    }

    fn overrides(&mut self, receiver: Symbol, method: Symbol) -> Vec<Symbol> {
        let project = &self.graph.project;
        let decl = method.get(project);
        let family = project[method.file].family();
        let is_inherited = decl.flags.contains(Flags::PUBLIC)
            || family.is_some_and(|it| it.is_dynamic() || it == Family::Go);
        let subtypes = match family {
            Some(Family::Go) => self.implementers(receiver, method),
            _ if is_inherited => self.subtypes.get(&receiver).cloned().unwrap_or_default(),
            _ => Vec::new(),
        };
        let mut found: Vec<Symbol> = subtypes
            .iter()
            .filter_map(|it| self.counterpart(it, method))
            .filter(|it| *it != method)
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The Go types that have every method of `interface`, among those that declare a namesake of
    /// `method`.
    fn implementers(&mut self, interface: Symbol, method: Symbol) -> Vec<Ty<'g>> {
        let graph = self.graph;
        let project = &self.graph.project;
        if interface.get(project).kind != DeclKind::Interface {
            return Vec::new();
        }
        let lineage = self.types.lineage(&Ty::Own(interface, [].into()));
        let owners = lineage.iter().filter_map(|it| {
            if let Ty::Own(owner, _) = it {
                Some(*owner)
            } else {
                None
            }
        });
        let members = |owner: Symbol| {
            project[owner.file]
                .summary()
                .into_iter()
                .flat_map(move |it| {
                    it.members(owner.decl)
                        .map(move |(decl, _)| Symbol { decl, ..owner })
                })
        };
        let needed: Vec<Symbol> = owners.flat_map(members).collect();
        let namesakes = self
            .methods
            .get(&(Family::Go, &method.get(project).name))
            .into_iter()
            .flatten();
        let mut types: Vec<Ty> = namesakes
            .filter_map(|it| Some(Ty::Own(graph.names.subject(project, *it)?, [].into())))
            .collect();
        types.retain(|ty| needed.iter().all(|it| self.counterpart(ty, *it).is_some()));
        types
    }

    fn namesakes(&self, from: FileId, name: &str) -> Vec<Symbol> {
        let families = self.graph.project[from]
            .family()
            .map(reach)
            .unwrap_or_default();
        let all = families
            .iter()
            .filter_map(|family| self.methods.get(&(*family, name)))
            .flatten();
        let all: Vec<Symbol> = all.copied().take(MAX_NAMESAKES + 1).collect();
        if all.len() > MAX_NAMESAKES {
            Vec::new()
        } else {
            all
        }
    }
}
