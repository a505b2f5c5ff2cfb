//! The graphs of files and of modules, as JSON, TSV, DOT and Mermaid.

use std::collections::BTreeSet;
use std::fmt::Write;

use coderec_graph::{Confidence, EdgeKind, Gap, Graph, Modules, UnresolvedKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::names::word;

/// Labelled nodes, and labelled arrows between their positions.
pub struct Diagram {
    pub(crate) nodes: Vec<String>,
    pub(crate) arrows: Vec<(usize, usize, String)>,
}

impl Diagram {
    fn between<'a>(
        nodes: impl Iterator<Item = &'a str>,
        arrows: impl Iterator<Item = (&'a str, &'a str, String)>,
    ) -> Self {
        let nodes: Vec<&str> = nodes.collect::<BTreeSet<_>>().into_iter().collect();
        let at = |name| nodes.partition_point(|node| *node < name);
        let arrows: BTreeSet<_> = arrows.map(|(from, to, label)| (at(from), at(to), label)).collect();
        Self { nodes: nodes.into_iter().map(str::to_owned).collect(), arrows: arrows.into_iter().collect() }
    }

    pub fn mermaid(&self) -> String {
        let escaped = |c: char| {
            if c.is_alphanumeric() || " /._-()@".contains(c) { c.to_string() } else { format!("#{};", u32::from(c)) }
        };
        let mut text = "flowchart LR\n".to_owned();
        for (at, node) in self.nodes.iter().enumerate() {
            let _ = writeln!(text, "  n{at}[\"{}\"]", node.chars().map(escaped).collect::<String>());
        }
        for (from, to, label) in &self.arrows {
            let _ = writeln!(
                text,
                "  n{from} -->{} n{to}",
                if label.is_empty() { String::new() } else { format!("|{label}|") }
            );
        }
        text
    }

    pub fn dot(&self) -> String {
        let mut text = "digraph {\n  rankdir=LR;\n  node [shape=box];\n".to_owned();
        for (at, node) in self.nodes.iter().enumerate() {
            let _ = writeln!(text, "  n{at} [label=\"{}\"];", node.replace('\\', "\\\\").replace('"', "\\\""));
        }
        for (from, to, label) in &self.arrows {
            let _ = writeln!(text, "  n{from} -> n{to} [label=\"{label}\"];");
        }
        text + "}\n"
    }
}

/// A graph that can be printed in every format.
pub trait Printable: Serialize {
    /// A line of headings, then a line for each edge.
    fn tsv(&self) -> String;
    fn diagram(&self) -> Diagram;
}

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
    pub fn of(graph: &Graph) -> Self {
        let path = |file| graph.project[file].path.clone();
        let edges = graph.imports.edges.iter().map(|it| ImportEdge {
            from: path(it.from),
            to: path(it.to),
            line: it.line,
            kind: it.kind,
        });
        let unresolved = graph.imports.unresolved.iter();
        let unresolved = unresolved.map(|it| UnresolvedImport {
            from: path(it.file),
            line: it.line,
            specifier: it.specifier.clone(),
            kind: it.kind,
        });
        Self { edges: edges.collect(), unresolved: unresolved.collect(), gaps: graph.project.gaps() }
    }
}

impl Printable for ImportGraph {
    fn tsv(&self) -> String {
        let rows = self.edges.iter().map(|it| format!("{}\t{}\t{}\t{}\n", it.from, it.to, it.line, word(it.kind)));
        rows.fold("from\tto\tline\tkind\n".to_owned(), |all, row| all + &row)
    }

    fn diagram(&self) -> Diagram {
        let ends = self.edges.iter().map(|it| (it.from.as_str(), it.to.as_str(), String::new()));
        Diagram::between(ends.clone().flat_map(|(from, to, _)| [from, to]), ends)
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModuleNode {
    pub module_id: String,
    pub path: String,
    /// The level of its boundary, from 1 to 6.
    pub level: u8,
    pub confidence: Confidence,
    pub kind: String,
    /// The folder of its area.
    pub area: String,
    /// Its source files, tests included.
    pub files: Vec<String>,
    /// The lines of the product's own files.
    pub lines: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModuleEdge {
    pub from: String,
    pub to: String,
    pub imports: usize,
    /// Whether it is left out of the order, to break a cycle.
    pub cut: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModuleGraph {
    pub modules: Vec<ModuleNode>,
    pub edges: Vec<ModuleEdge>,
    /// Each module comes after those that it depends on.
    pub order: Vec<String>,
    pub cycles: Vec<Vec<String>>,
    pub gaps: Vec<Gap>,
}

impl ModuleGraph {
    pub fn of(graph: &Graph, modules: &Modules) -> Self {
        let path = |id: &coderec_graph::ModuleId| modules[*id].path().to_owned();
        let nodes = modules.all().map(|(id, it)| ModuleNode {
            module_id: it.id(),
            path: path(&id),
            level: it.boundary.level as u8,
            confidence: it.boundary.level.confidence(),
            kind: it.boundary.kind.to_owned(),
            area: modules
                .areas
                .iter()
                .find(|area| area.modules.binary_search(&id).is_ok())
                .map_or(".", |area| coderec_source::path::shown(&area.dir))
                .to_owned(),
            files: it.files.iter().map(|file| graph.project[*file].path.clone()).collect(),
            lines: it.product_lines,
        });
        Self {
            modules: nodes.collect(),
            edges: modules
                .links
                .iter()
                .map(|it| ModuleEdge { from: path(&it.from), to: path(&it.to), imports: it.imports, cut: it.is_cut })
                .collect(),
            order: modules.order.iter().flatten().map(path).collect(),
            cycles: modules.cycles.iter().map(|cycle| cycle.iter().map(path).collect()).collect(),
            gaps: graph.project.gaps(),
        }
    }
}

impl Printable for ModuleGraph {
    fn tsv(&self) -> String {
        let rows = self.edges.iter().map(|it| format!("{}\t{}\t{}\t{}\n", it.from, it.to, it.imports, it.cut));
        rows.fold("from\tto\timports\tcut\n".to_owned(), |all, row| all + &row)
    }

    fn diagram(&self) -> Diagram {
        let arrows = self.edges.iter().map(|it| (it.from.as_str(), it.to.as_str(), it.imports.to_string()));
        Diagram::between(self.modules.iter().map(|it| it.path.as_str()), arrows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_end_its_node() {
        let diagram = Diagram { nodes: vec!["a\"] --> <b>\\".to_owned()], arrows: Vec::new() };
        assert_eq!(diagram.mermaid(), "flowchart LR\n  n0[\"a#34;#93; --#62; #60;b#62;#92;\"]\n");
        assert!(diagram.dot().contains(r#"[label="a\"] --> <b>\\"]"#));
    }
}
