//! Which files to read first, each with the reason.

use std::cmp::Reverse;

use coderec_source::{Anchor, path, redact};
use coderec_syntax::{Decl, DeclKind, Flags};
use rustc_hash::FxHashSet;

use coderec_packs::{EntryKind, LinkKind, MarkKind};

use crate::outline::EntryPoint;
use coderec_facts::Facts;
use coderec_semantic::{EdgeKind, FileId, Graph, ModuleId, is_sample_or_script, run_of};

/// A file with fewer routes than this is no table of them.
const LEAST_ROUTES: usize = 6;

#[derive(Debug)]
pub enum Reason {
    EntryPoint,
    /// It declares this many routes.
    Routes(usize),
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

/// One product file's place in the graph.
struct Rank {
    file: FileId,
    module: ModuleId,
    lines: u32,
    /// How many files, and how many other modules, use its declarations.
    users: (usize, usize),
    /// How many files, and how many other modules, it imports.
    imports: (usize, usize),
    entry: Option<u32>,
    /// How many routes it declares, and the line of the first.
    routes: (usize, u32),
    /// The line of the main write.
    write: Option<u32>,
    /// How much it says about this system, and not about any.
    interest: f64,
}

impl Rank {
    /// Wide use counts only together with substance: everything imports a file of constants.
    fn weight(&self) -> f64 {
        self.interest
            * (self.users.0 as f64).sqrt()
            * (1.0 + self.users.1 as f64).sqrt().sqrt()
            * f64::from(self.lines.min(3000)).sqrt()
    }

    fn reach(&self) -> f64 {
        (self.imports.0 as f64 * (1.0 + self.imports.1 as f64)).sqrt()
            * f64::from(self.lines.min(3000)).sqrt()
    }
}

/// Models and what reads or writes them say more than their users show, and helpers and widgets
/// less.
fn interest(facts: Facts, file: FileId) -> f64 {
    let name = &facts.graph.project[file].path;
    let is_generic = ["utils", "util", "helpers", "icons", "constants"].contains(&path::stem(name))
        || name.contains("components/ui/");
    let has_data = facts
        .registered(file)
        .iter()
        .any(|it| it.kind == EntryKind::Model)
        || facts
            .marks(file)
            .iter()
            .any(|it| it.kind <= MarkKind::Write);
    match (is_generic, has_data) {
        (true, _) => 0.3,
        (_, true) => 1.6,
        _ => 1.0,
    }
}

pub(crate) struct Ranks<'g> {
    graph: &'g Graph,
    /// Sorted by module.
    all: Vec<Rank>,
}

impl<'g> Ranks<'g> {
    pub fn of(facts: Facts<'g>, entries: &[EntryPoint], write: Option<&Anchor>) -> Self {
        let Facts {
            graph,
            modules,
            wiring,
            ..
        } = facts;
        let mut declared: Vec<&Anchor> = wiring
            .routes
            .known
            .iter()
            .chain(&wiring.routes.unknown)
            .filter(|it| !it.handler_missing)
            .map(|it| &it.declared)
            .collect();
        declared.sort();
        let mut linked: Vec<(FileId, FileId)> = wiring
            .links
            .iter()
            .filter(|it| it.kind == LinkKind::Association)
            .map(|it| (it.to, it.from))
            .collect();
        linked.sort_unstable();
        let mut all = Vec::new();
        for (module, it) in modules.all() {
            let spread = |files: FxHashSet<FileId>| {
                let others: FxHashSet<ModuleId> = files
                    .iter()
                    .filter_map(|file| modules.of(*file))
                    .filter(|other| *other != module)
                    .collect();
                (files.len(), others.len())
            };
            for file in
                it.files.iter().copied().filter(|file| {
                    graph.project[*file].is_product() && graph.project[*file].lines > 0
                })
            {
                let users = graph
                    .imports
                    .references_into(file)
                    .iter()
                    .filter(|it| {
                        !it.is_auxiliary && it.symbol.get(&graph.project).kind != DeclKind::Macro
                    })
                    .map(|it| it.file);
                let imports = graph
                    .imports
                    .from(file)
                    .iter()
                    .filter(|it| {
                        !it.is_auxiliary
                            && it.kind != EdgeKind::Reexport
                            && graph.project[it.to].is_product()
                    })
                    .map(|it| it.to);
                let entry = entries
                    .iter()
                    .find(|it| it.file == file && it.command.is_none())
                    .map(|it| it.anchor.line);
                let own = run_of(&declared, &graph.project[file].path, |it| &it.file);
                all.push(Rank {
                    file,
                    module,
                    lines: graph.project[file].lines,
                    users: spread(
                        users
                            .chain(run_of(&linked, file, |it| it.0).iter().map(|it| it.1))
                            .collect(),
                    ),
                    interest: interest(facts, file),
                    routes: (own.len(), own.first().map_or(1, |it| it.line)),
                    write: write
                        .filter(|it| it.file == graph.project[file].path)
                        .map(|it| it.line),
                    imports: spread(imports.collect()),
                    entry,
                });
            }
        }
        Self { graph, all }
    }

    pub fn of_repository(&self) -> Vec<Reading> {
        let own: Vec<&Rank> = self
            .all
            .iter()
            .filter(|it| !is_sample_or_script(&self.graph.project[it.file].path))
            .collect();
        self.choose(
            if own.is_empty() {
                self.all.iter().collect()
            } else {
                own
            },
            5,
        )
    }

    pub fn of_module(&self, module: ModuleId) -> Vec<Reading> {
        self.choose(
            run_of(&self.all, module, |it| it.module).iter().collect(),
            3,
        )
    }

    /// Where it starts, what the rest leans on, and what draws the rest together.
    fn choose(&self, mut ranks: Vec<&Rank>, count: usize) -> Vec<Reading> {
        let mut take = |score: &dyn Fn(&Rank) -> f64| {
            let (index, _) = ranks
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, it)| score(it) > 0.0)
                .max_by(|a, b| score(a.1).total_cmp(&score(b.1)))?;
            Some(ranks.remove(index))
        };
        let mut chosen: Vec<(&Rank, Reading)> = Vec::new();
        let depth = |it: &Rank| path::ancestors(&self.graph.project[it.file].path).count() as f64;
        let entry = take(&|it| {
            it.entry
                .filter(|_| self.is_program(it))
                .map_or(0.0, |_| (1.0 + it.imports.0 as f64) / depth(it).powi(2))
        });
        chosen.extend(entry.map(|it| {
            (
                it,
                self.reading(it, it.entry.unwrap_or(1), Reason::EntryPoint),
            )
        }));
        let table = take(&|it| {
            if it.routes.0 >= LEAST_ROUTES {
                it.routes.0 as f64
            } else {
                0.0
            }
        });
        chosen.extend(table.map(|it| {
            (
                it,
                self.reading(it, it.routes.1, Reason::Routes(it.routes.0)),
            )
        }));
        let write = take(&|it| f64::from(it.write.unwrap_or(0)));
        chosen
            .extend(write.map(|it| (it, self.reading(it, it.write.unwrap_or(1), Reason::Writes))));
        while chosen.len() < count {
            // Each further file from one module counts for less, so that the list shows more of the
            // whole.
            let fresh = |it: &Rank| {
                0.4f64.powi(
                    chosen
                        .iter()
                        .filter(|(other, _)| other.module == it.module)
                        .count() as i32,
                )
            };
            let gathers = (chosen.len() == count - 1 && table.is_none())
                .then(|| take(&|it| if it.imports.0 >= 5 { it.reach() } else { 0.0 }))
                .flatten();
            let next = match gathers {
                Some(it) => Some((
                    it,
                    self.reading(
                        it,
                        self.main_line(it),
                        Reason::Gathers {
                            files: it.imports.0,
                            modules: it.imports.1,
                        },
                    ),
                )),
                None => (take(&|it| it.weight() * fresh(it)).map(|it| (it, self.used(it))))
                    .or_else(|| {
                        take(&|it| f64::from(it.lines)).map(|it| {
                            (
                                it,
                                self.reading(
                                    it,
                                    self.main_line(it),
                                    Reason::Largest { lines: it.lines },
                                ),
                            )
                        })
                    }),
            };
            let Some(next) = next else { break };
            chosen.push(next);
        }
        chosen.into_iter().map(|(_, reading)| reading).collect()
    }

    /// Whether an entry point is more than a launcher or a one-off script.
    fn is_program(&self, rank: &Rank) -> bool {
        rank.imports.0 >= 4
            || ["main", "cli", "app", "server"]
                .contains(&path::stem(&self.graph.project[rank.file].path))
    }

    /// The line of a file's largest declaration.
    fn main_line(&self, rank: &Rank) -> u32 {
        let decls = self.graph.project[rank.file]
            .summary()
            .into_iter()
            .flat_map(|summary| &summary.decls);
        decls
            .filter(|it| !it.flags.contains(Flags::TEST))
            .max_by_key(|it| it.span.range().len())
            .map_or(1, |it| it.line)
    }

    fn reading(&self, rank: &Rank, line: u32, reason: Reason) -> Reading {
        Reading {
            anchor: Anchor::line(&self.graph.project[rank.file].path, line),
            reason,
        }
    }

    fn used(&self, rank: &Rank) -> Reading {
        let project = &self.graph.project;
        let by_symbol = self
            .graph
            .imports
            .references_into(rank.file)
            .chunk_by(|a, b| a.symbol == b.symbol);
        let counted = by_symbol.map(|uses| {
            (
                uses.iter().filter(|it| !it.is_auxiliary).count(),
                uses[0].symbol.get(project),
            )
        });
        let is_top = |decl: &Decl| {
            decl.parent
                .zip(project[rank.file].summary())
                .is_none_or(|(id, it)| it.decl(id).kind == DeclKind::Namespace)
        };
        let mut top: Vec<_> = counted
            .filter(|(count, decl)| *count > 0 && is_top(decl) && decl.kind != DeclKind::Impl)
            .collect();
        top.sort_by_key(|(count, _)| Reverse(*count));
        // A default export with no name goes by that of its file.
        let stem = path::stem(&project[rank.file].path);
        let named = top.iter().take(3).map(|(_, decl)| {
            if decl.name == "default" {
                stem
            } else {
                &decl.name
            }
        });
        let names = named.map(|it| redact::clean(it).into_owned()).collect();
        self.reading(
            rank,
            top.first().map_or(1, |(_, decl)| decl.line),
            Reason::Used {
                files: rank.users.0,
                modules: rank.users.1,
                names,
            },
        )
    }
}
