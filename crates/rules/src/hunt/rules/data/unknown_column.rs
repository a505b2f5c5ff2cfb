use super::query_in_loop::model_of;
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

fn in_django<'g>(code: &Code<'g>, call: Node<'g>) -> Option<(Node<'g>, Node<'g>)> {
    need(among(
        call.called()?,
        "filter exclude get get_or_create update",
    ))?;
    let mut links =
        std::iter::successors(call.receiver(), |it| it.receiver()).filter(|it| it.is(Kind::Call));
    need(links.all(|it| {
        it.called().is_some_and(|it| {
            among(
                it,
                "all filter exclude using order_by select_related prefetch_related",
            )
        })
    }))?;
    let model = model_of(call).filter(|_| {
        std::iter::successors(call.receiver(), |it| it.receiver())
            .last()
            .and_then(Node::name)
            == Some("objects")
    })?;
    let members = code.members(code.type_named(model)?);
    let names = code.repo.vocabulary();
    need(members.is_django_model && members.is_closed)?;
    let is_reverse = |name: &str| {
        code.repo.may_be_reverse(name) || among(name, "logentry defaults create_defaults")
    };
    let is_unknown = |it: &Node| {
        it.key()
            .and_then(|it| it.split("__").next())
            .is_some_and(|name| {
                !members.has(name) && !names.annotated.contains(name) && !is_reverse(name)
            })
    };
    Some((model, call.pairs().find(is_unknown)?))
}

fn in_rails<'g>(code: &Code<'g>, call: Node<'g>) -> Option<(Node<'g>, Node<'g>)> {
    let model = call
        .receiver()
        .filter(|_| {
            call.called()
                .is_some_and(|it| among(it, "where find_by find_by! exists? find_or_create_by"))
        })?
        .of(Kind::Name)?;
    let columns = code
        .repo
        .schemas()
        .rails
        .get(&model.text().to_lowercase())?;
    let class = code.type_named(model)?;
    let node = code.repo.node(class)?;
    need(
        node.get(Role::Base)?.text() == "ApplicationRecord"
            && !node.text().contains("table_name")
            && class.get(code.repo.project).parent.is_none(),
    )?;
    let members = code.members(class);
    let is_known = |name: &str| {
        columns.contains(name)
            || columns.contains(&format!("{name}_id"))
            || members.has(name)
            || name.contains('.')
    };
    Some((
        model,
        call.pairs().find(|it| {
            it.key().is_some_and(|it| !is_known(it))
                && it.value().is_some_and(|it| !it.is(Kind::Map))
        })?,
    ))
}

fn in_prisma<'g>(code: &Code<'g>, call: Node<'g>) -> Option<(Node<'g>, Node<'g>)> {
    let model = call.receiver()?.of(Kind::Member).filter(|_| {
        call.called().is_some_and(|it| {
            pattern!(r"^(find(Unique|First|Many)\w*|create|update|updateMany|upsert|delete|deleteMany|count)$")
                .is_match(it)
        })
    })?;
    need(pattern!(r"(?i-u)prisma|db$|^tx$").is_match(model.get(Role::Receiver)?.text()))?;
    let fields = code
        .repo
        .schemas()
        .prisma
        .get(&model.name()?.to_lowercase())?;
    let clauses = call
        .arg(0)?
        .pairs()
        .filter(|it| {
            it.key()
                .is_some_and(|it| among(it, "where data orderBy include"))
        })
        .filter_map(Syntax::value);
    let is_unknown = |it: &Node| {
        it.key().is_some_and(|it| {
            !fields.contains(it) && !among(it, "AND OR NOT") && !it.starts_with('_')
        })
    };
    Some((
        model.get(Role::Name)?,
        clauses
            .filter(|it| it.is(Kind::Map))
            .flat_map(Syntax::pairs)
            .find(is_unknown)?,
    ))
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    need(code.repo.project[code.unit.id].is_product() && !code.unit.path.contains("migrat"))?;
    let (model, pair) = match code.family {
        Python => in_django(code, call),
        Ruby => in_rails(code, call),
        _ => in_prisma(code, call),
    }?;
    let title = format!(
        "{} has no field {}",
        code.show(model),
        shown(pair.key()?.split("__").next()?)
    );
    Some(code.report(
        pair,
        title,
        "The query fails whenever it runs.",
        "Use the name that the model has now.",
    ))
}
