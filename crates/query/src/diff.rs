//! What differs between two indexes of one repository.

use std::collections::BTreeSet;

use coderec_facts::snapshot::{Edge, FileKind, Node, Snapshot};
use coderec_source::prose::some_of;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) struct Diff {
    /// What is new, or has other text.
    pub changed: Vec<Node>,
    pub removed: Vec<String>,
    /// The edges that led to what is removed, from what remains. Each has the name of its lost end.
    pub orphaned: Vec<(Edge, String)>,
}

/// Every node by its file's path and its name, with the hash of its own text.
fn nodes(snapshot: &Snapshot) -> FxHashMap<(&str, &str), (Node, u64)> {
    let files = (0..).zip(&snapshot.files).map(|(file, it)| {
        (
            (it.path.as_str(), ""),
            (Node { file, symbol: None }, it.own_hash),
        )
    });
    files
        .chain((0..).zip(&snapshot.symbols).map(|(at, it)| {
            (
                (snapshot.path(it.file), it.name.as_str()),
                (snapshot.node(at), it.own_hash),
            )
        }))
        .collect()
}

pub(crate) fn between(before: &Snapshot, now: &Snapshot) -> Diff {
    let old = nodes(before);
    let new = nodes(now);
    let mut changed: Vec<Node> = new
        .iter()
        .filter(|(key, it)| old.get(*key).is_none_or(|was| was.1 != it.1))
        .map(|(_, it)| it.0)
        .collect();
    let mut gone: Vec<Node> = old
        .iter()
        .filter(|(key, _)| !new.contains_key(*key))
        .map(|(_, it)| it.0)
        .collect();
    changed.sort_unstable();
    gone.sort_unstable();
    let remaining = |edge: &Edge| {
        let from = new
            .get(&(
                before.path(edge.from.file),
                before.symbol(edge.from).map_or("", |it| &it.name),
            ))?
            .0;
        // The line may have moved with its symbol.
        let [was, is] =
            [before.symbol(edge.from), now.symbol(from)].map(|it| it.map_or(0, |it| it.line));
        Some((
            Edge {
                from,
                line: (edge.line + is).saturating_sub(was).max(1),
                ..*edge
            },
            before.name(edge.to),
        ))
    };
    let orphaned = gone
        .iter()
        .flat_map(|it| before.edges_to(*it))
        .filter_map(remaining)
        .collect();
    let is_told = |it: &&Node| it.symbol.is_none() || now.file(before.path(it.file)).is_some();
    Diff {
        changed,
        removed: gone
            .iter()
            .filter(is_told)
            .map(|it| before.name(*it))
            .collect(),
        orphaned,
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Sides {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// What a change adds to a repository's outside, and takes from it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Surface {
    pub routes: Sides,
    pub variables: Sides,
    /// A new version is one that is removed and one that is added.
    pub dependencies: Sides,
    pub exports: Sides,
    pub module_edges: Sides,
}

impl Surface {
    pub(crate) fn between(before: &Snapshot, now: &Snapshot) -> Self {
        let sides = |list: fn(&Snapshot) -> BTreeSet<String>| {
            let old = list(before);
            let new = list(now);
            Sides {
                added: new.difference(&old).cloned().collect(),
                removed: old.difference(&new).cloned().collect(),
            }
        };
        let exports = |snapshot: &Snapshot| {
            let exported = (0..).zip(&snapshot.symbols).filter(|(_, it)| {
                it.is_exported
                    && !it.is_test
                    && snapshot.files[it.file as usize].kind == FileKind::Source
            });
            exported
                .map(|(at, _)| snapshot.name(snapshot.node(at)))
                .collect()
        };
        Self {
            routes: sides(|snapshot| snapshot.routes.iter().map(|it| it.name.clone()).collect()),
            variables: sides(|snapshot| {
                snapshot
                    .variables
                    .iter()
                    .map(|it| it.name.clone())
                    .collect()
            }),
            dependencies: sides(|snapshot| {
                snapshot
                    .dependencies
                    .iter()
                    .map(|[name, version, manifest]| format!("{name} {version} ({manifest})"))
                    .collect()
            }),
            exports: sides(exports),
            module_edges: sides(|snapshot| {
                snapshot
                    .module_edges
                    .iter()
                    .map(|it| it.join(" -> "))
                    .collect()
            }),
        }
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let all = [
            ("Routes", &self.routes),
            ("Variables", &self.variables),
            ("Dependencies", &self.dependencies),
            ("Exports", &self.exports),
            ("Module edges", &self.module_edges),
        ];
        let lists = all
            .into_iter()
            .flat_map(|(label, it)| [(label, "added", &it.added), (label, "removed", &it.removed)]);
        lists
            .filter(|it| !it.2.is_empty())
            .map(|(label, side, all)| {
                format!("{label} {side}: {}", some_of(all.iter().cloned(), 20))
            })
            .collect()
    }
}
