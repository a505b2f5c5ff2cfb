//! A call that is made only for its result, whose result nothing takes.

use coderec_facts::Unit;

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "dropped-result",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Python, Script, Go, Php, Java, CSharp, Kotlin, Ruby])
.finds(
    "A call whose only effect is its result, as a statement: a function of the repository \
         that changes nothing, a string method, a query filter, or a reply that is built and not \
         returned.",
)
.spares(
    "Calls inside `try` or `with`, which may be there to raise, and functions that can be \
         overridden.",
)
.known_as(&[
    "B018",
    "SA4017",
    "unusedresult",
    "CheckReturnValue",
    "ResultOfMethodCallIgnored",
]);

/// How many calls deep a function is searched for effects.
const MAX_CALL_DEPTH: u8 = 2;
/// The last word of what Django projects call a query.
const QUERY_WORDS: &[&str] = &["objects", "qs", "queryset"];

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    if call.called().is_none() || !code.is_statement(call) || code.is_embedded() {
        return None;
    }
    let declaration = match code.target(call) {
        Some((symbol, function)) if is_pure(code.repo, symbol, function, MAX_CALL_DEPTH) => {
            Some(code.repo.anchor(symbol))
        }
        Some(_) => return None,
        None if code.is_known(KnownKind::Reply, call) => return Some(dropped_reply(code, call)),
        None if is_pure_library_call(code, call) => None,
        None => return None,
    };
    // Here the call may be made to see whether it raises.
    if code
        .ancestors_in_function(call)
        .any(|outer| outer.is(Kind::With) || code.is_try_body(outer))
    {
        return None;
    }
    let callee = code.show_callee(call);
    let diagnostic = code.report(
        call,
        format!("The result of {callee} is dropped"),
        format!(
            "{callee} changes nothing itself, so the code goes on as if the line were not there."
        ),
        "Assign the result, or return it.",
    );
    Some(diagnostic.related(declaration))
}

fn dropped_reply(code: &Code, call: Node) -> Diagnostic {
    let diagnostic = code.report(
        call,
        format!(
            "The reply of {} is built and not returned",
            code.show_callee(call)
        ),
        "The client never gets this reply: the handler goes on, and sends another or none.",
        "Return it.",
    );
    diagnostic.at(High)
}

fn is_pure_library_call<'g>(code: &Code<'g>, call: Node<'g>) -> bool {
    let is_query_step = code.is_spelled_as(KnownKind::QueryStep, call)
        && call
            .receiver()
            .and_then(Syntax::last_name)
            .is_some_and(|query| ends_with_word(query, QUERY_WORDS));
    let is_pure =
        is_query_step || is_string_method(code, call) || code.is_known(KnownKind::Pure, call);
    // A closure that it is given may have effects.
    is_pure && !call.walk().any(Syntax::is_function)
}

/// The type of the receiver is not known, so the method must be one that only a string has.
fn is_string_method(code: &Code, call: Node) -> bool {
    if call.receiver().is_none() || !code.is_spelled_as(KnownKind::StringMethod, call) {
        return false;
    }
    let name = call.called().unwrap_or_default();
    // Outside Python, `trim(size)` is the method of a buffer or a cache.
    let fits_string = code.family == Python || call.args().is_empty() || name.ends_with("string");
    fits_string && code.repo.named(name).is_empty()
}

/// Whether a function of the repository computes a result, and changes nothing.
fn is_pure(repo: &Repo, symbol: Symbol, function: Node, depth: u8) -> bool {
    let (Some(unit), Some(body)) = (repo.unit(symbol.file), function.get(Role::Body)) else {
        return false;
    };
    // A stub gives a literal, and a step of a fluent interface gives its receiver.
    let computes =
        |result: &Node| !result.is_literal() && !result.is(Kind::This) && result.text() != "self";
    function.results().iter().any(computes)
        && !function.is_decorated()
        && repo.is_final(symbol)
        && body.walk().all(|node| is_harmless(repo, unit, node, depth))
}

/// Whether `node` itself has no effect. Its children are asked on their own.
fn is_harmless(repo: &Repo, unit: &Unit, node: Node, depth: u8) -> bool {
    match node.kind() {
        Kind::Call => match repo.facts.calls.callee(unit.id, node.id()) {
            Some(callee) => {
                depth > 0
                    && repo.node(callee).is_some_and(|inner| {
                        inner.is_function() && is_pure(repo, callee, inner, depth - 1)
                    })
            }
            None => [KnownKind::Harmless, KnownKind::StringMethod]
                .iter()
                .any(|kind| repo.known.is_spelling(*kind, unit.family, node)),
        },
        Kind::Assign
        | Kind::Throw
        | Kind::Assert
        | Kind::Await
        | Kind::Yield
        | Kind::New
        | Kind::Import
        | Kind::Outer
        | Kind::With
        | Kind::Try
        | Kind::Opaque
        | Kind::Spawn
        | Kind::Defer
        | Kind::Macro
        | Kind::Element => false,
        // `++` and `delete` are among the operators that have no tag of their own.
        Kind::Unary => !matches!(node.tag(), Tag::Operator | Tag::Receive),
        Kind::Member => node.role() != Role::Target,
        // In Ruby a bare name may be a call, and `<<` appends.
        Kind::Name if unit.family == Ruby => unit.body.scopes.get(node.id()).is_some(),
        Kind::Binary if unit.family == Ruby => node.tag() != Tag::Operator,
        _ => true,
    }
}
