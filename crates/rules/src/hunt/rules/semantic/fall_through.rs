//! A case of a switch that lacks its `break`.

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

fn check<'g>(code: &Code<'g>, case: Node<'g>) -> Option<Diagnostic> {
    let switch = code.parent(case);
    let last = case.all(Role::Body).flat_map(Syntax::statements).last()?;
    let ends = |case: Node| case.all(Role::Body).any(|body| code.leaves(body));
    if switch.tag() != Tag::FallThrough || ends(case) || code.is_embedded() {
        return None;
    }
    let next = code
        .following(case)
        .find(|next| next.get(Role::Body).is_some())?;
    let next_body = next.get(Role::Body)?;
    if code.has_comment(Span::new(last.span().end, next_body.span().start))
        || code.leaves(next_body)
    {
        return None;
    }
    // A switch in which several cases run on, or none ends, is written in that style.
    let filled = switch
        .children()
        .filter(|other| other.is(Kind::Case) && other.get(Role::Body).is_some());
    let (ending, open): (Vec<Node>, Vec<Node>) = filled.partition(|other| ends(*other));
    let running_on = open
        .iter()
        .filter(|other| code.following(**other).next().is_some());
    if running_on.count() != 1 || ending.is_empty() {
        return None;
    }

    let overwritten = replaced_targets(next);
    let lost = replaced_targets(case).into_iter().find(|target| {
        overwritten
            .iter()
            .any(|other| other.text() == target.text())
    });
    let impact = match lost {
        Some(target) => format!("The next case overwrites {}.", code.show(target)),
        None => "The statements of the next case run as well.".to_owned(),
    };
    let diagnostic = code.report(
        last,
        "A case falls through into the next",
        impact,
        "End it with `break`, or say in a comment that it falls through.",
    );
    Some(diagnostic.see(code.anchor(next)).low_if(lost.is_none()))
}

/// What a case assigns to without using the old value.
fn replaced_targets(case: Node<'_>) -> Vec<Node<'_>> {
    let mut targets = Vec::new();
    for statement in case.all(Role::Body).flat_map(Syntax::statements) {
        // PHP declares a variable by assigning it.
        let assigns = matches!(
            (statement.kind(), statement.tag()),
            (Kind::Assign, Tag::None) | (Kind::Var, Tag::Hoisted)
        );
        if assigns
            && let (Some(target), Some(value)) = (statement.get(Role::Target), statement.value())
            && !value.walk().any(|part| part.text() == target.text())
        {
            targets.push(target);
        }
    }
    targets
}
