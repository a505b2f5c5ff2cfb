//! Applies the probes to one file.

use coderec_facts::Facts;
use coderec_formats::sql::{self, StatementKind};
use coderec_packs::{Names, Per};
use coderec_semantic::run_of;
use coderec_syntax::{DeclKind, Family, Flags, Kind as Syntax, Node, Role, Span};

use crate::mechanisms::probes::{Applied, Probes};
use crate::mechanisms::sheet::{Place, Sheet};

/// A probe's `with` and `without` see no more of a call.
const MAX_CALL: usize = 600;

/// The name in a `CREATE` statement ends within this many bytes.
const MAX_HEADER: usize = 300;

struct Search<'s, 'p> {
    sheet: &'s Sheet<'s>,
    applied: &'p Applied<'p>,
    rank: usize,
}

/// `is_source` tells whether the probes that name no files apply.
pub(crate) fn find<'p>(
    facts: Facts,
    probes: &'p Probes,
    sheet: &Sheet,
    is_source: bool,
) -> Vec<Place<'p>> {
    let family = sheet.unit().map(|it| it.family);
    let applies = |it: &Applied| match it.probe.files.is_empty() {
        true => {
            is_source
                && it
                    .framework
                    .is_none_or(|own| own.speaks(family) && own.root_of(sheet.path).is_some())
        }
        false => it.names_file(sheet.path),
    };
    let is_beside = |it: &Applied| {
        it.probe
            .beside
            .as_ref()
            .is_none_or(|own| own.0.is_match(sheet.raw()))
    };
    let search = |(rank, applied)| {
        (applies(applied) && is_beside(applied)).then_some(Search {
            sheet,
            applied,
            rank,
        })
    };
    let searches: Vec<Option<Search>> = probes.all.iter().enumerate().map(search).collect();
    let mut found = Vec::new();
    for it in searches.iter().flatten() {
        found.extend(
            it.matches()
                .into_iter()
                .chain(it.declarations())
                .chain(it.items()),
        );
    }
    if let Some(unit) = sheet.unit() {
        for outside in run_of(&facts.wiring.outside, sheet.id, |it| it.file) {
            let near = probes
                .near(&outside.name)
                .iter()
                .filter_map(|at| searches[*at].as_ref());
            for it in near {
                found.extend(it.outside(&outside.name, unit.body.node(outside.node)));
            }
        }
    }
    found
}

/// The name of what the SQL statement at `start` creates. The statement may stand in a string of
/// code.
fn created_name(sheet: &Sheet, start: usize) -> Option<String> {
    let end = sheet.raw().floor_char_boundary(start + MAX_HEADER);
    let header = sheet
        .excerpt(Span::new(start as u32, end as u32))
        .replace("\\\"", "\"")
        .replace("\\`", "`");
    let statement = sql::parse(&header)
        .value
        .into_iter()
        .find(|statement| statement.place.bytes.start == 0)?;
    let name = match statement.kind {
        StatementKind::CreateTrigger { name, .. } | StatementKind::CreateView(name) => name,
        StatementKind::CreateTable(table) => table.name,
        StatementKind::CreateIndex(index) => index.name?,
        _ => return None,
    };
    Some(name.name)
}

impl<'p> Search<'_, 'p> {
    fn admits(&self, code: &str) -> bool {
        let probe = &self.applied.probe;
        probe.with.as_ref().is_none_or(|it| it.0.is_match(code))
            && !probe.without.as_ref().is_some_and(|it| it.0.is_match(code))
    }

    fn stamp(&self, place: Place<'p>) -> Place<'p> {
        let Applied { probe, kind, .. } = self.applied;
        let per = if probe.per == Per::Site {
            place.per
        } else {
            probe.per
        };
        Place {
            does: probe.does.as_deref(),
            per,
            rank: self.rank,
            names_code: kind.names_code(),
            ..place
        }
    }

    fn at(&self, span: Span, subject: Option<String>) -> Place<'p> {
        self.stamp(Place {
            subject,
            ..self.sheet.place(self.applied.kind, span)
        })
    }

    fn matches(&self) -> Vec<Place<'p>> {
        let (sheet, Some(pattern)) = (self.sheet, &self.applied.probe.pattern) else {
            return Vec::new();
        };
        // Most files have no match, and to learn that costs less than to find groups.
        if !pattern.0.is_match(sheet.raw()) {
            return Vec::new();
        }
        let places = pattern.0.captures_iter(sheet.raw()).filter_map(|groups| {
            let found = groups.name("at").unwrap_or(groups.get_match());
            let span = Span::new(
                (found.end() - found.as_str().trim_start().len()) as u32,
                found.end() as u32,
            );
            let subject = match groups.name("sql") {
                Some(statement) => Some(created_name(sheet, statement.start())?),
                None => groups
                    .name("name")
                    .map(|it| sheet.excerpt(Span::new(it.start() as u32, it.end() as u32))),
            };
            let is_place =
                !span.range().is_empty() && self.admits(sheet.lines(span).of(sheet.raw()));
            (is_place && !sheet.is_auxiliary(span.start)).then(|| {
                let place = self.at(span, subject);
                Place {
                    names_code: place.names_code || place.per == Per::Subject,
                    ..place
                }
            })
        });
        places.collect()
    }

    fn declarations(&self) -> Vec<Place<'p>> {
        let (Some(pattern), Some(summary)) = (&self.applied.probe.declares, self.sheet.summary)
        else {
            return Vec::new();
        };
        let named = summary.declared().filter(|(id, it)| {
            let is_code =
                it.kind.is_type() || it.kind == DeclKind::Function && summary.has_body(*id);
            is_code && !it.flags.contains(Flags::TEST) && pattern.0.is_match(&it.name)
        });
        let code = |span: Span, signature: Span| {
            &self.sheet.raw()[signature.start.max(span.start) as usize..span.end as usize]
        };
        let admitted = named.filter(|(_, it)| self.admits(code(it.span, it.signature)));
        admitted
            .filter_map(|(id, _)| Some(self.stamp(self.sheet.declared(self.applied.kind, id)?)))
            .collect()
    }

    fn items(&self) -> Vec<Place<'p>> {
        let (Some(pattern), Some(unit)) = (&self.applied.probe.lists, self.sheet.unit()) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for start in pattern
            .0
            .find_iter(unit.body.text())
            .map(|it| it.end().saturating_sub(1) as u32)
        {
            let list = unit
                .body
                .root()
                .walk()
                .find(|it| is_list(*it) && it.span().start == start);
            for item in list.into_iter().flat_map(Node::children) {
                self.item(item, &mut found);
            }
        }
        found
    }

    fn item(&self, item: Node, found: &mut Vec<Place<'p>>) {
        let is_pair = item.kind() == Syntax::Pair;
        let key = item.get(Role::Name).filter(|_| is_pair);
        let value = item.get(Role::Value).filter(|_| is_pair);
        let key = key.and_then(|it| self.sheet.named(it));
        let value = value.unwrap_or(item);
        let is_record = value
            .children()
            .next()
            .is_some_and(|it| it.kind() == Syntax::Pair)
            && key.is_some();
        if is_list(value) && !is_record {
            return value.children().for_each(|inner| self.item(inner, found));
        }
        let own = self
            .sheet
            .named(value)
            .filter(|_| !matches!(value.kind(), Syntax::Lambda | Syntax::Map));
        if self.admits(item.text()) && (own.is_some() || key.is_some()) {
            let place = self.at(item.span(), own.clone().or(key.clone()));
            let names_code = own.is_some() && value.kind() != Syntax::Function && place.names_code;
            found.push(Place {
                alias: own.and(key),
                names_code,
                ..place
            });
        }
    }

    fn outside(&self, name: &str, node: Node) -> Vec<Place<'p>> {
        let (sheet, Applied { probe, kind, .. }) = (self.sheet, self.applied);
        let Some(summary) = sheet.summary else {
            return Vec::new();
        };
        let around = summary.around(node.span());
        if matches!(node.kind(), Syntax::Class | Syntax::Impl) {
            let is_place = probe.base.has(name) && self.admits(node.text());
            let place = around
                .filter(|_| is_place)
                .and_then(|it| sheet.declared(kind, it));
            return place.map(|it| self.stamp(it)).into_iter().collect();
        }
        if !probe.call.has(name)
            || !self.admits(&node.text()[..node.text().floor_char_boundary(MAX_CALL)])
        {
            return Vec::new();
        }
        // A chain of calls may start many lines before the one that matters.
        let method = node
            .get(Role::Callee)
            .filter(|it| it.kind() == Syntax::Member)
            .and_then(|it| it.get(Role::Name));
        let span = Span::new(
            method.map_or(node.span().start, |it| it.span().start),
            node.span().end,
        );
        let is_annotation = around.is_some_and(|it| {
            let own = node.at(summary.decl(it).node);
            own.all(Role::Decorator).any(|it| {
                it.get(Role::Value)
                    .is_some_and(|value| value.id() == node.id())
            })
        });
        let callee = || Some(coderec_source::redact::clean(Names::last(name)).into_owned());
        if is_annotation && probe.per == Per::Subject {
            return vec![Place {
                names_code: false,
                ..self.at(span, callee())
            }];
        } else if is_annotation {
            let definition = around
                .filter(|_| kind.names_code() && probe.per == Per::Site)
                .map(|it| sheet.symbol(it));
            return vec![Place {
                definition,
                ..self.at(span, None)
            }];
        }
        let is_about = kind.names_code() || probe.per == Per::Subject;
        let is_named =
            |it: &Node| is_about && it.kind() != Syntax::Number && it.kind() != Syntax::Pair;
        let mut subjects = node
            .all(Role::TypeArg)
            .chain(node.all(Role::Arg))
            .take_while(is_named);
        // Ruby registers one method for each symbol.
        let is_ruby = sheet.unit().is_some_and(|it| it.family == Family::Ruby);
        let subjects: Vec<Node> = match is_ruby
            && node
                .get(Role::Arg)
                .is_some_and(|it| it.text().starts_with(':'))
        {
            true => subjects.filter(|it| it.text().starts_with(':')).collect(),
            false => subjects.next().into_iter().collect(),
        };
        let named: Vec<_> = subjects
            .into_iter()
            .filter_map(|it| sheet.named(it))
            .map(|it| self.at(span, Some(it)))
            .collect();
        match (named.is_empty(), probe.per) {
            (false, _) => named,
            (_, Per::Subject) => vec![Place {
                per: Per::Site,
                ..self.at(span, None)
            }],
            _ => vec![self.at(span, None)],
        }
    }
}

fn is_list(node: Node) -> bool {
    matches!(node.kind(), Syntax::List | Syntax::Map)
}
