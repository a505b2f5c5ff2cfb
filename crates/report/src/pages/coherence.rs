//! `coherence_report.md`: the findings by cause, each with the argument against it.

use std::collections::BTreeMap;

use coderec_rules::findings::{Finding, Kind, Verdict, heading, rows};
use coderec_source::prose::{code, count, thousands};
use coderec_verify::TRIAGE_FILE;

use super::Report;
use crate::markdown::{Page, link, message, text};
use crate::names::word;

pub(super) fn render(report: &Report) -> String {
    let (open, closed): (Vec<&Finding>, Vec<&Finding>) =
        report.cid.findings.iter().partition(|it| it.is_open());
    let mut page = Page::new(&format!(
        "Coherence report of {}",
        text(&report.cid.metadata.project_name)
    ));
    let share = report
        .cid
        .metadata
        .extent
        .as_ref()
        .map_or("all".to_owned(), |it| format!("{} of", it.covered.len()));
    let covered = format!("In {share} {}", count(report.modules.all().len(), "module"));
    let causes = rows(open.iter().copied());
    page.paragraph(match open.len() {
        0 => format!("{covered}: no finding that needs a decision."),
        open => format!(
            "{covered}: {} with {}, the gravest first. Decide on them in {}.",
            count(open, "finding"),
            count(causes.len(), "cause"),
            link("triage", TRIAGE_FILE)
        ),
    });
    let mut kinds: BTreeMap<Kind, Vec<Verdict>> = BTreeMap::new();
    for it in report.cid.findings.iter() {
        kinds.entry(it.kind).or_default().push(it.verdict);
    }
    let tally = |(kind, all): (Kind, Vec<Verdict>)| {
        let with = |verdict| thousands(all.iter().filter(|it| **it == verdict).count());
        [
            kind.label().to_owned(),
            with(Verdict::Confirmed),
            with(Verdict::Downgraded),
            with(Verdict::Dropped),
        ]
    };
    page.table(
        ["Kind", ">Confirmed", ">Downgraded", ">Dropped"],
        kinds.into_iter().map(tally),
    );
    if !open.is_empty() {
        page.section("Findings");
        page.paragraph("The evidence is observed. The steelman, the failure and the verdict are inferred, by the rule that is named. A group shows the argument for its first finding, and `cid.json` has each one's own.");
    }
    for row in causes.iter() {
        cause(report, &mut page, row);
    }

    let (exempt, dropped): (Vec<&Finding>, Vec<&Finding>) =
        closed.into_iter().partition(|it| it.exemption.is_some());
    let excused = |it: &&Finding| {
        let by = it.exemption.as_ref()?;
        Some([
            message(&it.title),
            code(it.anchor()),
            text(&by.reason),
            by.anchor.as_ref().map_or("the config".to_owned(), code),
            code(&it.id),
        ])
    };
    page.table_section(
        "Exemptions",
        "The repository drops these findings itself.",
        ["Finding", "Where", "Reason", "Given at", "ID"],
        exempt.iter().filter_map(excused),
    );
    if !dropped.is_empty() {
        page.section("Appendix: dropped findings");
        page.paragraph(
            "Each is true of the source, but its steelman holds and no failure was found.",
        );
        page.table(
            ["Finding", "Where", "Steelman", "Grade", "ID"],
            dropped.iter().map(|it| {
                [
                    message(&it.title),
                    code(it.anchor()),
                    message(&it.steelman),
                    word(it.grade),
                    code(&it.id),
                ]
            }),
        );
    }
    page.finish()
}

fn cause(report: &Report, page: &mut Page, row: &[&Finding]) {
    let ((title, id), it) = (heading(row), row[0]);
    page.subsection(&message(&title));
    let verdict = word(it.verdict);
    let severity = word(it.severity);
    let grade = word(it.grade);
    page.paragraph(format!(
        "**{verdict}** · {severity} · {} · {grade} · rule {} · {}",
        code(it.anchor()),
        text(&it.rule),
        code(id)
    ));
    page.list(it.evidence.iter().map(|fact| message(fact)));
    page.paragraph(format!("**Steelman.** {}", message(&it.steelman)));
    report.inferred(page, &it.id);
    page.paragraph(format!("**Failure.** {}", message(&it.impact)));
    page.paragraph(format!(
        "**Boundary.** {}",
        it.boundary
            .as_deref()
            .map_or("A fix crosses none.".to_owned(), message)
    ));
    let members = row.iter().filter(|_| row.len() > 1);
    page.table(
        ["Finding", "Where", "ID"],
        members.map(|it| [message(&it.title), code(it.anchor()), code(&it.id)]),
    );
}
