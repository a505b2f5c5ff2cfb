use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "assigned-twice",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Assign], check),
)
.finds(
    "One field or entry that is assigned twice in a row, or a value that is assigned to \
         itself.",
)
.spares(
    "A second value that may read the first, and properties of the DOM, whose setters have \
         effects.",
)
.known_as(&["no-self-assign", "SA4018", "ineffassign"]);

fn check<'g>(code: &Code<'g>, first: Node<'g>) -> Option<Diagnostic> {
    need(
        first.tag() == Tag::None
            && code.is_statement(first)
            && code.family != Family::C
            && first.all(Role::Target).count() == 1,
    )?;
    let target = first
        .get(Role::Target)
        .filter(|it| !it.has_effect() && it.text() != "_" && !it.text().ends_with("[]"))?;
    let value = first.value()?;
    let acts = pattern!(
        r"\b(style|location|cookie|src|href|value|innerHTML|textContent|width|height|length|scroll\w+|font|\w+Style|className|currentTime|lastIndex)\b"
    );
    need(code.family != Script || !acts.is_match(target.text()))?;
    if target.is_same(value) {
        // Where a field may be a property, assigning it to itself is a way to run its setter.
        need(
            matches!(code.family, Java | CSharp)
                || target.is(Kind::Member)
                    && matches!(code.family, Go | Script | Php)
                    && !first.text().contains("clone"),
        )?;
        let title = format!("{} is assigned to itself", code.show(target));
        return Some(
            code.report(
                first,
                title,
                "It keeps its old value.",
                "Assign the value that was meant.",
            )
            .low_if(code.family != Java && code.family != Go),
        );
    }
    let second = code
        .next(first)?
        .of(Kind::Assign)
        .filter(|it| it.tag() == Tag::None && it.all(Role::Target).count() == 1)?;
    let later = second.value().filter(|it| {
        second
            .get(Role::Target)
            .is_some_and(|it| it.is_same(target))
            && !it.has_effect()
    })?;
    need(
        !later.text().contains(target.root().text())
            && !value.has_effect()
            && !code.within(first).any(|it| it.is(Kind::Try)),
    )?;
    let impact = format!(
        "{} is lost at once, and whatever was to receive one of the two values is never set.",
        code.show(value)
    );
    let diagnostic = code.report(
        second,
        format!("{} is assigned twice in a row", code.show(target)),
        impact,
        "Correct one of the two targets, or remove the first line.",
    );
    Some(
        diagnostic
            .see(code.anchor(first))
            .low_if(value.is_same(later) || value.is_literal()),
    )
}
