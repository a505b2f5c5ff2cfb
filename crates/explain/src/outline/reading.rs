//! Which files to read first, each with the reason.

use std::cmp::Reverse;

use coderec_facts::Facts;
use coderec_packs::{EntryKind, LinkKind, MarkKind, Protocol};
use coderec_semantic::{EdgeKind, FileId, ModuleId, run_of};
use coderec_source::{Anchor, path, redact};
use coderec_syntax::{Decl, DeclKind, Flags};
use rustc_hash::FxHashSet;

use crate::outline::EntryPoint;

const FILES_OF_REPOSITORY: usize = 5;
const FILES_OF_MODULE: usize = 3;
/// How many of a file's most used names are given.
const MAX_NAMES: usize = 3;

/// A file with fewer routes than this is no table of them.
const MIN_ROUTES: usize = 6;
/// An entry point that imports fewer files is a launcher or a one-off script.
const MIN_IMPORTS_OF_PROGRAM: usize = 4;
/// A file that imports fewer does not draw the others together.
const MIN_IMPORTS_OF_HUB: usize = 5;
/// A longer file says no more than one of this length.
const MAX_COUNTED_LINES: u32 = 3000;

/// Helpers and widgets say less about a system than their users suggest.
const GENERIC_FACTOR: f64 = 0.3;
/// Models, and what reads or writes them, say more.
const DATA_FACTOR: f64 = 1.6;
/// Each further file from one module counts for less, so that the list shows more of the whole.
const SAME_MODULE_FACTOR: f64 = 0.4;

#[derive(Debug)]
pub enum Reason {
    EntryPoint,
    /// It declares this many routes.
    Routes(usize),
    /// It declares or handles this many endpoints, of which some are not routes.
    Endpoints(usize),
    /// The main write happens in it.
    Writes,
    /// Other files use its declarations. `names` are those that most of them use.
    Used {
        files: usize,
        modules: usize,
        names: Vec<String>,
    },
    /// It imports many of the repository's files.
    Gathers {
        files: usize,
        modules: usize,
    },
    Largest {
        lines: u32,
    },
}

#[derive(Debug)]
pub struct Reading {
    pub anchor: Anchor,
    pub reason: Reason,
}

/// A number of files, and of the other modules that they are in.
struct Spread {
    files: usize,
    modules: usize,
}

impl Spread {
    fn of(facts: Facts, home: ModuleId, files: impl Iterator<Item = FileId>) -> Self {
        let files: FxHashSet<FileId> = files.collect();
        let mut modules: FxHashSet<ModuleId> = files
            .iter()
            .filter_map(|file| facts.modules.of(*file))
            .collect();
        modules.remove(&home);
        Self {
            files: files.len(),
            modules: modules.len(),
        }
    }
}

/// One product file's place in the graph.
struct Rank {
    file: FileId,
    module: ModuleId,
    lines: u32,
    /// Who uses its declarations.
    users: Spread,
    imports: Spread,
    entry_line: Option<u32>,
    /// How many routes it declares.
    routes: usize,
    first_route_line: u32,
    /// Whether all of them are HTTP routes or pages.
    has_only_paths: bool,
    /// The line of the main write.
    write_line: Option<u32>,
    /// How much it says about this system, and not about any.
    interest: f64,
}

impl Rank {
    fn substance(&self) -> f64 {
        f64::from(self.lines.min(MAX_COUNTED_LINES)).sqrt()
    }

    /// Wide use counts only together with substance: everything imports a file of constants.
    fn score_as_foundation(&self) -> f64 {
        self.interest
            * (self.users.files as f64).sqrt()
            * (1.0 + self.users.modules as f64).sqrt().sqrt()
            * self.substance()
    }

    fn score_as_hub(&self) -> f64 {
        if self.imports.files < MIN_IMPORTS_OF_HUB {
            return 0.0;
        }
        (self.imports.files as f64 * (1.0 + self.imports.modules as f64)).sqrt() * self.substance()
    }

    fn score_as_route_table(&self) -> f64 {
        if self.routes < MIN_ROUTES {
            0.0
        } else {
            self.routes as f64
        }
    }
}

fn interest(facts: Facts, file: FileId) -> f64 {
    let name = facts.path(file);
    if ["utils", "util", "helpers", "icons", "constants"].contains(&path::stem(name))
        || name.contains("components/ui/")
    {
        return GENERIC_FACTOR;
    }
    let has_model = facts
        .registered(file)
        .iter()
        .any(|entry| entry.kind == EntryKind::Model);
    let has_access = facts
        .marks(file)
        .iter()
        .any(|mark| matches!(mark.kind, MarkKind::Read | MarkKind::Write));
    if has_model || has_access {
        DATA_FACTOR
    } else {
        1.0
    }
}

/// Removes the first of the ranks with the highest score, if that is above zero.
fn take_best<'r>(ranks: &mut Vec<&'r Rank>, score: impl Fn(&Rank) -> f64) -> Option<&'r Rank> {
    let mut best = None;
    let mut best_score = 0.0;
    for (index, rank) in ranks.iter().enumerate() {
        let score = score(rank);
        if score > best_score {
            best = Some(index);
            best_score = score;
        }
    }
    Some(ranks.remove(best?))
}

pub(crate) struct Ranks<'g> {
    facts: Facts<'g>,
    /// Sorted by module.
    all: Vec<Rank>,
}

impl<'g> Ranks<'g> {
    pub fn of(facts: Facts<'g>, entries: &[EntryPoint], write: Option<&Anchor>) -> Self {
        let Facts { graph, wiring, .. } = facts;
        let project = &graph.project;
        let mut declared: Vec<(&Anchor, Protocol)> = Vec::new();
        for route in wiring.routes.own().filter(|route| !route.handler_missing) {
            // A schema is no part of a module, so the file of its handlers stands for it.
            let is_code = project
                .id(&route.declared.file)
                .is_some_and(|file| project[file].summary().is_some());
            let place = if is_code {
                &route.declared
            } else {
                &route.handler
            };
            declared.push((place, route.protocol));
        }
        declared.sort();
        let mut associations: Vec<_> = wiring
            .links
            .iter()
            .filter(|link| link.kind == LinkKind::Association)
            .collect();
        associations.sort_by_key(|link| link.to);

        let mut all = Vec::new();
        for (module_id, module) in facts.modules.all() {
            for &id in &module.files {
                let file = &project[id];
                if !file.is_product() || file.lines == 0 {
                    continue;
                }
                let references = graph
                    .imports
                    .references_into(id)
                    .iter()
                    .filter(|reference| {
                        !reference.is_auxiliary
                            && reference.symbol.get(project).kind != DeclKind::Macro
                    });
                let associated = run_of(&associations, id, |link| link.to)
                    .iter()
                    .map(|link| link.from);
                let users = references.map(|reference| reference.file).chain(associated);
                let imports = graph.imports.from(id).iter().filter(|edge| {
                    !edge.is_auxiliary
                        && edge.kind != EdgeKind::Reexport
                        && project[edge.to].is_product()
                });
                let entry = entries
                    .iter()
                    .find(|entry| entry.file == id && entry.command.is_none());
                let routes = run_of(&declared, &file.path, |(anchor, _)| &anchor.file);
                all.push(Rank {
                    file: id,
                    module: module_id,
                    lines: file.lines,
                    users: Spread::of(facts, module_id, users),
                    imports: Spread::of(facts, module_id, imports.map(|edge| edge.to)),
                    entry_line: entry.map(|entry| entry.anchor.line),
                    routes: routes.len(),
                    first_route_line: routes.first().map_or(1, |(anchor, _)| anchor.line),
                    has_only_paths: routes
                        .iter()
                        .all(|(_, protocol)| matches!(protocol, Protocol::Http | Protocol::Page)),
                    write_line: write
                        .filter(|anchor| anchor.file == file.path)
                        .map(|anchor| anchor.line),
                    interest: interest(facts, id),
                });
            }
        }
        Self { facts, all }
    }

    pub fn of_repository(&self) -> Vec<Reading> {
        let project = self.facts.project();
        let mut ranks: Vec<&Rank> = self
            .all
            .iter()
            .filter(|rank| !project[rank.file].is_sample())
            .collect();
        if ranks.is_empty() {
            ranks = self.all.iter().collect();
        }
        self.choose(ranks, FILES_OF_REPOSITORY)
    }

    pub fn of_module(&self, module: ModuleId) -> Vec<Reading> {
        let ranks = run_of(&self.all, module, |rank| rank.module);
        self.choose(ranks.iter().collect(), FILES_OF_MODULE)
    }

    /// Where it starts, what the rest leans on, and what draws the rest together.
    fn choose(&self, mut ranks: Vec<&Rank>, count: usize) -> Vec<Reading> {
        let mut chosen: Vec<(&Rank, u32, Reason)> = Vec::new();
        if let Some(rank) = take_best(&mut ranks, |rank| self.score_as_program(rank)) {
            chosen.push((rank, rank.entry_line.unwrap_or(1), Reason::EntryPoint));
        }
        let route_table = take_best(&mut ranks, Rank::score_as_route_table);
        if let Some(rank) = route_table {
            let reason = if rank.has_only_paths {
                Reason::Routes(rank.routes)
            } else {
                Reason::Endpoints(rank.routes)
            };
            chosen.push((rank, rank.first_route_line, reason));
        }
        if let Some(rank) = take_best(&mut ranks, |rank| f64::from(rank.write_line.unwrap_or(0))) {
            chosen.push((rank, rank.write_line.unwrap_or(1), Reason::Writes));
        }
        while chosen.len() < count {
            let freshness = |rank: &Rank| {
                let siblings = chosen
                    .iter()
                    .filter(|(other, ..)| other.module == rank.module);
                SAME_MODULE_FACTOR.powi(siblings.count() as i32)
            };
            // A table of routes draws the rest together already.
            let wants_hub = chosen.len() == count - 1 && route_table.is_none();
            if wants_hub && let Some(rank) = take_best(&mut ranks, Rank::score_as_hub) {
                let Spread { files, modules } = rank.imports;
                chosen.push((
                    rank,
                    self.main_line(rank),
                    Reason::Gathers { files, modules },
                ));
            } else if let Some(rank) = take_best(&mut ranks, |rank| {
                rank.score_as_foundation() * freshness(rank)
            }) {
                let (line, reason) = self.most_used(rank);
                chosen.push((rank, line, reason));
            } else if let Some(rank) = take_best(&mut ranks, |rank| f64::from(rank.lines)) {
                chosen.push((
                    rank,
                    self.main_line(rank),
                    Reason::Largest { lines: rank.lines },
                ));
            } else {
                break;
            }
        }
        let readings = chosen.into_iter().map(|(rank, line, reason)| Reading {
            anchor: self.facts.at(rank.file, line),
            reason,
        });
        readings.collect()
    }

    /// The main program imports much, and lies near the root.
    fn score_as_program(&self, rank: &Rank) -> f64 {
        let file = self.facts.path(rank.file);
        let is_program = rank.imports.files >= MIN_IMPORTS_OF_PROGRAM
            || ["main", "cli", "app", "server"].contains(&path::stem(file));
        if rank.entry_line.is_none() || !is_program {
            return 0.0;
        }
        let depth = path::ancestors(file).count() as f64;
        (1.0 + rank.imports.files as f64) / depth.powi(2)
    }

    /// The line of a file's largest declaration.
    fn main_line(&self, rank: &Rank) -> u32 {
        let summary = self.facts.project()[rank.file].summary();
        summary
            .into_iter()
            .flat_map(|summary| &summary.decls)
            .filter(|decl| !decl.flags.contains(Flags::TEST))
            .max_by_key(|decl| decl.span.range().len())
            .map_or(1, |decl| decl.line)
    }

    /// The line of a file's most used declaration, and who uses the file.
    fn most_used(&self, rank: &Rank) -> (u32, Reason) {
        let project = self.facts.project();
        let file = &project[rank.file];
        let mut used: Vec<(usize, &Decl)> = Vec::new();
        let references = self.facts.graph.imports.references_into(rank.file);
        for uses in references.chunk_by(|a, b| a.symbol == b.symbol) {
            let count = uses
                .iter()
                .filter(|reference| !reference.is_auxiliary)
                .count();
            let decl = uses[0].symbol.get(project);
            let owner = decl
                .parent
                .zip(file.summary())
                .map(|(id, summary)| summary.decl(id));
            let is_top_level = owner.is_none_or(|owner| owner.kind == DeclKind::Namespace);
            if count > 0 && is_top_level && decl.kind != DeclKind::Impl {
                used.push((count, decl));
            }
        }
        used.sort_by_key(|(count, _)| Reverse(*count));
        let mut names = Vec::new();
        for (_, decl) in used.iter().take(MAX_NAMES) {
            // A default export with no name goes by that of its file.
            let name = if decl.name == "default" {
                path::stem(&file.path)
            } else {
                &decl.name
            };
            names.push(redact::clean(name).into_owned());
        }
        let Spread { files, modules } = rank.users;
        let line = used.first().map_or(1, |(_, decl)| decl.line);
        (
            line,
            Reason::Used {
                files,
                modules,
                names,
            },
        )
    }
}
