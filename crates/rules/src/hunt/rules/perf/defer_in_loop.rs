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
    let around = code.within(defer).find(|it| it.is(Kind::Loop))?;
    let call = defer.walk().find(|it| {
        it.called()
            .is_some_and(|it| among(it, "Close Unlock RUnlock Rollback"))
    })?;
    need(
        !code
            .following(defer)
            .any(|it| it.leaves() && !it.is(Kind::Continue))
            && !around.value().is_some_and(|it| it.is(Kind::Record)),
    )?;
    let resource = call.root();
    let is_kept = |it: Node<'g>| {
        code.parent(it).called() == Some("append")
            || matches!(code.parent(it).kind(), Kind::Assign | Kind::Pair)
                && it.role() == Role::Value
    };
    need(
        code.declarer(resource)
            .is_some_and(|it| it.is(Kind::Var) && around.holds(it))
            && !code.uses(resource).any(is_kept)
            || call.called()?.ends_with("lock")
                && !around
                    .all(Role::Target)
                    .any(|it| it.text() == resource.text()),
    )?;
    let impact =
        "It runs only when the function ends, so every round's resource is held until then.";
    Some(code.report(
        defer,
        format!("{} is deferred inside a loop", code.show(call)),
        impact,
        "Release it at the end of the round, or move the round into a function.",
    ))
}
