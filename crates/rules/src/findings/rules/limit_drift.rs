use std::collections::BTreeMap;

use coderec_facts::{Unit, snake_case};
use coderec_syntax::{DeclKind, Family, Kind as Syntax, Span};

use super::copied_function::apart;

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

struct Limit {
    /// The name of its owner without words such as `Create` and `Schema`.
    subject: String,
    owner: String,
    field: String,
    most: Option<u32>,
    is_stored: bool,
    file: FileId,
    at: Anchor,
}

fn subject(owner: &str) -> String {
    const ROLES: [&str; 19] = [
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
    snake_case(owner)
        .split('_')
        .filter(|it| !ROLES.contains(it))
        .collect()
}

fn limits(context: &Context, unit: &Unit) -> Vec<Limit> {
    let text = unit.body.text();
    let most = pattern!(
        r"(?:max_length *= *|\.max\(|@Size\([^)]*max *= *|(?:MaxLength|StringLength)\()(\d+)"
    );
    let Some(summary) = context.project()[unit.id]
        .summary()
        .filter(|_| text.contains("z.string") || most.is_match(text))
    else {
        return Vec::new();
    };
    let limit = |owner: &str, field: &str, span: Span| {
        let written = span.of(text);
        let found = most.captures(written).and_then(|it| it[1].parse().ok());
        let is_open =
            pattern!(r"^\w+: z\.string\(\)(\.(min\(\d+\)|optional\(\)|nullable\(\)|trim\(\)))*$")
                .is_match(written);
        let is_text = !written.contains("z.")
            || written.contains("z.string")
                && !written.contains("z.object")
                && !written.contains("array");
        let subject = subject(owner);
        let at = context.at(unit.id, unit.line(span));
        (is_text && (found.is_some() || is_open) && !subject.is_empty()).then(|| Limit {
            subject,
            owner: owner.to_owned(),
            field: field.to_owned(),
            most: found,
            is_stored: written.contains("models.") || written.contains("Column"),
            file: unit.id,
            at,
        })
    };
    let members = summary
        .declared()
        .filter(|(_, it)| matches!(it.kind, DeclKind::Field | DeclKind::Variable))
        .filter_map(|(_, it)| limit(&summary.decl(it.parent?).name, &it.name, it.span));
    let pairs = unit
        .body
        .root()
        .walk()
        .filter(|it| it.kind() == Syntax::Pair && unit.family == Family::Script)
        .filter_map(|it| {
            let owner = summary.decl(summary.around(it.span())?);
            limit(
                Some(&owner.name).filter(|_| owner.kind == DeclKind::Variable)?,
                it.name()?,
                it.span(),
            )
        });
    members.chain(pairs).collect()
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let all = context.in_units(|unit| limits(context, unit));
    let mut fields: BTreeMap<(&str, &str), Vec<&Limit>> = BTreeMap::new();
    for it in all.iter() {
        fields.entry((&it.subject, &it.field)).or_default().push(it);
    }
    let diagnostic = |same: Vec<&Limit>| {
        let is_looser = |a: &Limit, b: &Limit| {
            a.owner != b.owner
                && !a.is_stored
                && a.most.unwrap_or(u32::MAX) > b.most.unwrap_or(u32::MAX)
                && apart(context, a.file, b.file).is_none()
        };
        let is_input = |it: &Limit| {
            it.most.is_some()
                || pattern!(r"(?i)create|update|patch|edit|add|form|input").is_match(&it.owner)
        };
        let (loose, strict) = same
            .iter()
            .filter(|it| is_input(it))
            .find_map(|a| Some((a, same.iter().find(|b| is_looser(a, b))?)))?;
        let field = shown(&loose.field);
        let most = strict.most?;
        let allowed = loose
            .most
            .map_or("any length".to_owned(), |it| format!("{it} characters"));
        let steelman = format!(
            "{} and {} may be about different things, or differ on purpose. Their names have the same subject, and both have {field}.",
            shown(&loose.owner),
            shown(&strict.owner)
        );
        let judgement = Judgement::downgraded(
            steelman,
            format!(
                "A value that {} accepts is later refused by {}.",
                code(&loose.at),
                code(&strict.at)
            ),
        )
        .at(Severity::Medium);
        let title = format!(
            "{} allows {allowed} for {field}, and {} only {most}",
            shown(&loose.owner),
            shown(&strict.owner)
        );
        let diagnostic = Diagnostic::new(
            format!("{} {}", loose.owner, loose.field),
            title,
            loose.at.clone(),
            judgement,
        )
        .speculative()
        .related([strict.at.clone()]);
        Some(
            diagnostic
                .evidence([format!("The limit of {most} is at {}.", code(&strict.at))])
                .group("fields whose limits differ between schemas".to_owned()),
        )
    };
    fields.into_values().filter_map(diagnostic).collect()
}
