//! APIs that a library serves from a table of its own: GraphQL's fields, tRPC's procedures and the
//! routes of a contract.
//!
//! While routers are followed, the calls that packs describe are only noted. They are read once
//! that is done, and their endpoints get their outer guards once the HTTP routes are known.

mod contracts;
mod graphql;
mod mounts;
mod procedures;
mod servers;
mod values;

use coderec_packs::{Protocol, Step};
use coderec_semantic::value::{FunctionId, Invocation, Item, RouterKind};
use coderec_source::path;
use rustc_hash::FxHashMap;

use super::Route;
use super::builder::RouteBuilder;
use crate::wiring::world::World;

/// A call that a pack's `api_servers` or `graphql` describes.
#[derive(Clone)]
struct NotedCall<'g> {
    kind: RouterKind<'g>,
    name: String,
    call: Invocation<'g>,
    /// What it stands on, if it is a decorator.
    decorated: Option<Item<'g>>,
    /// The run that made it.
    run: Option<FunctionId>,
}

/// An endpoint that has yet to get the guards of its server.
struct Unserved<'g> {
    kind: RouterKind<'g>,
    /// The folder of the package that it belongs to.
    package: &'g str,
    route: Route,
}

#[derive(Default)]
pub(super) struct Apis<'g> {
    calls: Vec<NotedCall<'g>>,
    /// The protocol of each of those calls, by its place.
    protocols: FxHashMap<FunctionId, Protocol>,
    /// The same for the calls that make a server the handler of an HTTP route.
    serving: FxHashMap<FunctionId, Protocol>,
    /// The branches that stand for a server among HTTP routes, to learn which guards cover it.
    probes: FxHashMap<usize, Protocol>,
    fields: Vec<Unserved<'g>>,
}

/// The folder of the innermost package around `file`.
fn package_of<'g>(world: &World<'g>, file: &str) -> &'g str {
    let packages = &world.graph.packages.all;
    let package = path::ancestors(file).find_map(|dir| {
        let mut all = packages.iter();
        all.find(|package| package.dir == dir && package.is_boundary)
    });
    package.map_or("", |package| &package.dir)
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn note_api_call(&mut self, kind: RouterKind<'g>, name: &str, call: &Invocation<'g>) {
        let noted = NotedCall {
            kind,
            name: name.to_owned(),
            call: call.clone(),
            decorated: self.decorated.clone(),
            run: self.host.position.run,
        };
        let apis = &mut self.host.apis;
        // One call may be in several of a router's tables.
        let is_repeated = apis.calls.last().is_some_and(|last| {
            std::rc::Rc::ptr_eq(&last.call.args, &call.args) && last.kind.has_same_pack(kind)
        });
        if !is_repeated {
            apis.protocols.insert(call.site.key(), kind.router.protocol);
            apis.calls.push(noted);
        }
    }

    /// Adds below the branch `id` what a step takes from a table of procedures or from a contract.
    pub fn add_api_entries(&mut self, id: usize, step: &Step, call: &Invocation<'g>) {
        if !step.contract.is_empty() {
            contracts::add(self, id, step, call);
        } else if let Some(table) = call.one(&step.entries) {
            procedures::add(self, id, table);
        }
    }

    /// Reads the noted calls. It comes before the branches are flattened, since it adds some.
    pub fn read_apis(&mut self) {
        let mut calls = std::mem::take(&mut self.host.apis.calls);
        calls.retain(|noted| {
            let is_superseded = noted
                .run
                .is_some_and(|run| self.host.reached.contains(&run));
            !is_superseded && !self.world.project[noted.call.site.unit.id].is_sample()
        });
        self.host.apis.calls = calls;
        procedures::choose_roots(self);
        self.host.apis.fields = graphql::find(self);
        mounts::probe_applications(self);
    }

    /// Adds the fields of schemas to `routes`, and puts the guards of each server before its API.
    pub fn serve_apis(&mut self, routes: &mut Vec<Route>) {
        contracts::place_in_file_routes(self, routes);
        let mut unserved = std::mem::take(&mut self.host.apis.fields);
        for route in routes.extract_if(.., |route| {
            route.protocol == Protocol::Trpc && route.branch.is_some()
        }) {
            unserved.extend(route.branch.map(|id| Unserved {
                kind: self.host.branches[id].kind,
                package: package_of(self.world, &route.declared.file),
                route,
            }));
        }
        let served = servers::guard(self, routes, unserved);
        let probes = &self.host.apis.probes;
        routes.retain(|route| route.branch.is_none_or(|id| !probes.contains_key(&id)));
        routes.extend(served);
    }
}
