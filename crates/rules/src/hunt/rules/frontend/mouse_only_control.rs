//! An element that reacts to a click, but cannot take the keyboard's focus.

use super::react;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "mouse-only-control",
    Finder::Frontend,
    Low,
    Check::Nodes(&[Kind::Element], check),
)
.languages(&[Script])
.finds("A `div`, a `span` or the like with `onClick`, and with no role and no key handler.")
.spares("Backdrops, and handlers that only stop an event.")
.known_as(&[
    "click-events-have-key-events",
    "no-static-element-interactions",
]);

const STATIC_TAGS: &[&str] = &["div", "span", "li", "p", "img", "td", "tr", "i"];
const CONTROL_TAGS: &[&str] = &["button", "input", "a", "label", "Button"];
/// A click beside a dialog closes it, which the keyboard does with Escape.
const BACKDROP_WORDS: &[&str] = &["backdrop", "overlay", "background"];

fn check<'g>(code: &Code<'g>, element: Node<'g>) -> Option<Diagnostic> {
    let tag = react::html_tag(element)?;
    if !STATIC_TAGS.contains(&tag) || code.is_embedded() {
        return None;
    }
    let click = element.pair("onClick")?;
    let is_accessible = element.pairs().filter_map(Syntax::key).any(|name| {
        matches!(name, "role" | "tabIndex" | "aria-hidden") || name.starts_with("onKey")
    });
    let is_backdrop = element
        .pairs()
        .any(|attribute| has_word(attribute.text(), BACKDROP_WORDS));
    let only_stops_event =
        click.mentions_member("stopPropagation") || click.mentions("stopPropagation");
    if is_accessible || is_backdrop || only_stops_event {
        return None;
    }
    // An empty element is decoration, and a control inside one passes its clicks up.
    let is_empty = tag != "img" && element.get(Role::Child).is_none();
    if is_empty
        || element
            .walk()
            .any(|inner| CONTROL_TAGS.contains(&inner.callee()))
    {
        return None;
    }
    Some(code.report(
        click,
        format!("A {} can only be clicked", shown(tag)),
        "It cannot be reached or used with the keyboard.",
        "Use a `button`, or add a role, `tabIndex` and a key handler.",
    ))
}
