//! Ties each place to the code that it runs, and gathers the places of one mechanism in a row.

use coderec_facts::Facts;
use coderec_packs::Per;
use coderec_semantic::{FileId, Symbol};
use coderec_source::prose::{code, cut};
use coderec_source::{Anchor, path, pattern};
use coderec_syntax::{DeclKind, Family, Kind as Syntax, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mechanisms::Category;
use crate::mechanisms::kinds::Kind;
use crate::mechanisms::sheet::{Place, last};

/// A function of more bytes does more than wrap a mechanism.
const MAX_WRAPPER: usize = 1500;

pub(crate) struct Row<'p> {
    pub kind: &'static Kind,
    /// In the order of files and lines.
    pub places: Vec<Place<'p>>,
    pub definition: Option<Symbol>,
    /// Whether each use of the definition is a place too.
    pub is_registered: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'k> {
    Site(usize),
    Defined(Category, Symbol),
    Named(Category, String, Option<FileId>),
    Held(&'k str, FileId, Option<Symbol>, Option<&'k str>),
    Probe(usize),
}

/// The function, class or variable that a place stands in, or on.
pub(crate) fn holder(facts: Facts, place: &Place) -> Option<Symbol> {
    let summary = facts.graph.project[place.file]
        .summary()
        .filter(|_| !place.span.range().is_empty())?;
    let start = coderec_syntax::Span::new(place.span.start, place.span.start + 1);
    let is_named =
        |it: &_| !summary.decl(*it).is_local && summary.decl(*it).kind != DeclKind::Namespace;
    summary
        .outward(summary.around(start))
        .find(is_named)
        .map(|decl| Symbol {
            file: place.file,
            decl,
        })
}

struct Definitions<'g> {
    facts: Facts<'g>,
    /// What each line that has a place calls, passes on or names by a string.
    bound: FxHashMap<(FileId, u32), Vec<Symbol>>,
    by_name: FxHashMap<&'g str, Vec<Symbol>>,
}

impl<'g> Definitions<'g> {
    fn of(facts: Facts<'g>, places: &[Place]) -> Self {
        let naming = || {
            places
                .iter()
                .filter(|it| it.names_code && it.subject.is_some())
        };
        let mut bound: FxHashMap<_, Vec<Symbol>> = naming()
            .map(|it| ((it.file, it.line), Vec::new()))
            .collect();
        for call in &facts.calls.bound {
            bound
                .entry((call.from, call.line))
                .and_modify(|all| all.push(call.callee));
        }
        let wanted: FxHashSet<&str> = naming()
            .filter_map(|it| it.subject.as_deref())
            .map(last)
            .collect();
        let mut by_name: FxHashMap<&str, Vec<Symbol>> = FxHashMap::default();
        for (file, it) in facts
            .graph
            .project
            .files()
            .filter(|(_, it)| it.is_product())
        {
            let declared = it.summary().into_iter().flat_map(|it| it.declared());
            for (decl, own) in declared.filter(|(_, it)| wanted.contains(it.name.as_str())) {
                by_name
                    .entry(&own.name)
                    .or_default()
                    .push(Symbol { file, decl });
            }
        }
        Self {
            facts,
            bound,
            by_name,
        }
    }

    fn find(&self, place: &Place) -> Option<Symbol> {
        let graph = self.facts.graph;
        let subject = place.subject.as_deref().filter(|_| place.names_code)?;
        let is_state = !place.kind.category.is_handler();
        let is_code = |it: &&Symbol| match it.get(&graph.project).kind {
            DeclKind::Variable | DeclKind::Field => is_state,
            kind => kind == DeclKind::Function || kind.is_type(),
        };
        let all: Vec<Symbol> = self
            .by_name
            .get(last(subject))?
            .iter()
            .filter(is_code)
            .copied()
            .collect();
        let bound = self
            .bound
            .get(&(place.file, place.line))
            .and_then(|it| it.iter().find(|own| all.contains(own)));
        let is_plain = last(subject) == subject;
        let near = || all.iter().find(|it| it.file == place.file && is_plain);
        let imported = || {
            all.iter().find(|it| {
                graph
                    .imports
                    .references_to(**it)
                    .iter()
                    .any(|own| own.file == place.file)
            })
        };
        // Ruby names a method by a symbol, which any module that is mixed in may answer.
        let is_ruby = |file: FileId| graph.project[file].family() == Some(Family::Ruby);
        let only = || {
            all.first()
                .filter(|it| all.len() == 1 && is_ruby(place.file) && is_ruby(it.file))
        };
        bound.or_else(near).or_else(imported).or_else(only).copied()
    }
}

/// Whether a function is there to run the code that it is given inside a mechanism, or to declare
/// one for a class.
fn is_wrapper(facts: Facts, function: Symbol, kind: &Kind) -> bool {
    let project = &facts.graph.project;
    let decl = function.get(&facts.graph.project);
    let Some(unit) = facts
        .units
        .get(project, function.file)
        .filter(|_| decl.kind == DeclKind::Function)
    else {
        return false;
    };
    let node = unit.body.node(decl.node);
    if kind.category <= Category::Filter {
        return unit.family == Family::Ruby
            && kind.name != "startup"
            && node.text().lines().count() <= 6;
    }
    let is_param = |name: &str| {
        node.all(Role::Param)
            .any(|it| it.get(Role::Target).is_some_and(|it| it.text() == name))
    };
    let runs = |it: coderec_syntax::Node| {
        it.kind() == Syntax::Yield && node.text().contains("yield\n")
            || it.role() == Role::Callee && is_param(it.text())
    };
    matches!(kind.category, Category::Transaction | Category::Lock)
        && node.text().len() < MAX_WRAPPER
        && node.walk().any(runs)
}

/// Of the places of one category on one line, those that the first probe found.
fn distinct(mut places: Vec<Place>) -> Vec<Place> {
    places.sort_by_key(|it| (it.file, it.line, it.kind.category, it.rank, it.span.start));
    let mut kept: Vec<Place> = Vec::new();
    for place in places {
        let same = kept.iter().rev().take_while(|it| {
            (it.file, it.line, it.kind.category) == (place.file, place.line, place.kind.category)
        });
        let repeats = |it: &Place| {
            it.rank != place.rank
                || it.subject.as_deref().map(last) == place.subject.as_deref().map(last)
        };
        if !same.into_iter().any(repeats) {
            kept.push(place);
        }
    }
    kept
}

pub(crate) fn gather<'p>(facts: Facts, mut places: Vec<Place<'p>>) -> Vec<Row<'p>> {
    let project = &facts.graph.project;
    let definitions = Definitions::of(facts, &places);
    for it in places.iter_mut() {
        it.definition = it.definition.or_else(|| definitions.find(it));
    }
    // A decorator from outside counts only if a probe knows it. One of the repository counts if it
    // wraps.
    let wraps = |it: Symbol| {
        let unit = facts.units.get(project, it.file);
        unit.is_some_and(|unit| {
            pattern!(r"\(\s*(?:\w+, *)*(?:\*\w|request\b)|descriptor\.value\b")
                .is_match(it.get(project).span.of(unit.body.text()))
        })
    };
    places.retain(|it| it.kind.name != "decorator" || it.definition.is_some_and(wraps));
    // What a probe knows is no filter as well, though it guards a route.
    let known: FxHashSet<_> = places
        .iter()
        .filter(|it| it.rank != usize::MAX)
        .map(|it| (it.file, it.line, it.subject.clone()))
        .collect();
    places.retain(|it| {
        it.rank != usize::MAX
            || it.kind.name != "filter"
            || !known.contains(&(it.file, it.line, it.subject.clone()))
    });
    // The first argument of these may be a period or a payload.
    let is_loose = |it: &&mut Place| {
        it.definition.is_none() && ["poll", "timer", "webhook"].contains(&it.kind.name.as_str())
    };
    for it in places.iter_mut().filter(is_loose) {
        it.subject = None;
    }
    let places = distinct(places);
    let aliases: FxHashMap<String, (Option<String>, Option<Symbol>)> = places
        .iter()
        .filter_map(|it| Some((it.alias.clone()?, (it.subject.clone(), it.definition))))
        .collect();
    let mut rows = Vec::<Row>::new();
    let mut positions = FxHashMap::default();
    for (at, mut place) in places.into_iter().enumerate() {
        let alias = place
            .subject
            .as_ref()
            .filter(|_| place.definition.is_none() && place.names_code)
            .and_then(|it| aliases.get(it));
        if let Some(meant) = alias {
            (place.subject, place.definition) = meant.clone();
        }
        let kind = place.kind;
        let holder = holder(facts, &place);
        let wrapper = holder.filter(|it| {
            place.per != Per::All && Some(*it) != place.definition && is_wrapper(facts, *it, kind)
        });
        let key = match (wrapper, place.per, place.definition, &place.subject) {
            (Some(wrapper), ..) => Key::Defined(kind.category, wrapper),
            (_, Per::Subject, Some(definition), _) => Key::Defined(kind.category, definition),
            (_, Per::Subject, _, Some(subject)) => {
                // A goroutine of a method that is not known may be anyone's.
                Key::Named(
                    kind.category,
                    last(subject).to_owned(),
                    (kind.name == "thread").then_some(place.file),
                )
            }
            (_, Per::Holder, ..) => Key::Held(&kind.name, place.file, holder, place.does),
            (_, Per::File, ..) => Key::Held(&kind.name, place.file, None, place.does),
            (_, Per::All, ..) => Key::Probe(place.rank),
            _ => Key::Site(at),
        };
        let is_own = matches!(key, Key::Defined(..) | Key::Site(_));
        let position = *positions.entry(key).or_insert_with(|| {
            let definition = wrapper.or(place.definition).filter(|_| is_own);
            rows.push(Row {
                kind,
                places: Vec::new(),
                definition,
                is_registered: wrapper.is_some(),
            });
            rows.len() - 1
        });
        let row = &mut rows[position];
        row.kind = if ["filter", "decorator"].contains(&row.kind.name.as_str())
            && kind.name != "decorator"
        {
            kind
        } else {
            row.kind
        };
        row.places.push(place);
    }
    for row in &mut rows {
        let name = row
            .definition
            .map(|it| it.qualified(project))
            .or(row.places[0].subject.clone())
            .unwrap_or_default();
        let by_name = row.kind.refined(last(&name));
        // A method with a name such as `handle` is told by its type.
        let is_bare =
            pattern!(r"(?i-u)\.(?:handle\w*|serve\w*|wrap\w*|middleware|invoke\w*|call)$")
                .is_match(&name);
        row.kind = if is_bare {
            by_name.refined(&name)
        } else {
            by_name
        };
        row.is_registered |=
            row.kind.is_registered && row.places.len() == 1 && row.is_declaration(facts);
    }
    rows
}

impl Row<'_> {
    /// Whether its first place is its definition.
    pub fn is_declaration(&self, facts: Facts) -> bool {
        let first = &self.places[0];
        self.definition.is_some_and(|it| {
            it.file == first.file && it.get(&facts.graph.project).line == first.line
        })
    }

    /// The declaration that all of its places stand in.
    pub fn holder(&self, facts: Facts) -> Option<Symbol> {
        let first = holder(facts, &self.places[0]);
        first.filter(|_| self.places[1..].iter().all(|it| holder(facts, it) == first))
    }

    /// The file and the line that stand for it.
    pub fn home(&self, facts: Facts) -> (FileId, u32) {
        let defined = self.definition.filter(|_| {
            self.places.len() > 1 || !self.kind.category.is_handler() && !self.is_registered
        });
        defined.map_or((self.places[0].file, self.places[0].line), |it| {
            (it.file, it.get(&facts.graph.project).line)
        })
    }

    /// `uses` are those of its definition.
    pub fn anchors(&self, facts: Facts, uses: &[(FileId, u32)]) -> Vec<Anchor> {
        let project = &facts.graph.project;
        let defined = self.definition.map(|it| (it.file, it.get(project).line));
        let all = [self.home(facts)]
            .into_iter()
            .chain(defined)
            .chain(self.places.iter().map(|it| (it.file, it.line)));
        let mut seen = FxHashSet::default();
        let all = all
            .chain(uses.iter().copied().filter(|_| self.is_registered))
            .filter(|it| seen.insert(*it));
        all.map(|(file, line)| Anchor::line(&project[file].path, line))
            .collect()
    }

    pub fn name(&self, facts: Facts) -> String {
        let project = &facts.graph.project;
        let first = &self.places[0];
        let noun = &self.kind.noun;
        if let Some(definition) = self.definition {
            return format!("{noun} {}", code(definition.qualified(project)));
        }
        let subject = first.subject.as_ref().filter(|_| {
            self.places
                .iter()
                .all(|it| it.subject.as_deref().map(last) == first.subject.as_deref().map(last))
        });
        let subject = subject.map(|it| {
            format!(
                " {}",
                code(cut(if it.len() > 40 { last(it) } else { it }, 60))
            )
        });
        let file = || {
            self.places
                .iter()
                .all(|it| it.file == first.file)
                .then(|| path::name(&project[first.file].path).to_owned())
        };
        let holder = self
            .holder(facts)
            .map(|it| it.qualified(project))
            .or_else(file);
        let holder = holder
            .filter(|it| Some(last(it)) != first.subject.as_deref())
            .map(|it| format!(" in {}", code(it)));
        format!(
            "{noun}{}{}",
            subject.unwrap_or_default(),
            holder.unwrap_or_default()
        )
    }
}
