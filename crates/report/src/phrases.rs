//! Phrases that several pages share.

use coderec_rules::findings::{Evidence, EvidenceKind};
use coderec_semantic::Quote;
use coderec_source::Anchor;

use crate::document::{Spans, code, emphasis, message, quotation, text};
use crate::spans;

/// How many digits of a commit's id are shown.
const SHORT_COMMIT: usize = 8;

pub(crate) fn short_commit(commit: &str) -> &str {
    commit.get(..SHORT_COMMIT).unwrap_or(commit)
}

/// How far a statement can be trusted, as it stands after the statement.
pub(crate) fn grade(grade: impl Into<Spans>) -> Spans {
    emphasis(spans!["(", grade, ")"])
}

/// Marks a statement that was concluded, and not read in the source.
pub(crate) fn inferred() -> Spans {
    grade("inferred")
}

pub(crate) fn yes_or_no(holds: bool) -> &'static str {
    if holds { "yes" } else { "no" }
}

pub(crate) fn quote(quote: &Quote) -> Spans {
    quotation(&quote.text, &quote.anchor)
}

/// The words of a commit. They get straight quotes, since they do not stand in the source.
pub(crate) fn commit_quote(words: &str, commit: &str, date: &str) -> Spans {
    spans![
        "\"",
        words,
        "\" (commit ",
        code(short_commit(commit)),
        ", ",
        date,
        ")"
    ]
}

/// A model's words, with the code that it cites for them.
pub(crate) fn model_statement(words: &str, cited_code: &str, anchor: &Anchor) -> Spans {
    spans![words, " It cites ", code(cited_code), " at ", anchor, "."]
}

/// A piece of evidence as a quotation with its anchor or its commit, or else as plain text.
pub(crate) fn evidence(evidence: &Evidence) -> Spans {
    if let Some(anchor) = &evidence.anchor {
        return match evidence.kind {
            EvidenceKind::Pattern if evidence.text.is_empty() => anchor.into(),
            EvidenceKind::Pattern => spans![message(&evidence.text), " ", anchor],
            _ => quotation(&evidence.text, anchor),
        };
    }
    match (&evidence.commit, &evidence.date) {
        (Some(commit), Some(date)) => commit_quote(&evidence.text, commit, date),
        _ => text(&evidence.text),
    }
}
