use super::react;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unkeyed-item",
    Finder::Frontend,
    Low,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds("An element that `map` puts into JSX with no `key`.")
.spares("Elements with spread attributes.")
.known_as(&["jsx-key"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    need(
        call.called() == Some("map")
            && code.parent(call).is(Kind::Element)
            && call.role() == Role::Child
            && react::is_used(code),
    )?;
    let is_unkeyed = |it: &Node| {
        it.is(Kind::Element)
            && it.pair("key").is_none()
            && !it.all(Role::Arg).any(|it| it.is(Kind::Spread))
    };
    let item = call
        .arg(0)?
        .of(Kind::Lambda)?
        .results()
        .into_iter()
        .find(is_unkeyed)?;
    let impact =
        "React warns, and matches items by position, so their state moves when the list changes.";
    Some(code.report(
        item,
        "An item of a list has no `key`",
        impact,
        "Give it a key that identifies the item.",
    ))
}
