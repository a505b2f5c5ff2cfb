//! Gathers the places of one mechanism in a row.

use coderec_facts::Facts;
use coderec_packs::Per;
use coderec_semantic::{FileId, Symbol};
use coderec_source::pattern;
use coderec_syntax::{DeclKind, Family, Kind as Syntax, Node, Role, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mechanisms::Category;
use crate::mechanisms::definitions::Definitions;
use crate::mechanisms::file::{Place, last_part};
use crate::mechanisms::kinds::Kind;
use crate::mechanisms::rows::{Row, holder};

/// A function of more bytes does more than wrap a mechanism.
const MAX_WRAPPER: usize = 1500;
/// A method of more lines does more than declare a hook or a filter for its class.
const MAX_MACRO_LINES: usize = 6;
/// The first argument of these may be a period or a payload, and not what they run.
const LOOSE_KINDS: [&str; 3] = ["poll", "timer", "webhook"];

/// What the places of one row have in common.
#[derive(PartialEq, Eq, Hash)]
enum RowKey<'k> {
    /// Nothing: this is the position of the row's one place.
    Site(usize),
    Defined(Category, Symbol),
    Named(Category, String, Option<FileId>),
    /// Their kind, their file, the declaration around them, and what they do.
    Held(&'k str, FileId, Option<Symbol>, Option<&'k str>),
    Probe(usize),
}

pub(crate) fn gather<'p>(facts: Facts, mut places: Vec<Place<'p>>) -> Vec<Row<'p>> {
    let definitions = Definitions::of(facts, &places);
    for place in &mut places {
        place.definition = place.definition.or_else(|| definitions.find(place));
    }
    drop_idle_filters(facts, &mut places);
    for place in &mut places {
        if place.definition.is_none() && LOOSE_KINDS.contains(&place.kind.name.as_str()) {
            place.subject = None;
        }
    }
    let mut places = distinct(places);
    resolve_aliases(&mut places);
    let mut rows = Vec::<Row>::new();
    let mut positions = FxHashMap::default();
    for (index, place) in places.into_iter().enumerate() {
        let holder = holder(facts, &place);
        let wrapper = holder.filter(|function| {
            place.per != Per::All
                && Some(*function) != place.definition
                && stands_for(facts, *function, place.kind)
        });
        let key = match wrapper {
            Some(wrapper) => RowKey::Defined(place.kind.category, wrapper),
            None => key_of(&place, index, holder),
        };
        let has_definition = matches!(key, RowKey::Defined(..) | RowKey::Site(_));
        let position = *positions.entry(key).or_insert(rows.len());
        if position == rows.len() {
            rows.push(Row {
                kind: place.kind,
                places: Vec::new(),
                definition: if has_definition {
                    wrapper.or(place.definition)
                } else {
                    None
                },
                is_registered: wrapper.is_some(),
            });
        }
        let row = &mut rows[position];
        if row.kind.is_wide() && place.kind.name != "decorator" {
            row.kind = place.kind;
        }
        row.places.push(place);
    }
    for row in &mut rows {
        row.kind = kind_by_name(facts, row);
        row.is_registered |=
            row.kind.is_registered && row.places.len() == 1 && row.is_declaration(facts);
    }
    rows
}

fn key_of<'p>(place: &Place<'p>, index: usize, holder: Option<Symbol>) -> RowKey<'p> {
    let kind = place.kind;
    match (place.per, place.definition, &place.subject) {
        (Per::Subject, Some(definition), _) => RowKey::Defined(kind.category, definition),
        (Per::Subject, _, Some(subject)) => {
            // A goroutine of a method that is not known may be anyone's.
            let file = (kind.name == "thread").then_some(place.file);
            RowKey::Named(kind.category, last_part(subject).to_owned(), file)
        }
        (Per::Holder, ..) => RowKey::Held(&kind.name, place.file, holder, place.does),
        (Per::File, ..) => RowKey::Held(&kind.name, place.file, None, place.does),
        (Per::All, ..) => RowKey::Probe(place.rank),
        (Per::Site | Per::Subject, ..) => RowKey::Site(index),
    }
}

/// Drops the decorators that wrap nothing, and the guards that a probe knows as something else.
fn drop_idle_filters(facts: Facts, places: &mut Vec<Place>) {
    let identity = |place: &Place| (place.file, place.line, place.subject.clone());
    let probed = places.iter().filter(|place| place.rank != Place::NO_PROBE);
    let probed: FxHashSet<_> = probed.map(identity).collect();
    places.retain(|place| match place.kind.name.as_str() {
        // An external decorator counts only if a probe knows it.
        "decorator" => place
            .definition
            .is_some_and(|decorator| wraps(facts, decorator)),
        "filter" if place.rank == Place::NO_PROBE => !probed.contains(&identity(place)),
        _ => true,
    });
}

/// Whether a decorator of the repository calls what it stands on, or hands arguments on as a
/// wrapper does.
fn wraps(facts: Facts, decorator: Symbol) -> bool {
    let project = &facts.graph.project;
    let hands_on = |node: Node| {
        node.tag() == Tag::Variadic || node.kind() == Syntax::Spread && node.role() == Role::Arg
    };
    let unit = facts.units.get(project, decorator.file);
    facts.wiring.higher_order.binary_search(&decorator).is_ok()
        || unit.is_some_and(|unit| {
            unit.body
                .node(decorator.get(project).node)
                .walk()
                .any(hands_on)
        })
}

/// Of the places of one category on one line, keeps those that the first probe found.
fn distinct(mut places: Vec<Place>) -> Vec<Place> {
    let line_of = |place: &Place| (place.file, place.line, place.kind.category);
    places.sort_by_key(|place| (line_of(place), place.rank, place.span.start));
    let mut kept: Vec<Place> = Vec::new();
    for place in places {
        let subject = place.subject.as_deref().map(last_part);
        let mut same_line = kept
            .iter_mut()
            .rev()
            .take_while(|earlier| line_of(earlier) == line_of(&place));
        match same_line.find(|earlier| {
            earlier.rank != place.rank || earlier.subject.as_deref().map(last_part) == subject
        }) {
            Some(earlier) => earlier.wrapper_calls.extend(place.wrapper_calls),
            None => kept.push(place),
        }
    }
    kept
}

/// Gives each place that names a mechanism by an alias the subject and the definition of that.
fn resolve_aliases(places: &mut [Place]) {
    let mut aliases = FxHashMap::default();
    for place in places.iter() {
        if let Some(alias) = &place.alias {
            aliases.insert(alias.clone(), (place.subject.clone(), place.definition));
        }
    }
    for place in places
        .iter_mut()
        .filter(|place| place.definition.is_none() && place.names_code)
    {
        if let Some((subject, definition)) =
            place.subject.as_ref().and_then(|name| aliases.get(name))
        {
            place.subject.clone_from(subject);
            place.definition = *definition;
        }
    }
}

/// Whether `function` is no more than a mechanism of `kind`, so that the row is named after it: it
/// runs the code that it is given inside the mechanism, or declares one for a class. A row's id comes
/// from its name, so this must not follow what the effects know of wrappers as that grows.
fn stands_for(facts: Facts, function: Symbol, kind: &Kind) -> bool {
    let project = &facts.graph.project;
    let decl = function.get(project);
    let (Some(unit), DeclKind::Function) = (facts.units.get(project, function.file), decl.kind)
    else {
        return false;
    };
    let node = unit.body.node(decl.node);
    if kind.category <= Category::Filter {
        let is_short = node.text().lines().count() <= MAX_MACRO_LINES;
        return unit.family == Family::Ruby && kind.name != "startup" && is_short;
    }
    let is_parameter = |name: &str| {
        let mut parameters = node.all(Role::Param);
        parameters.any(|parameter| parameter.get(Role::Target).map(Node::text) == Some(name))
    };
    let runs_given_code = |inner: Node| {
        inner.kind() == Syntax::Yield && node.text().contains("yield\n")
            || inner.role() == Role::Callee && is_parameter(inner.text())
    };
    matches!(kind.category, Category::Transaction | Category::Lock)
        && node.text().len() < MAX_WRAPPER
        && node.walk().any(runs_given_code)
}

/// The narrower kind that the name of a filter shows it to be.
fn kind_by_name(facts: Facts, row: &Row) -> &'static Kind {
    if !row.kind.is_wide() {
        return row.kind;
    }
    let name = match row.definition {
        Some(definition) => definition.qualified(&facts.graph.project),
        None => row.places[0].subject.clone().unwrap_or_default(),
    };
    let kind = row.kind.refined(last_part(&name));
    // A method with a name such as `handle` is told by its type.
    let is_bare = pattern!(r"(?i-u)\.(?:handle\w*|serve\w*|wrap\w*|middleware|invoke\w*|call)$")
        .is_match(&name);
    if is_bare { kind.refined(&name) } else { kind }
}
