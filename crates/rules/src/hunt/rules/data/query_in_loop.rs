//! A query that runs once for each item, where one could fetch them all.

use super::models;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "query-in-loop",
    Finder::DataIntegrity,
    Low,
    Check::Nodes(&[Kind::Call, Kind::Member], check),
)
.languages(&[Python, Script, Ruby, Php, Go, Java])
.finds(
    "A read from the database in each round of a loop, that depends on the round: a query of \
         Django, Prisma, Rails, Laravel, JPA or `database/sql`, or a Django relation that was not \
         selected. It is medium if the loop is over the rows of another query.",
)
.spares(
    "Loops over a literal or over batches, writes, locks, and relations that are selected or \
         prefetched.",
);

/// A loop or a query with one of these words works on batches, or must go row by row.
const DELIBERATE_WORDS: &[&str] = &[
    "batch", "batches", "batched", "chunk", "chunks", "chunked", "lock", "locked", "insert",
    "update", "delete",
];

/// A loop, a comprehension or a call such as `each`.
struct Iteration<'g> {
    items: Node<'g>,
    variable: Node<'g>,
}

fn check<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Diagnostic> {
    if !code.is_product() {
        return None;
    }
    match node.kind() {
        Kind::Call => repeated_query(code, node),
        _ if code.family == Python => lazy_relation(code, node),
        _ => None,
    }
}

fn repeated_query<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let Iteration { items, variable } = iteration_around(code, call)?;
    // A model's method in the middle of a chain may only build the query.
    let is_read = code.is_spelled_as(KnownKind::DatabaseRead, call)
        || code.is_spelled_as(KnownKind::ModelRead, call)
            && code.call_on(call).is_none()
            && models::is_on_model(code, call);
    if !is_read {
        return None;
    }
    let mut source = code.value_of(items);
    let is_few = source.is(Kind::List) || items.walk().any(|part| part.called() == Some("range"));
    let is_deliberate =
        has_word(items.text(), DELIBERATE_WORDS) || has_word(call.text(), DELIBERATE_WORDS);
    if is_few || is_deliberate || !call.mentions(variable.text()) {
        return None;
    }
    if source.is(Kind::Await) {
        source = source.value()?;
    }
    let diagnostic = code.report(
        call,
        format!("A query runs once for each of {}", code.show(items)),
        "The number of queries grows with the number of items.",
        "Fetch them all in one query before the loop.",
    );
    Some(diagnostic.at(if gives_rows(code, source) {
        Medium
    } else {
        Low
    }))
}

fn gives_rows<'g>(code: &Code<'g>, call: Node<'g>) -> bool {
    let is_query = code.is_spelled_as(KnownKind::ModelRead, call)
        || code.is_spelled_as(KnownKind::QueryStep, call);
    call.is(Kind::Call)
        && (code.is_spelled_as(KnownKind::DatabaseRead, call)
            || is_query && models::is_on_model(code, call))
}

/// A relation of a Django model that is read for each row of a query which did not load it.
fn lazy_relation<'g>(code: &Code<'g>, member: Node<'g>) -> Option<Diagnostic> {
    let name = member.name()?;
    let row = member.get(Role::Receiver)?.of(Kind::Name)?;
    let Iteration { items, variable } = iteration_around(code, member)?;
    if member.role() == Role::Target || variable.text() != row.text() {
        return None;
    }
    let query = code.value_of(items).of(Kind::Call)?;
    let model = code.type_named(models::managed_model(query)?)?;
    let is_plain = |step: Node| {
        code.is_spelled_as(KnownKind::QueryStep, step)
            && !code.is_spelled_as(KnownKind::EagerLoad, step)
    };
    if !models::steps(query).all(is_plain) || !code.members(model).relations.contains(name) {
        return None;
    }
    // A row keeps what it has loaded, so only the first read costs.
    let function = code.function(member).unwrap_or(code.root);
    let mut earlier = function
        .walk()
        .filter(|node| node.id() > query.id() && node.id() < member.id());
    if earlier.any(|node| node.text() == member.text()) {
        return None;
    }
    let diagnostic = code.report(
        member,
        format!("{} is loaded row by row", code.show(member)),
        "Each row costs one more query.",
        format!(
            "Add {} to the query.",
            shown(&format!("select_related(\"{name}\")"))
        ),
    );
    Some(diagnostic.at(Medium).see(code.anchor(query)))
}

/// The nearest iteration that runs `node` in each round.
fn iteration_around<'g>(code: &Code<'g>, node: Node<'g>) -> Option<Iteration<'g>> {
    for outer in code.ancestors(node) {
        let parent = code.parent(outer);
        match outer.kind() {
            Kind::Lambda if code.is_spelled_as(KnownKind::Iteration, parent) => {
                return Some(Iteration {
                    items: parent.receiver()?,
                    variable: outer.get(Role::Param)?.binding()?,
                });
            }
            Kind::Function | Kind::Lambda => return None,
            Kind::Comprehension => {
                let head = outer.children().next()?;
                return if head.holds(node) {
                    None
                } else {
                    iteration_of(head)
                };
            }
            _ if outer.role() == Role::Body && parent.is(Kind::Loop) => {
                return iteration_of(parent);
            }
            _ => {}
        }
    }
    None
}

/// Of several variables the last is the item, as in `for index, item in …`.
fn iteration_of(head: Node<'_>) -> Option<Iteration<'_>> {
    let target = head.all(Role::Target).last()?;
    Some(Iteration {
        items: head.value()?,
        variable: target.walk().filter(|node| node.is(Kind::Binding)).last()?,
    })
}
