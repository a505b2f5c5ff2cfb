//! A file, a response or rows that some path of a function leaves open.

use super::go;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unclosed-resource",
    Finder::ErrorHandling,
    Medium,
    Check::Nodes(&[Kind::Call, Kind::New], check),
)
.languages(&[Go, Python, Java])
.finds(
    "A response body, a file, a connection or rows that are never closed, or that a `return` \
         leaves open. It is low where the runtime closes them soon.",
)
.spares(
    "Resources that are returned, stored or handed to other code, and those in `with` or `try \
         (…)`.",
)
.known_as(&[
    "bodyclose",
    "sqlclosecheck",
    "SIM115",
    "consider-using-with",
    "resource",
]);

#[derive(Clone, Copy, PartialEq)]
enum Resource {
    File,
    Rows,
    Response,
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let statement = code.parent(call);
    let variable = assigned_variable(statement);
    let resource = opened_by(code, call, variable)?;
    let (impact, fix) = advice(code, resource);
    let never_closed = || {
        code.report(
            call,
            format!("What {} opens is never closed", code.show_callee(call)),
            impact,
            fix,
        )
    };
    // Python closes a file soon after the last reference to it is gone.
    let is_collected = code.family == Python;

    let Some(variable) = variable else {
        let is_used_once = matches!(
            code.call_on(call)?.called()?,
            "read" | "readlines" | "write"
        );
        return (is_collected && is_used_once).then(|| never_closed().at(Low));
    };
    let function = code.function(call)?;
    if !code.is_statement(statement)
        || code.is_managed_resource(statement)
        || !is_owned_by(code, variable, function)
    {
        return None;
    }
    let mut uses = code
        .uses(variable)
        .filter(|used| used.role() != Role::Target);
    let Some(release) = uses.find(|used| may_close(code, *used)) else {
        if resource == Resource::Rows && is_read_to_end(code, statement) {
            return None;
        }
        return Some(never_closed().low_if(is_collected || function.name() == Some("main")));
    };

    // Only Go shows by its errors which returns come after the resource was opened.
    if code.family != Go {
        return None;
    }
    let exit = return_before(code, statement, release)?;
    let diagnostic = code.report(
        exit,
        format!("This return leaves {} open", code.show(variable)),
        impact,
        fix,
    );
    Some(diagnostic.see(code.anchor(call)))
}

fn assigned_variable(statement: Node<'_>) -> Option<Node<'_>> {
    if !matches!(statement.kind(), Kind::Var | Kind::Assign) {
        return None;
    }
    statement
        .get(Role::Target)
        .filter(|target| matches!(target.kind(), Kind::Binding | Kind::Name))
}

fn opened_by<'g>(code: &Code<'g>, call: Node<'g>, variable: Option<Node<'g>>) -> Option<Resource> {
    if code.is_known(KnownKind::FileOpener, call) && code.target(call).is_none() {
        return Some(Resource::File);
    }
    // `Query` and `Get` are common names, so the use of the result has to bear them out.
    let variable = variable?;
    let has_member = |member: &str| {
        code.uses(variable)
            .any(|used| code.parent(used).name() == Some(member))
    };
    let resource = if code.is_spelled_as(KnownKind::RowsOpener, call) && has_member("Next") {
        Resource::Rows
    } else if code.is_spelled_as(KnownKind::ResponseOpener, call)
        && (has_member("Body") || has_member("StatusCode"))
        && code.imports("net/http")
    {
        Resource::Response
    } else {
        return None;
    };
    code.target(call).is_none().then_some(resource)
}

/// The impact and the fix.
fn advice(code: &Code, resource: Resource) -> (&'static str, &'static str) {
    let leak = match resource {
        Resource::File => "Each run keeps a descriptor, until the process has none left.",
        Resource::Rows | Resource::Response => {
            "Its connection does not return to the pool, so each run leaks one."
        }
    };
    match code.family {
        Python => (
            "It stays open until it is collected, and what was written may not be flushed till then.",
            "Open it in a `with` block.",
        ),
        Go => (leak, "Defer `Close` as soon as the error is tested."),
        _ => (leak, "Open it in `try (…)`."),
    }
}

/// Whether `variable` is a local of `function`, and neither a parameter nor a named result.
fn is_owned_by<'g>(code: &Code<'g>, variable: Node<'g>, function: Node<'g>) -> bool {
    let Some(declarer) = code.declarer(variable) else {
        return false;
    };
    let is_result = function
        .get(Role::Type)
        .is_some_and(|results| results.holds(declarer));
    code.is_local_to(variable, function) && declarer.role() != Role::Param && !is_result
}

/// Whether this use of the variable closes the resource, or gives it to code that may.
fn may_close<'g>(code: &Code<'g>, used: Node<'g>) -> bool {
    let mut holder = code.parent(used);
    // The stream of a response is its body.
    if holder.is(Kind::Member) && holder.name() == Some("Body") {
        holder = code.parent(holder);
    }
    // A limit leaves the stream to whatever takes the limited one.
    if holder.called() == Some("LimitReader") {
        return !code.is_spelled_as(KnownKind::StreamReader, code.parent(holder));
    }
    match holder.kind() {
        Kind::Member => code.is_spelled_as(KnownKind::Closer, holder),
        Kind::Call => !code.is_spelled_as(KnownKind::StreamReader, holder),
        Kind::Binary | Kind::Loop => false,
        _ => true,
    }
}

/// Rows close themselves after the last one, if no loop after `statement` stops early.
fn is_read_to_end<'g>(code: &Code<'g>, statement: Node<'g>) -> bool {
    let loops = code
        .following(statement)
        .filter(|later| later.is(Kind::Loop));
    !loops
        .flat_map(Syntax::walk_scope)
        .any(|node| matches!(node.kind(), Kind::Return | Kind::Break))
}

/// A `return` that comes after the tests of the error from `opening`, and before `release`.
fn return_before<'g>(code: &Code<'g>, opening: Node<'g>, release: Node<'g>) -> Option<Node<'g>> {
    let error = go::assigned_error(opening)?.text();
    let tests_error = |statement: &Node| {
        statement.is(Kind::If)
            && statement
                .get(Role::Cond)
                .is_some_and(|test| test.mentions(error))
    };
    code.following(opening)
        .skip_while(|statement| !statement.mentions(error))
        .skip_while(tests_error)
        .take_while(|statement| statement.after() <= release.id())
        // Where the resource is nil, there is nothing to close.
        .filter(|statement| !go::compares_with_nil(*statement, Tag::Equal))
        .flat_map(Syntax::walk_scope)
        .find(|node| node.is(Kind::Return))
}
