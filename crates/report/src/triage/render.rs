//! Writes `triage.md`.

use std::collections::HashSet;

use coderec_rules::findings::{Finding, heading, rows};
use coderec_source::Redacted;
use coderec_source::prose::count;

use super::{
    COLUMNS, GROUPS, GROUPS_NOTE, HUNT, NOTES, OPEN, RESOLVED, RESOLVED_NOTE, Row, Ruling, TITLE,
    Triage,
};
use crate::cid::{COHERENCE_FILE, REGISTER_FILE};
use crate::document::{
    Document, Spans, Table, code, link, markdown, message, stored_markdown, strong, text,
};
use crate::names::word;
use crate::{row, spans};

pub(super) fn instructions() -> Spans {
    spans![
        message(
            "Type FIX, ACCEPT, DEFER or INVESTIGATE under Decision, and say why under Rationale. \
             The next `coderec full` keeps both, and enters each ACCEPT in the "
        ),
        link("decision register", REGISTER_FILE),
        ". The ",
        link("coherence report", COHERENCE_FILE),
        " has the evidence.",
    ]
}

pub(super) fn totals_label() -> Spans {
    strong("Totals:")
}

/// The last two cells of a row, which the user fills in.
fn user_cells(row: Option<&Row>) -> [Spans; 2] {
    let Some(row) = row else {
        return Default::default();
    };
    let decision = row.decision.map(|decision| decision.to_string());
    [decision.into(), stored_markdown(&row.rationale)]
}

impl Triage {
    pub fn render(&self, findings: &[Finding]) -> Redacted {
        let open: Vec<&Finding> = findings
            .iter()
            .filter(|finding| finding.is_open())
            .collect();
        let mut page = Document::titled(TITLE);
        page.paragraph(instructions());
        page.paragraph(self.totals(&open));

        let (filed, own): (Vec<&Finding>, Vec<&Finding>) = open
            .iter()
            .partition(|finding| finding.id.starts_with("H-"));
        page.table_section(OPEN, "", self.findings_table(&own));
        page.table_section(HUNT, "", self.findings_table(&filed));

        let mut shown: HashSet<&str> = open.iter().map(|finding| finding.id.as_str()).collect();
        let mut groups = Table::new(["ID", "Finding", "Decision", "Rationale"]);
        let undecided = open
            .iter()
            .copied()
            .filter(|finding| self.ruling(&finding.id).is_none());
        for members in rows(undecided).iter().filter(|members| members.len() > 1) {
            let (title, id) = heading(members);
            let [decision, rationale] = user_cells(self.rows.get(id));
            groups.push(row![code(id), message(&title), decision, rationale]);
            shown.insert(id);
        }
        page.table_section(GROUPS, GROUPS_NOTE, groups);
        page.table_section(RESOLVED, RESOLVED_NOTE, self.resolved_table(&shown));
        if !self.notes.is_empty() {
            page.section(NOTES);
            page.paragraph(stored_markdown(&self.notes.join("\n")));
        }
        markdown::page(&page)
    }

    fn totals(&self, open: &[&Finding]) -> Spans {
        let total = |wanted: Option<Ruling>| {
            let rulings = open
                .iter()
                .map(|finding| self.ruling(&finding.id).map(|(ruling, _)| ruling));
            rulings.filter(|ruling| *ruling == wanted).count()
        };
        let decided = Ruling::ALL.map(|ruling| format!("{} {ruling}", total(Some(ruling))));
        let totals = format!(
            " {}: {} undecided, {}.",
            count(open.len(), "finding"),
            total(None),
            decided.join(", ")
        );
        spans![totals_label(), totals]
    }

    fn findings_table(&self, findings: &[&Finding]) -> Table {
        let mut table = Table::new(COLUMNS);
        for finding in findings {
            let [decision, rationale] = user_cells(self.rows.get(&finding.id));
            let files = count(finding.blast_radius, "file");
            table.push(row![
                code(&finding.id),
                format!("{}, {}", word(finding.verdict), word(finding.severity)),
                message(&finding.title),
                finding.anchor(),
                text(format!(
                    "{files}, {}",
                    count(finding.modules.len(), "module")
                )),
                self.team.cell(&finding.id),
                decision,
                rationale,
            ]);
        }
        if self.team.ids().next().is_none() {
            table.remove_column("Team");
        }
        table
    }

    /// What is written beside findings and groups whose ids are not among `shown`.
    fn resolved_table(&self, shown: &HashSet<&str>) -> Table {
        let mut resolved: Vec<(&String, &Row)> = self.rows.iter().collect();
        resolved.retain(|(id, _)| !shown.contains(id.as_str()));
        resolved.extend(self.displaced.iter().map(|(id, row)| (id, row)));
        resolved.sort_by_key(|(id, row)| (*id, &row.file));

        let mut table = Table::new(["ID", "Finding", "Where", "Decision", "Rationale"]);
        for (id, row) in resolved {
            let [decision, rationale] = user_cells(Some(row));
            // The file tells a finding that returns from a namesake.
            let file = (!row.file.is_empty()).then(|| code(&row.file));
            table.push(row![
                code(id),
                stored_markdown(&row.finding),
                file,
                decision,
                rationale
            ]);
        }
        table
    }
}
