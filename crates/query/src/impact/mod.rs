//! What a change reaches, or what something rests on, level by level.

mod endpoints;
mod text;
mod walk;

use std::collections::BTreeSet;

use coderec_facts::snapshot::{Edge, Node, Snapshot, SymbolEntry, UnresolvedCall, Via};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use self::endpoints::{Origin, ReachedEndpoint};
use self::walk::Traversal;
use crate::diff::{Diff, OrphanedEdge, Surface};
use crate::{Target, access_sentence};

const LOWER_BOUND: &str = "This is a lower bound: reflection, injection, events and names built at run time are not followed.";

#[derive(Clone, Copy, Debug)]
pub struct Walk {
    pub depth: usize,
    /// Whether to follow what the start depends on, and not what depends on it.
    pub is_backward: bool,
}

/// One end of an edge.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Reached {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    pub via: Via,
    /// Where the edge is written, in the file that depends on the other.
    pub line: u32,
    /// The other end, as a target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    pub is_test: bool,
}

/// What text calls an edge of this kind.
pub(crate) fn via_label(via: Via) -> &'static str {
    match via {
        Via::Call => "call",
        Via::Reference => "reference",
        Via::Import => "import",
        Via::Convention => "convention",
        Via::Dispatch => "possible call",
        Via::Name => "call by name alone",
    }
}

impl Reached {
    pub(crate) fn of(snapshot: &Snapshot, node: Node, edge: &Edge, from: Option<String>) -> Self {
        Self {
            file: snapshot.path(node.file).to_owned(),
            symbol: snapshot.symbol(node).map(|symbol| symbol.name.clone()),
            via: edge.via,
            line: edge.line,
            from,
            is_test: snapshot.is_test(node),
        }
    }

    pub(crate) fn name(&self) -> String {
        match &self.symbol {
            Some(symbol) => format!("{}::{symbol}", self.file),
            None => self.file.clone(),
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hidden {
    file: String,
    line: u32,
    name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Impact {
    /// The target, or all that a diff changes.
    pub targets: Vec<String>,
    pub backward: bool,
    pub depth: usize,
    pub levels: Vec<Vec<Reached>>,
    /// Whether a greater depth would reach more.
    pub has_more: bool,
    /// The names of the HTTP routes among the `endpoints`, but for those that a library serves.
    pub routes: Vec<String>,
    pub endpoints: Vec<ReachedEndpoint>,
    pub tests: Vec<String>,
    pub spec_sections: Vec<String>,
    /// The calls, and the accesses to a field, that were not resolved and that could hide more.
    pub unresolved: Vec<Hidden>,
    /// It is always given.
    pub lower_bound: &'static str,
    /// What a diff adds and removes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Surface>,
    /// The symbols whose users were looked for.
    #[serde(skip)]
    pub followed: Vec<Node>,
    /// If the target is an endpoint, what it is and where the walk starts.
    #[serde(skip)]
    introduction: Vec<String>,
}

impl Impact {
    pub fn of(snapshot: &Snapshot, target: &Target, walk: Walk) -> Self {
        let mut start = target.nodes(snapshot);
        let mut possible_uses = Vec::new();
        if let Target::Symbols(overloads) = target {
            start.extend(snapshot.same_fields(overloads[0]));
            let symbol = &snapshot.symbols[overloads[0] as usize];
            if !walk.is_backward {
                for access in snapshot.possible_accesses(symbol) {
                    possible_uses.push(Hidden {
                        file: snapshot.path(access.file).to_owned(),
                        line: access.line,
                        name: symbol.bare().to_owned(),
                    });
                }
            }
        }
        let origin = match target {
            Target::Endpoints(positions) => Origin::Endpoints(positions),
            _ => Origin::Nodes(&start),
        };
        let mut impact = Self::starting_at(snapshot, &start, &origin, &[], walk);
        for (entry, endpoint) in target.endpoints(snapshot) {
            let start = match entry.handler {
                Some(handler) => format!("This starts at its handler, {}.", snapshot.name(handler)),
                None => "It has no known handler to start at.".to_owned(),
            };
            impact
                .introduction
                .push(format!("{} {start}", access_sentence(endpoint)));
        }
        impact.targets = vec![target.name(snapshot)];
        impact.unresolved.splice(..0, possible_uses);
        impact
    }

    /// The impact of all that differs between `before` and `snapshot`.
    pub fn of_diff(snapshot: &Snapshot, before: &Snapshot, walk: Walk) -> Self {
        let mut diff = Diff::between(before, snapshot);
        diff.changed
            .sort_by_key(|node| (snapshot.is_test(*node), node.symbol.is_none()));
        // What is gone rests on nothing.
        if walk.is_backward {
            diff.orphaned.clear();
        }
        let changed = diff.changed.iter().map(|node| snapshot.name(*node));
        let removed = diff.removed.iter().map(|name| format!("{name} (removed)"));
        let origin = Origin::Endpoints(&diff.redeclared);
        Self {
            targets: changed.chain(removed).collect(),
            changes: Some(Surface::between(before, snapshot)),
            ..Self::starting_at(snapshot, &diff.changed, &origin, &diff.orphaned, walk)
        }
    }

    fn starting_at(
        snapshot: &Snapshot,
        start: &[Node],
        origin: &Origin,
        orphaned: &[OrphanedEdge],
        walk: Walk,
    ) -> Self {
        let traversal = Traversal::run(snapshot, start, orphaned, walk);
        let mut tests = BTreeSet::new();
        let mut sections = BTreeSet::new();
        for &node in &traversal.seen {
            let file = &snapshot.files[node.file as usize];
            if snapshot.is_test(node) {
                tests.insert(file.path.clone());
            }
            let references = match snapshot.symbol(node) {
                Some(symbol) => &symbol.spec_refs,
                None => &file.spec_refs,
            };
            sections.extend(references.iter().map(|reference| reference.section.clone()));
        }
        let mut followed = Vec::new();
        if !walk.is_backward {
            followed.extend(&traversal.expanded);
            followed.retain(|node: &Node| node.symbol.is_some() && !snapshot.is_test(*node));
        }
        let endpoints = endpoints::reached(snapshot, origin, &traversal, walk.is_backward);
        let routes: BTreeSet<String> = endpoints
            .iter()
            .filter(|reached| reached.is_route)
            .map(|reached| reached.endpoint.name.clone())
            .collect();
        Self {
            targets: Vec::new(),
            backward: walk.is_backward,
            depth: walk.depth,
            routes: routes.into_iter().collect(),
            endpoints,
            tests: tests.into_iter().collect(),
            spec_sections: sections.into_iter().collect(),
            unresolved: hidden_calls(snapshot, &traversal, walk),
            levels: traversal.levels,
            has_more: traversal.has_more,
            lower_bound: LOWER_BOUND,
            changes: None,
            followed,
            introduction: Vec::new(),
        }
    }
}

/// The symbols among `nodes` that are not a test's.
fn product_symbols<'s>(
    snapshot: &'s Snapshot,
    nodes: &FxHashSet<Node>,
) -> impl Iterator<Item = &'s SymbolEntry> {
    nodes
        .iter()
        .filter(|node| !snapshot.is_test(**node))
        .filter_map(|node| snapshot.symbol(*node))
}

/// The unresolved calls that could hide more: going forward, those that have the name of something
/// that was followed, and going backward, those that stand in it.
fn hidden_calls(snapshot: &Snapshot, traversal: &Traversal, walk: Walk) -> Vec<Hidden> {
    let followed_names: FxHashSet<&str> = product_symbols(snapshot, &traversal.expanded)
        .filter(|symbol| !symbol.is_constructor && !symbol.kind.is_member())
        .map(SymbolEntry::bare)
        .collect();
    let could_hide = |call: &&UnresolvedCall| {
        if walk.is_backward {
            traversal.expanded.contains(&snapshot.owner(call.from))
        } else {
            followed_names.contains(call.name.as_str())
                && !traversal.seen.contains(&snapshot.owner(call.from))
        }
    };
    let mut calls: Vec<_> = snapshot
        .unresolved_calls
        .iter()
        .filter(could_hide)
        .collect();
    calls.sort_by_key(|call| snapshot.is_test(call.from));
    let hidden = |call: &UnresolvedCall| Hidden {
        file: snapshot.path(call.from.file).to_owned(),
        line: call.line,
        name: call.name.to_string(),
    };
    calls.into_iter().map(hidden).collect()
}
