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

fn overwritten<'g>(code: &Code<'g>, statement: Node<'g>) -> Option<Diagnostic> {
    let error = go::assigned(statement)?;
    let next = code
        .next(statement)
        .filter(|_| code.is_statement(statement))?;
    need(go::assigned(next)?.text() == error.text() && !next.value()?.mentions(error.text()))?;
    let title = format!(
        "The error of {} is overwritten unread",
        code.show_callee(statement.value()?)
    );
    Some(
        code.report(
            statement,
            title,
            "If that call fails, the code goes on with its zero values.",
            "Test the error before the next call.",
        )
        .see(code.anchor(next)),
    )
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    if !call.is(Kind::Call) {
        return overwritten(code, call);
    }
    let name = call.called().filter(|it| {
        code.is_statement(call)
            && !pattern!(r"^(?i-u:close|write|flush|stop|shutdown|rollback|print|log|cleanup)")
                .is_match(it)
    })?;
    need(!code.above(call).any(|it| {
        it.is(Kind::Defer) || it.role() == Role::Then && go::tested(code.parent(it)).is_some()
    }))?;
    let title = format!("The error of {} is dropped", code.show_callee(call));
    let fix = "Handle it, or assign it to `_` with a comment that says why.";
    if let Some((symbol, function)) = code.target(call) {
        let fails = |it: Node| {
            it.is(Kind::Return) && !it.children().last().is_some_and(|it| it.is(Kind::Null))
        };
        need(
            go::may_fail(function)
                && function
                    .get(Role::Body)
                    .is_none_or(|it| it.own().any(fails)),
        )?;
        let is_tested = code
            .repo
            .sites(symbol)
            .iter()
            .any(|(_, _, above)| go::assigned(*above).is_some());
        return Some(
            code.report(
                call,
                title,
                "If it fails, the code goes on as if it had worked.",
                fix,
            )
            .see(code.repo.anchor(symbol))
            .low_if(!is_tested),
        );
    }
    let receiver = call.receiver()?;
    let impact = match (name, receiver.called().or(receiver.last_name())?) {
        ("Scan", "QueryRow" | "QueryRowContext" | "rows" | "row") => {
            "A failure of the database reads as a row of zero values."
        }
        ("Exec" | "ExecContext" | "Commit", "db" | "tx" | "DB") => {
            "A write that fails is taken for done."
        }
        ("Unmarshal", "json" | "xml" | "yaml") | ("Decode", "NewDecoder") => {
            "Malformed input reads as zero values."
        }
        _ => return None,
    };
    Some(code.report(call, title, impact, fix))
}
