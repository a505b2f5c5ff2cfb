//! The part of a graph that lies around a target.

use std::hash::Hash;

use rustc_hash::FxHashMap;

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
        let mut is_kept = vec![false; ends.len()];
        if self.direction != Direction::Out {
            let reversed = ends.iter().map(|(from, to)| (to, from));
            self.mark_reached(reversed, &is_target, &mut is_kept);
        }
        if self.direction != Direction::In {
            let forward = ends.iter().map(|(from, to)| (from, to));
            self.mark_reached(forward, &is_target, &mut is_kept);
        }
        let mut is_kept = is_kept.into_iter();
        edges.retain(|_| is_kept.next() == Some(true));
    }

    /// Marks the edges that a breadth-first search from the targets takes within the depth.
    fn mark_reached<'n, N: Eq + Hash + 'n>(
        self,
        edges: impl Iterator<Item = (&'n N, &'n N)>,
        is_target: impl Fn(&N) -> bool,
        is_reached: &mut [bool],
    ) {
        let mut untaken: FxHashMap<&N, Vec<(usize, &N)>> = FxHashMap::default();
        for (index, (near, far)) in edges.enumerate() {
            untaken.entry(near).or_default().push((index, far));
        }
        let mut frontier: Vec<&N> = untaken
            .keys()
            .copied()
            .filter(|node| is_target(node))
            .collect();
        for _ in 0..self.depth.min(is_reached.len()) {
            for node in std::mem::take(&mut frontier) {
                for (index, far) in untaken.remove(node).unwrap_or_default() {
                    is_reached[index] = true;
                    frontier.push(far);
                }
            }
        }
    }
}
