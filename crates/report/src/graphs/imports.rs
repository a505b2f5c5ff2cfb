//! The graph of files.

use coderec_facts::Link;
use coderec_semantic::{EdgeKind, Gap, Graph, UnresolvedKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Around, Diagram, Printable, table};
use crate::names::word;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ImportEdge {
    pub from: String,
    pub to: String,
    pub line: u32,
    pub kind: EdgeKind,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UnresolvedImport {
    pub from: String,
    pub line: u32,
    pub specifier: String,
    pub kind: UnresolvedKind,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ImportGraph {
    pub edges: Vec<ImportEdge>,
    pub unresolved: Vec<UnresolvedImport>,
    /// Files that could not be read in full, and so may have more edges.
    pub gaps: Vec<Gap>,
}

impl ImportGraph {
    pub fn of(graph: &Graph, links: &[Link]) -> Self {
        let path = |file| graph.project[file].path.clone();
        // An import says all that a convention would.
        let by_convention = links.iter().filter(|it| {
            !graph
                .imports
                .from(it.from)
                .iter()
                .any(|edge| edge.to == it.to)
        });
        let made = graph
            .imports
            .edges
            .iter()
            .map(|it| (it.from, it.line, it.to, it.kind));
        let mut edges: Vec<_> = made
            .chain(by_convention.map(|it| (it.from, it.line, it.to, EdgeKind::Convention)))
            .collect();
        edges.sort_by_key(|(from, line, to, _)| (*from, *line, *to));
        edges.dedup();
        let edges = edges.into_iter().map(|(from, line, to, kind)| ImportEdge {
            from: path(from),
            to: path(to),
            line,
            kind,
        });
        let unresolved = graph.imports.unresolved.iter();
        let unresolved = unresolved.map(|it| UnresolvedImport {
            from: path(it.file),
            line: it.line,
            specifier: it.specifier.clone(),
            kind: it.kind,
        });
        Self {
            edges: edges.collect(),
            unresolved: unresolved.collect(),
            gaps: graph.project.gaps(),
        }
    }

    pub fn unresolved_tsv(&self) -> String {
        let rows = self.unresolved.iter().map(|it| {
            [
                it.from.clone(),
                it.line.to_string(),
                it.specifier.replace(['\t', '\n'], " "),
                word(it.kind),
            ]
        });
        table(["from", "line", "specifier", "kind"], rows)
    }

    /// Keeps what lies around the files that `is_target` accepts.
    pub fn narrow(&mut self, around: Around, is_target: impl Fn(&str) -> bool) {
        around.narrow(
            &mut self.edges,
            |it| (it.from.clone(), it.to.clone()),
            |file| is_target(file),
        );
        self.unresolved.retain(|it| is_target(&it.from));
    }
}

impl Printable for ImportGraph {
    fn tsv(&self) -> String {
        let rows = self.edges.iter().map(|it| {
            [
                it.from.clone(),
                it.to.clone(),
                it.line.to_string(),
                word(it.kind),
            ]
        });
        table(["from", "to", "line", "kind"], rows)
    }

    fn diagram(&self) -> Diagram {
        let ends = self
            .edges
            .iter()
            .map(|it| (it.from.as_str(), it.to.as_str(), String::new()));
        Diagram::between(ends.clone().flat_map(|(from, to, _)| [from, to]), ends)
    }
}
