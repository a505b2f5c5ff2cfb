//! What differs between two snapshots of one repository. Facts are matched by their keys.

use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Access;
use coderec_facts::snapshot::{
    DependencyEntry, Edge, EndpointEntry, Fact, FileKind, Key, Node, Snapshot,
};
use coderec_source::prose::some_of;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

/// A line of text lists this many changes of one kind. JSON has all.
pub(crate) const MAX_LISTED: usize = 20;

pub(crate) struct Diff {
    /// The nodes that are new, or have other text.
    pub changed: Vec<Node>,
    /// The names of the files and symbols that are gone. The symbols of a removed file are left out.
    pub removed: Vec<String>,
    pub orphaned: Vec<OrphanedEdge>,
    /// The positions of the endpoints that are new, or that have another handler, other guards or
    /// another access.
    pub redeclared: Vec<u32>,
}

/// An edge that led from something that remains to something that is gone.
pub(crate) struct OrphanedEdge {
    /// Its `from` is a node of the new snapshot, and its `to` one of the old.
    pub edge: Edge,
    pub lost_name: String,
}

/// Every node that answers can name, with the hash of its own text.
fn nodes_by_key(snapshot: &Snapshot) -> FxHashMap<Key<'_>, (Node, u64)> {
    let mut nodes = FxHashMap::default();
    for (position, file) in (0..).zip(&snapshot.files) {
        let node = Node::top_level(position);
        nodes.insert(file.key(snapshot), (node, file.own_hash));
    }
    for (position, symbol) in (0..).zip(&snapshot.symbols) {
        if !symbol.is_inline {
            let node = snapshot.node(position);
            nodes.insert(symbol.key(snapshot), (node, symbol.own_hash));
        }
    }
    nodes
}

impl Diff {
    pub fn between(before: &Snapshot, now: &Snapshot) -> Self {
        let old_nodes = nodes_by_key(before);
        let new_nodes = nodes_by_key(now);
        let mut changed = Vec::new();
        for (key, (node, hash)) in &new_nodes {
            if old_nodes.get(key).is_none_or(|(_, old)| old != hash) {
                changed.push(*node);
            }
        }
        changed.sort_unstable();
        let mut gone = Vec::new();
        for (key, (node, _)) in &old_nodes {
            if !new_nodes.contains_key(key) {
                gone.push(*node);
            }
        }
        gone.sort_unstable();

        let mut removed = Vec::new();
        let mut orphaned = Vec::new();
        for node in gone {
            if node.symbol.is_none() || now.file(before.path(node.file)).is_some() {
                removed.push(before.name(node));
            }
            for edge in before.edges_to(node) {
                let Some(&(from, _)) = new_nodes.get(&before.key(edge.from)) else {
                    continue;
                };
                // The line may have moved with its symbol.
                let moved = edge.line + now.location(from).line;
                let line = moved.saturating_sub(before.location(edge.from).line).max(1);
                orphaned.push(OrphanedEdge {
                    edge: Edge {
                        from,
                        line,
                        ..*edge
                    },
                    lost_name: before.name(node),
                });
            }
        }
        Self {
            changed,
            removed,
            orphaned,
            redeclared: redeclared(before, now),
        }
    }
}

/// All that the declaration of an endpoint decides: its key, its handler, its guards and its access.
type Declaration<'s> = (
    Key<'s>,
    Option<Key<'s>>,
    u64,
    Option<(Access, &'s [String])>,
);

fn declaration<'s>(snapshot: &'s Snapshot, entry: &'s EndpointEntry) -> Declaration<'s> {
    let description = entry.description.as_deref();
    (
        entry.key(snapshot),
        entry.handler.map(|handler| snapshot.key(handler)),
        entry.uses.guards_hash,
        description.map(|endpoint| (endpoint.access, &endpoint.requires[..])),
    )
}

fn redeclared(before: &Snapshot, now: &Snapshot) -> Vec<u32> {
    let entries = before.endpoints.iter();
    let old: BTreeSet<_> = entries.map(|entry| declaration(before, entry)).collect();
    (0..)
        .zip(&now.endpoints)
        .filter(|(_, entry)| !old.contains(&declaration(now, entry)))
        .map(|(position, _)| position)
        .collect()
}

/// An endpoint that is there before and after a change, with another access.
#[derive(Debug, Serialize, JsonSchema)]
pub struct AccessChange {
    pub endpoint: String,
    pub before: Access,
    pub after: Access,
}

/// The access of each endpoint by its key. Of several with one key, the most open counts.
fn access_by_key(snapshot: &Snapshot) -> BTreeMap<String, Access> {
    let mut by_key = BTreeMap::new();
    for (entry, endpoint) in snapshot.described_endpoints() {
        if endpoint.handler_missing || !endpoint.protocol.takes_requests() {
            continue;
        }
        let known = by_key.entry(entry.key(snapshot).to_string());
        let known = known.or_insert(endpoint.access);
        if *known == Access::Protected || endpoint.access == Access::Public {
            *known = endpoint.access;
        }
    }
    by_key
}

fn access_changes(before: &Snapshot, now: &Snapshot) -> Vec<AccessChange> {
    let old = access_by_key(before);
    let mut changes = Vec::new();
    for (endpoint, after) in access_by_key(now) {
        if let Some(&before) = old.get(&endpoint)
            && before != after
        {
            changes.push(AccessChange {
                endpoint,
                before,
                after,
            });
        }
    }
    changes
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Sides {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl Sides {
    fn between(before: &Snapshot, now: &Snapshot, list: fn(&Snapshot) -> BTreeSet<String>) -> Self {
        let old = list(before);
        let new = list(now);
        Self {
            added: new.difference(&old).cloned().collect(),
            removed: old.difference(&new).cloned().collect(),
        }
    }
}

/// What a change adds to a repository's outside, and takes from it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Surface {
    /// The HTTP routes among the `endpoints`, but for those that a library serves.
    pub routes: Sides,
    /// Each is written as a target.
    pub endpoints: Sides,
    pub access: Vec<AccessChange>,
    pub variables: Sides,
    /// A new version is one that is removed and one that is added.
    pub dependencies: Sides,
    pub exports: Sides,
    pub module_edges: Sides,
}

impl Surface {
    pub(crate) fn between(before: &Snapshot, now: &Snapshot) -> Self {
        Self {
            routes: Sides::between(before, now, |snapshot| {
                keys(
                    snapshot,
                    snapshot.endpoints.iter().filter(|entry| entry.is_route()),
                )
            }),
            endpoints: Sides::between(before, now, |snapshot| {
                let described = snapshot.described_endpoints();
                let answered = described.filter(|(_, endpoint)| !endpoint.handler_missing);
                keys(snapshot, answered.map(|(entry, _)| entry))
            }),
            access: access_changes(before, now),
            variables: Sides::between(before, now, |snapshot| {
                keys(snapshot, &snapshot.variable_reads)
            }),
            dependencies: Sides::between(before, now, dependencies),
            exports: Sides::between(before, now, exports),
            module_edges: Sides::between(before, now, |snapshot| {
                let edges = snapshot.module_edges.iter();
                edges.map(|modules| modules.join(" -> ")).collect()
            }),
        }
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut by_change: BTreeMap<(Access, Access), Vec<String>> = BTreeMap::new();
        for change in &self.access {
            let names = by_change.entry((change.after, change.before)).or_default();
            names.push(change.endpoint.clone());
        }
        for ((after, before), names) in by_change {
            let listed = some_of(names, MAX_LISTED);
            lines.push(format!(
                "Access was {} and is now {}: {listed}",
                before.name(),
                after.name()
            ));
        }
        for (label, sides) in [
            ("Endpoints", &self.endpoints),
            ("Variables", &self.variables),
            ("Dependencies", &self.dependencies),
            ("Exports", &self.exports),
            ("Module edges", &self.module_edges),
        ] {
            for (side, names) in [("added", &sides.added), ("removed", &sides.removed)] {
                if !names.is_empty() {
                    let listed = some_of(names.iter().cloned(), MAX_LISTED);
                    lines.push(format!("{label} {side}: {listed}"));
                }
            }
        }
        lines
    }
}

fn keys<'s, F: Fact + 's>(
    snapshot: &'s Snapshot,
    facts: impl IntoIterator<Item = &'s F>,
) -> BTreeSet<String> {
    let keys = facts.into_iter().map(|fact| fact.key(snapshot));
    keys.map(|key| key.to_string()).collect()
}

fn dependencies(snapshot: &Snapshot) -> BTreeSet<String> {
    let with_version = |dependency: &DependencyEntry| {
        let key = dependency.key(snapshot);
        format!("{} {} ({})", key.name, dependency.version, key.file)
    };
    snapshot.dependencies.iter().map(with_version).collect()
}

fn exports(snapshot: &Snapshot) -> BTreeSet<String> {
    let exported = snapshot.symbols.iter().filter(|symbol| {
        let is_in_source = snapshot.files[symbol.file as usize].kind == FileKind::Source;
        symbol.is_exported && !symbol.is_test && is_in_source
    });
    keys(snapshot, exported)
}
