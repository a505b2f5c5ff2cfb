use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "fall-through",
    Finder::Semantic,
    Medium,
    Check::Nodes(&[Kind::Case], check),
)
.languages(&[Script, Java, Php])
.finds(
    "A case that runs on into the next one, in a switch whose other cases do not. It is low \
         unless the next case overwrites what this one sets.",
)
.spares("Empty cases, a comment at the end of the case, and a next case that only leaves.")
.known_as(&["no-fallthrough", "fallthrough"]);

fn ends(case: Node) -> bool {
    case.all(Role::Body).any(Syntax::leaves)
}

fn assigned(case: Node<'_>) -> Vec<Node<'_>> {
    let plain = case
        .all(Role::Body)
        .flat_map(Syntax::statements)
        .filter(|it| it.is(Kind::Assign) && it.tag() == Tag::None || is_php_assignment(*it));
    plain
        .filter(|it| {
            it.get(Role::Target).is_some_and(|to| {
                !it.value()
                    .is_some_and(|value| value.text().contains(to.text()))
            })
        })
        .filter_map(|it| it.get(Role::Target))
        .collect()
}

/// PHP declares a variable by assigning it.
fn is_php_assignment(statement: Node) -> bool {
    statement.is(Kind::Var) && statement.text().starts_with('$')
}

fn check<'g>(code: &Code<'g>, case: Node<'g>) -> Option<Diagnostic> {
    let switch = code.parent(case);
    let last = case.all(Role::Body).flat_map(Syntax::statements).last()?;
    need(switch.tag() == Tag::FallThrough && !ends(case) && !code.is_embedded())?;
    let next = code
        .following(case)
        .find(|it| it.get(Role::Body).is_some())?;
    need(
        !code.has_comment(Span::new(
            last.span().end,
            next.get(Role::Body)?.span().start,
        )) && !next.get(Role::Body)?.leaves(),
    )?;
    let filled = || {
        switch
            .children()
            .filter(|it| it.is(Kind::Case) && it.get(Role::Body).is_some())
    };
    need(
        filled()
            .filter(|it| !ends(*it) && code.following(*it).next().is_some())
            .count()
            == 1
            && filled().any(ends),
    )?;
    let lost = assigned(case)
        .into_iter()
        .find(|own| assigned(next).iter().any(|it| it.text() == own.text()));
    let impact = lost.map_or(
        "The statements of the next case run as well.".to_owned(),
        |it| format!("The next case overwrites {}.", code.show(it)),
    );
    let diagnostic = code.report(
        last,
        "A case falls through into the next",
        impact,
        "End it with `break`, or say in a comment that it falls through.",
    );
    Some(diagnostic.see(code.anchor(next)).low_if(lost.is_none()))
}
