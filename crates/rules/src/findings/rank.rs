//! Orders findings by consequence.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::findings::{Finding, Severity, Verdict};

/// A group of findings, or a finding that is in none.
struct Row<'f> {
    id: &'f str,
    rule: &'f str,
    verdict: Verdict,
    /// The gravest among its findings.
    severity: Severity,
    blast_radius: usize,
    /// How many rows of the same rule, verdict and severity come before it.
    turn: usize,
}

fn row_id(finding: &Finding) -> &str {
    finding
        .group
        .as_ref()
        .map_or(&finding.id, |group| &group.id)
}

/// Sorts by verdict and then by severity, and keeps the findings of a group together.
///
/// Rows of equal severity are interleaved by rule, so that one rule cannot fill the list. Within
/// each round, the row that touches the most files comes first.
pub(super) fn sort(findings: &mut [Finding]) {
    let positions: FxHashMap<String, usize> = ranked_rows(findings)
        .iter()
        .enumerate()
        .map(|(position, row)| (row.id.to_owned(), position))
        .collect();
    findings.sort_by_cached_key(|finding| {
        (
            positions[row_id(finding)],
            finding.severity,
            finding.file.clone(),
            finding.line,
            finding.id.clone(),
        )
    });
}

fn ranked_rows(findings: &[Finding]) -> Vec<Row<'_>> {
    let mut by_id: FxHashMap<&str, Row> = FxHashMap::default();
    for finding in findings {
        let id = row_id(finding);
        let row = by_id.entry(id).or_insert(Row {
            id,
            rule: &finding.rule,
            verdict: finding.verdict,
            severity: finding.severity,
            blast_radius: 0,
            turn: 0,
        });
        row.severity = row.severity.min(finding.severity);
        row.blast_radius += finding.blast_radius;
    }

    let mut rows: Vec<Row> = by_id.into_values().collect();
    rows.sort_unstable_by_key(|row| (Reverse(row.blast_radius), row.id));
    let mut turns: FxHashMap<_, usize> = FxHashMap::default();
    for row in &mut rows {
        let taken = turns
            .entry((row.verdict, row.severity, row.rule))
            .or_default();
        row.turn = *taken;
        *taken += 1;
    }
    // The sort is stable, so the widest row stays first within a round.
    rows.sort_by_key(|row| (row.verdict, row.severity, row.turn));
    rows
}
