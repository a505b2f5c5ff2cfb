//! `dependencies.json`: what each file imports, and what imports it.

use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Facts;
use coderec_semantic::{EdgeKind, FileId, run_of};
use coderec_source::{path, redact};
use coderec_syntax::ItemForm;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use coderec_facts::snapshot::Snapshot;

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
struct Entry {
    imports_from: Vec<Import>,
    imported_by: Vec<Import>,
    external_dependencies: BTreeSet<External>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dependencies {
    graph: BTreeMap<String, Entry>,
}

/// What `id` takes from each file.
fn imports(facts: &Facts, id: FileId) -> BTreeMap<FileId, (Form, BTreeSet<String>)> {
    let (graph, mut all) = (facts.graph, BTreeMap::<_, (Form, BTreeSet<String>)>::new());
    for edge in graph.imports.from(id) {
        let written = graph.project[id]
            .summary()
            .into_iter()
            .flat_map(|it| &it.imports)
            .filter(|it| it.line == edge.line);
        let items: Vec<_> = written.flat_map(|it| &it.items).collect();
        let named: Vec<&str> = items
            .iter()
            .filter(|it| it.form == ItemForm::Named)
            .map(|it| it.name.as_str())
            .collect();
        let form = match edge.kind {
            EdgeKind::Dynamic | EdgeKind::Convention => Form::Dynamic,
            EdgeKind::Name => Form::Named,
            EdgeKind::Module => Form::Namespace,
            _ if named.iter().any(|it| *it != "default") => Form::Named,
            _ if !named.is_empty() => Form::Default,
            _ if items.is_empty() => Form::SideEffect,
            _ => Form::Namespace,
        };
        let (kind, symbols) = all.entry(edge.to).or_insert((form, BTreeSet::new()));
        *kind = form.min(*kind);
        // One statement may take names from several files.
        let is_alone = graph
            .imports
            .from(id)
            .iter()
            .filter(|it| it.line == edge.line)
            .count()
            == 1;
        let is_asked = !is_alone || named.is_empty();
        let used = if is_asked {
            graph.imports.references_into(edge.to)
        } else {
            &[]
        }
        .iter()
        .filter(|it| it.file == id)
        .map(|it| it.symbol.get(&graph.project));
        let used = used
            .filter(|it| it.parent.is_none() || edge.kind == EdgeKind::Name)
            .map(|it| it.name.as_str());
        symbols.extend(
            named
                .iter()
                .copied()
                .filter(|_| is_alone)
                .chain(used)
                .map(|it| redact::clean(it).into_owned()),
        );
    }
    for link in run_of(&facts.wiring.links, id, |it| it.from)
        .iter()
        .filter(|it| it.to != id)
    {
        all.entry(link.to)
            .or_insert((Form::Dynamic, BTreeSet::new()))
            .1
            .extend(link.symbol.map(|it| it.qualified(&graph.project)));
    }
    all
}

impl Dependencies {
    pub(super) fn of(snapshot: &Snapshot, facts: &Facts) -> Self {
        let project = &facts.graph.project;
        let dependencies = &facts.graph.packages.dependencies;
        let mut graph: BTreeMap<String, Entry> = snapshot
            .files
            .iter()
            .map(|it| (it.path.clone(), Entry::default()))
            .collect();
        let mut declared = BTreeMap::new();
        let indexed = project
            .par_files()
            .filter(|(_, it)| snapshot.file(&it.path).is_some());
        for (id, file, taken) in indexed
            .map(|(id, file)| (id, file, imports(facts, id)))
            .collect::<Vec<_>>()
        {
            for (to, (kind, symbols)) in taken {
                let Some(target) = graph.get_mut(&project[to].path) else {
                    continue;
                };
                target.imported_by.push(Import {
                    path: file.path.clone(),
                    symbols: symbols.clone(),
                    kind,
                });
                graph
                    .entry(file.path.clone())
                    .or_default()
                    .imports_from
                    .push(Import {
                        path: project[to].path.clone(),
                        symbols,
                        kind,
                    });
            }
            for it in facts.graph.imports.externals_of(id) {
                let all: &Vec<_> = declared.entry(&it.package).or_insert_with(|| {
                    dependencies
                        .iter()
                        .filter(|own| own.is_imported_as(&it.package))
                        .collect()
                });
                let nearest = all
                    .iter()
                    .filter(|own| {
                        own.workspace == "." || path::is_within(&file.path, &own.workspace)
                    })
                    .max_by_key(|own| own.workspace.len());
                let external = External {
                    name: it.package.to_string(),
                    version_constraint: nearest
                        .map(|it| it.specifier.clone())
                        .filter(|it| !it.is_empty()),
                };
                graph
                    .entry(file.path.clone())
                    .or_default()
                    .external_dependencies
                    .insert(external);
            }
        }
        Self { graph }
    }
}
