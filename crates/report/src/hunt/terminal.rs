//! A hunt as a terminal shows it.

use std::path::Path;

use coderec_rules::findings::Severity;
use coderec_rules::hunt::{Finding, Verdict};
use coderec_source::Redacted;
use coderec_source::prose::{count, some_of};

use super::{HuntFile, by_rule};
use crate::listing::redacted_lines;
use crate::names::word;

/// With more findings than this, the low ones are only counted.
const MAX_SHOWN: usize = 20;
const MAX_COUNTED_RULES: usize = 8;

const PENDING_VERDICTS: [Verdict; 4] = [
    Verdict::Confirmed,
    Verdict::Disputed,
    Verdict::DocDrift,
    Verdict::Open,
];

fn finding_lines(finding: &Finding) -> [String; 4] {
    let place = match finding.anchor() {
        Some(anchor) => format!("{}:{}", anchor.file, anchor.line),
        None => "in the browser".to_owned(),
    };
    let mut grade = word(finding.severity);
    // A candidate has no id, and no verdict yet.
    if !finding.is_confirmed() && !finding.id.is_empty() {
        grade += &format!(", {}", word(finding.verdict));
    }
    let mut origin = finding.rule.clone();
    if finding.out_of_scope {
        origin += ", outside the layers asked for";
    }
    [
        format!("{grade}  {}  [{origin}]", finding.title),
        format!("  {place}  {}", finding.evidence),
        format!("  {} {}", finding.impact, finding.fix),
        String::new(),
    ]
}

/// The findings that need action, and a last line that names the `report`.
pub fn listing(file: &HuntFile, report: &Path) -> Redacted {
    let pending: Vec<&Finding> = PENDING_VERDICTS
        .into_iter()
        .flat_map(|verdict| file.with_verdict(verdict))
        .collect();
    let (shown, low): (Vec<&Finding>, Vec<&Finding>) = pending.iter().partition(|finding| {
        pending.len() <= MAX_SHOWN || finding.severity < Severity::Low || !finding.is_confirmed()
    });
    let mut lines: Vec<String> = shown.into_iter().flat_map(finding_lines).collect();
    if !low.is_empty() {
        let total = count(low.len(), "finding");
        let rules = by_rule(low)
            .into_iter()
            .map(|group| format!("{} {}", group.len(), group[0].rule));
        lines.push(format!(
            "{total} of low severity, in the report: {}",
            some_of(rules, MAX_COUNTED_RULES)
        ));
    }
    if !file.candidates.is_empty() {
        lines.push("Candidates, which no judge has heard:".to_owned());
        lines.push(String::new());
        lines.extend(file.candidates.iter().flat_map(finding_lines));
    } else if file.candidate_count > 0 {
        let candidates = count(file.candidate_count, "candidate");
        lines.push(format!(
            "{candidates} that only a judge could confirm; --candidates shows them"
        ));
    }
    let mut text = redacted_lines(lines);
    text.push_piece(&format!("Hunt complete: {}. Report: ", file.tally()));
    text.push(&redacted_lines([report.display().to_string()]));
    text
}
