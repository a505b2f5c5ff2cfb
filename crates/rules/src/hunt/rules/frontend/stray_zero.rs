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
    need(
        test.tag() == Tag::And
            && test.role() == Role::Child
            && code.parent(test).is(Kind::Element)
            && !code.is_embedded(),
    )?;
    let number = test.children().next().filter(|it| {
        it.last_name()
            .is_some_and(|it| pattern!(r"^(length|size|count)$|Count$").is_match(it))
    })?;
    let diagnostic = code.report(
        test,
        format!("{} stands before `&&` in JSX", code.show(number)),
        "When it is zero, a 0 is shown.",
        "Compare it with 0.",
    );
    Some(diagnostic.speculative())
}
