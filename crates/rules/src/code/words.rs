//! The words of identifiers, by which rules recognise the conventions of a project's own names.

use coderec_source::pattern;
use heck::ToSnakeCase;

/// The lower-case words of the identifiers in `text`, in any naming style. A number is a word.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in text.to_snake_case().split('_') {
        let runs = word
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        words.extend(runs.map(|run| String::from_utf8_lossy(run).into_owned()));
    }
    words
}

/// Whether any whole word of `name` is among `wanted`.
pub(crate) fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name)
        .iter()
        .any(|word| wanted.contains(&word.as_str()))
}

/// Whether the first word of `name` is among `wanted`.
pub(crate) fn starts_with_word(name: &str, wanted: &[&str]) -> bool {
    words(name)
        .first()
        .is_some_and(|word| wanted.contains(&word.as_str()))
}

/// Whether the last word of `name` is among `wanted`.
pub(crate) fn ends_with_word(name: &str, wanted: &[&str]) -> bool {
    words(name)
        .last()
        .is_some_and(|word| wanted.contains(&word.as_str()))
}

/// What could be an identifier in a text that is not parsed.
pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[A-Za-z_]\w*")
        .find_iter(text)
        .map(|found| found.as_str())
}

/// How often `identifier` stands whole in `text`.
pub(crate) fn occurrences(text: &str, identifier: &str) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |at: usize| {
        !text[..at].ends_with(is_letter) && !text[at + identifier.len()..].starts_with(is_letter)
    };
    text.match_indices(identifier)
        .filter(|(at, _)| is_whole(*at))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_end_at_acronyms_numbers_and_marks() {
        assert_eq!(words("IOError"), ["io", "error"]);
        assert_eq!(words("$this->point2x"), ["this", "point", "2", "x"]);
        assert_eq!(words("start__gte"), ["start", "gte"]);
        assert!(words("_").is_empty());
        assert!(has_word("userCache", &["cache"]) && !has_word("memory", &["memo"]));
    }
}
