//! Reads the statements that define a schema, in one dialect.

use std::ops::Range;

use coderec_source::text::Lines;
use sqlparser::ast::{self, AlterTableOperation, ColumnOption, TableConstraint};
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::names::{
    Unreadable, after, drop_tables, foreign_key, identifier, indexed_columns, name, object_name,
    skip, starts_constraint, values,
};
use super::split::{self, Lexeme};
use super::{
    Change, ChangeKind, Column, Constraint, ConstraintKind, Index, Place, Statement, StatementKind,
    Table,
};
use crate::{Malformed, Parsed};

/// A chain of operators becomes a tree as deep as it is long, so the parser is given no more tokens
/// than this at once.
const MAX_TOKENS: usize = 2000;

/// The words that may stand between `CREATE` and the kind of thing that it creates.
const MODIFIERS: &str = "or replace alter global local temp temporary unlogged virtual foreign external cached memory \
    unique clustered nonclustered fulltext spatial materialized recursive constraint";

/// What one dialect made of a text.
#[derive(Default)]
pub(super) struct Reading {
    pub parsed: Parsed<Vec<Statement>>,
    /// How many things were read only in part, which is a sign of another dialect.
    doubts: usize,
}

impl Reading {
    /// The lower it is, the better the dialect fits.
    pub fn misfit(&self) -> (usize, usize) {
        (self.parsed.faults.len(), self.doubts)
    }
}

pub(super) fn read(text: &str, dialect: &dyn Dialect) -> Reading {
    let mut reader = Reader {
        text,
        lines: Lines::new(text),
        dialect,
        reading: Reading::default(),
    };
    reader.script(0..text.len(), false);
    reader.reading
}

struct Reader<'t> {
    text: &'t str,
    lines: Lines,
    dialect: &'t dyn Dialect,
    reading: Reading,
}

impl<'t> Reader<'t> {
    fn script(&mut self, bytes: Range<usize>, is_nested: bool) {
        let lexemes = split::tokenize(
            self.text,
            bytes,
            &self.lines,
            self.dialect,
            &mut self.reading.parsed.faults,
        );
        for statement in split::statements(self.text, &lexemes) {
            let words = match statement {
                [words @ .., last] if last.token == Token::SemiColon => words,
                _ => statement,
            };
            let [first, second, rest @ ..] = words else {
                continue;
            };
            let kind = match (first.keyword(), second.keyword()) {
                (Keyword::CREATE, _) => self.create(&words[1..]),
                (Keyword::ALTER, Keyword::TABLE) => self.alter_table(rest),
                (Keyword::DROP, Keyword::TABLE) => drop_tables(rest),
                _ => {
                    // PostgreSQL's migrations make a change conditional by putting it in
                    // `DO $$ … $$`.
                    if first.is_word("do")
                        && !is_nested
                        && let Token::DollarQuotedString(body) = &second.token
                    {
                        let quote = body.tag.as_ref().map_or(0, String::len) + 2;
                        self.script(
                            second.bytes.start + quote..second.bytes.end.saturating_sub(quote),
                            true,
                        );
                    }
                    continue;
                }
            };
            match kind {
                Ok(Some(kind)) => self.reading.parsed.value.push(Statement {
                    kind,
                    place: self.place(statement),
                }),
                Ok(None) => {}
                Err(Unreadable) => self.fault(statement, "an SQL statement that could not be read"),
            }
        }
    }

    /// `words` follow `CREATE`.
    fn create(&mut self, words: &[Lexeme]) -> Result<Option<StatementKind>, Unreadable> {
        let is_modifier =
            |word: &Lexeme| MODIFIERS.split(' ').any(|modifier| word.is_word(modifier));
        let mut position = words.iter().take_while(|word| is_modifier(word)).count();
        // MySQL's `DEFINER = user@host` and `ALGORITHM = MERGE` come before a trigger or a view.
        if words
            .get(position)
            .is_some_and(|word| word.is_word("definer") || word.is_word("algorithm"))
        {
            let is_kind = |word: &Lexeme| {
                matches!(
                    word.keyword(),
                    Keyword::TRIGGER | Keyword::VIEW | Keyword::FUNCTION | Keyword::PROCEDURE
                )
            };
            position = words.iter().position(is_kind).unwrap_or(words.len());
        }
        let (modifiers, [kind, rest @ ..]) = words.split_at(position) else {
            return Ok(None);
        };
        let rest = skip(skip(rest, &["concurrently"]), &["if", "not", "exists"]);
        Ok(Some(match kind.keyword() {
            Keyword::TABLE => StatementKind::CreateTable(self.table(rest)?),
            Keyword::VIEW => StatementKind::CreateView(name(rest)?.0),
            Keyword::INDEX => {
                let is_unique = modifiers
                    .iter()
                    .any(|word| word.keyword() == Keyword::UNIQUE);
                StatementKind::CreateIndex(self.index(rest, is_unique)?)
            }
            Keyword::TRIGGER => {
                let table = after(rest, Keyword::ON)
                    .and_then(name)
                    .ok()
                    .map(|(table, _)| table);
                StatementKind::CreateTrigger {
                    name: name(rest)?.0,
                    table,
                }
            }
            _ => return Ok(None),
        }))
    }

    fn table(&mut self, words: &[Lexeme]) -> Result<Table, Unreadable> {
        let (name, rest) = name(words)?;
        let mut table = Table {
            name,
            columns: Vec::new(),
            constraints: Vec::new(),
        };
        let body = match rest {
            [open, body @ ..] if open.token == Token::LParen => body,
            // `AS SELECT`, `LIKE`, `PARTITION OF` or `USING`.
            [next, ..] if next.keyword() != Keyword::NoKeyword => return Ok(table),
            _ => return Err(Unreadable),
        };
        let (items, is_closed) = split::items(body);
        if !is_closed {
            return Err(Unreadable);
        }
        for item in items {
            if matches!(item[0].keyword(), Keyword::LIKE | Keyword::SELECT) {
                continue;
            }
            match self.parser(item).parse_optional_table_constraint() {
                Ok(Some(constraint)) => table.constraints.push(self.constraint(constraint, item)),
                Err(_) if starts_constraint(item) => {
                    self.fault(item, "an SQL constraint that could not be read")
                }
                _ => table
                    .columns
                    .extend(self.column(item, &mut table.constraints)),
            }
        }
        Ok(table)
    }

    fn column(&mut self, item: &[Lexeme], constraints: &mut Vec<Constraint>) -> Option<Column> {
        let mut parser = self.parser(item);
        let Ok(definition) = parser.parse_column_def() else {
            self.fault(item, "an SQL column that could not be read");
            let name = identifier(&item[0]).ok()?;
            return Some(Column {
                name,
                data_type: None,
                is_not_null: false,
                has_default: false,
                place: self.place(item),
            });
        };
        // To other dialects, MySQL's `KEY by_name (name)` is a column with a type of the user's.
        let may_be_index = matches!(item[0].keyword(), Keyword::KEY | Keyword::INDEX)
            && matches!(definition.data_type, ast::DataType::Custom(..));
        if may_be_index || parser.peek_token_ref().token != Token::EOF {
            self.reading.doubts += 1;
        }
        Some(self.defined_column(definition, item, constraints))
    }

    fn defined_column(
        &self,
        definition: ast::ColumnDef,
        item: &[Lexeme],
        constraints: &mut Vec<Constraint>,
    ) -> Column {
        let has_type = definition.data_type != ast::DataType::Unspecified;
        let mut column = Column {
            name: definition.name.value,
            data_type: has_type.then(|| definition.data_type.to_string()),
            is_not_null: false,
            has_default: false,
            place: self.place(item),
        };
        for ast::ColumnOptionDef { name, option } in definition.options {
            column.is_not_null |=
                matches!(option, ColumnOption::NotNull | ColumnOption::PrimaryKey(_));
            column.has_default |= matches!(option, ColumnOption::Default(_));
            let kind = match option {
                ColumnOption::PrimaryKey(_) => ConstraintKind::PrimaryKey,
                ColumnOption::Unique(_) => ConstraintKind::Unique,
                ColumnOption::ForeignKey(key) => foreign_key(&key),
                ColumnOption::Check(_) => ConstraintKind::Check,
                _ => continue,
            };
            let name = name.map(|name| name.value);
            constraints.push(Constraint {
                name,
                kind,
                columns: vec![column.name.clone()],
                place: self.place(item),
            });
        }
        column
    }

    fn constraint(&self, constraint: TableConstraint, item: &[Lexeme]) -> Constraint {
        let (name, kind, columns) = match constraint {
            TableConstraint::PrimaryKey(key) => (
                key.name,
                ConstraintKind::PrimaryKey,
                indexed_columns(&key.columns),
            ),
            TableConstraint::Unique(key) => (
                key.name.or(key.index_name),
                ConstraintKind::Unique,
                indexed_columns(&key.columns),
            ),
            TableConstraint::ForeignKey(key) => {
                (key.name.clone(), foreign_key(&key), values(&key.columns))
            }
            TableConstraint::Check(check) => (check.name, ConstraintKind::Check, Vec::new()),
            TableConstraint::Index(index) => (
                index.name,
                ConstraintKind::Other,
                indexed_columns(&index.columns),
            ),
            _ => (None, ConstraintKind::Other, Vec::new()),
        };
        Constraint {
            name: name.map(|name| name.value),
            kind,
            columns,
            place: self.place(item),
        }
    }

    fn index(&self, words: &[Lexeme], is_unique: bool) -> Result<Index, Unreadable> {
        let has_name = words
            .first()
            .is_some_and(|word| word.keyword() != Keyword::ON);
        let index_name = if has_name { Some(name(words)?.0) } else { None };
        let (table, rest) = name(skip(after(words, Keyword::ON)?, &["only"]))?;
        let open = rest
            .iter()
            .position(|word| word.token == Token::LParen)
            .ok_or(Unreadable)?;
        let mut columns = Vec::new();
        for item in split::items(&rest[open + 1..]).0 {
            let is_plain = item.iter().all(|word| matches!(word.token, Token::Word(_)));
            columns.push(if is_plain {
                identifier(&item[0])?
            } else {
                self.text[self.place(item).bytes].to_owned()
            });
        }
        Ok(Index {
            name: index_name,
            table,
            columns,
            is_unique,
        })
    }

    /// `words` follow `ALTER TABLE`.
    fn alter_table(&mut self, words: &[Lexeme]) -> Result<Option<StatementKind>, Unreadable> {
        let (table, rest) = name(skip(skip(words, &["if", "exists"]), &["only"]))?;
        let rest = skip(skip(rest, &["with", "check"]), &["with", "nocheck"]);
        let mut changes = Vec::new();
        for item in split::items(rest).0 {
            if !matches!(
                item[0].keyword(),
                Keyword::ADD | Keyword::DROP | Keyword::RENAME | Keyword::CHANGE
            ) {
                continue;
            }
            match self.parser(item).parse_alter_table_operation() {
                Ok(operation) => {
                    let kinds = self.changes(operation, item);
                    changes.extend(kinds.into_iter().map(|kind| Change {
                        kind,
                        place: self.place(item),
                    }));
                }
                // What is done to an index or a default changes nothing that is listed.
                Err(_)
                    if item.iter().take(4).any(|word| {
                        matches!(word.keyword(), Keyword::INDEX | Keyword::DEFAULT)
                    }) =>
                {
                    self.reading.doubts += 1;
                }
                Err(_) => self.fault(item, "a change to an SQL table that could not be read"),
            }
        }
        Ok(Some(StatementKind::AlterTable { table, changes }))
    }

    fn changes(&self, operation: AlterTableOperation, item: &[Lexeme]) -> Vec<ChangeKind> {
        match operation {
            AlterTableOperation::AddColumn { column_def, .. } => {
                let mut constraints = Vec::new();
                let mut changes = vec![ChangeKind::AddColumn(self.defined_column(
                    column_def,
                    item,
                    &mut constraints,
                ))];
                changes.extend(constraints.into_iter().map(ChangeKind::AddConstraint));
                changes
            }
            AlterTableOperation::DropColumn { column_names, .. } => values(&column_names)
                .into_iter()
                .map(ChangeKind::DropColumn)
                .collect(),
            AlterTableOperation::RenameColumn {
                old_column_name: from,
                new_column_name: to,
            }
            | AlterTableOperation::ChangeColumn {
                old_name: from,
                new_name: to,
                ..
            } if from.value != to.value => {
                vec![ChangeKind::RenameColumn {
                    from: from.value,
                    to: to.value,
                }]
            }
            AlterTableOperation::AddConstraint { constraint, .. } => {
                vec![ChangeKind::AddConstraint(self.constraint(constraint, item))]
            }
            AlterTableOperation::DropConstraint { name, .. }
            | AlterTableOperation::DropForeignKey { name, .. } => {
                vec![ChangeKind::DropConstraint(name.value)]
            }
            AlterTableOperation::RenameConstraint { old_name, new_name } => {
                vec![ChangeKind::RenameConstraint {
                    from: old_name.value,
                    to: new_name.value,
                }]
            }
            AlterTableOperation::RenameTable { table_name } => {
                let (ast::RenameTableNameKind::As(name) | ast::RenameTableNameKind::To(name)) =
                    table_name;
                vec![ChangeKind::RenameTable(object_name(&name))]
            }
            _ => Vec::new(),
        }
    }

    fn parser(&self, words: &[Lexeme]) -> Parser<'t> {
        Parser::new(self.dialect).with_tokens(
            words
                .iter()
                .take(MAX_TOKENS)
                .map(|word| word.token.clone())
                .collect(),
        )
    }

    /// `words` is not empty.
    fn place(&self, words: &[Lexeme]) -> Place {
        let bytes = words[0].bytes.start..words[words.len() - 1].bytes.end;
        let (line, end_line) = self.lines.lines_of(bytes.clone());
        Place {
            bytes,
            line,
            end_line,
        }
    }

    /// The parser's own messages quote the text, which may hold a secret, so `cause` stands in for
    /// them.
    fn fault(&mut self, words: &[Lexeme], cause: &str) {
        self.reading
            .parsed
            .faults
            .push(Malformed::at(self.place(words).line, cause));
    }
}
