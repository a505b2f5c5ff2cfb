use super::unawaited_call::async_target;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unawaited-in-try",
    Finder::Async,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds(
    "A promise that is dropped or returned inside `try`, so that its rejection passes the \
         `catch` by. It is low if the block has other calls to guard.",
)
.spares("Chains with their own `catch`, and functions that catch their own errors.")
.known_as(&["no-floating-promises", "return-await"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let parent = code.parent(call);
    need(code.is_statement(call) || parent.is(Kind::Return))?;
    let body = code
        .within(call)
        .find(|it| it.role() == Role::Body && code.parent(*it).is(Kind::Try))?;
    let catch = code.following(body).find(|it| it.is(Kind::Catch))?;
    let is_platform =
        pattern!(r"^(window\.)?(fetch|navigator\.(share|clipboard\.\w+|serviceWorker\.register)|fs\.promises\.\w+)$")
            .is_match(call.callee());
    need(
        is_platform
            && code
                .declarer(call.root())
                .is_none_or(|it| it.is(Kind::Import))
            || !async_target(code, call)?
                .1
                .own()
                .any(|it| it.is(Kind::Catch)),
    )?;
    let guards_more = body
        .own()
        .any(|it| it.is(Kind::Throw) || it.is_call() && !call.holds(it));
    let impact = format!(
        "If it rejects, the `catch` on line {} does not run.",
        code.line(catch)
    );
    Some(
        code.report(
            call,
            format!("{} is not awaited inside `try`", code.show_callee(call)),
            impact,
            "Await it.",
        )
        .low_if(guards_more),
    )
}
