//! Schemas that are no types of the code: tables in SQL, Prisma and Rails, and what validators are
//! given.

use std::ops::Range;

use coderec_facts::{RailsSchema, Subject};
use coderec_formats::sql::{self, StatementKind};
use coderec_formats::{Format, prisma};
use coderec_packs::MarkKind;
use coderec_semantic::{FileId, Project, Symbol, Text};
use coderec_source::{path, redact};
use coderec_syntax::{DeclKind, Span};

use crate::outline::TypeContract;
use crate::outline::contracts::type_contract;
use coderec_facts::Facts;

pub(crate) fn is_schema(file: &str) -> bool {
    // A migration says how a table once was.
    Format::of(file).is_some_and(Format::is_schema)
        && !path::parent(file).to_lowercase().contains("migrat")
}

/// The tables and models that a schema file defines.
fn definitions(project: &Project, file: FileId, text: &Text) -> Vec<TypeContract> {
    let span = |bytes: &Range<usize>| Span::new(bytes.start as u32, bytes.end as u32);
    let mut all = Vec::new();
    let mut define = |name: &str, whole: Span, fields: Vec<Span>| {
        all.push(type_contract(
            text,
            None,
            redact::clean(name).into_owned(),
            whole,
            &fields,
        ));
    };
    match Format::of(&project[file].path) {
        Some(Format::Sql) => {
            for statement in project.salvage(file, sql::parse(text.raw())) {
                if let StatementKind::CreateTable(table) = statement.kind {
                    let columns = table.columns.iter().map(|column| span(&column.place.bytes));
                    define(
                        &table.name.name,
                        span(&statement.place.bytes),
                        columns.collect(),
                    );
                }
            }
        }
        Some(Format::Prisma) => {
            for block in prisma::parse(text.raw()) {
                if matches!(block.keyword, "model" | "enum" | "type" | "view") {
                    define(
                        block.name,
                        span(&block.bytes),
                        block
                            .fields
                            .iter()
                            .map(|field| span(&field.bytes))
                            .collect(),
                    );
                }
            }
        }
        Some(Format::RailsSchema) => {
            for table in RailsSchema::read(project, file).tables {
                define(&table.name, table.span, table.members);
            }
        }
        _ => {}
    }
    all
}

/// Each line between the first and the last is taken for a field.
fn contract(text: &Text, symbol: Option<Symbol>, name: &str, span: Span) -> TypeContract {
    let written = span.of(text.raw());
    let mut start = span.start;
    let mut fields = Vec::new();
    let span = Span::new(span.end - written.trim_start().len() as u32, span.end);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = written.lines().nth(1).map(indent);
    for line in written.split_inclusive('\n') {
        let is_field = Some(indent(line)) == depth
            && line
                .trim_start()
                .starts_with(|c: char| c.is_alphabetic() || "\"'`_".contains(c));
        fields.extend(is_field.then(|| Span::new(start, start + line.trim_end().len() as u32)));
        start += line.len() as u32;
    }
    type_contract(
        text,
        symbol,
        redact::clean(name).into_owned(),
        span,
        &fields,
    )
}

pub(crate) fn of_file(facts: Facts, file: FileId, text: &Text) -> Vec<TypeContract> {
    let it = &facts.graph.project[file];
    let mut all = if is_schema(&it.path) {
        definitions(&facts.graph.project, file, text)
    } else {
        Vec::new()
    };
    for mark in facts
        .marks(file)
        .iter()
        .filter(|it| it.kind == MarkKind::Schema)
    {
        let held = mark
            .inside
            .zip(it.summary())
            .map(|(id, summary)| (id, summary.decl(id)));
        let new = match (
            held.filter(|(_, decl)| decl.kind == DeclKind::Variable && !decl.is_local),
            &mark.subject,
        ) {
            (Some((id, decl)), _) => {
                contract(text, Some(Symbol { file, decl: id }), &decl.name, decl.span)
            }
            (_, Some(Subject::Text(name))) if text.excerpt(mark.span).contains(name.as_str()) => {
                contract(text, None, name, mark.span)
            }
            _ => continue,
        };
        all.extend(
            all.last()
                .is_none_or(|last| last.anchor != new.anchor)
                .then_some(new),
        );
    }
    all
}
