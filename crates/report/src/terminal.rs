//! What a terminal shows of a CID.

use coderec_source::Redacted;
use coderec_source::prose::{count, some_of, thousands};
use coderec_verify::{Gate, GateStatus, Status, Verification};

use crate::document::{Document, terminal};
use crate::names::word;
use crate::pages::{DIRTY_NOTE, NEXT_SECTION, REASONS_SECTION, headline};

// These limits keep a verdict to one screen.
const MAX_DETAILS: usize = 3;
const MAX_DETAIL_BYTES: usize = 320;
const MAX_FILES: usize = 8;

/// The first screen without its quotations of reasons and its links.
pub fn first_screen(page: &Document) -> Redacted {
    terminal::render(&page.without_sections(&[REASONS_SECTION, NEXT_SECTION]))
}

/// The status, and what keeps it from being VALID. With `every_gate`, a line for each gate too.
pub fn verdict(verification: &Verification, was_dirty: bool, every_gate: bool) -> Redacted {
    let mut lines = Vec::new();
    for gate in &verification.gates {
        let lowers_status = gate.effect != Status::Valid;
        if every_gate || lowers_status {
            lines.push(gate_line(gate));
        }
        if lowers_status {
            lines.extend(detail_lines(&gate.details));
        }
    }
    for (label, files) in [
        ("Changed", &verification.changed_files),
        ("Stale", &verification.stale_documents),
    ] {
        if !files.is_empty() {
            lines.push(format!(
                "{label}: {}",
                some_of(files.iter().cloned(), MAX_FILES)
            ));
        }
    }
    for change in &verification.changed_claims {
        lines.push(format!("Claim {change}"));
    }
    if was_dirty {
        lines.push(DIRTY_NOTE.to_owned());
    }
    // To derive a statement again only compares the analysis with itself, so those are not counted
    // as checks.
    let checks = verification
        .gates
        .iter()
        .map(|gate| gate.against_source)
        .sum();
    lines.push(format!(
        "{} ({} against the source)",
        headline(verification),
        count(checks, "check")
    ));
    Redacted::lines(lines)
}

fn gate_line(gate: &Gate) -> String {
    let checked = thousands(gate.against_source);
    let mut counts = match (gate.status, gate.not_checked) {
        (GateStatus::Unverifiable, 0) => "nothing checked".to_owned(),
        (_, 0) => format!("{checked} checked"),
        (_, unchecked) => format!("{checked} checked, {} not", thousands(unchecked)),
    };
    if gate.rederived > 0 {
        counts += &format!("; {} derived again", thousands(gate.rederived));
    }
    format!(
        "Gate {} {:<17}{:<13}{counts}",
        gate.gate,
        gate.name,
        word(gate.status)
    )
}

fn detail_lines(details: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    for detail in details.iter().take(MAX_DETAILS) {
        lines.push(format!(
            "  {}",
            &detail[..detail.floor_char_boundary(MAX_DETAIL_BYTES)]
        ));
    }
    if details.len() > MAX_DETAILS {
        lines.push(format!(
            "  and {} more; --json lists them",
            details.len() - MAX_DETAILS
        ));
    }
    lines
}

/// The token of a status, as `RESULT=` and JSON have it.
pub fn token(status: Status) -> String {
    word(status)
}
