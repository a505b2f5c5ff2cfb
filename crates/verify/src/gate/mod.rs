//! Runs the gates and adds up what they find.

mod behaviour;
mod contracts;
mod coverage;
mod cross_references;
mod excerpts;
mod paths;
mod quotations;
mod secrets;
mod statements;
mod tally;
mod tokens;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use coderec_source::Tree;
use rayon::prelude::*;

use self::tally::{GateId, Tallies};
use crate::documents::Page;
use crate::sources::Sources;
use crate::{Analysis, Documents, ModuleFacts, Verification};

/// What every check reads.
struct Context<'a> {
    cid: &'a Documents,
    sources: Sources<'a>,
    analysis: &'a dyn Analysis,
    /// The files that were changed, added or removed since the CID was written.
    changed: BTreeSet<String>,
    /// The modules of the source as it is now, by their paths.
    modules: BTreeMap<String, ModuleFacts>,
}

/// The checks that look at one page at a time.
const PAGE_CHECKS: [fn(&Context, &Page, &mut Tallies); 9] = [
    paths::check_page,
    excerpts::check_page,
    tokens::check_page,
    behaviour::check_page,
    quotations::check_page,
    contracts::check_page,
    secrets::check_page,
    cross_references::check_page,
    statements::check_page,
];

/// The checks that look at the whole.
const CHECKS: [fn(&Context, &mut Tallies); 7] = [
    paths::check,
    versions::check,
    contracts::check,
    secrets::check,
    cross_references::check,
    statements::check,
    coverage::check,
];

/// Checks every claim of `cid`. The result is not yet settled: see [`Verification::settle`].
pub fn run(cid: &Documents, tree: &dyn Tree, analysis: &dyn Analysis) -> Verification {
    let now = analysis.digests();
    let then = cid.digests.as_ref();
    let differing = then.into_iter().flat_map(|then| {
        then.keys()
            .chain(now.keys())
            .filter(|file| then.get(*file) != now.get(*file))
    });
    let modules = analysis
        .modules()
        .into_iter()
        .map(|module| (module.path.clone(), module))
        .collect();
    let context = Context {
        cid,
        sources: Sources::new(tree),
        analysis,
        modules,
        changed: differing.cloned().collect(),
    };
    let of_page = |(_, page)| {
        let mut tallies = Tallies::default();
        for check in PAGE_CHECKS.iter() {
            check(&context, page, &mut tallies);
        }
        tallies
    };
    let mut tallies = cid
        .pages
        .par_iter()
        .map(of_page)
        .reduce(Tallies::default, Tallies::merge);
    for check in CHECKS.iter() {
        check(&context, &mut tallies);
    }
    for card in cid.stale.iter() {
        tallies.stale(card);
    }
    if cid.json["metadata"]["extent"]["map_only"] == true {
        // The map has the totals, so it can leave out as much as a whole CID.
        tallies.keep_only(
            &[GateId::Paths, GateId::Coverage],
            "Not run: the CID is the system map alone.",
        );
    }
    let (gates, stale_documents) = tallies.finish();
    let mut changed_files = Vec::new();
    if !stale_documents.is_empty() {
        // The entry `--search` stands for a search of the whole tree, and is no file.
        changed_files.extend(
            context
                .changed
                .into_iter()
                .filter(|file| file != "--search"),
        );
    }
    let gate_status = gates
        .iter()
        .map(|gate| gate.effect)
        .max()
        .unwrap_or_default();
    Verification {
        status: gate_status,
        gate_status,
        stale_reason: None,
        stale_documents,
        changed_files,
        changed_claims: Vec::new(),
        gates,
    }
}

impl Context<'_> {
    /// Whether a claim about `file` can be compared with the analysis. If another build wrote the
    /// CID, the two may differ though nothing is wrong, so only changed files are compared.
    fn can_compare(&self, file: &str) -> bool {
        self.analysis.documents().is_some() || self.changed.contains(file)
    }

    /// Records a claim that is true at another place in `file`. If the file has changed, the page
    /// is only stale. If it has not, the claim was never true, and the gate fails.
    fn moved(&self, tallies: &mut Tallies, id: GateId, page: &str, file: &str, message: String) {
        if self.changed.contains(file) {
            tallies[id].note(message);
            tallies.stale(page);
        } else {
            tallies[id].fail(message);
        }
    }
}
