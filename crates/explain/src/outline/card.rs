//! All that the card of one module says.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::{Facts, Guard, GuardCode, Route};
use coderec_packs::{EntryKind, LinkKind, MarkKind};
use coderec_rules::flags::{self, Flag};
use coderec_semantic::{Confidence, FileId, FileRole, Graph, ModuleId, Project, Symbol, run_of};
use coderec_source::hash::Digest;
use coderec_source::{Anchor, path};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::outline::module_type::Contents;
use crate::outline::reading::Ranks;
use crate::outline::{
    Behaviour, BehaviourKind, Contract, EntryPoint, ModuleType, Note, Purpose, Reading, Token,
    TypeContract, behaviour, contracts, models, notes, purpose, schemas, tokens,
};

#[derive(Debug)]
pub struct Card {
    pub purpose: Purpose,
    pub kind: ModuleType,
    pub reading: Vec<Reading>,
    /// Its models, the most used first.
    pub owns: Vec<Symbol>,
    pub exports: Vec<Contract>,
    /// Its types, then its schemas.
    pub types: Vec<TypeContract>,
    pub tokens: Vec<Token>,
    pub behaviours: Vec<Behaviour>,
    /// Its assumptions, then its quality flags.
    pub notes: Vec<Note>,
    /// Outside packages, each with how many of the module's files import it, the most first.
    pub externals: Vec<(String, usize)>,
    /// How far the lists of callers can be trusted, and a place that lowers that.
    pub callers: (Confidence, Option<Anchor>),
    pub sources_hash: Digest,
    /// The files outside the module that it depends on or quotes, and its package's manifest.
    pub footprint: Vec<FileId>,
    pub footprint_hash: Digest,
}

/// The routes that a file handles, and the guards that it puts in place.
#[derive(Default)]
pub(crate) struct FileRoutes<'a> {
    pub handled: Vec<&'a Route>,
    /// Each with whether it is mere middleware to every endpoint that it is before.
    pub guards: BTreeMap<&'a Guard, bool>,
}

/// What one file, or several, give to the card of their module.
#[derive(Default)]
struct Excerpts {
    exports: Vec<Contract>,
    types: Vec<TypeContract>,
    schemas: Vec<TypeContract>,
    tokens: Vec<Token>,
    behaviours: Vec<Behaviour>,
    notes: Vec<Note>,
    /// How many of the files are components.
    components: usize,
}

impl Excerpts {
    fn of_file(facts: Facts, id: FileId, routes: &FileRoutes, flags: &[Flag]) -> Self {
        let file = &facts.project()[id];
        let is_quotable = match file.role {
            FileRole::Product => true,
            FileRole::Test | FileRole::Migration => false,
            // A dump of the schema is generated, but is the best account of the tables.
            _ => schemas::is_schema(&file.path),
        };
        if file.language.is_none() || !is_quotable {
            return Self::default();
        }
        let Some(text) = facts.project().text(id) else {
            return Self::default();
        };
        let (exports, types) = contracts::of_file(facts.graph, id, &text);
        let (behaviours, is_component) = behaviour::of_file(facts, id, &text, routes);
        Self {
            exports,
            types,
            schemas: schemas::of_file(facts, id, &text),
            tokens: tokens::of_file(facts, id, &text),
            notes: notes::of_file(facts, id, &text, routes, flags),
            behaviours,
            components: usize::from(is_component),
        }
    }

    fn has_quotes(&self) -> bool {
        !(self.schemas.is_empty()
            && self.tokens.is_empty()
            && self.behaviours.is_empty()
            && self.notes.is_empty())
    }

    fn append(&mut self, other: Self) {
        self.exports.extend(other.exports);
        self.types.extend(other.types);
        self.schemas.extend(other.schemas);
        self.tokens.extend(other.tokens);
        self.behaviours.extend(other.behaviours);
        self.notes.extend(other.notes);
        self.components += other.components;
    }
}

/// The card of each module, in their order.
pub(crate) fn all(facts: Facts, ranks: &Ranks, entries: &[EntryPoint]) -> Vec<Card> {
    let Facts { graph, modules, .. } = facts;
    let project = &graph.project;
    let routes = routes_by_file(facts);
    let no_routes = FileRoutes::default();
    let routes_of = |file: FileId| routes.get(facts.path(file)).unwrap_or(&no_routes);
    let flags = flags::by_file(facts);
    let flags_of = |file: FileId| flags.get(&file).map_or(&[][..], Vec::as_slice);
    let mut by_file: Vec<Excerpts> = project
        .par_files()
        .map(|(id, _)| Excerpts::of_file(facts, id, routes_of(id), flags_of(id)))
        .collect();
    // The tests are not quoted, so they are hashed here, while there is parallel work.
    project
        .par_files()
        .filter(|(_, file)| file.is_source())
        .for_each(|(id, _)| {
            project.public_digest(id);
        });

    // Schemas, styles and templates are in no module, and are shown with the one around them.
    let mut attached = vec![Vec::new(); modules.all().len()];
    for (id, _) in project.files() {
        if modules.of(id).is_none()
            && by_file[id.index()].has_quotes()
            && let Some(module) = facts.module_around(id)
        {
            attached[module.index()].push(id);
        }
    }

    let mut cards = Vec::new();
    for (id, module) in modules.all() {
        let attached = &attached[id.index()];
        let mut excerpts = Excerpts::default();
        for file in most_used_first(graph, &module.files).iter().chain(attached) {
            excerpts.append(std::mem::take(&mut by_file[file.index()]));
        }
        let is_handler =
            |file: &&FileId| routes_of(**file).handled.iter().any(|route| !route.is_page);
        let contents = Contents {
            handlers: module.files.iter().filter(is_handler).count(),
            components: excerpts.components,
            has_program: entries.iter().any(|entry| {
                !entry.is_sample_or_script
                    && entry.command.is_none()
                    && modules.of(entry.file) == Some(id)
            }),
            has_render_tree: excerpts
                .behaviours
                .iter()
                .any(|behaviour| behaviour.kind == BehaviourKind::RenderTree),
        };
        let purpose = purpose::of_module(graph, modules, id, &excerpts.exports, &excerpts.types);
        excerpts.types.extend(excerpts.schemas);
        excerpts.notes.sort_by_key(|note| note.kind);
        let footprint = footprint(facts, id, attached);
        cards.push(Card {
            purpose,
            kind: ModuleType::of(facts, module, &contents),
            reading: ranks.of_module(id),
            owns: owned_models(facts, &module.files),
            exports: excerpts.exports,
            types: excerpts.types,
            tokens: excerpts.tokens,
            behaviours: excerpts.behaviours,
            notes: excerpts.notes,
            externals: externals(graph, &module.files),
            callers: confidence_in_callers(facts, &module.files),
            sources_hash: hash(project, &module.files),
            footprint_hash: hash(project, &footprint),
            footprint,
        });
    }
    cards
}

fn routes_by_file<'a>(facts: Facts<'a>) -> FxHashMap<&'a str, FileRoutes<'a>> {
    let mut by_file = FxHashMap::<&str, FileRoutes>::default();
    for (route, endpoint) in facts.wiring.routes.all().zip(&facts.endpoints().endpoints) {
        // What a command or a component refuses is a precondition, and no guard.
        if route.is_library || !route.protocol.takes_requests() {
            continue;
        }
        by_file
            .entry(&route.handler.file)
            .or_default()
            .handled
            .push(route);
        for guard in route.guards.iter() {
            let in_file = by_file.entry(&guard.anchor.file).or_default();
            *in_file.guards.entry(guard).or_insert(true) &=
                endpoint.middleware.contains(&guard.name);
        }
    }
    by_file
}

fn most_used_first(graph: &Graph, files: &[FileId]) -> Vec<FileId> {
    let mut files = files.to_vec();
    files.sort_by_cached_key(|file| {
        let references = graph.imports.references_into(*file).iter();
        Reverse(
            references
                .filter(|reference| !reference.is_auxiliary)
                .count(),
        )
    });
    files
}

fn hash(project: &Project, files: &[FileId]) -> Digest {
    Digest::of_files(
        files
            .iter()
            .map(|id| (project[*id].path.as_str(), project.public_digest(*id))),
    )
}

fn owned_models(facts: Facts, files: &[FileId]) -> Vec<Symbol> {
    let mut owned: Vec<Symbol> = files
        .iter()
        .flat_map(|file| facts.registered(*file))
        .filter(|entry| entry.kind == EntryKind::Model)
        .filter_map(|entry| entry.symbol)
        .collect();
    owned.sort_by_cached_key(|model| Reverse(models::count_users(facts, *model)));
    owned
}

/// Reflection may call anything, and a container or an event hides who is called.
fn confidence_in_callers(facts: Facts, files: &[FileId]) -> (Confidence, Option<Anchor>) {
    let marks = || files.iter().flat_map(|file| facts.marks(*file));
    if let Some(mark) = marks().find(|mark| mark.kind == MarkKind::Reflection) {
        return (Confidence::Low, Some(facts.at(mark.file, mark.line)));
    }
    if let Some(mark) = marks().find(|mark| matches!(mark.kind, MarkKind::Emit | MarkKind::Listen))
    {
        return (Confidence::Medium, Some(facts.at(mark.file, mark.line)));
    }
    let injection = facts.wiring.links.iter().find(|link| {
        link.kind == LinkKind::Registration
            && (files.contains(&link.from) || files.contains(&link.to))
    });
    match injection {
        Some(link) => (Confidence::Medium, Some(facts.at(link.from, link.line))),
        None => (Confidence::High, None),
    }
}

fn footprint(facts: Facts, id: ModuleId, attached: &[FileId]) -> Vec<FileId> {
    let Facts {
        graph,
        modules,
        wiring,
        ..
    } = facts;
    let module = &modules[id];
    let mut files: BTreeSet<FileId> = attached.iter().copied().collect();
    for &file in &module.files {
        let imports = graph
            .imports
            .from(file)
            .iter()
            .filter(|edge| !edge.is_auxiliary);
        files.extend(imports.map(|edge| edge.to));
        files.extend(
            run_of(&wiring.links, file, |link| link.from)
                .iter()
                .map(|link| link.to),
        );
    }
    let around = graph
        .packages
        .all
        .iter()
        .filter(|package| path::is_within(&module.dir, &package.dir));
    let nearest = around.clone().map(|package| package.dir.len()).max();
    files.extend(
        around
            .filter(|package| Some(package.dir.len()) == nearest)
            .map(|package| package.manifest),
    );
    // The files that declare and guard its endpoints decide their access.
    for route in wiring.routes.own() {
        if route
            .symbol
            .is_some_and(|handler| modules.of(handler.file) == Some(id))
        {
            files.extend(graph.project.id(&route.declared.file));
            for guard in &route.guards {
                files.extend(graph.project.id(&guard.anchor.file));
                files.extend(match guard.runs {
                    GuardCode::Function((file, _)) | GuardCode::Predicate((file, _)) => Some(file),
                    GuardCode::Class(symbol) | GuardCode::Method { method: symbol, .. } => {
                        Some(symbol.file)
                    }
                    _ => None,
                });
            }
        }
    }
    files
        .into_iter()
        .filter(|file| modules.of(*file) != Some(id))
        .collect()
}

fn externals(graph: &Graph, files: &[FileId]) -> Vec<(String, usize)> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for external in files
        .iter()
        .flat_map(|file| graph.imports.externals_of(*file))
    {
        if !external.is_auxiliary {
            *counts.entry(&external.package).or_default() += 1;
        }
    }
    let mut counts: Vec<_> = counts
        .into_iter()
        .map(|(name, count)| (name.to_owned(), count))
        .collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
