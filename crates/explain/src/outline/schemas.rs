//! Schemas that are no types of the code: tables in SQL, Prisma and Rails, and what validators are
//! given.

use std::ops::Range;

use coderec_facts::{Facts, RailsSchema, Subject};
use coderec_formats::sql::{self, StatementKind};
use coderec_formats::{Format, prisma};
use coderec_packs::MarkKind;
use coderec_semantic::{FileId, Project, Symbol, Text};
use coderec_source::{path, redact};
use coderec_syntax::{DeclKind, Span};

use crate::outline::TypeContract;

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
        all.push(TypeContract::new(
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

/// A schema that is built by calls. Each line that starts with a name, and is indented like the
/// second, is taken for a field.
fn built_schema(text: &Text, symbol: Option<Symbol>, name: &str, span: Span) -> TypeContract {
    let written = span.of(text.raw());
    let indent = |line: &str| line.len() - line.trim_start().len();
    let field_indent = written.lines().nth(1).map(indent);
    let mut fields = Vec::new();
    let mut start = span.start;
    for line in written.split_inclusive('\n') {
        let starts_with_name = line
            .trim_start()
            .starts_with(|c: char| c.is_alphabetic() || "\"'`_".contains(c));
        if starts_with_name && Some(indent(line)) == field_indent {
            fields.push(Span::new(start, start + line.trim_end().len() as u32));
        }
        start += line.len() as u32;
    }
    let trimmed = Span::new(span.start + indent(written) as u32, span.end);
    TypeContract::new(
        text,
        symbol,
        redact::clean(name).into_owned(),
        trimmed,
        &fields,
    )
}

pub(crate) fn of_file(facts: Facts, file: FileId, text: &Text) -> Vec<TypeContract> {
    let project = facts.project();
    let mut schemas = if is_schema(facts.path(file)) {
        definitions(project, file, text)
    } else {
        Vec::new()
    };
    for mark in facts
        .marks(file)
        .iter()
        .filter(|mark| mark.kind == MarkKind::Schema)
    {
        let variable = mark
            .inside
            .map(|decl| Symbol { file, decl })
            .filter(|symbol| {
                let decl = symbol.get(project);
                decl.kind == DeclKind::Variable && !decl.is_local
            });
        // A schema is named by the variable that holds it, or else by a string in its call.
        let schema = match (variable, &mark.subject) {
            (Some(symbol), _) => {
                let decl = symbol.get(project);
                built_schema(text, Some(symbol), &decl.name, decl.span)
            }
            (None, Some(Subject::Text(name)))
                if text.excerpt(mark.span).contains(name.as_str()) =>
            {
                built_schema(text, None, name, mark.span)
            }
            _ => continue,
        };
        // The schemas that are nested in one variable are marked too.
        if schemas
            .last()
            .is_none_or(|last| last.anchor != schema.anchor)
        {
            schemas.push(schema);
        }
    }
    schemas
}
