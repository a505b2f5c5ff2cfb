//! A branch for a failure that reports success.

use super::go;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "nil-on-error",
    Finder::ErrorHandling,
    Medium,
    Check::Nodes(&[Kind::If], check),
)
.languages(&[Go])
.finds(
    "`if err != nil { return nil }` in a function that passes its other errors on. It is low \
         if other values are returned with the `nil`.",
)
.spares("Branches that log or have a comment, and probes such as `os.Stat` or a parse.")
.known_as(&["nilerr"]);

/// A function whose name starts with one of these asks a question, to which an error answers no.
const QUESTION_WORDS: &[&str] = &["is", "has", "exists"];

fn check<'g>(code: &Code<'g>, branch: Node<'g>) -> Option<Diagnostic> {
    let error = go::tested_error(branch)?;
    let then = branch.get(Role::Then)?;
    let function = code.function(branch)?;
    let [exit] = then.statements()[..] else {
        return None;
    };
    if !go::returns_nil_error(exit) || exit.mentions(error.text()) || !go::returns_error(function) {
        return None;
    }
    let source = go::tested_statement(code, branch)?;
    go::assigned_error(source)?;
    let call = source.value()?;
    let is_probe = code.is_spelled_as(KnownKind::Probe, call)
        || starts_with_word(call.called()?, QUESTION_WORDS);
    if is_probe || code.has_comment(Span::new(source.span().start, then.span().end)) {
        return None;
    }
    // The function's other branches show whether it means to pass errors on.
    let passed_on = function
        .walk_scope()
        .filter(|other| passes_error_on(code, *other))
        .count();
    if passed_on == 0 {
        return None;
    }
    let diagnostic = code.report(
        exit,
        format!(
            "A failure of {} is returned as success",
            code.show_callee(call)
        ),
        "The caller goes on as if the work were done.",
        format!("Return {}, or say in a comment why not.", code.show(error)),
    );
    let returns_fallback = exit.children().count() > 1;
    Some(diagnostic.low_if(returns_fallback || passed_on == 1))
}

fn passes_error_on(code: &Code, branch: Node) -> bool {
    let (Some(error), Some(then)) = (go::tested_error(branch), branch.get(Role::Then)) else {
        return false;
    };
    then.mentions(error.text()) && code.leaves(then)
}
