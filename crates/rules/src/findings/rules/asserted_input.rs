//! A request's body that is given a type with nothing to check it.

use coderec_facts::Route;
use coderec_packs::KnownKind;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "asserted-input",
    Kind::TypeGap,
    Check::Repository(check),
)
.project_wide()
.also_a_candidate(
    Finder::TypeSafety,
    Severity::Medium,
    "Check the value before it is used.",
)
.finds(
    "The body of a request that a TypeScript handler gives a type by a cast or an annotation, \
     with nothing to check it.",
)
.spares(
    "Files that validate with a schema, routes with a guard that validates, and the types \
     `any` and `unknown`, which claim nothing. It is at most DOWNGRADED.",
);

/// The words by which projects name code that checks data, or that reports data as faulty.
const VALIDATION_WORDS: &[&str] = &["valid*", "invalid*", "schema*"];

/// Types that claim nothing about a value.
const OPEN_TYPES: [&str; 2] = ["any", "unknown"];

fn check(context: &Context) -> Vec<Diagnostic> {
    let routes = context.wiring.routes.known.iter();
    let typed = routes.filter(|route| route.handler.file.ends_with(".ts"));
    let mut diagnostics = Vec::new();
    for (path, routes) in group_by(typed, |route| route.handler.file.as_str()) {
        if let Some(file) = context.project().id(path)
            && context.file(file).is_core()
            && let Some(unit) = context.unit(file)
        {
            diagnostics.extend(check_file(context, unit, &routes));
        }
    }
    diagnostics
}

/// `routes` are those whose handlers are in `unit`.
fn check_file(context: &Context, unit: &Unit, routes: &[&Route]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for node in unit.body.root().walk() {
        let Some(asserted) = asserted_type(context, node) else {
            continue;
        };
        let line = unit.line(node.span());
        let above = routes.iter().filter(|route| route.handler.line <= line);
        if let Some(route) = above.max_by_key(|route| route.handler.line) {
            diagnostics.push(diagnostic(unit, route, line, asserted));
        }
    }
    if diagnostics.is_empty() || is_validated(context, unit, routes) {
        return Vec::new();
    }
    diagnostics
}

/// The type that a cast or an annotated variable gives to the body of a request.
fn asserted_type<'t>(context: &Context, node: Node<'t>) -> Option<Node<'t>> {
    if !matches!(node.kind(), NodeKind::Cast | NodeKind::Var) {
        return None;
    }
    let asserted = node.get(Role::Type)?;
    let mut value = node.get(Role::Value)?;
    if value.is(NodeKind::Await) {
        value = value.get(Role::Value)?;
    }
    let is_body =
        !value.is(NodeKind::Index) && context.libraries.is_request_body(&value.written_path());
    let is_open = asserted
        .walk()
        .any(|part| OPEN_TYPES.contains(&part.text()));
    (is_body && !is_open).then_some(asserted)
}

/// Whether a guard of any of `routes`, or any code of `unit`, validates data.
fn is_validated(context: &Context, unit: &Unit, routes: &[&Route]) -> bool {
    let is_validating = |name: &str| {
        let known = &context.repo.known;
        has_word(name, VALIDATION_WORDS) || known.has(KnownKind::Validator, Some(unit.family), name)
    };
    let mut guards = routes.iter().flat_map(|route| &route.guards);
    if guards.any(|guard| is_validating(&guard.name))
        || has_word(unit.body.text(), VALIDATION_WORDS)
    {
        return true;
    }
    context.code(unit).is_some_and(|code| {
        let mut calls = code.root.walk().filter(|node| node.is_call());
        calls.any(|call| code.is_known(KnownKind::Validator, call))
    })
}

fn diagnostic(unit: &Unit, route: &Route, line: u32, asserted: Node) -> Diagnostic {
    let at = Anchor::line(&unit.path, line);
    let request = shown(&format!("{} {}", route.method, route.path));
    let type_name = code(unit.brief(asserted.span(), 40));
    let title = format!("{request} takes its body to be {type_name} without a check");
    let steelman = format!(
        "Its only caller may be a client with the same types, and the handler may test single \
         fields. But {} has no schema, and no guard of the route validates.",
        code(&unit.path)
    );
    let impact = format!(
        "A request with a missing or mistyped field reaches the code after {} as if it were \
         {type_name}.",
        code(&at)
    );
    let evidence = format!(
        "The type is assumed at {}. Nothing enforces it from where the request enters, at {}.",
        code(&at),
        code(&route.declared)
    );
    Diagnostic::new(request, title, at, Judgement::downgraded(steelman, impact))
        .evidence([evidence])
        .see(route.declared.clone())
        .group("request bodies whose type is asserted and not checked".to_owned())
}
