//! All that the card of one module says.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_facts::Route;
use coderec_packs::{EntryKind, LinkKind, MarkKind};
use coderec_semantic::{Confidence, FileId, FileRole, Graph, ModuleId, Symbol, run_of};
use coderec_source::hash::Digest;
use coderec_source::{Anchor, path};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::outline::reading::Ranks;
use crate::outline::{
    Behaviour, BehaviourKind, Contract, EntryPoint, Note, Purpose, Reading, Token, TypeContract,
    behaviour, contracts, notes, purpose, schemas, tokens,
};
use coderec_facts::Facts;

/// A module is the first of these that fits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModuleType {
    Middleware,
    ApiRoute,
    Page,
    Component,
    Service,
    Utility,
    Library,
}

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

/// What one file gives to the card of its module.
#[derive(Default)]
struct Part {
    exports: Vec<Contract>,
    types: Vec<TypeContract>,
    schemas: Vec<TypeContract>,
    tokens: Vec<Token>,
    behaviours: Vec<Behaviour>,
    notes: Vec<Note>,
    is_component: bool,
}

/// The routes that a file handles, and the guards that it puts in place.
#[derive(Default)]
pub(crate) struct Routed<'a> {
    pub handled: Vec<&'a Route>,
    pub guards: Vec<&'a coderec_facts::Guard>,
}

fn routed<'a>(facts: Facts<'a>) -> FxHashMap<&'a str, Routed<'a>> {
    let (mut all, routes) = (FxHashMap::<&str, Routed>::default(), &facts.wiring.routes);
    for route in routes.known.iter().chain(&routes.unknown) {
        all.entry(&route.handler.file)
            .or_default()
            .handled
            .push(route);
        for guard in route.guards.iter() {
            all.entry(&guard.anchor.file)
                .or_default()
                .guards
                .push(guard);
        }
    }
    all
}

fn part(facts: Facts, id: FileId, routed: &Routed) -> Part {
    let graph = facts.graph;
    let file = &facts.graph.project[id];
    let is_schema = schemas::is_schema(&file.path)
        && file.role != FileRole::Test
        && file.role != FileRole::Migration;
    let text = (file.language.is_some() && (file.role == FileRole::Product || is_schema))
        .then(|| graph.project.text(id))
        .flatten();
    let Some(text) = text else {
        return Part::default();
    };
    let (exports, types) = contracts::of_file(graph, id, &text);
    let (behaviours, is_component) = behaviour::of_file(facts, id, &text, routed);
    Part {
        exports,
        types,
        schemas: schemas::of_file(facts, id, &text),
        tokens: tokens::of_file(facts, id, &text),
        notes: notes::of_file(facts, id, &text, routed),
        behaviours,
        is_component,
    }
}

pub(crate) fn all(facts: Facts, ranks: &Ranks, entries: &[EntryPoint]) -> Vec<Card> {
    let (Facts { graph, modules, .. }, routed, none) = (facts, routed(facts), Routed::default());
    let project = &graph.project;
    let mut parts: Vec<Part> = project
        .par_files()
        .map(|(id, it)| part(facts, id, routed.get(it.path.as_str()).unwrap_or(&none)))
        .collect();
    // The tests are not quoted, so they are hashed here, while there is parallel work.
    project
        .par_files()
        .filter(|(_, file)| file.is_source())
        .for_each(|(id, _)| _ = project.public_digest(id));
    let mut attached = vec![Vec::new(); modules.all().len()];
    for (id, part) in project
        .files()
        .map(|(id, _)| (id, &parts[id.index()]))
        .filter(|(id, _)| modules.of(*id).is_none())
    {
        let is_quoted = !(part.schemas.is_empty()
            && part.tokens.is_empty()
            && part.behaviours.is_empty()
            && part.notes.is_empty());
        if let Some(module) = facts.module_around(id).filter(|_| is_quoted) {
            attached[module.index()].push(id);
        }
    }
    let hash = |files: &[FileId]| {
        Digest::of_files(
            files
                .iter()
                .map(|id| (project[*id].path.as_str(), project.public_digest(*id))),
        )
    };
    let cards = modules.all().map(|(id, module)| {
        // The files that the rest leans on most come first.
        let mut files = module.files.clone();
        files.sort_by_cached_key(|file| {
            Reverse(
                graph
                    .imports
                    .references_into(*file)
                    .iter()
                    .filter(|it| !it.is_auxiliary)
                    .count(),
            )
        });
        let mut whole = Part::default();
        let mut components = 0;
        for part in files
            .iter()
            .chain(&attached[id.index()])
            .map(|file| std::mem::take(&mut parts[file.index()]))
        {
            whole.exports.extend(part.exports);
            whole.types.extend(part.types);
            whole.schemas.extend(part.schemas);
            whole.tokens.extend(part.tokens);
            whole.behaviours.extend(part.behaviours);
            whole.notes.extend(part.notes);
            components += usize::from(part.is_component);
        }
        let Part {
            exports,
            mut types,
            schemas,
            tokens,
            behaviours,
            mut notes,
            ..
        } = whole;
        let purpose = purpose::of_module(graph, modules, id, &exports, &types);
        types.extend(schemas);
        notes.sort_by_key(|it| it.kind);
        let footprint = footprint(facts, id, &attached[id.index()]);
        let handlers = module.files.iter().filter(|file| {
            routed
                .get(project[**file].path.as_str())
                .is_some_and(|it| it.handled.iter().any(|route| !route.is_page))
        });
        let has_program = entries.iter().any(|it| {
            !it.is_sample_or_script && it.command.is_none() && modules.of(it.file) == Some(id)
        });
        Card {
            kind: module_type(
                facts,
                id,
                handlers.count(),
                components,
                has_program,
                &behaviours,
            ),
            reading: ranks.of_module(id),
            owns: models(facts, &module.files),
            externals: externals(graph, &module.files),
            callers: callers(facts, &module.files),
            sources_hash: hash(&module.files),
            footprint_hash: hash(&footprint),
            purpose,
            exports,
            types,
            tokens,
            behaviours,
            notes,
            footprint,
        }
    });
    cards.collect()
}

/// One file among hundreds does not give a module its type, so each takes a share of the files.
fn module_type(
    facts: Facts,
    id: ModuleId,
    handlers: usize,
    components: usize,
    has_program: bool,
    behaviours: &[Behaviour],
) -> ModuleType {
    let module = &facts.modules[id];
    let with = |kinds: &[EntryKind]| {
        module
            .files
            .iter()
            .filter(|file| {
                facts
                    .registered(**file)
                    .iter()
                    .any(|it| kinds.contains(&it.kind))
            })
            .count()
    };
    let is_share = |files: usize, parts: usize| files > 0 && files * parts >= module.product_files;
    let name = path::name(&module.dir).to_lowercase();
    let acts = |file: &&FileId| {
        facts.marks(**file).iter().any(|it| {
            [
                MarkKind::Write,
                MarkKind::Transaction,
                MarkKind::Enqueue,
                MarkKind::Request,
            ]
            .contains(&it.kind)
        })
    };
    let workers = with(&[
        EntryKind::Job,
        EntryKind::Command,
        EntryKind::Listener,
        EntryKind::Schedule,
        EntryKind::Model,
    ]);
    let is_script = module.files.first().is_some_and(|it| {
        facts.graph.project[*it].family() == Some(coderec_syntax::Family::Script)
    });
    let has_tree = behaviours
        .iter()
        .any(|it| it.kind == BehaviourKind::RenderTree);
    match () {
        () if is_share(with(&[EntryKind::Middleware]), 2) || name.starts_with("middleware") => {
            ModuleType::Middleware
        }
        () if is_share(handlers + with(&[EntryKind::Operation]), 20) => ModuleType::ApiRoute,
        () if has_tree && is_share(with(&[EntryKind::Page, EntryKind::Layout]), 5) => {
            ModuleType::Page
        }
        () if is_share(components, 3)
            || is_script && is_share(with(&[EntryKind::Component]), 2) =>
        {
            ModuleType::Component
        }
        () if has_program
            || is_share(workers + module.files.iter().filter(acts).count(), 10)
            || name.starts_with("service") =>
        {
            ModuleType::Service
        }
        () if ["util", "helper", "common", "shared", "support", "tools"]
            .iter()
            .any(|it| name.contains(it))
            || name == "lib" =>
        {
            ModuleType::Utility
        }
        () => ModuleType::Library,
    }
}

fn models(facts: Facts, files: &[FileId]) -> Vec<Symbol> {
    let registered = files
        .iter()
        .flat_map(|file| facts.registered(*file))
        .filter(|it| it.kind == EntryKind::Model);
    let mut models: Vec<Symbol> = registered.filter_map(|it| it.symbol).collect();
    models.sort_by_cached_key(|it| Reverse(crate::outline::write_path::users(facts, *it)));
    models
}

/// Reflection may call anything, and a container or an event hides who is called.
fn callers(facts: Facts, files: &[FileId]) -> (Confidence, Option<Anchor>) {
    let place = |file: FileId, line| Some(Anchor::line(&facts.graph.project[file].path, line));
    let marked = |kinds: &[MarkKind]| {
        files
            .iter()
            .flat_map(|file| facts.marks(*file))
            .find(|it| kinds.contains(&it.kind))
    };
    let injected = || {
        facts.wiring.links.iter().find(|it| {
            it.kind == LinkKind::Registration
                && (files.contains(&it.from) || files.contains(&it.to))
        })
    };
    match (
        marked(&[MarkKind::Reflection]),
        marked(&[MarkKind::Emit, MarkKind::Listen]),
    ) {
        (Some(it), _) => (Confidence::Low, place(it.file, it.line)),
        (_, Some(it)) => (Confidence::Medium, place(it.file, it.line)),
        _ => injected().map_or((Confidence::High, None), |it| {
            (Confidence::Medium, place(it.from, it.line))
        }),
    }
}

fn footprint(
    Facts {
        graph,
        modules,
        wiring,
        ..
    }: Facts,
    id: ModuleId,
    attached: &[FileId],
) -> Vec<FileId> {
    let module = &modules[id];
    let edges = module
        .files
        .iter()
        .flat_map(|file| graph.imports.from(*file))
        .filter(|edge| !edge.is_auxiliary);
    let links = module
        .files
        .iter()
        .flat_map(|file| run_of(&wiring.links, *file, |it| it.from));
    let packages = graph
        .packages
        .all
        .iter()
        .filter(|package| path::is_within(&module.dir, &package.dir));
    let nearest = packages.clone().map(|package| package.dir.len()).max();
    let manifests = packages
        .filter(|package| Some(package.dir.len()) == nearest)
        .map(|package| package.manifest);
    // The files that declare its routes say which guards it has.
    let handled = wiring.routes.known.iter().filter(|it| {
        it.symbol
            .is_some_and(|handler| modules.of(handler.file) == Some(id))
    });
    let tables = handled.filter_map(|it| graph.project.id(&it.declared.file));
    let all = edges
        .map(|edge| edge.to)
        .chain(links.map(|it| it.to))
        .chain(manifests)
        .chain(tables)
        .chain(attached.iter().copied());
    let mut files: Vec<FileId> = all.filter(|file| modules.of(*file) != Some(id)).collect();
    files.sort_unstable();
    files.dedup();
    files
}

fn externals(graph: &Graph, files: &[FileId]) -> Vec<(String, usize)> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for external in files
        .iter()
        .flat_map(|file| graph.imports.externals_of(*file))
        .filter(|it| !it.is_auxiliary)
    {
        *counts.entry(&external.package).or_default() += 1;
    }
    let mut counts: Vec<_> = counts
        .into_iter()
        .map(|(name, count)| (name.to_owned(), count))
        .collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
