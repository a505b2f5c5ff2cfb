//! The fields of types that share a name.

use std::collections::BTreeMap;

use coderec_facts::Unit;
use coderec_semantic::Symbol;
use coderec_syntax::{Decl, DeclKind, Family, Flags, Kind};

use crate::findings::context::pattern;
use coderec_facts::Facts;

/// More types than this with one name follow a convention.
const MAX_NAMESAKES: usize = 4;

pub(crate) struct Shape {
    pub symbol: Symbol,
    pub name: String,
    pub family: Family,
    /// By their names on the wire, in lower case and without underscores: each as it is written,
    /// and its line.
    pub fields: BTreeMap<String, (String, u32)>,
    /// The fields that it keeps off the wire.
    pub hidden: Vec<String>,
    /// Whether it has fields from elsewhere too.
    pub inherits: bool,
    /// Whether it may be sent or stored. Go and Rust say so in the type.
    pub is_data: bool,
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

fn shape(unit: &Unit, symbol: Symbol, decl: &Decl, members: Vec<&Decl>) -> Shape {
    let text = unit.body.text();
    let mut shape = Shape {
        symbol,
        name: decl.name.to_string(),
        family: unit.family,
        fields: BTreeMap::new(),
        hidden: Vec::new(),
        inherits: !decl.bases.is_empty(),
        is_data: !matches!(unit.family, Family::Go | Family::Rust)
            || pattern!(r#"json:"|erialize"#).is_match(decl.span.of(text)),
    };
    let mut fields: Vec<(&str, u32)> = members
        .iter()
        .filter(|it| it.kind == DeclKind::Field && !it.flags.contains(Flags::STATIC))
        .map(|it| (it.name.as_str(), it.line))
        .collect();
    if decl.kind == DeclKind::Alias {
        let literal = unit
            .body
            .node(decl.node)
            .get(coderec_syntax::Role::Type)
            .filter(|it| it.text().starts_with('{') && it.text().ends_with('}'));
        fields.extend(
            literal
                .iter()
                .flat_map(|it| it.children())
                .filter(|it| it.kind() == Kind::Field)
                .filter_map(|it| Some((it.name()?, unit.line(it.span())))),
        );
    }
    for (name, line) in fields {
        let written = unit
            .span_of(line)
            .and_then(|it| text[it.start as usize..].lines().next())
            .unwrap_or_default();
        match pattern!(r#"json:"([\w-]+)"#)
            .captures(written)
            .and_then(|it| it.get(1))
            .map(|it| it.as_str())
        {
            Some("-") => shape.hidden.push(plain(name)),
            wire => drop(
                shape
                    .fields
                    .insert(plain(wire.unwrap_or(name)), (name.to_owned(), line)),
            ),
        }
    }
    shape
}

pub(super) fn find(facts: &Facts) -> Vec<Vec<Shape>> {
    let least = facts.graph.policy.thresholds.duplicate_fields;
    let all = facts.in_units(|unit| {
        let Some(summary) = facts.project()[unit.id].summary() else {
            return Vec::new();
        };
        let types = summary.declared().filter(|(_, it)| {
            it.kind.is_type()
                && it
                    .parent
                    .is_none_or(|it| summary.decl(it).kind == DeclKind::Namespace)
        });
        let shapes = types.map(|(decl, it)| {
            shape(
                unit,
                Symbol {
                    file: unit.id,
                    decl,
                },
                it,
                summary.members(decl).map(|(_, it)| it).collect(),
            )
        });
        shapes.filter(|it| it.fields.len() >= least).collect()
    });
    let mut named: BTreeMap<String, Vec<Shape>> = BTreeMap::new();
    for it in all {
        named.entry(it.name.clone()).or_default().push(it);
    }
    let is_convention =
        |name: &str| ["Props", "State", "Options", "Config", "Params", "Args"].contains(&name);
    named
        .into_values()
        .filter(|it| (2..=MAX_NAMESAKES).contains(&it.len()) && !is_convention(&it[0].name))
        .collect()
}
