use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "reply-without-return",
    Finder::ErrorHandling,
    High,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Go, Script, Ruby])
.finds("An error reply or a redirect at the end of a branch, after which the handler carries on.")
.spares("Branches after which nothing runs, and helpers that panic.");

fn is_refusal<'g>(code: &Code<'g>, call: Node<'g>) -> Option<()> {
    let name = call.called()?;
    let has_failing_status = || {
        pattern!(
            r"^(?:[45][0-9][0-9]|http\.Status(?:Bad|Not[FAI]|Unauth|Forbid|Internal|Conflict|Unproc|TooMany|Service|Method))"
        )
    };
    match code.family {
        Go if call.callee().starts_with("http.") => need(among(name, "Error NotFound Redirect")),
        Go if name.starts_with("AbortWith") => Some(()),
        Go => match code.target(call) {
            Some((_, function)) => need(
                pattern!(
                    r"(?i-u)error$|err$|notfound|badrequest|forbidden|unauthori[sz]ed|redirect$"
                )
                .is_match(name)
                    && function
                        .all(Role::Param)
                        .any(|it| it.text().contains("ResponseWriter"))
                    && function.get(Role::Type).is_none()
                    && !function.own().any(|it| it.is(Kind::Throw)),
            ),
            None => need(
                among(name, "JSON String")
                    && has_failing_status().is_match(call.arg(0)?.text())
                    && call.args().len() > 1,
            ),
        },
        Script => {
            let status = call
                .walk()
                .find(|it| {
                    it.called()
                        .is_some_and(|it| among(it, "status sendStatus code"))
                })
                .and_then(|it| it.arg(0));
            let sends = among(name, "json send end sendStatus render")
                && status.is_some_and(|it| has_failing_status().is_match(it.text()));
            need(
                among(call.root().text(), "res response reply") && (sends || name == "redirect")
                    || call.callee() == "next" && call.arg(0).is_some(),
            )
        }
        _ => need(
            call.receiver().is_none()
                && among(name, "redirect_to redirect_back head render")
                && code.unit.path.ends_with("controller.rb"),
        ),
    }
}

/// Whether `statement` replies whenever it runs.
fn replies(statement: Node, family: Family) -> bool {
    match family {
        Ruby => {
            statement.is(Kind::Call)
                && among(statement.callee(), "redirect_to redirect_back head render")
        }
        _ => statement.walk().any(|it| {
            it.is(Kind::Call)
                && (it.callee() == "next"
                    || among(it.root().text(), "res response reply")
                        && it.called().is_some_and(|it| {
                            among(it, "json send end sendStatus render redirect")
                        }))
        }),
    }
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let then = Some(code.parent(call))
        .filter(|it| it.is(Kind::Block) && code.next(call).is_none())
        .unwrap_or(call);
    let branch = code.parent(then).of(Kind::If).filter(|it| {
        then.role() == Role::Then
            && it.get(Role::Else).is_none()
            && code.parent(*it).is(Kind::Block)
    })?;
    is_refusal(code, call)?;
    let next = code
        .next(branch)
        .filter(|it| !it.leaves() || it.walk().any(Syntax::is_call))?;
    let test = branch.get(Role::Cond)?;
    // The next branch may be the other half of the test.
    let is_complement = |it: Node<'g>| {
        it.is(Kind::If)
            && code.next(it).is_none()
            && it.get(Role::Cond).is_some_and(|it| {
                it.walk()
                    .any(|it| it.is(Kind::Name) && test.mentions(it.text()))
            })
    };
    need(
        !is_complement(next)
            && !next.text().contains("performed?")
            && !next.text().contains("headersSent"),
    )?;
    need(code.family == Go || code.following(branch).any(|it| replies(it, code.family)))?;
    let impact = match code.family {
        Ruby => "The action goes on, and its second reply raises `DoubleRenderError`.",
        _ => {
            "The client is told of a failure, and the handler still does the rest of its work and replies again."
        }
    };
    Some(
        code.report(
            call,
            format!("The handler carries on after {}", code.show_callee(call)),
            impact,
            "Return after the reply.",
        )
        .see(code.anchor(next)),
    )
}
