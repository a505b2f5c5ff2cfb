//! `decision_register.md`: why the repository is as it is, in its own words where it has any.

use std::collections::BTreeMap;

use coderec_explain::mechanisms::Coverage;
use coderec_rules::findings::{Confidence, Decision, EvidenceKind, MODULE_WINDOW};
use coderec_source::prose::count;

use super::{Report, phrases};
use crate::document::{Document, Spans, code, join, message, quotation, some_of, text};
use crate::phrases::evidence;
use crate::spans;

const GRADES: [(Confidence, &str); 6] = [
    (Confidence::Documented, "Documented"),
    (Confidence::Contradicted, "Contradicted"),
    (Confidence::InferredHigh, "Inferred (high)"),
    (Confidence::InferredLow, "Inferred (low)"),
    (Confidence::Unknown, "Unknown"),
    (Confidence::NoHistory, "No history"),
];

pub(super) fn build(report: &Report) -> Document {
    let mut page = Document::titled(spans![
        "Decision register of ",
        &report.cid.metadata.project_name
    ]);
    page.paragraph(totals(report));
    page.paragraph(report.ledger.map(|ledger| history_window(&ledger.coverage)));
    page.paragraph("Not looked at: issues, pull requests, and comments in tests.");

    let lines = |confidence, describe: fn(&Decision) -> Spans| {
        graded(report, confidence).map(move |decision| with_id(describe(decision), decision))
    };
    let (records, reasons): (Vec<&Decision>, Vec<&Decision>) =
        graded(report, Confidence::Documented).partition(|decision| is_record(decision));
    page.list_section(
        "Contradicted",
        lines(Confidence::Contradicted, contradiction),
    );
    record_section(&mut page, &records);
    page.list_section(
        "Ratified in triage",
        lines(Confidence::Ratified, ratification),
    );
    reason_sections(report, &mut page, &reasons);
    page.list_section(
        "Inferred (high): patterns that the code repeats",
        lines(Confidence::InferredHigh, pattern),
    );
    page.list_section(
        "Inferred (low): the latest turns that were taken with no reason given",
        lines(Confidence::InferredLow, reason),
    );
    page.list_section(
        "Unknown: risky mechanisms that no comment or commit explains",
        lines(Confidence::Unknown, unexplained),
    );
    page.list_section(
        "No history: risky mechanisms that no comment explains",
        lines(Confidence::NoHistory, unexplained),
    );
    page
}

fn graded<'r>(report: &'r Report, confidence: Confidence) -> impl Iterator<Item = &'r Decision> {
    let decisions = report.cid.decisions.iter();
    decisions.filter(move |decision| decision.confidence == confidence)
}

fn totals(report: &Report) -> String {
    let mut totals = Vec::new();
    for (confidence, name) in GRADES {
        let number = graded(report, confidence).count();
        if number > 0 {
            totals.push(format!("{name}: {number}"));
        }
    }
    if totals.is_empty() {
        return "No decision was found.".to_owned();
    }
    totals.join(", ") + "."
}

/// How much of the history was read.
fn history_window(coverage: &Coverage) -> Spans {
    if coverage.history != "present" {
        return spans![
            "history: ",
            &coverage.history,
            ". No commit is taken as evidence."
        ];
    }
    let mut window = text(format!(
        "Window: the last {MODULE_WINDOW} commits of each module, out of {} {}. Lines were blamed \
         in {}, those with the riskiest mechanisms",
        if coverage.is_history_cut {
            "the last"
        } else {
            "all"
        },
        count(coverage.commits, "commit"),
        count(coverage.blamed_files, "file"),
    ));
    if let Some(unblamed) = coverage.frontier.get("--blame") {
        window.push(message(&format!(
            "; {} with mechanisms went without, and `--blame` raises the number",
            count(unblamed.len(), "further file")
        )));
    }
    window.push(".");
    if !coverage.missing_objects.is_empty() {
        let files = count(coverage.missing_objects.len(), "file");
        window.push(format!(" Git lacks old versions of {files}."));
    }
    window.push(" Merges, bots, bulk edits and one-word messages are no evidence.");
    window
}

/// Whether it comes from an architecture decision record.
fn is_record(decision: &Decision) -> bool {
    let first = decision.evidence.first();
    first.is_some_and(|first| matches!(first.kind, EvidenceKind::Adr | EvidenceKind::Status))
}

fn record_section(page: &mut Document, records: &[&Decision]) {
    if !records.is_empty() {
        page.section("Decision records");
    }
    for record in records {
        page.subsection(quotation(&record.title, &record.anchor));
        let lines = record.evidence.iter().map(|piece| match piece.kind {
            EvidenceKind::Status => spans!["Status: ", evidence(piece)],
            _ => evidence(piece),
        });
        page.list(lines.chain([code(&record.id)]));
    }
}

/// The documented decisions that are no records, by their module.
fn reason_sections(report: &Report, page: &mut Document, decisions: &[&Decision]) {
    let mut in_documents = Vec::new();
    let mut by_module: BTreeMap<&str, Vec<Spans>> = BTreeMap::new();
    for decision in decisions {
        let line = with_id(reason(decision), decision);
        match &decision.module {
            Some(module) => by_module.entry(module).or_default().push(line),
            None => in_documents.push(line),
        }
    }
    page.list_section("Reasons in documents", in_documents);
    if !by_module.is_empty() {
        page.section("Reasons in comments and commits");
    }
    for (id, module) in report.modules.all() {
        if let Some(lines) = by_module.remove(module.path()) {
            page.subsection(phrases::module_link(report, id));
            page.list(lines);
        }
    }
}

fn with_id(line: Spans, decision: &Decision) -> Spans {
    spans![line, " · ", code(&decision.id)]
}

fn title_and_anchor(decision: &Decision) -> Spans {
    spans![message(&decision.title), " ", &decision.anchor]
}

/// A documented decision on one line: its words, and where they apply.
pub(super) fn reason(decision: &Decision) -> Spans {
    let Some((first, copies)) = decision.evidence.split_first() else {
        return message(&decision.title);
    };
    if first.kind == EvidenceKind::Commit {
        let is_titled_by_commit = first
            .text
            .starts_with(decision.title.trim_end_matches(['…', '.']));
        return if is_titled_by_commit {
            spans![evidence(first), ", in ", code(&decision.anchor.file)]
        } else {
            spans![title_and_anchor(decision), ": ", evidence(first)]
        };
    }
    let other_places = some_of(copies.iter().filter_map(|copy| copy.anchor.as_ref()), 3);
    if other_places.is_empty() {
        evidence(first)
    } else {
        spans![evidence(first), ", also at ", other_places]
    }
}

fn contradiction(decision: &Decision) -> Spans {
    join(decision.evidence.iter().map(evidence), " ⟷ ")
}

fn ratification(decision: &Decision) -> Spans {
    let mut rationales = decision.evidence.iter().map(evidence);
    let rationale = rationales
        .find(|words| !words.is_empty())
        .unwrap_or_default();
    spans![
        title_and_anchor(decision),
        ". Rationale: ",
        rationale.or("none given")
    ]
}

fn pattern(decision: &Decision) -> Spans {
    let examples = join(decision.evidence.iter().map(evidence), ", ");
    spans![title_and_anchor(decision), ", as at ", examples]
}

fn unexplained(decision: &Decision) -> Spans {
    let since = decision
        .evidence
        .last()
        .map(|commit| spans![", since ", evidence(commit)]);
    spans![title_and_anchor(decision), since]
}
