//! `report.md`.

use coderec_assist::browser::Load;
use coderec_rules::findings::Severity;
use coderec_rules::hunt::{Finding, SignalStatus, Verdict};
use coderec_source::prose::{count, thousands};

use super::folder::SCREENSHOT;
use super::{HuntFile, SEVERITIES, by_rule};
use crate::document::{
    Document, FieldValue, Spans, Table, code, image, join, labelled, message, some_of, strong, text,
};
use crate::names::word;
use crate::phrases::{inferred, model_statement, short_commit};
use crate::{row, spans};

/// How many of the last lines are shown of what a failed command printed.
const MAX_OUTPUT_LINES: usize = 20;

/// Each verdict with the title of its section, and the note under that as a message.
const SECTIONS: [(Verdict, &str, &str); 7] = [
    (Verdict::Confirmed, "Confirmed", ""),
    (
        Verdict::Disputed,
        "Disputed",
        "The judges disagree. Both arguments stand here as they were given.",
    ),
    (
        Verdict::DocDrift,
        "Doc drift",
        "The code and a document disagree. One of the two has to change.",
    ),
    (
        Verdict::Open,
        "Open questions",
        "Nothing in the repository settles these. Answer them in a file for `--answers`, one line \
         each: `{\"id\": \"H-…\", \"answer\": \"bug\", \"why\": \"…\"}`. The other answers are \
         `intended` and `wrong`.",
    ),
    (Verdict::Documented, "Documented (intentional)", ""),
    (Verdict::Resolved, "Resolved", ""),
    (Verdict::Refuted, "Refuted", ""),
];

pub(super) fn build(file: &HuntFile) -> Document {
    let mut page = Document::titled(spans!["Hunt report: ", &file.target]);
    page.front_matter(front_matter(file));
    page.paragraph(provenance(file));
    page.table_section("Summary", "", totals(file));
    page.list_section("Gaps", &file.gaps);
    automated_results(&mut page, file);
    if let Some(load) = &file.browser {
        browser_section(&mut page, load);
    }
    for (verdict, title, note) in SECTIONS {
        let findings = file.with_verdict(verdict);
        if findings.is_empty() {
            continue;
        }
        page.section(title);
        page.paragraph(message(note));
        let needs_action = verdict <= Verdict::Open;
        if needs_action {
            pending_subsections(&mut page, findings);
        } else {
            page.table(closed_table(&findings));
        }
    }
    if !file.candidates.is_empty() {
        page.section("Candidates");
        page.paragraph("A rule suspects these, and no judge has heard them. Many will be no bugs.");
        rule_subsections(&mut page, "Candidates", &file.candidates);
    }
    page
}

/// What an outer workflow reads of the report.
fn front_matter(file: &HuntFile) -> Vec<(&'static str, FieldValue)> {
    let line = |finding: &Finding| {
        let anchor = finding
            .anchor()
            .map(|anchor| anchor.to_string())
            .unwrap_or_default();
        format!("{} {anchor}: {}", finding.fingerprint, finding.title)
    };
    let lines =
        |verdict| FieldValue::List(file.with_verdict(verdict).into_iter().map(line).collect());
    let answered = file
        .hunt
        .findings
        .iter()
        .filter(|finding| finding.verification.starts_with("A person"))
        .map(|finding| format!("{} {}", line(finding), finding.verification));
    vec![
        ("skill", FieldValue::Keyword("hunt".to_owned())),
        ("status", FieldValue::Keyword(word(file.status))),
        ("summary", FieldValue::Text(file.tally())),
        ("task", FieldValue::Text(file.target.clone())),
        ("drift_notes", lines(Verdict::DocDrift)),
        ("decisions", FieldValue::List(answered.collect())),
        ("questions", lines(Verdict::Open)),
    ]
}

fn provenance(file: &HuntFile) -> Spans {
    let mut line = spans!["Of ", &file.header.project_name];
    if let Some(commit) = &file.header.commit_sha {
        line.push(spans![", at commit ", code(short_commit(commit))]);
    }
    if file.header.is_dirty {
        line.push(" with uncommitted changes");
    }
    spans![line, ". Generated ", &file.generated_at, "."]
}

fn totals(file: &HuntFile) -> Table {
    let mut table = Table::new(["Verdict", "Critical", "High", "Medium", "Low", "Total"])
        .align_right(["Critical", "High", "Medium", "Low", "Total"]);
    for (verdict, title, _) in SECTIONS {
        let findings = file.with_verdict(verdict);
        if findings.is_empty() && matches!(verdict, Verdict::DocDrift | Verdict::Resolved) {
            continue;
        }
        let [critical, high, medium, low] = SEVERITIES.map(|severity| {
            thousands(
                findings
                    .iter()
                    .filter(|finding| finding.severity == severity)
                    .count(),
            )
        });
        table.push(row![
            title,
            critical,
            high,
            medium,
            low,
            thousands(findings.len())
        ]);
    }
    table
}

fn automated_results(page: &mut Document, file: &HuntFile) {
    let read = format!(
        "Read {} with {}, for ",
        count(file.files, "source file"),
        count(file.lines, "line")
    );
    let layers = match file.layers.as_slice() {
        [] => text("every rule"),
        layers => spans!["the layers ", join(layers.iter().map(word), ", ")],
    };
    let mut lines = vec![spans![read, layers, "."], model_usage(file)];
    if file.candidate_count > 0 {
        lines.push(spans![
            count(file.candidate_count, "candidate"),
            " that only a judge could confirm."
        ]);
    }
    for signal in &file.signals {
        lines.push(spans![
            format!("The {} command ", signal.name),
            code(&signal.command),
            ", from ",
            code(&signal.from),
            format!(": {}.", word(signal.status).replace('-', " ")),
        ]);
    }
    page.list_section("Automated results", lines);
    for signal in &file.signals {
        if signal.status != SignalStatus::Passed && !signal.output.is_empty() {
            let output: Vec<&str> = signal.output.lines().collect();
            let tail = &output[output.len().saturating_sub(MAX_OUTPUT_LINES)..];
            page.code_block("text", &tail.join("\n"));
        }
    }
}

fn model_usage(file: &HuntFile) -> Spans {
    let usage = &file.models;
    if usage.asked_for.is_empty() {
        return text("No model was used.");
    }
    let kind = match usage.answered.len() {
        0 => "No-model hunt: ",
        1 => "Single-model hunt: ",
        _ => "Two-model hunt: ",
    };
    let mut line = spans![
        kind,
        join(usage.answered.iter().map(code), ", ").or("none"),
        " answered"
    ];
    if usage.answered.len() < usage.asked_for.len() {
        line.push(format!(" of the {} asked for", usage.asked_for.len()));
    }
    line.push(format!(
        ", in {} and {} tokens; {} came from the cache. {} cited what is not there, and {} got no \
         verdict that holds; both kinds are left out.",
        count(usage.calls, "call"),
        thousands(usage.tokens),
        count(usage.from_cache, "answer"),
        count(file.hunt.discarded, "finding"),
        file.hunt.unjudged,
    ));
    line
}

fn browser_section(page: &mut Document, load: &Load) {
    page.section("Browser");
    let measures = format!(
        ": first byte after {} ms, DOM ready after {} ms, loaded after {} ms. {} took {} bytes, \
         and scripts hold {} bytes.",
        load.first_byte_ms,
        load.dom_ready_ms,
        load.loaded_ms,
        count(load.requests, "request"),
        thousands(load.bytes as usize),
        thousands(load.heap_bytes as usize),
    );
    page.paragraph(spans![code(&load.url), measures]);
    if !load.blocked.is_empty() {
        page.paragraph(spans![
            "Not contacted: ",
            some_of(load.blocked.iter().map(code), 12),
            "."
        ]);
    }
    page.paragraph(image("The page once it had loaded", SCREENSHOT));
}

fn place(finding: &Finding) -> Spans {
    Spans::from(finding.anchor()).or("the running page")
}

/// What each judge said of `finding`.
fn judgements(finding: &Finding) -> impl Iterator<Item = Spans> {
    finding.judgements.iter().map(|judgement| {
        let argument = &judgement.argument;
        spans![
            strong(spans![
                word(judgement.verdict),
                ", by ",
                code(&argument.model)
            ]),
            " ",
            inferred(),
            ": ",
            model_statement(
                &argument.text,
                &argument.cited.quote,
                &argument.cited.anchor
            ),
        ]
    })
}

/// A subsection for each finding, but for the low ones that no judge has heard.
fn pending_subsections(page: &mut Document, findings: Vec<&Finding>) {
    let (detailed, low): (Vec<&Finding>, Vec<&Finding>) = findings
        .into_iter()
        .partition(|finding| finding.severity < Severity::Low || !finding.judgements.is_empty());
    for finding in detailed {
        finding_subsection(page, finding);
    }
    rule_subsections(page, "Low", low);
}

fn finding_subsection(page: &mut Document, finding: &Finding) {
    page.subsection(spans![&finding.id, ": ", message(&finding.title)]);
    let mut attributes = vec![
        strong(word(finding.severity)),
        place(finding),
        text(word(finding.category)),
        spans!["rule ", &finding.rule],
        text(word(finding.grade)),
        code(&finding.fingerprint),
    ];
    if finding.out_of_scope {
        attributes.push(text("outside the layers asked for"));
    }
    page.paragraph(join(attributes, " · "));
    page.code_block("", &finding.evidence);

    let found_by = if finding.found_by == ["rules"] {
        Spans::new()
    } else {
        some_of(finding.found_by.iter().map(code), 3)
    };
    let mut facts = labelled([
        ("Impact", message(&finding.impact)),
        ("Fix", message(&finding.fix)),
        ("See", some_of(&finding.related, 6)),
        ("Found by", found_by),
        ("Verification", message(&finding.verification)),
    ]);
    facts.extend(judgements(finding));
    page.list(facts);
}

/// A subsection with a table for the findings of each rule.
fn rule_subsections<'f>(
    page: &mut Document,
    label: &str,
    findings: impl IntoIterator<Item = &'f Finding>,
) {
    for group in by_rule(findings) {
        let first = group[0];
        page.subsection(format!(
            "{label}: {} ({})",
            first.rule,
            thousands(group.len())
        ));
        page.paragraph(spans![
            "Of the first: ",
            message(&first.impact),
            " ",
            message(&first.fix)
        ]);
        let mut table = Table::new(["Finding", "Where", "Fingerprint"]);
        for finding in group {
            let place = Spans::from(finding.anchor()).or(code(&finding.evidence));
            table.push(row![
                message(&finding.title),
                place,
                code(&finding.fingerprint)
            ]);
        }
        page.table(table);
    }
}

fn closed_table(findings: &[&Finding]) -> Table {
    let mut table = Table::new(["Finding", "Where", "Why", "ID"]);
    for finding in findings {
        let mut reasons = vec![message(&finding.verification)];
        reasons.extend(judgements(finding));
        table.push(row![
            message(&finding.title),
            place(finding),
            join(reasons, " "),
            &finding.id
        ]);
    }
    table
}
