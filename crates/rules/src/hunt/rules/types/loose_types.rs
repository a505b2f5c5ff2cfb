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

fn check<'g>(code: &Code<'g>, file: Node<'g>) -> Option<Diagnostic> {
    need(code.is_typescript() && !code.unit.path.ends_with(".d.ts"))?;
    let is_double_cast = |it: &Node| {
        it.is(Kind::Cast)
            && it.value().is_some_and(|it| {
                it.is(Kind::Cast) && it.get(Role::Type).is_some_and(|it| it.text() == "unknown")
            })
    };
    let is_any = |it: &Node| {
        it.text() == "any"
            && matches!(it.role(), Role::Type | Role::TypeArg)
            && !code.parent(*it).is(Kind::Catch)
    };
    let all: Vec<Node> = file
        .walk()
        .filter(|it| is_any(it) || is_double_cast(it))
        .collect();
    let title = format!("The type checker is stepped around in {} places", all.len());
    let diagnostic = code.report(
        *all.first().filter(|_| all.len() > 4)?,
        title,
        "A value of the wrong shape passes these places unnoticed.",
        "Give them types, or use `unknown` and narrow it.",
    );
    Some(all[1..].iter().take(20).fold(diagnostic, |diagnostic, it| {
        diagnostic.see(code.anchor(*it))
    }))
}
