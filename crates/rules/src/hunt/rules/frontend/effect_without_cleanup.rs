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
    let effect = call.arg(0)?.of(Kind::Lambda).filter(|_| {
        call.called()
            .is_some_and(|it| among(it, "useEffect useLayoutEffect"))
    })?;
    let starts = |it: &Node| {
        among(
            it.callee(),
            "setInterval window.setInterval window.addEventListener document.addEventListener",
        )
    };
    let start = effect.get(Role::Body)?.own().find(starts).filter(|it| {
        it.arg(2)
            .is_none_or(|it| it.pair("once").or(it.pair("signal")).is_none())
    })?;
    need(
        effect.results().iter().all(|it| it.holds(start))
            && !pattern!(r"clearInterval|removeEventListener")
                .is_match(code.function(call)?.text()),
    )?;
    let impact = "It outlives the component, and each run of the effect adds one more.";
    Some(code.report(
        start,
        format!(
            "An effect calls {}, and never undoes it",
            code.show_callee(start)
        ),
        impact,
        "Return a function that stops it.",
    ))
}
