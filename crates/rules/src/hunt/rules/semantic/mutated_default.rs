use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "mutated-default",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Param], check),
)
.languages(&[Python])
.finds("A default argument that is a list, a dict or a set, and that the function changes.")
.spares("A parameter that is rebound first, and one whose name says that it is a cache.")
.known_as(&["B006", "dangerous-default-value"]);

fn check<'g>(code: &Code<'g>, param: Node<'g>) -> Option<Diagnostic> {
    let name = param.binding().filter(|_| param.role() == Role::Param)?;
    let default = param.value()?;
    need(
        default.is(Kind::Map)
            || default.is(Kind::List) && default.tag() != Tag::Tuple
            || among(default.text(), "set() dict() list()"),
    )?;
    need(!pattern!(r"^_|cache|memo|registry").is_match(name.text()))?;
    let changes = |it: &Node<'g>| {
        let parent = code.parent(*it);
        code.method_on(*it)
            .is_some_and(|(method, _)| among(method, "append extend insert add update setdefault"))
            || parent.is(Kind::Index)
                && it.role() == Role::Receiver
                && parent.role() == Role::Target
            || parent.is(Kind::Assign) && it.role() == Role::Target
    };
    let change = code
        .uses(name)
        .take_while(|it| !it.is(Kind::Binding))
        .find(changes)?;
    let title = format!(
        "The default of {} is shared between calls, and changed",
        code.show(name)
    );
    let impact = format!(
        "What line {} puts into it is still there in every later call that omits the argument.",
        code.line(change)
    );
    Some(
        code.report(
            param,
            title,
            impact,
            "Default to `None`, and make a new value in the function.",
        )
        .see(code.anchor(change)),
    )
}
