//! The further targets of a call: overrides, implementations, and matches by name alone.

use coderec_syntax::{Access, DeclKind, Family, Flags, Summary};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Call, Calls, Obstacle, Via};
use crate::types::{Found, Ty, Types, is_common_method};
use crate::{FileId, FileRole, Graph, Symbol};

/// With more methods of one name than this, a match by name is noise.
const MAX_NAMESAKES: usize = 3;

impl Calls {
    pub(super) fn dispatch(&self, graph: &Graph) -> Vec<Call> {
        let mut hierarchy = Hierarchy::of(graph);
        let mut calls = self.calls_of_overrides(&mut hierarchy);
        calls.extend(self.calls_by_name(&hierarchy));

        // The product never runs what its tests declare.
        let is_test = |symbol: Symbol| {
            graph.project[symbol.file].role == FileRole::Test
                || symbol.get(&graph.project).flags.contains(Flags::TEST)
        };
        calls.retain(|call| call.is_auxiliary || !is_test(call.callee));
        calls.sort_unstable_by_key(|call| {
            (
                call.callee,
                call.from,
                call.caller,
                call.via,
                call.line,
                call.node,
            )
        });
        calls.dedup_by_key(|call| (call.callee, call.from, call.caller));
        calls
    }

    fn calls_of_overrides(&self, hierarchy: &mut Hierarchy) -> Vec<Call> {
        let mut calls = Vec::new();
        let mut overrides = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for call in &self.bound {
            let Some(receiver) = call.receiver else {
                continue;
            };
            if !seen.insert((call.from, call.caller, call.callee, receiver)) {
                continue;
            }
            let targets = overrides
                .entry((receiver, call.callee))
                .or_insert_with(|| hierarchy.overrides(receiver, call.callee));
            for &callee in targets.iter() {
                calls.push(Call {
                    callee,
                    via: Via::Override,
                    ..*call
                });
            }
        }
        calls
    }

    fn calls_by_name(&self, hierarchy: &Hierarchy) -> Vec<Call> {
        let mut calls = Vec::new();
        for site in &self.unresolved {
            if site.obstacle != Obstacle::Receiver || is_common_method(&site.name) {
                continue;
            }
            for callee in hierarchy.namesakes(site.from, &site.name) {
                calls.push(Call {
                    callee,
                    from: site.from,
                    line: site.line,
                    caller: site.caller,
                    via: Via::Name,
                    is_auxiliary: site.is_auxiliary,
                    receiver: None,
                    node: Some(site.node),
                    span: site.span,
                });
            }
        }
        calls
    }
}

/// The declaration of a type, if it is the repository's own.
pub(super) fn own_symbol(ty: &Ty) -> Option<Symbol> {
    match ty {
        Ty::Own(symbol, _) => Some(*symbol),
        _ => None,
    }
}

/// The languages whose methods a call in `family` may reach.
fn reachable_families(family: Family) -> Vec<Family> {
    match family {
        Family::Java | Family::Kotlin => vec![Family::Java, Family::Kotlin],
        Family::Template => vec![Family::Python, Family::Go],
        own => vec![own],
    }
}

struct Hierarchy<'g> {
    graph: &'g Graph,
    types: Types<'g>,
    /// For each type, all that inherit from it or implement it, at any depth.
    subtypes: FxHashMap<Symbol, Vec<Ty<'g>>>,
    /// Every method, by its language and its name.
    methods: FxHashMap<(Family, &'g str), Vec<Symbol>>,
}

impl<'g> Hierarchy<'g> {
    fn of(graph: &'g Graph) -> Self {
        let mut hierarchy = Self {
            graph,
            types: Types::new(graph, graph.extensions()),
            subtypes: FxHashMap::default(),
            methods: FxHashMap::default(),
        };
        for (id, file) in graph.project.files() {
            if let Some(summary) = file.summary()
                && let Some(family) = file.family()
            {
                hierarchy.add_file(id, summary, family);
            }
        }
        hierarchy
    }

    fn add_file(&mut self, file: FileId, summary: &'g Summary, family: Family) {
        for (id, decl) in summary.declared_anywhere() {
            let symbol = Symbol { file, decl: id };
            let has_owner = decl.subject.is_some()
                || decl.parent.is_some_and(|parent| {
                    let kind = summary.decl(parent).kind;
                    kind.is_type() || kind == DeclKind::Impl
                });
            if decl.kind == DeclKind::Function && !decl.is_local && has_owner {
                let namesakes = self.methods.entry((family, &decl.name)).or_default();
                namesakes.push(symbol);
            }
            // A Go type does not stand in for what it embeds.
            if decl.kind.is_type() && family != Family::Go {
                let own = Ty::Own(symbol, [].into());
                let lineage = self.types.lineage(&own);
                for ancestor in lineage.iter().skip(1).filter_map(own_symbol) {
                    self.subtypes.entry(ancestor).or_default().push(own.clone());
                }
            }
        }
    }

    /// How many parameters `symbol` has, if it is a function.
    fn arity(&self, symbol: Symbol) -> Option<usize> {
        let terms = &self.graph.project[symbol.file].summary()?.terms;
        Some(terms.list(self.types.signature(symbol)?.params).len())
    }

    /// The method of `ty` that runs in place of `method`.
    fn counterpart(&mut self, ty: &Ty<'g>, method: Symbol) -> Option<Symbol> {
        let project = &self.graph.project;
        let name = &method.get(project).name;
        let Found::Members(members) = self.types.member(method.file, ty, name, Access::Call) else {
            return None;
        };
        let is_dynamic = project[method.file].family()?.is_dynamic();
        let mut candidates = members.iter().map(|member| member.symbol);
        candidates.find(|candidate| {
            let arity = self.arity(*candidate);
            arity.is_some() && (is_dynamic || arity == self.arity(method))
        })
    }

    /// The methods that may run where `method` is called on a value declared as a `receiver`.
    fn overrides(&mut self, receiver: Symbol, method: Symbol) -> Vec<Symbol> {
        let project = &self.graph.project;
        let family = project[method.file].family();
        let is_inherited = method.get(project).flags.contains(Flags::PUBLIC)
            || family.is_some_and(Family::is_dynamic);
        let subtypes = if family == Some(Family::Go) {
            self.implementers(receiver, method)
        } else if is_inherited {
            self.subtypes.get(&receiver).cloned().unwrap_or_default()
        } else {
            Vec::new()
        };
        let mut found: Vec<Symbol> = subtypes
            .iter()
            .filter_map(|subtype| self.counterpart(subtype, method))
            .filter(|counterpart| *counterpart != method)
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The Go types that have every method of `interface`, among those that declare a namesake of
    /// `method`.
    fn implementers(&mut self, interface: Symbol, method: Symbol) -> Vec<Ty<'g>> {
        let graph = self.graph;
        let project = &graph.project;
        if interface.get(project).kind != DeclKind::Interface {
            return Vec::new();
        }
        let mut required = Vec::new();
        let lineage = self.types.lineage(&Ty::Own(interface, [].into()));
        for owner in lineage.iter().filter_map(own_symbol) {
            if let Some(summary) = project[owner.file].summary() {
                let members = summary.members(owner.decl);
                required.extend(members.map(|(decl, _)| Symbol { decl, ..owner }));
            }
        }

        let Some(namesakes) = self.methods.get(&(Family::Go, &method.get(project).name)) else {
            return Vec::new();
        };
        let mut types: Vec<Ty> = namesakes
            .iter()
            .filter_map(|namesake| graph.names.subject(project, *namesake))
            .map(|owner| Ty::Own(owner, [].into()))
            .collect();
        types.retain(|ty| {
            required
                .iter()
                .all(|method| self.counterpart(ty, *method).is_some())
        });
        types
    }

    /// The methods called `name` that a call in `from` may reach, unless they are too many.
    fn namesakes(&self, from: FileId, name: &str) -> Vec<Symbol> {
        let Some(family) = self.graph.project[from].family() else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for family in reachable_families(family) {
            let methods = self.methods.get(&(family, name)).into_iter().flatten();
            found.extend(methods.take(MAX_NAMESAKES + 1));
        }
        if found.len() > MAX_NAMESAKES {
            found.clear();
        }
        found
    }
}
