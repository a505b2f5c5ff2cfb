//! An image that a screen reader cannot describe.

use super::react;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "missing-alt",
    Finder::Frontend,
    Low,
    Check::Nodes(&[Kind::Element], check),
)
.languages(&[Script])
.finds("An `img` with no `alt`.")
.spares("Images with spread attributes, a role or an ARIA attribute.")
.known_as(&["alt-text"]);

fn check<'g>(code: &Code<'g>, element: Node<'g>) -> Option<Diagnostic> {
    if react::html_tag(element)? != "img" || code.is_embedded() {
        return None;
    }
    let mut attributes = element.pairs().filter_map(Syntax::key);
    if attributes.any(|name| matches!(name, "alt" | "role") || name.starts_with("aria-")) {
        return None;
    }
    Some(code.report(
        element,
        "An image has no `alt`",
        "A screen reader reads its address out, or nothing.",
        "Describe it in `alt`, or leave that empty if it is decoration.",
    ))
}
