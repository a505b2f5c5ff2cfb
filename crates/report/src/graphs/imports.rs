//! The graph of files.

use coderec_facts::Link;
use coderec_semantic::{EdgeKind, Gap, Graph, UnresolvedKind};
use coderec_source::Redacted;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Around, Printable, Tsv};
use crate::document::Diagram;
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
        let mut edges = Vec::new();
        for edge in &graph.imports.edges {
            edges.push((edge.from, edge.line, edge.to, edge.kind));
        }
        for link in links {
            // An import says all that a convention would.
            let is_imported = graph
                .imports
                .from(link.from)
                .iter()
                .any(|edge| edge.to == link.to);
            if !is_imported {
                edges.push((link.from, link.line, link.to, EdgeKind::Convention));
            }
        }
        edges.sort_by_key(|(from, line, to, _)| (*from, *line, *to));
        edges.dedup();
        let edges = edges.into_iter().map(|(from, line, to, kind)| ImportEdge {
            from: path(from),
            to: path(to),
            line,
            kind,
        });
        let unresolved = graph
            .imports
            .unresolved
            .iter()
            .map(|import| UnresolvedImport {
                from: path(import.file),
                line: import.line,
                specifier: import.specifier.clone(),
                kind: import.kind,
            });
        Self {
            edges: edges.collect(),
            unresolved: unresolved.collect(),
            gaps: graph.project.gaps(),
        }
    }

    pub fn unresolved_tsv(&self) -> Redacted {
        let mut table = Tsv::new(["from", "line", "specifier", "kind"]);
        for import in &self.unresolved {
            table.push([
                &import.from,
                &import.line.to_string(),
                &import.specifier,
                &word(import.kind),
            ]);
        }
        table.finish()
    }

    /// Keeps what lies around the files that `is_target` accepts.
    pub fn narrow(&mut self, around: Around, is_target: impl Fn(&str) -> bool) {
        around.narrow(
            &mut self.edges,
            |edge| (edge.from.clone(), edge.to.clone()),
            |file| is_target(file),
        );
        self.unresolved.retain(|import| is_target(&import.from));
    }
}

impl Printable for ImportGraph {
    fn tsv(&self) -> Redacted {
        let mut table = Tsv::new(["from", "to", "line", "kind"]);
        for edge in &self.edges {
            table.push([
                &edge.from,
                &edge.to,
                &edge.line.to_string(),
                &word(edge.kind),
            ]);
        }
        table.finish()
    }

    fn diagram(&self) -> Diagram {
        let edges = &self.edges;
        Diagram::between(
            edges.iter().flat_map(|edge| [edge.from.as_str(), &edge.to]),
            edges
                .iter()
                .map(|edge| (edge.from.as_str(), edge.to.as_str(), String::new())),
        )
    }
}
