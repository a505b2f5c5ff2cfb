//! Code that is quoted on one line. For assumptions and quality flags, this is a part of gate 3.

use coderec_source::prose::code;
use coderec_source::{Anchor, redact};

use super::Context;
use super::tally::{GateId, Tallies};
use crate::documents::Page;
use crate::markdown::Statement;

/// Whether `text` has `quoted`, whatever the blanks between its words. A mask stands for anything.
pub(super) fn holds(text: &str, quoted: &str) -> bool {
    contains_in_order(&collapse_whitespace(text), quoted.split(redact::MASK))
}

pub(super) fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `text` has each of `pieces`, one after the other, with anything between them.
pub(super) fn contains_in_order<'p>(text: &str, pieces: impl IntoIterator<Item = &'p str>) -> bool {
    let mut rest = text;
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else {
            return false;
        };
        rest = after;
    }
    true
}

/// The text in `column` of a row, and the anchor beside it.
pub(super) fn row(statement: &Statement, column: &str) -> Option<(String, Anchor)> {
    Some((
        statement.cell(column).filter(|text| !text.is_empty())?,
        Anchor::parse(&statement.cell("Source")?)?,
    ))
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    for statement in page
        .section("Assumptions")
        .chain(page.section("Quality flags"))
    {
        let Some((quoted, anchor)) = row(statement, "Code") else {
            continue;
        };
        let Some(file) = context.sources.get(&anchor.file) else {
            tallies[GateId::Contracts].not_checked += 1;
            continue;
        };
        tallies[GateId::Contracts].against_source += 1;
        // Evidence is no contract: if its file was edited, the CID is behind, not wrong.
        if !file.at(&anchor).is_some_and(|lines| holds(lines, &quoted)) {
            let message = format!(
                "{}: the code is not at {}.",
                page.place(statement),
                code(&anchor)
            );
            context.moved(
                tallies,
                GateId::Contracts,
                &page.name,
                &anchor.file,
                message,
            );
        }
    }
}
