//! The counts and messages of each gate.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use coderec_source::redact;

use crate::{Gate, GateStatus, Status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Id {
    Paths,
    Versions,
    Contracts,
    Schemas,
    Css,
    Behaviour,
    CrossReferences,
}

/// Each gate's name, and what its failure makes of the CID.
const GATES: [(&str, Status); 7] = [
    ("paths", Status::Invalid),
    ("versions", Status::Degraded),
    ("contracts", Status::Invalid),
    ("schemas", Status::Degraded),
    ("css", Status::Degraded),
    ("behaviour", Status::Invalid),
    ("cross-references", Status::Invalid),
];

#[derive(Default)]
pub(super) struct Tally {
    pub against_source: usize,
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

    /// Counts a claim that bytes alone decide, and fails it unless it `holds`.
    pub fn check(&mut self, holds: bool, message: impl FnOnce() -> String) {
        self.against_source += 1;
        self.failures.extend((!holds).then(message));
    }

    /// The same for a claim that takes an analysis.
    pub fn compare(&mut self, holds: bool, message: impl FnOnce() -> String) {
        self.rederived += 1;
        self.failures.extend((!holds).then(message));
    }
}

#[derive(Default)]
pub(super) struct Tallies {
    gates: [Tally; 7],
    stale: BTreeSet<String>,
}

impl Index<Id> for Tallies {
    type Output = Tally;

    fn index(&self, id: Id) -> &Tally {
        &self.gates[id as usize]
    }
}

impl IndexMut<Id> for Tallies {
    fn index_mut(&mut self, id: Id) -> &mut Tally {
        &mut self.gates[id as usize]
    }
}

impl Tallies {
    /// Records that a file of the CID has been overtaken by the source.
    pub fn stale(&mut self, document: &str) {
        self.stale.insert(document.to_owned());
    }

    /// Forgets what the other gates found.
    pub fn keep_only(&mut self, kept: Id, note: &str) {
        for (_, tally) in self
            .gates
            .iter_mut()
            .enumerate()
            .filter(|(at, _)| *at != kept as usize)
        {
            *tally = Tally {
                notes: vec![note.to_owned()],
                ..Tally::default()
            };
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

    /// The gates, and the stale documents.
    pub fn finish(self) -> (Vec<Gate>, Vec<String>) {
        let gate = |(gate, (tally, (name, on_failure))): (u8, (Tally, (&str, Status)))| {
            let Tally {
                against_source,
                rederived,
                not_checked,
                failures,
                warnings,
                notes,
            } = tally;
            let checked = against_source + rederived;
            let warned = if warnings.is_empty() {
                Status::Valid
            } else {
                Status::Degraded
            };
            let (status, effect) = match (failures.is_empty(), checked, warned) {
                (false, ..) => (GateStatus::Fail, on_failure),
                (_, 0, _) => (GateStatus::Unverifiable, warned),
                (_, _, Status::Valid) => (GateStatus::Pass, warned),
                _ => (GateStatus::Warn, warned),
            };
            // A message may repeat what someone typed into the CID.
            let details = failures
                .iter()
                .chain(&warnings)
                .chain(&notes)
                .map(|it| redact::clean(it).replace('\n', " "))
                .collect();
            Gate {
                gate,
                name: name.to_owned(),
                status,
                checked,
                against_source,
                rederived,
                not_checked,
                effect,
                details,
            }
        };
        (
            (1..)
                .zip(self.gates.into_iter().zip(GATES))
                .map(gate)
                .collect(),
            self.stale.into_iter().collect(),
        )
    }
}
