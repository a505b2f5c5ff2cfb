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
    let name = call
        .called()
        .filter(|it| among(it, "removeEventListener removeListener off"))?;
    need(
        call.arg(1)
            .is_some_and(|it| it.is(Kind::Lambda) || it.called() == Some("bind")),
    )?;
    let impact =
        "The new function is not the one that was added, so the listener stays and keeps firing.";
    Some(code.report(
        call,
        format!("{} is given a new function", shown(name)),
        impact,
        "Keep the listener in a variable, and pass that both times.",
    ))
}
