//! A field that caches a method's result, and that every writer must remember to refresh.

use coderec_syntax::{DeclKind, Tag};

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

/// Fewer refreshes than this show no duty that the next writer could miss.
const MIN_REFRESHES: usize = 3;

/// How many refreshes become related places, which leaves room for the reader after them.
const RELATED_REFRESHES: usize = 6;

/// An assignment of the form `owner.field = owner.method()`.
struct Refresh<'g> {
    field: &'g str,
    method: &'g str,
    at: Anchor,
}

/// Where a field, and the method that it is derived from, are declared.
struct Declarations {
    field: Anchor,
    method: Anchor,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let refreshes = context.in_units(|unit| {
        let nodes = unit.body.root().walk();
        nodes.filter_map(|node| refresh(unit, node)).collect()
    });
    let by_field = group_by(refreshes, |refresh| (refresh.field, refresh.method));
    let mut diagnostics = Vec::new();
    for ((field, method), refreshes) in by_field {
        let sites: Vec<Anchor> = refreshes.into_iter().map(|refresh| refresh.at).collect();
        if sites.len() < MIN_REFRESHES || sites.iter().all(|site| site.file == sites[0].file) {
            continue;
        }
        let mut files = context.words.active(method).map(|mention| mention.file);
        if let Some(declared) = files.find_map(|file| declarations(context, file, field, method)) {
            diagnostics.push(diagnostic(context, field, method, declared, sites));
        }
    }
    diagnostics
}

fn refresh<'g>(unit: &Unit, node: Node<'g>) -> Option<Refresh<'g>> {
    if !node.is(NodeKind::Assign) || node.tag() != Tag::None {
        return None;
    }
    let target = node.get(Role::Target)?.of(NodeKind::Member)?;
    let call = node.get(Role::Value)?.of(NodeKind::Call)?;
    let has_same_owner = call.receiver()?.text() == target.get(Role::Receiver)?.text();
    if !has_same_owner || call.get(Role::Arg).is_some() {
        return None;
    }
    Some(Refresh {
        field: target.name()?,
        method: call.called()?,
        at: Anchor::line(&unit.path, unit.line(node.span())),
    })
}

/// Gives `None` unless one type of the product in `file` declares both.
fn declarations(
    context: &Context,
    file: FileId,
    field: &str,
    method: &str,
) -> Option<Declarations> {
    if !context.file(file).is_core() {
        return None;
    }
    let summary = context.file(file).summary()?;
    let (_, method) = summary
        .declared()
        .find(|(_, decl)| decl.name == method && decl.kind == DeclKind::Function)?;
    let (_, field) = summary
        .declared()
        .find(|(_, decl)| decl.name == field && decl.parent == method.parent)?;
    Some(Declarations {
        field: context.at(file, field.line),
        method: context.at(file, method.line),
    })
}

/// A place in another file that relies on `field` being fresh.
fn reader(context: &Context, field: &str, declared: &Anchor, sites: &[Anchor]) -> Option<Anchor> {
    context
        .words
        .active(field)
        .filter(|mention| context.file(mention.file).is_core())
        .map(|mention| context.at(mention.file, mention.line))
        .find(|at| at.file != sites[0].file && at.file != declared.file && !sites.contains(at))
}

fn diagnostic(
    context: &Context,
    field: &str,
    method: &str,
    declared: Declarations,
    sites: Vec<Anchor>,
) -> Diagnostic {
    let reader = reader(context, field, &declared.field, &sites);
    let title = format!(
        "{} must be refreshed from {} by hand",
        shown(field),
        shown(method)
    );
    let steelman = format!(
        "Each of the {} may be all that needs it today. But neither a setter nor the type makes \
         the next writer do the same.",
        count(sites.len(), "place")
    );
    let impact = format!(
        "New code changes what {} depends on and forgets the refresh, so {} goes by a stale value.",
        code(&declared.method),
        reader.as_ref().map_or("every reader".to_owned(), code)
    );
    let mut evidence = vec![format!("It is enforced at {}.", listed(&sites))];
    if let Some(reader) = &reader {
        evidence.push(format!("It is assumed at {}.", code(reader)));
    }
    let judgement = Judgement::downgraded(steelman, impact).at(Severity::Medium);
    Diagnostic::new(
        format!("{field} {method}"),
        title,
        declared.field,
        judgement,
    )
    .evidence(evidence)
    .related(sites.into_iter().take(RELATED_REFRESHES))
    .related(reader)
    .symbol(field)
}
