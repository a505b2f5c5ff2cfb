//! Each file under `cases` is a small repository. A line that ends in `<<rule` must have that finding, and no other line
//! may have any. `<<rule:low` says that it is low, and `<<rule:candidate` or a verdict says what else becomes of it.

#[path = "../../check/tests/marks/mod.rs"]
mod marks;

use std::collections::BTreeSet;
use std::sync::Arc;

use coderec_findings::{Inputs, Severity};
use coderec_graph::{Calls, Graph, Modules};
use coderec_hunt::{RULES, Request};
use coderec_source::MemoryTree;
use coderec_wiring::{Units, Wiring};

fn found(archive: &str) -> BTreeSet<String> {
    let graph = Graph::build(Arc::new(MemoryTree::from_txtar(archive)), None, &());
    assert_eq!(graph.project.gaps(), []);
    let (mut calls, units, modules) = (Calls::of(&graph), Units::new(&graph.project), Modules::draw(&graph));
    let wiring = Wiring::of(&graph, &mut calls, &units);
    let inputs = Inputs {
        graph: &graph,
        modules: &modules,
        calls: &calls,
        wiring: &wiring,
        units: &units,
        log: &Default::default(),
    };
    // Nothing uses the functions of a case, which would lower every finding.
    let mut coherence = coderec_findings::examine(inputs);
    coherence.retain(|it| it.rule == "unreachable-code");
    let request =
        Request { files: graph.project.files().map(|it| it.0).collect(), coherence: &coherence, ..Request::default() };
    let hunt = coderec_hunt::hunt(inputs, &request, &Default::default(), &());
    let told = |it: &coderec_hunt::Finding| {
        let outcome = match it.is_confirmed() {
            true => if it.severity == Severity::Low { ":low" } else { "" }.to_owned(),
            false => {
                if it.id.is_empty() {
                    ":candidate".to_owned()
                } else {
                    format!(":{:?}", it.verdict).to_lowercase()
                }
            }
        };
        format!("{} {}{outcome}", it.anchor().unwrap(), it.rule)
    };
    hunt.findings.iter().chain(&hunt.candidates).map(told).collect()
}

#[test]
fn each_case_has_the_findings_that_it_marks_and_every_rule_has_a_case() {
    let (mut differences, mut covered) = (Vec::new(), BTreeSet::new());
    for (archive, marks) in marks::cases() {
        let wanted: BTreeSet<String> =
            marks.iter().map(|(file, line, mark)| format!("{file}:L{line} {mark}")).collect();
        covered.extend(marks.iter().map(|it| it.2.split(':').next().unwrap().to_owned()));
        let found = found(&archive);
        differences.extend(wanted.difference(&found).map(|it| format!("missing {it}")));
        differences.extend(found.difference(&wanted).map(|it| format!("surplus {it}")));
    }
    differences.extend(
        RULES
            .iter()
            .filter(|it| !it.is_coherence() && !covered.contains(it.name))
            .map(|it| format!("no case for {}", it.name)),
    );
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
