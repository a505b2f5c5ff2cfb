//! A field whose greatest length differs between two descriptions of one thing.

use coderec_facts::snake_case;
use coderec_packs::KnownKind;
use coderec_syntax::{Decl, DeclKind};

use super::duplication::are_in_different_packages;
use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "limit-drift",
    Kind::Duplication,
    Check::Repository(check),
)
.finds(
    "A field whose greatest length differs between two schemas, forms or models of one thing, \
     or that one schema limits and its sibling does not.",
)
.spares(
    "Owners whose names share no subject, and an input that is stricter than the model which \
     stores it. It is SPECULATIVE, since the two are matched by their names.",
);

/// The words of a type's name that say what it is for, and not what it describes.
const ROLE_WORDS: [&str; 19] = [
    "create",
    "update",
    "patch",
    "edit",
    "add",
    "new",
    "schema",
    "form",
    "input",
    "dto",
    "request",
    "body",
    "serializer",
    "validator",
    "model",
    "entity",
    "base",
    "payload",
    "in",
];

/// The words of a schema's name which say that it takes input. A missing limit is a fault only in
/// such a schema.
const INPUT_WORDS: &[&str] = &["create", "update", "patch", "edit", "add", "form", "input"];

/// What one schema, form or model says of the length of one field.
struct Limit<'g> {
    owner: &'g str,
    field: &'g str,
    /// `None` if any length is allowed.
    max_length: Option<u32>,
    /// Whether the field is a column of a database.
    is_stored: bool,
    file: FileId,
    line: u32,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let limits = context.in_units(|unit| limits(context, unit));
    let by_field = group_by(&limits, |limit| (subject(limit.owner), limit.field));
    let mut diagnostics = Vec::new();
    for ((subject, _), limits) in by_field {
        if !subject.is_empty()
            && let Some((loose, strict)) = conflict(context, &limits)
        {
            diagnostics.extend(diagnostic(context, loose, strict));
        }
    }
    diagnostics
}

/// What a type describes: `createBoatSchema` and `BoatForm` both give `boat`.
fn subject(owner: &str) -> String {
    let name = snake_case(owner);
    let words = name.split('_');
    words.filter(|word| !ROLE_WORDS.contains(word)).collect()
}

/// An input that accepts more than another description of the field does, and that other one.
fn conflict<'l>(
    context: &Context,
    limits: &[&'l Limit<'l>],
) -> Option<(&'l Limit<'l>, &'l Limit<'l>)> {
    let allowed = |limit: &Limit| limit.max_length.unwrap_or(u32::MAX);
    for &loose in limits {
        if loose.is_stored || loose.max_length.is_none() && !has_word(loose.owner, INPUT_WORDS) {
            continue;
        }
        let strict = limits.iter().find(|other| {
            other.owner != loose.owner
                && allowed(other) < allowed(loose)
                && !are_in_different_packages(context, loose.file, other.file)
        });
        if let Some(strict) = strict {
            return Some((loose, strict));
        }
    }
    None
}

fn limits<'c>(context: &'c Context, unit: &'c Unit) -> Vec<Limit<'c>> {
    let Some(file) = context.code(unit) else {
        return Vec::new();
    };
    let mut limits: Vec<Limit> = Vec::new();
    for node in file.root.walk() {
        if node.is(NodeKind::Pair) {
            limits.extend(schema_entry(&file, node));
        }
        if let Some(max_length) = length_limit(&file, node) {
            limits.extend(limited_member(&file, node, max_length));
        }
    }
    // A member may state its limit twice, as in an annotation and in its value.
    limits.dedup_by_key(|limit| (limit.owner, limit.field, limit.line));
    limits
}

/// The length that `node` allows, if it is a call that sets a limit or has an argument that does.
fn length_limit<'g>(file: &Code<'g>, node: Node<'g>) -> Option<u32> {
    let number = |node: Node| node.of(NodeKind::Number)?.text().parse::<u32>().ok();
    let known = &file.repo.known;
    let call = node.of(NodeKind::Call)?;
    if let Some(length) = call.get(Role::Arg).and_then(number)
        && known.may_end_in(KnownKind::LengthLimit, call.called()?)
        && file.is_known(KnownKind::LengthLimit, call)
    {
        return Some(length);
    }
    for argument in call.pairs() {
        if let Some(length) = argument.value().and_then(number) {
            let name = format!("{}.{}", call.called()?, argument.key()?);
            if known.has(KnownKind::LengthLimit, Some(file.family), &name) {
                return Some(length);
            }
        }
    }
    None
}

/// The member of a type whose declaration has the limiting `call`.
fn limited_member<'g>(file: &Code<'g>, call: Node<'g>, max_length: u32) -> Option<Limit<'g>> {
    let member = file.summary.decl(file.summary.around(call.span())?);
    let owner = file.summary.decl(member.parent?);
    if !matches!(member.kind, DeclKind::Field | DeclKind::Variable) {
        return None;
    }
    // A limit inside a literal belongs to one of its entries.
    let is_in_member = |outer: &Node| member.span.contains(outer.span());
    let mut outers = file.ancestors(call).take_while(is_in_member);
    if outers.any(|outer| outer.is(NodeKind::Map)) {
        return None;
    }
    Some(Limit {
        owner: &owner.name,
        field: &member.name,
        max_length: Some(max_length),
        is_stored: is_column(file, member),
        file: file.unit.id,
        line: file.unit.line(member.span),
    })
}

fn is_column(file: &Code, member: &Decl) -> bool {
    let around = file.root.path_to(member.span).last().unwrap_or(file.root);
    around.walk().any(|node| {
        matches!(node.kind(), NodeKind::Name | NodeKind::Member)
            && member.span.contains(node.span())
            && file.is_known(KnownKind::ModelField, node)
    })
}

/// An entry such as `title: z.string().max(80)` in a schema that a variable holds.
fn schema_entry<'g>(file: &Code<'g>, entry: Node<'g>) -> Option<Limit<'g>> {
    let value = entry.value()?.of(NodeKind::Call)?;
    let mut chain = std::iter::successors(Some(value), |call| call.receiver());
    let max_length = chain.find_map(|call| length_limit(file, call));
    let written = value.written_path();
    let mut steps = written.split('.');
    if !steps.any(|step| step == "string") || steps.any(|step| step == "array") {
        return None;
    }
    // Any other step, such as `email`, may limit the text in a way of its own.
    let open_text = pattern!(r"^z\.string(\.(min|optional|nullable|trim))*$");
    if max_length.is_none() && !open_text.is_match(&written) {
        return None;
    }
    let owner = file.summary.decl(file.summary.around(entry.span())?);
    if owner.kind != DeclKind::Variable {
        return None;
    }
    Some(Limit {
        owner: &owner.name,
        field: entry.name()?,
        max_length,
        is_stored: false,
        file: file.unit.id,
        line: file.line(entry),
    })
}

fn diagnostic(context: &Context, loose: &Limit, strict: &Limit) -> Option<Diagnostic> {
    let at = context.at(loose.file, loose.line);
    let strict_at = context.at(strict.file, strict.line);
    let field = shown(loose.field);
    let loose_owner = shown(loose.owner);
    let strict_owner = shown(strict.owner);
    let limit = strict.max_length?;
    let allowed = match loose.max_length {
        Some(length) => format!("{length} characters"),
        None => "any length".to_owned(),
    };
    let subject = format!("{} {}", loose.owner, loose.field);
    let title =
        format!("{loose_owner} allows {allowed} for {field}, and {strict_owner} only {limit}");
    let steelman = format!(
        "{loose_owner} and {strict_owner} may be about different things, or differ on purpose. \
         Their names have the same subject, and both have {field}."
    );
    let impact = format!(
        "A value that {} accepts is later refused by {}.",
        code(&at),
        code(&strict_at)
    );
    let judgement = Judgement::downgraded(steelman, impact).at(Severity::Medium);
    let diagnostic = Diagnostic::new(subject, title, at, judgement)
        .speculative()
        .evidence([format!("The limit of {limit} is at {}.", code(&strict_at))])
        .see(strict_at)
        .group("fields whose limits differ between schemas".to_owned());
    Some(diagnostic)
}
