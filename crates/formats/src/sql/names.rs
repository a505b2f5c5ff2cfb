//! Takes names and keywords from the tokens of a statement, and from the parser's tree.

use sqlparser::ast;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::split::{self, Lexeme};
use super::{ConstraintKind, Name, StatementKind};

/// A statement starts as a definition does, and does not go on as one.
pub(super) struct Unreadable;

pub(super) fn drop_tables(words: &[Lexeme]) -> Result<Option<StatementKind>, Unreadable> {
    let mut names = Vec::new();
    for item in split::items(skip(words, &["if", "exists"])).0 {
        names.push(name(item)?.0);
    }
    Ok(Some(StatementKind::DropTables(names)))
}

pub(super) fn starts_constraint(item: &[Lexeme]) -> bool {
    matches!(
        item[0].keyword(),
        Keyword::CONSTRAINT
            | Keyword::PRIMARY
            | Keyword::FOREIGN
            | Keyword::UNIQUE
            | Keyword::CHECK
    )
}

/// `words` without `prefix`, if they start with it.
pub(super) fn skip<'l>(words: &'l [Lexeme], prefix: &[&str]) -> &'l [Lexeme] {
    match words.split_at_checked(prefix.len()) {
        Some((head, rest))
            if head
                .iter()
                .zip(prefix)
                .all(|(word, wanted)| word.is_word(wanted)) =>
        {
            rest
        }
        _ => words,
    }
}

/// What follows the first `keyword`.
pub(super) fn after(words: &[Lexeme], keyword: Keyword) -> Result<&[Lexeme], Unreadable> {
    let position = words
        .iter()
        .position(|word| word.keyword() == keyword)
        .ok_or(Unreadable)?;
    Ok(&words[position + 1..])
}

pub(super) fn identifier(word: &Lexeme) -> Result<String, Unreadable> {
    match &word.token {
        Token::Word(word) => Ok(word.value.clone()),
        Token::SingleQuotedString(name) | Token::DoubleQuotedString(name) => Ok(name.clone()),
        _ => Err(Unreadable),
    }
}

/// The dotted name that `words` start with, and what follows it.
pub(super) fn name(words: &[Lexeme]) -> Result<(Name, &[Lexeme]), Unreadable> {
    let (first, mut rest) = words.split_first().ok_or(Unreadable)?;
    let mut name = Name {
        schema: None,
        name: identifier(first)?,
    };
    while let [dot, part, later @ ..] = rest
        && dot.token == Token::Period
    {
        name = Name {
            schema: Some(name.name),
            name: identifier(part)?,
        };
        rest = later;
    }
    Ok((name, rest))
}

pub(super) fn object_name(name: &ast::ObjectName) -> Name {
    let mut parts = name
        .0
        .iter()
        .rev()
        .filter_map(|part| Some(part.as_ident()?.value.clone()));
    let name = parts.next().unwrap_or_default();
    Name {
        schema: parts.next(),
        name,
    }
}

pub(super) fn foreign_key(key: &ast::ForeignKeyConstraint) -> ConstraintKind {
    ConstraintKind::ForeignKey {
        table: object_name(&key.foreign_table),
        columns: values(&key.referred_columns),
        on_delete: key.on_delete.map(|action| action.to_string()),
    }
}

pub(super) fn values(names: &[ast::Ident]) -> Vec<String> {
    names.iter().map(|name| name.value.clone()).collect()
}

pub(super) fn indexed_columns(columns: &[ast::IndexColumn]) -> Vec<String> {
    let written = |indexed: &ast::IndexColumn| match &indexed.column.expr {
        ast::Expr::Identifier(name) => name.value.clone(),
        expression => expression.to_string(),
    };
    columns.iter().map(written).collect()
}
