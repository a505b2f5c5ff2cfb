//! The effects that no call shows: SQL in strings, options, and the patterns of the packs.

use coderec_formats::sql;
use coderec_packs::{MarkKind, Names};
use coderec_semantic::value::{Site, Unit, word};
use coderec_source::{pattern, redact};
use coderec_syntax::{Node, Role, Span};

use super::{EffectGrade, Primitive, Subject};
use crate::wiring::rules::Rule;
use crate::wiring::scan::Scanner;

/// How many bytes of the matched code stand for the name of the call.
const MAX_SHOWN: usize = 60;
const SQL_VERBS: [&str; 4] = ["SELECT", "INSERT", "UPDATE", "DELETE"];

impl<'g> Scanner<'_, 'g> {
    /// Notes a mark for the text at `span`, which lies in the node of `site`.
    fn mark_text(
        &mut self,
        kind: MarkKind,
        call: &str,
        subject: Option<Subject>,
        site: Site,
        span: Span,
    ) {
        let summary = self.world.summary(site.unit.id);
        let mut open = self.effect_at(Primitive::Mark(kind), call, site);
        open.effect.span = span;
        open.effect.line = site.unit.line(span);
        open.effect.inside = summary.and_then(|summary| summary.around(span));
        open.effect.subject = subject;
        open.effect.grade = EffectGrade::Inferred;
        self.push_effect(open);
    }

    /// Marks the tables that a string of SQL reads and writes.
    pub fn mark_sql(&mut self, site: Site<'g>, value: &str) {
        let text = site.node.text();
        // Prose has the same words as SQL, so a string in lower case must parse as a query. One in
        // capitals may be a fragment.
        let capitals = if SQL_VERBS.iter().any(|verb| text.contains(verb)) {
            text.to_owned()
        } else if sql::is_query(value) {
            text.to_ascii_uppercase()
        } else {
            return;
        };
        let clause = pattern!(
            r#"(?:INSERT INTO|DELETE FROM)\s+["`]?([A-Za-z_]\w*)["`]?|UPDATE\s+["`]?([A-Za-z_]\w*)["`]?(?:\s+\w+)?\s+SET\b|\b(?:FROM|JOIN)\s+["`]?(?<read>[A-Za-z_]\w*)["`]?"#
        );
        for groups in clause.captures_iter(&capitals) {
            let name = groups.iter().skip(1).flatten().next();
            let table = name.map_or("", |name| &text[name.range()]);
            // A word in capitals is a keyword.
            if !table.contains(char::is_lowercase) {
                continue;
            }
            let kind = match groups.name("read") {
                Some(_) => MarkKind::Read,
                None => MarkKind::Write,
            };
            let whole = groups.get_match();
            let start = site.node.span().start + whole.start() as u32;
            let span = Span::new(start, start + whole.len() as u32);
            let verb = whole.as_str().split_whitespace().next().unwrap_or_default();
            let subject = Subject::Table(redact::clean(table).into_owned());
            self.mark_text(kind, verb, Some(subject), site, span);
        }
    }

    /// Notes the effect of a named argument or an entry of a table, such as `verify=False`.
    pub fn note_option(&mut self, pair: Site<'g>) {
        let Some(key) = pair.node.get(Role::Name) else {
            return;
        };
        for (values, rule) in self.world.rules.for_option(pair.unit.family, word(key)) {
            let kind = match rule {
                _ if !has_value(pair.node, values) => continue,
                Rule::Mark(mark) => Primitive::Mark(mark.kind),
                Rule::Probe(id, _) => Primitive::Mechanism(id),
                _ => continue,
            };
            let mut open = self.effect_at(kind, word(key), pair);
            open.effect.grade = EffectGrade::Inferred;
            self.push_effect(open);
        }
    }

    /// Marks what the patterns of the packs find outside comments.
    pub fn mark_patterns(&mut self, unit: &'g Unit) {
        let file = unit.site(unit.body.root().id());
        let frameworks = self.world.frameworks_of(unit);
        for mark in frameworks.flat_map(|framework| &framework.pack.mark) {
            let Some(pattern) = &mark.pattern else {
                continue;
            };
            for found in pattern.0.find_iter(unit.body.text()) {
                let span = Span::new(found.start() as u32, found.end() as u32);
                if !unit.is_comment(span.start) {
                    self.mark_text(mark.kind, &unit.brief(span, MAX_SHOWN), None, file, span);
                }
            }
        }
    }
}

/// Whether the value of a pair is one of `values`, as a literal or by its last name, in any case.
fn has_value(pair: Node, values: &Names) -> bool {
    let written = pair
        .get(Role::Value)
        .map(|value| value.name().unwrap_or(word(value)));
    let is_written = |value: &str| written.is_some_and(|text| text.eq_ignore_ascii_case(value));
    values.is_empty() || values.iter().any(is_written)
}
