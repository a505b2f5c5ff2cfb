//! A number before `&&` in JSX, which is shown when it is zero.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "stray-zero",
    Finder::Frontend,
    Low,
    Check::Nodes(&[Kind::Binary], check),
)
.languages(&[Script])
.finds("A candidate: a length or a count before `&&` in JSX.")
.spares("Comparisons.")
.known_as(&["jsx-no-leaked-render"]);

fn check<'g>(code: &Code<'g>, test: Node<'g>) -> Option<Diagnostic> {
    let is_content = test.role() == Role::Child && code.parent(test).is(Kind::Element);
    if test.tag() != Tag::And || !is_content || code.is_embedded() {
        return None;
    }
    let number = test.children().next()?;
    let name = number.last_name()?;
    if !matches!(name, "length" | "size") && !ends_with_word(name, &["count"]) {
        return None;
    }
    let diagnostic = code.report(
        test,
        format!("{} stands before `&&` in JSX", code.show(number)),
        "When it is zero, a 0 is shown.",
        "Compare it with 0.",
    );
    Some(diagnostic.speculative())
}
