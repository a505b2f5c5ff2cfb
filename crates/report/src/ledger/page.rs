//! `mechanisms.md`.

use std::collections::BTreeMap;

use coderec_explain::mechanisms::{Change, Label, Ledger, Mechanism};
use coderec_source::prose::{cut, thousands};
use serde::Serialize;

use super::{Header, MAX_LINE_BYTES, coverage, purpose, tally};
use crate::document::{
    Document, Spans, Table, code, join, labelled, message, some_of, strong, text,
};
use crate::names::word;
use crate::phrases::{commit_quote, grade};
use crate::{row, spans};

/// How many of the riskiest mechanisms get a subsection.
const MAX_DETAILED: usize = 25;
pub(super) const MAX_LISTED_FILES: usize = 8;
/// Stands where a value is known to be empty.
pub(super) const NOTHING: &str = "—";

const VERDICT_COLUMN: &str = "Candidate verdict → target";
const CONFIDENCE_COLUMN: &str = "Conf";

pub(super) fn build(header: &Header, ledger: &Ledger) -> Document {
    let mut page = Document::titled(spans!["Mechanisms of ", &header.project_name]);
    page.paragraph(overview(header, ledger));
    page.paragraph(match &ledger.target {
        Some(target) => spans![
            "Verdicts are candidates for ",
            target,
            "; whoever plans the rewrite decides."
        ],
        None => message("There are no verdicts, since no `--target` was given."),
    });

    let riskiest = ledger.foremost(|_| true);
    if !riskiest.is_empty() {
        page.section("High-Risk Mechanisms");
    }
    for mechanism in riskiest.into_iter().take(MAX_DETAILED) {
        detail(&mut page, mechanism);
    }

    page.section("Draft Ledger");
    let mut sorted: Vec<&Mechanism> = ledger.mechanisms.iter().collect();
    sorted.sort_by_key(|mechanism| (mechanism.category, &mechanism.anchors[0]));
    for mechanisms in sorted.chunk_by(|a, b| a.category == b.category) {
        page.subsection(format!(
            "{} ({})",
            word(mechanisms[0].category),
            mechanisms.len()
        ));
        page.table(table(mechanisms, ledger.target.is_some()));
    }

    let implied = ledger
        .implied
        .iter()
        .map(|implied| (&*implied.framework, message(&implied.text)));
    page.list_section("Implicit Framework Behavior", labelled(implied));
    questions(&mut page, &ledger.mechanisms);
    page.table_section("Coverage", "", coverage::table(&ledger.coverage));
    page
}

fn overview(header: &Header, ledger: &Ledger) -> Spans {
    let mut source = match &header.commit_sha {
        Some(commit) => spans!["commit ", code(commit.get(..10).unwrap_or(commit))],
        None => text("a snapshot"),
    };
    if header.is_dirty {
        source.push(" with uncommitted changes");
    }
    let scope = some_of(ledger.coverage.scope.iter().map(code), MAX_LISTED_FILES);
    let evidence = tally(ledger.mechanisms.iter().map(|mechanism| mechanism.evidence));
    let parts = [
        spans!["Source: ", source],
        spans!["Scope: ", scope.or("the whole application")],
        spans!["Mechanisms: ", thousands(ledger.mechanisms.len())],
        spans!["Evidence: ", text(evidence).or(NOTHING)],
    ];
    join(parts, " · ")
}

fn words(values: &[impl Serialize]) -> Spans {
    join(values.iter().map(word), ", ").or(NOTHING)
}

fn verdict(mechanism: &Mechanism) -> Spans {
    let Some(verdict) = mechanism.verdict else {
        return Spans::new();
    };
    let target = mechanism
        .target
        .as_deref()
        .map(|target| spans![" → ", message(target)]);
    spans![word(verdict), target]
}

fn commit_subject(change: &Change) -> Spans {
    commit_quote(
        &cut(&change.subject, MAX_LINE_BYTES),
        &change.commit,
        &change.date,
    )
}

fn table(mechanisms: &[&Mechanism], has_verdicts: bool) -> Table {
    let mut table = Table::new([
        "ID",
        "Mechanism",
        "Purpose",
        "Evidence",
        "Tags",
        "Guarantees",
        "Consumers now",
        VERDICT_COLUMN,
        CONFIDENCE_COLUMN,
    ]);
    for mechanism in mechanisms {
        let consumers = mechanism
            .consumers
            .iter()
            .map(|consumer| code(&consumer.name));
        table.push(row![
            &mechanism.id,
            spans![
                message(&mechanism.name),
                " ",
                some_of(&mechanism.anchors, 2)
            ],
            purpose(mechanism),
            word(mechanism.evidence),
            words(&mechanism.tags),
            words(&mechanism.guarantees),
            some_of(consumers, 3).or(NOTHING),
            verdict(mechanism),
            mechanism.confidence.map(word),
        ]);
    }
    if !has_verdicts {
        table.remove_column(VERDICT_COLUMN);
        table.remove_column(CONFIDENCE_COLUMN);
    }
    table
}

fn detail(page: &mut Document, mechanism: &Mechanism) {
    page.subsection(spans![&mechanism.id, " ", message(&mechanism.name)]);
    let does = match mechanism.evidence {
        // Such a purpose was derived from what the mechanism does, and would only repeat it.
        Label::Inferred | Label::Observed => Spans::new(),
        _ => message(&mechanism.does),
    };
    let consumers = mechanism
        .consumers
        .iter()
        .map(|consumer| spans![code(&consumer.name), " ", &consumer.anchor]);
    let candidate = mechanism
        .confidence
        .map(|confidence| spans![verdict(mechanism), " ", grade(word(confidence))]);
    page.list(labelled([
        (
            "Anchor",
            spans![some_of(&mechanism.anchors, 4), ": ", code(&mechanism.code)],
        ),
        ("Does", does),
        (
            "Purpose",
            spans![purpose(mechanism), " ", grade(word(mechanism.evidence))],
        ),
        ("Guarantees", words(&mechanism.guarantees)),
        ("Consumers now", some_of(consumers, 5)),
        (
            "Introduced by",
            mechanism.introduced.as_ref().map(commit_subject).into(),
        ),
        (
            "Failure history",
            some_of(mechanism.failures.iter().map(commit_subject), 3),
        ),
        ("Candidate", candidate.into()),
        (
            "Why not MAP",
            mechanism.why_not_map.as_deref().map(message).into(),
        ),
        (
            "Open question",
            mechanism.question.as_deref().map(message).into(),
        ),
    ]));
}

fn questions(page: &mut Document, mechanisms: &[Mechanism]) {
    let mut by_question: BTreeMap<&str, Vec<Spans>> = BTreeMap::new();
    for mechanism in mechanisms {
        if let Some(question) = &mechanism.question {
            by_question.entry(question).or_default().push(spans![
                &mechanism.id,
                " ",
                message(&mechanism.name),
                " ",
                &mechanism.anchors[0],
                ": ",
                code(&mechanism.code),
            ]);
        }
    }
    if !by_question.is_empty() {
        page.section("Questions");
    }
    for (question, lines) in by_question {
        page.paragraph(strong(message(question)));
        page.list(lines);
    }
}
