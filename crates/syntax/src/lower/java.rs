//! Java, through tree-sitter.

use super::builder::{Builder, Lower};
use super::front::{self, Context, Front};
use super::sitter::{self, Syntax};
use crate::Role::{
    Arg, Base, Body, Callee, Child, Cond, Init, Name, Param, Receiver, Target, Type, Value,
};
use crate::{Flags, Kind, Role, Tag};

pub(crate) fn lower(text: &str) -> Builder {
    front::file(
        text,
        sitter::parse(text, tree_sitter_java::LANGUAGE.into()),
        rules,
    )
}

fn rules<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    if !(declaration(f, node) || statement(f, node) || expression(f, node)) {
        match node.kind() {
            "program"
            | "ERROR"
            | "expression_statement"
            | "parenthesized_expression"
            | "argument_list"
            | "type_list"
            | "formal_parameters"
            | "type_parameters"
            | "type_arguments"
            | "type_bound"
            | "superclass"
            | "super_interfaces"
            | "extends_interfaces"
            | "enum_body_declarations"
            | "resource_specification"
            | "switch_block"
            | "pattern"
            | "guard"
            | "finally_clause"
            | "record_pattern_body"
            | "static_initializer"
            | "annotated_type"
            | "throws"
            | "permits" => f.children(node),
            "module_declaration" | "dimensions" => {}
            _ => f.opaque(node),
        }
    }
}

fn annotations(node: Syntax) -> impl Iterator<Item = Syntax> {
    node.child("modifiers")
        .into_iter()
        .flat_map(Syntax::children)
}

/// Adds a declaration with its flags, its annotations and its name. `rest` adds its other children.
fn declare<'c>(
    f: &mut Front<'c>,
    kind: Kind,
    tag: Tag,
    node: Syntax<'c>,
    name: Option<Syntax<'c>>,
    rest: impl FnOnce(&mut Front<'c>),
) {
    let has = |word| {
        node.child("modifiers")
            .is_some_and(|modifiers| modifiers.has_token(word))
    };
    f.tagged(kind, tag, f.undecorated(node, annotations(node)), |f| {
        f.flag(
            Flags::PUBLIC.when(!has("private"))
                | Flags::STATIC.when(has("static"))
                | Flags::CONST.when(has("final")),
        );
        f.flag((Flags::STATIC | Flags::CONST).when(node.kind() == "constant_declaration"));
        f.all(Role::Decorator, annotations(node));
        // Only a class that is local to a method binds its name in a block.
        let name_kind =
            if kind == Kind::Class && !f.context.contains(Context::PUBLIC) && !f.pending.is_empty()
            {
                Kind::Binding
            } else {
                Kind::Key
            };
        f.leaves(Name, name_kind, name);
        f.field(Role::TypeParam, node, "type_parameters");
        rest(f);
    });
}

fn declaration<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.field("name");
    match node.kind() {
        "package_declaration" => f.leaves(Name, Kind::Key, node.children().last()),
        "import_declaration" => {
            let names = node
                .children()
                .next()
                .map(|path| f.segments(path))
                .unwrap_or_default();
            f.import(node, &names, node.child("asterisk").is_some(), None);
        }
        "class_declaration" | "record_declaration" => class(f, Tag::None, node),
        "enum_declaration" => class(f, Tag::Enum, node),
        "interface_declaration" | "annotation_type_declaration" => class(f, Tag::Interface, node),
        "method_declaration" | "annotation_type_element_declaration" => {
            declare(f, Kind::Function, Tag::None, node, name, |f| {
                method(f, node)
            })
        }
        "constructor_declaration" | "compact_constructor_declaration" => {
            declare(f, Kind::Function, Tag::Constructor, node, name, |f| {
                method(f, node)
            })
        }
        "field_declaration" | "constant_declaration" => {
            for declarator in node.fields("declarator") {
                declare(
                    f,
                    Kind::Field,
                    Tag::None,
                    node,
                    declarator.field("name"),
                    |f| typed(f, node, declarator),
                );
            }
        }
        "enum_constant" => declare(f, Kind::Variant, Tag::None, node, name, |f| {
            f.field(Arg, node, "arguments");
            for body in node.fields("body") {
                f.node(Kind::Class, body, |f| members(f, body, None));
            }
        }),
        "local_variable_declaration" => {
            for declarator in node.fields("declarator") {
                variable(f, node, declarator);
            }
        }
        "resource" if name.is_some() => variable(f, node, node),
        "formal_parameter" | "spread_parameter" => {
            let declarator = node.child("variable_declarator").unwrap_or(node);
            let tag = if name.is_some() {
                Tag::None
            } else {
                Tag::Variadic
            };
            f.tagged(Kind::Param, tag, node, |f| {
                f.all(Role::Decorator, annotations(node));
                typed(f, node, node);
                // The type of a variadic parameter is in no field.
                if name.is_none() {
                    f.all(
                        Type,
                        node.outside_fields()
                            .find(|part| part.kind() != "modifiers"),
                    );
                }
                f.leaves(Target, Kind::Binding, declarator.field("name"));
            });
        }
        "type_parameter" => f.node(Kind::TypeParam, node, |f| {
            f.leaves(Name, Kind::Binding, node.child("type_identifier"));
            f.all(Base, node.child("type_bound"));
        }),
        "annotation" | "marker_annotation" => f.decorator(node, name, node.field("arguments")),
        _ => return false,
    }
    true
}

fn class<'c>(f: &mut Front<'c>, tag: Tag, node: Syntax<'c>) {
    declare(f, Kind::Class, tag, node, node.field("name"), |f| {
        f.all(
            Base,
            ["superclass", "super_interfaces", "extends_interfaces"]
                .into_iter()
                .filter_map(|clause| node.child(clause)),
        );
        f.all(Role::TypeArg, node.child("permits"));
        for body in node.fields("body") {
            members(f, body, node.field("parameters"));
        }
    });
}

/// Adds the body of a type. Each component of a record becomes a field and the method that reads
/// it.
fn members<'c>(f: &mut Front<'c>, body: Syntax<'c>, components: Option<Syntax<'c>>) {
    f.body(body, Context::PUBLIC, |f| {
        for component in components.into_iter().flat_map(Syntax::children) {
            for kind in [Kind::Field, Kind::Function] {
                f.node(kind, component, |f| {
                    f.flag(Flags::PUBLIC.when(kind == Kind::Field));
                    f.leaves(Name, Kind::Key, component.field("name"));
                    f.field(Type, component, "type");
                });
            }
        }
        f.children(body);
    });
}

fn method<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.field(Param, node, "parameters");
    f.field(Type, node, "type");
    f.all(Role::TypeArg, node.child("throws"));
    f.pending.push(node);
    f.in_context(Context::empty(), |f| f.field(Body, node, "body"));
    f.pending.pop();
}

/// Adds the type of `node` and the value of `declarator`. Brackets after the name, as in `int a[]`,
/// make the type an array.
fn typed<'c>(f: &mut Front<'c>, node: Syntax<'c>, declarator: Syntax<'c>) {
    let written = node.field("type").filter(|of| f.text_of(*of) != "var");
    match declarator.field("dimensions") {
        Some(brackets) => f.role(Type, |f| {
            f.tagged(Kind::Type, Tag::Array, brackets, |f| f.all(Child, written))
        }),
        None => f.all(Type, written),
    }
    f.field(Value, declarator, "value");
}

fn variable<'c>(f: &mut Front<'c>, node: Syntax<'c>, declarator: Syntax<'c>) {
    f.node(Kind::Var, node, |f| {
        typed(f, node, declarator);
        f.leaves(Target, Kind::Binding, declarator.field("name"));
    });
}

fn statement<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "block" | "constructor_body" => f.with_children(Kind::Block, Tag::None, Child, node),
        "if_statement" | "ternary_expression" => f.conditional(node),
        "while_statement" | "do_statement" | "for_statement" => f.c_loop(node),
        "enhanced_for_statement" => f.tagged(Kind::Loop, Tag::Each, node, |f| {
            typed(f, node, node);
            f.leaves(Target, Kind::Binding, node.field("name"));
            f.field(Body, node, "body");
        }),
        "return_statement" => f.with_children(Kind::Return, Tag::None, Value, node),
        "throw_statement" => f.with_children(Kind::Throw, Tag::None, Value, node),
        "yield_statement" => f.with_children(Kind::Break, Tag::None, Value, node),
        "break_statement" => f.node(Kind::Break, node, |f| {
            f.leaves(Name, Kind::Key, node.children())
        }),
        "continue_statement" => f.node(Kind::Continue, node, |f| {
            f.leaves(Name, Kind::Key, node.children())
        }),
        "labeled_statement" => f.node(Kind::Labeled, node, |f| {
            f.leaves(Name, Kind::Key, node.children().take(1));
            f.all(Body, node.children().skip(1));
        }),
        "assert_statement" => f.with_roles(Kind::Assert, Tag::None, node, &[Cond, Value]),
        "synchronized_statement" => f.with_roles(Kind::With, Tag::None, node, &[Init, Body]),
        "try_statement" | "try_with_resources_statement" => f.node(Kind::Block, node, |f| {
            f.field(Child, node, "resources");
            f.node(Kind::Try, node, |f| {
                f.field(Body, node, "body");
                f.all(Child, node.of_kind("catch_clause"));
                f.all(Role::Finally, node.child("finally_clause"));
            });
        }),
        "catch_clause" => f.node(Kind::Catch, node, |f| {
            let parameter = node.child("catch_formal_parameter").unwrap_or(node);
            f.all(Type, parameter.child("catch_type"));
            f.leaves(Target, Kind::Binding, parameter.field("name"));
            f.field(Body, node, "body");
        }),
        "switch_expression" => {
            let has_rules = node
                .field("body")
                .is_some_and(|body| body.child("switch_rule").is_some());
            let tag = if has_rules {
                Tag::None
            } else {
                Tag::FallThrough
            };
            f.with_fields(
                Kind::Switch,
                tag,
                node,
                &[(Value, "condition"), (Child, "body")],
            );
        }
        "switch_rule" | "switch_block_statement_group" => f.node(Kind::Case, node, |f| {
            f.flag(
                Flags::DEFAULT.when(
                    node.of_kind("switch_label")
                        .any(|label| label.has_token("default")),
                ),
            );
            for part in node.of_kind("switch_label").flat_map(Syntax::children) {
                f.all(if part.kind() == "guard" { Cond } else { Value }, [part]);
            }
            f.all(
                Body,
                node.children()
                    .filter(|child| child.kind() != "switch_label"),
            );
        }),
        _ => return false,
    }
    true
}

fn expression<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "identifier" | "type_identifier" => f.leaf(Kind::Name, node),
        "this" => f.leaf(Kind::This, node),
        "super" => f.leaf(Kind::Super, node),
        "string_literal" => f.leaf(Kind::Str, node),
        "true" | "false" => f.leaf(Kind::Bool, node),
        "null_literal" => f.leaf(Kind::Null, node),
        "integral_type" | "floating_point_type" | "boolean_type" | "void_type" => {
            f.leaf(Kind::Type, node)
        }
        "scoped_identifier" => f.path(node),
        "scoped_type_identifier" => f.member(
            Tag::Path,
            node.children().next(),
            node.children().last().unwrap_or(node),
        ),
        "generic_type" => f.with_type_args(node, node.child("type_arguments"), |f| {
            f.all(Callee, node.children().next())
        }),
        "array_type" => f.with_fields(Kind::Type, Tag::Array, node, &[(Child, "element")]),
        "catch_type" => f.with_children(Kind::Type, Tag::Union, Child, node),
        "wildcard" => f.tagged(Kind::Type, Tag::Ref, node, |f| {
            f.all(Child, node.children().last())
        }),
        "class_literal" => f.with_children(Kind::Cast, Tag::Path, Type, node),
        "field_access"
            if node
                .field("field")
                .is_some_and(|field| field.kind() == "this") =>
        {
            f.with_fields(Kind::Cast, Tag::None, node, &[(Type, "object")])
        }
        "field_access" => f.member(
            Tag::None,
            node.field("object"),
            node.field("field").unwrap_or(node),
        ),
        "method_invocation" => f.node(Kind::Call, node, |f| {
            f.role(Callee, |f| {
                f.member(
                    Tag::None,
                    node.field("object"),
                    node.field("name").unwrap_or(node),
                )
            });
            f.field(Role::TypeArg, node, "type_arguments");
            f.field(Arg, node, "arguments");
        }),
        "explicit_constructor_invocation" => f.with_fields(
            Kind::Call,
            Tag::None,
            node,
            &[(Callee, "constructor"), (Arg, "arguments")],
        ),
        "object_creation_expression" => f.node(Kind::New, node, |f| {
            f.all(
                Child,
                node.outside_fields()
                    .filter(|part| part.kind() != "class_body"),
            );
            f.field(Callee, node, "type");
            f.field(Arg, node, "arguments");
            for body in node.of_kind("class_body") {
                f.node(Kind::Class, body, |f| {
                    f.field(Base, node, "type");
                    members(f, body, None);
                });
            }
        }),
        "method_reference" => f.tagged(Kind::Unary, Tag::Ref, node, |f| {
            match node.children().skip(1).last() {
                Some(name) if !node.has_token("new") => {
                    f.role(Value, |f| f.member(Tag::None, node.children().next(), name))
                }
                _ => f.all(Value, node.children().next()),
            }
        }),
        "lambda_expression" => f.node(Kind::Lambda, node, |f| {
            match node.field("parameters") {
                Some(list) if list.kind() == "formal_parameters" => f.all(Param, [list]),
                Some(list) => {
                    for name in list.walk().filter(|part| part.kind() == "identifier") {
                        f.bare_parameter(name);
                    }
                }
                None => {}
            }
            f.field(Body, node, "body");
        }),
        "array_access" => f.with_fields(
            Kind::Index,
            Tag::None,
            node,
            &[(Receiver, "array"), (Value, "index")],
        ),
        "array_initializer" | "element_value_array_initializer" => {
            f.with_children(Kind::List, Tag::None, Child, node)
        }
        "array_creation_expression" => f.node(Kind::Cast, node, |f| {
            f.all(Value, node.children().skip(1));
            f.role(Type, |f| {
                f.with_fields(Kind::Type, Tag::Array, node, &[(Child, "type")])
            });
        }),
        "cast_expression" => f.with_fields(
            Kind::Cast,
            Tag::None,
            node,
            &[(Value, "value"), (Type, "type")],
        ),
        "instanceof_expression" if node.field("name").is_some() => {
            f.tagged(Kind::Var, Tag::Test, node, |f| {
                f.field(Type, node, "right");
                f.field(Value, node, "left");
                f.leaves(Target, Kind::Binding, node.field("name"));
            })
        }
        "instanceof_expression" => f.with_fields(
            Kind::Binary,
            Tag::Is,
            node,
            &[(Child, "left"), (Type, "right"), (Child, "pattern")],
        ),
        "type_pattern" | "record_pattern_component" => f.tagged(Kind::Var, Tag::Test, node, |f| {
            f.all(Type, node.children().next());
            f.leaves(Target, Kind::Binding, node.children().skip(1).last());
        }),
        "element_value_pair" => f.node(Kind::Pair, node, |f| {
            f.leaves(Name, Kind::Key, node.field("key"));
            f.field(Value, node, "value");
        }),
        "binary_expression" => f.binary(node),
        "assignment_expression" => f.assignment(node),
        "unary_expression" | "update_expression" => f.unary(node),
        kind if kind.ends_with("_literal") => f.leaf(Kind::Number, node),
        _ => return false,
    }
    true
}
