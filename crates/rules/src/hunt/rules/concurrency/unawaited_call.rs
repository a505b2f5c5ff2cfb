use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unawaited-call",
    Finder::Async,
    High,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Script, Python])
.finds(
    "A call of an async function whose promise is tested, indexed, iterated or sent as if it \
         were the value, and a Python coroutine that is dropped. A bare call in JavaScript is a \
         candidate.",
)
.spares("Promises that are awaited, returned, chained or passed on, and decorated functions.")
.known_as(&[
    "no-floating-promises",
    "no-misused-promises",
    "unused-coroutine",
    "RUF006",
]);

/// The async function of the repository that `call` runs.
pub(super) fn async_target<'g>(code: &Code<'g>, call: Node<'g>) -> Option<(Symbol, Node<'g>)> {
    code.target(call).filter(|(symbol, it)| {
        it.has(Flags::ASYNC)
            && it.get(Role::Decorator).is_none()
            && !it.own().any(|it| it.is(Kind::Yield))
            && code.repo.is_final(*symbol)
    })
}

/// How the promise `node` is taken for its value, if it is.
fn misuse<'g>(code: &Code<'g>, node: Node<'g>) -> Option<&'static str> {
    let parent = code.parent(node);
    Some(match (parent.kind(), node.role()) {
        (_, Role::Cond) => "tested, and is always true",
        (Kind::Unary, _) if parent.tag() == Tag::Not => "tested, and is always true",
        (Kind::Binary, _)
            if matches!(parent.tag(), Tag::And | Tag::Or) && parent.role() == Role::Cond =>
        {
            "tested, and is always true"
        }
        (Kind::Index, Role::Receiver) => "indexed",
        (Kind::Member, Role::Receiver)
            if !among(
                parent.name()?,
                "then catch finally close send throw __await__",
            ) && parent.role() != Role::Target =>
        {
            "asked for a member of its value"
        }
        (Kind::Loop, Role::Value) | (Kind::Spread, _) => "iterated",
        (Kind::Template, _) if !code.parent(parent).is(Kind::Call) => "put into a string",
        (Kind::Var, Role::Value)
            if parent
                .get(Role::Target)
                .is_some_and(|it| it.is(Kind::Map) || it.is(Kind::List)) =>
        {
            "destructured"
        }
        (Kind::Call, Role::Arg)
            if among(
                parent.callee(),
                "res.json res.send JSON.stringify Response.json NextResponse.json json.dumps jsonify JSONResponse",
            ) =>
        {
            "sent as data"
        }
        _ => return None,
    })
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let parent = code.parent(call);
    need(!matches!(parent.kind(), Kind::Await | Kind::Return) && !code.is_embedded())?;
    let (symbol, function) = async_target(code, call)?;
    let callee = code.show_callee(call);
    let defined = code.repo.anchor(symbol);
    if code.is_statement(call) {
        need(
            code.family == Python
                || code.function(call)?.has(Flags::ASYNC)
                    && !function.own().any(|it| it.is(Kind::Catch)),
        )?;
        let impact = if code.family == Python {
            "The coroutine is made and never runs."
        } else {
            "The code goes on before it is done, and its failure is an unhandled rejection."
        };
        let diagnostic = code
            .report(
                call,
                format!("{callee} is not awaited"),
                impact,
                "Await it, or hand it to something that does.",
            )
            .see(defined);
        return Some(if code.family == Python {
            diagnostic
        } else {
            diagnostic.at(Medium).speculative()
        });
    }
    let through_variable = || {
        let name = parent
            .of(Kind::Var)?
            .binding()
            .filter(|it| !code.is_reassigned(*it))?;
        code.uses(name)
            .map(|it| misuse(code, it))
            .collect::<Option<Vec<_>>>()?
            .first()
            .copied()
    };
    let how = misuse(code, call).or_else(through_variable)?;
    Some(
        code.report(
            call,
            format!("The result of {callee} is used without `await`"),
            format!("What it gives is not yet the value. It is {how}."),
            "Await the call.",
        )
        .see(defined),
    )
}
