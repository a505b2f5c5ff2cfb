//! A `return` that leaves a mutex locked.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "kept-lock",
    Finder::Async,
    High,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Go])
.finds("A `return` between `Lock` and its `Unlock` that does not unlock.")
.spares(
    "Locks with a deferred `Unlock`, and functions that never unlock, which hand the lock \
         over.",
);

/// A function with one of these words in its name may be meant to return with the lock held.
const LOCKING_WORDS: &[&str] = &[
    "lock", "locks", "locked", "locking", "unlock", "rlock", "relock",
];
/// A call with one of these words in its name releases a lock.
const UNLOCKING_WORDS: &[&str] = &["unlock", "unlocks", "unlocked", "runlock"];

fn check<'g>(code: &Code<'g>, lock: Node<'g>) -> Option<Diagnostic> {
    let release = match lock.called()? {
        "Lock" => "Unlock",
        "RLock" => "RUnlock",
        _ => return None,
    };
    let mutex = lock.receiver()?;
    if !code.is_statement(lock) {
        return None;
    }
    let unlocks = |call: Node| {
        call.called() == Some(release) && call.receiver().is_some_and(|other| other.is_same(mutex))
    };
    let unlock = code.following(lock).find(|later| unlocks(*later))?;
    let function = code.function(lock)?;
    let is_deferred = function
        .walk_scope()
        .any(|node| node.is(Kind::Defer) && node.walk().any(unlocks));
    if is_deferred
        || function
            .name()
            .is_some_and(|name| has_word(name, LOCKING_WORDS))
    {
        return None;
    }

    let is_released = |exit: Node<'g>| {
        let blocks = code
            .ancestors_in_function(exit)
            .take_while(|outer| outer.id() > lock.id());
        let earlier = blocks
            .flat_map(Node::children)
            .filter(|statement| statement.id() < exit.id());
        exit.walk().any(unlocks)
            || earlier
                .filter_map(Syntax::called)
                .any(|name| has_word(name, UNLOCKING_WORDS))
    };
    let locked = code
        .following(lock)
        .take_while(|later| later.id() < unlock.id());
    let exit = locked
        .flat_map(Syntax::walk_scope)
        .find(|node| node.is(Kind::Return) && !is_released(*node))?;
    let diagnostic = code.report(
        exit,
        format!("{} is still locked at this return", code.show(mutex)),
        format!(
            "After this return, whatever locks {} waits for ever.",
            code.show(mutex)
        ),
        "Unlock before returning, or defer the unlock.",
    );
    Some(diagnostic.see(code.anchor(lock)))
}
