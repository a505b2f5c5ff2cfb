use super::labels::{is_reversible, labelled};
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "crossed-names",
    Finder::Comparison,
    Medium,
    Check::Nodes(&[Kind::Pair, Kind::Assign, Kind::Call], check),
)
.finds(
    "Two entries that each take the other's value, or two arguments that each have the \
         other's parameter's name.",
)
.spares(
    "Pairs that are often exchanged on purpose, such as `from` and `to` or `width` and \
         `height`, and a function that calls itself.",
)
.known_as(&["arguments-out-of-order"]);

fn entries<'g>(code: &Code<'g>, first: Node<'g>) -> Option<Diagnostic> {
    let (second, (label, value)) = (code.next(first)?, labelled(first)?);
    let (other, again) =
        labelled(second).filter(|it| it.0 != label && second.kind() == first.kind())?;
    let reads = |value: Node, name: &str| {
        value
            .walk()
            .take(16)
            .any(|it| it.is(Kind::Member) && it.name() == Some(name))
    };
    need(
        reads(value, other)
            && reads(again, label)
            && !reads(value, label)
            && !reads(again, other)
            && !is_reversible(label),
    )?;
    let title = format!(
        "{} and {} take each other's value",
        shown(label),
        shown(other)
    );
    Some(
        code.report(
            first,
            title,
            "Whoever reads one of the two gets the other.",
            "Exchange the two values.",
        )
        .see(code.anchor(second)),
    )
}

fn arguments<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let args = call.args();
    need(args.len() > 1 && args.len() < 16 && !call.has_spread())?;
    let (symbol, function) = code
        .target(call)
        .filter(|(symbol, it)| code.repo.is_final(*symbol) && it.get(Role::Decorator).is_none())?;
    need(code.function(call).and_then(Node::name) != call.called())?;
    let params: Vec<_> = function
        .all(Role::Param)
        .map(|it| it.binding().map(|it| words(it.text())))
        .collect();
    let given: Vec<_> = args
        .iter()
        .map(|it| it.last_name().filter(|it| !is_reversible(it)).map(words))
        .collect();
    let is_at =
        |arg: usize, param: usize| given[arg].is_some() && params.get(param) == Some(&given[arg]);
    let (a, b) = (0..args.len())
        .flat_map(|a| (a + 1..args.len()).map(move |b| (a, b)))
        .find(|&(a, b)| is_at(a, b) && is_at(b, a) && given[a] != given[b])?;
    let title = format!(
        "{} and {} are passed in each other's place",
        code.show(args[a]),
        code.show(args[b])
    );
    let impact = format!("{} takes each for the other.", code.show_callee(call));
    Some(
        code.report(args[a], title, impact, "Exchange the two arguments.")
            .see(code.repo.anchor(symbol)),
    )
}

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    if node.is(Kind::Call) {
        arguments(code, node)
    } else {
        entries(code, node)
    }
}
