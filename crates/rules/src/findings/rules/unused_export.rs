use super::unused;
use coderec_facts::liveness::{Idle, Usage};

use super::prelude::*;

pub(super) const RULE: Rule = Rule::new("unused-export", Kind::DeadCode, check)
.claiming_absence()
.finds("A top-level function, type or value of a live file that nothing uses.")
.spares("A library's public API; what a decorator, a base class or a pack registers; names that a template, a string or a config file has; names that could be assembled at run time; and every export of a module that is loaded or passed on as a whole.");

fn check(context: &Context) -> Vec<Draft> {
    let unused = context
        .liveness
        .idle
        .iter()
        .filter(|it| it.owner.is_none() && matches!(it.usage, Usage::None));
    let draft = |it: &Idle| {
        let checked = format!(
            "It could be public or registered, but no manifest offers it, no decorator is on it, and nothing loads {} as a whole.",
            code(context.path(it.symbol.file))
        );
        unused::draft(context, it, checked, "unused declarations")
    };
    unused.map(draft).collect()
}
