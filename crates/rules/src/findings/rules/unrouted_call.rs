use coderec_facts::{Route, Unit};
use coderec_syntax::{Family, Node, Role};

use coderec_facts::liveness::Reach;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unrouted-call",
    Kind::Contradiction,
    Check::Repository(check),
)
.project_wide()
.claiming_absence()
.finds(
    "A request from the repository's own scripts to a path, or with a method, that no route \
         answers.",
)
.spares(
    "Repositories in which fewer than three quarters of such requests match a route, where \
         another server must answer; paths below which a route is unknown or a library's; files \
         that are served as they are; and paths that a config rewrites.",
);

struct Request {
    method: Option<String>,
    path: String,
    at: Anchor,
}

fn request(context: &Context, unit: &Unit, call: Node) -> Option<Request> {
    let name = called(call)?;
    let written =
        shape(call.get(Role::Arg)?).filter(|it| it.starts_with('/') && !it.starts_with("//"))?;
    let receiver = call
        .get(Role::Callee)?
        .get(Role::Receiver)
        .map(|it| it.text());
    let method = match name {
        "fetch" | "$fetch" | "useFetch" => match call.all(Role::Arg).nth(1) {
            None => Some("GET".to_owned()),
            Some(options) => options
                .children()
                .find(|it| it.name() == Some("method"))
                .and_then(|it| Some(it.get(Role::Value)?.string()?.to_uppercase())),
        },
        "get" | "post" | "put" | "patch" | "delete"
            if matches!(receiver, Some("axios" | "$" | "ky"))
                || receiver.is_some_and(|it| it.ends_with("http")) =>
        {
            Some(name.to_uppercase())
        }
        _ => return None,
    };
    Some(Request {
        method,
        path: written.split(['?', '#']).next()?.to_owned(),
        at: context.at(unit.id, unit.line(call.span())),
    })
}

fn names(path: &str) -> Vec<&str> {
    path.split('/').filter(|it| !it.is_empty()).collect()
}

/// A parameter at the end of a route may take all that is left, and what is computed may hold
/// anything.
fn answers(route: &Route, path: &str, is_strict: bool) -> bool {
    let own = names(&route.path);
    let asked = names(path);
    let is_open = |names: &[&str]| names.last().is_some_and(|it| it.contains(['{', '‹', '*']));
    let fits = own.len() == asked.len()
        || !is_strict
            && (own.len() < asked.len() && is_open(&own)
                || own.len() > asked.len()
                    && (is_open(&asked) || own.len() == asked.len() + 1 && is_open(&own)));
    fits && own.iter().zip(&asked).all(|(a, b)| {
        a == b || a.contains(['{', '‹', '*']) || b.contains('{') || b.split('.').next() == Some(a)
    })
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let routes = &context.wiring.routes;
    let requests = context.in_units(|unit| {
        match unit.family == Family::Script && context.liveness.reach(unit.id) == Reach::Product {
            true => unit
                .body
                .root()
                .walk()
                .filter_map(|it| request(context, unit, it))
                .collect(),
            false => Vec::new(),
        }
    });
    let takes = |route: &Route, it: &Request| {
        route.method == "ANY"
            || it
                .method
                .as_ref()
                .is_none_or(|method| *method == route.method)
    };
    let all = || {
        routes
            .known
            .iter()
            .chain(&routes.unknown)
            .chain(&routes.library)
    };
    let (matched, lost): (Vec<_>, Vec<_>) = requests
        .iter()
        .partition(|it| all().any(|route| answers(route, &it.path, false) && takes(route, it)));
    if matched.len() < 3 || matched.len() < lost.len() * 3 {
        return Vec::new();
    }
    let diagnostic = |it: &Request| {
        let last = names(&it.path).into_iter().rfind(|it| !it.contains('{'))?;
        // A library's router may be mounted at the first name of the path.
        let mount = format!("/{}", names(&it.path).first()?);
        let is_mount = |file: FileId| {
            routes
                .known
                .iter()
                .any(|route| route.declared.file == context.path(file))
        };
        let is_mounted = !routes
            .known
            .iter()
            .any(|route| path::is_within(&route.path, &mount))
            && context
                .words
                .active(&mount)
                .any(|found| is_mount(found.file));
        let may_be_served = is_mounted
            || last.contains('.')
            || routes
                .unknown
                .iter()
                .any(|route| names(&route.path).contains(&last))
            || context
                .words
                .active(&it.path)
                .chain(context.words.active(last))
                .any(|found| {
                    context.path(found.file).contains("config")
                        || context.path(found.file).ends_with("vercel.json")
                });
        let others: Vec<&Route> = routes
            .known
            .iter()
            .filter(|route| answers(route, &it.path, true))
            .collect();
        let asked =
            shown(format!("{} {}", it.method.as_deref().unwrap_or_default(), it.path).trim());
        let seen = match others.first() {
            Some(route) => format!(
                "{} answers that path, but only for {}.",
                code(&route.declared),
                listed(others.iter().map(|it| &it.method))
            ),
            None => format!(
                "None of the {} has that path.",
                count(routes.known.len(), "route")
            ),
        };
        let steelman = format!(
            "Another server could answer it, but {} of this repository's other requests match its own routes, and no config names the path.",
            matched.len()
        );
        let judgement = Judgement::confirmed(
            Severity::High,
            steelman,
            format!(
                "The request from {} gets {}.",
                code(&it.at),
                if others.is_empty() { 404 } else { 405 }
            ),
        );
        let diagnostic = Diagnostic::new(
            &asked,
            format!("No route answers {asked}"),
            it.at.clone(),
            judgement,
        )
        .evidence([seen]);
        (!may_be_served).then(|| {
            diagnostic
                .related(others.first().map(|it| it.declared.clone()))
                .group("requests that no route answers".to_owned())
        })
    };
    lost.into_iter().filter_map(diagnostic).collect()
}
