//! `.env` files. Only names are given, because no value of such a file may be shown.
//!
//! The libraries for this format give no lines, skip the commented entries that samples are made
//! of, and expand values from the environment of our own process.

use std::ops::Range;

use coderec_source::path;
use coderec_source::text::Lines;

/// A `NAME=value`, which may be commented out.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry<'t> {
    pub name: &'t str,
    pub name_bytes: Range<usize>,
    pub line: u32,
}

/// Whether the name of a `.env` file says that it is there to be copied and filled in.
pub fn is_sample(file: &str) -> bool {
    let name = path::name(file).to_ascii_lowercase();
    ["example", "sample", "template", "dist"]
        .iter()
        .any(|word| name.contains(word))
}

pub fn parse(text: &str) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let line_starts = Lines::new(text);
    let mut lines = (1..).zip(text.split_inclusive('\n'));
    while let Some((line, written)) = lines.next() {
        let written = written.trim_start();
        let commented = written.strip_prefix("# ").or(written.strip_prefix('#'));
        let assignment = commented.unwrap_or(written);
        let assignment = assignment.strip_prefix("export ").unwrap_or(assignment);
        let Some((name, value)) = assignment.split_once('=') else {
            continue;
        };
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name {
            continue;
        }
        let start = line_starts
            .bytes_of(line, line)
            .map_or(text.len(), |bytes| bytes.end)
            - assignment.len();
        entries.push(Entry {
            name,
            name_bytes: start..start + name.len(),
            line,
        });
        // A quoted value may run over several lines, and the last line of a key in Base64 looks
        // like an entry.
        if commented.is_none()
            && let Some(quote) = value.chars().next().filter(|c| matches!(c, '"' | '\''))
            && !value[1..].contains(quote)
        {
            let mut rest = lines.clone();
            if rest.any(|(_, later)| later.contains(quote)) {
                lines = rest;
            }
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_hold_entries_and_quoted_values_do_not() {
        let entries = super::parse(
            "A=1\n# B=2\n# Set C=3 to try it.\nexport KEY=\"one\nQUJD=\n\"\nD='\nE=\n",
        );
        let found: Vec<_> = entries
            .iter()
            .map(|entry| (entry.name, entry.line))
            .collect();
        assert_eq!(found, [("A", 1), ("B", 2), ("KEY", 4), ("D", 7), ("E", 8)]);
    }
}
