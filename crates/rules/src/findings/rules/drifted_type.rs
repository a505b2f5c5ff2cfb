//! Two types of one name, of which one lacks a few fields of the other.

use coderec_facts::words::Place;
use coderec_syntax::{DeclId, Summary};

use super::prelude::*;
use crate::findings::copies::{Field, TypeShape};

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

/// Two types are twins if they share this many fields for each one that only one of them has.
const SHARED_PER_DIFFERENCE: usize = 4;

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for namesakes in &context.copies.types {
        for (index, a) in namesakes.iter().enumerate() {
            for b in &namesakes[index + 1..] {
                diagnostics.extend(check_pair(context, a, b));
            }
        }
    }
    diagnostics
}

fn check_pair(context: &Context, a: &TypeShape, b: &TypeShape) -> Option<Diagnostic> {
    let is_comparable = |shape: &TypeShape| {
        !shape.inherits && shape.is_serializable && context.is_live(shape.symbol.file)
    };
    let is_in_one_module = context.modules.of(a.symbol.file) == context.modules.of(b.symbol.file);
    if !is_comparable(a) || !is_comparable(b) || is_in_one_module {
        return None;
    }
    let (poorer, richer) = if lacking(a, b).len() >= lacking(b, a).len() {
        (a, b)
    } else {
        (b, a)
    };
    let missing = lacking(poorer, richer);
    let shared = richer.fields.len() - missing.len();
    let differences = missing.len() + lacking(richer, poorer).len();
    let is_supplied = |field: &&Field| is_added_by_wrapper(context, poorer, &field.name);
    if shared < differences * SHARED_PER_DIFFERENCE || missing.iter().all(is_supplied) {
        return None;
    }
    Some(diagnostic(context, poorer, richer, &missing))
}

/// The fields of `other` that `own` lacks.
fn lacking<'s>(own: &TypeShape, other: &'s TypeShape) -> Vec<&'s Field> {
    let mut missing = Vec::new();
    for (wire_name, field) in &other.fields {
        let is_present = own.fields.contains_key(wire_name)
            || own.hidden.contains(wire_name)
            || own.fields.values().any(|own| own.name == field.name);
        if !is_present {
            missing.push(field);
        }
    }
    missing
}

/// Whether a type in another file embeds or extends `shape`, and declares `field`. That type may be
/// the real twin.
fn is_added_by_wrapper(context: &Context, shape: &TypeShape, field: &str) -> bool {
    context.words.active(field).any(|mention| {
        let file = context.file(mention.file);
        let may_declare = mention.file != shape.symbol.file
            && mention.place == Place::Code
            && file.is_core()
            && context.words.has(&shape.name, mention.file);
        let Some(summary) = file.summary() else {
            return false;
        };
        let fields = summary.decls.iter().filter(|decl| decl.name == field);
        let mut owners = fields.filter_map(|decl| decl.parent);
        may_declare && owners.any(|owner| wraps(summary, owner, &shape.name))
    })
}

/// Whether the type `owner` embeds or extends a type called `inner`.
fn wraps(summary: &Summary, owner: DeclId, inner: &str) -> bool {
    let bases = &summary.decl(owner).bases;
    summary
        .members(owner)
        .any(|(_, member)| member.name == inner)
        || bases.iter().any(|base| base.ends_with(inner))
}

fn diagnostic(
    context: &Context,
    poorer: &TypeShape,
    richer: &TypeShape,
    missing: &[&Field],
) -> Diagnostic {
    let at = context.declared_at(poorer.symbol);
    let twin = context.declared_at(richer.symbol);
    let names = listed(missing.iter().map(|field| &field.name));
    let title = format!(
        "{} in {} lacks {names}, which its twin has",
        shown(&poorer.name),
        code(&at.file)
    );
    let steelman = format!(
        "{} may leave {names} out on purpose. But it has {} other fields of {}, and neither side \
         marks the difference.",
        code(&at),
        richer.fields.len() - missing.len(),
        code(&twin)
    );
    let impact = format!(
        "Data that passes from {} through {} loses {names}.",
        code(&twin.file),
        code(&at.file)
    );
    let places: Vec<Anchor> = missing
        .iter()
        .map(|field| context.at(richer.symbol.file, field.line))
        .collect();
    let module = context.module_of(&at.file);
    let judgement = Judgement::downgraded(steelman, impact).at(Severity::Medium);
    Diagnostic::new(&poorer.name, title, at, judgement)
        .evidence([format!("The twin has them at {}.", listed(&places))])
        .related(places)
        .see(twin)
        .symbol(&poorer.name)
        .group(format!("types in {module} that lack fields of their twins"))
}
