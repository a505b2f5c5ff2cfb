//! `decision_register.md`: why the repository is as it is, in its own words where it has any.

use std::collections::BTreeMap;

use coderec_rules::findings::{Confidence, Decision, EvidenceKind, MODULE_WINDOW};
use coderec_semantic::Quote;
use coderec_source::prose::{code, count, some_of};

use super::{Report, evidence};
use crate::markdown::{self, Page, message, text};

const GRADES: [(Confidence, &str); 6] = [
    (Confidence::Documented, "Documented"),
    (Confidence::Contradicted, "Contradicted"),
    (Confidence::InferredHigh, "Inferred (high)"),
    (Confidence::InferredLow, "Inferred (low)"),
    (Confidence::Unknown, "Unknown"),
    (Confidence::NoHistory, "No history"),
];

fn source(decision: &Decision) -> Option<EvidenceKind> {
    decision.evidence.first().map(|it| it.kind)
}

/// A documented decision on one line: its words, and where they apply.
pub(super) fn reason(it: &Decision) -> String {
    let Some((first, copies)) = it.evidence.split_first() else {
        return message(&it.title);
    };
    let also = some_of(
        copies
            .iter()
            .filter_map(|copy| copy.anchor.as_ref().map(code)),
        3,
    );
    match first.kind {
        EvidenceKind::Commit if is_subject(it) => {
            format!("{}, in {}", evidence(first), code(&it.anchor.file))
        }
        EvidenceKind::Commit => format!(
            "{} {}: {}",
            message(&it.title),
            code(&it.anchor),
            evidence(first)
        ),
        _ if also.is_empty() => evidence(first),
        _ => format!("{}, also at {also}", evidence(first)),
    }
}

/// Whether its title is the subject of its commit.
fn is_subject(it: &Decision) -> bool {
    it.evidence
        .first()
        .is_some_and(|own| own.text.starts_with(it.title.trim_end_matches(['…', '.'])))
}

/// What history was read.
fn window(report: &Report) -> String {
    let Some(coverage) = report.ledger.map(|it| &it.coverage) else {
        return String::new();
    };
    if coverage.history != "present" {
        return format!(
            "history: {}. No commit is taken as evidence.",
            text(&coverage.history)
        );
    }
    let left = match coverage.frontier.get("--blame") {
        Some(left) => format!(
            "; {} with mechanisms went without, and `--blame` raises the number",
            count(left.len(), "further file")
        ),
        None => String::new(),
    };
    let missing = match coverage.missing_objects.len() {
        0 => String::new(),
        files => format!(" Git lacks old versions of {}.", count(files, "file")),
    };
    format!(
        "Window: the last {MODULE_WINDOW} commits of each module, out of {} {}. Lines were blamed in {}, those with the riskiest mechanisms{left}.{missing} Merges, bots, bulk edits and one-word messages are no evidence.",
        if coverage.is_history_cut {
            "the last"
        } else {
            "all"
        },
        count(coverage.commits, "commit"),
        count(coverage.blamed_files, "file"),
    )
}

pub(super) fn render(report: &Report) -> String {
    let mut page = Page::new(&format!(
        "Decision register of {}",
        text(&report.cid.metadata.project_name)
    ));
    let with = |confidence| {
        report
            .cid
            .decisions
            .iter()
            .filter(move |it| it.confidence == confidence)
    };
    let counts = GRADES
        .iter()
        .map(|(grade, name)| (with(*grade).count(), name))
        .filter(|it| it.0 > 0);
    let counts = some_of(
        counts.map(|(number, name)| format!("{name}: {number}")),
        GRADES.len(),
    );
    page.paragraph(if counts.is_empty() {
        "No decision was found.".to_owned()
    } else {
        counts + "."
    });
    page.paragraph(window(report));
    page.paragraph("Not looked at: issues, pull requests, and comments in tests.");
    let tagged = |line: String, it: &Decision| format!("{line} · {}", code(&it.id));
    let sources = |it: &Decision| it.evidence.iter().map(evidence).collect::<Vec<_>>();

    let disputes = with(Confidence::Contradicted).map(|it| tagged(sources(it).join(" ⟷ "), it));
    page.list_section("Contradicted", disputes);
    let is_record =
        |it: &&Decision| matches!(source(it), Some(EvidenceKind::Adr | EvidenceKind::Status));
    for (at, it) in with(Confidence::Documented).filter(is_record).enumerate() {
        if at == 0 {
            page.section("Decision records");
        }
        page.subsection(&markdown::quote(&Quote {
            text: it.title.clone(),
            anchor: it.anchor.clone(),
        }));
        let lines = it.evidence.iter().map(|it| {
            if it.kind == EvidenceKind::Status {
                format!("Status: {}", evidence(it))
            } else {
                evidence(it)
            }
        });
        page.list(lines.chain([code(&it.id)]));
    }
    let accepted = with(Confidence::Ratified).map(|it| {
        let rationale = sources(it)
            .into_iter()
            .find(|text| !text.is_empty())
            .unwrap_or_else(|| "none given".to_owned());
        tagged(
            format!(
                "{} {}. Rationale: {rationale}",
                message(&it.title),
                code(&it.anchor)
            ),
            it,
        )
    });
    page.list_section("Ratified in triage", accepted);

    let mut by_module: BTreeMap<Option<&str>, Vec<String>> = BTreeMap::new();
    for it in with(Confidence::Documented).filter(|it| !is_record(it)) {
        by_module
            .entry(it.module.as_deref())
            .or_default()
            .push(tagged(reason(it), it));
    }
    page.list_section(
        "Reasons in documents",
        by_module.remove(&None).unwrap_or_default(),
    );
    if !by_module.is_empty() {
        page.section("Reasons in comments and commits");
    }
    for (id, module) in report.modules.all() {
        if let Some(lines) = by_module.remove(&Some(module.path())) {
            page.subsection(&report.module_link(id));
            page.list(lines);
        }
    }

    let placed = |it: &Decision| format!("{} {}", message(&it.title), code(&it.anchor));
    let patterns = with(Confidence::InferredHigh).map(|it| {
        tagged(
            format!("{}, as at {}", placed(it), sources(it).join(", ")),
            it,
        )
    });
    page.list_section("Inferred (high): patterns that the code repeats", patterns);
    let turns = with(Confidence::InferredLow).map(|it| tagged(reason(it), it));
    page.list_section(
        "Inferred (low): the latest turns that were taken with no reason given",
        turns,
    );
    let open = |it: &Decision| {
        let since = sources(it)
            .pop()
            .map(|commit| format!(", since {commit}"))
            .unwrap_or_default();
        tagged(placed(it) + &since, it)
    };
    page.list_section(
        "Unknown: risky mechanisms that no comment or commit explains",
        with(Confidence::Unknown).map(open),
    );
    page.list_section(
        "No history: risky mechanisms that no comment explains",
        with(Confidence::NoHistory).map(open),
    );
    page.finish()
}
