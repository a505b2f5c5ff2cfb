//! Two strings of a list that a missing comma makes one.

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

/// A longer string is text or data that was wrapped on purpose.
const MAX_NAME_LENGTH: usize = 59;

fn check<'g>(code: &Code<'g>, fused: Node<'g>) -> Option<Diagnostic> {
    let list = code.parent(fused).of(Kind::List)?;
    if fused.tag() != Tag::Fused || !fused.children().all(is_name) {
        return None;
    }
    // The tree has no parentheses, so they are looked for in the text after the list's own bracket.
    let before = code
        .text()
        .get(list.span().start as usize + 1..fused.span().start as usize);
    let is_parenthesized = before.is_some_and(|before| before.trim_end().ends_with('('));
    let names = list.children().filter(|item| is_name(*item)).count();
    let is_list_of_names = names * 2 >= list.children().count();
    if is_parenthesized || !is_list_of_names {
        return None;
    }
    let joined: String = fused.children().filter_map(Node::string).collect();
    let parts = some_of(fused.children().map(|part| code.show(part)), 3);
    Some(code.report(
        fused,
        "A missing comma joins two entries of a list",
        format!("The list has {}, and lacks {parts}.", shown(&joined)),
        "Put a comma between them.",
    ))
}

fn is_name(string: Node) -> bool {
    let name = pattern!(r"^[A-Za-z](?:[\w.-]*[A-Za-z0-9])?$");
    string.is(Kind::Str)
        && string
            .string()
            .is_some_and(|text| text.len() <= MAX_NAME_LENGTH && name.is_match(&text))
}
