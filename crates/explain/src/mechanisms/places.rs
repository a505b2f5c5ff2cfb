//! Applies the probes to one file. Calls, annotations, base classes and options come from the
//! effects, and this module searches for the rest: patterns, declarations, lists and settings.

use coderec_facts::Facts;
use coderec_formats::data;
use coderec_formats::sql::{self, StatementKind};
use coderec_packs::Per;
use coderec_source::pattern::Regex;
use coderec_source::redact;
use coderec_syntax::{Decl, DeclKind, Flags, Kind as Syntax, Node, Role, Span};

use crate::mechanisms::effects::WrapperCalls;
use crate::mechanisms::file::{Place, SearchedFile};
use crate::mechanisms::probes::{ActiveProbe, Probes};

/// The name in a `CREATE` statement ends within this many bytes.
const MAX_HEADER: usize = 300;

/// One probe, applied to one file.
pub(crate) struct Search<'s, 'p> {
    pub file: &'s SearchedFile<'s>,
    pub active: &'s ActiveProbe<'p>,
}

/// `is_source` tells whether the probes that name no files apply.
pub(crate) fn find<'p>(
    facts: Facts,
    probes: &Probes<'p>,
    wrapper_calls: &WrapperCalls,
    file: &SearchedFile,
    is_source: bool,
) -> Vec<Place<'p>> {
    let family = file.unit().map(|unit| unit.family);
    let applies = |active: &ActiveProbe| {
        let ActiveProbe {
            probe, framework, ..
        } = active;
        let is_for_file = if probe.files.is_empty() {
            is_source && framework.speaks(family) && framework.root_of(file.path).is_some()
        } else {
            active.names_file(file.path)
        };
        is_for_file
            && probe
                .beside
                .as_ref()
                .is_none_or(|beside| beside.0.is_match(file.raw()))
    };
    let mut places = Vec::new();
    for active in &probes.all {
        let probe = active.probe;
        let patterns = [&probe.pattern, &probe.declares, &probe.lists];
        let searches =
            patterns.iter().any(|pattern| pattern.is_some()) || !probe.setting.is_empty();
        if searches && applies(active) {
            Search { file, active }.run(&mut places);
        }
    }
    for effect in coderec_semantic::run_of(&facts.wiring.mechanisms, file.id, |effect| effect.file)
    {
        if let Some(active) = probes.get(effect.kind)
            && effect.through.is_empty()
            && applies(active)
        {
            for mut place in (Search { file, active }).of_effect(effect) {
                place.wrapper_calls = wrapper_calls.leading_to(effect);
                places.push(place);
            }
        }
    }
    places
}

/// The name of what the SQL statement at `start` creates. The statement may stand in a string of
/// code.
fn created_name(file: &SearchedFile, start: usize) -> Option<String> {
    let end = file.raw().floor_char_boundary(start + MAX_HEADER);
    let header = file.excerpt(Span::new(start as u32, end as u32));
    let header = header.replace("\\\"", "\"").replace("\\`", "`");
    let mut statements = sql::parse(&header).value.into_iter();
    let name = match statements
        .find(|statement| statement.place.bytes.start == 0)?
        .kind
    {
        StatementKind::CreateTrigger { name, .. } | StatementKind::CreateView(name) => name,
        StatementKind::CreateTable(table) => table.name,
        StatementKind::CreateIndex(index) => index.name?,
        _ => return None,
    };
    Some(name.name)
}

impl<'p> Search<'_, 'p> {
    fn run(&self, places: &mut Vec<Place<'p>>) {
        let probe = self.active.probe;
        if let Some(pattern) = &probe.pattern {
            self.find_matches(&pattern.0, places);
        }
        if let Some(pattern) = &probe.declares {
            self.find_declarations(&pattern.0, places);
        }
        if let Some(pattern) = &probe.lists {
            self.find_lists(&pattern.0, places);
        }
        if !probe.setting.is_empty() {
            self.find_settings(places);
        }
    }

    /// `place`, as one that this probe found.
    pub fn claim(&self, place: Place<'p>) -> Place<'p> {
        let ActiveProbe {
            probe, kind, rank, ..
        } = *self.active;
        Place {
            does: probe.does.as_deref(),
            per: if probe.per == Per::Site {
                place.per
            } else {
                probe.per
            },
            rank,
            names_code: kind.names_code(),
            ..place
        }
    }

    pub fn place(&self, span: Span, subject: Option<String>) -> Place<'p> {
        self.claim(Place {
            subject,
            ..self.file.place(self.active.kind, span)
        })
    }

    fn find_matches(&self, pattern: &Regex, places: &mut Vec<Place<'p>>) {
        let file = self.file;
        // Most files have no match, and to learn that costs less than to find groups.
        if !pattern.is_match(file.raw()) {
            return;
        }
        for groups in pattern.captures_iter(file.raw()) {
            let found = groups.name("at").unwrap_or(groups.get_match());
            let start = found.end() - found.as_str().trim_start().len();
            let span = Span::new(start as u32, found.end() as u32);
            if span.range().is_empty()
                || !self.active.probe.admits(file.lines(span).of(file.raw()))
                || file.is_auxiliary(span.start)
            {
                continue;
            }
            let subject = match (groups.name("sql"), groups.name("name")) {
                (Some(statement), _) => match created_name(file, statement.start()) {
                    None => continue,
                    name => name,
                },
                (_, Some(name)) => {
                    Some(file.excerpt(Span::new(name.start() as u32, name.end() as u32)))
                }
                _ => None,
            };
            let mut place = self.place(span, subject);
            place.names_code |= place.per == Per::Subject;
            places.push(place);
        }
    }

    fn find_declarations(&self, pattern: &Regex, places: &mut Vec<Place<'p>>) {
        let Some(summary) = self.file.summary else {
            return;
        };
        let code = |decl: &Decl| {
            let start = decl.signature.start.max(decl.span.start);
            Span::new(start, decl.span.end).of(self.file.raw())
        };
        for (id, decl) in summary.declared() {
            let is_code =
                decl.kind.is_type() || decl.kind == DeclKind::Function && summary.has_body(id);
            if is_code
                && !decl.flags.contains(Flags::TEST)
                && pattern.is_match(&decl.name)
                && self.active.probe.admits(code(decl))
                && let Some(place) = self.file.declared(self.active.kind, id)
            {
                places.push(self.claim(place));
            }
        }
    }

    fn find_lists(&self, pattern: &Regex, places: &mut Vec<Place<'p>>) {
        let Some(unit) = self.file.unit() else {
            return;
        };
        for found in pattern.find_iter(unit.body.text()) {
            let bracket = found.end().saturating_sub(1) as u32;
            let list = unit
                .body
                .root()
                .walk()
                .find(|node| is_list(*node) && node.span().start == bracket);
            for item in list.into_iter().flat_map(Node::children) {
                self.add_item(item, places);
            }
        }
    }

    /// Adds the place that an item of a list is, or those of the list that it holds.
    fn add_item(&self, item: Node, places: &mut Vec<Place<'p>>) {
        let mut key = None;
        let mut value = item;
        if item.kind() == Syntax::Pair {
            key = item.get(Role::Name).and_then(|name| self.file.named(name));
            value = item.get(Role::Value).unwrap_or(item);
        }
        let is_record =
            key.is_some() && value.children().next().map(Node::kind) == Some(Syntax::Pair);
        if is_list(value) && !is_record {
            for inner in value.children() {
                self.add_item(inner, places);
            }
            return;
        }
        let named = match value.kind() {
            Syntax::Lambda | Syntax::Map => None,
            _ => self.file.named(value),
        };
        if named.is_none() && key.is_none() || !self.active.probe.admits(item.text()) {
            return;
        }
        let mut place = self.place(item.span(), named.clone().or(key.clone()));
        place.names_code &= named.is_some() && value.kind() != Syntax::Function;
        place.alias = named.and(key);
        places.push(place);
    }

    fn find_settings(&self, places: &mut Vec<Place<'p>>) {
        let keys = &self.active.probe.setting;
        for document in data::yaml_documents(self.file.raw()).value {
            for (name, table) in document.descendants() {
                if !name.is_empty()
                    && table
                        .entries()
                        .any(|(key, value)| keys.has(key) && value.entries().next().is_none())
                    && let Some(span) = self.file.span_of(table.line)
                {
                    places.push(self.place(span, Some(redact::clean(name).into_owned())));
                }
            }
        }
    }
}

fn is_list(node: Node) -> bool {
    matches!(node.kind(), Syntax::List | Syntax::Map)
}
