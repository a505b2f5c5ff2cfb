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

/// How many values a format in the style of `printf` takes, unless it picks them by position or
/// name.
fn verbs(format: &str, family: Family) -> Option<usize> {
    let all = pattern!(r"%[-+ #0,]*[0-9]*(?:\.[0-9]*)?(?s:.)?")
        .find_iter(format)
        .map(|it| it.as_str());
    let taking: Vec<&str> = all
        .filter(|it| *it != "%%" && !(*it == "%n" && matches!(family, Java | Kotlin)))
        .collect();
    taking
        .iter()
        .all(|it| it.ends_with(|c: char| c.is_ascii_alphabetic()))
        .then_some(taking.len())
}

fn text_of(format: Node) -> Option<String> {
    match format.kind() {
        Kind::Str => Some(format.string()?.into_owned()),
        _ if format.tag() == Tag::Fused => format.children().map(text_of).collect(),
        _ => None,
    }
}

/// Whether a call writes to a log.
pub(super) fn is_logging(call: Node) -> bool {
    call.called()
        .is_some_and(|it| among(it, "trace debug info warning warn error exception critical"))
        && call
            .receiver()
            .and_then(Syntax::last_name)
            .is_some_and(|it| pattern!(r"(?i-u)(^|_)log(ger|ging)?$").is_match(it))
}

/// How many values a format takes, and how many it gets.
fn counts<'g>(code: &Code<'g>, node: Node<'g>) -> Option<(usize, usize)> {
    if node.is(Kind::Binary) {
        need(code.family == Python && node.tag() == Tag::Remainder)?;
        let format = node.children().next()?;
        let values = node.children().nth(1)?;
        need(
            values.tag() == Tag::Tuple && !values.has_spread()
                || matches!(values.kind(), Kind::Str | Kind::Number),
        )?;
        return Some((
            verbs(&text_of(format)?, Python)?,
            values
                .children()
                .count()
                .max(usize::from(values.is_literal())),
        ));
    }
    let name = node.called().filter(|_| !node.has_spread())?;
    let args = node.args();
    let printed = |at: usize| {
        Some((
            verbs(&text_of(*args.get(at)?)?, code.family)?,
            args.len() - at - 1,
        ))
    };
    match code.family {
        Python if name == "format" => {
            let format = text_of(node.receiver()?)?
                .replace("{{", "")
                .replace("}}", "");
            let taken = pattern!(r"\{(?:[:!][^{}]*)?\}").find_iter(&format).count();
            (taken > 0 && format.matches('{').count() == taken).then_some((taken, args.len()))
        }
        Python
            if is_logging(node)
                && args.len() > 1
                && code.text().contains("import logging")
                && !code.text().contains("structlog") =>
        {
            printed(0)
        }
        Go if name.ends_with('f') => {
            let counted = printed(usize::from(name == "Fprintf"))?;
            among(
                &code.outside(node)?,
                "fmt.Printf fmt.Sprintf fmt.Errorf fmt.Fprintf log.Printf log.Fatalf log.Panicf",
            )
            .then_some(counted)
        }
        // The last argument may be an array, or a throwable.
        Java | Kotlin if node.callee() == "String.format" => {
            printed(0).filter(|(taken, given)| *given != 1 || *taken == 0)
        }
        Java if is_logging(node) && code.text().contains("slf4j") => Some((
            text_of(*args.first()?)?.matches("{}").count(),
            args.len() - 1,
        ))
        .filter(|(taken, given)| taken > given && *given != 1 || taken + 1 < *given),
        Php if among(node.callee(), "sprintf printf") => printed(0),
        _ => None,
    }
}

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    let (taken, given) = counts(code, node).filter(|(taken, given)| taken != given)?;
    let is_lenient = taken < given
        && (code.family != Python && code.family != Go || node.called() == Some("format"));
    let impact = match code.family {
        _ if is_lenient => "The last value is left out of the text.",
        Go => "The text comes out with `%!` marks in it.",
        _ if is_logging(node) => "The entry is garbled or lost when it is logged.",
        _ => "An exception is thrown when this line runs.",
    };
    let title = format!(
        "A format takes {} and is given {given}",
        count(taken, "value")
    );
    Some(
        code.report(
            node,
            title,
            impact,
            "Make the placeholders and the values agree.",
        )
        .low_if(is_lenient),
    )
}
