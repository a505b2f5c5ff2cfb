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
    need(
        react::plain_tag(element)? == "img"
            && !element
                .pairs()
                .filter_map(Syntax::key)
                .any(|it| pattern!(r"^(alt|role|aria-)").is_match(it))
            && !code.is_embedded(),
    )?;
    Some(code.report(
        element,
        "An image has no `alt`",
        "A screen reader reads its address out, or nothing.",
        "Describe it in `alt`, or leave that empty if it is decoration.",
    ))
}
