//! An option that callers set and nothing honours.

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

/// The last word in the name of a type that holds options.
const OPTION_TYPE_WORDS: &[&str] = &["options", "opts", "config", "settings"];
/// With fewer fields, the others do not show that the type is read here at all.
const MIN_FIELDS: usize = 3;

fn check<'g>(code: &Code<'g>, field: Node<'g>) -> Option<Diagnostic> {
    let name = field.name()?;
    let vocabulary = code.repo.vocabulary();
    let is_only_written = vocabulary.written.contains(name)
        && !vocabulary.read.contains(name)
        && !vocabulary.quoted.contains(name);
    if !is_only_written || field.has(Flags::STATIC) {
        return None;
    }
    let owner = code.class(field)?;
    let owner_name = owner.name()?;
    if !ends_with_word(owner_name, OPTION_TYPE_WORDS) {
        return None;
    }
    // A serializer, a base or the library that is being described may read it.
    let is_read_outside = field.is_decorated()
        || owner.is_decorated()
        || owner.get(Role::Base).is_some()
        || code.unit.path.ends_with(".d.ts");
    let is_read_by_method = owner
        .walk()
        .any(|node| node.is(Kind::Name) && node.text() == name);
    if is_read_outside || is_read_by_method {
        return None;
    }
    // A type of which little is read is passed on whole.
    let members = owner.get(Role::Body)?.children();
    let fields: Vec<&str> = members
        .filter(|member| member.is(Kind::Field))
        .filter_map(Node::name)
        .collect();
    let unread = fields
        .iter()
        .filter(|field| !vocabulary.read.contains(**field));
    if fields.len() < MIN_FIELDS || unread.count() != 1 {
        return None;
    }
    Some(code.report(
        field,
        format!(
            "The option {} is set, and never read",
            shown(&format!("{owner_name}.{name}"))
        ),
        "Setting it has no effect in this repository's code.",
        "Honour it, or remove it.",
    ))
}
