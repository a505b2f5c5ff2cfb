//! A release that is deferred in a loop, and so waits for the function's end.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "defer-in-loop",
    Finder::Perf,
    Medium,
    Check::Nodes(&[Kind::Defer], check),
)
.languages(&[Go])
.finds("A `Close`, an `Unlock` or a `Rollback` that is deferred inside a loop.")
.spares("A round that leaves the loop, and a resource that is kept for use after it.")
.known_as(&["deferInLoop", "SA5003", "defer"]);

fn check<'g>(code: &Code<'g>, defer: Node<'g>) -> Option<Diagnostic> {
    let around = code
        .ancestors_in_function(defer)
        .find(|outer| outer.is(Kind::Loop))?;
    let release = defer
        .walk()
        .find(|node| node.is(Kind::Call) && code.is_spelled_as(KnownKind::Release, *node))?;
    let is_last_round = code
        .following(defer)
        .any(|later| code.leaves(later) && !later.is(Kind::Continue));
    let is_over_literal = around.value().is_some_and(|items| items.is(Kind::Record));
    if is_last_round || is_over_literal {
        return None;
    }
    let resource = release.root();
    let is_opened_each_round = code
        .declarer(resource)
        .is_some_and(|declarer| declarer.is(Kind::Var) && around.holds(declarer));
    let piles_up = is_opened_each_round && !code.uses(resource).any(|used| is_stored(code, used));
    // A loop may lock each of its items on purpose, but it must not lock one mutex again.
    let is_item = around
        .all(Role::Target)
        .any(|item| item.text() == resource.text());
    let locks_again = ends_with_word(release.called()?, &["unlock"]) && !is_item;
    if !piles_up && !locks_again {
        return None;
    }
    Some(code.report(
        defer,
        format!("{} is deferred inside a loop", code.show(release)),
        "It runs only when the function ends, so every round's resource is held until then.",
        "Release it at the end of the round, or move the round into a function.",
    ))
}

/// Whether this use keeps the resource for after the loop.
fn is_stored(code: &Code, used: Node) -> bool {
    let parent = code.parent(used);
    parent.called() == Some("append")
        || matches!(parent.kind(), Kind::Assign | Kind::Pair) && used.role() == Role::Value
}
