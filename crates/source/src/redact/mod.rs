//! The one redactor of secrets.
//!
//! A secret is known by the kind of its file ([`credential_files`]), by its format ([`tokens`]), by
//! its position ([`assignments`], [`calls`], [`commands`], [`tables`], [`urls`]), by looking like a
//! password near a word for one ([`nearby`]) or by looking random ([`random`]). The functions that
//! end in `_in` take the path of the file, and are the ones to call for a file's text. The others
//! are for text of any origin, coderec's own messages included.
//!
//! Redaction keeps every line break, so anchors hold for the redacted text, and redacted text has
//! nothing left to redact. Every search from a match is bounded, so the time is linear in the text.

mod assignments;
mod calls;
mod commands;
mod credential_files;
mod expressions;
mod file_kind;
mod literals;
mod names;
mod nearby;
mod random;
mod redacted;
mod scanner;
mod tables;
mod tokens;
mod urls;
mod values;
mod yaml;

use std::borrow::Cow;
use std::ops::Range;

use file_kind::{FileKind, Syntax};
pub use names::names_secret;
pub use redacted::Redacted;
use scanner::Scanner;
pub use tokens::credentials;

/// What stands in for a secret.
pub const MASK: &str = "[REDACTED]";

fn scan_positions(text: &str, syntax: Syntax) -> Scanner<'_> {
    let mut scanner = Scanner::new(text, syntax);
    tokens::find(&mut scanner);
    // Most texts are the names of symbols, which are too plain to hold both a key and a value.
    if text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.')
    {
        return scanner;
    }
    urls::find(&mut scanner);
    assignments::find(&mut scanner);
    calls::find(&mut scanner);
    tables::find(&mut scanner);
    nearby::find(&mut scanner);
    commands::find(&mut scanner);
    scanner
}

/// Finds the secrets in `text`, which may come from anywhere. The ranges are sorted and do not
/// overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut scanner = scan_positions(text, Syntax::Unknown);
    // A single word is a name or a path. Those often contain hashes, and must come out unchanged.
    if text.contains([' ', '\t', '\n', '"', '\'', '=']) {
        random::find(&mut scanner);
    }
    scanner.finish()
}

/// Finds the secrets in `text`, which is the whole file at `path`. The ranges are sorted and do not
/// overlap.
pub fn find_in(path: &str, text: &str) -> Vec<Range<usize>> {
    let kind = FileKind::of(path);
    let mut scanner = scan_positions(text, kind.syntax);
    if !kind.is_full_of_hashes {
        random::find(&mut scanner);
    }
    credential_files::find(&mut scanner, kind.credentials);
    scanner.finish()
}

/// Like [`find`], but leaves out the words that only look random.
pub fn by_position(text: &str) -> Vec<Range<usize>> {
    scan_positions(text, Syntax::Unknown).finish()
}

/// Like [`find`], but keeps only the secrets that are certain enough to report: tokens of a known
/// format, private keys, and generated-looking values in a credential's position.
pub fn evident(text: &str) -> Vec<Range<usize>> {
    // Every piece of every output comes here, and few have anything that could be a secret.
    if !tokens::may_occur_in(text) && !random::has_irregular_run(text) {
        return Vec::new();
    }
    let mut scanner = scan_positions(text, Syntax::Unknown);
    scanner.keep_evident();
    scanner.finish()
}

/// Whether `c` could move the cursor, reorder text or hide in a terminal or a document.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn has_unprintable(text: &str) -> bool {
    // Nearly all text is printable ASCII. A fold that never stops early compiles to vector
    // instructions, and rules that out many times faster than decoding each character does.
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    let is_all_plain = text.bytes().fold(true, |all, byte| all & is_plain(byte));
    !is_all_plain && text.contains(is_unprintable)
}

/// Prepares the bytes `range` of `text` for output, by masking `secrets` and replacing unprintable
/// characters.
pub fn excerpt(text: &str, secrets: &[Range<usize>], range: Range<usize>) -> String {
    let mut shown = String::with_capacity(range.len());
    let mut at = range.start;
    let first = secrets.partition_point(|secret| secret.end <= range.start);
    for secret in secrets[first..]
        .iter()
        .take_while(|secret| secret.start < range.end)
    {
        let hidden = secret.start.max(at)..secret.end.min(range.end);
        shown.push_str(&text[at..hidden.start]);
        shown.push_str(MASK);
        shown.extend(text[hidden.clone()].matches('\n'));
        at = hidden.end;
    }
    shown.push_str(&text[at..range.end]);
    if has_unprintable(&shown) {
        shown.replace(is_unprintable, "\u{fffd}")
    } else {
        shown
    }
}

/// Prepares the lines `first..=last` of the file at `path` for output. Returns `None` if `text`
/// does not have them.
pub fn lines_in(path: &str, text: &str, first: u32, last: u32) -> Option<String> {
    let range = crate::text::Lines::new(text).bytes_of(first, last)?;
    Some(excerpt(text, &find_in(path, text), range))
}

/// Prepares `text`, which may come from anywhere, for output.
pub fn clean(text: &str) -> Cow<'_, str> {
    masked(text, &find(text))
}

/// Prepares the whole `text` of the file at `path` for output.
pub fn clean_in<'t>(path: &str, text: &'t str) -> Cow<'t, str> {
    masked(text, &find_in(path, text))
}

fn masked<'t>(text: &'t str, secrets: &[Range<usize>]) -> Cow<'t, str> {
    if secrets.is_empty() && !has_unprintable(text) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(excerpt(text, secrets, 0..text.len()))
}

#[cfg(test)]
mod tests;
