//! Writes `triage.md`.

use std::collections::HashSet;

use coderec_rules::findings::{Finding, heading, rows};
use coderec_source::prose::{code, count};

use super::{
    COLUMNS, Entry, GROUPS, GROUPS_NOTE, HUNT, INSTRUCTIONS, NOTES, OPEN, RESOLVED, RESOLVED_NOTE,
    Ruling, TITLE, TOTALS, Triage,
};
use crate::markdown::{Page, message};
use crate::names::word;

fn written(entry: Option<&Entry>) -> [String; 2] {
    entry
        .map(|it| {
            [
                it.decision.map(|it| it.to_string()).unwrap_or_default(),
                it.rationale.clone(),
            ]
        })
        .unwrap_or_default()
}

impl Triage {
    fn section(&self, page: &mut Page, title: &str, findings: Vec<&Finding>) {
        if !findings.is_empty() {
            page.section(title);
        }
        let cells = findings.iter().map(|it| {
            let [decision, rationale] = written(self.entries.get(&it.id));
            let radius = format!(
                "{}, {}",
                count(it.blast_radius, "file"),
                count(it.modules.len(), "module")
            );
            let verdict = format!("{}, {}", word(it.verdict), word(it.severity));
            [
                code(&it.id),
                verdict,
                message(&it.title),
                code(it.anchor()),
                radius,
                self.team.cell(&it.id),
                decision,
                rationale,
            ]
        });
        if self.team.ids().next().is_some() {
            page.table(COLUMNS, cells);
        } else {
            fn alone<T>([a, b, c, d, e, _, f, g]: [T; 8]) -> [T; 7] {
                [a, b, c, d, e, f, g]
            }
            page.table(alone(COLUMNS), cells.map(alone));
        }
    }

    pub fn render(&self, findings: &[Finding]) -> String {
        let open: Vec<&Finding> = findings.iter().filter(|it| it.is_open()).collect();
        let mut page = Page::new(TITLE);
        page.paragraph(INSTRUCTIONS);
        let ruling = |it: &Finding| self.ruling(&it.id).map(|it| it.0);
        let with = |decision| open.iter().filter(|it| ruling(it) == decision).count();
        let totals = Ruling::ALL
            .map(|it| format!("{} {it}", with(Some(it))))
            .join(", ");
        page.paragraph(format!(
            "{TOTALS} {}: {} undecided, {totals}.",
            count(open.len(), "finding"),
            with(None)
        ));
        for (title, is_filed) in [(OPEN, false), (HUNT, true)] {
            self.section(
                &mut page,
                title,
                open.iter()
                    .copied()
                    .filter(|it| it.id.starts_with("H-") == is_filed)
                    .collect(),
            );
        }

        let undecided = rows(open.iter().copied().filter(|it| ruling(it).is_none()));
        let groups: Vec<_> = undecided
            .iter()
            .filter(|it| it.len() > 1)
            .map(|it| heading(it))
            .collect();
        if !groups.is_empty() {
            page.section(GROUPS);
            page.paragraph(GROUPS_NOTE);
        }
        let row = |id: &str, finding: String| {
            let [decision, rationale] = written(self.entries.get(id));
            [code(id), finding, decision, rationale]
        };
        page.table(
            ["ID", "Finding", "Decision", "Rationale"],
            groups.iter().map(|(title, id)| row(id, message(title))),
        );

        let shown: HashSet<&str> = open
            .iter()
            .map(|it| it.id.as_str())
            .chain(groups.iter().map(|it| it.1))
            .collect();
        let gone = self
            .entries
            .iter()
            .filter(|(id, _)| !shown.contains(id.as_str()));
        let mut gone: Vec<(&String, &Entry)> = gone
            .chain(self.displaced.iter().map(|(id, entry)| (id, entry)))
            .collect();
        gone.sort_by_key(|(id, entry)| (*id, &entry.file));
        if !gone.is_empty() {
            page.section(RESOLVED);
            page.paragraph(RESOLVED_NOTE);
        }
        // The file tells a finding that returns from a namesake.
        let resolved = gone.into_iter().map(|(id, entry)| {
            let [decision, rationale] = written(Some(entry));
            let file = if entry.file.is_empty() {
                String::new()
            } else {
                code(&entry.file)
            };
            [code(id), entry.finding.clone(), file, decision, rationale]
        });
        page.table(
            ["ID", "Finding", "Where", "Decision", "Rationale"],
            resolved,
        );
        if !self.notes.is_empty() {
            page.section(NOTES);
            page.paragraph(self.notes.join("\n"));
        }
        page.finish()
    }
}
