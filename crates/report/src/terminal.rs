//! Summaries that fit a screen, as plain text.

use coderec_source::prose::{count, some_of, thousands};
use coderec_source::redact;
use coderec_verify::{GateStatus, Status, Verification};
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::names::word;
use crate::pages::headline;

const SHOWN_DETAILS: usize = 3;
const MAX_DETAIL: usize = 200;

/// The first screen without its quotations of reasons and its links.
pub fn first_screen(readme: &str) -> String {
    sections(readme)
        .split('\x0c')
        .filter(|section| !section.starts_with("Why ") && !section.starts_with("Next"))
        .collect()
}

/// A page of paragraphs and lists as plain text.
pub fn plain(page: &str) -> String {
    sections(page).replace('\x0c', "")
}

/// The same with a form feed before each section.
fn sections(page: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading {
                level: HeadingLevel::H2,
                ..
            }) => text.push('\x0c'),
            Event::Start(Tag::Item) => text.push_str("  "),
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::End(TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::Item) => text.push('\n'),
            _ => {}
        }
    }
    text
}

/// The status, and what keeps it from being VALID. With `every_gate`, a line for each gate too.
pub fn verdict(verification: &Verification, was_dirty: bool, every_gate: bool) -> String {
    let mut lines = Vec::new();
    for gate in verification
        .gates
        .iter()
        .filter(|gate| every_gate || gate.effect != Status::Valid)
    {
        let mut counts = match (gate.status, gate.not_checked) {
            (GateStatus::Unverifiable, 0) => "nothing checked".to_owned(),
            (_, 0) => format!("{} checked", thousands(gate.against_source)),
            (_, unchecked) => format!(
                "{} checked, {} not",
                thousands(gate.against_source),
                thousands(unchecked)
            ),
        };
        if gate.rederived > 0 {
            counts += &format!("; {} derived again", thousands(gate.rederived));
        }
        lines.push(format!(
            "Gate {} {:<17}{:<13}{counts}",
            gate.gate,
            gate.name,
            word(gate.status)
        ));
        let details = if gate.effect == Status::Valid {
            &[][..]
        } else {
            &gate.details
        };
        lines.extend(
            details
                .iter()
                .take(SHOWN_DETAILS)
                .map(|it| format!("  {}", &it[..it.floor_char_boundary(MAX_DETAIL)])),
        );
        lines.extend((details.len() > SHOWN_DETAILS).then(|| {
            format!(
                "  and {} more; --json lists them",
                details.len() - SHOWN_DETAILS
            )
        }));
    }
    for (label, files) in [
        ("Changed", &verification.changed_files),
        ("Stale", &verification.stale_documents),
    ] {
        lines.extend(
            (!files.is_empty()).then(|| format!("{label}: {}", some_of(files.iter().cloned(), 8))),
        );
    }
    lines.extend(
        verification
            .changed_claims
            .iter()
            .map(|it| format!("Claim {it}")),
    );
    lines.extend(was_dirty.then(|| {
        "The tree had uncommitted changes, so the status is at best DEGRADED.".to_owned()
    }));
    // To derive a statement again only compares the analysis with itself, so those are not counted
    // as checks.
    let checked = verification
        .gates
        .iter()
        .map(|gate| gate.against_source)
        .sum();
    lines.push(format!(
        "{} ({} against the source)",
        headline(verification),
        count(checked, "check")
    ));
    lines
        .iter()
        .map(|line| line.replace(redact::is_unprintable, "\u{fffd}") + "\n")
        .collect()
}

/// The token of a status, as `RESULT=` and JSON have it.
pub fn token(status: Status) -> String {
    word(status)
}
