//! A removal of a listener that names a function which was never added.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unremovable-listener",
    Finder::Async,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds("A listener that is removed with a function made on the spot.")
.spares("A function that is kept in a variable.")
.known_as(&["no-invalid-remove-event-listener"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let listener = call.arg(1)?;
    let is_new_function = listener.is(Kind::Lambda) || listener.called() == Some("bind");
    if !is_new_function || !code.is_spelled_as(KnownKind::ListenerRemoval, call) {
        return None;
    }
    Some(code.report(
        call,
        format!("{} is given a new function", shown(call.called()?)),
        "The new function is not the one that was added, so the listener stays and keeps firing.",
        "Keep the listener in a variable, and pass that both times.",
    ))
}
