//! A route that changes something, and lacks the guard that the routes beside it have.

use coderec_facts::{Guard, Route, speaks_of_access};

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
    "A route that changes something and has no guard of access, where at least four fifths of \
     the routes beside it have the same one.",
)
.spares(
    "Routes for signing in, webhooks and other paths that are public by their name, and \
     handlers whose own code checks a user, a token or a signature. It is SPECULATIVE, since \
     guards are told by their names and a lower bound.",
);

/// A guard is the norm among routes if this many have it for each one that does not.
const GUARDED_PER_OPEN: usize = 4;

const CHANGING_METHODS: [&str; 4] = ["POST", "PUT", "PATCH", "DELETE"];

/// The words by which a handler names a proof that it checks itself.
const CREDENTIAL_WORDS: &[&str] = &["signature*", "secret*", "hmac*", "api_key*", "apikey*"];

fn check(context: &Context) -> Vec<Diagnostic> {
    let routes = context.wiring.routes.known.iter();
    let handled = routes.filter(|route| !route.handler_missing && !route.is_page);
    let by_section = group_by(handled, |route| (&route.declared.file, section(route)));
    let mut diagnostics = Vec::new();
    for siblings in by_section.into_values() {
        let (guarded, open): (Vec<&Route>, Vec<&Route>) = siblings
            .into_iter()
            .partition(|route| route.guards.iter().any(Guard::controls_access));
        if open.is_empty() || guarded.len() < open.len() * GUARDED_PER_OPEN {
            continue;
        }
        let Some(guard) = common_guard(&guarded) else {
            continue;
        };
        for route in open {
            if CHANGING_METHODS.contains(&route.method.as_str())
                && !is_public_by_name(route)
                && !may_check_caller(context, route)
            {
                diagnostics.push(diagnostic(route, guard, guarded.len()));
            }
        }
    }
    diagnostics
}

/// The first segment of the path that is neither `api` nor a version.
fn section(route: &Route) -> &str {
    let prefix = pattern!(r"^(api|v\d+|)$");
    let mut segments = route.path.split('/');
    segments
        .find(|segment| !prefix.is_match(segment))
        .unwrap_or_default()
}

/// A guard of access that all of `routes` have.
fn common_guard<'g>(routes: &[&'g Route]) -> Option<&'g Guard> {
    let has = |route: &Route, name: &str| route.guards.iter().any(|guard| guard.name == name);
    routes
        .first()?
        .guards
        .iter()
        .find(|guard| guard.controls_access() && routes.iter().all(|route| has(route, &guard.name)))
}

fn is_public_by_name(route: &Route) -> bool {
    // Paths run their words together, as `/signup` and `/webhooks` do, so these may stand
    // anywhere in one.
    let public = pattern!(concat!(
        r"(?i)log_?-?(in|out)|sign|regist|session|password|reset|recover|hook|callback|public",
        r"|verif|confirm|token|auth|invit|join|subscri|ping|search|contact|setup|install|private",
        r"|^/(api/)?(v\d/)?(users?|accounts?)/?$",
    ));
    public.is_match(&route.path) || public.is_match(&route.handler_name)
}

/// Whether the handler's own code looks at the user or at a credential, or cannot be read.
fn may_check_caller(context: &Context, route: &Route) -> bool {
    let Some(text) = handler_text(context, route) else {
        return true;
    };
    let reads_user = text
        .split(".user")
        .skip(1)
        .any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'));
    reads_user || speaks_of_access(text) || has_word(text, CREDENTIAL_WORDS)
}

fn handler_text<'g>(context: &Context<'g>, route: &Route) -> Option<&'g str> {
    if let Some(file) = context.project().id(&route.handler.file)
        && let Some(unit) = context.unit(file)
    {
        let mut functions = unit.body.root().walk().filter(|node| node.is_function());
        if let Some(inline) = functions.find(|node| unit.line(node.span()) == route.handler.line) {
            return Some(inline.text());
        }
    }
    let symbol = route.symbol?;
    let text = context.unit(symbol.file)?.body.text();
    Some(symbol.get(context.project()).span.of(text))
}

/// `guarded` is how many routes beside `route` have `guard`.
fn diagnostic(route: &Route, guard: &Guard, guarded: usize) -> Diagnostic {
    let request = shown(&format!("{} {}", route.method, route.path));
    let name = shown(&guard.name);
    let title = format!("{request} lacks the guard {name} of the routes beside it");
    let steelman = format!(
        "It may be public on purpose, or guarded further out. But its path does not say so, and \
         {} checks no user, token or signature.",
        code(&route.handler)
    );
    let impact = format!("Anyone can send {request}.");
    let evidence = format!(
        "{} beside it have {name}, as at {}.",
        count(guarded, "route"),
        code(&guard.anchor)
    );
    let judgement = Judgement::downgraded(steelman, impact).at(Severity::High);
    Diagnostic::new(request, title, route.declared.clone(), judgement)
        .speculative()
        .evidence([evidence])
        .related([guard.anchor.clone(), route.handler.clone()])
}
