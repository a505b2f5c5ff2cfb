//! Runs the rules, and takes their findings through exemptions, grouping and ranking.

use coderec_facts::{Facts, Units, Wiring};
use coderec_semantic::{Calls, FileId, Graph, Modules};
use coderec_source::history::Log;
use rayon::prelude::*;

use crate::findings::context::Context;
use crate::findings::finish::finish;
use crate::findings::{Finding, Tracking, exemptions, ids, rank};
use crate::{RULES, Rule, runner};

/// Every finding that needs no history, the one of most consequence first.
pub fn findings(graph: &Graph, modules: &Modules) -> Vec<Finding> {
    let mut calls = Calls::of(graph);
    let units = Units::new(&graph.project);
    let wiring = Wiring::of(graph, &mut calls, &units);
    examine(Facts {
        graph,
        modules,
        calls: &calls,
        wiring: &wiring,
        units: &units,
        log: &Log::default(),
    })
}

/// Every finding, the one of most consequence first.
pub fn examine(facts: Facts) -> Vec<Finding> {
    examine_part(facts, |_| true)
}

/// The same for a tree that may be only a part of its repository. A finding that claims that
/// something is nowhere is kept only if it `holds` in the whole.
pub fn examine_part(facts: Facts, mut holds: impl FnMut(&Finding) -> bool) -> Vec<Finding> {
    let context = Context::of(facts);
    let mut findings = run_rules(&context);
    // An exemption may name a finding by its id, so the ids are settled first.
    ids::disambiguate(&mut findings);

    let mut idle_exemptions: Vec<Finding> = exemptions::apply(&context, &mut findings)
        .into_iter()
        .filter_map(|diagnostic| finish(&context, &exemptions::RULE, diagnostic))
        .collect();
    ids::disambiguate(&mut idle_exemptions);
    findings.extend(idle_exemptions);

    if facts.project().listing().is_partial() {
        findings.retain(|finding| !claims_absence(finding) || holds(finding));
    }
    Tracking::clear_shared_digests(findings.iter_mut().map(|finding| &mut finding.tracking));
    ids::settle_groups(&mut findings);
    rank::sort(&mut findings);
    findings
}

fn run_rules(context: &Context) -> Vec<Finding> {
    let rules: Vec<&Rule> = RULES.iter().filter(|rule| rule.kind().is_some()).collect();
    let files = context.project().files();
    let core_files: Vec<FileId> = files
        .filter(|(_, file)| file.is_core())
        .map(|(id, _)| id)
        .collect();
    let (of_repository, of_files) = rayon::join(
        || runner::on_repository(context, &rules),
        || runner::on_files(&context.repo, &core_files, &rules),
    );
    of_repository
        .into_par_iter()
        .chain(of_files)
        .filter_map(|(rule, diagnostic)| finish(context, rule, diagnostic))
        .collect()
}

fn claims_absence(finding: &Finding) -> bool {
    Rule::named(&finding.rule).is_some_and(|rule| rule.kind().is_some() && rule.claims_absence)
}
