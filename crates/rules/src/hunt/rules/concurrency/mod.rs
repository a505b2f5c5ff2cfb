//! Promises, timers, listeners and locks.

pub(crate) mod kept_lock;
pub(crate) mod lost_interval;
pub(crate) mod unawaited_call;
pub(crate) mod unawaited_in_try;
pub(crate) mod unremovable_listener;

use super::prelude::*;

/// The async function of the repository that `call` runs, if the call surely gives a promise.
fn async_target<'g>(code: &Code<'g>, call: Node<'g>) -> Option<(Symbol, Node<'g>)> {
    let (symbol, function) = code.target(call)?;
    if !function.has(Flags::ASYNC) || function.is_decorated() {
        return None;
    }
    let is_generator = function.walk_scope().any(|node| node.is(Kind::Yield));
    (!is_generator && code.repo.is_final(symbol)).then_some((symbol, function))
}

fn catches_errors(function: Node) -> bool {
    function.walk_scope().any(|node| node.is(Kind::Catch))
}
