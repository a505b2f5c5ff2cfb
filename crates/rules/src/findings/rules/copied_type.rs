//! A type that is written again, with the same fields, in another module.

use coderec_facts::liveness::Audience;

use super::duplication::are_in_different_packages;
use super::prelude::*;
use crate::findings::copies::TypeShape;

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
    let sets = context.copies.types.iter();
    sets.filter_map(|namesakes| check_namesakes(context, namesakes))
        .collect()
}

/// Reports the first of `namesakes` that has copies among the others.
fn check_namesakes(context: &Context, namesakes: &[TypeShape]) -> Option<Diagnostic> {
    for original in namesakes {
        let copies: Vec<Anchor> = namesakes
            .iter()
            .filter(|other| is_copy(context, original, other))
            .map(|copy| context.declared_at(copy.symbol))
            .collect();
        if !copies.is_empty() {
            return Some(diagnostic(context, original, copies));
        }
    }
    None
}

fn is_copy(context: &Context, a: &TypeShape, b: &TypeShape) -> bool {
    // A library's public type must stay where its users import it from.
    let could_be_merged = |shape: &TypeShape| {
        let file = shape.symbol.file;
        !shape.inherits
            && context.is_live(file)
            && context.liveness.audience(file) != Audience::World
    };
    a.family == b.family
        && a.fields.keys().eq(b.fields.keys())
        && could_be_merged(a)
        && could_be_merged(b)
        && context.modules.of(a.symbol.file) != context.modules.of(b.symbol.file)
        && !are_in_different_packages(context, a.symbol.file, b.symbol.file)
}

fn diagnostic(context: &Context, original: &TypeShape, copies: Vec<Anchor>) -> Diagnostic {
    let at = context.declared_at(original.symbol);
    let here = code(&at);
    let elsewhere = listed(&copies);
    let title = format!(
        "The type {} is written {} times",
        shown(&original.name),
        copies.len() + 1
    );
    let steelman = format!(
        "{} and {} may be layers that are kept apart on purpose.",
        context.module_of(&at.file),
        context.module_of(&copies[0].file)
    );
    let impact = format!("A field that is added at {here} is missing from {elsewhere}.");
    let fields = count(original.fields.len(), "field");
    let judgement = Judgement::downgraded(steelman, impact);
    Diagnostic::new(&original.name, title, at, judgement)
        .evidence([format!("{here} and {elsewhere} have the same {fields}.")])
        .related(copies)
        .symbol(&original.name)
        .group("types that are written more than once".to_owned())
}
