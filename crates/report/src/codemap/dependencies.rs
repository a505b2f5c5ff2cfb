//! `dependencies.json`: what each file imports, and what imports it.

use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Facts;
use coderec_facts::snapshot::Snapshot;
use coderec_semantic::{Dependency, Edge, EdgeKind, FileId, Graph, run_of};
use coderec_source::{path, redact};
use coderec_syntax::ItemForm;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Form {
    Named,
    Default,
    Namespace,
    SideEffect,
    /// `import()`, or a framework's convention.
    Dynamic,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Import {
    path: String,
    symbols: BTreeSet<String>,
    kind: Form,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
struct External {
    name: String,
    version_constraint: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "Entry")]
struct FileDependencies {
    imports_from: Vec<Import>,
    imported_by: Vec<Import>,
    external_dependencies: BTreeSet<External>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dependencies {
    graph: BTreeMap<String, FileDependencies>,
}

/// What one file takes from another.
struct Taken {
    form: Form,
    symbols: BTreeSet<String>,
}

impl Taken {
    fn new(form: Form) -> Self {
        Self {
            form,
            symbols: BTreeSet::new(),
        }
    }

    fn to_import(&self, path: &str) -> Import {
        Import {
            path: path.to_owned(),
            symbols: self.symbols.clone(),
            kind: self.form,
        }
    }
}

/// The form of an import, and the names that it takes.
fn read_edge<'g>(graph: &'g Graph, edge: &Edge) -> (Form, Vec<&'g str>) {
    let summary = graph.project[edge.from].summary();
    let items: Vec<_> = summary
        .into_iter()
        .flat_map(|summary| &summary.imports)
        .filter(|import| import.line == edge.line)
        .flat_map(|import| &import.items)
        .collect();
    let written: Vec<&str> = items
        .iter()
        .filter(|item| item.form == ItemForm::Named)
        .map(|item| item.name.as_str())
        .collect();
    let form = match edge.kind {
        EdgeKind::Dynamic | EdgeKind::Convention => Form::Dynamic,
        EdgeKind::Name => Form::Named,
        EdgeKind::Module => Form::Namespace,
        _ if written.iter().any(|name| *name != "default") => Form::Named,
        _ if !written.is_empty() => Form::Default,
        _ if items.is_empty() => Form::SideEffect,
        _ => Form::Namespace,
    };
    // One statement may take names from several files. Then only the uses tell which is whose.
    let edges_of_line = graph
        .imports
        .from(edge.from)
        .iter()
        .filter(|other| other.line == edge.line);
    if !written.is_empty() && edges_of_line.count() == 1 {
        return (form, written);
    }
    let used = graph
        .imports
        .references_into(edge.to)
        .iter()
        .filter(|reference| reference.file == edge.from)
        .map(|reference| reference.symbol.get(&graph.project))
        .filter(|decl| decl.parent.is_none() || edge.kind == EdgeKind::Name)
        .map(|decl| decl.name.as_str());
    (form, used.collect())
}

/// What the file `id` takes from each other file.
fn imports(facts: &Facts, id: FileId) -> BTreeMap<FileId, Taken> {
    let graph = facts.graph;
    let mut by_target: BTreeMap<FileId, Taken> = BTreeMap::new();
    for edge in graph.imports.from(id) {
        let (form, names) = read_edge(graph, edge);
        let taken = by_target.entry(edge.to).or_insert_with(|| Taken::new(form));
        taken.form = form.min(taken.form);
        for name in names {
            if !taken.symbols.contains(name) {
                taken.symbols.insert(redact::clean(name).into_owned());
            }
        }
    }
    for link in run_of(&facts.wiring.links, id, |link| link.from) {
        if link.to == id {
            continue;
        }
        let taken = by_target
            .entry(link.to)
            .or_insert_with(|| Taken::new(Form::Dynamic));
        if let Some(symbol) = link.symbol {
            taken.symbols.insert(symbol.qualified(&graph.project));
        }
    }
    by_target
}

/// The version that the innermost workspace around `file` asks for, among the `declarations` of one
/// package.
fn version_constraint(file: &str, declarations: &[&Dependency]) -> Option<String> {
    let innermost = declarations
        .iter()
        .filter(|dependency| {
            dependency.workspace == "." || path::is_within(file, &dependency.workspace)
        })
        .max_by_key(|dependency| dependency.workspace.len())?;
    (!innermost.specifier.is_empty()).then(|| innermost.specifier.clone())
}

impl Dependencies {
    pub(super) fn of(snapshot: &Snapshot, facts: &Facts) -> Self {
        let project = &facts.graph.project;
        let mut graph: BTreeMap<String, FileDependencies> = snapshot
            .files
            .iter()
            .map(|file| (file.path.clone(), FileDependencies::default()))
            .collect();
        let importers: Vec<_> = project
            .par_files()
            .filter(|(_, file)| snapshot.file(&file.path).is_some())
            .map(|(id, file)| (id, &file.path, imports(facts, id)))
            .collect();
        let mut declarations_by_package: BTreeMap<&str, Vec<&Dependency>> = BTreeMap::new();
        for (id, path, by_target) in importers {
            let mut imports_from = Vec::new();
            for (target, taken) in by_target {
                let target_path = &project[target].path;
                if let Some(target) = graph.get_mut(target_path) {
                    target.imported_by.push(taken.to_import(path));
                    imports_from.push(taken.to_import(target_path));
                }
            }
            let mut externals = BTreeSet::new();
            for import in facts.graph.imports.externals_of(id) {
                let package = &*import.package;
                let declarations = declarations_by_package.entry(package).or_insert_with(|| {
                    let all = facts.graph.packages.dependencies.iter();
                    all.filter(|dependency| dependency.is_imported_as(package))
                        .collect()
                });
                externals.insert(External {
                    name: package.to_owned(),
                    version_constraint: version_constraint(path, declarations),
                });
            }
            if let Some(own) = graph.get_mut(path) {
                own.imports_from = imports_from;
                own.external_dependencies = externals;
            }
        }
        Self { graph }
    }
}
