//! Whether a value comes from a request, as far as one function shows.

use super::prelude::*;

/// How many variables a value is followed through.
const MAX_VARIABLES: u8 = 4;

/// The expression by which `value` reads a request, unless something cleans it on the way.
pub(super) fn origin<'g>(code: &Code<'g>, value: Node<'g>) -> Option<Node<'g>> {
    follow(code, value, MAX_VARIABLES)
}

fn follow<'g>(code: &Code<'g>, value: Node<'g>, variables_left: u8) -> Option<Node<'g>> {
    let follow_part = |part| follow(code, part, variables_left);
    match (value.kind(), value.tag()) {
        (Kind::Name, _) if let Some(declarer) = code.declarer(value) => {
            if !declarer.is(Kind::Var)
                || variables_left == 0
                || code.is_reassigned(value)
                || is_tested_before(code, value)
            {
                return None;
            }
            follow(code, declarer.value()?, variables_left - 1)
        }
        (Kind::Template, _) | (Kind::Binary, Tag::Add | Tag::Or | Tag::Coalesce) => {
            value.children().find_map(follow_part)
        }
        // A cast changes the value only if it is to a number or the like.
        (Kind::Cast, _) if code.is_typescript() || value.mentions("String") => {
            follow_part(value.value()?)
        }
        // `x if x else default` passes `x` on. Any other test of `x` may be a check of it.
        (Kind::If, _) => {
            let test = value.get(Role::Cond)?;
            let chosen = value.get(Role::Then)?;
            let is_checked = test.walk().skip(1).any(|part| part.is_same(chosen));
            if is_checked {
                None
            } else {
                follow_part(chosen)
            }
        }
        (Kind::Call, _)
            if code.is_spelled_as(KnownKind::StringMethod, value)
                || code.is_spelled_as(KnownKind::ToText, value) =>
        {
            follow_part(value.receiver()?)
        }
        // Any call but a lookup by key may clean what it is given.
        (Kind::Call, _)
            if !matches!(value.called(), Some("get" | "Get"))
                && !code.is_spelled_as(KnownKind::RequestData, value) =>
        {
            None
        }
        _ => {
            let mut links = value.links();
            links
                .any(|link| code.is_spelled_as(KnownKind::RequestData, link))
                .then_some(value)
        }
    }
}

/// Whether an earlier condition asks more of the variable than whether it is set, and so may check
/// it.
fn is_tested_before<'g>(code: &Code<'g>, variable: Node<'g>) -> bool {
    code.uses(variable).any(|earlier| {
        let tests_presence = earlier.role() == Role::Cond || code.parent(earlier).tag() == Tag::Not;
        earlier.id() < variable.id()
            && !tests_presence
            && code
                .ancestors_in_function(earlier)
                .any(|outer| outer.role() == Role::Cond)
    })
}
