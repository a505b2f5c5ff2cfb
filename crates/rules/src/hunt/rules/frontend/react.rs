//! What the rules for React share.

use crate::hunt::rules::prelude::*;

pub(super) fn is_used(code: &Code) -> bool {
    let has_jsx_of_its_own = |name: &str| among(name, "solid-js hono @builder.io/qwik");
    !code.is_embedded()
        && !code
            .summary
            .imports
            .iter()
            .any(|it| has_jsx_of_its_own(it.source.split("/jsx").next().unwrap_or_default()))
        && (code.text().contains("react")
            || code
                .repo
                .facts
                .graph
                .packages
                .dependencies
                .iter()
                .any(|it| among(&it.name, "react preact")))
}

/// The hook whose result declares `name`, and the position of `name` in that result.
pub(super) fn hook_of<'g>(code: &Code<'g>, name: Node<'g>) -> Option<(&'g str, usize)> {
    let declarer = code.declarer(name)?.of(Kind::Var)?;
    let position = declarer
        .get(Role::Target)?
        .of(Kind::List)
        .and_then(|list| list.children().position(|it| it.text() == name.text()));
    Some((
        declarer
            .value()?
            .called()
            .filter(|it| it.starts_with("use"))?,
        position.unwrap_or(0),
    ))
}

/// The tag of an element of HTML that has no spread attributes.
pub(super) fn plain_tag(element: Node<'_>) -> Option<&str> {
    let has_spread = element.all(Role::Arg).any(|it| it.is(Kind::Spread));
    Some(element.callee()).filter(|it| !has_spread && it.starts_with(char::is_lowercase))
}
