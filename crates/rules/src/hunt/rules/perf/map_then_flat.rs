//! An array that is built only to be flattened.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "map-then-flat",
    Finder::Perf,
    Low,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds("`map` followed by `flat`.")
.spares("`flat` with a depth.")
.known_as(&["prefer-array-flat-map"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    if call.called()? != "flat" || call.arg(0).is_some() || call.receiver()?.called()? != "map" {
        return None;
    }
    Some(code.report(
        call.get(Role::Callee)?.get(Role::Name)?,
        "`map` is followed by `flat`",
        "A whole array is built only to be flattened.",
        "Use `flatMap`.",
    ))
}
