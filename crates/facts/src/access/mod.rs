//! Decides who may use each endpoint.
//!
//! A library's guard is known from its pack. The repository's own is run as a [`stranger`] would meet
//! it, and so is the handler of an endpoint that no guard protects. Where the runs do not agree, or
//! cannot be made, access is unknown.

mod allow_lists;
mod apis;
mod defaults;
mod doubts;
mod fate;
mod guards;
mod handlers;
mod known;
mod stranger;
mod strays;
mod vocabulary;

use coderec_packs::{GuardKind, Protocol};
use coderec_semantic::value::Site;
use coderec_syntax::{Kind, Node};

use self::apis::ApiGuards;
use self::guards::{Judge, Judged};
use self::stranger::Request;
pub(crate) use self::vocabulary::mentions_denial;
use crate::{Access, Endpoint, EndpointGuard, Endpoints, Facts, Route};

/// Gives `endpoints`, which are those of `routes`, their access.
pub(crate) fn decide(facts: Facts, routes: &[&Route], mut endpoints: Vec<Endpoint>) -> Endpoints {
    let mut judge = Judge::new(facts);
    let requests: Vec<Vec<Request>> = routes.iter().map(|route| requests(facts, route)).collect();
    let mut apis = ApiGuards::new(facts);
    let mut judged: Vec<Vec<Judged>> = Vec::new();
    for (route, requests) in routes.iter().zip(&requests) {
        judged.push(
            route
                .guards
                .iter()
                .map(|guard| apis.judge(&mut judge, route, guard, requests))
                .collect(),
        );
    }
    let allow_lists = allow_lists::find(&mut judged);
    for (((endpoint, route), judged), requests) in
        endpoints.iter_mut().zip(routes).zip(judged).zip(&requests)
    {
        let is_listed = judged.iter().any(|judged| judged.is_by_list);
        apply_guards(endpoint, route, judged);
        if endpoint.access != Access::Protected && route.protocol.takes_requests() {
            handlers::apply(&mut judge.stranger, endpoint, route, requests, is_listed);
        }
        // Who can write to a queue or run a command is not decided in the code. A page may also be
        // guarded by its layout or in the browser, and a router by what mounts it.
        let may_have_more = route.is_page || route.is_unmounted() && !is_exempt(endpoint);
        if !route.protocol.takes_requests() || may_have_more && endpoint.access == Access::Public {
            endpoint.access = Access::Unknown;
        }
    }
    doubts::doubt_guards_before_sign_in(&mut endpoints);
    strays::apply(facts, &mut judge, &mut endpoints);
    doubts::doubt_open_services(facts, &mut endpoints);
    Endpoints {
        defaults: defaults::find(&endpoints),
        endpoints,
        allow_lists,
    }
}

/// The requests that stand for all that a route takes: one that reads and one that writes, if it
/// takes any method.
fn requests<'g>(facts: Facts<'g>, route: &Route) -> Vec<Request<'g>> {
    let has_path =
        matches!(route.protocol, Protocol::Http | Protocol::Websocket) && !route.is_computed();
    let path = route
        .procedure
        .as_deref()
        .or(has_path.then_some(&route.path));
    let methods: &[&str] = match route.method.as_str() {
        "ANY" => &["GET", "POST"],
        "" if route.protocol == Protocol::Websocket => &["GET"],
        "" => &["POST"],
        method => &[method],
    };
    let handler = handler_of(facts, route);
    let request = |method: &&str| Request {
        method: Some((*method).into()),
        path: path.map(Into::into),
        handler,
        controller: route.controller,
    };
    methods.iter().map(request).collect()
}

/// The function that handles a route, if it is one of the repository.
fn handler_of<'g>(facts: Facts<'g>, route: &Route) -> Option<Site<'g>> {
    if let Some(closure) = &route.closure {
        return Some(facts.unit(closure.file)?.site(closure.nodes.start));
    }
    let symbol = route.symbol?;
    let decl = symbol.get(facts.project());
    if decl.kind.is_type() {
        return None;
    }
    let unit = facts.unit(symbol.file)?;
    let declared = unit.site(decl.node);
    if is_function(declared.node) && declared.line() == route.handler.line {
        return Some(declared);
    }
    // It is the value of a variable, or stands inside the declaration.
    let is_inside = |node: &Node| is_function(*node) && decl.span.contains(node.span());
    let inner: Vec<Site> = unit
        .body
        .root()
        .walk()
        .filter(is_inside)
        .map(|node| declared.with(node))
        .collect();
    inner
        .iter()
        .find(|function| function.line() == route.handler.line)
        .or(inner.first())
        .copied()
}

fn apply_guards(endpoint: &mut Endpoint, route: &Route, judged: Vec<Judged>) {
    endpoint.access = Access::Public;
    for (guard, judged) in route.guards.iter().zip(judged) {
        match judged.kind {
            GuardKind::Middleware => {
                endpoint.middleware.push(guard.name.clone());
                continue;
            }
            GuardKind::Authentication | GuardKind::Permission => {
                endpoint.access = Access::Protected
            }
            GuardKind::Unknown if endpoint.access == Access::Public => {
                endpoint.access = Access::Unknown
            }
            GuardKind::Exemption if !judged.is_by_list => {
                endpoint.access = Access::Public;
                endpoint.requires.clear();
            }
            _ => {}
        }
        for right in judged.requires {
            if !endpoint.requires.contains(&right) {
                endpoint.requires.push(right);
            }
        }
        endpoint.guards.push(EndpointGuard {
            name: guard.name.clone(),
            kind: judged.kind,
            anchor: guard.anchor.clone(),
        });
    }
}

/// Whether an endpoint is opened on purpose. The route of a whole API is often opened only so that
/// each resolver can decide for itself.
fn is_exempt(endpoint: &Endpoint) -> bool {
    let is_api = matches!(endpoint.protocol, Protocol::Graphql | Protocol::Trpc);
    let home = &endpoint.handler.as_ref().unwrap_or(&endpoint.declared).file;
    let is_own = |guard: &EndpointGuard| !is_api || guard.anchor.file == *home;
    let mut guards = endpoint.guards.iter();
    guards.any(|guard| guard.kind == GuardKind::Exemption && is_own(guard))
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), Kind::Function | Kind::Lambda)
}
