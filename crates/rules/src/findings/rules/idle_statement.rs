use coderec_facts::Unit;
use coderec_syntax::{Family, Kind as Syntax, Node, Role, Tag};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "idle-statement",
    Kind::DeadCode,
    Check::Repository(check),
)
.also_a_bug(
    Finder::Semantic,
    Severity::Medium,
    "Assign, return or assert it, or remove it.",
)
.finds("A statement that computes a value and drops it, such as a bare `null` or a comparison.")
.spares(
    "Languages in which the last expression is a result, and a Python comparison inside \
         `with` or `try`, where it may be meant to raise.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    context.in_units(|unit| {
        if !matches!(unit.family, Family::Script | Family::Python)
            || matches!(path::extension(&unit.path), "vue" | "svelte" | "astro")
        {
            return Vec::new();
        }
        let root = unit.body.root();
        let is_idle = |it: &Node| match (it.kind(), it.tag()) {
            (Syntax::Null | Syntax::Bool, _) => it.text() != "..." && it.text() != "None",
            (Syntax::Binary, Tag::Equal | Tag::NotEqual) => true,
            _ => false,
        };
        let is_trial = |it: &Node| {
            root.walk().any(|outer| {
                matches!(outer.kind(), Syntax::With | Syntax::Try)
                    && outer.span().contains(it.span())
            })
        };
        let stands_alone = |it: &Node| {
            let before = &unit.body.text()[..it.span().start as usize];
            let after = &unit.body.text()[it.span().end as usize..];
            before.trim_end_matches([' ', '\t']).ends_with('\n')
                && after.trim_start_matches([' ', ';']).starts_with('\n')
                && !before.trim_end().ends_with(['(', '>'])
        };
        let statements = root
            .walk()
            .filter(|it| it.kind() == Syntax::Block)
            .flat_map(|it| it.all(Role::Child));
        let idle = statements.filter(|it| {
            is_idle(it) && stands_alone(it) && !(unit.family == Family::Python && is_trial(it))
        });
        idle.map(|it| diagnostic(context, unit, it)).collect()
    })
}

fn diagnostic(context: &Context, unit: &Unit, node: Node) -> Diagnostic {
    let at = context.at(unit.id, unit.line(node.span()));
    let text = unit.brief(node.span(), 60);
    let meant = if node.kind() == Syntax::Binary {
        "an assignment or an assertion"
    } else {
        "a `return`"
    };
    let steelman = format!(
        "It could be a result, but {} is a statement of its own, and nothing receives its value.",
        code(&at)
    );
    let impact = format!(
        "If {meant} was meant, the code after {} runs as if the line were not there.",
        code(&at)
    );
    Diagnostic::new(
        format!("{} {text}", context.around(unit, node)),
        format!("The statement {} does nothing", code(&text)),
        at,
        Judgement::confirmed(Severity::Medium, steelman, impact),
    )
    .evidence([format!(
        "{} is neither returned, assigned nor tested.",
        code(&text)
    )])
    .group("statements that do nothing".to_owned())
}
