//! What people have said of findings, joined to the findings of this hunt.

use crate::findings::{Reference, Tracker};
use coderec_semantic::Project;
use rustc_hash::FxHashMap;

use crate::hunt::{Answer, Finding, Request};

/// A decision from triage, as far as it matters to a hunt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Triaged<'a> {
    /// With the reason.
    Accepted(&'a str),
    /// It stays a bug, and fails no check.
    Deferred,
    /// Any other decision, which takes an earlier waiver back.
    Pending,
}

/// By the fingerprint that each finding has now, the latest that was said of it.
pub(crate) struct Recorded<'a> {
    pub decisions: FxHashMap<String, Triaged<'a>>,
    pub answers: FxHashMap<String, &'a Answer>,
}

impl<'a> Recorded<'a> {
    pub fn of(project: &Project, request: &Request<'a>, findings: &[Finding]) -> Self {
        let exists = |file: &str| project.id(file).is_some() || project.listing().is_sparse(file);
        let tracker = Tracker::new(findings, &exists);
        let fingerprint = |reference: Reference| Some(tracker.get(reference)?.fingerprint.clone());
        let decisions = request
            .decisions
            .iter()
            .filter_map(|(reference, decision)| Some((fingerprint(*reference)?, *decision)));
        let answers = request
            .answers
            .iter()
            .filter_map(|answer| Some((fingerprint(answer.reference())?, answer)));
        Self {
            decisions: decisions.collect(),
            answers: answers.collect(),
        }
    }

    /// The fingerprints of the findings that were deferred.
    pub fn deferred(&self) -> Vec<String> {
        let deferred = self
            .decisions
            .iter()
            .filter(|(_, decision)| **decision == Triaged::Deferred);
        deferred
            .map(|(fingerprint, _)| fingerprint.clone())
            .collect()
    }
}
