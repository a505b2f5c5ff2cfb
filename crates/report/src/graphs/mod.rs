//! The graphs of files, calls and modules, as JSON, TSV, DOT and Mermaid.

mod around;
mod calls;
mod imports;
mod modules;

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;

pub use self::around::{Around, Direction};
pub use self::calls::{CallEdge, CallGraph, CallKind, Grade, SiteCounts, UnresolvedSite};
pub use self::imports::{ImportEdge, ImportGraph, UnresolvedImport};
pub use self::modules::{ModuleEdge, ModuleGraph, ModuleNode};

/// Labelled nodes, and labelled arrows between their positions.
pub struct Diagram {
    pub(crate) nodes: Vec<String>,
    pub(crate) arrows: Vec<(usize, usize, String)>,
}

impl Diagram {
    pub fn between<'a>(
        nodes: impl Iterator<Item = &'a str>,
        arrows: impl Iterator<Item = (&'a str, &'a str, String)>,
    ) -> Self {
        let nodes: Vec<&str> = nodes.collect::<BTreeSet<_>>().into_iter().collect();
        let at = |name| nodes.partition_point(|node| *node < name);
        let arrows: BTreeSet<_> = arrows
            .map(|(from, to, label)| (at(from), at(to), label))
            .collect();
        Self {
            nodes: nodes.into_iter().map(str::to_owned).collect(),
            arrows: arrows.into_iter().collect(),
        }
    }

    pub fn mermaid(&self) -> String {
        let escaped = |c: char| {
            if c.is_alphanumeric() || " /._-()@".contains(c) {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        };
        let mut text = "flowchart LR\n".to_owned();
        for (at, node) in self.nodes.iter().enumerate() {
            let _ = writeln!(
                text,
                "  n{at}[\"{}\"]",
                node.chars().map(escaped).collect::<String>()
            );
        }
        for (from, to, label) in &self.arrows {
            let _ = writeln!(
                text,
                "  n{from} -->{} n{to}",
                if label.is_empty() {
                    String::new()
                } else {
                    format!("|{label}|")
                }
            );
        }
        text
    }

    pub fn dot(&self) -> String {
        let mut text = "digraph {\n  rankdir=LR;\n  node [shape=box];\n".to_owned();
        for (at, node) in self.nodes.iter().enumerate() {
            let _ = writeln!(
                text,
                "  n{at} [label=\"{}\"];",
                node.replace('\\', "\\\\").replace('"', "\\\"")
            );
        }
        for (from, to, label) in &self.arrows {
            let _ = writeln!(text, "  n{from} -> n{to} [label=\"{label}\"];");
        }
        text + "}\n"
    }
}

/// Headings, then rows, with tabs between their cells.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    rows.fold(headings.join("\t") + "\n", |all, row| {
        all + &row.join("\t") + "\n"
    })
}

/// A graph that can be printed in every format.
pub trait Printable: Serialize {
    /// A line of headings, then a line for each edge.
    fn tsv(&self) -> String;
    fn diagram(&self) -> Diagram;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_end_its_node() {
        let diagram = Diagram {
            nodes: vec!["a\"] --> <b>\\".to_owned()],
            arrows: Vec::new(),
        };
        assert_eq!(
            diagram.mermaid(),
            "flowchart LR\n  n0[\"a#34;#93; --#62; #60;b#62;#92;\"]\n"
        );
        assert!(diagram.dot().contains(r#"[label="a\"] --> <b>\\"]"#));
    }
}
