//! Cycles and paths in a graph of any nodes.

use std::collections::VecDeque;
use std::hash::Hash;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Each set of nodes that all reach each other, sorted.
pub(crate) fn cycles<N: Copy + Ord + Hash>(edges: impl Iterator<Item = (N, N)>) -> Vec<Vec<N>> {
    let graph: DiGraphMap<N, (), FxBuildHasher> = edges.collect();
    let mut cycles: Vec<Vec<N>> = kosaraju_scc(&graph)
        .into_iter()
        .filter(|nodes| nodes.len() > 1)
        .collect();
    for nodes in cycles.iter_mut() {
        nodes.sort_unstable();
    }
    cycles
}

/// The shortest run of steps from `start` to `goal`. `steps` gives each step that leaves a node,
/// with the node that it leads to.
pub(crate) fn shortest_path<N: Copy + Eq + Hash, S: Copy, I: Iterator<Item = (S, N)>>(
    start: N,
    goal: N,
    steps: impl Fn(N) -> I,
) -> Option<Vec<S>> {
    let mut reached_by: FxHashMap<N, (S, N)> = FxHashMap::default();
    let mut queue = VecDeque::from([start]);
    while !reached_by.contains_key(&goal) {
        let node = queue.pop_front()?;
        for (step, next) in steps(node) {
            if next != start && !reached_by.contains_key(&next) {
                reached_by.insert(next, (step, node));
                queue.push_back(next);
            }
        }
    }
    let mut path = Vec::new();
    let mut node = goal;
    while let Some(&(step, previous)) = reached_by.get(&node) {
        path.push(step);
        node = previous;
    }
    path.reverse();
    Some(path)
}
