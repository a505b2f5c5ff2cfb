//! A list of elements that React cannot tell apart.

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
    let is_mapped_content = call.called() == Some("map")
        && call.role() == Role::Child
        && code.parent(call).is(Kind::Element);
    if !is_mapped_content || !react::is_used(code) {
        return None;
    }
    let items = call.arg(0)?.of(Kind::Lambda)?.results();
    let item = items.into_iter().find(|item| {
        item.is(Kind::Element) && item.pair("key").is_none() && !react::has_spread_attributes(*item)
    })?;
    Some(code.report(
        item,
        "An item of a list has no `key`",
        "React warns, and matches items by position, so their state moves when the list changes.",
        "Give it a key that identifies the item.",
    ))
}
