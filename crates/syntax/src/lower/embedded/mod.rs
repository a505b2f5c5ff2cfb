//! Lowers code that is embedded in markup. Each kind of file is scanned for its code, which the
//! language's own front end then lowers.

mod blade;
mod component;
mod razor;
mod template;

use std::ops::Range;

pub(crate) use self::blade::lower as blade;
pub(crate) use self::component::lower as component;
pub(crate) use self::razor::lower as razor;
pub(crate) use self::template::lower as template;
use super::builder::{Builder, Lower};
use crate::{Kind, Role, Span, Tag};

/// The search for the end of an expression in markup gives up after this many bytes.
const MAX_FRAGMENT: usize = 1 << 16;
/// The search for the end of a string inside such an expression gives up after this many.
const MAX_STRING: usize = 2000;

/// A blank copy of a text, with the same length and line breaks. Code is copied into it, so that a
/// parser sees only the code, at its original offsets.
struct Stencil<'t> {
    text: &'t str,
    bytes: Vec<u8>,
}

impl<'t> Stencil<'t> {
    fn of(text: &'t str) -> Self {
        Self {
            text,
            bytes: text
                .bytes()
                .map(|byte| if byte == b'\n' { byte } else { b' ' })
                .collect(),
        }
    }

    /// Copies `range` from the original text.
    fn keep(&mut self, range: Range<usize>) {
        self.put(range.start, self.text.get(range).unwrap_or_default());
    }

    /// Overwrites the bytes at `at` with `text`.
    fn put(&mut self, at: usize, text: &str) {
        for (old, new) in self.bytes.iter_mut().skip(at).zip(text.bytes()) {
            *old = new;
        }
    }

    fn finish(self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

fn span(range: Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}

/// Returns the span of `part`, which must be a slice of `text`.
fn span_of(text: &str, part: &str) -> Span {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    span(start..start + part.len())
}

/// Returns the offset of the next `needle`, or else the end of the text.
fn find(text: &str, from: usize, needle: &str) -> usize {
    text.get(from..)
        .and_then(|rest| rest.find(needle))
        .map_or(text.len(), |at| from + at)
}

/// Returns the end of the run of word characters that starts at `from`.
fn word_end(text: &str, from: usize) -> usize {
    from + text.as_bytes()[from..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
        .count()
}

/// Finds the bracket that closes the one at `open`, skipping strings and comments.
fn closing(text: &str, open: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut depth = 0usize;
    let mut at = open;
    while at < open + MAX_FRAGMENT {
        match *bytes.get(at)? {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth <= 1 => return Some(at),
            b')' | b']' | b'}' => depth -= 1,
            b'/' if bytes.get(at + 1) == Some(&b'/') && bytes[at - 1].is_ascii_whitespace() => {
                at = find(text, at, "\n")
            }
            // A quote that is not closed on its line is an apostrophe.
            quote @ (b'"' | b'\'' | b'`') => {
                let mut rest = (at + 1..bytes.len())
                    .take(MAX_STRING)
                    .take_while(|end| bytes[*end] != b'\n' || quote == b'`');
                at = rest
                    .find(|end| bytes[*end] == quote && bytes[end - 1] != b'\\')
                    .unwrap_or(at);
            }
            _ => {}
        }
        at += 1;
    }
    None
}

/// Yields the spans of the identifiers in `part`, which must be a slice of `text`.
fn identifiers<'t>(text: &'t str, part: &'t str) -> impl Iterator<Item = Span> {
    let words = part.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    words
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
        .map(|word| span_of(text, word))
}

/// Adds the tag of a component, which is treated as a call of its name.
fn element(builder: &mut Builder, text: &str, name: &str) {
    fn path(builder: &mut Builder, text: &str, name: &str) {
        let Some((before, last)) = name.rsplit_once('.') else {
            return builder.leaf(Kind::Name, span_of(text, name));
        };
        builder.node(Kind::Member, span_of(text, name), |builder| {
            builder.role(Role::Receiver, |builder| path(builder, text, before));
            builder.leaf_as(Role::Name, Kind::Key, span_of(text, last));
        });
    }
    builder.node(Kind::Element, span_of(text, name), |builder| {
        builder.role(Role::Callee, |builder| path(builder, text, name))
    });
}

/// Adds an import of another template, which is named in a string.
fn included(builder: &mut Builder, name: Span) {
    builder.tagged(Kind::Import, Tag::Located, name, |builder| {
        builder.leaf_as(Role::Source, Kind::Text, name)
    });
}

/// Returns the content of the string that `text` starts with.
fn quoted(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let quote = text.chars().next().filter(|c| ['"', '\''].contains(c))?;
    Some(text[1..].split_once(quote)?.0)
}

/// Lowers ERB. The Ruby in all of its tags forms one program.
pub(crate) fn erb(text: &str) -> Builder {
    let mut code = Stencil::of(text);
    let mut at = find(text, 0, "<%");
    while at < text.len() {
        let end = find(text, at + 2, "%>");
        if !text[at + 2..].starts_with(['#', '%']) {
            let inside = text[at + 2..end].trim_start_matches(['=', '-']);
            code.keep(end - inside.len()..end - usize::from(inside.ends_with('-')));
            code.put(end, "\n");
        }
        at = find(text, end, "<%");
    }
    super::ruby::lower(text, &code.finish())
}
