//! Namespaces, `using` lines, types and their members.

use super::expressions::designation;
use crate::Role::{Arg, Base, Body, Callee, Child, Name, Param, Target, Type, Value};
use crate::lower::builder::Lower;
use crate::lower::front::{Context, Front};
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

/// Lowers `node` if it is a declaration. Returns whether it was.
pub(super) fn lower<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.field("name");
    match node.kind() {
        "using_directive" => using(f, node),
        "namespace_declaration" | "file_scoped_namespace_declaration" => {
            f.node(Kind::Namespace, node, |f| {
                f.flag(Flags::PUBLIC);
                f.leaves(Name, Kind::Key, name);
                let rest = Span::new(name.unwrap_or(node).span().end, node.span().end);
                f.body(rest, Context::empty(), |f| {
                    f.all(Child, node.field("body").unwrap_or(node).outside_fields())
                });
            })
        }
        "class_declaration" | "record_declaration" => class(f, Tag::None, node),
        "struct_declaration" => class(f, Tag::Struct, node),
        "interface_declaration" => class(f, Tag::Interface, node),
        "enum_declaration" => class(f, Tag::Enum, node),
        "enum_member_declaration" => declare(f, Kind::Variant, Tag::None, node, name, |f| {
            f.field(Value, node, "value")
        }),
        "delegate_declaration" => declare(f, Kind::Alias, Tag::None, node, name, |f| {
            f.role(Type, |f| {
                f.tagged(Kind::Type, Tag::Function, node, |f| function(f, node))
            });
        }),
        "constructor_declaration" => {
            declare(f, Kind::Function, Tag::Constructor, node, name, |f| {
                function(f, node)
            })
        }
        "method_declaration"
        | "local_function_statement"
        | "operator_declaration"
        | "conversion_operator_declaration" => {
            declare(f, Kind::Function, Tag::None, node, name, |f| {
                function(f, node)
            });
        }
        "destructor_declaration" => declare(f, Kind::Function, Tag::None, node, None, |f| {
            function(f, node)
        }),
        "property_declaration" | "event_declaration" | "indexer_declaration" => {
            let kind = if name.is_some() {
                Kind::Field
            } else {
                Kind::Function
            };
            declare(f, kind, Tag::None, node, name, |f| property(f, node));
        }
        "field_declaration" | "event_field_declaration" => {
            let list = node.child("variable_declaration").unwrap_or(node);
            for declarator in list.of_kind("variable_declarator") {
                declare(
                    f,
                    Kind::Field,
                    Tag::None,
                    node,
                    declarator.field("name"),
                    |f| {
                        f.field(Type, list, "type");
                        f.all(Value, declarator.outside_fields());
                    },
                );
            }
        }
        "variable_declaration" => {
            for declarator in node.of_kind("variable_declarator") {
                f.node(Kind::Var, node, |f| {
                    f.field(Type, node, "type");
                    f.all(Value, declarator.children().skip(1));
                    f.each(Target, declarator.children().next(), designation);
                });
            }
        }
        "type_parameter" => f.node(Kind::TypeParam, node, |f| {
            f.leaves(Name, Kind::Binding, name)
        }),
        "type_parameter_constraints_clause" => f.node(Kind::TypeParam, node, |f| {
            f.leaves(Name, Kind::Key, node.child("identifier"));
            for constraint in node.children().skip(1) {
                f.field(Base, constraint, "type");
            }
        }),
        "constructor_initializer" => f.node(Kind::Call, node, |f| {
            let kind = if node.has_token("base") {
                Kind::Super
            } else {
                Kind::This
            };
            f.leaf_as(Callee, kind, node);
            f.all(Arg, node.children());
        }),
        "primary_constructor_base_type" => {
            f.field(Base, node, "type");
            f.all(Arg, node.outside_fields());
        }
        "attribute" => f.decorator(node, name, node.child("attribute_argument_list")),
        _ => return false,
    }
    true
}

fn using<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let Some(path) = node.outside_fields().next() else {
        return;
    };
    let written = f.text_of(path);
    let skipped = if written.starts_with("global::") {
        "global::".len() as u32
    } else {
        0
    };
    let plain = Span::new(
        path.span().start + skipped,
        path.span().start + written.find('<').unwrap_or(written.len()) as u32,
    );
    let names = f.segments(plain);
    let alias = node.field("name").map(Syntax::span);
    f.in_context(Context::STATIC.when(node.has_token("global")), |f| {
        f.import(node, &names, alias.is_none(), alias)
    });
}

fn has_modifier<'c>(f: &Front<'c>, node: Syntax<'c>, words: &[&str]) -> bool {
    node.of_kind("modifier")
        .any(|modifier| words.contains(&f.text_of(modifier)))
}

/// Adds a declaration with its flags, its attributes, its name and its type parameters. `rest` adds
/// its other children.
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
        f.undecorated(node, node.of_kind("attribute_list")),
        |f| {
            let is_open = f.context.contains(Context::PUBLIC)
                || matches!(kind, Kind::Class | Kind::Alias)
                    && !has_modifier(f, node, &["private", "file"]);
            f.flag(
                Flags::PUBLIC
                    .when(is_open || has_modifier(f, node, &["public", "internal", "protected"])),
            );
            f.flag(
                Flags::STATIC.when(has_modifier(f, node, &["static", "const"]))
                    | Flags::CONST.when(has_modifier(f, node, &["const"])),
            );
            f.flag(Flags::ASYNC.when(has_modifier(f, node, &["async"])));
            f.all(Role::Decorator, node.of_kind("attribute_list"));
            let name_kind = if node.kind() == "local_function_statement" {
                Kind::Binding
            } else {
                Kind::Key
            };
            f.leaves(Name, name_kind, name);
            f.all(
                Role::TypeParam,
                node.of_kind("type_parameter_list")
                    .chain(node.of_kind("type_parameter_constraints_clause")),
            );
            f.all(
                Role::TypeArg,
                node.of_kind("explicit_interface_specifier")
                    .flat_map(Syntax::children),
            );
            rest(f);
        },
    );
}

fn class<'c>(f: &mut Front<'c>, tag: Tag, node: Syntax<'c>) {
    declare(f, Kind::Class, tag, node, node.field("name"), |f| {
        for base in node.of_kind("base_list").flat_map(Syntax::children) {
            let role = if base.kind() == "argument_list" {
                Arg
            } else {
                Base
            };
            f.all(role, [base]);
        }
        let body = node.field("body");
        let is_open = matches!(tag, Tag::Interface | Tag::Enum);
        f.body(
            body.map_or(Span::new(node.span().end, node.span().end), Syntax::span),
            Context::PUBLIC.when(is_open),
            |f| {
                // The parameters of a primary constructor are in scope throughout the class, as
                // fields are.
                for parameter in node
                    .of_kind("parameter_list")
                    .flat_map(|list| list.of_kind("parameter"))
                {
                    f.node(Kind::Field, parameter, |f| {
                        f.flag(Flags::PUBLIC.when(node.kind() == "record_declaration"));
                        f.all(Role::Decorator, parameter.of_kind("attribute_list"));
                        f.leaves(Name, Kind::Key, parameter.field("name"));
                        f.field(Type, parameter, "type");
                    });
                }
                f.all(Child, body.into_iter().flat_map(Syntax::children));
            },
        );
    });
}

pub(super) fn parameters<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let Some(list) = node.field("parameters") else {
        return;
    };
    if list.kind() == "implicit_parameter" {
        return f.bare_parameter(list);
    }
    for parameter in list.of_kind("parameter") {
        let role = if has_modifier(f, parameter, &["this"]) {
            Role::Receiver
        } else {
            Param
        };
        let tag = if has_modifier(f, parameter, &["ref", "out"]) {
            Tag::Ref
        } else {
            Tag::None
        };
        f.role(role, |f| {
            f.tagged(Kind::Param, tag, parameter, |f| {
                f.all(Role::Decorator, parameter.of_kind("attribute_list"));
                f.field(Type, parameter, "type");
                f.all(
                    Value,
                    parameter
                        .outside_fields()
                        .filter(|part| !matches!(part.kind(), "modifier" | "attribute_list")),
                );
                f.leaves(Target, Kind::Binding, parameter.field("name"));
            });
        });
    }
    // The grammar puts the parts of a `params` parameter directly in the list.
    if let (Some(array), Some(name)) = (list.field("type"), list.field("name")) {
        f.role(Param, |f| {
            f.tagged(Kind::Param, Tag::Variadic, name, |f| {
                f.all(Type, array.field("type").or(Some(array)));
                f.leaf_as(Target, Kind::Binding, name);
            });
        });
    }
}

fn function<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    parameters(f, node);
    f.all(Type, node.field("returns").or(node.field("type")));
    f.all(Role::Init, node.child("constructor_initializer"));
    f.in_context(Context::empty(), |f| f.field(Body, node, "body"));
}

fn property<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    parameters(f, node);
    f.field(Type, node, "type");
    for list in node.fields("accessors").filter(|list| {
        list.children()
            .any(|accessor| accessor.field("body").is_some())
    }) {
        f.body(list, Context::empty(), |f| {
            for accessor in list.children() {
                f.with_fields(Kind::Lambda, Tag::Accessor, accessor, &[(Body, "body")]);
            }
        });
    }
    f.field(Value, node, "value");
}
