//! The gaps of a case, and the gaps that its routes must leave when their packs are switched off.

use std::collections::BTreeSet;

use coderec_facts::{CoverageGap, Facts, WitnessKind};
use coderec_packs::{Protocol, Surface};
use libtest_mimic::Failed;

use crate::analysis::{analyse, analyse_without};
use crate::fixture::{Fixture, Row};

/// `kind framework` at each witness that is not explained, after `minor` or `accepted` if it is no
/// plain gap.
pub fn rows(fixture: &Fixture) -> Vec<Row> {
    let coverage = analyse(fixture, |facts| facts.coverage().clone());
    let plain = coverage.gaps.iter().map(|gap| ("", gap));
    let minor = coverage.minor.iter().map(|gap| ("minor ", gap));
    let accepted = coverage
        .accepted
        .iter()
        .map(|entry| ("accepted ", &entry.gap));
    let mut rows = Vec::new();
    for (standing, gap) in plain.chain(minor).chain(accepted) {
        let mut text = format!("{standing}{:?}", gap.kind);
        if let Some(framework) = &gap.framework {
            text += &format!(" {framework}");
        }
        if let Some(pack) = &gap.pack {
            text += &format!(" (pack {pack})");
        }
        for anchor in &gap.anchors {
            rows.push(Row::at(&anchor.file, anchor.line, text.clone()));
        }
    }
    rows
}

/// With all packs, a case of routes has no gap but that of its computed paths. Without a pack that
/// gives it endpoints, it has one.
pub fn each_pack_is_missed(fixture: &Fixture) -> Result<(), Failed> {
    let (packs, total, gaps) = analyse(fixture, |facts| {
        let packs = facts
            .graph
            .frameworks
            .iter()
            .map(|framework| &framework.pack);
        let routing = packs
            .filter(|pack| pack.finds_endpoints() && !UNWITNESSED.contains(&pack.name.as_str()));
        let names: BTreeSet<String> = routing.map(|pack| pack.name.clone()).collect();
        (names, served(facts), missed(facts))
    });
    if total == 0 {
        return Ok(());
    }
    // A case may show on purpose what a pack does not follow.
    let is_meant = !fixture.setup("partial").is_empty();
    let mut faults: Vec<String> = Vec::new();
    match gaps.first() {
        Some(gap) if !is_meant => {
            faults.push(format!("with all packs: {} {:?}", gap.reason, gap.anchors))
        }
        None if is_meant => faults.push("it says `partial`, but has no gap".to_owned()),
        _ => {}
    }
    for pack in packs {
        let (left, gaps) = analyse_without(fixture, Some(&pack), |facts| {
            (
                served(facts),
                facts.coverage().is_partial(Surface::Endpoints),
            )
        });
        if left * 100 < total * MIN_FOUND_PERCENT && !gaps {
            faults.push(format!(
                "without {pack}: {left} of {total} endpoints are found, and there is no gap"
            ));
        }
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults.join("\n").into())
    }
}

/// Every application of Rails or Laravel has these libraries and their base classes, whether or not it
/// has a job or a channel, so nothing shows that one was missed.
const UNWITNESSED: [&str; 3] = ["action-cable", "php-queues", "ruby-queues"];

/// Either this share of the endpoints is found, or a gap is reported.
const MIN_FOUND_PERCENT: usize = 90;

/// How many endpoints a server has. A tool's commands and a browser's pages make no gaps.
fn served(facts: Facts) -> usize {
    let routes = facts.wiring.routes.all();
    let served = routes.filter(|route| !matches!(route.protocol, Protocol::Cli | Protocol::Page));
    served.count()
}

fn missed(facts: Facts) -> Vec<CoverageGap> {
    let mut gaps = facts.coverage().gaps.clone();
    gaps.retain(|gap| gap.surface == Surface::Endpoints && gap.kind != WitnessKind::ComputedPath);
    gaps
}
