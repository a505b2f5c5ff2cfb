//! A test that leads to the same code either way.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "equal-branches",
    Finder::Comparison,
    Low,
    Check::Nodes(&[Kind::If], check),
)
.finds("An `if` whose two branches are the same code.")
.spares("Branches of a longer chain, and those whose comments differ.")
.known_as(&["RUF034", "if_same_then_else"]);

fn check<'g>(code: &Code<'g>, branch: Node<'g>) -> Option<Diagnostic> {
    let test = branch.get(Role::Cond)?;
    let then = branch.get(Role::Then)?;
    if branch.role() == Role::Else
        || !then.is_same(branch.get(Role::Else)?)
        || then.statements().is_empty()
    {
        return None;
    }
    // The branches may differ in what is not lowered: comments, markup, or PHP's `clone`.
    if code.has_comment(branch.span())
        || code.is_embedded()
        || occurrences(branch.text(), "clone") > 0 && code.family == Php
    {
        return None;
    }
    // A pattern gives a name another meaning in the first branch.
    if test.walk().any(|node| node.is(Kind::Binding)) {
        return None;
    }
    Some(code.report(
        branch,
        format!("Both branches of {} are the same", code.show(test)),
        "The test has no effect, so one of the two cases may be handled as the other.",
        "Correct one branch, or remove the test.",
    ))
}
