//! A branch of Go that mixes up two error variables.

use super::go;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "wrong-error",
    Finder::ErrorHandling,
    High,
    Check::Nodes(&[Kind::If], check),
)
.languages(&[Go])
.finds(
    "An `if` that takes one error and tests another, or that tests one and reports another \
         which is known to be nil.",
)
.spares("An earlier error that has not been tested yet.")
.known_as(&["nilnesserr"]);

fn check<'g>(code: &Code<'g>, branch: Node<'g>) -> Option<Diagnostic> {
    let tested = go::tested_error(branch)?;
    wrongly_tested(code, branch, tested).or_else(|| wrongly_reported(code, branch, tested))
}

fn wrongly_tested<'g>(code: &Code<'g>, branch: Node<'g>, tested: Node<'g>) -> Option<Diagnostic> {
    let statement = go::tested_statement(code, branch)?;
    let assigned = go::assigned_error(statement)?;
    if assigned.text() == tested.text() {
        return None;
    }
    // After two calls, the first one's error may be tested first.
    if statement.role() != Role::Init && !go::is_known_nil(code, tested) {
        return None;
    }
    Some(code.report(
        tested,
        format!(
            "{} is assigned, but {} is tested",
            code.show(assigned),
            code.show(tested)
        ),
        "A failure of this call goes unnoticed.",
        format!("Test {}.", code.show(assigned)),
    ))
}

fn wrongly_reported<'g>(code: &Code<'g>, branch: Node<'g>, tested: Node<'g>) -> Option<Diagnostic> {
    let then = branch.get(Role::Then)?;
    if then.mentions(tested.text()) {
        return None;
    }
    let reported = then
        .walk_scope()
        .find(|node| node.is(Kind::Name) && go::is_error(*node) && go::is_known_nil(code, *node))?;
    let diagnostic = code.report(
        reported,
        format!(
            "{} is tested, but {} is reported",
            code.show(tested),
            code.show(reported)
        ),
        format!(
            "{} is nil here, so the cause of the failure is lost.",
            code.show(reported)
        ),
        format!("Use {}.", code.show(tested)),
    );
    Some(diagnostic.at(Medium))
}
