use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "fused-strings",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Template], check),
)
.languages(&[Python])
.finds("Two names in a list of names with no comma between them, which makes them one string.")
.spares(
    "Text with blanks, strings in parentheses of their own, and parts that end in a \
         separator.",
)
.known_as(&["ISC001", "implicit-str-concat"]);

fn is_word(string: Node) -> bool {
    string.is(Kind::Str)
        && string.string().is_some_and(|it| {
            it.len() < 60 && pattern!(r"^[A-Za-z](?:[\w.-]*[A-Za-z0-9])?$").is_match(&it)
        })
}

fn check<'g>(code: &Code<'g>, fused: Node<'g>) -> Option<Diagnostic> {
    let list = code
        .parent(fused)
        .of(Kind::List)
        .filter(|_| fused.tag() == Tag::Fused && fused.children().all(is_word))?;
    let before = code.text()[list.span().start as usize + 1..]
        .get(..(fused.span().start - list.span().start).saturating_sub(1) as usize)?;
    need(
        !before.trim_end().ends_with('(')
            && list.children().filter(|it| is_word(*it)).count() * 2 >= list.children().count(),
    )?;
    let joined: String = fused.children().filter_map(Node::string).collect();
    let impact = format!(
        "The list has {}, and lacks {}.",
        shown(&joined),
        some_of(fused.children().map(|it| code.show(it)), 3)
    );
    Some(code.report(
        fused,
        "A missing comma joins two entries of a list",
        impact,
        "Put a comma between them.",
    ))
}
