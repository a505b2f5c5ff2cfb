//! How Go code passes errors around.

use crate::hunt::rules::prelude::*;

pub(super) fn is_error(name: Node) -> bool {
    matches!(name.kind(), Kind::Name | Kind::Binding)
        && pattern!(r"^err([A-Z0-9]\w*)?$|^[a-z]\w*(Err|Error)$|^[a-z]err$").is_match(name.text())
}

/// The error variable that an assignment or a declaration takes from a call.
pub(super) fn assigned(statement: Node<'_>) -> Option<Node<'_>> {
    need(
        matches!(statement.kind(), Kind::Var | Kind::Assign) && statement.value()?.is(Kind::Call),
    )?;
    statement
        .all(Role::Target)
        .last()
        .filter(|it| is_error(*it))
}

/// The variable of `if err != nil`.
pub(super) fn tested(branch: Node<'_>) -> Option<Node<'_>> {
    let test = branch
        .of(Kind::If)?
        .get(Role::Cond)
        .filter(|it| it.tag() == Tag::NotEqual)?;
    test.children()
        .next()
        .filter(|it| is_error(*it) && test.children().nth(1).is_some_and(|it| it.is(Kind::Null)))
}

/// Whether the last result of `function` is an error.
pub(super) fn may_fail(function: Node) -> bool {
    function.get(Role::Type).is_some_and(|it| {
        it.text()
            .trim_end_matches([')', ',', ' ', '\n'])
            .rsplit([' ', '(', ','])
            .next()
            == Some("error")
    })
}

/// Whether the error `name` has been tested since it was last assigned, by a branch that leaves.
pub(super) fn is_known_nil<'g>(code: &Code<'g>, name: Node<'g>) -> bool {
    let settled = || {
        let first = code
            .declarer(name)?
            .all(Role::Target)
            .find(|it| it.text() == name.text())?;
        let is_write =
            |it: &Node<'g>| it.role() == Role::Target || code.parent(*it).tag() == Tag::Ref;
        let writes = || [first].into_iter().chain(code.uses(name).filter(is_write));
        let statement = code.parent(writes().take_while(|it| it.id() < name.id()).last()?);
        let guard = if statement.role() == Role::Init {
            code.parent(statement)
        } else {
            code.next(statement)?
        };
        need(
            tested(guard)?.text() == name.text()
                && guard.get(Role::Then)?.leaves()
                && guard.after() <= name.id()
                && code.parent(guard).holds(name),
        )?;
        // A loop may come round with a later value.
        let loops = code
            .above(name)
            .take_while(|it| it.id() > guard.id())
            .filter(|it| it.is(Kind::Loop) || it.is_function());
        need(!loops.into_iter().any(|around| {
            code.parent(code.parent(around)).is(Kind::Defer) || writes().any(|it| around.holds(it))
        }))
    };
    settled().is_some()
}
