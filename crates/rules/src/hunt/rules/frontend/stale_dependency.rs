use std::collections::BTreeSet;

use super::react;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "stale-dependency",
    Finder::Frontend,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds(
    "A state or a prop that a hook's callback reads and its list of dependencies lacks. It is \
         low in an effect, which is often meant to run once.",
)
.spares("Setters, refs, functions, and values from other hooks, which may be stable.")
.known_as(&["exhaustive-deps", "useExhaustiveDependencies"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let hook = call
        .called()
        .filter(|it| among(it, "useCallback useMemo useEffect useLayoutEffect"))?;
    let callback = call.arg(0)?.of(Kind::Lambda)?;
    let listed = call.arg(1)?.of(Kind::List)?;
    let component = code.function(call)?;
    need(!listed.has_spread() && react::is_used(code))?;
    let is_state = |it: Node<'g>| {
        matches!(
            react::hook_of(code, it),
            Some(("useState" | "useReducer", 0))
        )
    };
    let is_prop = |it: Node<'g>| {
        code.declarer(it).is_some_and(|it| it.is(Kind::Param))
            && it.role() != Role::Callee
            && !pattern!(r"^(set|on)[A-Z]|[rR]ef$|^(app|dispatch|api|store)$").is_match(it.text())
    };
    let is_covered = |name: Node<'g>| {
        listed.walk().any(|it| {
            it.is(Kind::Name)
                && (it.text() == name.text()
                    || code.declarer(it).is_some_and(|it| {
                        it.is(Kind::Var) && it.value().is_some_and(|it| it.mentions(name.text()))
                    }))
        })
    };
    let is_missing = |it: &Node<'g>| {
        it.is(Kind::Name)
            && code
                .scope(*it)
                .is_some_and(|scope| scope.id() == component.id())
            && (is_state(*it) || is_prop(*it))
            && !is_covered(*it)
            && !code.within(*it).any(|it| it.is(Kind::Type))
    };
    let missing: BTreeSet<&str> = callback.walk().filter(is_missing).map(Node::text).collect();
    need(!missing.is_empty())?;
    let names = some_of(missing.iter().map(|it| shown(it)), 4);
    let diagnostic = code.report(
        listed,
        format!("The dependencies of {} lack {names}", shown(hook)),
        "After a change, the callback goes on with the old value.",
        "Add what it reads to the list.",
    );
    Some(
        diagnostic
            .see(code.anchor(call))
            .low_if(hook.ends_with("Effect") || !callback.walk().filter(is_missing).any(is_state)),
    )
}
