//! `coherence_report.md`: the findings, each with the argument against it.

use coderec_findings::Finding;
use coderec_gates::TRIAGE_FILE;
use coderec_source::prose::{code, count};

use super::Report;
use crate::markdown::{Page, link, message, text};
use crate::names::word;

pub(super) fn render(report: &Report) -> String {
    let (open, dropped): (Vec<&Finding>, Vec<&Finding>) = report.cid.findings.iter().partition(|it| it.is_open());
    let mut page = Page::new(&format!("Coherence report of {}", text(&report.cid.metadata.project_name)));
    let share = report.cid.metadata.extent.as_ref().map_or("all".to_owned(), |it| format!("{} of", it.covered.len()));
    let covered =
        format!("Import cycles and version conflicts, in {share} {}", count(report.modules.all().len(), "module"));
    page.paragraph(match open.len() {
        0 => format!("{covered}: none that needs a decision."),
        open => format!(
            "{covered}: {} to decide on in {}, the gravest first.",
            count(open, "finding"),
            link("triage", TRIAGE_FILE)
        ),
    });
    page.paragraph("Not looked at: contradictions, dead code, undocumented invariants, type gaps, duplication, and coupling that no import shows.");
    if !open.is_empty() {
        page.section("Findings");
        page.paragraph("The evidence is observed. The steelman, the failure and the verdict are inferred, by the rule that is named.");
    }
    for it in open {
        page.subsection(&message(&it.title));
        let (verdict, severity, grade) = (word(it.verdict), word(it.severity), word(it.grade));
        page.paragraph(format!(
            "**{verdict}** · {severity} · {} · {grade} · rule {} · {}",
            code(it.anchor()),
            text(&it.rule),
            code(&it.id)
        ));
        page.list(it.evidence.iter().map(|fact| message(fact)));
        page.paragraph(format!("**Steelman.** {}", message(&it.steelman)));
        page.paragraph(format!("**Failure.** {}", message(&it.impact)));
    }
    if !dropped.is_empty() {
        page.section("Appendix: dropped findings");
        page.paragraph("Each is true of the source and its evidence is STRUCTURAL, but its steelman holds and no failure was found.");
        page.table(
            ["Finding", "Where", "Steelman", "ID"],
            dropped.iter().map(|it| [message(&it.title), code(it.anchor()), message(&it.steelman), code(&it.id)]),
        );
    }
    page.finish()
}
