use super::copied_function::apart;
use crate::findings::copies::Shape;
use coderec_facts::liveness::{Audience, Reach};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "copied-type",
    Kind::Duplication,
    Check::Repository(check),
)
.finds(
    "Two types of one name and language, in different modules of one package, that have the \
         same fields.",
)
.spares(
    "Small types, types that inherit, and names such as `Props` that every module has. It is \
         at most DOWNGRADED.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let diagnostic = |all: &Vec<Shape>| {
        let is_copy = |a: &Shape, b: &Shape| {
            let first = a.symbol.file;
            let second = b.symbol.file;
            let is_inside = [first, second].iter().all(|it| {
                context.liveness.audience(*it) != Audience::World
                    && context.liveness.reach(*it) == Reach::Product
            });
            a.family == b.family
                && !a.inherits
                && !b.inherits
                && a.fields.keys().eq(b.fields.keys())
                && is_inside
                && context.modules.of(first) != context.modules.of(second)
                && apart(context, first, second).is_none()
        };
        let first = all.iter().find(|a| all.iter().any(|b| is_copy(a, b)))?;
        let (at, others): (_, Vec<Anchor>) = (
            context.declared_at(first.symbol),
            all.iter()
                .filter(|it| is_copy(first, it))
                .map(|it| context.declared_at(it.symbol))
                .collect(),
        );
        let steelman = format!(
            "{} and {} may be layers that are kept apart on purpose.",
            context.module_of(&at.file),
            context.module_of(&others[0].file)
        );
        let judgement = Judgement::downgraded(
            steelman,
            format!(
                "A field that is added at {} is missing from {}.",
                code(&at),
                listed(&others)
            ),
        );
        let seen = format!(
            "{} and {} have the same {}.",
            code(&at),
            listed(&others),
            count(first.fields.len(), "field")
        );
        let diagnostic = Diagnostic::new(
            &first.name,
            format!(
                "The type {} is written {} times",
                shown(&first.name),
                others.len() + 1
            ),
            at,
            judgement,
        );
        Some(
            diagnostic
                .evidence([seen])
                .related(others)
                .symbol(&first.name)
                .group("types that are written more than once".to_owned()),
        )
    };
    context.copies.types.iter().filter_map(diagnostic).collect()
}
