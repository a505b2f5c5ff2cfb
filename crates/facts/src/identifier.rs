//! The words that a name is made of, whatever its letter case and separators.

use heck::ToSnakeCase;

/// Whether `text` has one of the `wanted` words, which are in lower case.
///
/// `requireAuth`, `require_auth` and `REQUIRE-AUTH` all have the word `auth`, and `author` does not.
/// An entry may join consecutive words with `_`, and one that ends in `*` is the start of a word.
pub fn has_word(text: &str, wanted: &[&str]) -> bool {
    let words = text.to_snake_case();
    wanted.iter().any(|entry| {
        let stem = entry.trim_end_matches('*');
        let is_open = stem.len() < entry.len();
        words.match_indices(stem).any(|(start, _)| {
            let before = &words[..start];
            let after = &words[start + stem.len()..];
            (before.is_empty() || before.ends_with('_'))
                && (is_open || after.is_empty() || after.starts_with('_'))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::has_word;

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
