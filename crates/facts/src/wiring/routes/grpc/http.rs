//! Where services meet HTTP: the paths of a gateway, and the routers that services are mounted on.

use coderec_packs::{GuardKind, Protocol};
use coderec_semantic::value::Site;
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role};

use crate::wiring::routes::guards::written;
use crate::wiring::routes::trace::callee_of;
use crate::wiring::routes::{Guard, GuardCode, Route, paths};
use crate::wiring::world::World;

/// A method of a service that is served.
pub(super) struct Procedure {
    pub route: Route,
    /// Its HTTP bindings, if a gateway serves it, each as a method, a path and its place.
    pub bindings: Option<Vec<(String, String, Anchor)>>,
    /// Whether that gateway calls the service's own server.
    pub is_proxy: bool,
    pub mount: Option<Mount>,
}

/// How a service is put on an HTTP server.
#[derive(Clone)]
pub(super) struct Mount {
    /// The function that registers it.
    pub function: Anchor,
    /// The middleware around its router or gateway, the outermost first.
    pub wrappers: Vec<Guard>,
    /// What stands for the middleware further out, unless the function starts the server itself.
    pub unseen: Option<Guard>,
}

pub(super) fn add_routes(world: &World, procedures: &[Procedure], routes: &mut Vec<Route>) {
    let mut added = Vec::new();
    let mut explained = Vec::new();
    for procedure in procedures {
        for mut route in forms(procedure, procedures) {
            if let Some(mount) = &procedure.mount {
                let mut outer = Vec::new();
                if let Some(mounting) = mounting_route(world, &route, &mount.function, routes) {
                    explained.push(mounting.declared.clone());
                    outer.clone_from(&mounting.guards);
                } else {
                    outer.extend(mount.unseen.clone());
                }
                let mut wrappers = mount.wrappers.clone();
                wrappers.retain(|own| outer.iter().all(|seen| seen.expression != own.expression));
                route.guards.splice(0..0, outer.into_iter().chain(wrappers));
            }
            added.push(route);
        }
    }
    // The computed path on which a service is mounted is no endpoint of its own.
    routes.retain(|route| !route.is_computed() || !explained.contains(&route.declared));
    routes.extend(added);
}

/// The route of a method or, for a gateway, one for each of its bindings.
fn forms(procedure: &Procedure, all: &[Procedure]) -> Vec<Route> {
    let mut route = procedure.route.clone();
    let Some(bindings) = &procedure.bindings else {
        return vec![route];
    };
    if procedure.is_proxy {
        forward(&mut route, all);
    }
    let mut forms = Vec::new();
    for (method, path, declared) in bindings {
        let mut form = Route {
            protocol: Protocol::Http,
            method: method.clone(),
            path: path.clone(),
            declared: declared.clone(),
            ..route.clone()
        };
        if route.handler == route.declared {
            form.handler = declared.clone();
        }
        // A method that is not implemented is reported once, as a method.
        if !form.handler_missing {
            forms.push(form);
        }
    }
    forms
}

/// Gives the route of a gateway the handler and the guards of the server that it calls.
fn forward(route: &mut Route, all: &[Procedure]) {
    let mut served = all.iter().filter(|other| other.bindings.is_none());
    let Some(target) = served.find(|other| {
        (&other.route.procedure, &other.route.path) == (&route.procedure, &route.path)
    }) else {
        let name = "the server that the gateway calls".to_owned();
        let runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
        return route
            .guards
            .push(Guard::at(name, route.declared.clone(), runs));
    };
    *route = Route {
        guards: [&route.guards[..], &target.route.guards].concat(),
        conditions: route.conditions.clone(),
        ..target.route.clone()
    };
}

/// The HTTP route that hands requests on to `route`: the longest that takes its path, or else one
/// with a computed path in the `function` that registers the service.
fn mounting_route<'r>(
    world: &World,
    route: &Route,
    function: &Anchor,
    routes: &'r [Route],
) -> Option<&'r Route> {
    let path = match (&route.procedure, route.protocol) {
        (Some(procedure), Protocol::Grpc) => procedure,
        _ => &route.path,
    };
    let near = routes.iter().filter(|mounting| {
        mounting.method == paths::ANY
            && (mounting.path.ends_with(['*', '/']) || mounting.is_computed())
            && world.is_same_package(&mounting.declared.file, &function.file)
    });
    let takes_path = |mounting: &&Route| path.starts_with(mounting.path.trim_end_matches('*'));
    let is_beside = |mounting: &&Route| {
        mounting.is_computed()
            && mounting.declared.file == function.file
            && (function.line..=function.end_line).contains(&mounting.declared.line)
    };
    let by_path = near.clone().filter(takes_path);
    let by_path = by_path.max_by_key(|mounting| mounting.path.len());
    let by_place = near.filter(is_beside);
    let by_place = by_place.max_by_key(|mounting| mounting.guards.len());
    match (by_path, by_place) {
        (Some(all), Some(own))
            if all.path.trim_end_matches('*') == "/" && route.protocol == Protocol::Grpc =>
        {
            Some(own)
        }
        (by_path, by_place) => by_path.or(by_place),
    }
}

/// What makes the router that is given the result of the call at `registration`.
pub(super) fn router_taking<'g>(function: Site<'g>, registration: Site<'g>) -> Option<Site<'g>> {
    let scopes = &function.unit.body.scopes;
    let declarer = |name: Node<'g>| Some(name.at(scopes.get(name.id())?.declarer));
    let is_result = |argument: Node<'g>| {
        let value = declarer(argument).and_then(|variable| variable.get(Role::Value));
        value.unwrap_or(argument).id() == registration.node.id()
    };
    let mut calls = function
        .node
        .walk()
        .filter(|node| node.kind() == Kind::Call);
    let mounting = calls.find(|call| call.all(Role::Arg).any(is_result))?;
    let router = callee_of(mounting)?.get(Role::Receiver)?;
    Some(function.with(declarer(router)?.get(Role::Value)?))
}

/// The middleware around the handler that the call at `made` makes, in the function that makes it.
pub(super) fn wrappers(world: &World, made: Site) -> Vec<Guard> {
    let Some(function) = world.around(made).and_then(|symbol| world.site(symbol)) else {
        return Vec::new();
    };
    // Of a library's functions, those that take more than the handler register or serve it.
    let gives_handler = |call: Node| match world.calls.callee(made.unit.id, call.id()) {
        Some(callee) => {
            let result = world.site(callee).and_then(|own| own.node.get(Role::Type));
            result.is_some_and(|result| result.text().contains("Handler"))
        }
        None => call.all(Role::Arg).count() == 1,
    };
    let mut in_order: Vec<Node> = function.node.walk().collect();
    in_order.sort_by_key(|node| (node.span().end, std::cmp::Reverse(node.id())));
    let mut calls = vec![made.node.id()];
    let mut variables = Vec::new();
    let mut wrappers = Vec::new();
    for node in in_order {
        let is_handler =
            |part: &Node| calls.contains(&part.id()) || variables.contains(&part.text());
        if matches!(node.kind(), Kind::Var | Kind::Assign) {
            if node.get(Role::Value).as_ref().is_some_and(is_handler) {
                variables.extend(node.get(Role::Target).map(Node::text));
            }
        } else if let Some(callee) = callee_of(node)
            && let Some(inner) = node.all(Role::Arg).find(is_handler)
            && gives_handler(node)
        {
            wrappers.push(Guard {
                expression: Some(made.with(node).key()),
                runs: GuardCode::Wrapper(inner.id()),
                ..written(made.with(callee))
            });
            calls.push(node.id());
        }
    }
    wrappers.reverse();
    wrappers
}
