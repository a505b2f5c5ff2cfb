//! The comments by which code names the sections that it implements, as `@spec: §8.1` does.

use coderec_semantic::{FileId, Text};
use coderec_source::pattern;
use coderec_syntax::Span;
use memchr::memmem;

use crate::Facts;
use crate::snapshot::{SpecRef, SymbolEntry};

/// An annotation belongs to a symbol that starts at most this many lines below it.
const ANNOTATION_LINES: u32 = 4;

/// In a file that has no tree, text is taken for a comment if one of these is before it on its line.
const COMMENT_MARKERS: [&str; 4] = ["//", "/*", "#", "--"];

/// The sections that the comments of a file name, each with the offset of its annotation in `text`.
pub fn find(facts: &Facts, file: FileId, text: &str) -> Vec<(u32, SpecRef)> {
    // Most repositories have no annotation, and so need not compile the pattern.
    let has_mark = |mark: &str| memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
    if !has_mark("@spec") && !has_mark("§") {
        return Vec::new();
    }
    let annotation = pattern!(
        r"(?:@spec:?[ \t]*§?|[iI]mplements:?[ \t]*§) ?(\d+(?:\.\d+)*(?:[ \t]*(?:,|and)?[ \t]*§ ?\d+(?:\.\d+)*)*)"
    );
    let mut sections = Vec::new();
    for groups in annotation.captures_iter(text) {
        let offset = groups.get_match().start() as u32;
        if !is_in_comment(facts, file, text, offset) {
            continue;
        }
        for number in groups[1].split(|character: char| !character.is_numeric() && character != '.')
        {
            if !number.is_empty() {
                sections.push((offset, SpecRef::explicit(number)));
            }
        }
    }
    sections
}

fn is_in_comment(facts: &Facts, file: FileId, text: &str, offset: u32) -> bool {
    let source = &facts.project()[file];
    // The tree of a template or a component lacks the comments of its markup.
    let line = text[..offset as usize].rsplit('\n').next();
    let before = line.unwrap_or_default().trim_start();
    if before.contains("<!--") {
        return true;
    }
    if source.is_source()
        && let Some(summary) = source.summary()
        && let Some(unit) = facts.unit(file)
    {
        let place = Span::new(offset, offset);
        let is_docstring = summary.comments.iter().any(|span| span.contains(place));
        return is_docstring || unit.is_comment(offset);
    }
    before.starts_with('*') || COMMENT_MARKERS.iter().any(|marker| before.contains(marker))
}

/// The symbol that an annotation at `offset` is for: the one below it, or else the one around it.
pub fn subject(symbols: &[SymbolEntry], text: &Text, offset: u32) -> Option<usize> {
    let line = text.anchor(Span::new(offset, offset + 1)).line;
    let is_preamble = |line: u32| {
        let quote = text.line(line);
        quote.is_some_and(|quote| quote.text.starts_with(['/', '#', '*', '-', '@']))
    };
    let is_below = |symbol: &SymbolEntry| {
        let (first, _) = symbol.lines;
        (line + 1..=line + ANNOTATION_LINES).contains(&first) && (line..first).all(is_preamble)
    };
    let below = symbols
        .iter()
        .position(|symbol| symbol.owns_code() && is_below(symbol));
    below.or_else(|| {
        symbols
            .iter()
            .rposition(|symbol| symbol.owns_code() && symbol.has_line(line))
    })
}
