//! `verification_status.md`: what the gates checked, and all that they found.

use coderec_source::prose::{code, some_of, thousands};
use coderec_verify::Verification;

use crate::Metadata;
use crate::markdown::{Page, message, text};
use crate::names::word;

pub(super) fn run_state(metadata: &Metadata, page: &mut Page) {
    let state = &metadata.state;
    let history = metadata.history.as_ref();
    let rows = [
        (
            "SOT_ROOT",
            Some(code(coderec_source::redact::clean(&state.sot_root))),
        ),
        ("SOT_MODE", Some(word(state.sot_mode))),
        ("COMMIT_SHA", state.commit_sha.as_ref().map(code)),
        (
            "Last commit",
            history.map(|it| text(&format!("{}: {}", it.last_date, it.last_subject))),
        ),
        ("SNAPSHOT_HASH", state.snapshot_hash.as_ref().map(code)),
        ("SNAPSHOT_DATE", metadata.snapshot_date.as_deref().map(text)),
        (
            "DIRTY_AT_START",
            state
                .commit_sha
                .as_ref()
                .map(|_| if state.dirty_at_start { "yes" } else { "no" }.to_owned()),
        ),
        ("Uncommitted", state.dirty_summary.as_deref().map(text)),
        (
            "DIRTY_FINGERPRINT_START",
            state.dirty_fingerprint_start.as_ref().map(code),
        ),
    ];
    page.table(
        ["Field", "Value"],
        rows.into_iter()
            .filter_map(|(field, value)| Some([field.to_owned(), value?])),
    );
}

pub(crate) fn headline(verification: &Verification) -> String {
    let staleness = verification.stale_reason.map_or("NONE".to_owned(), word);
    format!(
        "CID STATUS: {} | GATE_STATUS: {} | STALENESS: {staleness}",
        word(verification.status),
        word(verification.gate_status)
    )
}

pub fn status_page(metadata: &Metadata, verification: &Verification) -> String {
    let mut page = Page::new(&format!("Verification of {}", text(&metadata.project_name)));
    page.paragraph(headline(verification));
    if metadata.state.dirty_at_start {
        page.paragraph("The tree had uncommitted changes, so the status is at best DEGRADED.");
    }
    page.section("Gates");
    let rows = verification.gates.iter().map(|it| {
        let [bytes, analysis, unchecked] =
            [it.against_source, it.rederived, it.not_checked].map(thousands);
        [
            format!("{} {}", it.gate, it.name),
            word(it.status),
            bytes,
            analysis,
            unchecked,
        ]
    });
    page.table(
        [
            "Gate",
            "Status",
            ">Checked against source",
            ">Re-derived",
            ">Not checked",
        ],
        rows,
    );
    page.paragraph(
        "*Checked against source* takes nothing but the bytes of the source and of this CID. *Re-derived* compares with an analysis: \
         the run's own in `coderec full`, where it catches only a fault in writing the files, and a fresh one in `coderec verify`.",
    );
    page.paragraph("Not run: the external gates 8 (clarity), 9 (structural completeness) and 10 (human review).");
    for gate in &verification.gates {
        page.list_section(
            &format!("Gate {}: {}", gate.gate, gate.name),
            gate.details.iter().map(|detail| message(detail)),
        );
    }
    page.list_section(
        "Claims whose source has changed",
        verification.changed_claims.iter().map(|it| text(it)),
    );
    page.list_section("Stale files", verification.stale_documents.iter().map(code));
    if !verification.changed_files.is_empty() {
        page.paragraph(format!(
            "Changed in the source: {}",
            some_of(verification.changed_files.iter().map(code), 50)
        ));
    }
    page.section("Run state");
    run_state(metadata, &mut page);
    page.finish()
}
