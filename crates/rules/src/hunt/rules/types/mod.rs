//! Calls and members that do not fit what is declared.

pub(crate) mod loose_types;
pub(crate) mod missing_member;
pub(crate) mod wrong_arguments;

use super::prelude::*;

/// The class of the repository of which `call` makes an instance.
fn instantiated<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Symbol> {
    let class = match (call.kind(), code.family) {
        (Kind::New, _) | (Kind::Call, Python) => call.get(Role::Callee)?,
        (Kind::Call, Ruby) if call.called() == Some("new") => call.receiver()?,
        _ => return None,
    };
    code.type_named(class)
}
