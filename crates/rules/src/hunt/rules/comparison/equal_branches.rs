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
    let then = branch.get(Role::Then)?;
    let other = branch.get(Role::Else)?;
    need(
        branch.role() != Role::Else
            && then.is_same(other)
            && !code.has_comment(branch.span())
            && !code.is_embedded(),
    )?;
    need(
        code.family != Family::Template
            && !branch.text().contains("clone ")
            && !then.statements().is_empty()
            && !branch
                .get(Role::Cond)?
                .walk()
                .any(|it| it.is(Kind::Binding)),
    )?;
    let title = format!(
        "Both branches of {} are the same",
        code.show(branch.get(Role::Cond)?)
    );
    Some(code.report(
        branch,
        title,
        "The test has no effect, so one of the two cases may be handled as the other.",
        "Correct one branch, or remove the test.",
    ))
}
