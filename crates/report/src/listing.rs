//! Findings with the decisions on them, as `findings` and `triage` print them.

use coderec_rules::findings::{Finding, Severity, Verdict, heading, rows};
use coderec_source::prose::{count, thousands};
use coderec_source::{Redacted, redact};
use schemars::JsonSchema;
use serde::Serialize;

use crate::document::message;
use crate::names::word;
use crate::{Ruling, Triage};

/// So many findings of a group are listed.
const MAX_MEMBERS: usize = 3;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Triaged {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Ruling>,
    /// The reason for the decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl Triaged {
    pub fn of(finding: Finding, triage: &Triage) -> Self {
        let ruling = triage.ruling(&finding.id);
        Self {
            decision: ruling.map(|(decision, _)| decision),
            why: ruling.map(|(_, why)| redact::clean(why).into_owned()),
            finding,
        }
    }

    /// Whether it is open, and neither accepted nor deferred.
    pub fn is_pending(&self) -> bool {
        self.finding.is_open() && !self.decision.is_some_and(Ruling::is_waiver)
    }

    /// Whether it is pending, and at least as grave as `least`.
    pub fn fails(&self, least: Severity) -> bool {
        self.is_pending() && self.finding.severity <= least
    }
}

/// Redacts each of `lines` in full, and keeps it on one line. This is for lines that join text from
/// several places, which may bring a name and its secret together.
pub(crate) fn redacted_lines(lines: impl IntoIterator<Item = String>) -> Redacted {
    let clean = |line: String| redact::clean(&line.replace('\n', " ")).into_owned();
    Redacted::lines(lines.into_iter().map(clean))
}

/// A message without the backticks around its names.
fn plain(text: &str) -> String {
    message(text).to_plain()
}

fn place(finding: &Finding) -> String {
    format!("{}:{}", finding.file, finding.line)
}

/// The pending findings by cause, then the exemptions and the totals. With `in_full`, every finding
/// and its whole argument.
pub fn text(findings: &[Triaged], in_full: bool) -> Redacted {
    let mut lines = Vec::new();
    let pending = findings.iter().filter(|triaged| triaged.is_pending());
    for cause in rows(pending.map(|triaged| &triaged.finding)) {
        lines.extend(cause_lines(&cause, in_full));
        lines.push(String::new());
    }
    lines.extend(exemption_lines(findings));
    lines.push(totals(findings));
    Redacted::lines(lines.iter().map(|line| line.trim_end()))
}

fn cause_lines(findings: &[&Finding], in_full: bool) -> Vec<String> {
    let first = findings[0];
    let (title, id) = heading(findings);
    let mut lines = vec![format!(
        "{} {} {}  {}  [{id}]",
        word(first.verdict),
        word(first.severity),
        first.rule,
        plain(&title)
    )];
    // To say that there is one more takes as much room as to show it.
    let shows_all = in_full || findings.len() <= MAX_MEMBERS + 1;
    let shown = if shows_all {
        findings.len()
    } else {
        MAX_MEMBERS
    };
    for finding in &findings[..shown] {
        let summary = match findings {
            [_] => plain(&finding.impact.replace("None found.", "")),
            _ => format!("{}  [{}]", plain(&finding.title), finding.id),
        };
        lines.push(format!("  {}  {summary}", place(finding)));
        if in_full {
            lines.extend(
                finding
                    .evidence
                    .iter()
                    .map(|fact| format!("    {}", plain(fact))),
            );
            lines.push(format!("    Steelman: {}", plain(&finding.steelman)));
        }
    }
    if !shows_all {
        lines.push(format!(
            "  and {} more; --all lists them",
            thousands(findings.len() - shown)
        ));
    }
    lines
}

/// A line for each run of findings that one exemption covers.
fn exemption_lines(findings: &[Triaged]) -> Vec<String> {
    let exempt: Vec<_> = findings
        .iter()
        .filter_map(|Triaged { finding, .. }| Some((finding, finding.exemption.as_ref()?)))
        .collect();
    let mut lines = Vec::new();
    for covered in exempt.chunk_by(|(_, a), (_, b)| a == b) {
        let (first, exemption) = covered[0];
        let origin = match &exemption.anchor {
            Some(anchor) => format!("{}:{}", anchor.file, anchor.line),
            None => "the config".to_owned(),
        };
        let subject = match covered.len() {
            1 => plain(&first.title),
            number => count(number, "finding"),
        };
        lines.push(format!(
            "Exempt by {origin}: {subject} ({})",
            plain(&exemption.reason)
        ));
    }
    lines
}

fn totals(findings: &[Triaged]) -> String {
    let total = |is_counted: fn(&Triaged) -> bool| {
        findings
            .iter()
            .filter(|triaged| is_counted(triaged))
            .count()
    };
    let confirmed =
        total(|triaged| triaged.is_pending() && triaged.finding.verdict == Verdict::Confirmed);
    let downgraded =
        total(|triaged| triaged.is_pending() && triaged.finding.verdict == Verdict::Downgraded);
    let waived = total(|triaged| triaged.finding.is_open() && !triaged.is_pending());
    let exempt = total(|triaged| triaged.finding.exemption.is_some());
    let dropped = total(|triaged| !triaged.finding.is_open()) - exempt;

    let mut line = format!(
        "{} confirmed, {} downgraded",
        thousands(confirmed),
        thousands(downgraded)
    );
    for (number, state) in [
        (waived, "accepted or deferred"),
        (exempt, "exempt"),
        (dropped, "dropped"),
    ] {
        if number > 0 {
            line += &format!(", {} {state}", thousands(number));
        }
    }
    line + "."
}

/// A line for each finding, with its id and its decision. A line for a group stands before its
/// findings.
pub fn table(findings: &[Triaged]) -> Redacted {
    let mut lines = Vec::new();
    for run in findings.chunk_by(|a, b| a.finding.group == b.finding.group) {
        if let Some(group) = &run[0].finding.group {
            let is_member = |triaged: &&Triaged| triaged.finding.group.as_ref() == Some(group);
            let size = findings.iter().filter(is_member).count();
            if size > 1 {
                lines.push(format!(
                    "{:<11} {:<11} {} {}:",
                    group.id,
                    "",
                    thousands(size),
                    plain(&group.of)
                ));
            }
        }
        lines.extend(run.iter().map(table_line));
    }
    let undecided = findings
        .iter()
        .filter(|triaged| triaged.decision.is_none())
        .count();
    lines.push(format!(
        "{}, {} undecided.",
        count(findings.len(), "finding"),
        thousands(undecided)
    ));
    Redacted::lines(lines)
}

fn table_line(triaged: &Triaged) -> String {
    let finding = &triaged.finding;
    let decision = triaged
        .decision
        .map_or("-".to_owned(), |decision| decision.to_string());
    let mut line = format!(
        "{:<11} {decision:<11} {:<10} {:<8} {}  {}",
        finding.id,
        word(finding.verdict),
        word(finding.severity),
        place(finding),
        plain(&finding.title),
    );
    if let Some(why) = triaged.why.as_deref().filter(|why| !why.is_empty()) {
        line += &format!("  ({})", plain(why));
    }
    line
}
