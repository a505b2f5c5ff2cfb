//! `verification_status.md`: what the gates checked, and all that they found.

use coderec_source::prose::thousands;
use coderec_source::{Redacted, redact};
use coderec_verify::Verification;

use crate::document::{Document, Table, code, emphasis, markdown, message, some_of};
use crate::names::word;
use crate::phrases::yes_or_no;
use crate::{Metadata, row, spans};

pub(crate) const DIRTY_NOTE: &str =
    "The tree had uncommitted changes, so the status is at best DEGRADED.";

const MAX_CHANGED_FILES: usize = 50;

pub(crate) fn headline(verification: &Verification) -> String {
    let staleness = verification.stale_reason.map_or("NONE".to_owned(), word);
    format!(
        "CID STATUS: {} | GATE_STATUS: {} | STALENESS: {staleness}",
        word(verification.status),
        word(verification.gate_status)
    )
}

pub fn status_page(metadata: &Metadata, verification: &Verification) -> Redacted {
    let mut page = Document::titled(spans!["Verification of ", &metadata.project_name]);
    page.paragraph(headline(verification));
    if metadata.state.dirty_at_start {
        page.paragraph(DIRTY_NOTE);
    }
    gates_section(&mut page, verification);
    for gate in &verification.gates {
        page.list_section(
            format!("Gate {}: {}", gate.gate, gate.name),
            gate.details.iter().map(|detail| message(detail)),
        );
    }
    page.list_section(
        "Claims whose source has changed",
        &verification.changed_claims,
    );
    page.list_section("Stale files", verification.stale_documents.iter().map(code));
    if !verification.changed_files.is_empty() {
        let files = some_of(
            verification.changed_files.iter().map(code),
            MAX_CHANGED_FILES,
        );
        page.paragraph(spans!["Changed in the source: ", files]);
    }
    run_state_section(metadata, &mut page);
    markdown::page(&page)
}

fn gates_section(page: &mut Document, verification: &Verification) {
    let mut table = Table::new([
        "Gate",
        "Status",
        "Checked against source",
        "Re-derived",
        "Not checked",
    ])
    .align_right(["Checked against source", "Re-derived", "Not checked"]);
    for gate in &verification.gates {
        table.push(row![
            format!("{} {}", gate.gate, gate.name),
            word(gate.status),
            thousands(gate.against_source),
            thousands(gate.rederived),
            thousands(gate.not_checked),
        ]);
    }
    page.section("Gates");
    page.table(table);
    page.paragraph(spans![
        emphasis("Checked against source"),
        " takes nothing but the bytes of the source and of this CID. ",
        emphasis("Re-derived"),
        message(
            " compares with an analysis: the run's own in `coderec full`, where it catches only a \
             fault in writing the files, and a fresh one in `coderec verify`."
        ),
    ]);
    page.paragraph(
        "No gate judges how clear or how well arranged the text is, and none is a review by a person.",
    );
}

pub(super) fn run_state_section(metadata: &Metadata, page: &mut Document) {
    let state = &metadata.state;
    let mut table = Table::new(["Field", "Value"]);
    table.push(row!["SOT_ROOT", code(redact::clean(&state.sot_root))]);
    table.push(row!["SOT_MODE", word(state.sot_mode)]);
    if let Some(commit) = &state.commit_sha {
        table.push(row!["COMMIT_SHA", code(commit)]);
    }
    if let Some(history) = &metadata.history {
        table.push(row![
            "Last commit",
            format!("{}: {}", history.last_date, history.last_subject)
        ]);
    }
    if let Some(hash) = &state.snapshot_hash {
        table.push(row!["SNAPSHOT_HASH", code(hash)]);
    }
    if let Some(date) = &metadata.snapshot_date {
        table.push(row!["SNAPSHOT_DATE", date]);
    }
    if state.commit_sha.is_some() {
        table.push(row!["DIRTY_AT_START", yes_or_no(state.dirty_at_start)]);
    }
    if let Some(summary) = &state.dirty_summary {
        table.push(row!["Uncommitted", summary]);
    }
    if let Some(fingerprint) = &state.dirty_fingerprint_start {
        table.push(row!["DIRTY_FINGERPRINT_START", code(fingerprint)]);
    }
    page.table_section("Run state", "", table);
}
