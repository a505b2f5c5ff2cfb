//! A call of `super` that names an unrelated class.

use coderec_facts::Lineage;

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "wrong-super",
    Finder::Semantic,
    High,
    Check::Nodes(&[Kind::Super], check),
)
.languages(&[Python])
.finds("`super(Other, self)` in a class that is not `Other`.")
.spares("Naming an ancestor, which skips it on purpose.")
.known_as(&["bad-super-call"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let mut arguments = call.children();
    let named = arguments.next()?;
    let instance = arguments.next()?;
    let class = code.class(call)?;
    let class_name = class.name()?;
    if code.declarer(instance)?.role() != Role::Receiver || named.last_name() == Some(class_name) {
        return None;
    }
    let other = code.type_named(named)?;
    let own = code.symbol(class)?;
    let extends = |subclass, base| Lineage::of(&code.repo.facts, subclass).own.contains(&base);
    // A subclass may inherit from both, and then the call works.
    if other == own
        || extends(own, other)
        || extends(other, own)
        || code.repo.is_extended(class_name)
    {
        return None;
    }
    Some(code.report(
        call,
        format!(
            "`super` names {} inside {}",
            code.show(named),
            shown(class_name)
        ),
        "A `TypeError` is raised when this line runs.",
        "Write `super()`.",
    ))
}
