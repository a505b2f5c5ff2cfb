//! [`Redacted`], the only kind of text that coderec writes to a file or to standard output.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::tokens::SHORTEST_TOKEN;
use super::{evident, masked};

/// Output in which every piece has been through the redactor, or is a literal of coderec's own.
///
/// Text is redacted in full where it is taken from the source, since only there is it known which
/// file and line it stands in. This type is the second pass, which no output can skip: it masks the
/// [`evident`] secrets and replaces unprintable characters. That costs little, because text with no
/// token and no random-looking word is not searched.
///
/// Pieces are searched one by one, since a name beside a hash would look like a key and its value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Redacted(String);

fn screen(piece: &str) -> Cow<'_, str> {
    masked(piece, &evident(piece))
}

impl Redacted {
    pub fn new() -> Self {
        Self::default()
    }

    /// Redacts `text` as one piece.
    pub fn of(text: &str) -> Self {
        Self(screen(text).into_owned())
    }

    /// Redacts each of `lines` as a piece, and ends it with a line break.
    pub fn lines<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> Self {
        let mut all = Self::new();
        for line in lines {
            all.push_piece(line.as_ref());
            all.push_literal("\n");
        }
        all
    }

    /// `value` as indented JSON with a final line break. Each string in it is a piece.
    pub fn json(value: &impl Serialize) -> Self {
        let json = serde_json::to_string_pretty(value).expect("every key is a string");
        Self(screen_json(json) + "\n")
    }

    /// `value` as JSON on one line, with no line break. Each string in it is a piece.
    pub fn compact_json(value: &impl Serialize) -> Self {
        let json = serde_json::to_string(value).expect("every key is a string");
        Self(screen_json(json))
    }

    /// Text that belongs to the output folder and goes back into it: a page of an earlier run, or
    /// what a user has written there. It is taken as it is, since masking would lose their words.
    ///
    /// Nothing from the analysed repository may be passed here.
    pub fn stored(text: String) -> Self {
        Self(text)
    }

    pub fn push(&mut self, other: &Self) {
        self.0.push_str(&other.0);
    }

    /// A literal is part of the program, so it cannot hold a repository's secret.
    pub fn push_literal(&mut self, literal: &'static str) {
        self.0.push_str(literal);
    }

    pub fn push_piece(&mut self, piece: &str) {
        self.0.push_str(&screen(piece));
    }

    /// Redacts `piece`, and lets `escape` append the result in the syntax of the output.
    pub fn push_escaped(&mut self, piece: &str, escape: impl FnOnce(&str, &mut String)) {
        escape(&screen(piece), &mut self.0);
    }

    /// Replaces every `pattern` with a literal.
    pub fn replace(self, pattern: &str, literal: &'static str) -> Self {
        Self(self.0.replace(pattern, literal))
    }

    pub fn replace_range(&mut self, range: Range<usize>, replacement: &Self) {
        self.0.replace_range(range, replacement);
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<Redacted> for String {
    fn from(text: Redacted) -> Self {
        text.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The string literals of valid JSON, with their quotes.
fn string_literals(json: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = json.as_bytes();
    let mut quotes = memchr::memchr_iter(b'"', bytes).filter(|&at| {
        let backslashes = bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\');
        backslashes.count() % 2 == 0
    });
    std::iter::from_fn(move || Some(quotes.next()?..quotes.next()? + 1))
}

/// Masks the evident secrets in the strings of `json`, and keeps its layout.
fn screen_json(json: String) -> String {
    let mut screened = String::new();
    let mut copied = 0;
    // Keys, paths and names come many times, and are searched once.
    let mut harmless = FxHashSet::default();
    for range in string_literals(&json) {
        let literal = &json[range.clone()];
        if literal.len() < SHORTEST_TOKEN || !harmless.insert(literal) {
            continue;
        }
        let text = if literal.contains('\\') {
            Cow::Owned(serde_json::from_str(literal).expect("the literal was just written"))
        } else {
            Cow::Borrowed(&literal[1..literal.len() - 1])
        };
        let secrets = evident(&text);
        if !secrets.is_empty() {
            harmless.remove(literal);
            screened.push_str(&json[copied..range.start]);
            screened.push_str(&serde_json::Value::from(masked(&text, &secrets)).to_string());
            copied = range.end;
        }
    }
    if copied == 0 {
        return json;
    }
    screened + &json[copied..]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PASSWORD: &str = "xK9mQ2vL8nR4wT6yB3zD";

    fn token() -> String {
        format!("ghp_{}", "a1".repeat(12))
    }

    #[test]
    fn a_secret_that_was_not_redacted_earlier_is_masked() {
        let lines = [
            format!("uses {}", token()),
            format!("password = \"{PASSWORD}\""),
            "\u{1b}[2J".to_owned(),
        ];
        assert_eq!(
            Redacted::lines(lines).as_str(),
            "uses [REDACTED]\npassword = \"[REDACTED]\"\n\u{fffd}[2J\n"
        );
    }

    #[test]
    fn json_stays_valid_and_a_hash_beside_a_name_stays() {
        let value = json!({
            "path": "C:\\",
            "code": format!("a\n{}\nsecret = \"{PASSWORD}\"", token()),
            "password": "3f9a8b7c6d5e4f3a2b1c",
            "twice": [token(), token()],
        });
        let expected = json!({
            "path": "C:\\",
            "code": "a\n[REDACTED]\nsecret = \"[REDACTED]\"",
            "password": "3f9a8b7c6d5e4f3a2b1c",
            "twice": ["[REDACTED]", "[REDACTED]"],
        });
        assert_eq!(Redacted::json(&value).as_str(), format!("{expected:#}\n"));
        assert_eq!(
            Redacted::compact_json(&value).as_str(),
            expected.to_string()
        );
    }

    #[test]
    fn the_quick_test_passes_over_no_random_secret() {
        let alphabets = [
            "0123456789abcdef",
            "abcdefghijklmnopqrstuvwxyz0123456789",
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for alphabet in alphabets {
            for length in (16..48).cycle().take(1000) {
                let word: String = (0..length)
                    .filter_map(|_| random.choice(alphabet.as_bytes()))
                    .map(|byte| char::from(*byte))
                    .collect();
                if super::super::random::looks_random(&word) {
                    assert!(super::super::random::has_irregular_run(&word), "{word}");
                }
            }
        }
    }
}
