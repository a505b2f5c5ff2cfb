//! `inventory.md`: where to start reading.

use coderec_explain::mechanisms::Inventory;

use super::Header;
use crate::document::{Document, Spans, Table, code, join, message, strong};
use crate::names::word;
use crate::phrases::{commit_quote, quote};
use crate::{row, spans};

const MAX_COMMENTS: usize = 60;

pub(super) fn build(header: &Header, inventory: &Inventory) -> Document {
    let mut page = Document::titled(spans!["Inventory of ", &header.project_name]);
    page.paragraph(spans![
        "Where to start reading. history: ",
        &inventory.history,
        "."
    ]);

    let hints = inventory.mechanism_hints.iter().map(|(category, hints)| {
        let files = hints
            .iter()
            .map(|hint| spans![code(&hint.file), format!(" ({})", hint.places)]);
        spans![strong(word(category) + ":"), " ", join(files, ", ")]
    });
    page.list_section("Mechanism hints", hints);

    let mut hotspots = Table::new(["File", "Commits", "Fixes", "Of races"])
        .align_right(["Commits", "Fixes", "Of races"]);
    for hotspot in &inventory.hotspots {
        hotspots.push(row![
            code(&hotspot.file),
            hotspot.commits.to_string(),
            hotspot.fix_commits.to_string(),
            hotspot.race_fixes.to_string(),
        ]);
    }
    let note = "A file with several fixes of races holds an invariant: read it first.";
    page.table_section("Hotspots", note, hotspots);

    let fixes = inventory.fix_subjects_sample.iter();
    page.list_section(
        "Fix subjects",
        fixes.map(|fix| commit_quote(&fix.subject, &fix.commit, &fix.date)),
    );

    let mut comments: Vec<Spans> = inventory
        .why_comments
        .iter()
        .take(MAX_COMMENTS)
        .map(quote)
        .collect();
    let hidden = inventory.why_comments.len() - comments.len();
    if hidden > 0 {
        comments.push(message(&format!("`inventory.json` has {hidden} more.")));
    }
    page.list_section("Comments that say why", comments);
    page
}
