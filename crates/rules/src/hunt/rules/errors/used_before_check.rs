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

fn check<'g>(code: &Code<'g>, statement: Node<'g>) -> Option<Diagnostic> {
    let error = go::assigned(statement)?;
    let value = statement
        .get(Role::Target)
        .filter(|it| !go::is_error(*it))?;
    let guard = code
        .following(statement)
        .take(4)
        .find(|it| it.mentions(error.text()))
        .filter(|it| go::tested(*it).is_some() && it.get(Role::Init).is_none())?;
    let is_nil_safe = pattern!(r"^os\.").is_match(statement.value()?.callee());
    let is_fragile = |it: &Node| {
        it.is(Kind::Defer) && it.walk().any(|it| it.called() == Some("Close")) && !is_nil_safe
            || it.text().contains(&format!("{}.StatusCode", value.text()))
    };
    let early = code
        .following(statement)
        .take_while(|it| it.id() < guard.id())
        .filter(|it| !it.text().contains("nil"))
        .filter(is_fragile);
    let used = early
        .flat_map(Syntax::own)
        .find(|it| it.role() == Role::Receiver && it.text() == value.text())?;
    let title = format!(
        "{} is used before {} is tested",
        code.show(value),
        code.show(error)
    );
    Some(
        code.report(
            used,
            title,
            "If the call fails, the value is nil and the program panics.",
            "Test the error first.",
        )
        .see(code.anchor(guard)),
    )
}
