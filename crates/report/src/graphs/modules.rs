//! The graph of modules.

use std::collections::BTreeSet;

use coderec_semantic::{Confidence, Gap, Graph, Modules};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Around, Diagram, Printable, table};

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
        let path = |id: &coderec_semantic::ModuleId| modules[*id].path().to_owned();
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
            files: it
                .files
                .iter()
                .map(|file| graph.project[*file].path.clone())
                .collect(),
            lines: it.product_lines,
        });
        Self {
            modules: nodes.collect(),
            edges: modules
                .links
                .iter()
                .map(|it| ModuleEdge {
                    from: path(&it.from),
                    to: path(&it.to),
                    imports: it.imports,
                    cut: it.is_cut,
                })
                .collect(),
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
        let targets = self
            .modules
            .iter()
            .filter(|it| it.files.iter().any(|file| is_target(file)));
        let mut kept: BTreeSet<String> = targets.map(|it| it.path.clone()).collect();
        around.narrow(
            &mut self.edges,
            |it| (it.from.clone(), it.to.clone()),
            |module| kept.contains(module),
        );
        kept.extend(
            self.edges
                .iter()
                .flat_map(|it| [it.from.clone(), it.to.clone()]),
        );
        self.modules.retain(|it| kept.contains(&it.path));
        self.order.retain(|it| kept.contains(it));
        self.cycles
            .retain(|cycle| cycle.iter().any(|it| kept.contains(it)));
    }
}

impl Printable for ModuleGraph {
    fn tsv(&self) -> String {
        let rows = self.edges.iter().map(|it| {
            [
                it.from.clone(),
                it.to.clone(),
                it.imports.to_string(),
                it.cut.to_string(),
            ]
        });
        table(["from", "to", "imports", "cut"], rows)
    }

    fn diagram(&self) -> Diagram {
        let arrows = self
            .edges
            .iter()
            .map(|it| (it.from.as_str(), it.to.as_str(), it.imports.to_string()));
        Diagram::between(self.modules.iter().map(|it| it.path.as_str()), arrows)
    }
}
