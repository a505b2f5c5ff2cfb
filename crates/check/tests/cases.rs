//! Each file under `cases` is a small repository. A line that ends in `<<gate` must fail that gate, one that ends in
//! `<<gate:warn` must warn, and no other line may do either.

mod marks;

use std::collections::BTreeSet;
use std::sync::Arc;

use coderec_check::{Context, GATES, Level};
use coderec_graph::Graph;
use coderec_source::MemoryTree;

#[test]
fn each_case_fails_where_it_is_marked() {
    let mut differences = Vec::new();
    for (archive, marks) in marks::cases() {
        let wanted: BTreeSet<String> = marks.iter().map(|(file, line, mark)| format!("{file}:{line} {mark}")).collect();
        let (graph, log) = (Graph::build(Arc::new(MemoryTree::from_txtar(&archive)), None, &()), Default::default());
        let (context, mut found) = (Context::of(&graph, &log), BTreeSet::new());
        for (gate, it) in
            GATES.iter().flat_map(|gate| gate.run(&context).findings.into_iter().map(|it| (gate.name, it)))
        {
            let mark = format!("{}:{} {gate}{}", it.file, it.line, if it.level == Level::Warn { ":warn" } else { "" });
            differences.extend((!wanted.contains(&mark)).then(|| format!("surplus {mark}: {}", it.message)));
            found.insert(mark);
        }
        differences.extend(wanted.difference(&found).map(|it| format!("missing {it}")));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
