use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "lost-interval",
    Finder::Async,
    Low,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds("`setInterval` in a method or a handler, with its handle dropped.")
.spares("Intervals that are started once, at the top of a file or by a start-up function.");

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    need(among(call.callee(), "setInterval window.setInterval") && code.is_statement(call))?;
    let function = code.function(call)?;
    let is_handler = code.parent(function).called() == Some("addEventListener")
        && !pattern!(r"load|Loaded").is_match(code.parent(function).arg(0)?.text());
    need(
        is_handler
            || code.class(call).is_some()
                && !pattern!(r"^(start|init|setup|run|main|boot)")
                    .is_match(function.name().unwrap_or_default()),
    )?;
    let impact = "Nothing can stop it, and each run of this code starts one more.";
    Some(code.report(
        call,
        "The handle of an interval is dropped",
        impact,
        "Keep the handle, and pass it to `clearInterval`.",
    ))
}
