//! A directed graph with labels, and its Mermaid and DOT forms.

use std::collections::BTreeSet;
use std::fmt::Write;

use coderec_source::Redacted;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Arrow {
    /// The positions of its ends among the nodes.
    pub from: usize,
    pub to: usize,
    pub label: String,
}

#[derive(Clone, Debug)]
pub struct Diagram {
    /// The label of each node.
    pub(super) nodes: Vec<String>,
    pub(super) arrows: Vec<Arrow>,
}

impl Diagram {
    pub fn new(nodes: Vec<String>) -> Self {
        Self {
            nodes,
            arrows: Vec::new(),
        }
    }

    /// Adds an arrow between the nodes at two positions. `label` may be empty.
    pub fn connect(&mut self, from: usize, to: usize, label: String) {
        self.arrows.push(Arrow { from, to, label });
    }

    /// A diagram whose arrows name their ends, which must be among `nodes`. Nodes and arrows are
    /// sorted, and repeats are dropped.
    pub fn between<'a>(
        nodes: impl Iterator<Item = &'a str>,
        arrows: impl Iterator<Item = (&'a str, &'a str, String)>,
    ) -> Self {
        let nodes: Vec<&str> = nodes.collect::<BTreeSet<_>>().into_iter().collect();
        let mut diagram = Self::new(nodes.iter().map(ToString::to_string).collect());
        let position = |name| nodes.partition_point(|node| *node < name);
        for (from, to, label) in arrows {
            diagram.connect(position(from), position(to), label);
        }
        diagram.arrows.sort();
        diagram.arrows.dedup();
        diagram
    }

    pub fn mermaid(&self) -> Redacted {
        let mut out = Redacted::new();
        out.push_literal("flowchart LR\n");
        for (index, node) in self.nodes.iter().enumerate() {
            out.push_escaped(node, |label, out| {
                let _ = writeln!(out, "  n{index}[\"{}\"]", escape_mermaid(label));
            });
        }
        for Arrow { from, to, label } in &self.arrows {
            out.push_escaped(label, |label, out| {
                let _ = match label {
                    "" => writeln!(out, "  n{from} --> n{to}"),
                    _ => writeln!(out, "  n{from} -->|{}| n{to}", escape_mermaid(label)),
                };
            });
        }
        out
    }

    pub fn dot(&self) -> Redacted {
        let mut out = Redacted::new();
        out.push_literal("digraph {\n  rankdir=LR;\n  node [shape=box];\n");
        for (index, node) in self.nodes.iter().enumerate() {
            out.push_escaped(node, |label, out| {
                let _ = writeln!(out, "  n{index} [label=\"{}\"];", escape_dot(label));
            });
        }
        for Arrow { from, to, label } in &self.arrows {
            out.push_escaped(label, |label, out| {
                let _ = writeln!(out, "  n{from} -> n{to} [label=\"{}\"];", escape_dot(label));
            });
        }
        out.push_literal("}\n");
        out
    }
}

/// Writes each character that could mean something to Mermaid as its code.
fn escape_mermaid(label: &str) -> String {
    let mut escaped = String::with_capacity(label.len());
    for character in label.chars() {
        if character.is_alphanumeric() || " /._-()@".contains(character) {
            escaped.push(character);
        } else {
            let _ = write!(escaped, "#{};", u32::from(character));
        }
    }
    escaped
}

fn escape_dot(label: &str) -> String {
    label.replace('\\', "\\\\").replace('"', "\\\"")
}
