//! What the ledger adds to the decision register.

use std::collections::BTreeSet;

use coderec_rules::findings::{Confidence, Decision, Evidence, EvidenceKind, id};
use coderec_source::Anchor;
use coderec_source::prose::count;

use crate::mechanisms::{Basis, Label, Ledger, Mechanism};

/// What fewer files share is no pattern.
const LEAST_FILES: usize = 3;
const MAX_PATTERNS: usize = 12;
const MAX_UNKNOWN: usize = 15;

fn decision(
    it: &Mechanism,
    title: String,
    confidence: Confidence,
    evidence: Vec<Evidence>,
) -> Decision {
    let anchor = it.anchors[0].clone();
    let module = it.module.clone();
    Decision {
        id: id("DEC", &[&it.id]),
        title,
        confidence,
        anchor,
        evidence,
        module,
    }
}

impl Ledger {
    /// The mechanisms that a commit explains, those of the application's own that many files share,
    /// and the risky ones that nothing explains.
    pub fn decisions(&self) -> Vec<Decision> {
        let explained = self.mechanisms.iter().filter_map(|it| match &it.basis {
            Some(Basis::Commit(change)) if it.evidence == Label::Documented => {
                let evidence = Evidence::of_commit(&it.purpose, &change.commit, &change.date);
                Some(decision(
                    it,
                    it.name.clone(),
                    Confidence::Documented,
                    vec![evidence],
                ))
            }
            _ => None,
        });
        let shared = self.mechanisms.iter().filter(|it| {
            it.name.contains('`')
                && it.kind != "thread"
                && !matches!(it.basis, Some(Basis::Commit(_)))
        });
        let patterns = shared.filter_map(|it| {
            let mut seen = BTreeSet::from([&it.anchors[0].file]);
            let files: Vec<&Anchor> = it
                .anchors
                .iter()
                .filter(|at| seen.insert(&at.file))
                .collect();
            let title = format!(
                "{} is applied in {}",
                it.name,
                count(files.len() + 1, "file")
            );
            let evidence = files
                .iter()
                .take(LEAST_FILES)
                .map(|at| Evidence::at(EvidenceKind::Pattern, "", (*at).clone()));
            (files.len() >= LEAST_FILES)
                .then(|| decision(it, title, Confidence::InferredHigh, evidence.collect()))
        });
        let confidence = if self.coverage.history == "present" {
            Confidence::Unknown
        } else {
            Confidence::NoHistory
        };
        let untraced = self
            .coverage
            .frontier
            .get("--blame")
            .map_or(&[][..], Vec::as_slice);
        // What was not traced may have a reason that was not looked for.
        let is_open = |it: &Mechanism| {
            it.evidence != Label::Documented
                && it.anchors.len() <= LEAST_FILES
                && !untraced.contains(&it.anchors[0].file)
        };
        let unknown = self
            .foremost(is_open)
            .into_iter()
            .take(MAX_UNKNOWN)
            .map(|it| {
                let first = it
                    .introduced
                    .iter()
                    .map(|own| Evidence::of_commit(&own.subject, &own.commit, &own.date));
                decision(it, it.name.clone(), confidence, first.collect())
            });
        explained
            .chain(patterns.take(MAX_PATTERNS))
            .chain(unknown)
            .collect()
    }
}
