use std::collections::BTreeMap;

use coderec_facts::{Route, Unit};
use coderec_syntax::{Kind as Syntax, Node};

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

fn is_of_access(name: &str) -> bool {
    pattern!(r"(?i)auth|login|permission|admin|staff|jwt|session|protect|role|current_?user|signed|guard|token|\bcan\b")
        .is_match(name)
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut families: BTreeMap<(&str, &str), Vec<&Route>> = BTreeMap::new();
    for it in context
        .wiring
        .routes
        .known
        .iter()
        .filter(|it| !it.handler_missing && !it.is_page)
    {
        let section = it
            .path
            .split('/')
            .find(|it| !pattern!(r"^(api|v\d+|)$").is_match(it))
            .unwrap_or_default();
        families
            .entry((&it.declared.file, section))
            .or_default()
            .push(it);
    }
    let mut all = Vec::new();
    for routes in families.values() {
        let (guarded, open): (Vec<&Route>, Vec<&Route>) = routes
            .iter()
            .partition(|it| it.guards.iter().any(|guard| is_of_access(&guard.name)));
        let shared = guarded.first().and_then(|it| {
            it.guards.iter().find(|guard| {
                is_of_access(&guard.name)
                    && guarded
                        .iter()
                        .all(|it| it.guards.iter().any(|own| own.name == guard.name))
            })
        });
        let Some(guard) = shared.filter(|_| guarded.len() >= 4 && guarded.len() >= open.len() * 4)
        else {
            continue;
        };
        for it in open.iter().filter(|it| {
            ["POST", "PUT", "PATCH", "DELETE"].contains(&it.method.as_str())
                && !is_public(context, it)
        }) {
            let request = shown(&format!("{} {}", it.method, it.path));
            let name = shown(&guard.name);
            let steelman = format!(
                "It may be public on purpose, or guarded further out. But its path does not say so, and {} checks no user, token or signature.",
                code(&it.handler)
            );
            let judgement = Judgement::downgraded(steelman, format!("Anyone can send {request}."))
                .at(Severity::High);
            let diagnostic = Diagnostic::new(
                &request,
                format!("{request} lacks the guard {name} of the routes beside it"),
                it.declared.clone(),
                judgement,
            )
            .speculative();
            all.push(
                diagnostic
                    .evidence([format!(
                        "{} beside it have {name}, as at {}.",
                        count(guarded.len(), "route"),
                        code(&guard.anchor)
                    )])
                    .related([guard.anchor.clone(), it.handler.clone()]),
            );
        }
    }
    all
}

fn is_public(context: &Context, route: &Route) -> bool {
    let by_name = pattern!(
        r"(?i)log_?-?(in|out)|sign|regist|session|password|reset|recover|hook|callback|public|verif|confirm|token|auth|invit|join|subscri|ping|search|contact|setup|install|private|^/(api/)?(v\d/)?(users?|accounts?)/?$"
    );
    let file = context
        .project()
        .id(&route.handler.file)
        .and_then(|it| context.unit(it));
    let is_handler = |unit: &Unit, it: &Node| {
        matches!(it.kind(), Syntax::Function | Syntax::Lambda)
            && unit.line(it.span()) == route.handler.line
    };
    let inline = file
        .and_then(|unit| unit.body.root().walk().find(|it| is_handler(unit, it)))
        .map(|it| it.text());
    let body = inline.or_else(|| {
        route.symbol.and_then(|it| {
            Some(
                it.get(context.project())
                    .span
                    .of(context.unit(it.file)?.body.text()),
            )
        })
    });
    by_name.is_match(&route.path)
        || by_name.is_match(&route.handler_name)
        || body.is_none_or(|it| {
            is_of_access(it)
                || pattern!(r"(?i)signature|secret|hmac|\.user\b|api_?key").is_match(it)
        })
}
