use super::labels::{labelled, source};
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "repeated-value",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Pair, Kind::Assign, Kind::Var, Kind::Call], check),
)
.finds(
    "In a run of lines that each take a different value, two neighbours with different names \
         and the same value.",
)
.spares(
    "Runs in which names and values do not go together, and pairs such as `created` and \
         `updated` that start out equal.",
);

fn is_named_after(label: &str, value: Node) -> bool {
    source(value).is_some_and(|name| words(label).iter().all(|it| words(name).contains(it)))
}

/// One call that is made with other arguments each time, but for these two.
fn repeated_call<'g>(code: &Code<'g>, first: Node<'g>, second: Node<'g>) -> Option<()> {
    let call = first
        .of(Kind::Var)?
        .value()?
        .of(Kind::Call)
        .filter(|it| it.args().len() > 2 && it.args().iter().all(|it| !it.has_effect()))?;
    need(
        second.of(Kind::Var)?.value()?.is_same(call)
            && !first.get(Role::Target)?.is_same(second.get(Role::Target)?),
    )?;
    let run: Vec<Node> = code
        .parent(first)
        .children()
        .filter_map(|it| it.of(Kind::Var)?.value())
        .filter(|it| it.callee() == call.callee())
        .collect();
    need(
        run.len() > 3
            && run
                .iter()
                .map(|it| run.iter().filter(|other| it.is_same(**other)).count())
                .sum::<usize>()
                == run.len() + 2,
    )?;
    need(!pattern!(r"(?i-u)rand|new|create|make|next|read|use|alloc").is_match(call.callee()))
}

fn repeated_member<'g>(code: &Code<'g>, first: Node<'g>, second: Node<'g>) -> Option<()> {
    let ((label, value), (other, again)) = (labelled(first)?, labelled(second)?);
    need(value.is_same(again) && is_named_after(label, value) && !is_named_after(other, value))?;
    let ours = words(label);
    let theirs = words(other);
    let differing: Vec<_> = ours.iter().zip(&theirs).filter(|(a, b)| a != b).collect();
    need(
        ours.len() == theirs.len()
            && ours.len() > 1
            && differing.len() == 1
            && !among(
                differing[0].1,
                "updated modified last initial original old previous default base display",
            ),
    )?;
    let owner = |it: Node<'g>| it.receiver().or(it.get(Role::Receiver));
    let from = owner(value)?;
    let peers = code
        .parent(first)
        .children()
        .filter_map(labelled)
        .filter(|(_, it)| owner(*it).is_some_and(|it| it.is_same(from)));
    let (named, rest): (Vec<_>, Vec<_>) =
        peers.partition(|(label, value)| is_named_after(label, *value));
    need(named.len() > 2 && rest.len() * 2 <= named.len())
}

fn check<'g>(code: &Code<'g>, first: Node<'g>) -> Option<Diagnostic> {
    let second = code.next(first).filter(|it| it.kind() == first.kind())?;
    let is_call = repeated_call(code, first, second).is_some();
    need(is_call || repeated_member(code, first, second).is_some())?;
    let name = |it: Node<'g>| {
        labelled(it)
            .map(|it| shown(it.0))
            .or_else(|| Some(code.show(it.get(Role::Target)?)))
    };
    let title = format!("{} repeats the value of {}", name(second)?, name(first)?);
    let impact = "Each line around it has a value of its own, so the one that belongs here is likely missing.";
    Some(
        code.report(second, title, impact, "Correct the copied line.")
            .see(code.anchor(first))
            .low_if(!is_call),
    )
}
