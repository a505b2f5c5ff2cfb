//! An error of Go that nothing looks at.

use super::go;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "dropped-error",
    Finder::ErrorHandling,
    Medium,
    Check::Nodes(&[Kind::Call, Kind::Var, Kind::Assign], check),
)
.languages(&[Go])
.finds(
    "An error that is dropped or overwritten unread: that of `Scan`, `Exec`, `Commit`, \
         `Unmarshal` or `Decode`, or of a function of the repository. It is low if no other \
         caller tests it.",
)
.spares(
    "`_ =`, clean-up in a branch that is failing already, closing and writing, and functions \
         that only return `nil`.",
)
.known_as(&["errcheck", "G104", "ineffassign", "SA4006"]);

/// Code does not expect to handle a failure of a function whose name starts with one of these.
const BEST_EFFORT_VERBS: &[&str] = &[
    "close", "write", "writef", "writeln", "flush", "stop", "shutdown", "rollback", "print",
    "printf", "println", "log", "logf", "cleanup",
];

/// The functions of libraries whose errors matter, each with what follows from dropping one.
const IMPACTS: [(KnownKind, &str); 3] = [
    (
        KnownKind::RowScan,
        "A failure of the database reads as a row of zero values.",
    ),
    (
        KnownKind::DatabaseWrite,
        "A write that fails is taken for done.",
    ),
    (KnownKind::Decoder, "Malformed input reads as zero values."),
];

fn check<'g>(code: &Code<'g>, statement: Node<'g>) -> Option<Diagnostic> {
    if !code.is_statement(statement) {
        return None;
    }
    if statement.is(Kind::Call) {
        dropped(code, statement)
    } else {
        overwritten(code, statement)
    }
}

fn overwritten<'g>(code: &Code<'g>, statement: Node<'g>) -> Option<Diagnostic> {
    let error = go::assigned_error(statement)?.text();
    let next = code.next(statement)?;
    if go::assigned_error(next)?.text() != error || next.value()?.mentions(error) {
        return None;
    }
    let diagnostic = code.report(
        statement,
        format!(
            "The error of {} is overwritten unread",
            code.show_callee(statement.value()?)
        ),
        "If that call fails, the code goes on with its zero values.",
        "Test the error before the next call.",
    );
    Some(diagnostic.see(code.anchor(next)))
}

fn dropped<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let is_cleanup = |outer: Node| {
        outer.is(Kind::Defer)
            || outer.role() == Role::Then && go::tested_error(code.parent(outer)).is_some()
    };
    if starts_with_word(call.called()?, BEST_EFFORT_VERBS) || code.ancestors(call).any(is_cleanup) {
        return None;
    }
    let report = |impact: &str| {
        let title = format!("The error of {} is dropped", code.show_callee(call));
        code.report(
            call,
            title,
            impact,
            "Handle it, or assign it to `_` with a comment that says why.",
        )
    };
    let Some((symbol, function)) = code.target(call) else {
        let (_, impact) = IMPACTS
            .iter()
            .find(|(kind, _)| code.is_spelled_as(*kind, call))?;
        return Some(report(impact));
    };
    if !go::returns_error(function) || always_succeeds(function) {
        return None;
    }
    let is_tested_elsewhere = code
        .repo
        .call_sites(symbol)
        .any(|site| go::assigned_error(site.parent).is_some());
    let diagnostic = report("If it fails, the code goes on as if it had worked.");
    Some(
        diagnostic
            .see(code.repo.anchor(symbol))
            .low_if(!is_tested_elsewhere),
    )
}

fn always_succeeds(function: Node) -> bool {
    let Some(body) = function.get(Role::Body) else {
        return false;
    };
    body.walk_scope()
        .filter(|node| node.is(Kind::Return))
        .all(go::returns_nil_error)
}
