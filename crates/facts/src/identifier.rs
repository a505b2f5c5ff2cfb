//! The words that a name is made of, whatever its letter case and separators.

use heck::ToSnakeCase;

/// Whether `text` has one of the `wanted` words, which are in lower case.
///
/// `requireAuth`, `require_auth` and `REQUIRE-AUTH` all have the word `auth`, and `author` does not.
/// An entry may join consecutive words with `_`, and one that ends in `*` is the start of a word.
pub fn has_word(text: &str, wanted: &[&str]) -> bool {
    let words = text.to_snake_case();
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
