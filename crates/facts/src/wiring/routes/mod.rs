//! Routes, each with its full path, its method, its handler and the guards in effect.

mod annotations;
mod apis;
mod applications;
mod arguments;
mod aspnet;
mod assigned;
mod blocks;
mod bodies;
mod builder;
mod choices;
mod class_guards;
mod class_routers;
mod closing;
mod composed;
mod computed_calls;
mod declared;
mod default_router;
mod describe;
mod dialects;
mod discovery;
mod elements;
mod elixir;
mod emit;
mod extractors;
mod files;
mod filters;
mod flatten;
mod generated;
mod grpc;
mod guard;
mod guards;
mod handled_by;
mod handlers;
mod jax_rs;
mod linking;
mod middleware;
mod mounts;
mod named_policies;
mod names;
mod openapi;
mod options;
mod path_sets;
mod paths;
mod php;
mod policies;
mod predicates;
mod prefixes;
mod programs;
mod properties;
mod rails;
mod registries;
mod repositories;
mod resources;
mod ruby;
mod run;
mod scripts;
mod settings;
mod stacks;
mod steps;
mod trace;
mod transformers;
mod tree;
mod view_guards;
mod wrappers;

use std::collections::BTreeMap;

use coderec_packs::Protocol;
use coderec_semantic::Symbol;
use coderec_semantic::value::{Evaluator, HOLE, PartialText};
use coderec_source::Anchor;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::arguments::fits;
use self::builder::RouteBuilder;
pub use self::guard::{Guard, GuardArgument, GuardCode};
pub(crate) use self::steps::is_call_on_router;
use self::tree::{Routing, UNMOUNTED};
use crate::wiring::links::Link;
use crate::wiring::scan::Scans;
use crate::wiring::world::World;

/// A function that is written in the place where it is passed on.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub file: coderec_semantic::FileId,
    /// It, and all that is in it.
    pub nodes: std::ops::Range<coderec_syntax::NodeId>,
    pub span: coderec_syntax::Span,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Route {
    #[serde(skip)]
    pub protocol: Protocol,
    /// In capitals. `ANY` where nothing but the handler's own code limits it. Only HTTP has one.
    pub method: String,
    /// A parameter is `{name}`. What is computed stands between `‹` and `›`. In a protocol that has
    /// no paths, it is the name of the endpoint.
    pub path: String,
    pub declared: Anchor,
    /// Where the handler is declared. If that is not known, it is where the route is.
    pub handler: Anchor,
    /// Empty for a function with no name.
    pub handler_name: String,
    /// Whether the route names an action that its controller lacks.
    pub handler_missing: bool,
    pub framework: String,
    /// The outermost first.
    pub guards: Vec<Guard>,
    /// The tests under which it is declared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    /// The setting that its prefix comes from. The path has that setting's default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefix_setting: Option<String>,
    /// The full name of the gRPC method that it calls, such as `/shop.v1.Orders/Place`. An HTTP
    /// route has one if it is a gateway's path to that method.
    #[serde(skip)]
    pub procedure: Option<String>,
    /// Whether it is a page that a file declares.
    #[serde(skip)]
    pub is_page: bool,
    /// The declaration that is the handler, or that holds it.
    #[serde(skip)]
    pub symbol: Option<Symbol>,
    /// The class whose route it is, which may have inherited the handler.
    #[serde(skip)]
    pub controller: Option<Symbol>,
    /// The handler, if it is a function with no name of its own.
    #[serde(skip)]
    pub closure: Option<Closure>,
    #[serde(skip)]
    pub is_library: bool,
    #[serde(skip)]
    branch: Option<usize>,
}

/// Each list is in the order of paths.
#[derive(Debug, Default)]
pub struct Routes {
    pub known: Vec<Route>,
    /// Those of whose path a part is computed, or that nothing is seen to mount.
    pub unknown: Vec<Route>,
    /// Those that a library answers.
    pub library: Vec<Route>,
    /// Those of every protocol but HTTP, which the three lists above are for.
    pub other: Vec<Route>,
    /// From where a route names its handler in a string, and from a handler to its view.
    pub(crate) links: Vec<Link>,
}

impl Routes {
    pub fn all(&self) -> impl Iterator<Item = &Route> + Clone {
        [&self.known, &self.unknown, &self.library, &self.other]
            .into_iter()
            .flatten()
    }

    /// Those of every protocol that no library answers.
    pub fn own(&self) -> impl Iterator<Item = &Route> + Clone {
        let other = self.other.iter().filter(|route| !route.is_library);
        self.known.iter().chain(&self.unknown).chain(other)
    }
}

impl Route {
    /// A route with no method yet, whose handler is not known.
    pub(crate) fn new(path: String, declared: Anchor, framework: &str) -> Self {
        Self {
            protocol: Protocol::Http,
            method: String::new(),
            path,
            handler: declared.clone(),
            declared,
            handler_name: String::new(),
            handler_missing: false,
            framework: framework.to_owned(),
            guards: Vec::new(),
            conditions: Vec::new(),
            prefix_setting: None,
            procedure: None,
            is_page: false,
            symbol: None,
            controller: None,
            closure: None,
            is_library: false,
            branch: None,
        }
    }

    /// What its endpoint is called, such as `GET /orders/{id}` or `Mutation.orderCreate`.
    pub fn name(&self) -> String {
        match self.protocol {
            Protocol::Http => format!("{} {}", self.method, self.path),
            _ => self.path.clone(),
        }
    }

    pub fn is_computed(&self) -> bool {
        self.path.contains(HOLE[0])
    }

    /// Whether nothing is seen to mount its router, so that more may stand before it.
    pub(crate) fn is_unmounted(&self) -> bool {
        self.path
            .contains(&format!("{}{}{}", HOLE[0], tree::UNMOUNTED, HOLE[1]))
    }

    /// What is the same for one route under each of the prefixes that it is mounted at.
    fn identity(&self) -> (Anchor, String, Anchor) {
        (
            self.declared.clone(),
            self.method.clone(),
            self.handler.clone(),
        )
    }
}

pub(crate) fn find(world: &World, scans: &Scans) -> Routes {
    let mut evaluator = Evaluator::new(world.program, Routing::new(world));
    let mut builder = RouteBuilder::of(&mut evaluator);
    builder.run_with_registries(scans);
    builder.read_apis();
    builder.complete_script_routers();
    builder.fill_default_routers();
    let mut all = builder.flatten();
    builder.complete_script_routes(&mut all);
    all.extend(builder.file_routes());
    all.extend(builder.symfony_routes());
    grpc::add_routes(world, &mut all);
    builder.serve_apis(&mut all);
    builder.apply_prefixes(&mut all);
    builder.apply_policies(&mut all);
    builder.doubt_lenient_policies(&mut all);
    builder.apply_rest_filters(&mut all);
    merge_optional_prefixes(&mut all);
    let unmounted = PartialText::hole(UNMOUNTED).text;
    drop_where_better_known(&mut all, Route::is_computed);
    drop_where_better_known(&mut all, |route| route.path.contains(&*unmounted));
    declared::add_routes(world, &mut all);
    all.sort_by_cached_key(|route| {
        let most_guards_first = std::cmp::Reverse(route.guards.len());
        let method = paths::rank(&route.method);
        (
            route.protocol,
            route.path.clone(),
            method,
            route.handler.clone(),
            most_guards_first,
        )
    });
    all.dedup_by(|next, kept| {
        next.protocol == kept.protocol
            && (&next.path, &next.method, &next.handler)
                == (&kept.path, &kept.method, &kept.handler)
    });
    let mut routes = Routes {
        links: evaluator.host.links,
        ..Routes::default()
    };
    for route in all {
        if route.protocol != Protocol::Http {
            routes.other.push(route);
        } else if route.is_computed() {
            routes.unknown.push(route);
        } else if route.is_library {
            routes.library.push(route);
        } else {
            routes.known.push(route);
        }
    }
    routes
}

/// A route that is mounted both bare and under a computed prefix has the first path unless
/// something is configured. This gives it that setting in place of the test for it.
fn merge_optional_prefixes(routes: &mut [Route]) {
    let mut settings = BTreeMap::new();
    for route in routes.iter() {
        if let Some(path) = route.path.strip_prefix('/')
            && let Some(prefixed) = path.strip_prefix(HOLE[0])
            && let Some((setting, rest)) = prefixed.split_once(HOLE[1])
        {
            settings.insert((route.identity(), rest.to_owned()), setting.to_owned());
        }
    }
    for route in routes.iter_mut().filter(|route| !route.is_computed()) {
        let with_path = |path: &str| settings.get(&(route.identity(), path.to_owned()));
        let Some(setting) = with_path(&route.path).or_else(|| with_path("")) else {
            continue;
        };
        if setting != UNMOUNTED {
            route.prefix_setting.get_or_insert_with(|| setting.clone());
        }
        route
            .conditions
            .retain(|condition| !condition.contains(setting));
    }
}

/// Drops each route that `is_vague` if the same one is also there with a path that is not.
fn drop_where_better_known(routes: &mut Vec<Route>, is_vague: impl Fn(&Route) -> bool) {
    let clear = routes.iter().filter(|route| !is_vague(route));
    let clear: FxHashSet<_> = clear.map(Route::identity).collect();
    routes.retain(|route| !is_vague(route) || !clear.contains(&route.identity()));
}
