//! The ledger of mechanisms and its inventory, as files and as a summary.

mod coverage;
mod folder;
mod inventory;
mod page;

use std::collections::BTreeMap;
use std::path::Path;

use coderec_explain::mechanisms::{Basis, Label, Ledger, Mechanism};
use coderec_source::prose::{count, cut};
use coderec_source::{Anchor, Redacted};
use serde::Serialize;

pub use self::folder::{Header, InventoryFile, LedgerFile, write};
use crate::document::{Spans, code, message, quotation};
use crate::names::word;
use crate::phrases::{commit_quote, grade, model_statement};
use crate::spans;

/// How many mechanisms the summary names.
const MAX_IN_SUMMARY: usize = 5;
/// A purpose or the subject of a commit is cut to fit a line.
const MAX_LINE_BYTES: usize = 110;

/// A mechanism's purpose, with where it comes from.
fn purpose(mechanism: &Mechanism) -> Spans {
    let purpose = &mechanism.purpose;
    match &mechanism.basis {
        Some(Basis::Comment { anchor }) => quotation(purpose, anchor),
        Some(Basis::Commit(change)) => commit_quote(purpose, &change.commit, &change.date),
        Some(Basis::Test { name, anchor }) => {
            spans![message(purpose), " Tested by ", code(name), " ", anchor]
        }
        Some(Basis::Model {
            model,
            quote,
            anchor,
        }) => spans![
            "By ",
            code(model),
            ": ",
            model_statement(purpose, quote, anchor)
        ],
        None => message(purpose),
    }
}

/// A mechanism on one line of a card.
pub(crate) fn line(mechanism: &Mechanism) -> Spans {
    let description = match mechanism.evidence {
        Label::Unknown => spans![message(&mechanism.does), " ", grade("purpose unknown")],
        label => spans![purpose(mechanism), " ", grade(word(label))],
    };
    spans![
        message(&mechanism.name),
        " ",
        &mechanism.anchors[0],
        ": ",
        description
    ]
}

/// Whether the line of a mechanism already has what stands at `anchor`.
pub(crate) fn quotes(mechanism: &Mechanism, anchor: &Anchor) -> bool {
    let overlaps = |own: &Anchor| {
        own.file == anchor.file && own.line <= anchor.end_line && anchor.line <= own.end_line
    };
    overlaps(&mechanism.anchors[0])
        || matches!(&mechanism.basis, Some(Basis::Comment { anchor }) if overlaps(anchor))
}

/// How often each value occurs, as in `observed 3, unknown 1`.
fn tally<T: Ord + Serialize>(values: impl Iterator<Item = T>) -> String {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    let counts: Vec<String> = counts
        .into_iter()
        .map(|(value, number)| format!("{} {number}", word(value)))
        .collect();
    counts.join(", ")
}

/// For a terminal, in fewer than 15 lines. `page` is where the ledger was written.
pub fn summary(ledger: &Ledger, page: &Path) -> Redacted {
    let mechanisms = &ledger.mechanisms;
    let mut lines = vec![format!(
        "{} in {}",
        count(mechanisms.len(), "mechanism"),
        count(ledger.coverage.files, "file")
    )];
    for (label, counts) in [
        (
            "Tags",
            tally(mechanisms.iter().flat_map(|mechanism| &mechanism.tags)),
        ),
        (
            "Evidence",
            tally(mechanisms.iter().map(|mechanism| mechanism.evidence)),
        ),
        (
            "Verdicts",
            tally(mechanisms.iter().filter_map(|mechanism| mechanism.verdict)),
        ),
    ] {
        if !counts.is_empty() {
            lines.push(format!("{label}: {counts}"));
        }
    }
    let riskiest = ledger.foremost(|_| true);
    if !riskiest.is_empty() {
        lines.push("Highest risk:".to_owned());
    }
    for mechanism in riskiest.into_iter().take(MAX_IN_SUMMARY) {
        let anchor = &mechanism.anchors[0];
        lines.push(format!(
            "  {} {}, {}:{}: {}",
            mechanism.id,
            message(&mechanism.name).to_plain(),
            anchor.file,
            anchor.line,
            cut(&mechanism.purpose, MAX_LINE_BYTES)
        ));
    }
    let gaps = coverage::gaps(&ledger.coverage);
    if !gaps.is_empty() {
        lines.push(format!("Not investigated: {}", gaps.join("; ")));
    }
    lines.push(format!("Written to {}", page.display()));
    Redacted::lines(lines.iter().map(|line| line.replace('\n', " ")))
}
