//! The sentence of a doc comment that says what its subject is.

use coderec_semantic::Quote;
use coderec_source::prose;
use coderec_syntax::Span;

/// A longer sentence is more likely a list or a licence than a summary.
const MAX_QUOTE: usize = 300;

/// The first sentence of the doc comment or the document at `doc`, if it says what its subject is.
pub fn summary_of(text: &coderec_semantic::Text, doc: Span) -> Option<Quote> {
    let paragraphs = text.openings(doc, [2, 1], |line| {
        let line = prose::uncomment(line);
        let tag = ["@fileoverview", "@file", "@packageDocumentation"]
            .iter()
            .find_map(|tag| line.strip_prefix(tag));
        if line.starts_with(['#', '=', '~', '`', '<']) || line.starts_with("[!") {
            ""
        } else {
            tag.map_or(line, str::trim)
        }
    });
    paragraphs.into_iter().flatten().find(is_telling)
}

/// Whether a sentence describes something, and is no legal notice or instruction.
pub fn is_telling(quote: &Quote) -> bool {
    let lower = quote.text.to_lowercase();
    let is_legal = [
        "copyright",
        "spdx-",
        "licensed under",
        "all rights reserved",
        "bootstrapped with",
        "was generated",
    ]
    .iter()
    .any(|it| lower.contains(it));
    let is_instruction = [
        "open ", "run ", "install ", "first", "to ", "see ", "please ", "you ", "if ", "note",
    ]
    .iter()
    .any(|it| lower.starts_with(it));
    quote.text.split(' ').count() >= 3
        && quote.text.len() <= MAX_QUOTE
        && !is_legal
        && !is_instruction
        && !quote.text.ends_with(':')
}
