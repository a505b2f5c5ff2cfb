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

/// The shortest run of steps from `start` to `goal`. `steps` gives each way on from a node, and
/// where it leads.
pub(crate) fn shortest_path<N: Copy + Eq + Hash, S: Copy, I: Iterator<Item = (S, N)>>(
    start: N,
    goal: N,
    steps: impl Fn(N) -> I,
) -> Option<Vec<S>> {
    let mut reached: FxHashMap<N, (S, N)> = FxHashMap::default();
    let mut waiting = VecDeque::from([start]);
    while !reached.contains_key(&goal) {
        let node = waiting.pop_front()?;
        for (step, next) in steps(node).filter(|(_, next)| *next != start) {
            reached.entry(next).or_insert_with(|| {
                waiting.push_back(next);
                (step, node)
            });
        }
    }
    let mut path: Vec<S> =
        std::iter::successors(reached.get(&goal), |(_, before)| reached.get(before))
            .map(|(step, _)| *step)
            .collect();
    path.reverse();
    Some(path)
}
