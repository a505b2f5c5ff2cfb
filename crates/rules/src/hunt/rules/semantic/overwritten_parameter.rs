use super::unused_local::is_reflective;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "overwritten-parameter",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Param], check),
)
.languages(&[Python, Script, Ruby, Php, Java, CSharp, Go])
.finds("A parameter that is given a new value on every path before anything reads it.")
.spares("Parameters that are passed by reference, and those that no caller passes.")
.known_as(&["SA4009", "no-param-reassign"]);

fn check<'g>(code: &Code<'g>, param: Node<'g>) -> Option<Diagnostic> {
    let name = param.binding()?;
    let function = code
        .parent(param)
        .of(Kind::Function)
        .filter(|_| param.role() == Role::Param)?;
    let first = code
        .uses(name)
        .next()
        .filter(|it| it.role() == Role::Target)?;
    let assignment = code.parent(first);
    need(
        code.parent(assignment).id() == function.get(Role::Body)?.id()
            && assignment.value().is_some()
            && !name.text().starts_with('_'),
    )?;
    need(
        assignment.is(Kind::Assign) && assignment.tag() == Tag::None
            || assignment.is(Kind::Var) && !assignment.text().contains("||="),
    )?;
    need(
        !pattern!(r"&|^(out|ref)\b").is_match(param.text())
            && !is_reflective(function)
            && !param.has(Flags::PUBLIC)
            && param.tag() != Tag::Variadic,
    )?;
    let before = &code.text()
        [function.get(Role::Body)?.span().start as usize..assignment.span().end as usize];
    need(code.family != Ruby || occurrences(before, "super") == 0)?;
    need(!function.walk().any(|it| {
        it.is(Kind::Return) && it.id() < first.id() && it.value().is_none() && code.family == Go
    }))?;
    let title = format!(
        "The parameter {} is overwritten before it is read",
        code.show(name)
    );
    let diagnostic = code.report(
        assignment,
        title,
        "What the caller passes never has an effect.",
        "Give the local value a name of its own, or drop the parameter.",
    );
    let is_imposed = !code
        .symbol(function)
        .is_some_and(|it| code.repo.is_final(it))
        || function.get(Role::Decorator).is_some();
    Some(diagnostic.low_if(is_imposed || param.value().is_some()))
}
