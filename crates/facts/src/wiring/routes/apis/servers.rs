//! The guards before every endpoint of an API: those of the HTTP route that serves it, and then
//! the context functions, middleware and plugins of its server.

use std::collections::BTreeMap;

use coderec_packs::{ApiServer, GuardKind, Protocol};
use coderec_semantic::value::{Invocation, Item, Site, Val};
use coderec_semantic::{FileId, Symbol};
use coderec_source::Anchor;
use coderec_syntax::{DeclKind, Kind};
use rustc_hash::FxHashSet;

use super::values::{as_call, forced, holds, perhaps, unread};
use super::{NotedCall, Unserved, package_of};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards;
use crate::wiring::routes::paths::ANY;
use crate::wiring::routes::{Guard, GuardCode, Route};
use crate::wiring::world::World;

/// The hooks of a plugin are looked for this many tables deep.
const MAX_HOOK_DEPTH: u8 = 2;

/// The routes of `endpoints`, with those guards. `http` has the routes that may serve them.
pub(super) fn guard<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    http: &[Route],
    endpoints: Vec<Unserved<'g>>,
) -> Vec<Route> {
    let mut known: BTreeMap<(&str, &str, bool), Vec<Guard>> = BTreeMap::new();
    let mut routes = Vec::new();
    for mut endpoint in endpoints {
        let pack = endpoint.kind.framework.pack.name.as_str();
        let key = (pack, endpoint.package, is_subscription(&endpoint.route));
        let outer = known
            .entry(key)
            .or_insert_with(|| outer_guards(builder, http, &endpoint));
        endpoint.route.guards.splice(0..0, outer.iter().cloned());
        routes.push(endpoint.route);
    }
    routes
}

fn is_subscription(route: &Route) -> bool {
    route.protocol == Protocol::Graphql && route.path.starts_with("Subscription.")
}

fn server_rule<'g>(noted: &NotedCall<'g>) -> Option<&'g ApiServer> {
    let mut servers = noted.kind.router.api_servers.iter();
    servers.find(|server| server.call.has(&noted.name))
}

/// Whether `noted` serves an API of this protocol.
pub(super) fn is_server(noted: &NotedCall, protocol: Protocol) -> bool {
    noted.kind.router.protocol == protocol && server_rule(noted).is_some()
}

/// The calls that serve `endpoint`: those of its package or, if there are none, those of the
/// packages that import it.
fn servers_of<'g>(builder: &RouteBuilder<'_, 'g>, endpoint: &Unserved<'g>) -> Vec<NotedCall<'g>> {
    let world = builder.world;
    let package = |noted: &NotedCall| package_of(world, &noted.call.site.unit.path);
    let framework = endpoint.kind.framework;
    let mut servers = builder.host.apis.calls.clone();
    servers.retain(|noted| {
        is_server(noted, endpoint.route.protocol)
            && framework.speaks(Some(noted.call.site.unit.family))
    });
    if servers
        .iter()
        .any(|noted| package(noted) == endpoint.package)
    {
        servers.retain(|noted| package(noted) == endpoint.package);
    } else {
        servers.retain(|noted| imports_package(world, noted.call.site.unit.id, endpoint.package));
    }
    servers
}

/// Whether a chain of imports leads from `file` into `package`.
fn imports_package(world: &World, file: FileId, package: &str) -> bool {
    let mut seen = FxHashSet::default();
    let mut waiting = vec![file];
    while let Some(file) = waiting.pop() {
        if package_of(world, &world.project[file].path) == package {
            return true;
        }
        let imported = world.graph.imports.from(file).iter().map(|edge| edge.to);
        waiting.extend(imported.filter(|next| seen.insert(*next)));
    }
    false
}

fn outer_guards<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    http: &[Route],
    endpoint: &Unserved<'g>,
) -> Vec<Guard> {
    let world = builder.world;
    let servers = servers_of(builder, endpoint);
    let package = |noted: &NotedCall| package_of(world, &noted.call.site.unit.path);
    let mut packages: Vec<&str> = servers.iter().map(package).collect();
    packages.push(endpoint.package);

    let mut ways = Vec::new();
    for route in http {
        if serves(builder, route, endpoint, &servers)
            && packages.contains(&package_of(world, &route.declared.file))
        {
            ways.push(route_guards(builder, route));
        }
    }
    let mut guards = if ways.is_empty() {
        router_wide(builder, &packages)
    } else {
        common(ways)
    };
    guards.extend(configured_middleware(builder, endpoint));
    guards.extend(unread_config(builder, endpoint));
    // Calls of different functions are parts of one server. Calls of the same one are rivals.
    let mut by_callee: Vec<(&str, Vec<Vec<Guard>>)> = Vec::new();
    for noted in &servers {
        let mut own = Vec::new();
        builder.fuelled(noted.call.site.unit, |this| {
            own = server_guards(this, noted)
        });
        match by_callee.iter_mut().find(|(name, _)| *name == noted.name) {
            Some((_, ways)) => ways.push(own),
            None => by_callee.push((&noted.name, vec![own])),
        }
    }
    for guard in by_callee.into_iter().flat_map(|(_, ways)| common(ways)) {
        if !guards.iter().any(|known| is_same(known, &guard)) {
            guards.push(guard);
        }
    }
    // A subscription usually comes over a socket, which may or may not pass the same guards.
    if is_subscription(&endpoint.route) {
        guards = guards.into_iter().map(perhaps).collect();
        for noted in &servers {
            builder.fuelled(noted.call.site.unit, |this| {
                guards.extend(socket_guards(this, noted))
            });
        }
        guards.dedup();
    }
    guards
}

/// Whether an HTTP route leads to the API of `endpoint`: it is given a server, its handler makes
/// one, or it has the usual path.
fn serves(
    builder: &RouteBuilder,
    route: &Route,
    endpoint: &Unserved,
    servers: &[NotedCall],
) -> bool {
    if route.protocol != Protocol::Http || ![ANY, "POST"].contains(&route.method.as_str()) {
        return false;
    }
    if let Some(protocol) = noted_protocol(builder, route) {
        return protocol == endpoint.route.protocol;
    }
    let is_in_handler = |noted: &NotedCall| {
        let site = noted.call.site;
        route.handler.file == site.unit.path
            && (route.handler.line..=route.handler.end_line).contains(&site.line())
    };
    let mut segments = route.path.rsplit('/');
    let last = segments.find(|segment| segment.starts_with(char::is_alphanumeric));
    let mut known = endpoint.kind.router.api_servers.iter();
    servers.iter().any(is_in_handler)
        || route.is_library && known.any(|server| server.call.has(&route.handler_name))
        || last.is_some() && last == endpoint.kind.router.served_at.as_deref()
}

/// What runs for a request to such a route, before the server does.
fn route_guards(builder: &RouteBuilder, route: &Route) -> Vec<Guard> {
    let apis = &builder.host.apis;
    let mut guards = route.guards.clone();
    guards.retain(|guard| {
        guard
            .expression
            .is_none_or(|call| !apis.protocols.contains_key(&call))
    });
    if noted_protocol(builder, route).is_none() {
        guards.extend(own_handler(builder, route));
    }
    guards
}

/// The protocol of the server that a route was seen to be given.
fn noted_protocol(builder: &RouteBuilder, route: &Route) -> Option<Protocol> {
    let apis = &builder.host.apis;
    let id = route.branch?;
    let site = builder.host.branches[id].site;
    apis.probes
        .get(&id)
        .or(apis.serving.get(&site.key()))
        .copied()
}

/// The repository's own handler of such a route runs before every endpoint, and may refuse.
fn own_handler(builder: &RouteBuilder, route: &Route) -> Option<Guard> {
    let world = builder.world;
    let runs = match (&route.closure, route.symbol) {
        (Some(closure), _) => GuardCode::Function((closure.file, closure.nodes.start)),
        (None, Some(class)) if class.get(world.project).kind.is_type() => GuardCode::Class(class),
        (None, Some(symbol)) => GuardCode::Function(function_of(builder, symbol)?.key()),
        (None, None) => return None,
    };
    Some(Guard::at(route.name(), route.handler.clone(), runs))
}

/// The function that `symbol` is, or that it is given as it is declared.
fn function_of<'g>(builder: &RouteBuilder<'_, 'g>, symbol: Symbol) -> Option<Site<'g>> {
    let site = builder.world.site(symbol)?;
    let decl = symbol.get(builder.world.project);
    if decl.kind == DeclKind::Function && site.node.kind() != Kind::Binding {
        return Some(site);
    }
    let mut inside = site.unit.body.root().path_to(decl.span).last()?.walk();
    inside
        .find(|node| node.kind() == Kind::Lambda)
        .map(|node| site.with(node))
}

/// Where the route that serves an API is not found, any guard of a whole router may cover it.
fn router_wide(builder: &RouteBuilder, packages: &[&str]) -> Vec<Guard> {
    let mut guards = Vec::new();
    for (_, branch) in builder.host.live() {
        if branch.kind.router.protocol == Protocol::Http
            && !branch.added.is_empty()
            && packages.contains(&package_of(builder.world, &branch.site.unit.path))
        {
            guards.extend(
                branch
                    .added
                    .iter()
                    .map(|added| perhaps(added.guard.guard.clone())),
            );
        }
    }
    guards
}

fn is_same(one: &Guard, other: &Guard) -> bool {
    match one.runs {
        GuardCode::Function(_) => one.runs == other.runs,
        _ => one.name == other.name,
    }
}

/// The guards of several ways to one API. One that is not on all of them may not count.
fn common(ways: Vec<Vec<Guard>>) -> Vec<Guard> {
    let mut guards: Vec<Guard> = Vec::new();
    let mut seen: Vec<&Guard> = Vec::new();
    for guard in ways.iter().flatten() {
        if seen.iter().any(|known| is_same(known, guard)) {
            continue;
        }
        seen.push(guard);
        let has_it = |way: &Vec<Guard>| way.iter().any(|other| is_same(other, guard));
        guards.push(if ways.iter().all(has_it) {
            guard.clone()
        } else {
            perhaps(guard.clone())
        });
    }
    guards
}

/// What a server is given, or nothing if a function gives that and cannot be followed.
fn options_of<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    rule: &ApiServer,
    call: &Invocation<'g>,
) -> Option<Invocation<'g>> {
    let Some(factory) = call.one(&rule.factory) else {
        return Some(call.clone());
    };
    let options = forced(builder, factory);
    matches!(options.val, Val::Map(_)).then(|| as_call(&options))
}

/// The hooks that run as a socket opens. Each library has its own ways for them to refuse.
fn socket_guards<'g>(builder: &mut RouteBuilder<'_, 'g>, noted: &NotedCall<'g>) -> Vec<Guard> {
    let Some(rule) = server_rule(noted) else {
        return Vec::new();
    };
    let Some(call) = options_of(builder, rule, &noted.call) else {
        return Vec::new();
    };
    let has_code = |item: &&Item<'g>| {
        holds(&item.val, MAX_HOOK_DEPTH, &|val| {
            val.as_function().is_some()
        })
    };
    let hooks = call.all(&rule.socket_hooks).into_iter().filter(has_code);
    hooks.map(|hook| unread(hook.site)).collect()
}

fn server_guards<'g>(builder: &mut RouteBuilder<'_, 'g>, noted: &NotedCall<'g>) -> Vec<Guard> {
    let Some(rule) = server_rule(noted) else {
        return Vec::new();
    };
    let Some(call) = options_of(builder, rule, &noted.call) else {
        return vec![unread(noted.call.site)];
    };
    let throws = |val: &Val| {
        let function = val.as_function().map(|function| function.site.node);
        function.is_some_and(|code| code.walk().any(|node| node.kind() == Kind::Throw))
    };
    let mut found = Vec::new();
    for item in call.all(&rule.guards) {
        match &item.val {
            // A table of rules is applied field by field.
            Val::Opaque(made) if builder.host.apis.protocols.contains_key(&made.site.key()) => {}
            // Nothing says which of a plugin's hooks run for a request.
            Val::Map(_) if holds(&item.val, MAX_HOOK_DEPTH, &throws) => {
                found.push(unread(item.site))
            }
            Val::Map(_) | Val::Null | Val::Bool(_) => {}
            _ => found.push(guards::guard(item)),
        }
    }
    found
}

/// The middleware that a setting of the web framework puts before every field.
fn configured_middleware<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    endpoint: &Unserved<'g>,
) -> Vec<Guard> {
    let rules = endpoint.kind.router.graphql.as_ref();
    let Some((name, key)) = rules.and_then(|rules| rules.middleware_setting.as_ref()) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for framework in &builder.world.graph.frameworks {
        let settings = framework.pack.settings.as_ref();
        let table = settings.and_then(|settings| builder.setting(framework, settings, name));
        let Some(listed) = table.as_ref().and_then(|table| table.val.entry(key)) else {
            continue;
        };
        found.extend(listed.each().iter().map(guards::guard));
    }
    found
}

/// The config file that may put middleware before every field.
fn unread_config(builder: &RouteBuilder, endpoint: &Unserved) -> Option<Guard> {
    let name = endpoint
        .kind
        .router
        .graphql
        .as_ref()?
        .config_file
        .as_ref()?;
    let project = builder.world.project;
    let file = &project[project.id_in(endpoint.package, name)?];
    let unknown = GuardCode::Stated(GuardKind::Unknown, Vec::new());
    Some(Guard::at(
        name.clone(),
        Anchor::line(&file.path, 1),
        unknown,
    ))
}
