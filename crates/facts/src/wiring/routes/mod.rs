//! Routes, each with its full path, its method, its handler and the guards in effect.

mod annotations;
mod applications;
mod arguments;
mod bodies;
mod files;
mod flatten;
mod guards;
mod handlers;
mod mounts;
mod paths;
mod rails;
mod reach;
mod resources;
mod run;
mod steps;
mod tree;

use coderec_semantic::Symbol;
use coderec_source::Anchor;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::tree::Routing;
use crate::wiring::eval::{HOLE, Machine, Text, World};
use crate::wiring::links::Link;
use crate::wiring::scan::Found;

/// What runs before a handler, and may turn a request away.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Guard {
    pub name: String,
    pub anchor: Anchor,
    /// The code that puts it there, unless that is long.
    #[serde(skip)]
    pub code: Option<String>,
}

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
    /// In capitals. `ANY` where nothing but the handler's own code limits it.
    pub method: String,
    /// A parameter is `{name}`. What is computed stands between `‹` and `›`.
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
    /// Whether it is a page that a file declares.
    #[serde(skip)]
    pub is_page: bool,
    /// The declaration that is the handler, or that holds it.
    #[serde(skip)]
    pub symbol: Option<Symbol>,
    /// The handler, if it is a function with no name of its own.
    #[serde(skip)]
    pub closure: Option<Closure>,
    #[serde(skip)]
    is_library: bool,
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
    /// From where a route names its handler in a string, and from a handler to its view.
    pub(crate) links: Vec<Link>,
}

pub(crate) fn find(world: &World, found: &[Found]) -> Routes {
    let wrappers = FxHashSet::default();
    let mut machine = Machine::new(world, &wrappers);
    machine.run_routers(found);
    let mut all = machine.flatten();
    all.extend(machine.file_routes());
    let key = |it: &Route| (it.declared.clone(), it.method.clone(), it.handler.clone());
    let is_unknown = |it: &Route| it.path.contains(HOLE[0]);
    // A route that is mounted both bare and under a computed prefix has the first unless something
    // is configured.
    let prefixed = all.iter().filter_map(|it| {
        Some((
            (
                key(it),
                it.path
                    .strip_prefix('/')?
                    .strip_prefix(HOLE[0])?
                    .split_once(HOLE[1])?,
            ),
            it,
        ))
    });
    let prefixed: std::collections::BTreeMap<_, String> = prefixed
        .map(|((key, (name, rest)), _)| ((key, rest.to_owned()), name.to_owned()))
        .collect();
    let mut settled = FxHashSet::default();
    for route in all.iter_mut().filter(|it| !is_unknown(it)) {
        let twin = prefixed
            .get(&(key(route), route.path.clone()))
            .or_else(|| prefixed.get(&(key(route), String::new())));
        route.prefix_setting = route
            .prefix_setting
            .take()
            .or(twin.cloned().filter(|it| it != tree::UNMOUNTED));
        route
            .conditions
            .retain(|it| twin.is_none_or(|setting| !it.contains(setting)));
        settled.insert(key(route));
    }
    all.retain(|it| !is_unknown(it) || !settled.contains(&key(it)));
    let is_unmounted = |it: &Route| it.path.contains(&*Text::hole(tree::UNMOUNTED).text);
    let mounted: FxHashSet<_> = all.iter().filter(|it| !is_unmounted(it)).map(key).collect();
    all.retain(|it| !is_unmounted(it) || !mounted.contains(&key(it)));
    all.sort_by_cached_key(|it| {
        (
            it.path.clone(),
            paths::rank(&it.method),
            it.handler.clone(),
            std::cmp::Reverse(it.guards.len()),
        )
    });
    all.dedup_by(|next, kept| {
        (&next.path, &next.method, &next.handler) == (&kept.path, &kept.method, &kept.handler)
    });
    let mut routes = Routes {
        links: std::mem::take(&mut machine.found.links),
        ..Routes::default()
    };
    for route in all {
        match (is_unknown(&route), route.is_library) {
            (true, _) => routes.unknown.push(route),
            (_, true) => routes.library.push(route),
            _ => routes.known.push(route),
        }
    }
    routes
}
