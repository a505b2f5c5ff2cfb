//! Who uses a mechanism today, in the product and in the tests.

use coderec_facts::{Facts, Route};
use coderec_semantic::{FileId, FileRole, Symbol};
use coderec_source::Anchor;
use coderec_syntax::{DeclId, DeclKind, Family, Kind as Syntax};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mechanisms::rows::{Row, holder};
use crate::mechanisms::{Category, Consumer};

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
    /// The routes behind the guard on each line.
    guarded: FxHashMap<(&'g str, u32), Vec<&'g Route>>,
    /// The routes that each declaration handles.
    handled: FxHashMap<Symbol, Vec<&'g Route>>,
}

fn route_consumer(route: &&Route) -> Consumer {
    Consumer {
        name: route.name(),
        anchor: route.handler.clone(),
    }
}

impl<'g> Consumers<'g> {
    pub fn of(facts: Facts<'g>) -> Self {
        let routes = &facts.wiring.routes;
        let mut guarded: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut handled: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for route in routes.own().filter(|route| !route.handler_missing) {
            for guard in &route.guards {
                let line = (guard.anchor.file.as_str(), guard.anchor.line);
                guarded.entry(line).or_default().push(route);
            }
            if let Some(handler) = route.symbol {
                handled.entry(handler).or_default().push(route);
            }
        }
        Self {
            facts,
            guarded,
            handled,
        }
    }

    /// The declaration around a line.
    fn around(&self, file: FileId, line: u32) -> Option<DeclId> {
        let project = &self.facts.graph.project;
        let span = self.facts.units.get(project, file)?.span_of(line)?;
        project[file].summary()?.around(span)
    }

    /// The uses of `symbol` by the files of one role, in order.
    pub fn uses(&self, symbol: Symbol, role: FileRole) -> Vec<Use> {
        let graph = self.facts.graph;
        let has_role = |file: FileId| graph.project[file].role == role;
        let mut uses = Vec::new();
        for call in self
            .facts
            .calls
            .to(graph, symbol)
            .filter(|call| has_role(call.from))
        {
            uses.push(Use {
                file: call.from,
                line: call.line,
                inside: call.caller,
            });
        }
        let calling: FxHashSet<FileId> = uses.iter().map(|used| used.file).collect();
        for reference in graph.imports.references_to(symbol) {
            let (file, line) = (reference.file, reference.line);
            if has_role(file) && !calling.contains(&file) {
                let inside = if role == FileRole::Product {
                    self.around(file, line)
                } else {
                    None
                };
                uses.push(Use { file, line, inside });
            }
        }
        if has_role(symbol.file) {
            uses.extend(self.uses_in_own_file(symbol));
        }
        uses.retain(|used| (used.file, used.inside) != (symbol.file, Some(symbol.decl)));
        uses.sort_unstable();
        uses.dedup();
        uses
    }

    /// No call shows the uses of a variable or a field in its own file.
    fn uses_in_own_file(&self, symbol: Symbol) -> Vec<Use> {
        let project = &self.facts.graph.project;
        let file = symbol.file;
        let decl = symbol.get(project);
        if !matches!(decl.kind, DeclKind::Variable | DeclKind::Field) {
            return Vec::new();
        }
        let (Some(unit), Some(summary)) =
            (self.facts.units.get(project, file), project[file].summary())
        else {
            return Vec::new();
        };
        let mut uses = Vec::new();
        for node in unit.body.root().walk() {
            if matches!(node.kind(), Syntax::Name | Syntax::Key) && node.identifier() == decl.name {
                let line = unit.line(node.span());
                let inside = summary.around(node.span());
                uses.push(Use { file, line, inside });
            }
        }
        uses
    }

    /// The lines of Ruby classes that call the class method `symbol`, which no scope shows when a
    /// concern gives it.
    pub fn macro_uses(&self, symbol: Symbol) -> Vec<Use> {
        let project = &self.facts.graph.project;
        let Some(family @ Family::Ruby) = project[symbol.file].family() else {
            return Vec::new();
        };
        let name = symbol.get(project).name.as_str();
        let mut uses = Vec::new();
        for (file, _) in project
            .summaries(family)
            .filter(|(file, _)| project[*file].is_product())
        {
            let text = self
                .facts
                .units
                .get(project, file)
                .map_or("", |unit| unit.body.text());
            for (line, code) in (1..).zip(text.lines()) {
                let rest = code.trim_start().strip_prefix(name);
                if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '('])) {
                    let inside = self.around(file, line);
                    uses.push(Use { file, line, inside });
                }
            }
        }
        uses
    }

    fn consumer(&self, used: &Use) -> Consumer {
        let project = &self.facts.graph.project;
        let file = used.file;
        let path = &project[file].path;
        let named = project[file].summary().and_then(|summary| {
            let mut around = summary.outward(used.inside);
            around.find(|decl| !summary.decl(*decl).is_local)
        });
        Consumer {
            name: named.map_or_else(
                || path.clone(),
                |decl| Symbol { file, decl }.qualified(project),
            ),
            anchor: Anchor::line(path, used.line),
        }
    }

    /// `uses` are those of the row's definition.
    pub fn of_row(&self, row: &Row, uses: &[Use]) -> Vec<Consumer> {
        let mut consumers = Vec::new();
        if row.kind.category == Category::Filter {
            let places = row.places.iter().map(|place| (place.file, place.line));
            for (file, line) in places.chain(uses.iter().map(|used| (used.file, used.line))) {
                let routes = self
                    .guarded
                    .get(&(self.facts.graph.project[file].path.as_str(), line));
                consumers.extend(routes.into_iter().flatten().map(route_consumer));
            }
        }
        if consumers.is_empty() {
            consumers.extend(uses.iter().map(|used| self.consumer(used)));
            consumers.extend(self.of_holders(row));
        }
        let mut seen = FxHashSet::default();
        consumers
            .retain(|consumer| seen.insert((consumer.name.clone(), consumer.anchor.file.clone())));
        consumers
    }

    /// The users of the declarations that a row's places stand in.
    fn of_holders(&self, row: &Row) -> Vec<Consumer> {
        let mut holders: Vec<Symbol> = row
            .places
            .iter()
            .filter_map(|place| holder(self.facts, place))
            .collect();
        holders.dedup();
        let mut consumers = Vec::new();
        for &holder in &holders {
            match self.handled.get(&holder) {
                Some(routes) => consumers.extend(routes.iter().map(route_consumer)),
                None if Some(holder) == row.definition => {}
                None if holders.len() > MAX_HOLDERS => consumers.push(self.consumer(&Use {
                    file: holder.file,
                    line: holder.get(&self.facts.graph.project).line,
                    inside: Some(holder.decl),
                })),
                None => {
                    let uses = self.uses(holder, FileRole::Product);
                    consumers.extend(uses.iter().map(|used| self.consumer(used)));
                }
            }
        }
        consumers
    }
}
