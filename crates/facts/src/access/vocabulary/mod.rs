//! The words that HTTP, gRPC and their frameworks share, in every language.
//!
//! They say what a part of a request or of a response is. What a guard does with those is read from
//! its code. The names of one library's own functions are in its pack.

mod callers;
mod requests;
mod responses;

pub(super) use self::callers::*;
pub(super) use self::requests::*;
pub(crate) use self::responses::*;
use crate::identifier::snake_case;

/// A name in lower case, with nothing but its letters and digits.
pub(super) fn bare(name: &str) -> String {
    let letters = name.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

fn starts_with_word(name: &str, words: &[&str]) -> bool {
    /// No first word is longer, and `name` may be a whole statement.
    const MAX_WORD: usize = 24;
    let start = &name[..name.floor_char_boundary(MAX_WORD)];
    let snake = snake_case(start);
    snake
        .split('_')
        .next()
        .is_some_and(|first| words.contains(&first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_author_and_a_user_agent_are_no_credentials() {
        assert!(speaks_of_access("requireAuth") && !speaks_of_access("loadAuthor"));
        assert!(names_credentials("X-Api-Key") && !names_credentials("User-Agent"));
        assert!(!names_credentials("csrf_token") && !speaks_of_access("verify_authenticity_token"));
    }

    #[test]
    fn a_status_is_known_in_the_spelling_of_any_library() {
        for name in [
            "StatusUnauthorized",
            "HTTP_401_UNAUTHORIZED",
            "Status401Unauthorized",
            "CodeUnauthenticated",
        ] {
            assert_eq!(
                denial_of_name(name),
                Some(Denial::Unauthenticated),
                "{name}"
            );
        }
        assert_eq!(denial_of_name("SC_FORBIDDEN"), Some(Denial::Forbidden));
        assert_eq!(denial_of_name("isUnauthorized"), None);
    }
}
