//! Flattens an analysis into a snapshot.

use std::hash::BuildHasher;

use crate::Facts;
use crate::summary_of;
use crate::{Closure, Route};
use coderec_packs::EntryKind;
use coderec_semantic::{FileId, FileRole, Occurrences};
use coderec_source::{Anchor, path, pattern, prose};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::snapshot::edges::{Places, Positions};
use crate::snapshot::roles::{self, Contents};
use crate::snapshot::symbols::{self, Declared, Scope};
use crate::snapshot::{
    DocClass, FileEntry, FileKind, RouteEntry, Snapshot, SpecConfig, VariableEntry, spec, tags,
};

fn route_name(route: &Route) -> String {
    format!("{} {}", route.method, route.path)
}

/// By file, each closure that handles routes, with the name of the first of them.
fn closures<'g>(facts: &Facts<'g>) -> FxHashMap<FileId, Vec<(&'g Closure, String)>> {
    let mut by_file: FxHashMap<FileId, Vec<(&Closure, String)>> = FxHashMap::default();
    for route in facts
        .wiring
        .routes
        .known
        .iter()
        .chain(&facts.wiring.routes.unknown)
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

/// How much of a snapshot is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Files, symbols, imports and calls, which is what the codemap and its warnings are made from.
    Calls,
    /// Also each read, write and use as a type, and the full names that a target may be written
    /// with.
    Uses,
}

impl Snapshot {
    pub fn of(facts: Facts, config: &SpecConfig, detail: Detail) -> Self {
        let graph = facts.graph;
        let project = &facts.graph.project;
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
            closures: closures(&facts),
        };
        let read = || {
            ids.par_iter()
                .enumerate()
                .map(|(at, id)| file(&facts, config, &scope, *id, at as u32))
                .collect::<Vec<_>>()
        };
        let (files, reach) = rayon::join(read, || crate::reach(facts));
        let mut snapshot = Self::default();
        let mut shared = Vec::new();
        let mut places = Places {
            files: ids.iter().copied().zip(0..).collect(),
            positions: Vec::new(),
        };
        for (id, (entry, declared)) in ids.iter().zip(files) {
            let first = snapshot.symbols.len() as u32;
            snapshot.files.push(FileEntry {
                reach: reach[id.index()],
                ..entry
            });
            snapshot
                .symbols
                .extend(
                    declared
                        .symbols
                        .into_iter()
                        .map(|it| crate::snapshot::SymbolEntry {
                            parent: it.parent.map(|it| first + it),
                            ..it
                        }),
                );
            places.positions.push(Positions {
                first,
                ..declared.positions
            });
            shared.push(declared.spec_refs);
        }
        snapshot.join(&facts, &occurrences, &places);
        snapshot.wire(&facts, &places);
        snapshot.describe(&facts, &ids);
        snapshot.notes = config.settle(&mut snapshot.files, |file| {
            project.tree().read_text(file).unwrap_or_default()
        });
        for at in 0..snapshot.symbols.len() {
            let it = &snapshot.symbols[at];
            let file = snapshot.symbols[at].file as usize;
            let inferred = snapshot.files[file]
                .spec_refs
                .iter()
                .filter(|it| it.source != "explicit");
            let outer = it
                .parent
                .iter()
                .flat_map(|it| &snapshot.symbols[*it as usize].spec_refs);
            snapshot.symbols[at].spec_refs = spec::distinct(
                it.spec_refs
                    .iter()
                    .chain(outer)
                    .chain(&shared[file])
                    .chain(inferred)
                    .cloned(),
            );
        }
        let version = |it: &coderec_semantic::Dependency| {
            it.version.clone().unwrap_or_else(|| it.specifier.clone())
        };
        snapshot.dependencies = graph
            .packages
            .dependencies
            .iter()
            .map(|it| [it.name.clone(), version(it), it.declared.file.clone()])
            .collect();
        snapshot.module_edges = facts
            .modules
            .links
            .iter()
            .map(|it| [it.from, it.to].map(|id| facts.modules[id].path().to_owned()))
            .collect();
        snapshot.gaps = project.gaps();
        snapshot.is_partial = project.listing().is_partial();
        if snapshot.is_partial {
            snapshot.notes.push(
                "This is only a part of its repository, so no file is called an orphan.".to_owned(),
            );
        }
        snapshot
    }

    fn wire(&mut self, facts: &Facts, places: &Places) {
        let wiring = facts.wiring;
        let at = |snapshot: &Self, it: &Anchor| Some((snapshot.file(&it.file)?, it.line));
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
    fn describe(&mut self, facts: &Facts, ids: &[FileId]) {
        let project = &facts.graph.project;
        let wired = tags::of_wiring(facts);
        let mut handled: FxHashMap<u32, Vec<&str>> = FxHashMap::default();
        for it in self.routes.iter() {
            handled.entry(it.handler.file).or_default().push(&it.name);
        }
        let describe = |(at, id): (usize, &FileId)| {
            let entry = &self.files[at];
            let mut tags = wired.get(id).cloned().unwrap_or_default();
            tags::complete(facts, *id, &mut tags);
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
                    it.kind == crate::snapshot::SymbolKind::Value,
                )
            });
            let mut roles: Vec<&str> = tops.iter().filter_map(|it| it.role.as_deref()).collect();
            roles.sort_unstable();
            roles.dedup();
            let contents = Contents {
                kind: entry.kind,
                is_migration: project[*id].role == FileRole::Migration,
                routes: handled.get(&(at as u32)).cloned().unwrap_or_default(),
                roles,
                names: tops.iter().map(|it| it.name.as_str()).collect(),
                imports: facts
                    .graph
                    .imports
                    .from(*id)
                    .iter()
                    .map(|it| project[it.to].path.as_str())
                    .collect(),
            };
            (
                tags,
                entry
                    .purpose
                    .is_empty()
                    .then(|| contents.purpose(&entry.path)),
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
    facts: &Facts,
    config: &SpecConfig,
    scope: &Scope,
    id: FileId,
    at: u32,
) -> (FileEntry, Declared) {
    let project = &facts.graph.project;
    let own = &facts.graph.project[id];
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
    let title = |text: &coderec_semantic::Text| {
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
        reach: crate::Reach::Product,
        module: facts
            .modules
            .of(id)
            .map(|it| facts.modules[it].path().to_owned()),
        module_name: if own.summary().is_some() && scope.detail == Detail::Uses {
            facts.graph.module_name(id)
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
