//! The output of a hunt: its report, its shards, its SARIF log, and what a terminal shows.

mod folder;
mod page;
mod shards;
mod terminal;

use std::cmp::Reverse;

use coderec_assist::models::Usage;
use coderec_rules::findings::Severity;
use coderec_rules::hunt::{Finding, Hunt, Layer, Signal, Verdict};
use coderec_source::prose::count;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::folder::{Folder, Rendered};
pub use self::terminal::listing;
use crate::ledger::Header;

const SEVERITIES: [Severity; 4] = [
    Severity::Critical,
    Severity::High,
    Severity::Medium,
    Severity::Low,
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The hunt did its job, whatever it found.
    Ok,
    /// A question waits for a person.
    NeedsInput,
    /// No model that was asked for answered, or the browser could not look.
    Failed,
    /// No file was in scope.
    Skipped,
}

/// `hunt.json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct HuntFile {
    #[serde(flatten)]
    pub header: Header,
    pub generated_at: String,
    pub status: Status,
    /// What was asked for, in words.
    pub target: String,
    /// Empty if none was asked for.
    pub layers: Vec<Layer>,
    /// How many source files were read, and their lines.
    pub files: usize,
    pub lines: usize,
    pub signals: Vec<Signal>,
    pub models: Usage,
    pub browser: Option<coderec_assist::browser::Load>,
    #[serde(flatten)]
    pub hunt: Hunt,
    pub candidate_count: usize,
    /// Empty without `--candidates`.
    pub candidates: Vec<Finding>,
    /// What could not be done, and why.
    pub gaps: Vec<String>,
}

impl HuntFile {
    /// The findings that have this verdict, the gravest first.
    fn with_verdict(&self, verdict: Verdict) -> Vec<&Finding> {
        let findings = self.hunt.findings.iter();
        let mut findings: Vec<&Finding> = findings
            .filter(|finding| finding.verdict == verdict)
            .collect();
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    /// The counts on which a reader decides.
    pub(crate) fn tally(&self) -> String {
        let total = |verdict| self.with_verdict(verdict).len();
        let confirmed = self.with_verdict(Verdict::Confirmed);
        let confirmed_as = |severity| {
            confirmed
                .iter()
                .filter(|finding| finding.severity == severity)
                .count()
        };
        let drift = match total(Verdict::DocDrift) {
            0 => String::new(),
            number => format!("{number} doc drift, "),
        };
        format!(
            "{} confirmed ({} crit, {} high), {} refuted, {} documented, {} disputed, {drift}{}",
            confirmed.len(),
            confirmed_as(Severity::Critical),
            confirmed_as(Severity::High),
            total(Verdict::Refuted),
            total(Verdict::Documented) + total(Verdict::Resolved),
            total(Verdict::Disputed),
            count(total(Verdict::Open), "open question"),
        )
    }
}

/// `findings` by their rule, the most frequent rule first.
fn by_rule<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Vec<&'f Finding>> {
    let mut findings: Vec<&Finding> = findings.into_iter().collect();
    findings.sort_by_key(|finding| &finding.rule);
    let mut groups: Vec<Vec<&Finding>> = findings
        .chunk_by(|a, b| a.rule == b.rule)
        .map(<[_]>::to_vec)
        .collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}
