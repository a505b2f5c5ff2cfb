//! A value from a request that becomes a command or the name of a file.

use crate::hunt::rules::formats::Interpolation;
use crate::hunt::rules::prelude::*;
use crate::hunt::rules::request::origin;

pub(crate) const RULE: Rule = Rule::bug(
    "request-in-command",
    Finder::Security,
    Critical,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Python, Script, Ruby, Php, Go, Java])
.needing_attacker()
.finds(
    "A candidate: a value from the request that reaches a shell, `eval` or a file path within \
         one function.",
)
.spares("Values that are tested or passed through a function on the way.")
.known_as(&["S602", "S605", "G204", "G304"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let asks_for_shell = call
        .pair("shell")
        .and_then(Syntax::value)
        .is_some_and(Syntax::is_true);
    let (impact, fix) = if asks_for_shell || code.is_spelled_as(KnownKind::Shell, call) {
        (
            "Whoever sends the request can run any command.",
            "Pass it as one argument, with no shell.",
        )
    } else if code.is_spelled_as(KnownKind::FileAccess, call) {
        (
            "Whoever sends the request can name any file.",
            "Resolve the path, and check that it lies in the folder that is meant.",
        )
    } else {
        return None;
    };
    let argument = Interpolation::of(code, code.value_of(call.arg(0)?));
    let read = argument
        .values
        .into_iter()
        .find_map(|value| origin(code, value))?;
    let title = format!(
        "{} from the request reaches {}",
        code.show(read),
        code.show_callee(call)
    );
    let diagnostic = code.report(call, title, impact, fix);
    Some(diagnostic.see(code.anchor(read)).speculative())
}
