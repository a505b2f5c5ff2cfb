//! A parameter whose value is replaced before anything reads it.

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
    let function = code.parent(param).of(Kind::Function)?;
    let body = function.get(Role::Body)?;
    if param.role() != Role::Param || name.text().starts_with('_') {
        return None;
    }
    // The caller sees what is assigned to a reference, and a promoted parameter has set its field.
    if matches!(param.tag(), Tag::Ref | Tag::Variadic) || param.has(Flags::PUBLIC) {
        return None;
    }
    let first_use = code.uses(name).next()?;
    let assignment = code.parent(first_use);
    let always_runs = code.parent(assignment).id() == body.id();
    if first_use.role() != Role::Target
        || !always_runs
        || !replaces_value(code, assignment, first_use)
    {
        return None;
    }
    let is_passed_on = body
        .walk()
        .any(|node| node.id() < assignment.after() && super::forwards_arguments(node));
    // In Go, a bare `return` reads the named results.
    let may_return_first = code.family == Go
        && body.walk().any(|node| {
            node.is(Kind::Return) && node.id() < first_use.id() && node.value().is_none()
        });
    if is_passed_on || may_return_first || super::reads_variables_by_name(code, function) {
        return None;
    }

    let diagnostic = code.report(
        assignment,
        format!(
            "The parameter {} is overwritten before it is read",
            code.show(name)
        ),
        "What the caller passes never has an effect.",
        "Give the local value a name of its own, or drop the parameter.",
    );
    // A base or a framework may dictate the signature, and callers may omit an optional parameter.
    let is_free_to_change = !function.is_decorated()
        && code
            .symbol(function)
            .is_some_and(|symbol| code.repo.is_final(symbol));
    Some(diagnostic.low_if(!is_free_to_change || param.value().is_some()))
}

/// Whether `assignment` gives `target` a value without reading its old one.
fn replaces_value(code: &Code, assignment: Node, target: Node) -> bool {
    let Some(value) = assignment.value() else {
        return false;
    };
    match assignment.kind() {
        Kind::Assign => assignment.tag() == Tag::None,
        // Ruby's `||=` declares its variable too.
        Kind::Var => {
            let operator = code
                .text()
                .get(target.span().end as usize..value.span().start as usize);
            operator.is_none_or(|operator| operator.trim() != "||=")
        }
        _ => false,
    }
}
