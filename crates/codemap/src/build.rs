//! Flattens an analysis into an index.

use std::hash::BuildHasher;

use coderec_explain::outline::summary_of;
use coderec_graph::{FileId, FileRole, Occurrences};
use coderec_packs::EntryKind;
use coderec_rules::findings::Inputs;
use coderec_source::{Anchor, path, pattern, prose};
use coderec_wiring::{Closure, Route};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::edges::{Places, Positions};
use crate::roles::{self, Facts};
use crate::symbols::{self, Declared, Scope};
use crate::{
    DocClass, FileEntry, FileKind, Index, RouteEntry, SpecConfig, VariableEntry, spec, tags,
    warnings,
};

fn route_name(route: &Route) -> String {
    format!("{} {}", route.method, route.path)
}

/// By file, each closure that handles routes, with the name of the first of them.
fn closures<'g>(inputs: &Inputs<'g>) -> FxHashMap<FileId, Vec<(&'g Closure, String)>> {
    let mut by_file: FxHashMap<FileId, Vec<(&Closure, String)>> = FxHashMap::default();
    for route in inputs
        .wiring
        .routes
        .known
        .iter()
        .chain(&inputs.wiring.routes.unknown)
    {
        let Some(closure) = &route.closure else {
            continue;
        };
        let in_file = by_file.entry(closure.file).or_default();
        if in_file.iter().all(|(other, _)| *other != closure) {
            in_file.push((closure, route_name(route)));
        }
    }
    by_file
}

/// How much of an index is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Files, symbols, imports and calls, which is what the codemap and its warnings are made from.
    Calls,
    /// Also each read, write and use as a type, and the full names that a target may be written
    /// with.
    Uses,
}

impl Index {
    pub fn of(inputs: Inputs, config: &SpecConfig, detail: Detail) -> Self {
        let graph = inputs.graph;
        let project = &inputs.graph.project;
        let ids: Vec<FileId> = project
            .par_files()
            .filter(|(_, it)| roles::is_indexed(graph, &it.path))
            .map(|(id, _)| id)
            .collect();
        let occurrences = if detail == Detail::Uses {
            Occurrences::of(graph)
        } else {
            Occurrences::default()
        };
        let scope = Scope {
            detail,
            attributes: &occurrences.attributes,
            closures: closures(&inputs),
        };
        let read = || {
            ids.par_iter()
                .enumerate()
                .map(|(at, id)| file(&inputs, config, &scope, *id, at as u32))
                .collect::<Vec<_>>()
        };
        let (files, reach) = rayon::join(read, || coderec_rules::findings::reach(inputs));
        let mut index = Self::default();
        let mut shared = Vec::new();
        let mut places = Places {
            files: ids.iter().copied().zip(0..).collect(),
            positions: Vec::new(),
        };
        for (id, (entry, declared)) in ids.iter().zip(files) {
            let first = index.symbols.len() as u32;
            index.files.push(FileEntry {
                reach: reach[id.index()],
                ..entry
            });
            index
                .symbols
                .extend(declared.symbols.into_iter().map(|it| crate::SymbolEntry {
                    parent: it.parent.map(|it| first + it),
                    ..it
                }));
            places.positions.push(Positions {
                first,
                ..declared.positions
            });
            shared.push(declared.spec_refs);
        }
        index.join(&inputs, &occurrences, &places);
        index.wire(&inputs, &places);
        index.describe(&inputs, &ids);
        index.notes = config.settle(&mut index.files, |file| {
            project.tree().read_text(file).unwrap_or_default()
        });
        for at in 0..index.symbols.len() {
            let it = &index.symbols[at];
            let file = index.symbols[at].file as usize;
            let inferred = index.files[file]
                .spec_refs
                .iter()
                .filter(|it| it.source != "explicit");
            let outer = it
                .parent
                .iter()
                .flat_map(|it| &index.symbols[*it as usize].spec_refs);
            index.symbols[at].spec_refs = spec::distinct(
                it.spec_refs
                    .iter()
                    .chain(outer)
                    .chain(&shared[file])
                    .chain(inferred)
                    .cloned(),
            );
        }
        let version = |it: &coderec_graph::Dependency| {
            it.version.clone().unwrap_or_else(|| it.specifier.clone())
        };
        index.dependencies = graph
            .packages
            .dependencies
            .iter()
            .map(|it| [it.name.clone(), version(it), it.declared.file.clone()])
            .collect();
        index.module_edges = inputs
            .modules
            .links
            .iter()
            .map(|it| [it.from, it.to].map(|id| inputs.modules[id].path().to_owned()))
            .collect();
        index.gaps = project.gaps();
        index.is_partial = project.listing().is_partial();
        if index.is_partial {
            index.notes.push(
                "This is only a part of its repository, so no file is called an orphan.".to_owned(),
            );
        }
        index.warnings = warnings::detect(&index, &inputs);
        index
    }

    fn wire(&mut self, inputs: &Inputs, places: &Places) {
        let wiring = inputs.wiring;
        let at = |index: &Self, it: &Anchor| Some((index.file(&it.file)?, it.line));
        let routes = wiring
            .routes
            .known
            .iter()
            .chain(&wiring.routes.unknown)
            .filter(|it| !it.handler_missing)
            .filter_map(|it| {
                let (file, line) = at(self, &it.handler)?;
                let closure = it
                    .closure
                    .as_ref()
                    .and_then(|closure| places.closure(closure.file, closure.nodes.start));
                let declared = it.symbol.and_then(|symbol| places.symbol(symbol));
                let declared = declared.filter(|node| {
                    !self
                        .symbol(*node)
                        .is_some_and(|symbol| symbol.kind.is_member())
                });
                let handler = closure
                    .or(declared)
                    .unwrap_or_else(|| self.around(file, line));
                Some(RouteEntry {
                    name: route_name(it),
                    handler,
                    declared: at(self, &it.declared)?,
                    guards: it.guards.iter().map(|it| it.name.clone()).collect(),
                    guard_files: it
                        .guards
                        .iter()
                        .filter_map(|it| self.file(&it.anchor.file))
                        .collect(),
                })
            });
        self.routes = routes.collect();
        let variables = wiring.env.variables.iter().map(|it| VariableEntry {
            name: it.name.clone(),
            reads: it.reads.iter().filter_map(|it| at(self, it)).collect(),
        });
        self.variables = variables.filter(|it| !it.reads.is_empty()).collect();
        for it in wiring
            .registered
            .iter()
            .filter(|it| it.kind != EntryKind::Test)
        {
            let Some(node) = places.node(it.file, it.symbol.map(|it| it.decl)) else {
                continue;
            };
            self.files[node.file as usize].is_entry |= it.kind != EntryKind::Model;
            if let Some(symbol) = node.symbol {
                self.symbols[symbol as usize].role = Some(format!("{:?}", it.kind).to_lowercase());
            }
        }
        let programs = wiring
            .processes
            .iter()
            .filter_map(|it| self.file(it.program.as_ref()?));
        let entries: Vec<u32> = programs
            .chain(self.routes.iter().map(|it| it.declared.0))
            .collect();
        for file in entries {
            self.files[file as usize].is_entry = true;
        }
    }

    /// Gives each file its tags, and its purpose if its own doc did not.
    fn describe(&mut self, inputs: &Inputs, ids: &[FileId]) {
        let project = &inputs.graph.project;
        let wired = tags::of_wiring(inputs);
        let mut handled: FxHashMap<u32, Vec<&str>> = FxHashMap::default();
        for it in self.routes.iter() {
            handled.entry(it.handler.file).or_default().push(&it.name);
        }
        let describe = |(at, id): (usize, &FileId)| {
            let entry = &self.files[at];
            let mut tags = wired.get(id).cloned().unwrap_or_default();
            tags::complete(inputs, *id, &mut tags);
            tags.extend((entry.kind == FileKind::Config).then_some("config"));
            tags.extend(
                entry
                    .doc
                    .iter()
                    .flat_map(|it| {
                        [
                            Some("documentation"),
                            (it.doc_class == DocClass::Spec).then_some("spec"),
                        ]
                    })
                    .flatten(),
            );
            let mut tops: Vec<_> = self
                .symbols_in(at as u32)
                .map(|it| it.1)
                .filter(|it| it.is_top_level() && !it.name.contains('#') && it.name != "default")
                .collect();
            tops.sort_by_key(|it| {
                (
                    it.role.is_none(),
                    !it.is_exported,
                    it.kind == crate::SymbolKind::Value,
                )
            });
            let mut roles: Vec<&str> = tops.iter().filter_map(|it| it.role.as_deref()).collect();
            roles.sort_unstable();
            roles.dedup();
            let facts = Facts {
                kind: entry.kind,
                is_migration: project[*id].role == FileRole::Migration,
                routes: handled.get(&(at as u32)).cloned().unwrap_or_default(),
                roles,
                names: tops.iter().map(|it| it.name.as_str()).collect(),
                imports: inputs
                    .graph
                    .imports
                    .from(*id)
                    .iter()
                    .map(|it| project[it.to].path.as_str())
                    .collect(),
            };
            (
                tags,
                entry.purpose.is_empty().then(|| facts.purpose(&entry.path)),
            )
        };
        let described: Vec<_> = ids.par_iter().enumerate().map(describe).collect();
        for (entry, (tags, purpose)) in self.files.iter_mut().zip(described) {
            entry.tags = tags.into_iter().map(str::to_owned).collect();
            entry.purpose.extend(purpose);
        }
    }
}

fn file(
    inputs: &Inputs,
    config: &SpecConfig,
    scope: &Scope,
    id: FileId,
    at: u32,
) -> (FileEntry, Declared) {
    let project = &inputs.graph.project;
    let own = &inputs.graph.project[id];
    let kind = if config.names(&own.path) {
        FileKind::Documentation
    } else {
        roles::kind(own)
    };
    let bytes = project.read(id).unwrap_or_default();
    let is_script = bytes.starts_with(b"#!");
    let is_text = !bytes.iter().take(1024).any(|it| *it == 0);
    let size = bytes.len();
    let lines = if own.language.is_some() || !is_text {
        own.lines
    } else {
        coderec_source::text::count_lines(&bytes)
    };
    let whole = project.text_of(id, bytes);
    let is_read = own.language.is_some() && kind != FileKind::Generated || own.summary().is_some();
    let text = whole
        .as_ref()
        .filter(|_| is_read || kind == FileKind::Documentation);
    let declared = text
        .filter(|_| kind != FileKind::Documentation)
        .map(|it| symbols::of_file(project, id, at, it, scope));
    let title = |text: &coderec_graph::Text| {
        let heading = pattern!(r"(?m)^(?:# |title: *)(.+)$")
            .captures(text.raw())?
            .get(1)?;
        Some(prose::cut(
            &prose::flatten(&text.excerpt(coderec_syntax::Span::new(
                heading.start() as u32,
                heading.end() as u32,
            ))),
            160,
        ))
    };
    let stated = text.and_then(|text| match own.summary() {
        Some(summary) => summary_of(text, summary.doc?).map(|it| it.text),
        None => title(text).filter(|_| kind == FileKind::Documentation),
    });
    let is_program = own.summary().is_some_and(|it| it.main.is_some())
        || path::name(&own.path) == "__main__.py"
        || is_script;
    let own_hash = match (&declared, &whole) {
        (Some(declared), _) => declared.own_hash,
        (None, Some(whole)) => FxBuildHasher.hash_one(whole.raw()),
        (None, None) => FxBuildHasher.hash_one(project.public_digest(id)),
    };
    let declared = declared.unwrap_or_default();
    let entry = FileEntry {
        path: own.path.clone(),
        kind,
        language: roles::language(own),
        lines,
        bytes: size,
        purpose: stated.unwrap_or_default(),
        tags: Vec::new(),
        spec_refs: spec::distinct(
            declared
                .spec_refs
                .iter()
                .chain(declared.symbols.iter().flat_map(|it| &it.spec_refs))
                .cloned(),
        ),
        is_entry: is_program && kind != FileKind::Test,
        is_parsed: own.summary().is_some(),
        reach: coderec_rules::findings::Reach::Product,
        module: inputs
            .modules
            .of(id)
            .map(|it| inputs.modules[it].path().to_owned()),
        module_name: if own.summary().is_some() && scope.detail == Detail::Uses {
            inputs.graph.module_name(id)
        } else {
            String::new()
        },
        doc: text
            .filter(|_| kind == FileKind::Documentation)
            .map(|it| config.doc(&own.path, it.raw())),
        own_hash,
    };
    (entry, declared)
}
