//! Applies the packs to a graph: what a framework or a config file wires up, and no import shows.
//!
//! The code of the product is evaluated as far as constants settle it. Nothing is run, and the work
//! is bounded.

mod entries;
mod env;
mod eval;
mod inflect;
mod links;
mod marks;
mod operations;
mod processes;
mod rails_schema;
mod routes;
mod rules;
mod scan;
mod stores;
#[cfg(test)]
mod tests;
mod units;

use coderec_semantic::{Calls, Graph};

pub use entries::Registered;
pub use env::{Environment, Flag, UnknownVariable, Variable};
pub use inflect::{singular, snake_case};
pub use links::Link;
pub use marks::{Mark, Subject};
pub use operations::{Operation, TestCommand};
pub use processes::Process;
pub use rails_schema::{RailsSchema, RailsTable};
pub use routes::{Closure, Guard, Route, Routes};
pub use scan::External;
pub use stores::Store;
pub use units::{Unit, Units};

use crate::wiring::eval::World;

#[derive(Debug)]
pub struct Wiring {
    pub routes: Routes,
    pub env: Environment,
    /// In the order of their files and lines, as are the next three.
    pub links: Vec<Link>,
    pub registered: Vec<Registered>,
    pub marks: Vec<Mark>,
    pub outside: Vec<External>,
    pub processes: Vec<Process>,
    pub stores: Vec<Store>,
    pub operations: Vec<Operation>,
    pub test_commands: Vec<TestCommand>,
}

impl Wiring {
    /// Adds to `calls` the declarations that strings name.
    pub fn of(graph: &Graph, calls: &mut Calls, units: &Units) -> Self {
        let world = World::new(graph, calls, units);
        let found = scan::all(&world);
        let routes = routes::find(&world, &found);
        let links = links::gather(&world, &found, &routes);
        let registered = entries::gather(&world, &found);
        let marks: Vec<Mark> = found
            .iter()
            .flat_map(|it| it.marks.iter().cloned())
            .collect();
        let env = env::gather(&world, &found, &marks);
        let stores = stores::gather(&world, &found);
        let operations = operations::find(graph);
        let processes = processes::find(graph);
        let test_commands = operations::test_commands(graph, &operations);
        calls.add_named(
            links
                .iter()
                .filter_map(|it| Some((it.symbol?, it.from, it.line, it.caller))),
        );
        let outside = found.into_iter().flat_map(|it| it.outside).collect();
        Self {
            routes,
            env,
            links,
            registered,
            marks,
            outside,
            processes,
            stores,
            operations,
            test_commands,
        }
    }
}
