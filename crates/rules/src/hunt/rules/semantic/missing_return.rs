use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "missing-return",
    Finder::Semantic,
    High,
    Check::Nodes(&[Kind::Function], check),
)
.languages(&[Python, Script, Php])
.finds(
    "A function that ends with a call and drops its value, although a caller uses the \
         function's result, or although it only wraps the getter that it overrides.",
)
.spares("Functions that return a value anywhere, generators, and those that can be overridden.")
.known_as(&["assignment-from-no-return", "func-returns-value"]);

fn gives_nothing(function: Node) -> bool {
    function.results().is_empty() && !function.own().any(|it| it.is(Kind::Yield))
}

/// The statement that a block ends with, looking into `try`.
fn last_of(block: Node<'_>) -> Option<Node<'_>> {
    let last = block.statements().pop()?;
    if last.is(Kind::Try) {
        last_of(last.get(Role::Body)?)
    } else {
        Some(last)
    }
}

fn check<'g>(code: &Code<'g>, function: Node<'g>) -> Option<Diagnostic> {
    let name = function.name()?;
    let body = function.get(Role::Body)?.of(Kind::Block)?;
    let last = last_of(body)?
        .of(Kind::Call)
        .filter(|it| code.is_statement(*it) && !it.leaves())?;
    need(
        function.tag() != Tag::Constructor
            && !function.has(Flags::ASYNC)
            && gives_nothing(function),
    )?;
    let title = format!(
        "{} drops the value of {}, and returns nothing",
        shown(name),
        code.show_callee(last)
    );
    let overrides = last.called() == Some(name)
        && last.receiver().is_some_and(|base| {
            base.is(Kind::Super)
                || code
                    .class(function)
                    .is_some_and(|class| class.all(Role::Base).any(|it| it.text() == base.text()))
        });
    if overrides
        && body.statements().len() == 1
        && pattern!(r"^(get|parse|to|serialize|resolve|format)(_|[A-Z]|$)").is_match(name)
    {
        return Some(code.report(
            last,
            title,
            "Whoever calls the override gets nothing, where the base gives a value.",
            "Return the call's value.",
        ));
    }
    let symbol = code
        .symbol(function)
        .filter(|it| code.repo.is_final(*it) && function.get(Role::Decorator).is_none())?;
    need(!gives_nothing(code.target(last)?.1))?;
    let is_used = |(_, call, above): &(_, Node, Node)| match above.kind() {
        Kind::Var | Kind::Assign | Kind::Pair | Kind::Loop => call.role() == Role::Value,
        Kind::Member | Kind::Index => call.role() == Role::Receiver,
        _ => matches!(call.role(), Role::Arg | Role::Cond),
    };
    let (unit, call, _) = code.repo.sites(symbol).into_iter().find(is_used)?;
    let at = Anchor::line(&unit.path, unit.line(call.span()));
    Some(
        code.report(
            last,
            title,
            format!("{} uses the result, and gets null.", shown(&at.to_string())),
            "Return the call's value.",
        )
        .see(at),
    )
}
