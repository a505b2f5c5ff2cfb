//! The graph of modules.

use std::collections::BTreeSet;

use coderec_semantic::{Confidence, Gap, Graph, ModuleId, Modules};
use coderec_source::{Redacted, path};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Around, Printable, Tsv};
use crate::document::Diagram;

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

impl ModuleNode {
    fn of(graph: &Graph, modules: &Modules, id: ModuleId) -> Self {
        let module = &modules[id];
        let area = modules
            .areas
            .iter()
            .find(|area| area.modules.binary_search(&id).is_ok());
        Self {
            module_id: module.id(),
            path: module.path().to_owned(),
            level: module.boundary.level as u8,
            confidence: module.boundary.level.confidence(),
            kind: module.boundary.kind.to_owned(),
            area: area.map_or(".", |area| path::shown(&area.dir)).to_owned(),
            files: module
                .files
                .iter()
                .map(|file| graph.project[*file].path.clone())
                .collect(),
            lines: module.product_lines,
        }
    }
}

impl ModuleGraph {
    pub fn of(graph: &Graph, modules: &Modules) -> Self {
        let path = |id: &ModuleId| modules[*id].path().to_owned();
        let edges = modules.links.iter().map(|link| ModuleEdge {
            from: path(&link.from),
            to: path(&link.to),
            imports: link.imports,
            cut: link.is_cut,
        });
        Self {
            modules: modules
                .all()
                .map(|(id, _)| ModuleNode::of(graph, modules, id))
                .collect(),
            edges: edges.collect(),
            order: modules.order.iter().flatten().map(path).collect(),
            cycles: modules
                .cycles
                .iter()
                .map(|cycle| cycle.iter().map(path).collect())
                .collect(),
            gaps: graph.project.gaps(),
        }
    }

    /// Keeps what lies around the modules that have a file which `is_target` accepts.
    pub fn narrow(&mut self, around: Around, is_target: impl Fn(&str) -> bool) {
        let mut kept: BTreeSet<String> = self
            .modules
            .iter()
            .filter(|module| module.files.iter().any(|file| is_target(file)))
            .map(|module| module.path.clone())
            .collect();
        around.narrow(
            &mut self.edges,
            |edge| (edge.from.clone(), edge.to.clone()),
            |module| kept.contains(module),
        );
        for edge in &self.edges {
            kept.extend([edge.from.clone(), edge.to.clone()]);
        }
        self.modules.retain(|module| kept.contains(&module.path));
        self.order.retain(|module| kept.contains(module));
        self.cycles
            .retain(|cycle| cycle.iter().any(|module| kept.contains(module)));
    }
}

impl Printable for ModuleGraph {
    fn tsv(&self) -> Redacted {
        let mut table = Tsv::new(["from", "to", "imports", "cut"]);
        for edge in &self.edges {
            table.push([
                &edge.from,
                &edge.to,
                &edge.imports.to_string(),
                &edge.cut.to_string(),
            ]);
        }
        table.finish()
    }

    fn diagram(&self) -> Diagram {
        let arrows = self.edges.iter().map(|edge| {
            (
                edge.from.as_str(),
                edge.to.as_str(),
                edge.imports.to_string(),
            )
        });
        Diagram::between(
            self.modules.iter().map(|module| module.path.as_str()),
            arrows,
        )
    }
}
