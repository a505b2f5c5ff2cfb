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

fn check<'g>(code: &Code<'g>, element: Node<'g>) -> Option<Diagnostic> {
    let tag = react::plain_tag(element)
        .filter(|it| among(it, "div span li p img td tr i") && !code.is_embedded())?;
    let click = element
        .pair("onClick")
        .filter(|it| !it.text().contains("stopPropagation"))?;
    need(!element.pairs().any(|it| {
        pattern!(r"^(role|tabIndex|onKey|aria-hidden)|(?i-u:backdrop|overlay|background)")
            .is_match(it.text())
    }))?;
    need(
        element.children().any(|it| it.role() == Role::Child)
            && !element
                .walk()
                .any(|it| among(it.callee(), "button input a Button label"))
            || tag == "img",
    )?;
    let impact = "It cannot be reached or used with the keyboard.";
    Some(code.report(
        click,
        format!("A {} can only be clicked", shown(tag)),
        impact,
        "Use a `button`, or add a role, `tabIndex` and a key handler.",
    ))
}
