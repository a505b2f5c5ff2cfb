//! Runs each `cases/<name>.txtar`. Before its first file a case has `#` comments, and one line for each row of its
//! ledger: `file:line kind evidence name`. All else in the case must be spared.

use std::fs;
use std::sync::Arc;

use coderec_graph::{Calls, Graph, Modules};
use coderec_history::Log;
use coderec_mechanisms::{Inputs, Ledger, Options};
use coderec_source::MemoryTree;
use coderec_wiring::{Units, Wiring};

fn rows(archive: &str) -> Vec<String> {
    let graph = &Graph::build(Arc::new(MemoryTree::from_txtar(archive)), None, &());
    let (modules, mut calls, units) = (&Modules::draw(graph), Calls::of(graph), &Units::new(&graph.project));
    let (wiring, log) = (&Wiring::of(graph, &mut calls, units), &Log::of(Vec::new()));
    let layers = coderec_findings::Inputs { graph, modules, calls: &calls, wiring, units, log };
    let mut all = Ledger::of(Inputs { layers, findings: &[], tracer: None }, &Options::default()).mechanisms;
    all.sort_by_key(|it| it.anchors[0].clone());
    let row = |it: &coderec_mechanisms::Mechanism| {
        format!("{}:{} {} {:?} {}", it.anchors[0].file, it.anchors[0].line, it.kind, it.evidence, it.name)
    };
    all.iter().map(row).collect()
}

#[test]
fn each_case_has_the_rows_that_it_expects() {
    let mut faults = Vec::new();
    for file in fs::read_dir("tests/cases").unwrap().map(|it| it.unwrap().path()) {
        let archive = fs::read_to_string(&file).unwrap();
        let header = archive.lines().take_while(|it| !it.starts_with("-- "));
        let (expected, found) = (header.filter(|it| !it.starts_with('#')).collect::<Vec<_>>(), rows(&archive));
        if expected != found || found.is_empty() {
            faults.push(format!("== {}\n{}", file.display(), found.join("\n")));
        }
    }
    assert!(faults.is_empty(), "these cases have other rows:\n{}", faults.join("\n"));
}
