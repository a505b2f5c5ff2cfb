//! A function that strips a set of characters, used as if it removed a prefix or a suffix.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "stripped-word",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Python, Go, Php])
.finds("`lstrip`, `TrimLeft`, `rtrim` or the like given a word. They take a set of characters.")
.spares("Sets that are plainly sets, such as digits or a run of the alphabet.")
.known_as(&["B005", "SA1024"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    if !code.is_spelled_as(KnownKind::CharacterTrim, call) {
        return None;
    }
    let (position, fix) = match code.family {
        Python => (0, "Use `removeprefix` or `removesuffix`."),
        Go => (1, "Use `TrimPrefix` or `TrimSuffix`."),
        _ => (1, "Test for the word, and cut it off by its length."),
    };
    let characters = call.arg(position)?;
    if !reads_as_word(&characters.string()?) {
        return None;
    }
    Some(code.report(
        characters,
        format!(
            "{} is given the word {}, and takes it as a set of characters",
            shown(call.called()?),
            code.show(characters)
        ),
        "Where the rest starts or ends with one of those characters, that is cut off too.",
        fix,
    ))
}

fn reads_as_word(text: &str) -> bool {
    let Some(word) = pattern!(r"[A-Z]?[a-z]{2,}").find(text) else {
        return false;
    };
    let word = word.as_str();
    // A set lists the alphabet in order, has both cases of a letter, or has a range such as `a..z`.
    let is_alphabet = word.len() > 2 && word.as_bytes().is_sorted();
    let has_both_cases = text
        .chars()
        .any(|c| c.is_uppercase() && text.contains(c.to_ascii_lowercase()));
    if is_alphabet || has_both_cases || text.contains("..") {
        return false;
    }
    // An extension such as `.js` may be short, and a scheme such as `ftp:` may have no vowel.
    let is_long = word.len() > 2 || text.starts_with('.');
    is_long && (word.contains(['a', 'e', 'i', 'o', 'u']) || text.contains(['.', ':']))
}
