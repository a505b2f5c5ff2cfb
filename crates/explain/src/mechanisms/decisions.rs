//! What the ledger adds to the decision register.

use std::collections::BTreeSet;

use coderec_rules::findings::{Confidence, Decision, Evidence, EvidenceKind, id};
use coderec_source::Anchor;
use coderec_source::prose::count;

use crate::mechanisms::{Basis, Label, Ledger, Mechanism};

/// What fewer files share is no pattern.
const MIN_FILES: usize = 3;
/// The register lists only so many of each, to stay readable.
const MAX_PATTERNS: usize = 12;
const MAX_UNEXPLAINED: usize = 15;

fn decision(
    mechanism: &Mechanism,
    title: String,
    confidence: Confidence,
    evidence: Vec<Evidence>,
) -> Decision {
    Decision {
        id: id("DEC", &[&mechanism.id]),
        title,
        confidence,
        anchor: mechanism.anchors[0].clone(),
        evidence,
        module: mechanism.module.clone(),
    }
}

/// The decision that a commit gives for a mechanism.
fn explained(mechanism: &Mechanism) -> Option<Decision> {
    let (Some(Basis::Commit(change)), Label::Documented) = (&mechanism.basis, mechanism.evidence)
    else {
        return None;
    };
    let evidence = Evidence::of_commit(&mechanism.purpose, &change.commit, &change.date);
    Some(decision(
        mechanism,
        mechanism.name.clone(),
        Confidence::Documented,
        vec![evidence],
    ))
}

/// The decision that a named mechanism is, if many files share it.
fn shared(mechanism: &Mechanism) -> Option<Decision> {
    let is_explained = matches!(mechanism.basis, Some(Basis::Commit(_)));
    if !mechanism.name.contains('`') || mechanism.kind == "thread" || is_explained {
        return None;
    }
    let mut seen = BTreeSet::from([&mechanism.anchors[0].file]);
    let others: Vec<&Anchor> = mechanism
        .anchors
        .iter()
        .filter(|anchor| seen.insert(&anchor.file))
        .collect();
    let examples = others.get(..MIN_FILES)?.iter();
    let evidence =
        examples.map(|anchor| Evidence::at(EvidenceKind::Pattern, "", (*anchor).clone()));
    let title = format!(
        "{} is applied in {}",
        mechanism.name,
        count(others.len() + 1, "file")
    );
    Some(decision(
        mechanism,
        title,
        Confidence::InferredHigh,
        evidence.collect(),
    ))
}

impl Ledger {
    /// The mechanisms that a commit explains, those of the application's own that many files share,
    /// and the risky ones that nothing explains.
    pub fn decisions(&self) -> Vec<Decision> {
        let mut decisions: Vec<Decision> = self.mechanisms.iter().filter_map(explained).collect();
        decisions.extend(self.mechanisms.iter().filter_map(shared).take(MAX_PATTERNS));
        let confidence = if self.coverage.history == "present" {
            Confidence::Unknown
        } else {
            Confidence::NoHistory
        };
        // What was not traced may have a reason that was not looked for.
        let untraced = self.coverage.frontier.get("--blame");
        let is_unexplained = |mechanism: &Mechanism| {
            mechanism.evidence != Label::Documented
                && mechanism.anchors.len() <= MIN_FILES
                && untraced.is_none_or(|files| !files.contains(&mechanism.anchors[0].file))
        };
        for mechanism in self
            .foremost(is_unexplained)
            .into_iter()
            .take(MAX_UNEXPLAINED)
        {
            let first = mechanism.introduced.iter();
            let evidence = first
                .map(|change| Evidence::of_commit(&change.subject, &change.commit, &change.date));
            decisions.push(decision(
                mechanism,
                mechanism.name.clone(),
                confidence,
                evidence.collect(),
            ));
        }
        decisions
    }
}
