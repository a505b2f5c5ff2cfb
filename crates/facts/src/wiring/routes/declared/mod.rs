//! Endpoints that a call, an annotation, a base class or a literal declares, with no router.
//!
//! `candidates` finds the code that the packs' rules fit. `declare` makes a *declaration* of each,
//! and puts those into a tree. `emit` then makes a route of each that is more than a group.

mod candidates;
mod classes;
mod declare;
mod dispatch;
mod emit;
mod naming;
mod upgrades;
mod variants;

use coderec_packs::{EndpointRule, EndpointSet};
use coderec_semantic::value::{FunctionId, Invocation, Site};
use coderec_semantic::{FileId, Framework, Symbol};
use coderec_syntax::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::trace::{self, Tracer};
use super::{Guard, Route};
use crate::wiring::routes::programs::Programs;
use crate::wiring::world::World;

/// A rule, with the set and the pack that it is from.
#[derive(Clone, Copy)]
struct Rule<'g> {
    framework: &'g Framework,
    set: &'g EndpointSet,
    keys: &'g EndpointRule,
}

impl Rule<'_> {
    fn has_same_set(self, other: Self) -> bool {
        std::ptr::eq(self.set, other.set)
    }
}

#[derive(Clone, Copy)]
enum Handler<'g> {
    Function(Site<'g>),
    /// A class that has none of the methods which the rule names.
    Class(Symbol),
    /// One is given, but it is not known.
    Unknown,
}

/// An endpoint, or a group of them.
struct Declaration<'g> {
    rule: Rule<'g>,
    site: Site<'g>,
    /// The function or the class that is declared.
    subject: Option<Site<'g>>,
    call: Option<Invocation<'g>>,
    /// Each gives an endpoint. With none, it adds nothing to the names below it.
    names: Vec<String>,
    handler: Option<Handler<'g>>,
    parents: Vec<Parent>,
    guards: Vec<Guard>,
    conditions: Vec<String>,
    is_program: bool,
}

#[derive(Clone, PartialEq)]
struct Parent {
    /// There is none if it was put below something that is not known.
    id: Option<usize>,
    /// The names that the child has below this parent, if they are not its own.
    names: Vec<String>,
}

struct Declarations<'g> {
    world: &'g World<'g>,
    programs: Programs<'g>,
    tracer: Tracer<'g>,
    rules: Vec<Rule<'g>>,
    all: Vec<Declaration<'g>>,
    /// By the node of the call, the function, the class or the first entry of the literal.
    by_node: FxHashMap<(FileId, NodeId), Vec<usize>>,
    /// The functions that handle them, or events that are no endpoints.
    handlers: FxHashSet<FunctionId>,
}

/// Adds the endpoints that the packs' `endpoints` find to `routes`.
pub(super) fn add_routes<'g>(world: &'g World<'g>, routes: &mut Vec<Route>) {
    let mut rules = Vec::new();
    for framework in &world.graph.frameworks {
        for set in &framework.pack.endpoints {
            rules.extend(set.rules.iter().map(|keys| Rule {
                framework,
                set,
                keys,
            }));
        }
    }
    if rules.is_empty() {
        return;
    }
    let names = rules
        .iter()
        .flat_map(|Rule { set, keys, .. }| [&keys.call, &keys.annotation, &keys.base, &set.guards]);
    let mut declarations = Declarations {
        world,
        programs: Programs::new(world),
        tracer: trace::tracer(world, names),
        rules,
        all: Vec::new(),
        by_node: FxHashMap::default(),
        handlers: FxHashSet::default(),
    };
    let candidates = declarations.candidates();
    declarations.declare(candidates);
    declarations.add_variants();
    declarations.add_dispatched_handlers();
    declarations.take_upgraded(routes);
    routes.extend(declarations.routes());
}
