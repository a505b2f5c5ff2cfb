//! Collects the fields of types that share a name.

use std::collections::BTreeMap;

use coderec_facts::{Facts, Unit};
use coderec_semantic::Symbol;
use coderec_source::pattern;
use coderec_syntax::{DeclId, DeclKind, Family, Flags, Kind, Node, Role, Summary};

use crate::findings::context::group_by;

/// More types than this with one name follow a convention, and are no copies.
const MAX_NAMESAKES: usize = 4;

/// Names that each module gives to a type of its own.
const GENERIC_NAMES: [&str; 6] = ["Props", "State", "Options", "Config", "Params", "Args"];

/// The traits that a struct derives in order to be sent or stored.
const SERIALIZING_TRAITS: [&str; 2] = ["Serialize", "Deserialize"];

pub(crate) struct Field {
    /// As it is written in the code.
    pub name: String,
    pub line: u32,
}

pub(crate) struct TypeShape {
    pub symbol: Symbol,
    pub name: String,
    pub family: Family,
    /// By their names on the wire, in lower case and without underscores.
    pub fields: BTreeMap<String, Field>,
    /// The fields that it keeps off the wire, in the same form.
    pub hidden: Vec<String>,
    /// Whether it has fields from elsewhere too.
    pub inherits: bool,
    /// Whether it may be sent or stored.
    pub is_serializable: bool,
}

/// The sets of types that have one name and enough fields to be compared.
pub(super) fn find(facts: &Facts) -> Vec<Vec<TypeShape>> {
    let shapes = facts.in_units(|unit| shapes(facts, unit));
    let mut sets = Vec::new();
    for (name, namesakes) in group_by(shapes, |shape| shape.name.clone()) {
        if (2..=MAX_NAMESAKES).contains(&namesakes.len()) && !GENERIC_NAMES.contains(&&*name) {
            sets.push(namesakes);
        }
    }
    sets
}

fn shapes(facts: &Facts, unit: &Unit) -> Vec<TypeShape> {
    let Some(summary) = facts.project()[unit.id].summary() else {
        return Vec::new();
    };
    let min_fields = facts.graph.policy.thresholds.duplicate_fields;
    let is_namespace = |decl: DeclId| summary.decl(decl).kind == DeclKind::Namespace;
    summary
        .declared()
        .filter(|(_, decl)| decl.kind.is_type() && decl.parent.is_none_or(is_namespace))
        .map(|(id, _)| shape(unit, summary, id))
        .filter(|shape| shape.fields.len() >= min_fields)
        .collect()
}

fn shape(unit: &Unit, summary: &Summary, id: DeclId) -> TypeShape {
    let decl = summary.decl(id);
    let node = unit.body.node(decl.node);
    // In these languages a type must say that it is serialised. In the others, any type may be.
    let must_opt_in = matches!(unit.family, Family::Go | Family::Rust);
    let mut shape = TypeShape {
        symbol: Symbol {
            file: unit.id,
            decl: id,
        },
        name: decl.name.to_string(),
        family: unit.family,
        fields: BTreeMap::new(),
        hidden: Vec::new(),
        inherits: !decl.bases.is_empty(),
        is_serializable: !must_opt_in || derives_serialization(node),
    };
    for (_, member) in summary.members(id) {
        if member.kind == DeclKind::Field && !member.flags.contains(Flags::STATIC) {
            let tag = json_tag(unit.body.node(member.node));
            shape.add_field(&member.name, member.line, tag);
        }
    }
    if decl.kind == DeclKind::Alias
        && let Some(literal) = node.get(Role::Type)
        && literal.text().starts_with('{')
        && literal.text().ends_with('}')
    {
        for field in literal.children().filter(|node| node.kind() == Kind::Field) {
            if let Some(name) = field.name() {
                shape.add_field(name, unit.line(field.span()), None);
            }
        }
    }
    shape
}

impl TypeShape {
    fn add_field(&mut self, name: &str, line: u32, json_tag: Option<&str>) {
        let normalize = |name: &str| name.to_lowercase().replace('_', "");
        self.is_serializable |= json_tag.is_some();
        let wire_name = match json_tag {
            Some("-") => return self.hidden.push(normalize(name)),
            Some("") | None => name,
            Some(renamed) => renamed,
        };
        let name = name.to_owned();
        self.fields
            .insert(normalize(wire_name), Field { name, line });
    }
}

fn derives_serialization(declaration: Node) -> bool {
    let mut names = declaration.all(Role::Decorator).flat_map(Node::walk);
    names.any(|name| SERIALIZING_TRAITS.contains(&name.text()))
}

/// The name in a struct tag such as `json:"name,omitempty"`. It is empty if the tag has only
/// options.
fn json_tag(field: Node<'_>) -> Option<&str> {
    let mut decorators = field.all(Role::Decorator);
    let tag = decorators.find(|decorator| decorator.kind() == Kind::Str)?;
    let found = pattern!(r#"json:"([\w-]*)"#).captures(tag.text())?;
    Some(found.get(1)?.as_str())
}
