//! An exception that is built, and never thrown.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unraised-exception",
    Finder::ErrorHandling,
    High,
    Check::Nodes(&[Kind::Call, Kind::New], check),
)
.languages(&[Python, Script, Java, CSharp, Php])
.finds(
    "An exception that is built and dropped, or that a Python function returns although it \
         raises that type elsewhere.",
)
.spares("Functions that build an exception for their caller to raise.")
.known_as(&["no-new", "PLW0133", "pointless-exception-statement"]);

/// The name of an exception ends with one of these.
const EXCEPTION_WORDS: &[&str] = &["error", "exception", "denied"];

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let name = call.called()?;
    let is_dropped = code.is_statement(call) && !code.is_embedded();
    if !is_dropped && !code.parent(call).is(Kind::Return) || !is_exception(code, name) {
        return None;
    }
    if code.family != Python {
        return (is_dropped && call.is(Kind::New)).then(|| dropped(code, call, name, "throw"));
    }
    // Python builds an object by a plain call, which may be that of a function.
    if code
        .target(call)
        .is_some_and(|(_, function)| function.tag() != Tag::Constructor)
    {
        return None;
    }
    if is_dropped {
        Some(dropped(code, call, name, "raise"))
    } else {
        returned(code, call, name)
    }
}

fn is_exception(code: &Code, name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && (ends_with_word(name, EXCEPTION_WORDS) || code.is_known_name(KnownKind::Exception, name))
}

fn dropped(code: &Code, call: Node, name: &str, keyword: &str) -> Diagnostic {
    code.report(
        call,
        format!("{} is built and dropped", shown(name)),
        "The code goes on as if nothing were wrong.",
        format!("Put `{keyword}` before it."),
    )
}

/// An exception that a function returns in this one place, and raises elsewhere.
fn returned<'g>(code: &Code<'g>, call: Node<'g>, name: &str) -> Option<Diagnostic> {
    let function = code.function(call)?;
    let raised = function
        .walk_scope()
        .find(|node| node.is(Kind::Throw) && node.value().and_then(Syntax::called) == Some(name))?;
    let is_declared_result = function
        .get(Role::Type)
        .is_some_and(|result| has_word(result.text(), EXCEPTION_WORDS));
    let returns = function
        .results()
        .into_iter()
        .filter(|result| result.called() == Some(name));
    if is_declared_result || returns.count() != 1 {
        return None;
    }
    let diagnostic = code.report(
        code.parent(call),
        format!("{} is returned, and not raised", shown(name)),
        "The caller takes the exception for a result.",
        "Write `raise` in place of `return`.",
    );
    Some(diagnostic.see(code.anchor(raised)))
}
