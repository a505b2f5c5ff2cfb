//! What the product's calls do: writes, transactions, enqueues, requests and the like.

use std::sync::LazyLock;

use coderec_formats::sql;
use coderec_packs::MarkKind;
use coderec_semantic::{FileId, Symbol};
use coderec_source::redact;
use coderec_syntax::{DeclId, Kind, Role, Span};
use regex::Regex;

use crate::wiring::eval::{Call, Item, Machine, Val};
use crate::wiring::rules::Rule;
use crate::wiring::units::{Site, Unit};

/// The tables of SQL in capitals.
static SQL: LazyLock<Regex> = LazyLock::new(|| {
    let table = r#"\s+["`]?([A-Za-z_][A-Za-z0-9_]*)["`]?"#;
    Regex::new(&format!(r"(?:INSERT INTO|DELETE FROM){table}|UPDATE{table}(?:\s+\w+)?\s+SET\b|\b(?:FROM|JOIN){table}"))
        .expect("a valid pattern")
});

/// The model, job, event, address or flag that a call is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Declared(Symbol),
    /// A string.
    Text(String),
    /// A table that SQL names.
    Table(String),
    /// The last name of an expression whose value is unknown.
    Named(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub kind: MarkKind,
    pub file: FileId,
    pub span: Span,
    pub line: u32,
    /// The declaration that it stands in, or on.
    pub inside: Option<DeclId>,
    /// The last name of the callee.
    pub call: String,
    pub subject: Option<Subject>,
}

impl<'g> Machine<'g> {
    fn push_mark(
        &mut self,
        kind: MarkKind,
        unit: &Unit,
        span: Span,
        call: &str,
        subject: Option<Subject>,
    ) {
        let inside = self
            .world
            .summary(unit.id)
            .and_then(|summary| summary.around(span));
        let call = redact::clean(call).into_owned();
        self.found.marks.push(Mark {
            kind,
            file: unit.id,
            span,
            line: unit.line(span),
            inside,
            call,
            subject,
        });
    }

    pub(crate) fn mark(&mut self, rule: &coderec_packs::Mark, call: &Call<'g>) {
        let picked = call.one(&rule.subject);
        // Code that is found by a name which is written out is found here too.
        if rule.kind == MarkKind::Reflection
            && picked.is_some_and(|it| it.val.known().is_some() || matches!(it.val, Val::Type(_)))
        {
            return;
        }
        let subject = match picked {
            Some(item) => self.subject(item),
            None if rule.subject.is_empty() || call.receiver.is_some() => None,
            None => self
                .world
                .around(call.site)
                .and_then(|it| self.class_around(it))
                .map(|class| {
                    // What Ruby's `module Message::Attachment` does, it does to a message.
                    let decl = class.get(self.world.project());
                    let owner = decl
                        .subject
                        .as_ref()
                        .filter(|_| decl.kind == coderec_syntax::DeclKind::Interface);
                    owner.map_or(Subject::Declared(class), |owner| {
                        Subject::Named(redact::clean(owner).into_owned())
                    })
                }),
        };
        self.push_mark(
            rule.kind,
            call.site.unit,
            call.site.node.span(),
            call.method,
            subject,
        );
    }

    pub(crate) fn subject(&mut self, item: &Item<'g>) -> Option<Subject> {
        if let Val::Text(text) = &item.val {
            return Some(Subject::Text(redact::clean(&text.text).into_owned()));
        }
        let is_direct = |site: Site| {
            site.unit.id == item.site.unit.id && item.site.node.span().contains(site.node.span())
        };
        // `self.owner.save()` is about the owner, and `Check.objects.filter().update()` about
        // checks.
        let through_field = item.val.chain().count() > 1;
        let declared = item.val.chain().find_map(|val| match val {
            Val::Type(class) if !through_field || self.is_loaded(*class) => Some(*class),
            Val::Object(object) if !through_field => Some(self.objects[*object].class),
            Val::Function(closure) if !through_field => self.world.around(closure.site),
            _ => None,
        });
        // A signal is known by the variable that holds it.
        let held = match &item.val {
            Val::CallResult(made) if made.args.is_some() && !is_direct(made.site) => {
                self.world.around(made.site)
            }
            _ => None,
        };
        let held = held
            .filter(|it| it.get(self.world.project()).kind == coderec_syntax::DeclKind::Variable);
        declared.or(held).map(Subject::Declared).or_else(|| {
            let node = item.site.node.get(Role::Callee).unwrap_or(item.site.node);
            let name = node
                .name()
                .or((node.kind() == Kind::Name).then(|| node.identifier()))?;
            Some(Subject::Named(
                redact::clean(name.trim_start_matches(['$', '@', '_'])).into_owned(),
            ))
        })
    }

    /// Whether a base makes a class a model, a job or the like.
    fn is_loaded(&mut self, class: Symbol) -> bool {
        let (world, Some(family)) = (self.world, self.world.project()[class.file].family()) else {
            return false;
        };
        self.outside_lineage(class).iter().any(|base| {
            world
                .rules
                .at(family, base)
                .any(|it| matches!(it, Rule::EntryBase(..)))
        })
    }

    /// Marks the tables that a string of SQL reads and writes.
    pub(crate) fn mark_sql(&mut self, site: Site<'g>, value: &str) {
        let text = site.node.text();
        // Prose has the same words as SQL, so a string in lower case must parse as a query. One in
        // capitals may be a fragment.
        let capitals = if ["SELECT", "INSERT", "UPDATE", "DELETE"]
            .iter()
            .any(|word| text.contains(word))
        {
            text.to_owned()
        } else if sql::is_query(value) {
            text.to_ascii_uppercase()
        } else {
            return;
        };
        for groups in SQL.captures_iter(&capitals) {
            let table = groups
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map_or("", |name| &text[name.range()]);
            if !table.contains(char::is_lowercase) {
                continue;
            }
            let kind = if groups.get(3).is_some() {
                MarkKind::Read
            } else {
                MarkKind::Write
            };
            let start = site.node.span().start + groups.get_match().start() as u32;
            let verb = groups[0].split_whitespace().next().unwrap_or_default();
            let subject = Subject::Table(redact::clean(table).into_owned());
            self.push_mark(
                kind,
                site.unit,
                Span::new(start, start + groups[0].len() as u32),
                verb,
                Some(subject),
            );
        }
    }

    /// Marks what the patterns of the packs find outside comments.
    pub(crate) fn survey_patterns(&mut self, unit: &'g Unit) {
        let packs = self
            .world
            .graph
            .frameworks
            .iter()
            .filter(|it| it.speaks(Some(unit.family)));
        for rule in packs.flat_map(|it| &it.pack.mark) {
            for found in rule
                .pattern
                .iter()
                .flat_map(|it| it.0.find_iter(unit.body.text()))
            {
                let span = Span::new(found.start() as u32, found.end() as u32);
                if !unit.is_comment(span.start) {
                    self.push_mark(rule.kind, unit, span, &unit.brief(span, 60), None);
                }
            }
        }
    }
}
