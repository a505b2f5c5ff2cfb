//! Code that is quoted on one line. For assumptions and quality flags, this is a part of gate 3.

use coderec_source::prose::code;
use coderec_source::{Anchor, redact};

use super::Context;
use super::tally::{Id, Tallies};
use crate::documents::Page;
use crate::markdown::Statement;

/// Whether `text` has `quoted`, whatever the blanks between its words. A mask stands for anything.
pub(super) fn holds(text: &str, quoted: &str) -> bool {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut pieces = quoted.split(redact::MASK);
    pieces
        .try_fold(flat.as_str(), |rest, piece| {
            Some(&rest[rest.find(piece)? + piece.len()..])
        })
        .is_some()
}

/// The text in `column` of a row, and the anchor beside it.
pub(super) fn row(statement: &Statement, column: &str) -> Option<(String, Anchor)> {
    Some((
        statement.cell(column).filter(|it| !it.is_empty())?,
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
            tallies[Id::Contracts].not_checked += 1;
            continue;
        };
        tallies[Id::Contracts].against_source += 1;
        // Evidence is no contract: if its file was edited, the CID is behind, not wrong.
        if !file.at(&anchor).is_some_and(|lines| holds(lines, &quoted)) {
            let message = format!(
                "{}: the code is not at {}.",
                page.place(statement),
                code(&anchor)
            );
            context.moved(tallies, Id::Contracts, &page.name, &anchor.file, message);
        }
    }
}
