//! A handler that catches everything and does nothing.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "swallowed-error",
    Finder::ErrorHandling,
    Medium,
    Check::Nodes(&[Kind::Catch], check),
)
.finds("A candidate: a handler for any exception that is empty, or only returns an empty value.")
.spares("Handlers for one type of exception, and those with a comment.")
.known_as(&["no-empty", "S110", "BLE001", "broad-except", "E722"]);

fn check<'g>(code: &Code<'g>, catch: Node<'g>) -> Option<Diagnostic> {
    let is_broad = |caught: Node| {
        caught
            .last_name()
            .is_some_and(|name| code.is_known_name(KnownKind::BroadException, name))
    };
    let mut statements = catch.all(Role::Body).flat_map(Syntax::statements);
    if !catch.all(Role::Type).all(is_broad)
        || !statements.all(is_silent)
        || code.has_comment(catch.span())
    {
        return None;
    }
    let diagnostic = code.report(
        catch,
        "Every exception is swallowed",
        "Any failure, a bug included, looks like an empty result.",
        "Catch only what is expected, and log the rest.",
    );
    Some(diagnostic.speculative())
}

fn is_silent(statement: Node) -> bool {
    match statement.kind() {
        Kind::Opaque => statement.text() == "pass",
        // `return false` tells the caller of the failure.
        Kind::Return => statement
            .children()
            .all(|value| is_empty_value(value) && !value.is(Kind::Bool)),
        _ => is_empty_value(statement),
    }
}

fn is_empty_value(value: Node) -> bool {
    value.is_literal()
        || matches!(value.kind(), Kind::List | Kind::Map) && value.children().next().is_none()
}
