//! A hunt as a terminal shows it.

use std::path::Path;

use coderec_rules::findings::Severity;
use coderec_rules::hunt::{Finding, Verdict};
use coderec_source::prose::{count, some_of};
use coderec_source::redact;

use super::{HuntFile, by_rule};
use crate::names::word;

/// With more findings than this, the low ones are only counted.
const MOST_SHOWN: usize = 20;

fn entry(it: &Finding) -> String {
    let place = it.anchor().map_or("in the browser".to_owned(), |at| {
        format!("{}:{}", at.file, at.line)
    });
    let verdict = if it.is_confirmed() || it.id.is_empty() {
        String::new()
    } else {
        format!(", {}", word(it.verdict))
    };
    let aside = if it.out_of_scope {
        ", outside the layers asked for"
    } else {
        ""
    };
    let head = format!(
        "{}{verdict}  {}  [{}{aside}]",
        word(it.severity),
        it.title,
        it.rule
    );
    let lines = [
        head,
        format!("  {place}  {}", it.evidence),
        format!("  {} {}", it.impact, it.fix),
    ];
    lines
        .iter()
        .map(|line| format!("{}\n", redact::clean(&line.replace('\n', " "))))
        .collect::<String>()
        + "\n"
}

pub fn listing(file: &HuntFile) -> String {
    let pending: Vec<&Finding> = [
        Verdict::Confirmed,
        Verdict::Disputed,
        Verdict::DocDrift,
        Verdict::Open,
    ]
    .into_iter()
    .flat_map(|it| file.with(it))
    .collect();
    let (shown, low): (Vec<&Finding>, Vec<&Finding>) = pending.iter().partition(|it| {
        pending.len() <= MOST_SHOWN || it.severity < Severity::Low || !it.is_confirmed()
    });
    let mut text: String = shown.into_iter().map(entry).collect();
    if !low.is_empty() {
        let rules = by_rule(low.iter().copied())
            .into_iter()
            .map(|it| format!("{} {}", it.len(), it[0].rule));
        text += &format!(
            "{} of low severity, in the report: {}\n",
            count(low.len(), "finding"),
            some_of(rules, 8)
        );
    }
    if !file.candidates.is_empty() {
        text += "Candidates, which no judge has heard:\n\n";
        text.extend(file.candidates.iter().map(entry));
    } else if file.candidate_count > 0 {
        text += &format!(
            "{} that only a judge could confirm; --candidates shows them\n",
            count(file.candidate_count, "candidate")
        );
    }
    text
}

pub fn closing_line(file: &HuntFile, report: &Path) -> String {
    format!(
        "Hunt complete: {}. Report: {}",
        file.tally(),
        redact::clean(&report.to_string_lossy())
    )
}
