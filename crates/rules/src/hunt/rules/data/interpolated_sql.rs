use crate::hunt::rules::prelude::*;
use crate::hunt::rules::request::{origin, pieces};

pub(crate) const RULE: Rule = Rule::bug(
    "interpolated-sql",
    Finder::DataIntegrity,
    Critical,
    Check::Nodes(&[Kind::Template, Kind::Binary, Kind::Call], check),
)
.finds(
    "SQL with a value put into its text. It is critical if the value comes from a request, \
         low if it is a parameter put between quotes, and else a candidate.",
)
.spares(
    "Tagged templates, constants, numbers, placeholders, values that are quoted or escaped by \
         a call, and migrations.",
)
.known_as(&["S608", "B608", "G201", "G202"]);

fn check<'g>(code: &Code<'g>, built: Node<'g>) -> Option<Diagnostic> {
    let parent = code.parent(built);
    need(
        !parent.is(Kind::Template)
            && parent.tag() != Tag::Add
            && code.repo.project[code.unit.id].is_product(),
    )?;
    need(match built.kind() {
        Kind::Call => built
            .called()
            .is_some_and(|it| among(it, "Sprintf sprintf format")),
        Kind::Binary => matches!(built.tag(), Tag::Add | Tag::Remainder),
        _ => !(parent.is(Kind::Call) && parent.get(Role::Callee)?.span().end == built.span().start),
    })?;
    let (text, values) = pieces(built);
    let is_statement = pattern!(r"(?s)^\s*(?:SELECT\s.*\sFROM\s|INSERT INTO\s|UPDATE\s.*\sSET\s|DELETE FROM\s|select\s.*\sfrom\s.*\swhere\s|insert into\s.*values|delete from\s.*where|update\s\S+\sset\s.*=)").is_match(&text);
    let is_clause = parent.arg(0).is_some_and(|it| it.id() == built.id())
        && parent.called().is_some_and(|it| {
            among(
                it,
                "where Where whereRaw orWhereRaw orderByRaw havingRaw order find_by_sql",
            ) && (code.family != Php || it.ends_with("Raw"))
        });
    need(!values.is_empty() && (is_statement || is_clause))?;
    let fix = "Pass the value as a bound parameter.";
    if let Some((value, read)) = values.iter().find_map(|it| Some((*it, origin(code, *it)?))) {
        let title = format!(
            "{} comes from the request, and is put into SQL",
            code.show(value)
        );
        return Some(
            code.report(
                built,
                title,
                "Whoever sends the request can change the statement, and so read or change any row.",
                fix,
            )
            .see(code.anchor(read)),
        );
    }
    let is_harmless = |it: Node<'g>| {
        code.held(it).is_literal()
            || pattern!(
                r"(^|[.:$])[A-Z_]+$|[?]|(?i-u:quote|escape|sanitize|placeholder|table|column|\blen\(|\bint\(|to_i\b|id\)?$)"
            )
            .is_match(it.text())
    };
    let holes = text
        .match_indices('\0')
        .map(|(at, _)| &text[..at])
        .zip(&values);
    let (before, value) = holes.into_iter().find(|(before, it)| {
        pattern!(r"(?:[=<>]|(?i-u:\blike|\bin \())\s*'?%?$").is_match(before) && !is_harmless(**it)
    })?;
    let is_sure = before.trim_end_matches('%').ends_with('\'')
        && code.declarer(*value).is_some_and(|it| it.is(Kind::Param))
        && !code.is_reassigned(*value);
    let diagnostic = code.report(
        built,
        format!("{} is put into the text of SQL", code.show(*value)),
        "A quote in it breaks the statement, or changes its meaning.",
        fix,
    );
    Some(if is_sure {
        diagnostic.at(Low)
    } else {
        diagnostic.at(High).speculative()
    })
}
