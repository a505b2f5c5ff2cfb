use std::collections::BTreeMap;

use coderec_syntax::{DeclKind, Kind as Syntax, Node, Role, Tag};

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::finding("derived-field", Kind::Invariant, Check::Repository(check))
        .finds(
            "A field that holds the result of a method of the same object, and that callers in \
         several files must refresh by hand.",
        )
        .spares(
            "Fields that are refreshed in fewer than three places or in one file, and methods that \
         take arguments. It is at most DOWNGRADED.",
        );

/// The field and the method of `it.field = it.method()`.
fn refresh(node: Node<'_>) -> Option<(&str, &str)> {
    let target = node
        .get(Role::Target)
        .filter(|_| node.kind() == Syntax::Assign && node.tag() == Tag::None)?;
    let value = node.get(Role::Value)?;
    let method = called(value).filter(|_| value.get(Role::Arg).is_none())?;
    let owner = target
        .get(Role::Receiver)
        .filter(|_| target.kind() == Syntax::Member)?;
    (value.get(Role::Callee)?.get(Role::Receiver)?.text() == owner.text())
        .then_some((target.name()?, method))
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let found = context.in_units(|unit| {
        unit.body
            .root()
            .walk()
            .filter_map(|it| Some((refresh(it)?, unit.id, unit.line(it.span()))))
            .collect()
    });
    let mut fields: BTreeMap<(&str, &str), Vec<(FileId, u32)>> = BTreeMap::new();
    for (key, file, line) in found {
        fields.entry(key).or_default().push((file, line));
    }
    let diagnostic = |((field, method), sites): ((&str, &str), Vec<(FileId, u32)>)| {
        let declares = |file: FileId| {
            let summary = context.project()[file]
                .summary()
                .filter(|_| is_core(&context.project()[file]))?;
            let (_, source) = summary
                .declared()
                .find(|(_, it)| it.name == method && it.kind == DeclKind::Function)?;
            let (_, stored) = summary
                .declared()
                .find(|(_, it)| it.name == field && it.parent == source.parent)?;
            Some((context.at(file, stored.line), context.at(file, source.line)))
        };
        let (stored, source) = context
            .words
            .active(method)
            .find_map(|it| declares(it.file))
            .filter(|_| sites.len() >= 3 && sites.iter().any(|it| it.0 != sites[0].0))?;
        let readers = context.words.active(field).filter(|it| {
            is_core(&context.project()[it.file])
                && it.file != sites[0].0
                && context.path(it.file) != stored.file
        });
        let assumed = readers.map(|it| context.at(it.file, it.line)).find(|it| {
            !sites
                .iter()
                .any(|(file, line)| context.at(*file, *line) == *it)
        });
        let enforced: Vec<Anchor> = sites
            .iter()
            .map(|(file, line)| context.at(*file, *line))
            .collect();
        let steelman = format!(
            "Each of the {} may be all that needs it today. But neither a setter nor the type makes the next writer do the same.",
            count(sites.len(), "place")
        );
        let impact = format!(
            "New code changes what {} depends on and forgets the refresh, so {} goes by a stale value.",
            code(&source),
            assumed.as_ref().map_or("every reader".to_owned(), code)
        );
        let diagnostic = Diagnostic::new(
            format!("{field} {method}"),
            format!(
                "{} must be refreshed from {} by hand",
                shown(field),
                shown(method)
            ),
            stored,
            Judgement::downgraded(steelman, impact).at(Severity::Medium),
        );
        let seen = [format!("It is enforced at {}.", listed(&enforced))]
            .into_iter()
            .chain(
                assumed
                    .as_ref()
                    .map(|it| format!("It is assumed at {}.", code(it))),
            );
        Some(
            diagnostic
                .evidence(seen)
                .related(enforced.into_iter().take(6))
                .related(assumed)
                .symbol(field),
        )
    };
    fields.into_iter().filter_map(diagnostic).collect()
}
