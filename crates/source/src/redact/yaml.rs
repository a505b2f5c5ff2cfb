//! Values without quotes in YAML and the formats like it. They are read by line, since the text
//! need not be valid.

use std::ops::Range;

use super::literals;
use super::scanner::{line_end, skip_blanks, trimmed_lines};
use crate::pattern;

/// One value in a block.
pub(super) struct BlockValue<'t> {
    /// Its own key, unless it is an item of a list or a line of a block scalar.
    pub key: Option<&'t str>,
    pub value: Range<usize>,
}

/// Whether `value` is `|`, `>-` or the like.
pub(super) fn opens_block_scalar(value: &str) -> bool {
    value.starts_with(['|', '>'])
        && value[1..]
            .chars()
            .all(|c| c == '-' || c == '+' || c.is_ascii_digit())
}

/// Returns the value that starts at `at`. That is the content of its quotes, or else the rest of
/// the line without a comment.
pub(super) fn scalar(text: &str, at: usize) -> Range<usize> {
    let end = line_end(text, at);
    if let Some(literal) = literals::starting_at(&text[..end], at) {
        return literal.content;
    }
    let rest = &text[at..end];
    let length = if rest.starts_with("# ") {
        0
    } else {
        rest.find(" #").unwrap_or(rest.len())
    };
    at..at + rest[..length].trim_end().len()
}

/// Collects every value, at any depth, below the key that ends at `after_key` and is indented by
/// `key_indent`.
pub(super) fn entries_under(
    text: &str,
    after_key: usize,
    key_indent: usize,
) -> Vec<BlockValue<'_>> {
    let own_value = scalar(text, skip_blanks(text, after_key));
    let mut entries = Vec::new();
    let mut scalar_indent = None;
    if opens_block_scalar(&text[own_value.clone()]) {
        scalar_indent = Some(key_indent);
    } else if !own_value.is_empty() {
        entries.push(BlockValue {
            key: None,
            value: own_value,
        });
    }
    for (line, indent) in
        trimmed_lines(text, line_end(text, after_key)).filter(|(line, _)| !line.is_empty())
    {
        let written = &text[line.clone()];
        // The items of a list may stand as far left as its key.
        let is_item = written.starts_with("- ");
        if indent < key_indent || indent == key_indent && !is_item {
            break;
        }
        if scalar_indent.is_some_and(|outer| indent > outer) {
            entries.push(BlockValue {
                key: None,
                value: line,
            });
            continue;
        }
        if written.starts_with('#') {
            continue;
        }
        let start = if is_item {
            skip_blanks(text, line.start + 1)
        } else {
            line.start
        };
        let key = pattern!(r#"^["']?[\w./$-]+["']?:(?: +|$)"#).find(&text[start..line.end]);
        let value = scalar(text, start + key.map_or(0, |key| key.end()));
        scalar_indent = opens_block_scalar(&text[value.clone()]).then_some(indent);
        if scalar_indent.is_none() && !value.is_empty() {
            entries.push(BlockValue {
                key: key.map(|key| key.as_str().trim_matches(['"', '\'', ':', ' '])),
                value,
            });
        }
    }
    entries
}
