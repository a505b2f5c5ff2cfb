//! Two values that are each in the place of the other.

use super::labels::{Labelled, is_reversible};
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "crossed-names",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Pair, Kind::Assign, Kind::Call], check),
)
.finds(
    "Two entries that each take the other's value, or two arguments that each have the \
         other's parameter's name.",
)
.spares(
    "Pairs that are often exchanged on purpose, such as `from` and `to` or `width` and \
         `height`, and a function that calls itself.",
)
.known_as(&["arguments-out-of-order"]);

/// A longer value is a computation, and no longer a copy of one member.
const MAX_VALUE_NODES: usize = 16;
/// Arguments are compared in pairs, so their number is bounded.
const MAX_ARGUMENTS: usize = 15;

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    if node.is(Kind::Call) {
        crossed_arguments(code, node)
    } else {
        crossed_entries(code, node)
    }
}

fn crossed_entries<'g>(code: &Code<'g>, first: Node<'g>) -> Option<Diagnostic> {
    let second = code.next(first)?.of(first.kind())?;
    let a = Labelled::of(first)?;
    let b = Labelled::of(second)?;
    let reads = |value: Node, name: &str| {
        value
            .walk()
            .take(MAX_VALUE_NODES)
            .any(|part| part.is(Kind::Member) && part.name() == Some(name))
    };
    let takes_other = |entry: Labelled, other: Labelled| {
        reads(entry.value, other.label) && !reads(entry.value, entry.label)
    };
    if !takes_other(a, b) || !takes_other(b, a) || is_reversible(a.label) {
        return None;
    }
    let diagnostic = code.report(
        first,
        format!(
            "{} and {} take each other's value",
            shown(a.label),
            shown(b.label)
        ),
        "Whoever reads one of the two gets the other.",
        "Exchange the two values.",
    );
    Some(diagnostic.see(code.anchor(second)))
}

fn crossed_arguments<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let args = call.args();
    if !(2..=MAX_ARGUMENTS).contains(&args.len()) || call.has_spread() {
        return None;
    }
    let (symbol, function) = code.target(call)?;
    // A function that calls itself exchanges its arguments to handle the mirrored case.
    let is_recursive = code.function(call).and_then(Node::name) == call.called();
    if is_recursive || function.is_decorated() || !code.repo.is_final(symbol) {
        return None;
    }
    let params: Vec<Option<&str>> = function
        .all(Role::Param)
        .map(|param| param.binding().map(Node::text))
        .collect();
    let is_named_like = |arg: usize, param: usize| match (args[arg].last_name(), params.get(param))
    {
        (Some(arg), Some(Some(param))) => is_same_name(arg, param) && !is_reversible(arg),
        _ => false,
    };
    let mut positions = (0..args.len()).flat_map(|a| (a + 1..args.len()).map(move |b| (a, b)));
    let (a, b) = positions
        .find(|&(a, b)| is_named_like(a, b) && is_named_like(b, a) && !is_named_like(a, a))?;
    let diagnostic = code.report(
        args[a],
        format!(
            "{} and {} are passed in each other's place",
            code.show(args[a]),
            code.show(args[b])
        ),
        format!("{} takes each for the other.", code.show_callee(call)),
        "Exchange the two arguments.",
    );
    Some(diagnostic.see(code.repo.anchor(symbol)))
}

/// Whether two names differ at most in their style, as `userId` and `$user_id` do.
fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .map(|c| c.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}
