use crate::findings::copies::Shape;
use coderec_facts::liveness::Reach;
use coderec_facts::words::Place;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "drifted-type",
    Kind::Duplication,
    Check::Repository(check),
)
.also_a_bug(
    Finder::TypeSafety,
    Severity::Low,
    "Share one declaration, or rename one of the two.",
)
.finds(
    "Two types of one name in different modules, such as a client's and a server's, that \
         share at least four fifths of their fields but not all.",
)
.spares(
    "Fields that one side keeps off the wire, types that inherit or are never serialised, and \
         fields that a type around it adds. It is at most DOWNGRADED, since a side may leave a \
         field out on purpose.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let pairs = context.copies.types.iter().flat_map(|all| {
        all.iter()
            .enumerate()
            .flat_map(move |(at, a)| all[at + 1..].iter().map(move |b| (a, b)))
    });
    pairs
        .filter_map(|(a, b)| diagnostic(context, a, b))
        .collect()
}

/// The fields of `other` that `own` lacks.
fn lacking<'s>(own: &Shape, other: &'s Shape) -> Vec<&'s (String, u32)> {
    let has = |key: &String, name: &str| {
        own.fields.contains_key(key)
            || own.hidden.contains(key)
            || own.fields.values().any(|(own, _)| own == name)
    };
    other
        .fields
        .iter()
        .filter(|(key, (name, _))| !has(key, name))
        .map(|(_, it)| it)
        .collect()
}

fn diagnostic(context: &Context, a: &Shape, b: &Shape) -> Option<Diagnostic> {
    let (poorer, richer) = if lacking(a, b).len() >= lacking(b, a).len() {
        (a, b)
    } else {
        (b, a)
    };
    let missing = lacking(poorer, richer);
    let extra = lacking(richer, poorer);
    let both = richer.fields.len() - missing.len();
    let is_apart = context.modules.of(a.symbol.file) != context.modules.of(b.symbol.file)
        && [a, b]
            .iter()
            .all(|it| context.liveness.reach(it.symbol.file) == Reach::Product);
    if missing.is_empty()
        || both < (missing.len() + extra.len()) * 4
        || a.inherits
        || b.inherits
        || !is_apart
        || !a.is_data
        || !b.is_data
    {
        return None;
    }
    // A type of another name may be what the poorer one stands for, and add the rest.
    let beside = |name: &str| {
        context.words.active(name).any(|it| {
            it.file != poorer.symbol.file
                && it.place == Place::Code
                && is_core(&context.project()[it.file])
                && context.words.has(&a.name, it.file)
                && context.project()[it.file].summary().is_some_and(|own| {
                    own.decls.iter().any(|decl| {
                        decl.name == name
                            && decl.parent.is_some_and(|parent| {
                                own.members(parent).any(|(_, it)| it.name == a.name)
                                    || own
                                        .decl(parent)
                                        .bases
                                        .iter()
                                        .any(|it| it.ends_with(&a.name))
                            })
                    })
                })
        })
    };
    if missing.iter().all(|(name, _)| beside(name)) {
        return None;
    }
    let at = context.declared_at(poorer.symbol);
    let other = context.declared_at(richer.symbol);
    let names = listed(missing.iter().map(|it| &it.0));
    let steelman = format!(
        "{} may leave {names} out on purpose. But it has {both} other fields of {}, and neither side marks the difference.",
        code(&at),
        code(&other)
    );
    let judgement = Judgement::downgraded(
        steelman,
        format!(
            "Data that passes from {} through {} loses {names}.",
            code(&other.file),
            code(&at.file)
        ),
    )
    .at(Severity::Medium);
    let diagnostic = Diagnostic::new(
        &a.name,
        format!(
            "{} in {} lacks {names}, which its twin has",
            shown(&a.name),
            code(&at.file)
        ),
        at,
        judgement,
    );
    let places: Vec<Anchor> = missing
        .iter()
        .map(|it| context.at(richer.symbol.file, it.1))
        .collect();
    let group = format!(
        "types in {} that lack fields of their twins",
        context.module_of(context.path(poorer.symbol.file))
    );
    Some(
        diagnostic
            .evidence([format!("The twin has them at {}.", listed(&places))])
            .related(places)
            .related([other])
            .symbol(&a.name)
            .group(group),
    )
}
