//! Runs the gates and adds up what they find.

mod contracts;
mod cross_references;
mod paths;
mod quotations;
mod secrets;
mod statements;
mod tally;
mod versions;

use std::collections::BTreeSet;

use coderec_source::Tree;
use rayon::prelude::*;

use self::tally::{Id, Tallies};
use crate::documents::Page;
use crate::sources::Sources;
use crate::{Analysis, Documents, Verification};

struct Context<'a> {
    cid: &'a Documents,
    sources: Sources<'a>,
    analysis: &'a dyn Analysis,
    /// The files that were changed, added or removed since the CID was written.
    changed: BTreeSet<String>,
}

/// The checks that look at one page at a time.
const PAGE_CHECKS: [fn(&Context, &Page, &mut Tallies); 6] = [
    paths::check_page,
    quotations::check_page,
    contracts::check_page,
    secrets::check_page,
    cross_references::check_page,
    statements::check_page,
];

/// The checks that look at the whole.
const CHECKS: [fn(&Context, &mut Tallies); 6] =
    [paths::check, versions::check, contracts::check, secrets::check, cross_references::check, statements::check];

/// Checks every claim of `cid`. The result is not yet settled: see [`Verification::settle`].
pub fn run(cid: &Documents, tree: &dyn Tree, analysis: &dyn Analysis) -> Verification {
    let (now, then) = (analysis.digests(), cid.digests.as_ref());
    let differing = then
        .into_iter()
        .flat_map(|then| then.keys().chain(now.keys()).filter(|file| then.get(*file) != now.get(*file)));
    let context = Context { cid, sources: Sources::new(tree), analysis, changed: differing.cloned().collect() };
    let of_page = |(_, page)| {
        let mut tallies = Tallies::default();
        PAGE_CHECKS.iter().for_each(|check| check(&context, page, &mut tallies));
        tallies
    };
    let mut tallies = cid.pages.par_iter().map(of_page).reduce(Tallies::default, Tallies::merge);
    CHECKS.iter().for_each(|check| check(&context, &mut tallies));
    for id in [Id::Css, Id::Behaviour] {
        tallies[id].note("Did not run: this version of coderec extracts nothing for it to check.");
    }
    let (gates, stale_documents) = tallies.finish();
    let changed_files = if stale_documents.is_empty() { Vec::new() } else { context.changed.into_iter().collect() };
    let gate_status = gates.iter().map(|gate| gate.effect).max().unwrap_or_default();
    Verification { status: gate_status, gate_status, stale_reason: None, stale_documents, changed_files, gates }
}

impl Context<'_> {
    /// Records a claim that is true at another place in `file`. If the file has not changed, it was never true.
    fn moved(&self, tallies: &mut Tallies, id: Id, page: &str, file: &str, message: String) {
        if self.changed.contains(file) {
            tallies[id].note(message);
            tallies.stale(page);
        } else {
            tallies[id].fail(message);
        }
    }
}
