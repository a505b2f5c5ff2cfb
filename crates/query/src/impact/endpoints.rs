//! The endpoints that a change reaches.

use coderec_facts::snapshot::{EndpointEntry, Grade, Node, Snapshot};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::walk::Traversal;
use crate::endpoints::Mentioned;

/// What of an endpoint is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Through {
    Handler,
    /// What runs before the handler, be it a guard or other middleware.
    Guard,
    /// The code that declares it, or that puts a guard before it.
    Declaration,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct ReachedEndpoint {
    #[serde(flatten)]
    pub endpoint: Mentioned,
    /// That of the least sure edge on the way to it.
    pub grade: Grade,
    pub through: Through,
    #[serde(skip)]
    pub(super) is_route: bool,
}

/// What the walk starts from, beside its nodes.
pub(super) enum Origin<'a> {
    /// Any part of these nodes may change, and so any declaration in them.
    Nodes(&'a [Node]),
    /// The endpoints at these positions are the target, or are declared in another way than before.
    Endpoints(&'a [u32]),
}

/// The endpoints whose handlers are reached and, going forward, those whose guards or declarations
/// are.
pub(super) fn reached(
    snapshot: &Snapshot,
    origin: &Origin,
    traversal: &Traversal,
    is_backward: bool,
) -> Vec<ReachedEndpoint> {
    let (start, positions): (FxHashSet<Node>, FxHashSet<u32>) = match origin {
        Origin::Nodes(nodes) => (nodes.iter().copied().collect(), FxHashSet::default()),
        Origin::Endpoints(positions) => (FxHashSet::default(), positions.iter().copied().collect()),
    };
    let surest = |nodes: &[Node]| {
        let grades = nodes.iter().filter_map(|node| traversal.affected.get(node));
        grades.min().copied()
    };
    let way_to = |position: u32, entry: &EndpointEntry| {
        let mut ways = vec![(surest(entry.handler.as_slice()), Through::Handler)];
        if !is_backward {
            ways.push((surest(&entry.uses.guards), Through::Guard));
            ways.push((surest(&entry.uses.named), Through::Declaration));
            let mut holders = entry.uses.holders.iter();
            if positions.contains(&position) || holders.any(|holder| start.contains(holder)) {
                ways.push((Some(Grade::Proven), Through::Declaration));
            }
        }
        let found = ways.into_iter();
        found
            .filter_map(|(grade, through)| Some((grade?, through)))
            .min()
    };

    let mut all = Vec::new();
    for (position, entry) in (0..).zip(&snapshot.endpoints) {
        let description = entry.description.as_deref();
        if description.is_some_and(|endpoint| endpoint.handler_missing) {
            continue;
        }
        if let Some((grade, through)) = way_to(position, entry) {
            all.push(ReachedEndpoint {
                endpoint: Mentioned::of(entry),
                grade,
                through,
                is_route: entry.is_route(),
            });
        }
    }
    all.sort();
    all.dedup_by(|later, first| later.endpoint == first.endpoint);
    all
}

impl ReachedEndpoint {
    pub(super) fn text(&self) -> String {
        let mut remarks = Vec::new();
        match self.through {
            Through::Handler => {}
            Through::Guard => remarks.push("through what runs before its handler"),
            Through::Declaration => remarks.push("through its declaration"),
        }
        match self.grade {
            Grade::Proven => {}
            Grade::Inferred => remarks.push("inferred"),
            Grade::Name => remarks.push("by a matching name alone"),
        }
        self.endpoint.with_remarks(&remarks)
    }
}
