//! The headings and the paragraphs of a document, whatever its markup.

use crate::Format;
use crate::markdown::{self, Heading, Paragraph};

#[derive(Debug, Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    /// Prose only: no code, tables or front matter.
    pub paragraphs: Vec<Paragraph>,
}

impl Outline {
    /// The last heading at or above `line`.
    pub fn heading_above(&self, line: u32) -> Option<&Heading> {
        let count = self
            .headings
            .partition_point(|heading| heading.line <= line);
        self.headings[..count].last()
    }
}

/// Returns `None` for a format that has no headings.
pub fn parse(format: Format, text: &str) -> Option<Outline> {
    match format {
        Format::Markdown => {
            let markdown = markdown::parse(text);
            Some(Outline {
                headings: markdown.headings,
                paragraphs: markdown.paragraphs,
            })
        }
        Format::ReStructuredText | Format::AsciiDoc => Some(by_lines(format, text)),
        _ => None,
    }
}

/// Whether a line is one mark, repeated.
fn is_rule(line: &str) -> bool {
    let mark = line
        .chars()
        .next()
        .filter(|mark| "=-~#*^+.".contains(*mark));
    line.len() > 2 && mark.is_some_and(|mark| line.chars().all(|other| other == mark))
}

/// Reads the little that reStructuredText and AsciiDoc have in common. Neither has a well-kept
/// parser in Rust. Levels are not told apart.
fn by_lines(format: Format, text: &str) -> Outline {
    let mut outline = Outline::default();
    let mut lines = text.split_inclusive('\n').zip(1..).peekable();
    let mut end = 0;
    let mut is_in_listing = false;
    while let Some((written, line)) = lines.next() {
        let bytes = end..end + written.len();
        end = bytes.end;
        let content = written.trim();
        if format == Format::AsciiDoc && matches!(content, "----" | "....") {
            is_in_listing = !is_in_listing;
        }
        if is_in_listing || content.is_empty() || is_rule(content) {
            continue;
        }
        let is_underlined = format == Format::ReStructuredText
            && lines
                .peek()
                .is_some_and(|(next, _)| is_rule(next.trim_end()));
        if is_underlined || format == Format::AsciiDoc && content.starts_with(['=', '#']) {
            outline.headings.push(Heading {
                level: 1,
                text: content.trim_matches(['=', '#', ' ']).to_owned(),
                line,
                bytes,
            });
        } else if content.starts_with(['|', '#', '<']) || content.starts_with(".. ") {
            continue;
        } else if let Some(paragraph) = outline.paragraphs.last_mut()
            && paragraph.bytes.end == bytes.start
        {
            paragraph.bytes.end = bytes.end;
        } else {
            outline.paragraphs.push(Paragraph {
                line,
                bytes,
                is_nested: written.starts_with([' ', '\t']),
            });
        }
    }
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_markup_gives_its_heading_and_its_prose() {
        for (format, text) in [
            (Format::Markdown, "Why\n===\nOne\ntwo.\n~~~\n# code\n~~~\n"),
            (
                Format::ReStructuredText,
                "===\nWhy\n===\n.. note\n\nOne\ntwo.\n",
            ),
            (Format::AsciiDoc, "== Why\nOne\ntwo.\n----\n# code\n----\n"),
        ] {
            let outline = parse(format, text).unwrap();
            let headings: Vec<_> = outline
                .headings
                .iter()
                .map(|heading| &*heading.text)
                .collect();
            let paragraphs: Vec<_> = outline
                .paragraphs
                .iter()
                .map(|paragraph| text[paragraph.bytes.clone()].trim())
                .collect();
            assert_eq!((headings, paragraphs), (vec!["Why"], vec!["One\ntwo."]));
        }
    }
}
