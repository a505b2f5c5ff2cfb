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
    let named = call.children().next()?;
    let class = code.class(call)?;
    need(
        call.children()
            .nth(1)
            .and_then(|it| code.declarer(it))?
            .role()
            == Role::Receiver,
    )?;
    let other = code.type_named(named)?;
    let own = code.symbol(class)?;
    let is_below = |lower, upper| Lineage::of(&code.repo.facts, lower).own.contains(&upper);
    need(
        named.last_name() != class.name()
            && other != own
            && !is_below(own, other)
            && !is_below(other, own),
    )?;
    need(!code.repo.is_extended(class.name()?))?;
    let title = format!(
        "`super` names {} inside {}",
        code.show(named),
        shown(class.name()?)
    );
    Some(code.report(
        call,
        title,
        "A `TypeError` is raised when this line runs.",
        "Write `super()`.",
    ))
}
