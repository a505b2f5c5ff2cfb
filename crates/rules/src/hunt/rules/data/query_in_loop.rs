use coderec_facts::Lineage;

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

/// Whether `call` reads from a database.
fn reads<'g>(code: &Code<'g>, call: Node<'g>) -> Option<()> {
    let name = call.called()?;
    let receiver = call.receiver()?;
    let is_model = |bases: &str| {
        code.type_named(call.root()).is_some_and(|it| {
            Lineage::of(&code.repo.facts, it)
                .outside
                .iter()
                .any(|it| among(it, bases))
        })
    };
    need(match code.family {
        Python => {
            among(name, "get first exists count filter all")
                && call.callee().contains(".objects.")
                && code
                    .members(code.type_named(model_of(call)?)?)
                    .is_django_model
        }
        Script => {
            among(
                name,
                "findUnique findFirst findMany findUniqueOrThrow count",
            ) && code
                .repo
                .schemas()
                .prisma
                .contains_key(&receiver.name()?.to_lowercase())
        }
        Ruby => {
            among(
                name,
                "find find_by find_by! exists? first count pluck where all",
            ) && is_model("ActiveRecord.Base")
        }
        Php => {
            among(
                name,
                "find findOrFail first firstOrFail exists count get all",
            ) && is_model("Model")
        }
        Go => {
            among(name, "Query QueryRow QueryContext QueryRowContext")
                && among(receiver.last_name()?, "db DB tx")
        }
        _ => name.starts_with("find") && receiver.last_name()?.ends_with("Repository"),
    })
}

/// What stands before `.objects` in a chain.
pub(super) fn model_of(chain: Node<'_>) -> Option<Node<'_>> {
    let mut links = std::iter::successors(Some(chain), |it| {
        it.get(Role::Receiver).or(it.get(Role::Callee))
    });
    links
        .find(|it| it.is(Kind::Member) && it.name() == Some("objects"))?
        .get(Role::Receiver)
}

/// What the nearest loop around `node` goes over, and its variable.
fn round<'g>(code: &Code<'g>, node: Node<'g>) -> Option<(Node<'g>, Node<'g>)> {
    let around = code.above(node).find(|it| {
        it.is_function()
            || it.is(Kind::Comprehension)
            || it.role() == Role::Body && code.parent(*it).is(Kind::Loop)
    })?;
    let parent = code.parent(around);
    let head = match around.kind() {
        Kind::Comprehension => around.children().next().filter(|it| !it.holds(node))?,
        Kind::Function => return None,
        Kind::Lambda => {
            need(
                parent
                    .called()
                    .is_some_and(|it| among(it, "each map find_each forEach flat_map")),
            )?;
            return parent.receiver().zip(around.get(Role::Param)?.binding());
        }
        _ => parent,
    };
    head.value().zip(
        head.all(Role::Target)
            .last()?
            .walk()
            .filter(|it| it.is(Kind::Binding))
            .last(),
    )
}

fn relation<'g>(code: &Code<'g>, member: Node<'g>) -> Option<Diagnostic> {
    let name = member.name()?;
    let row = member
        .get(Role::Receiver)?
        .of(Kind::Name)
        .filter(|_| code.family == Python && member.role() != Role::Target)?;
    let (rows, _) = round(code, member).filter(|it| it.1.text() == row.text())?;
    let query = code
        .held(rows)
        .of(Kind::Call)
        .filter(|it| !pattern!(r"select_related|prefetch|values|\bonly\(").is_match(it.text()))?;
    let mut links = std::iter::successors(Some(query), |it| {
        it.receiver().filter(|it| it.is(Kind::Call))
    });
    need(links.all(|it| {
        it.called().is_some_and(|it| {
            among(
                it,
                "all filter exclude order_by iterator using distinct annotate",
            )
        })
    }))?;
    need(
        code.members(code.type_named(model_of(query)?)?)
            .relations
            .contains(name),
    )?;
    // A row keeps what it has loaded, so only the first read costs.
    let earlier = code
        .function(member)
        .unwrap_or(code.root)
        .walk()
        .filter(|it| it.id() > query.id() && it.id() < member.id());
    need(!earlier.into_iter().any(|it| it.text() == member.text()))?;
    let fix = format!(
        "Add {} to the query.",
        shown(&format!("select_related(\"{name}\")"))
    );
    let diagnostic = code.report(
        member,
        format!("{} is loaded row by row", code.show(member)),
        "Each row costs one more query.",
        fix,
    );
    Some(diagnostic.at(Medium).see(code.anchor(query)))
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    need(code.repo.project[code.unit.id].is_product())?;
    if call.is(Kind::Member) {
        return relation(code, call);
    }
    let (rows, variable) =
        round(code, call).filter(|_| code.method_on(call).is_none() || code.family == Go)?;
    reads(code, call).filter(|()| {
        !call
            .called()
            .is_some_and(|it| among(it, "filter where all"))
    })?;
    need(
        call.mentions(variable.text())
            && !code.held(rows).is(Kind::List)
            && !pattern!(r"(?i-u)batch|chunk|range\(|for_update|lock|insert|update|delete")
                .is_match(&format!("{} {}", rows.text(), call.text())),
    )?;
    let source =
        Some(code.held(rows)).map(|it| it.of(Kind::Await).and_then(Syntax::value).unwrap_or(it));
    let is_over_rows = source.and_then(|it| reads(code, it)).is_some();
    let diagnostic = code.report(
        call,
        format!("A query runs once for each of {}", code.show(rows)),
        "The number of queries grows with the number of items.",
        "Fetch them all in one query before the loop.",
    );
    Some(if is_over_rows {
        diagnostic.at(Medium)
    } else {
        diagnostic
    })
}
