//! Applies the packs to a graph: what a framework or a config file wires up, and no import shows.
//!
//! The code of the product is evaluated as far as constants settle it. Nothing is run, and the work
//! is bounded. A *scan* goes once through every function, in parallel, and notes what the packs
//! match. [`effects`] then carries what it found to the callers of the repository's own wrappers,
//! and `routes` follows routers from where they are made.

mod effects;
mod entries;
mod env;
mod inflect;
mod links;
mod operations;
mod processes;
mod rails_schema;
mod routes;
mod rules;
mod scan;
mod stores;
#[cfg(test)]
mod tests;
mod world;

use std::sync::OnceLock;

use coderec_semantic::{Calls, Graph, Symbol};

pub use coderec_semantic::value::{Unit, Units};
pub use effects::{Effect, EffectGrade, Hop, Mark, ProbeId, Subject};
pub use entries::Registered;
pub use env::{Environment, Flag, UnknownVariable, Variable};
pub use inflect::{singular, snake_case};
pub use links::Link;
pub use operations::{Operation, TestCommand};
pub use processes::Process;
pub use rails_schema::{RailsSchema, RailsTable};
pub use routes::{Closure, Guard, GuardArgument, GuardCode, Route, Routes};
pub use stores::Store;

use crate::wiring::world::World;
use crate::{Coverage, Endpoints};

#[derive(Debug)]
pub struct Wiring {
    pub routes: Routes,
    pub env: Environment,
    /// In the order of their files and lines, as are the next three.
    pub links: Vec<Link>,
    pub registered: Vec<Registered>,
    /// Writes, transactions, enqueues, requests and the like.
    pub marks: Vec<Mark>,
    /// The calls, annotations, base classes and options that the packs' probes match.
    pub mechanisms: Vec<Effect<ProbeId>>,
    /// The functions that call a function which they are given, themselves or in a function that
    /// they define. They are sorted.
    pub higher_order: Vec<Symbol>,
    pub processes: Vec<Process>,
    pub stores: Vec<Store>,
    pub operations: Vec<Operation>,
    pub test_commands: Vec<TestCommand>,
    /// They are worked out when [`crate::Facts::endpoints`] first asks for them.
    pub(crate) endpoints: OnceLock<Endpoints>,
    /// It is worked out when [`crate::Facts::coverage`] first asks for it.
    pub(crate) coverage: OnceLock<Coverage>,
}

impl Wiring {
    /// Adds to `calls` the declarations that strings name.
    pub fn of(graph: &Graph, calls: &mut Calls, units: &Units) -> Self {
        let world = World::new(graph, calls, units);
        let mut scans = scan::all(&world);
        let higher_order = effects::higher_order(&world, &scans);
        let effects = effects::propagate(&world, &mut scans);
        let routes = routes::find(&world, &scans);
        let links = links::gather(&world, &scans, &routes);
        let registered = entries::gather(&world, &scans);
        let env = env::gather(&world, &scans, &effects);
        let stores = stores::gather(&world, &scans);
        let operations = operations::find(graph);
        let named = |link: &Link| Some((link.symbol?, link.from, link.line, link.caller));
        calls.add_named(links.iter().filter_map(named));
        Self {
            routes,
            env,
            links,
            registered,
            marks: effects.marks,
            mechanisms: effects.mechanisms,
            higher_order,
            processes: processes::find(graph),
            stores,
            test_commands: operations::test_commands(graph, &operations),
            operations,
            endpoints: OnceLock::new(),
            coverage: OnceLock::new(),
        }
    }
}
