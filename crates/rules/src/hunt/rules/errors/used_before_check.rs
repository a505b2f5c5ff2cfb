//! A result of Go that is used before the error that came with it is tested.

use super::go;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "used-before-check",
    Finder::ErrorHandling,
    High,
    Check::Nodes(&[Kind::Var, Kind::Assign], check),
)
.languages(&[Go])
.finds(
    "A response, a file or rows that are used, often by `defer x.Close()`, before the error \
         that came with them is tested.",
)
.spares("Values that are tested for nil first.")
.known_as(&["SA5001", "httpresponse"]);

/// How many statements after the call its test is looked for.
const MAX_DISTANCE: usize = 4;

fn check<'g>(code: &Code<'g>, statement: Node<'g>) -> Option<Diagnostic> {
    let error = go::assigned_error(statement)?;
    let value = statement.get(Role::Target)?;
    let guard = code
        .following(statement)
        .take(MAX_DISTANCE)
        .find(|later| later.mentions(error.text()))?;
    if go::is_error(value) || go::tested_error(guard).is_none() || guard.get(Role::Init).is_some() {
        return None;
    }
    // `Close` of a nil `*os.File` gives an error, and does not panic.
    let closes_safely = statement.value()?.root().text() == "os";
    let may_panic = |early: &Node| {
        let defers_close = early.is(Kind::Defer) && early.mentions_member("Close");
        defers_close && !closes_safely || early.mentions_member("StatusCode")
    };
    let used = code
        .following(statement)
        .take_while(|early| early.id() < guard.id())
        .filter(|early| !early.walk().any(|node| node.is(Kind::Null)))
        .filter(may_panic)
        .flat_map(Syntax::walk_scope)
        .find(|node| node.role() == Role::Receiver && node.text() == value.text())?;
    let diagnostic = code.report(
        used,
        format!(
            "{} is used before {} is tested",
            code.show(value),
            code.show(error)
        ),
        "If the call fails, the value is nil and the program panics.",
        "Test the error first.",
    );
    Some(diagnostic.see(code.anchor(guard)))
}
