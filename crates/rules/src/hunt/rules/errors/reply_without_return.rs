//! A handler that refuses a request, and then carries on as if it had not.

use std::ops::Range;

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

const FAILURE_STATUSES: Range<i64> = 400..600;
/// The name of a project's helper that refuses a request ends with one of these,
const REFUSAL_ENDINGS: &[&str] = &["error", "err", "redirect"];
/// or it has one of these statuses in it.
const REFUSAL_STATUSES: &[&[&str]] = &[
    &["not", "found"],
    &["notfound"],
    &["bad", "request"],
    &["forbidden"],
    &["unauthorized"],
    &["unauthorised"],
];
/// What Express and Rails let a handler ask to learn whether it has replied.
const REPLIED_TESTS: &[&str] = &["headersSent", "performed?"];

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let branch = branch_ended_by(code, call)?;
    if !is_refusal(code, call) {
        return None;
    }
    let next = code.next(branch)?;
    let only_leaves = code.leaves(next) && !next.walk().any(Syntax::is_call);
    let asks_whether_replied = next
        .walk()
        .filter_map(Syntax::last_name)
        .any(|name| REPLIED_TESTS.contains(&name));
    if only_leaves || asks_whether_replied || is_other_half(code, branch, next) {
        return None;
    }
    // A handler of Go has nothing left to do after its reply. Elsewhere, work may follow a reply on
    // purpose, so only a second reply shows the fault.
    if code.family != Go && !code.following(branch).any(|later| replies(code, later)) {
        return None;
    }
    let impact = match code.family {
        Ruby => "The action goes on, and its second reply raises `DoubleRenderError`.",
        _ => {
            "The client is told of a failure, and the handler still does the rest of its work and replies again."
        }
    };
    let title = format!("The handler carries on after {}", code.show_callee(call));
    let diagnostic = code.report(call, title, impact, "Return after the reply.");
    Some(diagnostic.see(code.anchor(next)))
}

/// The `if` with no `else` whose last statement is `call`.
fn branch_ended_by<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Node<'g>> {
    let parent = code.parent(call);
    let then = if parent.is(Kind::Block) && code.next(call).is_none() {
        parent
    } else {
        call
    };
    let branch = code.parent(then).of(Kind::If)?;
    let is_guard = then.role() == Role::Then && branch.get(Role::Else).is_none();
    (is_guard && code.parent(branch).is(Kind::Block)).then_some(branch)
}

/// Whether `next` is a last `if` on the same variable, and so stands for an `else`.
fn is_other_half<'g>(code: &Code<'g>, branch: Node<'g>, next: Node<'g>) -> bool {
    let (Some(test), Some(next_test)) = (branch.get(Role::Cond), next.get(Role::Cond)) else {
        return false;
    };
    next.is(Kind::If)
        && code.next(next).is_none()
        && next_test
            .walk()
            .any(|part| part.is(Kind::Name) && test.mentions(part.text()))
}

fn is_refusal<'g>(code: &Code<'g>, call: Node<'g>) -> bool {
    // Views and components have a `render` of their own, which sends nothing.
    if code.family == Ruby && !code.unit.path.ends_with("controller.rb") {
        return false;
    }
    if code.is_spelled_as(KnownKind::Refusal, call) || is_next(code, call) && call.arg(0).is_some()
    {
        return true;
    }
    match code.target(call) {
        Some((_, function)) => is_refusing_helper(code, function),
        None => {
            code.is_spelled_as(KnownKind::ReplySender, call)
                && status_of(code, call).is_some_and(|status| is_failure(code, status))
        }
    }
}

/// Whether `call` hands the request to the next middleware. Its argument is an error.
fn is_next(code: &Code, call: Node) -> bool {
    code.family == Script && call.callee() == "next"
}

fn is_refusing_helper(code: &Code, function: Node) -> bool {
    let name = function.name().unwrap_or_default();
    let name_words = words(name);
    let names_status =
        |status: &&[&str]| name_words.windows(status.len()).any(|run| run == *status);
    let is_named_so =
        ends_with_word(name, REFUSAL_ENDINGS) || REFUSAL_STATUSES.iter().any(names_status);
    let takes_writer = function
        .all(Role::Param)
        .any(|param| code.mentions_known(KnownKind::ReplyWriter, param));
    // One that has a result only builds or tests something, and one that panics ends the handler.
    is_named_so
        && takes_writer
        && function.get(Role::Type).is_none()
        && !function.walk_scope().any(|node| node.is(Kind::Throw))
}

/// The status in `res.status(400).json(…)` or in `c.JSON(400, …)`.
fn status_of<'g>(code: &Code<'g>, reply: Node<'g>) -> Option<Node<'g>> {
    match reply
        .links()
        .find(|link| link.is(Kind::Call) && code.is_spelled_as(KnownKind::StatusSetter, *link))
    {
        Some(setter) => setter.arg(0),
        None if reply.args().len() > 1 => reply.arg(0),
        None => None,
    }
}

fn is_failure(code: &Code, status: Node) -> bool {
    match status.integer() {
        Some(number) => FAILURE_STATUSES.contains(&number),
        None => code.is_spelled_as(KnownKind::FailureStatus, status),
    }
}

fn replies(code: &Code, statement: Node) -> bool {
    let is_reply = |call: Node| {
        call.is(Kind::Call)
            && (code.is_spelled_as(KnownKind::Refusal, call)
                || code.is_spelled_as(KnownKind::ReplySender, call)
                || is_next(code, call))
    };
    // Actions of Rails often choose among replies by conditions that exclude each other.
    if code.family == Ruby {
        is_reply(statement)
    } else {
        statement.walk().any(is_reply)
    }
}
