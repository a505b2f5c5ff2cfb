//! How Go code passes errors around.

use crate::hunt::rules::prelude::*;

/// Whether a variable is named as Go names errors: `err`, `errSave`, `saveErr`, `saveError`, or
/// with one letter before, as `cerr`.
pub(super) fn is_error(variable: Node) -> bool {
    let name = variable.text();
    if !matches!(variable.kind(), Kind::Name | Kind::Binding)
        || !name.starts_with(char::is_lowercase)
    {
        return false;
    }
    name == "err"
        || name.get(1..) == Some("err")
        || starts_with_word(name, &["err"])
        || name != "error" && ends_with_word(name, &["err", "error"])
}

/// The error variable that an assignment or a declaration takes from a call.
pub(super) fn assigned_error(statement: Node<'_>) -> Option<Node<'_>> {
    if !matches!(statement.kind(), Kind::Var | Kind::Assign) || !statement.value()?.is(Kind::Call) {
        return None;
    }
    statement
        .all(Role::Target)
        .last()
        .filter(|target| is_error(*target))
}

/// The variable of `if err != nil`.
pub(super) fn tested_error(branch: Node<'_>) -> Option<Node<'_>> {
    let test = branch.of(Kind::If)?.get(Role::Cond)?;
    let mut sides = test.children();
    let variable = sides.next()?;
    (test.tag() == Tag::NotEqual && sides.next()?.is(Kind::Null) && is_error(variable))
        .then_some(variable)
}

/// The statement whose results `branch` tests: the one in its head, or else the one before it.
pub(super) fn tested_statement<'g>(code: &Code<'g>, branch: Node<'g>) -> Option<Node<'g>> {
    branch
        .get(Role::Init)
        .or_else(|| code.previous_sibling(branch))
}

/// Whether the last result of `function` is an error.
pub(super) fn returns_error(function: Node) -> bool {
    let Some(mut result) = function.get(Role::Type) else {
        return false;
    };
    if result.tag() == Tag::Tuple
        && let Some(last) = result.children().last()
    {
        result = last.get(Role::Type).unwrap_or(last);
    }
    result.text() == "error"
}

/// Whether a `return` gives `nil` as its last value.
pub(super) fn returns_nil_error(exit: Node) -> bool {
    exit.is(Kind::Return)
        && exit
            .children()
            .last()
            .is_some_and(|value| value.is(Kind::Null))
}

/// Whether the error `name` has been tested since it was last assigned, by a branch that leaves.
pub(super) fn is_known_nil<'g>(code: &Code<'g>, name: Node<'g>) -> bool {
    let writes = writes(code, name);
    let Some(guard) = guard_before(code, name, &writes) else {
        return false;
    };
    // A loop may come round with a later value, and a deferred closure sees the last one.
    let may_see_later_value = |outer: Node<'g>| {
        let is_deferred = code.parent(code.parent(outer)).is(Kind::Defer);
        (outer.is(Kind::Loop) || outer.is_function())
            && (is_deferred || writes.iter().any(|write| outer.holds(*write)))
    };
    !code
        .ancestors(name)
        .take_while(|outer| outer.id() > guard.id())
        .any(may_see_later_value)
}

/// The places that declare the variable `name`, assign it or take its address, in order.
fn writes<'g>(code: &Code<'g>, name: Node<'g>) -> Vec<Node<'g>> {
    let declaration = code.declarer(name).and_then(|declarer| {
        declarer
            .all(Role::Target)
            .find(|target| target.text() == name.text())
    });
    let later = code
        .uses(name)
        .filter(|used| used.role() == Role::Target || code.parent(*used).tag() == Tag::Ref);
    declaration.into_iter().chain(later).collect()
}

/// The `if err != nil` that follows the last write before `name`, and leaves before `name` is
/// reached.
fn guard_before<'g>(code: &Code<'g>, name: Node<'g>, writes: &[Node<'g>]) -> Option<Node<'g>> {
    let statement = code.parent(*writes.iter().rfind(|write| write.id() < name.id())?);
    let guard = if statement.role() == Role::Init {
        code.parent(statement)
    } else {
        code.next(statement)?
    };
    let dominates = guard.after() <= name.id() && code.parent(guard).holds(name);
    (dominates && tested_error(guard)?.text() == name.text() && code.leaves(guard.get(Role::Then)?))
        .then_some(guard)
}

/// Whether anything in `node` is compared with `nil` by `operator`.
pub(super) fn compares_with_nil(node: Node, operator: Tag) -> bool {
    node.walk().any(|test| {
        test.is(Kind::Binary)
            && test.tag() == operator
            && test.children().any(|side| side.is(Kind::Null))
    })
}
