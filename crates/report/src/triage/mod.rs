//! `triage.md`, the one page that people edit. A rerun keeps all that they wrote.

mod read;

use std::collections::BTreeMap;

use coderec_findings::Finding;
use coderec_source::prose::{code, count};
use coderec_source::redact;

pub use self::read::TriageError;
use crate::Ratified;
use crate::markdown::{Page, message};
use crate::names::word;

const TITLE: &str = "Triage";
const OPEN: &str = "Findings";
const RESOLVED: &str = "Resolved";
const NOTES: &str = "Notes";
const TOTALS: &str = "**Totals:**";

const INSTRUCTIONS: &str = "Type FIX, ACCEPT, DEFER or INVESTIGATE under Decision, and say why under Rationale. The next `coderec full` \
    keeps both, and enters each ACCEPT in the [decision register](decision_register.md). The [coherence report](coherence_report.md) has the evidence.";
const RESOLVED_NOTE: &str =
    "These findings are gone or dropped. What was decided on them is kept, and counts again if they return.";
const COLUMNS: [&str; 7] = ["ID", "Verdict", "Finding", "Where", "Blast radius", "Decision", "Rationale"];
const DECISIONS: [&str; 4] = ["FIX", "ACCEPT", "DEFER", "INVESTIGATE"];

/// What a person wrote beside one finding. Text is kept as Markdown, as they typed it.
#[derive(Clone, Debug, Default, PartialEq)]
struct Entry {
    finding: String,
    decision: String,
    rationale: String,
}

/// All that people have written in a `triage.md`.
#[derive(Debug, Default, PartialEq)]
pub struct Triage {
    entries: BTreeMap<String, Entry>,
    /// Every line that is neither coderec's nor a row.
    notes: Vec<String>,
}

impl Triage {
    pub fn ratified(&self) -> Vec<Ratified> {
        let accepted = self.entries.iter().filter(|(_, entry)| entry.decision == "ACCEPT");
        accepted
            .map(|(id, entry)| Ratified { id: id.clone(), rationale: redact::clean(&entry.rationale).into_owned() })
            .collect()
    }

    /// The findings beside which something is written.
    pub fn decided(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    pub fn render(&self, findings: &[Finding]) -> String {
        let open: Vec<&Finding> = findings.iter().filter(|it| it.is_open()).collect();
        let entry = |id: &str| self.entries.get(id).cloned().unwrap_or_default();
        let mut page = Page::new(TITLE);
        page.paragraph(INSTRUCTIONS);
        let with = |decision: &str| open.iter().filter(|it| entry(&it.id).decision == decision).count();
        let totals =
            DECISIONS.iter().map(|decision| format!("{} {decision}", with(decision))).collect::<Vec<_>>().join(", ");
        page.paragraph(format!("{TOTALS} {}: {} undecided, {totals}.", count(open.len(), "finding"), with("")));
        if !open.is_empty() {
            page.section(OPEN);
        }
        let rows = open.iter().map(|it| {
            let Entry { decision, rationale, .. } = entry(&it.id);
            let radius = format!("{}, {}", count(it.blast_radius, "file"), count(it.modules.len(), "module"));
            [
                code(&it.id),
                format!("{}, {}", word(it.verdict), word(it.severity)),
                message(&it.title),
                code(it.anchor()),
                radius,
                decision,
                rationale,
            ]
        });
        page.table(COLUMNS, rows);
        let mut gone = self.entries.iter().filter(|(id, _)| !open.iter().any(|it| it.id == **id)).peekable();
        if gone.peek().is_some() {
            page.section(RESOLVED);
            page.paragraph(RESOLVED_NOTE);
        }
        let rows = gone.map(|(id, it)| [code(id), it.finding.clone(), it.decision.clone(), it.rationale.clone()]);
        page.table(["ID", "Finding", "Decision", "Rationale"], rows);
        if !self.notes.is_empty() {
            page.section(NOTES);
            page.paragraph(self.notes.join("\n"));
        }
        page.finish()
    }
}
