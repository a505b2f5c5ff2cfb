//! A method whose name is written nowhere else.

use coderec_facts::liveness::Usage;

use super::prelude::*;
use super::unused;

pub(crate) const RULE: Rule = Rule::finding(
    "unused-method",
    Kind::DeadCode,
    Check::Repository(check),
)
.claiming_absence()
.finding_dead_code()
.also_a_bug(Finder::Semantic, Severity::Low, "Remove it, or call it.")
.finds("A method whose name is written nowhere else.")
.spares(
    "Overrides; hooks that a language or a framework calls by name; methods of types with a \
     base from outside, of mixins, and of Go types that may satisfy a library's interface; a \
     library's public methods; and names that could be assembled at run time.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for idle in &context.liveness.idle {
        let (Some(owner), Usage::None) = (&idle.owner, &idle.usage) else {
            continue;
        };
        let ruled_out = format!(
            "A library could call it through {}, but it is no known hook, has no decorator and \
             overrides nothing.",
            shown(owner)
        );
        let plural = "unused methods";
        diagnostics.push(unused::diagnostic(context, idle, &ruled_out, plural));
    }
    diagnostics
}
