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
    let copy = code.parent(spread);
    let declarer = code
        .declarer(name)
        .filter(|_| copy.is(Kind::List) || copy.is(Kind::Map))?;
    let holder = code.parent(copy);
    let callback = code.parent(declarer);
    let is_reduced = code.parent(callback).called() == Some("reduce")
        && callback.get(Role::Param)?.id() == declarer.id()
        && callback.results().iter().any(|it| it.holds(copy))
        && !code.parent(callback).receiver()?.is(Kind::List);
    let is_looped = holder.is(Kind::Assign)
        && holder.get(Role::Target)?.text() == name.text()
        && code
            .within(holder)
            .any(|it| it.is(Kind::Loop) && !it.holds(declarer))
        && copy.is(Kind::List);
    need(is_reduced || is_looped)?;
    Some(code.report(
        spread,
        format!("{} is copied in every round", code.show(name)),
        "The time grows with the square of the number of items.",
        "Add to it in place.",
    ))
}
