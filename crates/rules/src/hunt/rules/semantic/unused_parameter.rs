//! A parameter that its function ignores, although nothing dictates the signature.

use coderec_semantic::Via;

use super::{forwards_arguments, reads_variables_by_name};
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unused-parameter",
    Finder::Structure,
    Low,
    Check::Nodes(&[Kind::Function], check),
)
.languages(&[Python, Script, Ruby, Php, Java, CSharp, Kotlin, Go])
.finds(
    "A parameter that callers pass and the function never reads. It is a candidate where no \
         caller is seen.",
)
.spares("Overrides, callbacks, decorated functions, stubs, and names that start with `_`.")
.known_as(&[
    "ARG001",
    "ARG002",
    "unused-argument",
    "no-unused-vars",
    "unparam",
    "unused",
    "UnusedMethodArgument",
]);

/// Handlers are given these whether they need them or not.
const CONVENTIONAL_NAMES: &[&str] = &[
    "this", "request", "req", "res", "r", "w", "ctx", "context", "info", "sender", "event", "args",
];

fn check<'g>(code: &Code<'g>, function: Node<'g>) -> Option<Diagnostic> {
    let name = function.name()?;
    let body = function.get(Role::Body)?;
    if function.is_decorated() || is_stub(body) {
        return None;
    }
    let unread: Vec<Node> = function
        .all(Role::Param)
        .filter_map(|param| unread_binding(code, function, param))
        .collect();
    let first = *unread.first()?;
    if reads_variables_by_name(code, body) || body.walk().any(forwards_arguments) {
        return None;
    }
    let symbol = code.symbol(function)?;
    if is_signature_imposed(code, symbol, function, name) {
        return None;
    }
    let names = some_of(unread.iter().map(|binding| code.show(*binding)), 4);
    let diagnostic = code.report(
        first,
        format!("{} ignores {names}", shown(name)),
        format!("Whatever a caller passes for {names} has no effect."),
        "Use it, or take it out of the signature and the calls.",
    );
    let has_caller = code.repo.uses(symbol).iter().any(|call| !call.is_auxiliary);
    Some(diagnostic.speculative_if(!has_caller))
}

fn is_stub(body: Node) -> bool {
    let does_work = body
        .walk_scope()
        .any(|node| node.is_call() || matches!(node.kind(), Kind::Assign | Kind::Binary));
    !does_work
        || body
            .statements()
            .first()
            .is_none_or(|first| first.is(Kind::Throw))
}

fn unread_binding<'g>(code: &Code<'g>, function: Node<'g>, param: Node<'g>) -> Option<Node<'g>> {
    // A promoted parameter sets a field, and `yield` calls Ruby's `&block` without naming it.
    if param.tag() == Tag::Variadic
        || param.has(Flags::PUBLIC)
        || param.is_decorated()
        || param.text().starts_with('&')
    {
        return None;
    }
    let binding = param.binding()?;
    let word = binding.text().trim_start_matches('$');
    if code.uses(binding).next().is_some()
        || word.starts_with('_')
        || CONVENTIONAL_NAMES.contains(&word)
    {
        return None;
    }
    // A string, or syntax that is not lowered, may read it.
    (occurrences(function.text(), word) == 1).then_some(binding)
}

/// Whether a base, a namesake, the language or code that takes the function as a value decides
/// its parameters.
fn is_signature_imposed<'g>(
    code: &Code<'g>,
    symbol: Symbol,
    function: Node<'g>,
    name: &str,
) -> bool {
    let is_static_overload = function.has(Flags::STATIC) && code.family.has_overloads();
    let has_namesake = !is_static_overload && code.repo.functions(name, code.family).count() != 1;
    let is_passed_on = code
        .repo
        .uses(symbol)
        .iter()
        .any(|call| call.via != Via::Binding);
    // Ruby's modules are lowered as interfaces, but no class has to override their methods.
    let is_in_hierarchy = code.class(function).is_some_and(|class| {
        class.get(Role::Base).is_some() || class.tag() == Tag::Interface && code.family != Ruby
    });
    let may_override =
        function.has(Flags::PUBLIC) && is_in_hierarchy || function.text().starts_with("override");
    let is_handler = function
        .all(Role::Param)
        .any(|param| code.mentions_known(KnownKind::ReplyWriter, param));
    has_namesake || is_passed_on || may_override || is_handler || name.starts_with("__")
}
