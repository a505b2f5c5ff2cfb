//! A format string that is given more or fewer values than it takes.

use crate::hunt::rules::formats::{is_logging, printf_verbs};
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "format-mismatch",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Call, Kind::Binary], check),
)
.languages(&[Python, Go, Java, Kotlin, Php])
.finds("A format string with more or fewer placeholders than it is given values.")
.spares("Formats with positions, `*` widths or spread arguments.")
.known_as(&["F507", "F524", "govet"]);

struct Arity {
    taken: usize,
    given: usize,
}

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    let arity = if node.is(Kind::Binary) {
        of_operator(code, node)
    } else {
        of_call(code, node)
    };
    let Arity { taken, given } = arity?;
    if taken == given {
        return None;
    }
    let ignores_surplus = !matches!(code.family, Python | Go) || node.called() == Some("format");
    let is_tolerated = taken < given && ignores_surplus;
    let impact = if is_tolerated {
        "The last value is left out of the text."
    } else if code.family == Go {
        "The text comes out with `%!` marks in it."
    } else if is_logging(code, node) {
        "The entry is garbled or lost when it is logged."
    } else {
        "An exception is thrown when this line runs."
    };
    let title = format!(
        "A format takes {} and is given {given}",
        count(taken, "value")
    );
    let diagnostic = code.report(
        node,
        title,
        impact,
        "Make the placeholders and the values agree.",
    );
    Some(diagnostic.low_if(is_tolerated))
}

/// Python's `format % values`.
fn of_operator(code: &Code, operation: Node) -> Option<Arity> {
    if operation.tag() != Tag::Remainder {
        return None;
    }
    let mut operands = operation.children();
    let format = literal_text(operands.next()?)?;
    let values = operands.next()?;
    let given = match values.kind() {
        Kind::Str | Kind::Number => 1,
        _ if values.tag() == Tag::Tuple && !values.has_spread() => values.children().count(),
        // A variable may hold a tuple of any length.
        _ => return None,
    };
    Some(Arity {
        taken: verb_count(code, &format)?,
        given,
    })
}

fn of_call<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Arity> {
    if call.has_spread() {
        return None;
    }
    if code.family == Python && call.called() == Some("format") {
        return of_format_method(call);
    }
    if is_logging(code, call) {
        return of_log_entry(code, call);
    }
    // Most calls have no literal format, and need not be resolved.
    if !call.all(Role::Arg).any(|arg| arg.is(Kind::Str)) {
        return None;
    }
    if code.is_known(KnownKind::Fprintf, call) {
        return of_printf(code, call, 1);
    }
    if !code.is_known(KnownKind::Printf, call) && !code.is_known(KnownKind::Sprintf, call) {
        return None;
    }
    let arity = of_printf(code, call, 0)?;
    // On the JVM a single value may be an array of all the values.
    let may_be_array = is_on_jvm(code) && arity.given == 1 && arity.taken > 0;
    (!may_be_array).then_some(arity)
}

/// `position` is that of the format among the arguments.
fn of_printf(code: &Code, call: Node, position: usize) -> Option<Arity> {
    let format = literal_text(call.arg(position)?)?;
    Some(Arity {
        taken: verb_count(code, &format)?,
        given: call.args().len() - position - 1,
    })
}

/// Python's `"{} of {}".format(…)`, if no placeholder has a name or a position.
fn of_format_method(call: Node) -> Option<Arity> {
    let format = literal_text(call.receiver()?)?
        .replace("{{", "")
        .replace("}}", "");
    let taken = pattern!(r"\{(?:[:!][^{}]*)?\}").find_iter(&format).count();
    let is_plain = taken > 0 && format.matches('{').count() == taken;
    is_plain.then(|| Arity {
        taken,
        given: call.args().len(),
    })
}

/// The file's imports say which kind of logger it has.
fn of_log_entry(code: &Code, call: Node) -> Option<Arity> {
    let given = call.args().len().checked_sub(1)?;
    if code.imports_known(KnownKind::StructuredLogger) {
        return None;
    }
    // With no values, such a logger takes the message as it is.
    if code.imports_known(KnownKind::PrintfLogger) && given > 0 {
        return of_printf(code, call, 0);
    }
    if !code.imports_known(KnownKind::BraceLogger) {
        return None;
    }
    let taken = literal_text(call.arg(0)?)?.matches("{}").count();
    // A single value may be an array, and one value too many may be the exception.
    let may_fit = given == 1 || given == taken + 1;
    (!may_fit).then_some(Arity { taken, given })
}

/// How many values a `printf` format takes, unless it picks them by position or name.
fn verb_count(code: &Code, format: &str) -> Option<usize> {
    let mut taken = 0;
    for verb in printf_verbs().find_iter(format) {
        match verb.as_str() {
            "%%" => {}
            "%n" if is_on_jvm(code) => {}
            verb if verb.ends_with(|c: char| c.is_ascii_alphabetic()) => taken += 1,
            _ => return None,
        }
    }
    Some(taken)
}

fn is_on_jvm(code: &Code) -> bool {
    matches!(code.family, Java | Kotlin)
}

fn literal_text(string: Node) -> Option<String> {
    match string.kind() {
        Kind::Str => Some(string.string()?.into_owned()),
        _ if string.tag() == Tag::Fused => string.children().map(literal_text).collect(),
        _ => None,
    }
}
