use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unread-option",
    Finder::Semantic,
    Low,
    Check::Nodes(&[Kind::Field], check),
)
.languages(&[Go, Script, Java])
.finds("A field of an options or config type that is set somewhere and read nowhere.")
.spares("Fields with tags or annotations, and names that a string or a template has.");

fn check<'g>(code: &Code<'g>, field: Node<'g>) -> Option<Diagnostic> {
    let name = field.name()?;
    let owner = code.class(field)?;
    let names = code.repo.vocabulary();
    need(
        !names.read.contains(name)
            && names.written.contains(name)
            && !names.quoted.contains(name)
            && !field.has(Flags::STATIC),
    )?;
    need(
        pattern!(r"(Options|Opts|Config|Settings)$").is_match(owner.name()?)
            && owner.get(Role::Base).is_none(),
    )?;
    need(
        field.get(Role::Decorator).is_none()
            && owner.get(Role::Decorator).is_none()
            && !code.unit.path.ends_with(".d.ts"),
    )?;
    need(
        !owner
            .walk()
            .any(|it| it.is(Kind::Name) && it.text() == name),
    )?;
    // A type of which little is read is passed on whole.
    let fields: Vec<&str> = owner
        .get(Role::Body)?
        .children()
        .filter(|it| it.is(Kind::Field))
        .filter_map(Node::name)
        .collect();
    need(
        fields.len() > 2
            && fields
                .iter()
                .filter(|it| !names.read.contains(**it))
                .count()
                == 1,
    )?;
    let title = format!(
        "The option {} is set, and never read",
        shown(&format!("{}.{name}", owner.name()?))
    );
    Some(code.report(
        field,
        title,
        "Setting it has no effect in this repository's code.",
        "Honour it, or remove it.",
    ))
}
