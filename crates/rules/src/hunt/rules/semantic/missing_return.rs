//! A function that ends with a call whose value it was meant to return.

use crate::code::CallSite;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "missing-return",
    Finder::Semantic,
    High,
    Check::Nodes(&[Kind::Function], check),
)
.languages(&[Python, Script, Php])
.finds(
    "A function that ends with a call and drops its value, although a caller uses the \
         function's result, or although it only wraps the getter that it overrides.",
)
.spares("Functions that return a value anywhere, generators, and those that can be overridden.")
.known_as(&["assignment-from-no-return", "func-returns-value"]);

/// The name of a method that is called for its value starts with one of these.
const GETTER_VERBS: &[&str] = &["get", "parse", "to", "serialize", "resolve", "format"];

fn check<'g>(code: &Code<'g>, function: Node<'g>) -> Option<Diagnostic> {
    let name = function.name()?;
    let body = function.get(Role::Body)?.of(Kind::Block)?;
    let last = last_statement(body)?.of(Kind::Call)?;
    if !code.is_statement(last) || function.tag() == Tag::Constructor || function.has(Flags::ASYNC)
    {
        return None;
    }
    if gives_value(function) || code.leaves(last) {
        return None;
    }
    let report = |impact: String| {
        let title = format!(
            "{} drops the value of {}, and returns nothing",
            shown(name),
            code.show_callee(last)
        );
        code.report(last, title, impact, "Return the call's value.")
    };
    let only_wraps_base = body.statements().len() == 1 && calls_overridden(code, function, last);
    if only_wraps_base && starts_with_word(name, GETTER_VERBS) {
        return Some(report(
            "Whoever calls the override gets nothing, where the base gives a value.".to_owned(),
        ));
    }

    let (_, callee) = code.target(last)?;
    let symbol = code.symbol(function)?;
    if !gives_value(callee) || function.is_decorated() || !code.repo.is_final(symbol) {
        return None;
    }
    let site = code.repo.call_sites(symbol).find(uses_result)?;
    let caller = Anchor::line(&site.unit.path, site.unit.line(site.call.span()));
    Some(
        report(format!(
            "{} uses the result, and gets null.",
            shown(&caller.to_string())
        ))
        .see(caller),
    )
}

fn gives_value(function: Node) -> bool {
    !function.results().is_empty() || function.walk_scope().any(|node| node.is(Kind::Yield))
}

/// The statement that a block ends with, looking into `try`.
fn last_statement(block: Node<'_>) -> Option<Node<'_>> {
    let last = block.statements().pop()?;
    if last.is(Kind::Try) {
        last_statement(last.get(Role::Body)?)
    } else {
        Some(last)
    }
}

/// Whether `call` is to the method of a base that `method` overrides.
fn calls_overridden<'g>(code: &Code<'g>, method: Node<'g>, call: Node<'g>) -> bool {
    let is_base = |receiver: Node| {
        receiver.is(Kind::Super)
            || code.class(method).is_some_and(|class| {
                class
                    .all(Role::Base)
                    .any(|base| base.text() == receiver.text())
            })
    };
    call.called() == method.name() && call.receiver().is_some_and(is_base)
}

fn uses_result(site: &CallSite) -> bool {
    let role = site.call.role();
    match site.parent.kind() {
        Kind::Var | Kind::Assign | Kind::Pair | Kind::Loop => role == Role::Value,
        Kind::Member | Kind::Index => role == Role::Receiver,
        _ => matches!(role, Role::Arg | Role::Cond),
    }
}
