//! Derives the dependency graph from the sites.

use coderec_syntax::Usage;

use super::{Edge, FileKind, Snapshot, Via};

/// For each pair of nodes, the surest of the sites that make one depend on the other.
pub(super) fn derive(snapshot: &Snapshot) -> Vec<Edge> {
    let mut edges = Vec::with_capacity(snapshot.sites.len());
    let mut candidates = Vec::new();
    let in_same_file =
        |left: &Edge, right: &Edge| left.to == right.to && left.from.file == right.from.file;
    for sites in snapshot.sites.chunk_by(in_same_file) {
        let counts_imports = counts_imports(snapshot, sites);
        for site in sites {
            let edge = Edge {
                from: snapshot.owner(site.from),
                ..*site
            };
            if (counts_imports || edge.usage != Usage::Import) && !is_internal(snapshot, &edge) {
                candidates.push(edge);
            }
        }
        candidates.sort_unstable_by_key(|edge| (edge.from, edge.via, edge.line, edge.usage));
        candidates.dedup_by_key(|edge| edge.from);
        edges.append(&mut candidates);
    }
    edges
}

/// Whether an import is a dependency, given all the `sites` at which one file uses one node.
///
/// To import a symbol is no use of it, unless the file does nothing else with it and so passes it on.
fn counts_imports(snapshot: &Snapshot, sites: &[Edge]) -> bool {
    let Edge { to, from, .. } = sites[0];
    if to.symbol.is_none() {
        return true;
    }
    sites.iter().all(|site| site.usage == Usage::Import)
        && to.file != from.file
        && snapshot.files[from.file as usize].kind != FileKind::Test
}

/// Whether a symbol uses itself, or only names a symbol that it stands in.
fn is_internal(snapshot: &Snapshot, edge: &Edge) -> bool {
    if edge.from.file != edge.to.file {
        return false;
    }
    edge.from == edge.to
        || edge.via == Via::Reference
            && snapshot
                .outward(edge.from)
                .any(|outer| Some(outer) == edge.to.symbol)
}
