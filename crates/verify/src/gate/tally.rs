//! The counts and messages of each gate.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use coderec_source::redact;

use crate::{Gate, GateStatus, Status};

/// The eight gates, in the order of [`GATES`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum GateId {
    Paths,
    Versions,
    Contracts,
    Schemas,
    Css,
    Behaviour,
    CrossReferences,
    Coverage,
}

/// Each gate's name, and what its failure makes of the CID.
const GATES: [(&str, Status); 8] = [
    ("paths", Status::Invalid),
    ("versions", Status::Degraded),
    ("contracts", Status::Invalid),
    ("schemas", Status::Degraded),
    ("css", Status::Degraded),
    ("behaviour", Status::Invalid),
    ("cross-references", Status::Invalid),
    ("coverage", Status::Degraded),
];

/// What one gate has counted and found.
#[derive(Default)]
pub(super) struct Tally {
    /// How many claims were checked from the bytes of the source alone.
    pub against_source: usize,
    /// How many claims were compared with an analysis.
    pub rederived: usize,
    pub not_checked: usize,
    failures: Vec<String>,
    warnings: Vec<String>,
    notes: Vec<String>,
}

impl Tally {
    pub fn fail(&mut self, message: String) {
        self.failures.push(message);
    }

    /// A warning makes the CID DEGRADED.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.warnings.push(message.into());
    }

    pub fn note(&mut self, message: impl Into<String>) {
        self.notes.push(message.into());
    }

    /// Counts a claim that the bytes of the source alone decide, and fails it unless it `holds`.
    pub fn check(&mut self, holds: bool, message: impl FnOnce() -> String) {
        self.against_source += 1;
        if !holds {
            self.fail(message());
        }
    }

    /// Counts a claim that takes an analysis to decide, and fails it unless it `holds`.
    pub fn compare(&mut self, holds: bool, message: impl FnOnce() -> String) {
        self.rederived += 1;
        if !holds {
            self.fail(message());
        }
    }

    /// The result of the gate with this number, which counts from 1.
    fn into_gate(self, number: u8, name: &str, on_failure: Status) -> Gate {
        let checked = self.against_source + self.rederived;
        let status = if !self.failures.is_empty() {
            GateStatus::Fail
        } else if checked == 0 {
            GateStatus::Unverifiable
        } else if self.warnings.is_empty() {
            GateStatus::Pass
        } else {
            GateStatus::Warn
        };
        let effect = if !self.failures.is_empty() {
            on_failure
        } else if self.warnings.is_empty() {
            Status::Valid
        } else {
            Status::Degraded
        };
        // A message may repeat what someone typed into the CID.
        let messages = self
            .failures
            .iter()
            .chain(&self.warnings)
            .chain(&self.notes);
        let details = messages
            .map(|message| redact::clean(message).replace('\n', " "))
            .collect();
        Gate {
            gate: number,
            name: name.to_owned(),
            status,
            checked,
            against_source: self.against_source,
            rederived: self.rederived,
            not_checked: self.not_checked,
            effect,
            details,
        }
    }
}

#[derive(Default)]
pub(super) struct Tallies {
    gates: [Tally; GATES.len()],
    stale: BTreeSet<String>,
}

impl Index<GateId> for Tallies {
    type Output = Tally;

    fn index(&self, id: GateId) -> &Tally {
        &self.gates[id as usize]
    }
}

impl IndexMut<GateId> for Tallies {
    fn index_mut(&mut self, id: GateId) -> &mut Tally {
        &mut self.gates[id as usize]
    }
}

impl Tallies {
    /// Records that a file of the CID has been overtaken by the source.
    pub fn stale(&mut self, document: &str) {
        self.stale.insert(document.to_owned());
    }

    /// Forgets what the other gates found.
    pub fn keep_only(&mut self, kept: &[GateId], note: &str) {
        for (index, tally) in self.gates.iter_mut().enumerate() {
            if !kept.iter().any(|id| *id as usize == index) {
                *tally = Tally::default();
                tally.note(note);
            }
        }
    }

    pub fn merge(mut self, mut other: Self) -> Self {
        for (all, more) in self.gates.iter_mut().zip(other.gates) {
            all.against_source += more.against_source;
            all.rederived += more.rederived;
            all.not_checked += more.not_checked;
            all.failures.extend(more.failures);
            all.warnings.extend(more.warnings);
            all.notes.extend(more.notes);
        }
        self.stale.append(&mut other.stale);
        self
    }

    /// Returns the result of each gate, and the names of the stale documents.
    pub fn finish(self) -> (Vec<Gate>, Vec<String>) {
        let mut gates = Vec::new();
        for (number, (tally, (name, on_failure))) in (1..).zip(self.gates.into_iter().zip(GATES)) {
            gates.push(tally.into_gate(number, name, on_failure));
        }
        (gates, self.stale.into_iter().collect())
    }
}
