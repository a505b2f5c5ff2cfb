//! A top-level declaration that nothing uses.

use coderec_facts::liveness::Usage;

use super::prelude::*;
use super::unused;

pub(crate) const RULE: Rule = Rule::finding(
    "unused-export",
    Kind::DeadCode,
    Check::Repository(check),
)
.claiming_absence()
.finding_dead_code()
.also_a_bug(Finder::Structure, Severity::Low, "Remove it, or use it.")
.finds("A top-level function, type or value of a live file that nothing uses.")
.spares(
    "A library's public API; what a decorator, a base class or a pack registers; names that a \
     template, a string or a config file has; names that could be assembled at run time; and \
     every export of a module that is loaded or passed on as a whole.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for idle in &context.liveness.idle {
        if idle.owner.is_some() || !matches!(idle.usage, Usage::None) {
            continue;
        }
        let ruled_out = format!(
            "It could be public or registered, but no manifest offers it, no decorator is on it, \
             and nothing loads {} as a whole.",
            code(context.path(idle.symbol.file))
        );
        let plural = "unused declarations";
        diagnostics.push(unused::diagnostic(context, idle, &ruled_out, plural));
    }
    diagnostics
}
