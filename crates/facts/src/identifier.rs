//! The words that a name is made of, whatever its letter case and separators.

/// Whether `text` has one of the `wanted` words, which are in lower case.
///
/// `requireAuth`, `require_auth` and `REQUIRE-AUTH` all have the word `auth`, and `author` does not.
/// An entry may join consecutive words with `_`, and one that ends in `*` is the start of a word.
pub fn has_word(text: &str, wanted: &[&str]) -> bool {
    let words = snake_case(text);
    let later_starts = words.match_indices('_').map(|(gap, _)| gap + 1);
    [0].into_iter().chain(later_starts).any(|start| {
        let rest = &words[start..];
        wanted.iter().any(|entry| match entry.strip_suffix('*') {
            Some(stem) => rest.starts_with(stem),
            None => rest
                .strip_prefix(entry)
                .is_some_and(|after| after.is_empty() || after.starts_with('_')),
        })
    })
}

/// The words of `text` in lower case, joined by `_`. `heck` gives the same for ASCII, but through a
/// formatter for each letter, which took half the time of deciding access.
pub(crate) fn snake_case(text: &str) -> String {
    if !text.is_ascii() {
        return heck::ToSnakeCase::to_snake_case(text);
    }
    let bytes = text.as_bytes();
    let mut words = String::with_capacity(bytes.len() + 4);
    let mut is_after_gap = false;
    // A digit has no case, and goes with the letter before it.
    let mut last_letter: Option<u8> = None;
    for (position, &byte) in bytes.iter().enumerate() {
        if !byte.is_ascii_alphanumeric() {
            (is_after_gap, last_letter) = (true, None);
            continue;
        }
        let is_before_lower = bytes.get(position + 1).is_some_and(u8::is_ascii_lowercase);
        let is_hump = byte.is_ascii_uppercase()
            && last_letter.is_some_and(|last| last.is_ascii_lowercase() || is_before_lower);
        if (is_after_gap || is_hump) && !words.is_empty() {
            words.push('_');
        }
        words.push(char::from(byte.to_ascii_lowercase()));
        is_after_gap = false;
        if byte.is_ascii_alphabetic() {
            last_letter = Some(byte);
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::{has_word, snake_case};

    #[test]
    fn words_are_split_as_heck_splits_them() {
        const LETTERS: [char; 4] = ['a', 'B', '1', '-'];
        for number in 0..LETTERS.len().pow(6) {
            let letter = |place: u32| LETTERS[number / LETTERS.len().pow(place) % LETTERS.len()];
            let text: String = (0..6).map(letter).collect();
            assert_eq!(
                snake_case(&text),
                heck::ToSnakeCase::to_snake_case(&*text),
                "{text}"
            );
        }
    }

    #[test]
    fn words_are_whole_in_any_style() {
        for name in ["requireAuth", "JWTAuthGuard", "REQUIRE-AUTH", "auth:api"] {
            assert!(has_word(name, &["auth"]), "{name}");
        }
        assert!(!has_word("author", &["auth"]));
        assert!(has_word("authorize", &["auth*"]));
        assert!(!has_word("conversion", &["version*"]));
        assert!(has_word("getCurrentUser", &["current_user"]));
    }
}
