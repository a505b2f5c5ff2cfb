//! An effect that subscribes to something, and never unsubscribes.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "effect-without-cleanup",
    Finder::Frontend,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds(
    "An effect that starts an interval or listens on `window` or `document`, and returns no \
         clean-up.",
)
.spares("Listeners with `once` or a signal, and components that stop them elsewhere.");

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let effect = call.arg(0)?.of(Kind::Lambda)?;
    if !code.is_spelled_as(KnownKind::EffectHook, call) {
        return None;
    }
    let mut statements = effect.get(Role::Body)?.walk_scope();
    let start = statements
        .find(|node| node.is(Kind::Call) && code.is_spelled_as(KnownKind::Subscription, *node))?;
    let ends_itself = start
        .arg(2)
        .is_some_and(|options| options.pair("once").or(options.pair("signal")).is_some());
    // `() => setInterval(…)` returns the handle, which is no clean-up.
    let returns_cleanup = effect.results().iter().any(|result| !result.holds(start));
    if ends_itself
        || returns_cleanup
        || code.mentions_known(KnownKind::Unsubscription, code.function(call)?)
    {
        return None;
    }
    Some(code.report(
        start,
        format!(
            "An effect calls {}, and never undoes it",
            code.show_callee(start)
        ),
        "It outlives the component, and each run of the effect adds one more.",
        "Return a function that stops it.",
    ))
}
