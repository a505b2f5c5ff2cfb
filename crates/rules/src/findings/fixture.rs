//! A repository in one string, for tests.

use std::sync::Arc;

use coderec_semantic::{Graph, Modules};
use coderec_source::MemoryTree;

use crate::findings::{Finding, Verdict};

pub fn analyse(archive: &str) -> (Graph, Modules) {
    let graph = Graph::build(Arc::new(MemoryTree::from_txtar(archive)), None, &());
    let modules = Modules::draw(&graph);
    (graph, modules)
}

pub fn found(rule: &str, archive: &str) -> Vec<Finding> {
    let (graph, modules) = analyse(archive);
    crate::findings::findings(&graph, &modules)
        .into_iter()
        .filter(|finding| finding.rule == rule)
        .collect()
}

pub fn verdicts(rule: &str, archive: &str) -> Vec<Verdict> {
    found(rule, archive)
        .iter()
        .map(|finding| finding.verdict)
        .collect()
}

/// Gives `test` the facts of the repository in `archive`.
pub fn with_facts(archive: &str, test: impl FnOnce(coderec_facts::Facts)) {
    let (graph, modules) = analyse(archive);
    let mut calls = coderec_semantic::Calls::of(&graph);
    let units = coderec_facts::Units::new(&graph.project);
    let wiring = coderec_facts::Wiring::of(&graph, &mut calls, &units);
    test(coderec_facts::Facts {
        graph: &graph,
        modules: &modules,
        calls: &calls,
        wiring: &wiring,
        units: &units,
        log: &Default::default(),
    });
}
