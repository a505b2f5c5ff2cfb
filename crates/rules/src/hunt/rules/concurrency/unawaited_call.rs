//! A promise or a coroutine that is dropped, or taken for its value.

use super::{async_target, catches_errors};
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unawaited-call",
    Finder::Async,
    High,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script, Python])
.finds(
    "A call of an async function whose promise is tested, indexed, iterated or sent as if it \
         were the value, and a Python coroutine that is dropped. A bare call in JavaScript is a \
         candidate.",
)
.spares("Promises that are awaited, returned, chained or passed on, and decorated functions.")
.known_as(&[
    "no-floating-promises",
    "no-misused-promises",
    "unused-coroutine",
    "RUF006",
]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    if matches!(code.parent(call).kind(), Kind::Await | Kind::Return) || code.is_embedded() {
        return None;
    }
    let (symbol, function) = async_target(code, call)?;
    let diagnostic = if code.is_statement(call) {
        dropped(code, call, function)
    } else {
        misused(code, call)
    }?;
    Some(diagnostic.see(code.repo.anchor(symbol)))
}

fn dropped<'g>(code: &Code<'g>, call: Node<'g>, function: Node<'g>) -> Option<Diagnostic> {
    let report = |impact: &str| {
        let title = format!("{} is not awaited", code.show_callee(call));
        code.report(
            call,
            title,
            impact,
            "Await it, or hand it to something that does.",
        )
    };
    if code.family == Python {
        return Some(report("The coroutine is made and never runs."));
    }
    // A promise runs all the same. That is often meant if the caller cannot wait for it, or if it
    // handles its own errors.
    if !code.function(call)?.has(Flags::ASYNC) || catches_errors(function) {
        return None;
    }
    let diagnostic =
        report("The code goes on before it is done, and its failure is an unhandled rejection.");
    Some(diagnostic.at(Medium).speculative())
}

fn misused<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let how = misuse(code, call).or_else(|| misuse_of_variable(code, code.parent(call)))?;
    Some(code.report(
        call,
        format!(
            "The result of {} is used without `await`",
            code.show_callee(call)
        ),
        format!("What it gives is not yet the value. It is {how}."),
        "Await the call.",
    ))
}

/// The first misuse of a variable that holds a promise, if all of its uses are such.
fn misuse_of_variable<'g>(code: &Code<'g>, variable: Node<'g>) -> Option<&'static str> {
    let name = variable.of(Kind::Var)?.binding()?;
    if code.is_reassigned(name) {
        return None;
    }
    let misuses: Option<Vec<&str>> = code.uses(name).map(|used| misuse(code, used)).collect();
    misuses?.first().copied()
}

/// How `promise` is taken for its value, if it is.
fn misuse<'g>(code: &Code<'g>, promise: Node<'g>) -> Option<&'static str> {
    let parent = code.parent(promise);
    let is_in_test = matches!(parent.tag(), Tag::And | Tag::Or) && parent.role() == Role::Cond;
    if promise.role() == Role::Cond || parent.tag() == Tag::Not || is_in_test {
        return Some("tested, and is always true");
    }
    match (parent.kind(), promise.role()) {
        (Kind::Index, Role::Receiver) => Some("indexed"),
        (Kind::Member, Role::Receiver)
            if parent.role() != Role::Target
                && !code.is_known_name(KnownKind::PromiseMember, parent.name()?) =>
        {
            Some("asked for a member of its value")
        }
        (Kind::Loop, Role::Value) | (Kind::Spread, _) => Some("iterated"),
        // The tag of a template may await what it is given.
        (Kind::Template, _) if !code.parent(parent).is(Kind::Call) => Some("put into a string"),
        (Kind::Var, Role::Value)
            if matches!(parent.get(Role::Target)?.kind(), Kind::Map | Kind::List) =>
        {
            Some("destructured")
        }
        (Kind::Call, Role::Arg) if code.is_spelled_as(KnownKind::Serializer, parent) => {
            Some("sent as data")
        }
        _ => None,
    }
}
