//! An interval that code which runs many times starts, and nothing can stop.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "lost-interval",
    Finder::Async,
    Low,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds("`setInterval` in a method or a handler, with its handle dropped.")
.spares("Intervals that are started once, at the top of a file or by a start-up function.");

/// A method whose name starts with one of these runs once.
const STARTUP_VERBS: &[&str] = &[
    "start",
    "startup",
    "init",
    "initialize",
    "initialise",
    "setup",
    "run",
    "main",
    "boot",
    "bootstrap",
];
/// An event with one of these words in its name fires once for a page.
const LOAD_EVENT_WORDS: &[&str] = &["load", "loaded", "unload", "beforeunload"];

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    if !matches!(call.callee(), "setInterval" | "window.setInterval") || !code.is_statement(call) {
        return None;
    }
    let function = code.function(call)?;
    let registration = code.parent(function);
    let is_handler = registration.called() == Some("addEventListener")
        && !has_word(registration.arg(0)?.text(), LOAD_EVENT_WORDS);
    let is_method = code.class(call).is_some()
        && !starts_with_word(function.name().unwrap_or_default(), STARTUP_VERBS);
    if !is_handler && !is_method {
        return None;
    }
    Some(code.report(
        call,
        "The handle of an interval is dropped",
        "Nothing can stop it, and each run of this code starts one more.",
        "Keep the handle, and pass it to `clearInterval`.",
    ))
}
