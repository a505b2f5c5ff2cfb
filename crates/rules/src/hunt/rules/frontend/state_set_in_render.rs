//! A component that sets its own state each time it renders.

use super::react::{self, StatePart};
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "state-set-in-render",
    Finder::Frontend,
    High,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script])
.finds(
    "A state setter that is called on every render: in the component's body, or as \
         `onClick={setOpen(true)}`.",
)
.spares("Calls under a condition.");

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let setter = call.get(Role::Callee)?.of(Kind::Name)?;
    if react::state_part(code, setter)? != StatePart::Setter {
        return None;
    }
    let component = code.function(call)?;
    if code.scope(setter)?.id() != component.id() {
        return None;
    }
    let is_conditional = code.ancestors_in_function(call).any(|outer| {
        matches!(
            outer.kind(),
            Kind::If | Kind::Binary | Kind::Switch | Kind::Loop | Kind::Catch
        )
    });
    // An earlier `return` is a condition too. An attribute is wrong either way, as it was meant to
    // be a function.
    let may_return_first = component
        .walk_scope()
        .any(|node| node.is(Kind::Return) && node.id() < call.id());
    if is_conditional || may_return_first && !code.parent(call).is(Kind::Pair) {
        return None;
    }
    Some(code.report(
        call,
        format!("{} is called on every render", code.show(setter)),
        "Each render asks for another, until React gives up with \"Too many re-renders\".",
        "Call it in an effect, or pass a function that calls it.",
    ))
}
