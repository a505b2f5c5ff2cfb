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
    need(catch.all(Role::Type).all(|it| {
        it.last_name()
            .is_some_and(|it| among(it, "Exception BaseException Throwable StandardError"))
    }))?;
    let is_empty = |it: Node| {
        it.is_literal()
            || matches!(it.kind(), Kind::List | Kind::Map) && it.children().next().is_none()
    };
    let is_silent = |it: Node| {
        it.text() == "pass"
            || is_empty(it)
            || it.is(Kind::Return) && it.children().all(|it| is_empty(it) && !it.is(Kind::Bool))
    };
    need(
        catch
            .all(Role::Body)
            .flat_map(Syntax::statements)
            .all(is_silent)
            && !code.has_comment(catch.span()),
    )?;
    let impact = "Any failure, a bug included, looks like an empty result.";
    Some(
        code.report(
            catch,
            "Every exception is swallowed",
            impact,
            "Catch only what is expected, and log the rest.",
        )
        .speculative(),
    )
}
