//! Whether a run passes, as `RESULT=` and the exit code report it.

use coderec_report::hunt::Status;
use coderec_report::listing::Triaged;
use coderec_rules::check::Verdict;
use coderec_rules::findings::Severity;
use coderec_rules::hunt::SignalStatus;
use coderec_source::path;

use crate::{Checked, Error, Found, Hunted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// There was nothing to look at.
    Empty,
    Pass,
    /// Something needs attention, but does not fail the run.
    Warn,
    Fail,
}

impl Outcome {
    pub fn token(self) -> &'static str {
        match self {
            Self::Empty => "EMPTY",
            Self::Pass => "PASS",
            Self::Warn => "WARN",
            Self::Fail => "FAIL",
        }
    }
}

impl Found {
    /// It fails if a pending finding is at least as grave as `fail_on`.
    pub fn outcome(&self, fail_on: Option<Severity>) -> Result<Outcome, Error> {
        if let Some(least) = fail_on
            && self.fails(least)?
        {
            return Ok(Outcome::Fail);
        }
        let mut all = self.findings.iter().chain(&self.unsettled);
        Ok(if all.any(Triaged::is_pending) {
            Outcome::Warn
        } else {
            Outcome::Pass
        })
    }

    /// The findings that have a place in `dir`, which may also be a file.
    pub fn into_findings_within(self, dir: &str) -> Vec<Triaged> {
        let mut findings = self.findings;
        findings.retain(|Triaged { finding, .. }| {
            path::is_within(&finding.file, dir)
                || finding
                    .related
                    .iter()
                    .any(|anchor| path::is_within(&anchor.file, dir))
        });
        findings
    }
}

impl Hunted {
    /// It fails if a confirmed finding that nobody has deferred is at least as grave as `fail_on`.
    pub fn outcome(&self, fail_on: Option<Severity>) -> Outcome {
        let file = &self.file;
        let pending: Vec<_> = file
            .hunt
            .findings
            .iter()
            .filter(|finding| {
                finding.is_pending() && !file.hunt.deferred.contains(&finding.fingerprint)
            })
            .collect();
        if let Some(least) = fail_on
            && pending
                .iter()
                .any(|finding| finding.is_confirmed() && finding.severity <= least)
        {
            return Outcome::Fail;
        }
        if file.status == Status::Skipped {
            return Outcome::Empty;
        }
        let has_failed_command = file
            .signals
            .iter()
            .any(|signal| signal.status == SignalStatus::Failed);
        if pending.is_empty() && file.gaps.is_empty() && !has_failed_command {
            Outcome::Pass
        } else {
            Outcome::Warn
        }
    }
}

impl Checked {
    pub fn outcome(&self) -> Outcome {
        match self.result {
            Verdict::Empty => Outcome::Empty,
            Verdict::Pass => Outcome::Pass,
            Verdict::Warn => Outcome::Warn,
            Verdict::Fail => Outcome::Fail,
        }
    }
}
