//! The part of a graph that lies around a target.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// What leads to the target.
    In,
    /// What the target leads to.
    Out,
    Both,
}

#[derive(Clone, Copy, Debug)]
pub struct Around {
    /// How many edges away from the target.
    pub depth: usize,
    pub direction: Direction,
}

impl Around {
    /// Keeps the edges on paths that start or end at a target.
    pub(super) fn narrow<E, N: Eq + Hash>(
        self,
        edges: &mut Vec<E>,
        ends: impl Fn(&E) -> (N, N),
        is_target: impl Fn(&N) -> bool,
    ) {
        let ends: Vec<(N, N)> = edges.iter().map(ends).collect();
        let mut kept = vec![false; ends.len()];
        for way in [Direction::In, Direction::Out]
            .into_iter()
            .filter(|way| [*way, Direction::Both].contains(&self.direction))
        {
            let mut steps: FxHashMap<&N, Vec<(usize, &N)>> = FxHashMap::default();
            for (at, (from, to)) in ends.iter().enumerate() {
                let (near, far) = if way == Direction::Out {
                    (from, to)
                } else {
                    (to, from)
                };
                steps.entry(near).or_default().push((at, far));
            }
            let mut front: FxHashSet<&N> = steps
                .keys()
                .copied()
                .filter(|node| is_target(node))
                .collect();
            for _ in 0..self.depth.min(ends.len()) {
                let taken: Vec<_> = front
                    .drain()
                    .filter_map(|node| steps.remove(node))
                    .flatten()
                    .collect();
                for (at, _) in taken.iter() {
                    kept[*at] = true;
                }
                front.extend(taken.into_iter().map(|(_, far)| far));
            }
        }
        let mut kept = kept.into_iter();
        edges.retain(|_| kept.next().unwrap_or(false));
    }
}
