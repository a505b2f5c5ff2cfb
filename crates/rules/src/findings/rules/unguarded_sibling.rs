//! A public endpoint that changes something, and lacks the guard that those beside it have.

use coderec_facts::{Access, Endpoint, EndpointGuard};
use coderec_packs::{GuardKind, Protocol};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unguarded-sibling",
    Kind::Contradiction,
    Check::Repository(check),
)
.project_wide()
.also_a_candidate(
    Finder::Security,
    Severity::High,
    "Give the route the guard that its siblings have.",
)
.finds(
    "A public route or GraphQL mutation that changes something, where at least four fifths of \
     the endpoints beside it have the same guard.",
)
.spares(
    "Endpoints that are exempted on purpose, whose access is unknown, or whose name says that \
     they are public, as those for signing in and webhooks do. It is SPECULATIVE, since an \
     endpoint may be meant for anyone.",
);

/// A guard is the norm among routes if this many have it for each one that does not.
const GUARDED_PER_OPEN: usize = 4;

const CHANGING_METHODS: [&str; 4] = ["POST", "PUT", "PATCH", "DELETE"];

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut endpoints: Vec<&Endpoint> = context.endpoints().endpoints.iter().collect();
    endpoints.retain(|endpoint| {
        matches!(endpoint.protocol, Protocol::Http | Protocol::Graphql)
            && endpoint.handler.is_some()
    });
    let by_section = group_by(endpoints, |endpoint| {
        (&endpoint.declared.file, section(endpoint))
    });
    let mut diagnostics = Vec::new();
    for siblings in by_section.into_values() {
        let (guarded, open): (Vec<&Endpoint>, Vec<&Endpoint>) = siblings
            .into_iter()
            .partition(|endpoint| endpoint.access != Access::Public);
        let Some((guard, sharing)) = commonest_guard(&guarded) else {
            continue;
        };
        if sharing < open.len() * GUARDED_PER_OPEN {
            continue;
        }
        for endpoint in open {
            if changes_something(endpoint) && !is_opened(endpoint) && !is_public_by_name(endpoint) {
                diagnostics.push(diagnostic(endpoint, guard, sharing));
            }
        }
    }
    diagnostics
}

/// The first segment of a path that is neither `api` nor a version, or the type of a field.
fn section(endpoint: &Endpoint) -> &str {
    let Some((_, path)) = endpoint.name.split_once(' ') else {
        return endpoint.name.split('.').next().unwrap_or_default();
    };
    let prefix = pattern!(r"^(api|v\d+|)$");
    let mut segments = path.split('/');
    segments
        .find(|segment| !prefix.is_match(segment))
        .unwrap_or_default()
}

/// The guard that most of `endpoints` have, and how many do.
fn commonest_guard<'g>(endpoints: &[&'g Endpoint]) -> Option<(&'g EndpointGuard, usize)> {
    let guards = endpoints.iter().flat_map(|endpoint| &endpoint.guards);
    let deciding = guards.filter(|guard| guard.kind.refuses() || guard.kind == GuardKind::Unknown);
    let by_name = group_by(deciding, |guard| &guard.name);
    let uses = by_name.into_values().rev().max_by_key(Vec::len)?;
    Some((uses[0], uses.len()))
}

fn changes_something(endpoint: &Endpoint) -> bool {
    let start = endpoint.name.split([' ', '.']).next().unwrap_or_default();
    start == "Mutation" || CHANGING_METHODS.contains(&start)
}

/// Whether someone has decided that a stranger may use it.
fn is_opened(endpoint: &Endpoint) -> bool {
    let mut kinds = endpoint.guards.iter().map(|guard| guard.kind);
    kinds.any(|kind| kind == GuardKind::Exemption)
}

fn is_public_by_name(endpoint: &Endpoint) -> bool {
    // Paths run their words together, as `/signup` and `/webhooks` do, so these may stand
    // anywhere in one.
    let public = pattern!(concat!(
        r"(?i)log_?-?(in|out)|sign|regist|session|password|reset|recover|hook|callback|public",
        r"|verif|confirm|token|auth|invit|join|subscri|ping|search|contact|setup|install|private",
        r"|^/(api/)?(v\d/)?(users?|accounts?)/?$",
    ));
    let path = endpoint.name.rsplit(' ').next().unwrap_or_default();
    public.is_match(path) || public.is_match(&endpoint.handler_name)
}

/// `guarded` is how many endpoints beside this one have `guard`.
fn diagnostic(endpoint: &Endpoint, guard: &EndpointGuard, guarded: usize) -> Diagnostic {
    let handler = endpoint.handler.as_ref().unwrap_or(&endpoint.declared);
    let request = shown(&endpoint.name);
    let name = shown(&guard.name);
    let title = format!("{request} lacks the guard {name} of the routes beside it");
    let steelman = format!(
        "It may be public on purpose, or guarded outside this code. But its name does not say so, \
         and {} does not turn a stranger away.",
        code(handler)
    );
    let impact = format!("Anyone can send {request}.");
    let evidence = format!(
        "{} beside it have {name}, as at {}.",
        count(guarded, "route"),
        code(&guard.anchor)
    );
    let judgement = Judgement::downgraded(steelman, impact).at(Severity::High);
    Diagnostic::new(request, title, endpoint.declared.clone(), judgement)
        .speculative()
        .evidence([evidence])
        .related([guard.anchor.clone(), handler.clone()])
}
