//! A value that is put into the text of SQL, and not bound as a parameter.

use crate::hunt::rules::formats::{HOLE, Interpolation};
use crate::hunt::rules::prelude::*;
use crate::hunt::rules::request::origin;

pub(crate) const RULE: Rule = Rule::bug(
    "interpolated-sql",
    Finder::DataIntegrity,
    Critical,
    Check::Nodes(&[Kind::Template, Kind::Binary, Kind::Call], check),
)
.needing_attacker()
.finds(
    "SQL with a value put into its text. It is critical if the value comes from a request, \
         low if it is a parameter put between quotes, and else a candidate.",
)
.spares(
    "Tagged templates, constants, numbers, placeholders, values that are quoted or escaped by \
         a call, and migrations.",
)
.known_as(&["S608", "B608", "G201", "G202"]);

/// A value with one of these words has been made safe, or is a part of the statement.
const SAFE_WORDS: &[&str] = &[
    "quote",
    "quoted",
    "escape",
    "escaped",
    "sanitize",
    "sanitized",
    "placeholder",
    "placeholders",
    "table",
    "tables",
    "tablename",
    "column",
    "columns",
];
/// Functions that give a number.
const NUMBER_FUNCTIONS: &[&str] = &["len", "int", "to_i"];

const FIX: &str = "Pass the value as a bound parameter.";

fn check<'g>(code: &Code<'g>, string: Node<'g>) -> Option<Diagnostic> {
    if !code.is_product() || !is_whole_interpolation(code, string) {
        return None;
    }
    let sql = Interpolation::of(code, string);
    if sql.values.is_empty() || !starts_statement(&sql.text) && !is_fragment(code, string) {
        return None;
    }
    from_request(code, string, &sql).or_else(|| compared_value(code, string, &sql))
}

fn is_whole_interpolation<'g>(code: &Code<'g>, string: Node<'g>) -> bool {
    let parent = code.parent(string);
    if parent.is(Kind::Template) || parent.tag() == Tag::Add {
        return false;
    }
    match string.kind() {
        Kind::Call => {
            string.called() == Some("format") || code.is_spelled_as(KnownKind::Sprintf, string)
        }
        Kind::Binary => matches!(string.tag(), Tag::Add | Tag::Remainder),
        // The tag of a template, as in sql`…`, binds the values itself.
        _ => parent
            .get(Role::Callee)
            .is_none_or(|tag| tag.span().end != string.span().start),
    }
}

/// No parser can tell this, because the text is often only the start of a statement, and a hole may
/// stand for any part of it. In lower case it takes more keywords to tell SQL from prose.
fn starts_statement(text: &str) -> bool {
    pattern!(r"(?s)^\s*(?:SELECT\s.*\sFROM\s|INSERT INTO\s|UPDATE\s.*\sSET\s|DELETE FROM\s|select\s.*\sfrom\s.*\swhere\s|insert into\s.*values|delete from\s.*where|update\s\S+\sset\s.*=)").is_match(text)
}

/// Whether `string` is given to a method such as `where`.
fn is_fragment<'g>(code: &Code<'g>, string: Node<'g>) -> bool {
    let call = code.parent(string);
    call.arg(0).map(Node::id) == Some(string.id())
        && code.is_spelled_as(KnownKind::SqlFragment, call)
}

fn from_request<'g>(
    code: &Code<'g>,
    string: Node<'g>,
    sql: &Interpolation<'g>,
) -> Option<Diagnostic> {
    let (value, read) = sql
        .values
        .iter()
        .find_map(|value| Some((*value, origin(code, *value)?)))?;
    let diagnostic = code.report(
        string,
        format!(
            "{} comes from the request, and is put into SQL",
            code.show(value)
        ),
        "Whoever sends the request can change the statement, and so read or change any row.",
        FIX,
    );
    Some(diagnostic.see(code.anchor(read)))
}

/// A value of unknown origin that stands where a bound parameter could.
fn compared_value<'g>(
    code: &Code<'g>,
    string: Node<'g>,
    sql: &Interpolation<'g>,
) -> Option<Diagnostic> {
    let comparison = pattern!(r"(?:[=<>]|(?i-u:\blike|\bin \())\s*'?%?$");
    let texts_before = sql.text.match_indices(HOLE).map(|(at, _)| &sql.text[..at]);
    let (before, &value) = texts_before
        .zip(&sql.values)
        .find(|(before, value)| comparison.is_match(before) && !is_safe(code, **value))?;
    let diagnostic = code.report(
        string,
        format!("{} is put into the text of SQL", code.show(value)),
        "A quote in it breaks the statement, or changes its meaning.",
        FIX,
    );
    // A parameter between quotes is text for certain, though its callers may all be harmless.
    let is_quoted = before.trim_end_matches('%').ends_with('\'');
    if is_quoted && code.is_declared_by(value, Kind::Param) && !code.is_reassigned(value) {
        Some(diagnostic.at(Low))
    } else {
        Some(diagnostic.at(High).speculative())
    }
}

fn is_safe<'g>(code: &Code<'g>, value: Node<'g>) -> bool {
    let is_constant = value
        .last_name()
        .is_some_and(|name| !name.contains(char::is_lowercase));
    let is_number = ends_with_word(value.text(), &["id", "uuid", "uid"])
        || value
            .walk()
            .filter_map(Syntax::called)
            .any(|name| NUMBER_FUNCTIONS.contains(&name));
    // Such as `",".join("?" * count)`.
    let builds_placeholders = value
        .walk()
        .any(|part| part.is(Kind::Str) && part.text().contains('?'));
    let chooses_literal = value.is(Kind::If)
        && [Role::Then, Role::Else]
            .iter()
            .all(|role| value.all(*role).all(Syntax::is_literal));
    code.value_of(value).is_literal()
        || is_constant
        || is_number
        || builds_placeholders
        || chooses_literal
        || has_word(value.text(), SAFE_WORDS)
}
