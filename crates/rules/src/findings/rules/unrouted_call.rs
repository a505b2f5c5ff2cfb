//! A request from the repository's own scripts that none of its routes answers.

use coderec_facts::{Mark, Route, RouteMatch, Subject, path_segments};
use coderec_packs::MarkKind;
use coderec_syntax::Family;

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

/// The scripts talk to this repository's server if at least this many of their requests match a
/// route, and this many for each one that does not.
const MIN_MATCHED: usize = 3;

/// A client's functions that are named after the method which they send.
const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

struct Request {
    /// In capitals. `None` if it is computed.
    method: Option<String>,
    /// With `{}` for what is computed, and without the query.
    path: String,
    at: Anchor,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let marks = context.wiring.marks.iter();
    let (matched, unmatched): (Vec<Request>, Vec<Request>) = marks
        .filter_map(|mark| request(context, mark))
        .partition(|request| is_answered(context, request));
    if matched.len() < MIN_MATCHED * unmatched.len().max(1) {
        return Vec::new();
    }
    unmatched
        .iter()
        .filter(|request| !may_be_served_otherwise(context, &request.path))
        .map(|request| diagnostic(context, request, matched.len()))
        .collect()
}

/// The request that `mark` stands for, if its call writes out a path on the page's own server.
fn request(context: &Context, mark: &Mark) -> Option<Request> {
    let (MarkKind::Request, Some(Subject::Text(address))) = (mark.kind, &mark.subject) else {
        return None;
    };
    // Only a browser resolves a bare path against this server. Other clients have a base address.
    let file = context.file(mark.file);
    if file.family() != Some(Family::Script) || !file.is_core() || !context.is_live(mark.file) {
        return None;
    }
    let root = context.unit(mark.file)?.body.root();
    let is_marked = |node: &Node| node.is(NodeKind::Call) && node.span() == mark.span;
    let call = root.path_to(mark.span).find(is_marked)?;
    let written = string_shape(call.get(Role::Arg)?)?;
    // A wrapper may put a prefix before what it is given, or choose the method itself.
    let fixed_start = written.split('{').next()?;
    let is_sent_as_written = address.starts_with(fixed_start) && call.called() == Some(&mark.call);
    if !is_sent_as_written || !written.starts_with('/') || written.starts_with("//") {
        return None;
    }
    Some(Request {
        method: method(&mark.call, call),
        path: written.split(['?', '#']).next()?.to_owned(),
        at: context.at(mark.file, mark.line),
    })
}

/// The method that a call of `function` sends, unless it is computed.
fn method(function: &str, call: Node) -> Option<String> {
    if METHODS.contains(&function) {
        return Some(function.to_uppercase());
    }
    let Some(options) = call.all(Role::Arg).nth(1) else {
        return Some("GET".to_owned());
    };
    Some(options.pair("method")?.value()?.string()?.to_uppercase())
}

fn is_answered(context: &Context, request: &Request) -> bool {
    let routes = &context.wiring.routes;
    let mut all = routes
        .known
        .iter()
        .chain(&routes.unknown)
        .chain(&routes.library);
    all.any(|route| {
        let method = request.method.as_ref();
        (route.method == "ANY" || method.is_none_or(|method| *method == route.method))
            && route.match_address(&request.path).is_some()
    })
}

/// Whether a static file, a route that is not known in full, or a rewrite may answer at `path`.
fn may_be_served_otherwise(context: &Context, path: &str) -> bool {
    let segments = path_segments(path);
    let Some(&last_fixed) = segments.iter().rfind(|segment| !segment.contains('{')) else {
        return true;
    };
    let is_file = last_fixed.contains('.');
    let mut partly_known = context.wiring.routes.unknown.iter();
    let words = &context.words;
    let mut mentions = words.active(path).chain(words.active(last_fixed));
    is_file
        || may_mount_library(context, segments[0])
        || partly_known.any(|route| route.path.split('/').any(|own| own == last_fixed))
        || mentions.any(|mention| may_rewrite(context.path(mention.file)))
}

/// Whether a file of routes names the prefix `/segment`, although no known route is below it.
fn may_mount_library(context: &Context, segment: &str) -> bool {
    let prefix = format!("/{segment}");
    let routes = &context.wiring.routes.known;
    let declares_routes = |file: &str| routes.iter().any(|route| route.declared.file == file);
    let mut mentions = context.words.active(&prefix);
    !routes
        .iter()
        .any(|route| path::is_within(&route.path, &prefix))
        && mentions.any(|mention| declares_routes(context.path(mention.file)))
}

fn may_rewrite(file: &str) -> bool {
    file.contains("config") || file.ends_with("vercel.json")
}

/// `matched` is how many other requests do have a route.
fn diagnostic(context: &Context, request: &Request, matched: usize) -> Diagnostic {
    let routes = &context.wiring.routes.known;
    let has_path = |route: &&Route| {
        let fit = route.match_address(&request.path);
        fit.is_some_and(|fit| fit != RouteMatch::Stretched)
    };
    let other_methods: Vec<&Route> = routes.iter().filter(has_path).collect();
    let evidence = match other_methods.first() {
        Some(route) => format!(
            "{} answers that path, but only for {}.",
            code(&route.declared),
            listed(other_methods.iter().map(|route| &route.method))
        ),
        None => format!(
            "None of the {} has that path.",
            count(routes.len(), "route")
        ),
    };
    let status = if other_methods.is_empty() { 404 } else { 405 };
    let asked = match &request.method {
        Some(method) => shown(&format!("{method} {}", request.path)),
        None => shown(&request.path),
    };
    let title = format!("No route answers {asked}");
    let steelman = format!(
        "Another server could answer it, but {matched} of this repository's other requests match \
         its own routes, and no config names the path."
    );
    let impact = format!("The request from {} gets {status}.", code(&request.at));
    let judgement = Judgement::confirmed(Severity::High, steelman, impact);
    Diagnostic::new(asked, title, request.at.clone(), judgement)
        .evidence([evidence])
        .related(other_methods.first().map(|route| route.declared.clone()))
        .group("requests that no route answers".to_owned())
}
