//! A handler that takes any error and does nothing.

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::flag(
    "ignored-error",
    FlagKind::Smell,
    Check::Nodes(&[Kind::Catch], check),
)
.finds("An empty handler for every kind of exception.")
.spares("Handlers for one type of exception, and those with a comment.");

/// The types from which the languages derive their other errors.
const ROOT_ERRORS: [&str; 4] = ["Exception", "BaseException", "Throwable", "StandardError"];

fn check<'g>(code: &Code<'g>, catch: Node<'g>) -> Option<Diagnostic> {
    let is_broad = catch
        .get(Role::Type)
        .is_none_or(|caught| ROOT_ERRORS.contains(&caught.text()));
    // The text is tested, and not the statements, so that a comment counts as a reason.
    let body = catch
        .get(Role::Body)?
        .text()
        .trim_matches(|c: char| c.is_whitespace() || c == '{' || c == '}');
    if !is_broad || !["", "pass"].contains(&body) || is_in_test(code, catch) {
        return None;
    }
    let owner = code.repo.facts.owner(code.unit.id, catch.span());
    let mut diagnostic = flag(code.anchor(catch), format!("{owner} ignores every error"));
    diagnostic.detail = Detail::Flag(Shown::Code(catch.span()));
    Some(diagnostic)
}
