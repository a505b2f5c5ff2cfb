use super::format_mismatch::is_logging;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "literal-placeholder",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Str], check),
)
.languages(&[Python, Script, Ruby, CSharp])
.finds(
    "A message whose placeholder names a local variable, in a string that does not \
         interpolate: a missing `f` or `$`, or the wrong quotes.",
)
.spares("Strings that are stored or passed on, since they may be formatted later.")
.known_as(&[
    "RUF027",
    "no-template-curly-in-string",
    "InterpolationCheck",
]);

fn check<'g>(code: &Code<'g>, string: Node<'g>) -> Option<Diagnostic> {
    let (form, fix) = match code.family {
        Python => (
            pattern!(r"(?:^|[^{$%])\{([A-Za-z_]\w*)[\w.\[\]()]*(?:[!:][^{}]*)?\}"),
            "Give the string the prefix `f`.",
        ),
        Script => (pattern!(r"\$\{([A-Za-z_]\w*)[\w.]*\}"), "Use backticks."),
        Ruby => (pattern!(r"#\{([a-z_]\w*)[\w.]*\}"), "Use double quotes."),
        _ => (
            pattern!(r"(?:^|[^{])\{([a-z_]\w*)[\w.]*\}"),
            "Give the string the prefix `$`.",
        ),
    };
    need(
        string.text().contains('{')
            && !string.text().starts_with(['`', '$'])
            && !(code.family == Ruby && string.text().starts_with('"')),
    )?;
    let whole = Some(code.parent(string))
        .filter(|it| it.is(Kind::Template) && code.family == Python)
        .unwrap_or(string);
    let call = code.parent(whole);
    let function = code.function(string)?;
    let is_message = call.is(Kind::Throw)
        || whole.role() == Role::Arg
            && (code.parent(call).is(Kind::Throw) && call.arg(0)?.id() == whole.id()
                || call.all(Role::Arg).count() == 1
                    && (is_logging(call)
                        || among(
                            call.callee(),
                            "print puts console.log console.error console.warn Console.WriteLine",
                        )));
    need(
        is_message
            && (code.family != CSharp || !is_logging(call))
            && !(call.all(Role::Arg).count() > 1 && code.family != Python),
    )?;
    need(!call.pairs().any(|it| {
        it.key()
            .is_some_and(|key| key == "params" || string.text().contains(&format!("{{{key}")))
    }))?;
    let name = form.captures(string.text())?.get(1)?.as_str();
    need(
        function
            .walk()
            .any(|it| it.is(Kind::Binding) && it.text() == name && it.id() < string.id()),
    )?;
    let title = format!("The placeholder for {} is never filled in", shown(name));
    Some(code.report(
        string,
        title,
        "The message shows the braces, and the value that it was to give is lost.",
        fix,
    ))
}
