use super::unused;
use coderec_facts::liveness::{Idle, Usage};

use super::prelude::*;

pub(super) const RULE: Rule = Rule::new("unused-method", Kind::DeadCode, check)
.claiming_absence()
.finds("A method whose name is written nowhere else.")
.spares("Overrides; hooks that a language or a framework calls by name; methods of types with a base from outside, of mixins, and of Go types that may satisfy a library's interface; a library's public methods; and names that could be assembled at run time.");

fn check(context: &Context) -> Vec<Draft> {
    let draft = |it: &Idle| {
        let owner = shown(
            it.owner
                .as_ref()
                .filter(|_| matches!(it.usage, Usage::None))?,
        );
        let checked = format!(
            "A library could call it through {owner}, but it is no known hook, has no decorator and overrides nothing."
        );
        Some(unused::draft(context, it, checked, "unused methods"))
    };
    context.liveness.idle.iter().filter_map(draft).collect()
}
