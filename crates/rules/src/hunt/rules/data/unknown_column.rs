//! A query that names a field which its model does not have.

use super::models;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unknown-column",
    Finder::DataIntegrity,
    High,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Python, Ruby, Script])
.finds(
    "A query of Django, Rails or Prisma that names a column or an association which the model \
         does not have.",
)
.spares(
    "Models with a base from outside or a table of another name, annotations, reverse \
         relations and aliases.",
);

/// The last word of what projects call a Prisma client, unless it has `prisma` in it.
const CLIENT_WORDS: &[&str] = &["db", "tx"];
/// The parts of a Prisma query whose keys are fields.
const PRISMA_CLAUSES: &[&str] = &["where", "data", "orderBy", "include"];

struct UnknownField<'g> {
    /// The model's name in the query.
    model: Node<'g>,
    pair: Node<'g>,
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    // A migration sees the tables as they were then.
    if !code.is_spelled_as(KnownKind::ColumnQuery, call)
        || !code.is_product()
        || code.unit.path.contains("migrat")
    {
        return None;
    }
    let UnknownField { model, pair } = match code.family {
        Python => in_django(code, call),
        Ruby => in_rails(code, call),
        _ => in_prisma(code, call),
    }?;
    Some(code.report(
        pair,
        format!(
            "{} has no field {}",
            code.show(model),
            shown(field_of(pair)?)
        ),
        "The query fails whenever it runs.",
        "Use the name that the model has now.",
    ))
}

/// The field that a key starts with. Django writes a lookup after it, as in `name__exact`.
fn field_of(pair: Node<'_>) -> Option<&str> {
    pair.key()?.split("__").next()
}

fn in_django<'g>(code: &Code<'g>, call: Node<'g>) -> Option<UnknownField<'g>> {
    let model = models::managed_model(call)?;
    // Any other step, such as the method of a custom manager, may add fields.
    let keeps_fields = |step: Node| {
        code.is_spelled_as(KnownKind::QueryStep, step)
            && !code.is_spelled_as(KnownKind::QueryAnnotation, step)
    };
    if !models::steps(call).skip(1).all(keeps_fields) {
        return None;
    }
    let members = code.members(code.type_named(model)?);
    if !members.is_model || !members.is_closed {
        return None;
    }
    let exists = |field: &str| {
        members.has(code, field)
            || code.is_known_name(KnownKind::QueryKeyword, field)
            || code.repo.vocabulary().annotated.contains(field)
            || code.repo.may_be_reverse_relation(field)
    };
    let pair = call
        .pairs()
        .find(|pair| !field_of(*pair).is_none_or(exists))?;
    Some(UnknownField { model, pair })
}

fn in_rails<'g>(code: &Code<'g>, call: Node<'g>) -> Option<UnknownField<'g>> {
    let model = call.receiver()?.of(Kind::Name)?;
    let columns = code
        .repo
        .schemas()
        .rails
        .get(&model.text().to_lowercase())?;
    let symbol = code.type_named(model)?;
    let class = code.repo.node(symbol)?;
    // A subclass, a model in a module and one that says so have a table of another name.
    let names_table = class
        .walk()
        .filter_map(Syntax::last_name)
        .any(|name| name.starts_with("table_name"));
    let is_nested = symbol.get(code.repo.project).parent.is_some();
    if class.get(Role::Base)?.text() != "ApplicationRecord" || is_nested || names_table {
        return None;
    }
    let members = code.members(symbol);
    let exists = |field: &str| {
        columns.contains(field)
            || columns.contains(&format!("{field}_id"))
            || members.has(code, field)
    };
    // `"users.name"` and `users: { name: … }` are about a joined table.
    let is_joined = |pair: Node| {
        pair.key().is_some_and(|key| key.contains('.'))
            || pair.value().is_none_or(|value| value.is(Kind::Map))
    };
    let pair = call
        .pairs()
        .find(|pair| !pair.key().is_none_or(exists) && !is_joined(*pair))?;
    Some(UnknownField { model, pair })
}

fn in_prisma<'g>(code: &Code<'g>, call: Node<'g>) -> Option<UnknownField<'g>> {
    let model = call.receiver()?;
    let client = model.get(Role::Receiver)?.text();
    if !has_word(client, &["prisma"]) && !ends_with_word(client, CLIENT_WORDS) {
        return None;
    }
    let fields = models::prisma_fields(code, call)?;
    let exists =
        |field: &str| fields.contains(field) || code.is_known_name(KnownKind::QueryKeyword, field);
    let query = call.arg(0)?;
    let pair = query
        .pairs()
        .filter(|clause| {
            clause
                .key()
                .is_some_and(|key| PRISMA_CLAUSES.contains(&key))
        })
        .filter_map(|clause| clause.value()?.of(Kind::Map))
        .flat_map(Syntax::pairs)
        .find(|pair| !pair.key().is_none_or(exists))?;
    Some(UnknownField {
        model: model.get(Role::Name)?,
        pair,
    })
}
