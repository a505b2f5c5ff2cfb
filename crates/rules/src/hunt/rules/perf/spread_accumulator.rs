//! An accumulator that is copied whole for each item that is added.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "spread-accumulator",
    Finder::Perf,
    Low,
    Check::Nodes(&[Kind::Spread], check),
)
.languages(&[Script])
.finds("An accumulator that is copied by a spread in every round of `reduce` or of a loop.")
.spares("Loops over a literal.")
.known_as(&["no-accumulating-spread", "noAccumulatingSpread"]);

fn check<'g>(code: &Code<'g>, spread: Node<'g>) -> Option<Diagnostic> {
    let name = spread.value()?.of(Kind::Name)?;
    let declarer = code.declarer(name)?;
    let copy = code.parent(spread);
    let is_repeated = match copy.kind() {
        Kind::List => {
            is_reduced(code, declarer, copy) || is_reassigned_in_loop(code, declarer, name, copy)
        }
        Kind::Map => is_reduced(code, declarer, copy),
        _ => false,
    };
    if !is_repeated {
        return None;
    }
    Some(code.report(
        spread,
        format!("{} is copied in every round", code.show(name)),
        "The time grows with the square of the number of items.",
        "Add to it in place.",
    ))
}

/// Whether `param` is the accumulator of a callback of `reduce`, which returns `copy`.
fn is_reduced<'g>(code: &Code<'g>, param: Node<'g>, copy: Node<'g>) -> bool {
    let callback = code.parent(param);
    let call = code.parent(callback);
    call.called() == Some("reduce")
        && call.receiver().is_some_and(|items| !items.is(Kind::List))
        && callback.get(Role::Param).map(Node::id) == Some(param.id())
        && callback.results().iter().any(|result| result.holds(copy))
}

/// Whether a loop assigns `copy` back to the variable `name`, which outlives its rounds.
fn is_reassigned_in_loop<'g>(
    code: &Code<'g>,
    declarer: Node<'g>,
    name: Node<'g>,
    copy: Node<'g>,
) -> bool {
    let assignment = code.parent(copy);
    assignment.is(Kind::Assign)
        && assignment.get(Role::Target).map(Node::text) == Some(name.text())
        && code
            .ancestors_in_function(assignment)
            .any(|outer| outer.is(Kind::Loop) && !outer.holds(declarer))
}
