//! A copied line whose name was changed, and whose value was not.

use super::labels::Labelled;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "repeated-value",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Pair, Kind::Assign, Kind::Var, Kind::Call], check),
)
.finds(
    "In a run of lines that each take a different value, two neighbours with different names \
         and the same value.",
)
.spares(
    "Runs in which names and values do not go together, and pairs such as `created` and \
         `updated` that start out equal.",
);

/// With fewer arguments, two equal calls are too likely to be meant.
const MIN_ARGUMENTS: usize = 3;
/// How many calls, or how many entries named after their values, show a pattern.
const MIN_CALLS: usize = 4;
const MIN_NAMED_ENTRIES: usize = 3;
/// A function with one of these words in its name gives something new each time.
const GENERATOR_WORDS: &[&str] = &[
    "rand",
    "random",
    "randint",
    "randrange",
    "randn",
    "new",
    "create",
    "make",
    "next",
    "read",
    "use",
    "alloc",
    "allocate",
];
/// A field with one of these words starts out as a copy of its neighbour.
const DERIVED_WORDS: &[&str] = &[
    "updated", "modified", "last", "initial", "original", "old", "previous", "default", "base",
    "display",
];

fn check<'g>(code: &Code<'g>, first: Node<'g>) -> Option<Diagnostic> {
    let second = code.next(first)?.of(first.kind())?;
    let severity = if repeats_call(code, first, second) {
        Medium
    } else if repeats_member(code, first, second) {
        Low
    } else {
        return None;
    };
    let name_of = |entry: Node<'g>| match Labelled::of(entry) {
        Some(labelled) => Some(shown(labelled.label)),
        None => Some(code.show(entry.get(Role::Target)?)),
    };
    let diagnostic = code.report(
        second,
        format!("{} repeats the value of {}", name_of(second)?, name_of(first)?),
        "Each line around it has a value of its own, so the one that belongs here is likely missing.",
        "Correct the copied line.",
    );
    Some(diagnostic.see(code.anchor(first)).at(severity))
}

/// Whether one function is called with other arguments for each variable, but for these two.
fn repeats_call<'g>(code: &Code<'g>, first: Node<'g>, second: Node<'g>) -> bool {
    let initializer = |variable: Node<'g>| variable.of(Kind::Var)?.value()?.of(Kind::Call);
    let (Some(call), Some(again)) = (initializer(first), initializer(second)) else {
        return false;
    };
    let target = |variable: Node<'g>| variable.get(Role::Target).map(Node::text);
    if !call.is_same(again) || target(first) == target(second) {
        return false;
    }
    let args = call.args();
    if args.len() < MIN_ARGUMENTS
        || args.iter().any(|arg| arg.has_effect())
        || has_word(call.callee(), GENERATOR_WORDS)
    {
        return false;
    }
    let statements = code.parent(first).children();
    let run: Vec<Node> = statements
        .filter_map(initializer)
        .filter(|other| other.callee() == call.callee())
        .collect();
    let has_twin = |call: &&Node| {
        run.iter()
            .any(|other| other.id() != call.id() && other.is_same(**call))
    };
    run.len() >= MIN_CALLS && run.iter().filter(has_twin).count() == 2
}

/// Whether each entry takes the member that it is named after, but `second` takes that of `first`.
fn repeats_member<'g>(code: &Code<'g>, first: Node<'g>, second: Node<'g>) -> bool {
    let (Some(original), Some(copy)) = (Labelled::of(first), Labelled::of(second)) else {
        return false;
    };
    if !original.value.is_same(copy.value)
        || !original.is_named_after_value()
        || copy.is_named_after_value()
    {
        return false;
    }
    if changed_word(original.label, copy.label)
        .is_none_or(|word| DERIVED_WORDS.contains(&word.as_str()))
    {
        return false;
    }
    let is_from_same_object = |peer: &Labelled| {
        peer.object()
            .zip(original.object())
            .is_some_and(|(a, b)| a.is_same(b))
    };
    let peers = code
        .parent(first)
        .children()
        .filter_map(Labelled::of)
        .filter(is_from_same_object);
    let (named, others): (Vec<_>, Vec<_>) = peers.partition(|peer| peer.is_named_after_value());
    named.len() >= MIN_NAMED_ENTRIES && others.len() * 2 <= named.len()
}

/// The word of `copy`, if it differs from `original` in one of several words.
fn changed_word(original: &str, copy: &str) -> Option<String> {
    let original = words(original);
    let copy = words(copy);
    if original.len() != copy.len() || original.len() < 2 {
        return None;
    }
    let mut changes = original
        .into_iter()
        .zip(copy)
        .filter(|(old, new)| old != new);
    let (_, word) = changes.next()?;
    changes.next().is_none().then_some(word)
}
