//! An assignment that has no effect: the next line replaces it, or it gives the target its own
//! value.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "assigned-twice",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Assign], check),
)
.languages(&[
    Script, Python, Go, Rust, Java, Kotlin, CSharp, Ruby, Php, Elixir,
])
.finds(
    "One field or entry that is assigned twice in a row, or a value that is assigned to \
         itself.",
)
.spares(
    "A second value that may read the first, and properties of the DOM, whose setters have \
         effects.",
)
.known_as(&["no-self-assign", "SA4018", "ineffassign"]);

fn check<'g>(code: &Code<'g>, first: Node<'g>) -> Option<Diagnostic> {
    let target = single_target(first)?;
    let value = first.value()?;
    // Go's `_` discards a value, and PHP's `$list[]` appends one.
    let is_place = !target.has_effect() && target.text() != "_" && !target.text().ends_with("[]");
    if !is_place || !code.is_statement(first) {
        return None;
    }
    let diagnostic = if target.is_same(value) {
        self_assignment(code, first, target)
    } else {
        overwrite(code, first, target, value)
    }?;
    let has_active_setter = target
        .walk()
        .any(|part| code.is_known_name(KnownKind::ActiveProperty, part.identifier()));
    (!has_active_setter).then_some(diagnostic)
}

/// The target of an assignment with a plain `=`, if it has only one.
fn single_target(assignment: Node<'_>) -> Option<Node<'_>> {
    let is_plain = assignment.is(Kind::Assign) && assignment.tag() == Tag::None;
    if !is_plain || assignment.all(Role::Target).count() != 1 {
        return None;
    }
    assignment.get(Role::Target)
}

fn self_assignment(code: &Code, assignment: Node, target: Node) -> Option<Diagnostic> {
    // PHP's `clone` is no node of its own.
    let is_field = target.is(Kind::Member) && occurrences(assignment.text(), "clone") == 0;
    // Where a field may be a property, assigning it to itself is a way to run its setter.
    let severity = match code.family {
        Java => Medium,
        Go if is_field => Medium,
        CSharp => Low,
        Script | Php if is_field => Low,
        _ => return None,
    };
    let title = format!("{} is assigned to itself", code.show(target));
    let diagnostic = code.report(
        assignment,
        title,
        "It keeps its old value.",
        "Assign the value that was meant.",
    );
    Some(diagnostic.at(severity))
}

fn overwrite<'g>(
    code: &Code<'g>,
    first: Node<'g>,
    target: Node<'g>,
    value: Node<'g>,
) -> Option<Diagnostic> {
    let second = code.next(first)?;
    if !single_target(second)?.is_same(target) {
        return None;
    }
    let later = second.value()?;
    let may_read_first = later.has_effect() || later.text().contains(target.root().text());
    // Inside `try`, the first value stays if the second cannot be computed.
    let may_be_fallback = code
        .ancestors_in_function(first)
        .any(|outer| outer.is(Kind::Try));
    if may_read_first || may_be_fallback || value.has_effect() {
        return None;
    }
    let diagnostic = code.report(
        second,
        format!("{} is assigned twice in a row", code.show(target)),
        format!(
            "{} is lost at once, and whatever was to receive one of the two values is never set.",
            code.show(value)
        ),
        "Correct one of the two targets, or remove the first line.",
    );
    Some(
        diagnostic
            .see(code.anchor(first))
            .low_if(value.is_same(later) || value.is_literal()),
    )
}
