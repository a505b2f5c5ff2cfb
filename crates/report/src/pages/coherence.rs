//! `coherence_report.md`: the findings by cause, each with the argument against it.

use std::collections::BTreeMap;

use coderec_rules::findings::{Finding, Kind, Verdict, heading, rows};
use coderec_source::prose::{count, thousands};
use coderec_verify::TRIAGE_FILE;

use super::{Report, phrases};
use crate::document::{Document, Spans, Table, code, join, link, message, strong, text};
use crate::names::word;
use crate::{row, spans};

pub(super) fn build(report: &Report) -> Document {
    let findings = &report.cid.findings;
    let (open, closed): (Vec<&Finding>, Vec<&Finding>) =
        findings.iter().partition(|finding| finding.is_open());
    let causes = rows(open.iter().copied());

    let mut page = Document::titled(spans![
        "Coherence report of ",
        &report.cid.metadata.project_name
    ]);
    page.paragraph(summary(report, open.len(), causes.len()));
    page.table(totals_by_kind(findings));
    if !open.is_empty() {
        page.section("Findings");
        page.paragraph(message(
            "The evidence is observed. The steelman, the failure and the verdict are inferred, by \
             the rule that is named. A group shows the argument for its first finding, and \
             `cid.json` has each one's own.",
        ));
    }
    for cause in &causes {
        cause_subsection(report, &mut page, cause);
    }
    closed_sections(&mut page, &closed);
    page
}

fn summary(report: &Report, open: usize, causes: usize) -> Spans {
    let modules = count(report.modules.all().len(), "module");
    let scope = match &report.cid.metadata.extent {
        Some(extent) => format!("In {} of {modules}", extent.covered.len()),
        None => format!("In all {modules}"),
    };
    if open == 0 {
        return spans![scope, ": no finding that needs a decision."];
    }
    spans![
        format!(
            "{scope}: {} with {}",
            count(open, "finding"),
            count(causes, "cause")
        ),
        ", the gravest first. Decide on them in ",
        link("triage", TRIAGE_FILE),
        ".",
    ]
}

fn totals_by_kind(findings: &[Finding]) -> Table {
    let mut by_kind: BTreeMap<Kind, Vec<Verdict>> = BTreeMap::new();
    for finding in findings {
        by_kind
            .entry(finding.kind)
            .or_default()
            .push(finding.verdict);
    }
    let mut table = Table::new(["Kind", "Confirmed", "Downgraded", "Dropped"]).align_right([
        "Confirmed",
        "Downgraded",
        "Dropped",
    ]);
    for (kind, verdicts) in by_kind {
        let total = |wanted| {
            thousands(
                verdicts
                    .iter()
                    .filter(|verdict| **verdict == wanted)
                    .count(),
            )
        };
        table.push(row![
            kind.label(),
            total(Verdict::Confirmed),
            total(Verdict::Downgraded),
            total(Verdict::Dropped),
        ]);
    }
    table
}

fn cause_subsection(report: &Report, page: &mut Document, findings: &[&Finding]) {
    let first = findings[0];
    let (title, id) = heading(findings);
    page.subsection(message(&title));
    let attributes = [
        strong(word(first.verdict)),
        text(word(first.severity)),
        first.anchor().into(),
        text(word(first.grade)),
        spans!["rule ", &first.rule],
        code(id),
    ];
    page.paragraph(join(attributes, " · "));
    page.list(first.evidence.iter().map(|fact| message(fact)));
    page.paragraph(spans![strong("Steelman."), " ", message(&first.steelman)]);
    phrases::model_notes(report, page, &first.id);
    page.paragraph(spans![strong("Failure."), " ", message(&first.impact)]);
    let boundary = first.boundary.as_deref().unwrap_or("A fix crosses none.");
    page.paragraph(spans![strong("Boundary."), " ", message(boundary)]);
    if findings.len() > 1 {
        let mut table = Table::new(["Finding", "Where", "ID"]);
        for finding in findings {
            table.push(row![
                message(&finding.title),
                finding.anchor(),
                code(&finding.id)
            ]);
        }
        page.table(table);
    }
}

/// The findings that are exempt, and those that were dropped.
fn closed_sections(page: &mut Document, findings: &[&Finding]) {
    let mut exempt = Table::new(["Finding", "Where", "Reason", "Given at", "ID"]);
    let mut dropped = Table::new(["Finding", "Where", "Steelman", "Grade", "ID"]);
    for finding in findings {
        let title = message(&finding.title);
        let id = code(&finding.id);
        if let Some(exemption) = &finding.exemption {
            let given_at = Spans::from(exemption.anchor.as_ref()).or("the config");
            exempt.push(row![
                title,
                finding.anchor(),
                &exemption.reason,
                given_at,
                id
            ]);
        } else {
            let steelman = message(&finding.steelman);
            dropped.push(row![
                title,
                finding.anchor(),
                steelman,
                word(finding.grade),
                id
            ]);
        }
    }
    page.table_section(
        "Exemptions",
        "The repository drops these findings itself.",
        exempt,
    );
    page.table_section(
        "Appendix: dropped findings",
        "Each is true of the source, but its steelman holds and no failure was found.",
        dropped,
    );
}
