//! Who uses a mechanism today, in the product and in the tests.

use coderec_facts::Facts;
use coderec_facts::Route;
use coderec_semantic::{FileId, FileRole, Symbol};
use coderec_source::Anchor;
use coderec_syntax::{DeclId, DeclKind, Family, Kind as Syntax, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mechanisms::Consumer;
use crate::mechanisms::rows::{Row, holder};

/// A row with more places is a habit of the application, and its places are its consumers.
const MAX_HOLDERS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Use {
    pub file: FileId,
    pub line: u32,
    pub inside: Option<DeclId>,
}

pub(crate) struct Consumers<'g> {
    facts: Facts<'g>,
    /// The routes behind the guard on each line, and those that each declaration handles.
    guarded: FxHashMap<(&'g str, u32), Vec<&'g Route>>,
    handled: FxHashMap<Symbol, Vec<&'g Route>>,
}

impl<'g> Consumers<'g> {
    pub fn of(facts: Facts<'g>) -> Self {
        let mut this = Self {
            facts,
            guarded: Default::default(),
            handled: Default::default(),
        };
        let routes = &facts.wiring.routes;
        for route in routes
            .known
            .iter()
            .chain(&routes.unknown)
            .filter(|it| !it.handler_missing)
        {
            for it in route.guards.iter() {
                this.guarded
                    .entry((&it.anchor.file, it.anchor.line))
                    .or_default()
                    .push(route);
            }
            for it in route.symbol.iter() {
                this.handled.entry(*it).or_default().push(route);
            }
        }
        this
    }

    fn around(&self, file: FileId, line: u32) -> Option<DeclId> {
        let project = &self.facts.graph.project;
        project[file]
            .summary()?
            .around(self.facts.units.get(project, file)?.span_of(line)?)
    }

    /// The uses of `symbol` by the files of one role, in order.
    pub fn uses(&self, symbol: Symbol, role: FileRole) -> Vec<Use> {
        let Facts {
            graph,
            calls,
            units,
            ..
        } = self.facts;
        let decl = symbol.get(&graph.project);
        let has_role = |file: FileId| graph.project[file].role == role;
        let called = calls.to(graph, symbol).filter(|it| has_role(it.from));
        let mut all: Vec<Use> = called
            .map(|it| Use {
                file: it.from,
                line: it.line,
                inside: it.caller,
            })
            .collect();
        let calling: FxHashSet<FileId> = all.iter().map(|it| it.file).collect();
        let named = graph
            .imports
            .references_to(symbol)
            .iter()
            .filter(|it| has_role(it.file) && !calling.contains(&it.file));
        let inside = |file, line| {
            self.around(file, line)
                .filter(|_| role == FileRole::Product)
        };
        all.extend(named.map(|it| Use {
            file: it.file,
            line: it.line,
            inside: inside(it.file, it.line),
        }));
        // No call shows the uses of a variable in its own file.
        let is_state =
            matches!(decl.kind, DeclKind::Variable | DeclKind::Field) && has_role(symbol.file);
        if let Some((unit, summary)) = units
            .get(&graph.project, symbol.file)
            .zip(graph.project[symbol.file].summary())
            .filter(|_| is_state)
        {
            let names = unit.body.root().walk().filter(|it| {
                matches!(it.kind(), Syntax::Name | Syntax::Key) && it.identifier() == decl.name
            });
            let at = |span: Span| Use {
                file: symbol.file,
                line: unit.line(span),
                inside: summary.around(span),
            };
            all.extend(names.map(|it| at(it.span())));
        }
        all.retain(|it| (it.file, it.inside) != (symbol.file, Some(symbol.decl)));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The lines of Ruby classes that call the class method `symbol`, which no scope shows when a
    /// concern gives it.
    pub fn macro_uses(&self, symbol: Symbol) -> Vec<Use> {
        let project = &self.facts.graph.project;
        let name = symbol.get(project).name.as_str();
        let files = project.summaries(Family::Ruby).filter(|it| {
            project[it.0].is_product() && project[symbol.file].family() == Some(Family::Ruby)
        });
        let in_file = |(file, _)| {
            let lines = (1..).zip(
                self.facts
                    .units
                    .get(project, file)
                    .map_or("", |it| it.body.text())
                    .lines(),
            );
            let calls = lines.filter(|(_, line)| {
                line.trim_start()
                    .strip_prefix(name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '(']))
            });
            calls.map(move |(line, _)| Use {
                file,
                line,
                inside: self.around(file, line),
            })
        };
        files.flat_map(in_file).collect()
    }

    fn consumer(&self, it: Use) -> Consumer {
        let project = &self.facts.graph.project;
        let named = project[it.file].summary().and_then(|own| {
            own.outward(it.inside)
                .find(|decl| !own.decl(*decl).is_local)
        });
        let name = named.map_or_else(
            || project[it.file].path.clone(),
            |decl| {
                Symbol {
                    file: it.file,
                    decl,
                }
                .qualified(project)
            },
        );
        Consumer {
            name,
            anchor: Anchor::line(&project[it.file].path, it.line),
        }
    }

    /// `uses` are those of the row's definition.
    pub fn of_row(&self, row: &Row, uses: &[Use]) -> Vec<Consumer> {
        let facts = self.facts;
        let project = &self.facts.graph.project;
        let route = |it: &&Route| Consumer {
            name: format!("{} {}", it.method, it.path),
            anchor: it.handler.clone(),
        };
        let lines = row
            .places
            .iter()
            .map(|it| (it.file, it.line))
            .chain(uses.iter().map(|it| (it.file, it.line)));
        let guarding = lines.filter(|_| row.kind.category == crate::mechanisms::Category::Filter);
        let guarded = guarding
            .filter_map(|(file, line)| self.guarded.get(&(project[file].path.as_str(), line)));
        let mut all: Vec<Consumer> = guarded.flatten().map(route).collect();
        if all.is_empty() {
            all.extend(uses.iter().map(|it| self.consumer(*it)));
            let mut holders: Vec<Symbol> = row
                .places
                .iter()
                .filter_map(|it| holder(facts, it))
                .collect();
            holders.dedup();
            for own in holders
                .iter()
                .filter(|it| Some(**it) != row.definition || self.handled.contains_key(it))
            {
                let decl = own.get(project);
                let users = match self.handled.get(own) {
                    Some(routes) => routes.iter().map(route).collect(),
                    None if holders.len() > MAX_HOLDERS => {
                        vec![self.consumer(Use {
                            file: own.file,
                            line: decl.line,
                            inside: Some(own.decl),
                        })]
                    }
                    None => self
                        .uses(*own, FileRole::Product)
                        .into_iter()
                        .map(|it| self.consumer(it))
                        .collect::<Vec<_>>(),
                };
                all.extend(users);
            }
        }
        let mut seen = FxHashSet::default();
        all.retain(|it| seen.insert((it.name.clone(), it.anchor.file.clone())));
        all
    }
}
