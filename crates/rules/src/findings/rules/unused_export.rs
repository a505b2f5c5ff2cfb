use super::unused;
use coderec_facts::liveness::{Idle, Usage};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unused-export",
    Kind::DeadCode,
    Check::Repository(check),
)
.claiming_absence()
.also_a_bug(Finder::Structure, Severity::Low, "Remove it, or use it.")
.finds("A top-level function, type or value of a live file that nothing uses.")
.spares(
    "A library's public API; what a decorator, a base class or a pack registers; names that a \
         template, a string or a config file has; names that could be assembled at run time; and \
         every export of a module that is loaded or passed on as a whole.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let unused = context
        .liveness
        .idle
        .iter()
        .filter(|it| it.owner.is_none() && matches!(it.usage, Usage::None));
    let diagnostic = |it: &Idle| {
        let checked = format!(
            "It could be public or registered, but no manifest offers it, no decorator is on it, and nothing loads {} as a whole.",
            code(context.path(it.symbol.file))
        );
        unused::diagnostic(context, it, checked, "unused declarations")
    };
    unused.map(diagnostic).collect()
}
