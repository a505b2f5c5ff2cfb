//! Packages, imports, types, functions and properties.

use super::is_type;
use crate::Role::{Arg, Base, Body, Callee, Child, Name, Param, Receiver, Target, Type, Value};
use crate::lower::builder::Lower;
use crate::lower::front::{Context, Front};
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

/// Lowers `node` if it is a declaration. Returns whether it was.
pub(super) fn lower<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.child("identifier");
    match node.kind() {
        "package_header" => f.leaves(Name, Kind::Key, node.children().next()),
        "import" => {
            let names = node
                .children()
                .next()
                .map(|path| f.segments(path))
                .unwrap_or_default();
            f.import(
                node,
                &names,
                node.has_token("*"),
                node.children().nth(1).map(Syntax::span),
            );
        }
        "class_declaration" | "object_declaration" | "object_literal" => class(f, node),
        // The members of a companion object are reached through the type around it.
        "companion_object" => f.in_context(Context::PUBLIC | Context::STATIC, |f| {
            f.all(Child, node.of_kind("class_body").flat_map(Syntax::children))
        }),
        "enum_entry" => declare(f, Kind::Variant, Tag::None, node, name, |f| {
            f.all(Arg, node.child("value_arguments"));
            for body in node.of_kind("class_body") {
                f.node(Kind::Class, body, |f| {
                    f.body(body, Context::PUBLIC, |f| f.children(body))
                });
            }
        }),
        "type_alias" => declare(f, Kind::Alias, Tag::None, node, name, |f| {
            f.all(Type, node.children().find(is_type))
        }),
        "function_declaration" => declare(f, Kind::Function, Tag::None, node, name, |f| {
            function(f, node)
        }),
        "secondary_constructor" => {
            let keyword = node.parts().find(|part| part.kind() == "constructor");
            declare(f, Kind::Function, Tag::Constructor, node, keyword, |f| {
                function(f, node)
            });
        }
        "anonymous_function" => f.node(Kind::Lambda, node, |f| function(f, node)),
        "constructor_delegation_call" => f.node(Kind::Call, node, |f| {
            let kind = if node.has_token("super") {
                Kind::Super
            } else {
                Kind::This
            };
            f.leaf_as(Callee, kind, node);
            f.all(Arg, node.child("value_arguments"));
        }),
        "property_declaration" => property(f, node),
        "type_parameter" | "type_constraint" => f.node(Kind::TypeParam, node, |f| {
            let kind = if node.kind() == "type_parameter" {
                Kind::Binding
            } else {
                Kind::Key
            };
            f.leaves(Name, kind, name);
            f.all(Base, node.children().filter(is_type));
        }),
        "constructor_invocation" | "explicit_delegation" => {
            f.all(Base, node.children().next());
            f.role(Role::Init, |f| match node.kind() {
                "constructor_invocation" => {
                    f.with_roles(Kind::New, Tag::None, node, &[Callee, Arg])
                }
                _ => f.all(Role::Init, node.children().skip(1)),
            });
        }
        "annotation" => {
            let called = node.child("constructor_invocation").unwrap_or(node);
            f.decorator(
                node,
                called.child("user_type"),
                called.child("value_arguments"),
            );
        }
        _ => return false,
    }
    true
}

fn modifiers(node: Syntax) -> impl Iterator<Item = Syntax> {
    node.of_kind("modifiers").flat_map(Syntax::children)
}

fn has_modifier<'c>(f: &Front<'c>, node: Syntax<'c>, word: &str) -> bool {
    modifiers(node).any(|modifier| f.text_of(modifier) == word)
}

/// Whether the declarations being lowered are local to a function.
fn is_local(f: &Front) -> bool {
    f.context.contains(Context::LOCAL)
}

/// Adds a declaration with its flags, its annotations, its name and its type parameters. `rest`
/// adds its other children.
fn declare<'c>(
    f: &mut Front<'c>,
    kind: Kind,
    tag: Tag,
    node: Syntax<'c>,
    name: Option<Syntax<'c>>,
    rest: impl FnOnce(&mut Front<'c>),
) {
    let annotations = || modifiers(node).filter(|modifier| modifier.kind() == "annotation");
    f.tagged(kind, tag, f.undecorated(node, annotations()), |f| {
        let is_plain_parameter =
            node.kind() == "class_parameter" && !node.has_token("val") && !node.has_token("var");
        f.flag(
            f.context.flags() & Flags::STATIC
                | Flags::PUBLIC.when(!has_modifier(f, node, "private") && !is_plain_parameter),
        );
        f.flag(
            Flags::ASYNC.when(has_modifier(f, node, "suspend"))
                | Flags::CONST.when(has_modifier(f, node, "const")),
        );
        f.all(Role::Decorator, annotations());
        let name_kind = if is_local(f) {
            Kind::Binding
        } else {
            Kind::Key
        };
        f.leaves(Name, name_kind, name);
        f.all(
            Role::TypeParam,
            node.of_kind("type_parameters")
                .chain(node.of_kind("type_constraints")),
        );
        f.in_context(Context::LOCAL, rest);
    });
}

fn class<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let body = node.child("class_body").or(node.child("enum_class_body"));
    let tag = match (node.has_token("interface"), has_modifier(f, node, "enum")) {
        (true, _) => Tag::Interface,
        (_, true) => Tag::Enum,
        _ => Tag::None,
    };
    declare(f, Kind::Class, tag, node, node.field("name"), |f| {
        f.all(Base, node.child("delegation_specifiers"));
        f.body(
            body.map_or(Span::new(node.span().end, node.span().end), Syntax::span),
            Context::PUBLIC,
            |f| {
                let lists = node
                    .of_kind("primary_constructor")
                    .flat_map(|constructor| constructor.of_kind("class_parameters"));
                for parameter in lists.flat_map(Syntax::children) {
                    declare(
                        f,
                        Kind::Field,
                        Tag::None,
                        parameter,
                        parameter.child("identifier"),
                        |f| {
                            f.all(Type, parameter.children().find(is_type));
                            f.all(
                                Value,
                                parameter
                                    .children()
                                    .skip_while(|part| !is_type(part))
                                    .skip(1),
                            );
                        },
                    );
                }
                f.all(Child, body.into_iter().flat_map(Syntax::children));
            },
        );
    });
}

/// Adds the receiver of an extension, which is the type before its name.
fn receiver<'c>(f: &mut Front<'c>, node: Syntax<'c>, name: Syntax<'c>) {
    let extended = node
        .children()
        .take_while(|child| child.span().start < name.span().start)
        .find(is_type);
    f.each(Receiver, extended, |f, of| {
        f.node(Kind::Param, of, |f| f.all(Type, [of]))
    });
}

fn function<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let Some(list) = node.child("function_value_parameters") else {
        return;
    };
    receiver(f, node, list);
    // The grammar has one flat list, with a parameter's modifiers before it and its default after
    // it.
    let parts: Vec<Syntax> = list.children().collect();
    for (at, &parameter) in parts
        .iter()
        .enumerate()
        .filter(|(_, part)| part.kind() == "parameter")
    {
        let before = parts[..at]
            .last()
            .filter(|part| part.kind() == "parameter_modifiers");
        let is_variadic = before.is_some_and(|modifiers| f.text_of(*modifiers).contains("vararg"));
        f.role(Param, |f| {
            let tag = if is_variadic {
                Tag::Variadic
            } else {
                Tag::None
            };
            f.tagged(Kind::Param, tag, parameter, |f| {
                f.all(
                    Role::Decorator,
                    before
                        .into_iter()
                        .flat_map(|modifiers| modifiers.of_kind("annotation")),
                );
                f.all(Type, parameter.children().find(is_type));
                f.all(
                    Value,
                    parts
                        .get(at + 1)
                        .copied()
                        .filter(|next| !next.kind().starts_with("parameter")),
                );
                f.leaves(Target, Kind::Binding, parameter.child("identifier"));
            });
        });
    }
    f.all(
        Type,
        node.children()
            .filter(|child| child.span().start > list.span().start)
            .find(is_type),
    );
    f.all(Role::Init, node.child("constructor_delegation_call"));
    f.in_context(Context::LOCAL, |f| {
        f.all(Body, node.child("function_body").or(node.child("block")))
    });
}

/// Lowers the name of a variable, or several in parentheses.
pub(super) fn variable<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match node.kind() {
        "multi_variable_declaration" => f.node(Kind::List, node, |f| {
            f.leaves(
                Child,
                Kind::Binding,
                node.children()
                    .filter_map(|variable| variable.child("identifier")),
            )
        }),
        _ => f.leaves(Target, Kind::Binding, node.child("identifier")),
    }
}

fn property<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let Some(declared) = node
        .children()
        .find(|child| child.kind().ends_with("variable_declaration"))
    else {
        return;
    };
    let after = node
        .children()
        .filter(|child| child.span().start > declared.span().start);
    let (accessors, value): (Vec<_>, Vec<_>) =
        after.partition(|child| matches!(child.kind(), "getter" | "setter"));
    let written = declared.children().find(is_type);
    if is_local(f) {
        return f.node(Kind::Var, node, |f| {
            f.all(Type, written);
            f.all(Value, value);
            f.each(Target, [declared], variable);
        });
    }
    let is_extension = node.children().any(|child| is_type(&child));
    let (kind, tag) = if is_extension || !accessors.is_empty() && value.is_empty() {
        (Kind::Function, Tag::Accessor)
    } else {
        (Kind::Field, Tag::None)
    };
    declare(f, kind, tag, node, declared.child("identifier"), |f| {
        receiver(f, node, declared);
        f.all(Type, written);
        f.all(Value, value);
        for accessor in accessors {
            match accessor.kind() {
                "getter" if kind == Kind::Function => f.all(Body, accessor.child("function_body")),
                _ => f.node(Kind::Lambda, accessor, |f| {
                    for name in accessor.of_kind("identifier") {
                        f.bare_parameter(name);
                    }
                    f.all(Body, accessor.child("function_body"));
                }),
            }
        }
    });
}
