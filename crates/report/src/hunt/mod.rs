//! The output of a hunt: its report, its shards, its SARIF log, and what a terminal shows.

mod folder;
mod page;
mod terminal;

use coderec_assist::models::Usage;
use coderec_rules::findings::Severity;
use coderec_rules::hunt::{Finding, Hunt, Layer, Signal, Verdict};
use coderec_source::prose::count;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::folder::{Folder, Rendered};
pub use self::terminal::{closing_line, listing};
use crate::ledger::Header;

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
    fn with(&self, verdict: Verdict) -> Vec<&Finding> {
        let mut all: Vec<&Finding> = self
            .hunt
            .findings
            .iter()
            .filter(|it| it.verdict == verdict)
            .collect();
        all.sort_by_key(|it| it.severity);
        all
    }

    /// The counts on which a reader decides.
    pub(crate) fn tally(&self) -> String {
        let number = |verdict| self.with(verdict).len();
        let confirmed = self.with(Verdict::Confirmed);
        let at = |severity| {
            confirmed
                .iter()
                .filter(|it| it.severity == severity)
                .count()
        };
        let drift = Some(number(Verdict::DocDrift))
            .filter(|it| *it > 0)
            .map(|it| format!("{it} doc drift, "))
            .unwrap_or_default();
        format!(
            "{} confirmed ({} crit, {} high), {} refuted, {} documented, {} disputed, {drift}{}",
            confirmed.len(),
            at(Severity::Critical),
            at(Severity::High),
            number(Verdict::Refuted),
            number(Verdict::Documented) + number(Verdict::Resolved),
            number(Verdict::Disputed),
            count(number(Verdict::Open), "open question"),
        )
    }
}

/// Low findings by their rule, the most frequent first.
fn by_rule<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Vec<&'f Finding>> {
    let mut all: Vec<&Finding> = findings.into_iter().collect();
    all.sort_by_key(|it| &it.rule);
    let mut groups: Vec<Vec<&Finding>> = all
        .chunk_by(|a, b| a.rule == b.rule)
        .map(<[_]>::to_vec)
        .collect();
    groups.sort_by_key(|it| std::cmp::Reverse(it.len()));
    groups
}
