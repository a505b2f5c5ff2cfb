//! A function that is too long to follow.

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::flag(
    "long-function",
    FlagKind::Smell,
    Check::Nodes(&[Kind::Function, Kind::Lambda], check),
)
.finds("A function of more than 200 lines.")
.spares("Closures with no name, which often only wrap a whole file.");

const MAX_LINES: usize = 200;

fn check<'g>(code: &Code<'g>, function: Node<'g>) -> Option<Diagnostic> {
    let extent = code.unit.anchor(function.span());
    let lines = (extent.end_line - extent.line + 1) as usize;
    if lines <= MAX_LINES || is_in_test(code, function) {
        return None;
    }
    let around = code.summary.around(function.span());
    let has_name = function.kind() == Kind::Function
        || around.is_some_and(|decl| code.summary.decl(decl).line == extent.line);
    has_name.then(|| {
        flag(
            code.anchor(function),
            format!("A function of {}", count(lines, "line")),
        )
    })
}
