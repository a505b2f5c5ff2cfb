//! Imports, classes, functions and their members.

use super::{doc, target};
use crate::Role::{Arg, Base, Body, Child, Name, Param, Target, Value};
use crate::lower::builder::Lower;
use crate::lower::front::{Context, Front};
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Tag};

/// Adds a declaration with its flags, its attributes and its name. `rest` adds its other children.
fn declare<'c>(
    f: &mut Front<'c>,
    kind: Kind,
    tag: Tag,
    node: Syntax<'c>,
    name: Option<Syntax<'c>>,
    rest: impl FnOnce(&mut Front<'c>),
) {
    f.tagged(
        kind,
        tag,
        f.undecorated(node, node.fields("attributes")),
        |f| {
            let is_private = node
                .of_kind("visibility_modifier")
                .any(|modifier| f.text_of(modifier) == "private");
            f.flag(
                Flags::PUBLIC.when(!is_private)
                    | Flags::STATIC.when(node.child("static_modifier").is_some()),
            );
            f.field(Role::Decorator, node, "attributes");
            f.leaves(Name, Kind::Key, name);
            rest(f);
        },
    );
}

/// Lowers `node` if it is a declaration. Returns whether it was.
pub(super) fn declaration<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.field("name");
    match node.kind() {
        "namespace_use_declaration" => {
            let prefix = node
                .child("namespace_name")
                .map(|path| f.segments(path))
                .unwrap_or_default();
            for clause in node
                .field("body")
                .unwrap_or(node)
                .of_kind("namespace_use_clause")
            {
                let own = clause
                    .children()
                    .next()
                    .map(|path| f.segments(path))
                    .unwrap_or_default();
                f.import(
                    clause,
                    &[&prefix[..], &own].concat(),
                    false,
                    clause.field("alias").map(Syntax::span),
                );
            }
        }
        "class_declaration" | "trait_declaration" | "anonymous_class" => class(f, Tag::None, node),
        "interface_declaration" => class(f, Tag::Interface, node),
        "enum_declaration" => class(f, Tag::Enum, node),
        "enum_case" => declare(f, Kind::Variant, Tag::None, node, name, |f| {
            f.field(Value, node, "value")
        }),
        "method_declaration" | "function_definition" => {
            let tag = if name.is_some_and(|name| f.text_of(name) == "__construct") {
                Tag::Constructor
            } else {
                Tag::None
            };
            declare(f, Kind::Function, tag, node, name, |f| function(f, node));
        }
        "property_declaration" => {
            for property in node.of_kind("property_element") {
                declare(
                    f,
                    Kind::Field,
                    Tag::None,
                    node,
                    property.field("name").and_then(|name| name.child("name")),
                    |f| {
                        doc::typed(
                            f,
                            node.field("type"),
                            node,
                            "@var",
                            property.field("name").map_or("", |name| f.text_of(name)),
                        );
                        f.field(Value, property, "default_value");
                    },
                );
            }
        }
        "const_declaration" => {
            for constant in node.of_kind("const_element") {
                declare(
                    f,
                    Kind::Field,
                    Tag::None,
                    node,
                    constant.children().next(),
                    |f| {
                        f.flag(Flags::STATIC | Flags::CONST);
                        f.all(Value, constant.children().skip(1));
                    },
                );
            }
        }
        "simple_parameter" | "property_promotion_parameter" | "variadic_parameter" => {
            let tag = if node.kind() == "variadic_parameter" {
                Tag::Variadic
            } else if node.field("reference_modifier").is_some() {
                Tag::Ref
            } else {
                Tag::None
            };
            f.tagged(Kind::Param, tag, node, |f| {
                // A promoted parameter also declares a property.
                f.flag(Flags::PUBLIC.when(node.kind() == "property_promotion_parameter"));
                f.field(Role::Decorator, node, "attributes");
                let function = f.pending.last().copied().unwrap_or(node);
                doc::typed(
                    f,
                    node.field("type"),
                    function,
                    "@param",
                    name.map_or("", |name| f.text_of(name)),
                );
                f.field(Value, node, "default_value");
                f.each(Target, name, target);
            });
        }
        "attribute" => f.decorator(node, node.children().next(), node.field("parameters")),
        _ => return false,
    }
    true
}

fn class<'c>(f: &mut Front<'c>, tag: Tag, node: Syntax<'c>) {
    declare(f, Kind::Class, tag, node, node.field("name"), |f| {
        let members = node.fields("body").flat_map(Syntax::children);
        // The parent class comes first, because `parent::` refers to it and skips the traits.
        f.all(Base, node.child("base_clause"));
        let traits = members
            .clone()
            .filter(|member| member.kind() == "use_declaration")
            .flat_map(Syntax::children);
        f.all(
            Base,
            traits
                .filter(|part| part.kind() != "use_list")
                .chain(node.child("class_interface_clause")),
        );
        f.all(Arg, node.child("arguments"));
        f.body(node.field("body").unwrap_or(node), Context::empty(), |f| {
            f.all(
                Child,
                members.filter(|member| member.kind() != "use_declaration"),
            )
        });
    });
}

pub(super) fn function<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.pending.push(node);
    f.field(Param, node, "parameters");
    f.pending.pop();
    doc::typed(f, node.field("return_type"), node, "@return", "");
    f.field(Body, node, "body");
}
