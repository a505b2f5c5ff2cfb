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

fn check<'g>(code: &Code<'g>, lock: Node<'g>) -> Option<Diagnostic> {
    let release = match lock.called().filter(|_| code.is_statement(lock))? {
        "Lock" => "Unlock",
        "RLock" => "RUnlock",
        _ => return None,
    };
    let mutex = lock.receiver()?;
    let unlocks = |it: Node| {
        it.called() == Some(release) && it.receiver().is_some_and(|it| it.is_same(mutex))
    };
    let end = code.following(lock).find(|it| unlocks(*it))?;
    let function = code.function(lock)?;
    need(
        !function
            .own()
            .any(|it| it.is(Kind::Defer) && it.walk().any(unlocks))
            && !function
                .name()
                .is_some_and(|it| it.to_lowercase().contains("lock")),
    )?;
    let is_released = |exit: Node<'g>| {
        let blocks = code.within(exit).take_while(|it| it.id() > lock.id());
        exit.walk().any(unlocks)
            || blocks
                .flat_map(Node::children)
                .filter(|it| it.id() < exit.id())
                .any(|it| {
                    unlocks(it)
                        || it
                            .called()
                            .is_some_and(|it| it.to_lowercase().contains("unlock"))
                })
    };
    let between = code.following(lock).take_while(|it| it.id() < end.id());
    let exit = between
        .flat_map(Syntax::own)
        .find(|it| it.is(Kind::Return) && !is_released(*it))?;
    let impact = format!(
        "After this return, whatever locks {} waits for ever.",
        code.show(mutex)
    );
    Some(
        code.report(
            exit,
            format!("{} is still locked at this return", code.show(mutex)),
            impact,
            "Unlock before returning, or defer the unlock.",
        )
        .see(code.anchor(lock)),
    )
}
