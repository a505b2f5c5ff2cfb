use super::react;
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
    let setter = call
        .get(Role::Callee)?
        .of(Kind::Name)
        .filter(|it| react::hook_of(code, *it) == Some(("useState", 1)))?;
    let component = code.function(call).filter(|it| {
        code.scope(setter)
            .is_some_and(|scope| scope.id() == it.id())
    })?;
    need(!code.within(call).any(|it| {
        matches!(
            it.kind(),
            Kind::If | Kind::Binary | Kind::Switch | Kind::Loop | Kind::Catch
        )
    }))?;
    need(
        code.parent(call).is(Kind::Pair)
            || !component
                .own()
                .any(|it| it.is(Kind::Return) && it.id() < call.id()),
    )?;
    let impact = "Each render asks for another, until React gives up with \"Too many re-renders\".";
    Some(code.report(
        call,
        format!("{} is called on every render", code.show(setter)),
        impact,
        "Call it in an effect, or pass a function that calls it.",
    ))
}
