//! A promise whose rejection the `catch` around it cannot see.

use super::{async_target, catches_errors};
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
    if !code.is_statement(call) && !code.parent(call).is(Kind::Return) {
        return None;
    }
    let body = code
        .ancestors_in_function(call)
        .find(|outer| code.is_try_body(*outer))?;
    let catch = code.following(body).find(|clause| clause.is(Kind::Catch))?;
    let may_reject = code.is_known(KnownKind::Async, call)
        || async_target(code, call).is_some_and(|(_, function)| !catches_errors(function));
    if !may_reject {
        return None;
    }
    let guards_more = body
        .walk_scope()
        .any(|node| node.is(Kind::Throw) || node.is_call() && !call.holds(node));
    let diagnostic = code.report(
        call,
        format!("{} is not awaited inside `try`", code.show_callee(call)),
        format!(
            "If it rejects, the `catch` on line {} does not run.",
            code.line(catch)
        ),
        "Await it.",
    );
    Some(diagnostic.low_if(guards_more))
}
