//! A hook whose callback reads a value that its list of dependencies lacks.

use std::collections::BTreeSet;

use super::react::{self, StatePart};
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

/// Props that start with these words are functions, as `setOpen` and `onClose` are.
const CALLBACK_PREFIXES: &[&str] = &["set", "on"];
/// Props of these names hold one object for the whole life of an application.
const STABLE_PROPS: &[&str] = &["app", "dispatch", "api", "store"];

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let callback = call.arg(0)?.of(Kind::Lambda)?;
    let dependencies = call.arg(1)?.of(Kind::List)?;
    let is_effect = code.is_spelled_as(KnownKind::EffectHook, call);
    let is_hook = is_effect || code.is_spelled_as(KnownKind::MemoHook, call);
    if !is_hook || dependencies.has_spread() || !react::is_used(code) {
        return None;
    }
    let component = code.function(call)?;
    let is_state = |name: Node<'g>| react::state_part(code, name) == Some(StatePart::Value);
    let missing: Vec<Node> = callback
        .walk()
        .filter(|node| {
            node.is(Kind::Name) && code.scope(*node).map(Node::id) == Some(component.id())
        })
        .filter(|name| is_state(*name) || is_changing_prop(code, *name))
        .filter(|name| !is_covered(code, dependencies, name.text()))
        .filter(|name| {
            !code
                .ancestors_in_function(*name)
                .any(|outer| outer.is(Kind::Type))
        })
        .collect();
    if missing.is_empty() {
        return None;
    }
    let names: BTreeSet<&str> = missing.iter().map(|name| name.text()).collect();
    let diagnostic = code.report(
        dependencies,
        format!(
            "The dependencies of {} lack {}",
            shown(call.called()?),
            some_of(names.into_iter().map(shown), 4)
        ),
        "After a change, the callback goes on with the old value.",
        "Add what it reads to the list.",
    );
    // An effect is often meant to run once, and a prop often never changes.
    let lacks_state = missing.into_iter().any(is_state);
    Some(
        diagnostic
            .see(code.anchor(call))
            .low_if(is_effect || !lacks_state),
    )
}

fn is_changing_prop(code: &Code, name: Node) -> bool {
    let prop = name.text();
    let is_function = name.role() == Role::Callee || starts_with_word(prop, CALLBACK_PREFIXES);
    let is_stable = ends_with_word(prop, &["ref"]) || STABLE_PROPS.contains(&prop);
    code.is_declared_by(name, Kind::Param) && !is_function && !is_stable
}

/// Whether the list has `name`, or a variable that is computed from it.
fn is_covered(code: &Code, dependencies: Node, name: &str) -> bool {
    dependencies
        .walk()
        .filter(|node| node.is(Kind::Name))
        .any(|listed| {
            let initializer = code
                .declarer(listed)
                .and_then(|declarer| declarer.of(Kind::Var)?.value());
            listed.text() == name || initializer.is_some_and(|value| value.mentions(name))
        })
}
