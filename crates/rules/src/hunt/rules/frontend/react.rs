//! What the rules for React share.

use crate::hunt::rules::prelude::*;

/// Whether the JSX and the hooks of a file are React's.
pub(super) fn is_used(code: &Code) -> bool {
    let mut frameworks = code.repo.facts.graph.frameworks.iter();
    frameworks.any(|framework| framework.pack.name == "react")
        && !code.is_embedded()
        && !code.imports_known(KnownKind::OtherJsx)
}

/// A part of `const [value, setValue] = useState()`.
#[derive(PartialEq)]
pub(super) enum StatePart {
    Value,
    Setter,
}

/// Which part of a state the variable `name` is, if a state hook declares it.
pub(super) fn state_part<'g>(code: &Code<'g>, name: Node<'g>) -> Option<StatePart> {
    let declarer = code.declarer(name)?.of(Kind::Var)?;
    if !code.is_spelled_as(KnownKind::StateHook, declarer.value()?.of(Kind::Call)?) {
        return None;
    }
    let mut parts = declarer.get(Role::Target)?.children();
    match parts.position(|part| part.text() == name.text()) {
        Some(1) => Some(StatePart::Setter),
        Some(0) | None => Some(StatePart::Value),
        Some(_) => None,
    }
}

/// Whether a spread may give an element any attribute.
pub(super) fn has_spread_attributes(element: Node) -> bool {
    element
        .all(Role::Arg)
        .any(|attribute| attribute.is(Kind::Spread))
}

/// The tag of an element of HTML whose attributes are all written out.
pub(super) fn html_tag(element: Node<'_>) -> Option<&str> {
    let tag = element.callee();
    (tag.starts_with(char::is_lowercase) && !has_spread_attributes(element)).then_some(tag)
}
