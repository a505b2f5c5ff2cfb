//! Adds what a handler's own code does with a stranger, where no guard has turned them away.

use coderec_packs::GuardKind;
use coderec_semantic::value::Site;
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role, Tag};

use super::fate::Fate;
use super::stranger::{Request, Stranger};
use super::vocabulary::{self, Denial};
use super::{is_exempt, is_function};
use crate::{Access, Endpoint, EndpointGuard, Route, has_word};

/// The name of a handler's own check is cut after this many bytes, to fit in a table.
const MAX_NAME: usize = 60;
/// The words of an endpoint that is one step of signing in or up.
const SIGN_IN_STEPS: &[&str] = &[
    "verify",
    "callback",
    "mfa",
    "2fa",
    "otp",
    "totp",
    "two_factor",
    "login",
    "sign_in",
    "signup",
    "sign_up",
];

/// `is_listed` says that a guard's list of public endpoints has this one.
pub(super) fn apply<'g>(
    stranger: &mut Stranger<'g>,
    endpoint: &mut Endpoint,
    route: &Route,
    requests: &[Request<'g>],
    is_listed: bool,
) {
    let Some(fate) = fate_of(stranger, endpoint, route, requests) else {
        // Code that was not found, or is a library's, may check by itself.
        if !is_exempt(endpoint) {
            endpoint.access = Access::Unknown;
        }
        return;
    };
    // What such a step looks for in the session was put there by the step before, for any stranger.
    let is_step_of_sign_in = has_word(&endpoint.name, SIGN_IN_STEPS);
    let check = match fate {
        Fate::Passes | Fate::Stops => None,
        Fate::Refused {
            refusal,
            tested_after: Some(_),
        } if refusal.denial > Denial::Failure && !is_step_of_sign_in => {
            Some((GuardKind::Authentication, refusal.site))
        }
        // It is opened on purpose, and refuses only some requests, such as those for private data.
        Fate::Unsure(_) if is_listed || is_opened_in_place(endpoint) => None,
        Fate::Refused { refusal, .. } => Some((GuardKind::Unknown, refusal.site)),
        Fate::Unsure(site) => Some((GuardKind::Unknown, site)),
    };
    let of_secret = || Some((GuardKind::Unknown, test_of_secret(requests[0].handler?)?));
    let Some((kind, site)) = check.or_else(of_secret) else {
        return;
    };
    endpoint.access = if kind == GuardKind::Authentication && !is_exempt(endpoint) {
        Access::Protected
    } else {
        Access::Unknown
    };
    let anchor = Anchor::line(&site.unit.path, site.line());
    endpoint.handler_check = Some(anchor.clone());
    let name = match site.node.name().filter(|_| is_function(site.node)) {
        Some(name) => name.to_owned(),
        None => site.brief(MAX_NAME),
    };
    endpoint.guards.push(EndpointGuard { name, kind, anchor });
}

/// Whether an exemption stands in the handler's own file, and not in a policy for many paths.
fn is_opened_in_place(endpoint: &Endpoint) -> bool {
    let file = endpoint.handler.as_ref().map(|handler| &handler.file);
    let mut guards = endpoint.guards.iter();
    guards.any(|guard| guard.kind == GuardKind::Exemption && Some(&guard.anchor.file) == file)
}

/// What the handler of a route does with a stranger, or nothing if its code is not known.
fn fate_of<'g>(
    stranger: &mut Stranger<'g>,
    endpoint: &Endpoint,
    route: &Route,
    requests: &[Request<'g>],
) -> Option<Fate<'g>> {
    let Some(handler) = requests[0].handler else {
        return stranger.meet_class(route.symbol?, &route.handler_name, &requests[0]);
    };
    let (mut fate, observed) = stranger.meet_handler(handler, &requests[0]);
    for request in requests[1..].iter().filter(|_| observed.reads_endpoint) {
        fate = match (fate, stranger.meet_handler(handler, request).0) {
            (Fate::Stops, other) | (other, Fate::Stops) => other,
            (Fate::Refused { refusal, .. }, Fate::Passes)
            | (Fate::Passes, Fate::Refused { refusal, .. }) => Fate::Unsure(refusal.site),
            (Fate::Unsure(_), _) | (Fate::Refused { .. }, Fate::Refused { .. }) => fate,
            (_, other) => other,
        };
    }
    if matches!(fate, Fate::Refused { .. } | Fate::Unsure(_)) {
        return Some(fate);
    }
    // A handler that takes the caller for granted counts on a guard, whether or not one is seen.
    // A page may only show who is signed in, if a guard has looked for that.
    let mut guards = endpoint.guards.iter();
    let only_reads = !["POST", "PUT", "PATCH", "DELETE"].contains(&route.method.as_str());
    let is_identified = only_reads && guards.any(|guard| guard.kind == GuardKind::Optional);
    let assumed = observed
        .identity
        .filter(|_| !observed.branches_on_credentials && !is_identified);
    // Where no password is taken, a refusal may well be for want of credentials.
    let is_for_proof =
        vocabulary::takes_proof(&endpoint.name) || has_word(handler.node.text(), &["password"]);
    let challenge = observed.may_refuse.filter(|_| !is_for_proof);
    Some(assumed.or(challenge).map_or(fate, Fate::Unsure))
}

/// Where a handler verifies or compares a secret, such as the signature of a webhook. That is
/// credentials wherever the request has it, and however a failure is answered.
fn test_of_secret(handler: Site<'_>) -> Option<Site<'_>> {
    let is_test = |node: &Node| match node.kind() {
        Kind::Binary => {
            matches!(node.tag(), Tag::Equal | Tag::NotEqual)
                && node
                    .children()
                    .all(|operand| !matches!(operand.kind(), Kind::Null | Kind::Str | Kind::Number))
        }
        Kind::Call => node.get(Role::Callee).is_some_and(|callee| {
            let name = callee.name().unwrap_or(callee.text());
            vocabulary::verifies(name) || has_word(name, &["compare", "equal*", "valid", "check"])
        }),
        _ => false,
    };
    let mut tests = handler.node.get(Role::Body)?.walk().filter(is_test);
    let test = tests.find(|node| vocabulary::names_secret(node.text()))?;
    Some(handler.with(test))
}
