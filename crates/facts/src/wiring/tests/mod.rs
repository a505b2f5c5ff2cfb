//! Small applications, and all that must be found in them.

mod env;
mod links;
mod routes;
mod running;

use std::sync::Arc;

use coderec_semantic::{Calls, Graph};
use coderec_source::MemoryTree;

use crate::wiring::{Units, Wiring};

fn wire(archive: &str) -> (Graph, Wiring) {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .stack_size(coderec_syntax::STACK_BYTES)
        .build()
        .unwrap();
    pool.install(|| {
        let graph = Graph::build(Arc::new(MemoryTree::from_txtar(archive)), None, &());
        let wiring = Wiring::of(&graph, &mut Calls::of(&graph), &Units::new(&graph.project));
        (graph, wiring)
    })
}

/// Holds `found` against the lines before the first file of `archive`, in any order.
#[track_caller]
fn expect(archive: &str, mut found: Vec<String>) {
    let head = archive.lines().take_while(|line| !line.starts_with("-- "));
    let mut expected: Vec<&str> = head
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    expected.sort_unstable();
    found.sort_unstable();
    assert!(
        found == expected,
        "{}\nfound:\n{}\n",
        archive.lines().find(|line| !line.is_empty()).unwrap(),
        found.join("\n")
    );
}
