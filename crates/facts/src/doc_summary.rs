//! The sentence of a doc comment that says what its subject is.

use coderec_semantic::Quote;
use coderec_source::prose;
use coderec_syntax::Span;

/// A longer sentence is more likely a list or a licence than a summary.
const MAX_SUMMARY_BYTES: usize = 300;
/// A shorter one is a title.
const MIN_SUMMARY_WORDS: usize = 3;

/// Words of legal notices, and of the notes that generators leave.
const BOILERPLATE: [&str; 6] = [
    "copyright",
    "spdx-",
    "licensed under",
    "all rights reserved",
    "bootstrapped with",
    "was generated",
];
/// How sentences start that tell the reader what to do.
const INSTRUCTIONS: [&str; 10] = [
    "open ", "run ", "install ", "first", "to ", "see ", "please ", "you ", "if ", "note",
];

/// The first sentence of the doc comment or the document at `doc`, if it says what its subject is.
pub fn summary_of(text: &coderec_semantic::Text, doc: Span) -> Option<Quote> {
    // The first paragraph may be a title or a licence, so the second is tried too.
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
    quote.text.split(' ').count() >= MIN_SUMMARY_WORDS
        && quote.text.len() <= MAX_SUMMARY_BYTES
        && !quote.text.ends_with(':')
        && !BOILERPLATE.iter().any(|words| lower.contains(words))
        && !INSTRUCTIONS.iter().any(|start| lower.starts_with(start))
}
