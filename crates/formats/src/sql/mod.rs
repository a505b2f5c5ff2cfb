//! SQL: the statements that define a schema, each with its place.
//!
//! A file does not say which database it is for, and no parser knows all that each accepts. So the
//! text is cut into statements, and a table into its columns, before `sqlparser` sees them. What it
//! cannot read costs only itself.

mod definitions;
mod names;
mod split;
#[cfg(test)]
mod tests;

use std::ops::Range;

use sqlparser::ast;
use sqlparser::dialect::{
    Dialect, GenericDialect, MsSqlDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect,
};
use sqlparser::parser::Parser;

use crate::{Malformed, Parsed};

/// A larger file is a dump of data, whose tokens would take some thirty times its size in memory.
const MAX_BYTES: usize = 4 << 20;

/// A string in code that is longer than this is not checked for being a query.
const MAX_QUERY_BYTES: usize = 8 << 10;

/// Where something is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub bytes: Range<usize>,
    pub line: u32,
    pub end_line: u32,
}

/// The name of a table or the like, without quotes and in the case in which it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub schema: Option<String>,
    pub name: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Statement {
    pub kind: StatementKind,
    /// Up to its first semicolon, which in a trigger may be inside the body.
    pub place: Place,
}

#[derive(Debug, PartialEq, Eq)]
pub enum StatementKind {
    CreateTable(Table),
    AlterTable { table: Name, changes: Vec<Change> },
    DropTables(Vec<Name>),
    CreateIndex(Index),
    CreateView(Name),
    CreateTrigger { name: Name, table: Option<Name> },
}

#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    pub name: Name,
    /// Empty for a table that takes its columns from a query or from another table.
    pub columns: Vec<Column>,
    /// Those of the table, and those that are written on a column.
    pub constraints: Vec<Constraint>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    /// `None` if it has no type, as SQLite allows, or if the type could not be read.
    pub data_type: Option<String>,
    pub is_not_null: bool,
    pub has_default: bool,
    pub place: Place,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Constraint {
    pub name: Option<String>,
    pub kind: ConstraintKind,
    pub columns: Vec<String>,
    pub place: Place,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ConstraintKind {
    PrimaryKey,
    Unique,
    ForeignKey {
        table: Name,
        /// Empty if it refers to the primary key.
        columns: Vec<String>,
        /// Such as `CASCADE`.
        on_delete: Option<String>,
    },
    Check,
    /// An index or an exclusion.
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Index {
    pub name: Option<Name>,
    pub table: Name,
    /// The names of columns, or the text of expressions.
    pub columns: Vec<String>,
    pub is_unique: bool,
}

/// One thing that `ALTER TABLE` does. Changes to a column's type or default are not listed.
#[derive(Debug, PartialEq, Eq)]
pub struct Change {
    pub kind: ChangeKind,
    pub place: Place,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ChangeKind {
    AddColumn(Column),
    DropColumn(String),
    RenameColumn { from: String, to: String },
    AddConstraint(Constraint),
    DropConstraint(String),
    RenameConstraint { from: String, to: String },
    RenameTable(Name),
}

/// The statements of `text` that define or change a schema, in order. Queries, grants and the like
/// are passed over.
///
/// It is read in the dialect that understands most of it.
pub fn parse(text: &str) -> Parsed<Vec<Statement>> {
    let head = &text[..text.floor_char_boundary(MAX_BYTES)];
    let mut best = definitions::read(head, &PostgreSqlDialect {});
    for dialect in [
        &MySqlDialect {} as &dyn Dialect,
        &SQLiteDialect {},
        &MsSqlDialect {},
    ] {
        if best.misfit() == (0, 0) {
            break;
        }
        let reading = definitions::read(head, dialect);
        if reading.misfit() < best.misfit() {
            best = reading;
        }
    }
    let mut parsed = best.parsed;
    if head.len() < text.len() {
        let line = coderec_source::text::count_lines(head.as_bytes());
        parsed.faults.push(Malformed::at(
            line,
            format!("SQL past the first {} MB", MAX_BYTES >> 20),
        ));
    }
    parsed.faults.sort_by_key(|fault| fault.line);
    parsed
}

/// Whether a string in code is a whole `SELECT`, `INSERT`, `UPDATE` or `DELETE`, in any letter
/// case.
pub fn is_query(text: &str) -> bool {
    let verb = text.split_whitespace().next().unwrap_or_default();
    let has_verb = ["select", "insert", "update", "delete", "with"]
        .iter()
        .any(|word| verb.eq_ignore_ascii_case(word));
    // "Select a file from disk" is valid SQL, so words alone are taken for prose.
    if !has_verb || !text.contains(['*', '=', '(', '?', '$', '%']) || text.len() > MAX_QUERY_BYTES {
        return false;
    }
    // Python's drivers write a parameter as `%s`.
    let statements =
        Parser::parse_sql(&GenericDialect {}, &text.replace("%s", "?")).unwrap_or_default();
    matches!(
        statements.first(),
        Some(
            ast::Statement::Query(_)
                | ast::Statement::Insert(_)
                | ast::Statement::Update(_)
                | ast::Statement::Delete(_)
        )
    )
}
