use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unused-local",
    Finder::Semantic,
    Low,
    Check::Nodes(&[Kind::Var], check),
)
.languages(&[Python, Script, Ruby, Php, Java, CSharp, Kotlin])
.finds("A local variable that is assigned and never read.")
.spares(
    "Names that start with `_`, patterns, resources, and functions that read their variables \
         by name.",
)
.known_as(&[
    "F841",
    "no-unused-vars",
    "unused-variable",
    "UselessAssignment",
    "unused",
]);

/// Whether a function reaches its variables without naming them in code.
pub(crate) fn is_reflective(function: Node) -> bool {
    pattern!(r"\b(locals|vars|compact|get_defined_vars|func_get_args|func_get_arg|eval)\(|\b(binding|arguments|include|require|require_once)\b")
        .is_match(function.text())
}

fn check<'g>(code: &Code<'g>, variable: Node<'g>) -> Option<Diagnostic> {
    let name = variable
        .binding()
        .filter(|_| variable.value().is_some() && code.is_statement(variable))?;
    let function = code
        .above(variable)
        .find(|it| it.is_function() || it.is(Kind::Class))
        .filter(|it| it.is_function())?;
    need(
        code.declarer(name)?.id() == variable.id()
            && function.holds(code.scope(name)?)
            && code.uses(name).all(|it| it.is(Kind::Binding)),
    )?;
    let word = name.text().trim_start_matches('$');
    need(
        !word.starts_with('_')
            && !pattern!(r"(?i-u)unused|ignore|dummy").is_match(word)
            && !is_reflective(function),
    )?;
    need(
        occurrences(function.text(), word) == code.uses(name).count() + 1
            && !variable.text().contains("using "),
    )?;
    need(!pattern!(r"^(try|using|await using)\b").is_match(code.parent(variable).text()))?;
    let impact =
        "Either the line is left over, or the code after it uses another value than was meant.";
    Some(code.report(
        variable,
        format!("{} is assigned and never read", code.show(name)),
        impact,
        "Use it, or drop the assignment.",
    ))
}
