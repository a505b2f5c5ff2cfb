//! Judges the guards of an API that is served from one HTTP route.

use std::collections::BTreeMap;

use coderec_packs::{GuardKind, Protocol};
use coderec_semantic::value::Site;
use coderec_syntax::Role;

use super::fate::Fate;
use super::guards::{Judge, Judged};
use super::known::Ruling;
use super::stranger::Request;
use super::vocabulary::Denial;
use crate::{Facts, Guard, GuardCode, Route};

pub(super) struct ApiGuards<'g> {
    facts: Facts<'g>,
    /// Whether a guard can tell two endpoints apart that have the same method and path.
    has_metadata: bool,
    settled: BTreeMap<Guard, Judged<'g>>,
}

impl<'g> ApiGuards<'g> {
    pub fn new(facts: Facts<'g>) -> Self {
        let mut frameworks = facts.graph.frameworks.iter();
        Self {
            facts,
            has_metadata: frameworks
                .any(|framework| !framework.pack.access.reads_metadata.is_empty()),
            settled: BTreeMap::new(),
        }
    }

    /// What `guard` is to `route`. All endpoints of an API are asked for with the same request, so
    /// each of its guards is run once.
    pub fn judge(
        &mut self,
        judge: &mut Judge<'g>,
        route: &Route,
        guard: &Guard,
        requests: &[Request<'g>],
    ) -> Judged<'g> {
        let is_api = matches!(route.protocol, Protocol::Graphql | Protocol::Trpc);
        if let Some(known) = self.settled.get(guard).filter(|_| is_api) {
            return known.clone();
        }
        let function = match guard.runs {
            GuardCode::Function(function) => judge.stranger.site(function),
            _ => None,
        };
        let is_handler =
            |function: &Site| is_inside(*function, &requests[0]) || is_api && self.serves(guard);
        let Some(handler) = function.filter(is_handler) else {
            let mut judged = judge.guard(guard, requests);
            // What wraps a resolver often refuses by giving an ordinary value with an error in it.
            if is_api
                && judged.kind == GuardKind::Optional
                && matches!(guard.runs, GuardCode::Wrapper(_))
            {
                judged.kind = GuardKind::Unknown;
            }
            if is_api && !self.has_metadata {
                self.settled.insert(guard.clone(), judged.clone());
            }
            return judged;
        };
        let kind = match judge.stranger.meet_handler(handler, &requests[0]).0 {
            Fate::Passes | Fate::Stops => GuardKind::Middleware,
            Fate::Refused {
                refusal,
                tested_after: Some(_),
            } if refusal.denial > Denial::Failure && !guard.is_conditional() => {
                GuardKind::Authentication
            }
            Fate::Refused { .. } | Fate::Unsure(_) => GuardKind::Unknown,
        };
        let judged = Judged::from(Ruling::of(kind));
        self.settled.insert(guard.clone(), judged.clone());
        judged
    }

    /// Whether `guard` is the handler of an HTTP route. A guard that answers a request has stopped
    /// it, but such a handler answers with what the API gave.
    fn serves(&self, guard: &Guard) -> bool {
        let mut routes = self.facts.wiring.routes.all();
        routes.any(|route| {
            route.protocol == Protocol::Http
                && route.handler == guard.anchor
                && guard.name.starts_with(&route.name())
        })
    }
}

/// Whether `function` is written in the body of the handler, which leaves its work to it.
fn is_inside(function: Site, request: &Request) -> bool {
    let body = request
        .handler
        .and_then(|handler| Some(handler.with(handler.node.get(Role::Body)?)));
    body.is_some_and(|body| body.unit.id == function.unit.id && body.contains(function.node.id()))
}
