//! What the analysis leaves out.
//!
//! A *witness* is a place that shows, with no help from a pack, that a system has an endpoint, a
//! setting or a job. Each surface has a function that lists its witnesses and says which of them
//! were explained. [`compare`] makes gaps of the rest. To add a surface, give it such a function
//! and a line in [`SURVEYS`].

mod code;
mod compare;
mod endpoints;
mod jobs;
mod libraries;
mod model;
mod reason;
mod selection;
mod settings;
mod system;

use coderec_packs::{Protocol, Surface};
use coderec_source::Anchor;

pub use self::model::{AcceptedGap, Coverage, CoverageGap, CoverageStatus, WitnessKind};
use self::system::System;
use crate::Facts;

const SURVEYS: [for<'g> fn(&System<'g>) -> Survey<'g>; 3] =
    [endpoints::survey, settings::survey, jobs::survey];

/// What was found of one surface, and what should have been.
struct Survey<'g> {
    surface: Surface,
    /// The protocol and the file of each thing that was found.
    found: Vec<(Option<Protocol>, &'g str)>,
    witnesses: Vec<Witness>,
}

struct Witness {
    kind: WitnessKind,
    protocol: Option<Protocol>,
    anchor: Anchor,
    framework: Option<String>,
    /// The pack, where that is known without the framework.
    pack: Option<String>,
    is_explained: bool,
    /// Whether it may well be something else, so that it cannot make the coverage partial.
    is_doubtful: bool,
    /// Whether it says so little that any other gap of its package makes it needless.
    is_last_resort: bool,
}

impl Witness {
    fn new(kind: WitnessKind, anchor: Anchor, is_explained: bool) -> Self {
        Self {
            kind,
            protocol: None,
            anchor,
            framework: None,
            pack: None,
            is_explained,
            is_doubtful: false,
            is_last_resort: false,
        }
    }

    fn of_protocol(self, protocol: Protocol) -> Self {
        Self {
            protocol: Some(protocol),
            ..self
        }
    }
}

impl Coverage {
    pub(crate) fn of(facts: Facts) -> Self {
        let system = System::of(facts);
        let mut coverage = Self::default();
        // A framework's own source is full of what its users write, and serves nothing.
        if system.is_framework() {
            return coverage;
        }
        for survey in SURVEYS {
            compare::add_gaps(&system, survey(&system), &mut coverage);
        }
        if !coverage.gaps.is_empty() {
            coverage.status = CoverageStatus::Partial;
        }
        coverage
    }
}
