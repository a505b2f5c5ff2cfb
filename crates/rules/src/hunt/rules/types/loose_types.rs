//! A TypeScript file that often escapes its type checker.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "loose-types",
    Finder::TypeSafety,
    Low,
    Check::Nodes(&[Kind::File], check),
)
.languages(&[Script])
.finds(
    "A TypeScript file that steps around the checker in five or more places, with `any` or a \
         cast through `unknown`.",
)
.spares("Declaration files.")
.known_as(&["no-explicit-any"]);

/// Most files have a few escapes at their borders with untyped code.
const MIN_ESCAPES: usize = 5;
const MAX_RELATED: usize = 20;

fn check<'g>(code: &Code<'g>, file: Node<'g>) -> Option<Diagnostic> {
    if !code.is_typescript() || code.unit.path.ends_with(".d.ts") {
        return None;
    }
    let escapes: Vec<Node> = file
        .walk()
        .filter(|node| is_any(code, *node) || is_cast_through_unknown(*node))
        .collect();
    if escapes.len() < MIN_ESCAPES {
        return None;
    }
    let diagnostic = code.report(
        escapes[0],
        format!(
            "The type checker is stepped around in {} places",
            escapes.len()
        ),
        "A value of the wrong shape passes these places unnoticed.",
        "Give them types, or use `unknown` and narrow it.",
    );
    let others = escapes[1..].iter().take(MAX_RELATED);
    Some(diagnostic.related(others.map(|escape| code.anchor(*escape))))
}

/// A caught error is spared, since its only other type is `unknown`.
fn is_any(code: &Code, node: Node) -> bool {
    matches!(node.role(), Role::Type | Role::TypeArg)
        && node.text() == "any"
        && !code.parent(node).is(Kind::Catch)
}

fn is_cast_through_unknown(node: Node) -> bool {
    node.is(Kind::Cast)
        && node.value().is_some_and(|inner| {
            inner.is(Kind::Cast) && inner.get(Role::Type).map(Node::text) == Some("unknown")
        })
}
