//! Comments that speak of an order that must hold, or of concurrency.

use std::sync::LazyLock;

use coderec_semantic::{Quote, Text};
use coderec_source::{pattern, prose};
use coderec_syntax::Summary;
use regex::Regex;

use super::{Evidence, Note, NoteKind};

/// A longer sentence is more likely code or a list.
const MAX_SENTENCE_BYTES: usize = 300;

static TOPICS: LazyLock<[(NoteKind, Regex); 2]> = LazyLock::new(|| {
    let ordering = r"(?i)\b(?:must|has to|have to|needs? to) (?:always )?(?:be (?:called|run|done|set|loaded|imported|registered|executed|placed|added|invoked)|come|run|happen|go|stay) (?:\w+ ){0,3}(?:before|after|first|last)\b|\border(?:ing)? (?:here )?(?:matters|is important|is significant)";
    let concurrency = r"(?i)\b(?:thread-?safe|race conditions?|deadlocks?|concurrent(?:ly)? (?:requests|writes|updates|access|calls))\b";
    let topics = [
        (NoteKind::Ordering, ordering),
        (NoteKind::Concurrency, concurrency),
    ];
    topics.map(|(kind, source)| (kind, Regex::new(source).expect("a valid pattern")))
});

/// At most one note for each comment.
pub(super) fn of_file(summary: &Summary, text: &Text) -> Vec<Note> {
    // To cut a comment into sentences costs much, so it must first have a word of some topic.
    let has_keyword =
        pattern!(r"(?i-u)before|after|first|last|order|thread|race|deadlock|concurren");
    let mut notes = Vec::new();
    for comment in &summary.comments {
        if has_keyword.is_match(comment.of(text.raw())) {
            let paragraphs = text.paragraphs(*comment, |line| {
                prose::uncomment(line).trim_start_matches("<p>")
            });
            notes.extend(paragraphs.into_iter().flatten().find_map(of_sentence));
        }
    }
    notes
}

fn of_sentence(sentence: Quote) -> Option<Note> {
    // A wish for the future is a flag of debt, and says nothing of what holds today.
    let is_wish = ["TODO", "@TODO", "FIXME", "HACK", "XXX"]
        .iter()
        .any(|marker| sentence.text.starts_with(marker));
    if is_wish || sentence.text.len() > MAX_SENTENCE_BYTES || sentence.text.contains("</") {
        return None;
    }
    let (kind, _) = TOPICS
        .iter()
        .find(|(_, topic)| topic.is_match(&sentence.text))?;
    Some(Note {
        kind: *kind,
        statement: String::new(),
        evidence: Evidence::Words(sentence),
    })
}
