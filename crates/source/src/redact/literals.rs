//! String literals, in the forms that most languages share.

use std::ops::Range;

pub(super) struct Literal {
    /// What stands between its quotes.
    pub content: Range<usize>,
    /// The position after its closing quote.
    pub end: usize,
}

/// `\"` opens a literal inside another one, such as JSON in a string.
const QUOTES: [&str; 6] = ["\"\"\"", "'''", "\"", "'", "`", "\\\""];

/// Finds the literal that starts at `at`, including a prefix such as `b` or `r#`. Returns `None` if
/// there is none, or if it is not closed.
pub(super) fn starting_at(text: &str, at: usize) -> Option<Literal> {
    let prefix = text[at..]
        .bytes()
        .take(3)
        .take_while(|byte| b"brfuBRFUNL@$#".contains(byte))
        .count();
    let opening = at + prefix;
    let quote = QUOTES
        .into_iter()
        .find(|quote| text[opening..].starts_with(quote))?;
    let start = opening + quote.len();
    let spans_lines = quote.len() == 3 || quote == "`";
    let bytes = text.as_bytes();
    let mut end = start;
    while end < bytes.len() {
        if bytes[end] == quote.as_bytes()[0] && bytes[end..].starts_with(quote.as_bytes()) {
            return Some(Literal {
                content: start..end,
                end: end + quote.len(),
            });
        }
        if bytes[end] == b'\n' && !spans_lines {
            return None;
        }
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    None
}

/// Finds the content of every literal that opens and closes on one line, in order.
///
/// Each line is read afresh, so a stray quote in a comment affects only that line.
pub(super) fn on_one_line(text: &str, has_backticks: bool) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut at = 0;
    // For each kind of quote, this is the end of the last line on which one stayed open. A later
    // one on that line would stay open too, so skipping it keeps the time linear.
    let mut unclosed_until = [0; 3];
    while let Some(distance) = memchr::memchr3(b'"', b'\'', b'`', &bytes[at..]) {
        let opening = at + distance;
        at = opening + 1;
        let quote = bytes[opening];
        let kind = match quote {
            b'"' => 0,
            b'\'' if !is_apostrophe(&bytes[..opening]) => 1,
            b'`' if has_backticks => 2,
            _ => continue,
        };
        if opening < unclosed_until[kind] {
            continue;
        }
        let mut end = at;
        while end < bytes.len() && bytes[end] != quote && bytes[end] != b'\n' {
            let is_escape = bytes[end] == b'\\' && bytes.get(end + 1) != Some(&b'\n');
            end += if is_escape { 2 } else { 1 };
        }
        if bytes.get(end) == Some(&quote) {
            found.push(at..end);
            at = end + 1;
        } else {
            unclosed_until[kind] = end;
        }
    }
    found
}

/// Whether a `'` that follows `before` is inside a word, or starts a lifetime.
fn is_apostrophe(before: &[u8]) -> bool {
    match before {
        [.., b'&' | b'<'] => true,
        [.., earlier, b'b' | b'r' | b'f' | b'u' | b'N' | b'p'] => earlier.is_ascii_alphabetic(),
        [.., last] => last.is_ascii_alphanumeric(),
        [] => false,
    }
}
