//! Makes gaps of the witnesses that nothing explains, and says which of them are plain.

use std::collections::BTreeMap;

use coderec_packs::{Protocol, Surface};
use coderec_source::redact;
use rustc_hash::FxHashMap;

use super::system::System;
use super::{AcceptedGap, Coverage, CoverageGap, Survey, Witness, WitnessKind, libraries, reason};

/// A package is plainly missed if over this share of its witnesses and findings is not explained.
/// One witness may stand for several endpoints, so it is half of the tenth that a reader could bear.
const MAX_MISSED_PERCENT: usize = 5;
/// Fewer places do not show that nothing of their framework was found, so that is said as well.
const MIN_TELLING_PLACES: usize = 3;
/// A gap lists no more of its witnesses.
const MAX_ANCHORS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Plain,
    Minor,
    /// By the entry of the config at this position.
    Accepted(usize),
}

/// How much of one protocol was found in one package, and how much was not.
#[derive(Default)]
struct Tally {
    found: usize,
    missed: usize,
}

impl WitnessKind {
    /// Whether a witness stands for one thing. The others stand for an unknown number.
    pub(super) fn is_countable(self) -> bool {
        !matches!(self, Self::Framework | Self::Listener)
    }
}

pub(super) fn add_gaps(system: &System, survey: Survey, coverage: &mut Coverage) {
    coverage.witnesses += survey.witnesses.len();
    let acceptances = &system.facts.graph.policy.acceptances;
    let acceptance_of = |witness: &Witness| {
        let framework = witness.framework.as_deref();
        let mut all = acceptances.iter();
        all.position(|entry| entry.is_for(survey.surface, &witness.anchor.file, framework))
    };
    let mut missed: Vec<&Witness> = survey.witnesses.iter().collect();
    missed.retain(|witness| !witness.is_explained);
    missed.sort_by_key(|witness| &witness.anchor);

    let mut tallies: FxHashMap<(&str, Option<Protocol>), Tally> = FxHashMap::default();
    for (protocol, file) in &survey.found {
        let key = (system.home(file), *protocol);
        tallies.entry(key).or_default().found += 1;
    }
    let key_of = |witness: &Witness| (system.home(&witness.anchor.file), witness.protocol);
    for witness in &missed {
        let tally = tallies.entry(key_of(witness)).or_default();
        if !witness.is_doubtful && acceptance_of(witness).is_none() {
            tally.missed += 1;
        }
    }

    let standing_of = |witness: &Witness| {
        let Tally { found, missed } = tallies[&key_of(witness)];
        let is_much = missed * 100 > (found + missed) * MAX_MISSED_PERCENT;
        match acceptance_of(witness) {
            Some(position) => Standing::Accepted(position),
            None if witness.is_doubtful => Standing::Minor,
            None if is_much || !witness.kind.is_countable() => Standing::Plain,
            None => Standing::Minor,
        }
    };
    let mut reported = missed.clone();
    reported.retain(|witness| standing_of(witness) != Standing::Minor);

    let mut groups: BTreeMap<_, Vec<&Witness>> = BTreeMap::new();
    for witness in missed {
        if is_needless(system, witness, &reported) {
            continue;
        }
        let standing = standing_of(witness);
        let source = (&witness.framework, &witness.pack);
        let key = (witness.protocol, witness.kind, source, standing);
        groups.entry(key).or_default().push(witness);
    }

    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, witnesses)| std::cmp::Reverse(witnesses.len()));
    for ((protocol, _, _, standing), witnesses) in groups {
        let found = survey.found.iter().filter(|found| found.0 == protocol);
        let gap = gap(system, survey.surface, found.count(), &witnesses);
        match standing {
            Standing::Plain => coverage.gaps.push(gap),
            Standing::Minor => coverage.minor.push(gap),
            Standing::Accepted(position) => coverage.accepted.push(AcceptedGap {
                gap,
                reason: redact::clean(&acceptances[position].reason).replace('\n', " "),
            }),
        }
    }
}

/// Whether `witness` says only that something is missed, and others of `reported` say what.
fn is_needless(system: &System, witness: &Witness, reported: &[&Witness]) -> bool {
    if witness.kind.is_countable() {
        return false;
    }
    let home = system.home(&witness.anchor.file);
    // A compiled program often opens its port in another package than has its routes.
    if witness.kind == WitnessKind::Listener {
        let is_compiled = system.is_compiled(&witness.anchor.file);
        let mut others = reported
            .iter()
            .filter(|other| other.kind != WitnessKind::Listener);
        return others.any(|other| {
            system.home(&other.anchor.file) == home
                || is_compiled && system.is_compiled(&other.anchor.file)
        });
    }
    let mut others = reported
        .iter()
        .filter(|other| !other.is_last_resort && other.kind != WitnessKind::Listener);
    let is_near = |other: &Witness| system.home(&other.anchor.file) == home;
    if witness.is_last_resort && others.any(|other| is_near(other)) {
        return true;
    }
    let places = reported.iter().filter(|other| {
        other.kind.is_countable() && other.framework == witness.framework && is_near(other)
    });
    places.count() >= MIN_TELLING_PLACES
}

/// The gap of `witnesses`, which have one kind, protocol and framework. There is at least one.
fn gap(system: &System, surface: Surface, found: usize, witnesses: &[&Witness]) -> CoverageGap {
    let first = witnesses[0];
    let pack = match (&first.pack, &first.framework) {
        (None, Some(framework)) if surface == Surface::Endpoints => {
            libraries::pack_for(system, framework)
        }
        (pack, _) => pack.clone(),
    };
    let listed = witnesses.iter().take(MAX_ANCHORS);
    let mut gap = CoverageGap {
        surface,
        protocol: first.protocol,
        kind: first.kind,
        reason: String::new(),
        found,
        expected: found + witnesses.len(),
        anchors: listed.map(|witness| witness.anchor.clone()).collect(),
        framework: first.framework.clone(),
        pack,
    };
    let mut applied = system.facts.graph.frameworks.iter();
    let is_applied = applied.any(|framework| Some(&framework.pack.name) == gap.pack.as_ref());
    gap.reason = reason::of(&gap, witnesses.len(), is_applied);
    gap
}
