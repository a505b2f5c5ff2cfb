use super::unused;
use coderec_facts::liveness::{Idle, Usage};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unused-method",
    Kind::DeadCode,
    Check::Repository(check),
)
.claiming_absence()
.also_a_bug(Finder::Semantic, Severity::Low, "Remove it, or call it.")
.finds("A method whose name is written nowhere else.")
.spares(
    "Overrides; hooks that a language or a framework calls by name; methods of types with a \
         base from outside, of mixins, and of Go types that may satisfy a library's interface; a \
         library's public methods; and names that could be assembled at run time.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let diagnostic = |it: &Idle| {
        let owner = shown(
            it.owner
                .as_ref()
                .filter(|_| matches!(it.usage, Usage::None))?,
        );
        let checked = format!(
            "A library could call it through {owner}, but it is no known hook, has no decorator and overrides nothing."
        );
        Some(unused::diagnostic(context, it, checked, "unused methods"))
    };
    context
        .liveness
        .idle
        .iter()
        .filter_map(diagnostic)
        .collect()
}
