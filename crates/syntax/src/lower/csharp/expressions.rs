//! Expressions, types and patterns.

use super::declarations::parameters;
use crate::Role::{Arg, Body, Callee, Child, Name, Receiver, Target, Type, Value};
use crate::lower::builder::Lower;
use crate::lower::front::{Front, start_of};
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Tag};

/// Lowers `node` if it is an expression, a type or a pattern. Returns whether it was.
pub(super) fn lower<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "identifier" => f.leaf(Kind::Name, node),
        "this" => f.leaf(Kind::This, node),
        "base" => f.leaf(Kind::Super, node),
        "string_literal" => f.leaf(Kind::Str, node),
        "verbatim_string_literal" | "raw_string_literal" => {
            f.tagged(Kind::Str, Tag::Raw, node, |_| {})
        }
        "string_content" => f.leaf(Kind::Text, node),
        "integer_literal" | "real_literal" | "character_literal" => f.leaf(Kind::Number, node),
        "boolean_literal" => f.leaf(Kind::Bool, node),
        "null_literal" => f.leaf(Kind::Null, node),
        "predefined_type" => f.leaf(Kind::Type, node),
        "interpolated_string_expression" => f.node(Kind::Template, node, |f| {
            let parts = node
                .children()
                .filter(|part| matches!(part.kind(), "string_content" | "interpolation"));
            f.all(
                Child,
                parts.map(|part| part.children().nth(1).unwrap_or(part)),
            );
        }),
        "generic_name" => member(f, Tag::None, None, node),
        "qualified_name" => member(
            f,
            Tag::Path,
            node.field("qualifier"),
            node.field("name").unwrap_or(node),
        ),
        "alias_qualified_name" => f.tagged(Kind::Member, Tag::Path, node, |f| {
            f.leaf_as(Receiver, Kind::Name, start_of(node));
            f.leaves(Name, Kind::Key, node.field("name"));
        }),
        "member_access_expression" => member(
            f,
            Tag::None,
            node.field("expression"),
            node.field("name").unwrap_or(node),
        ),
        // For `a?.b()` the grammar has `a` and the call `.b()` side by side, so `a` waits until the
        // member access needs it.
        "conditional_access_expression" => {
            let depth = f.pending.len();
            f.pending.extend(node.field("condition"));
            for rest in node.outside_fields() {
                f.lower(rest);
            }
            f.pending.truncate(depth);
        }
        "member_binding_expression" => {
            let receiver = f.pending.pop();
            member(f, Tag::None, receiver, node.field("name").unwrap_or(node));
        }
        "element_binding_expression" => f.node(Kind::Index, node, |f| {
            let receiver = f.pending.pop();
            f.all(Receiver, receiver);
            f.all(Value, node.children());
        }),
        "element_access_expression" => f.with_fields(
            Kind::Index,
            Tag::None,
            node,
            &[(Receiver, "expression"), (Value, "subscript")],
        ),
        "invocation_expression"
            if node
                .field("function")
                .is_some_and(|callee| f.text_of(callee) == "nameof") =>
        {
            f.with_fields(Kind::Template, Tag::None, node, &[(Type, "arguments")]);
        }
        "invocation_expression" => f.with_fields(
            Kind::Call,
            Tag::None,
            node,
            &[(Callee, "function"), (Arg, "arguments")],
        ),
        "object_creation_expression" | "implicit_object_creation_expression" => {
            f.node(Kind::New, node, |f| {
                f.field(Callee, node, "type");
                f.all(Arg, node.child("argument_list"));
                f.all(Child, node.child("initializer_expression"));
            })
        }
        "argument" | "attribute_argument" if node.field("name").is_none() => f.children(node),
        "argument" | "attribute_argument" | "subpattern" | "with_initializer"
            if node.children().count() > 1 =>
        {
            pair(f, node)
        }
        "initializer_expression" | "collection_expression" => f.node(Kind::List, node, |f| {
            for element in node.children() {
                if element.kind() == "assignment_expression" {
                    pair(f, element)
                } else {
                    f.lower(element)
                };
            }
        }),
        "anonymous_object_creation_expression" => f.node(Kind::Opaque, node, |f| {
            let is_key = |member: &Syntax| {
                f.text[member.span().end as usize..]
                    .trim_start()
                    .starts_with('=')
            };
            f.all(
                Child,
                node.children()
                    .filter(|member| !is_key(member))
                    .collect::<Vec<_>>(),
            );
        }),
        "implicit_array_creation_expression" => f.children(node),
        "array_creation_expression" => f.node(Kind::Cast, node, |f| {
            f.all(Value, node.outside_fields());
            f.field(Type, node, "type");
        }),
        "with_expression" => f.with_roles(Kind::Cast, Tag::Check, node, &[Value, Child]),
        "tuple_expression" => f.with_children(Kind::List, Tag::Tuple, Child, node),
        "array_type" => f.with_fields(
            Kind::Type,
            Tag::Array,
            node,
            &[(Child, "type"), (Value, "rank")],
        ),
        "tuple_type" => f.tagged(Kind::Type, Tag::Tuple, node, |f| {
            for element in node.children() {
                f.field(Child, element, "type");
            }
        }),
        "lambda_expression" | "anonymous_method_expression" => f.node(Kind::Lambda, node, |f| {
            f.flag(Flags::ASYNC.when(f.text_of(node).starts_with("async")));
            f.all(crate::Role::Decorator, node.of_kind("attribute_list"));
            parameters(f, node);
            f.all(Body, node.field("body").or(node.child("block")));
        }),
        "await_expression" => f.with_children(Kind::Await, Tag::None, Value, node),
        "cast_expression" => f.with_fields(
            Kind::Cast,
            Tag::None,
            node,
            &[(Value, "value"), (Type, "type")],
        ),
        "as_expression" => f.with_fields(
            Kind::Cast,
            Tag::None,
            node,
            &[(Value, "left"), (Type, "right")],
        ),
        "typeof_expression" => f.with_fields(Kind::Cast, Tag::Path, node, &[(Type, "type")]),
        "default_expression" | "sizeof_expression" | "type_pattern" => {
            f.with_fields(Kind::Cast, Tag::None, node, &[(Type, "type")])
        }
        "is_expression" => f.with_fields(
            Kind::Binary,
            Tag::Is,
            node,
            &[(Child, "left"), (Type, "right")],
        ),
        "is_pattern_expression" => f.with_children(Kind::Binary, Tag::Is, Child, node),
        "declaration_pattern" | "declaration_expression" | "recursive_pattern" | "var_pattern" => f
            .tagged(Kind::Var, Tag::Test, node, |f| {
                f.field(Type, node, "type");
                f.all(
                    Child,
                    node.outside_fields()
                        .filter(|part| part.kind().ends_with("clause")),
                );
                f.each(
                    Target,
                    node.field("name")
                        .or(node.child("parenthesized_variable_designation")),
                    designation,
                );
            }),
        "assignment_expression" => {
            match node
                .field("left")
                .and_then(|left| left.child("parenthesized_variable_designation"))
            {
                Some(names) => f.node(Kind::Var, node, |f| {
                    f.field(Value, node, "right");
                    f.each(Target, [names], designation);
                }),
                None => f.assignment(node),
            }
        }
        "query_expression" => f.with_children(Kind::Comprehension, Tag::None, Child, node),
        "from_clause" => f.tagged(Kind::Var, Tag::Each, node, |f| {
            f.all(Value, node.outside_fields());
            f.leaves(Target, Kind::Binding, node.field("name"));
        }),
        "binary_expression" => f.binary(node),
        "prefix_unary_expression" | "postfix_unary_expression" => f.unary(node),
        _ => return false,
    }
    true
}

fn member<'c>(f: &mut Front<'c>, tag: Tag, receiver: Option<Syntax<'c>>, name: Syntax<'c>) {
    f.with_type_args(name, name.child("type_argument_list"), |f| {
        f.member(tag, receiver, name.child("identifier").unwrap_or(name))
    });
}

/// Lowers a node whose first child is a key, and whose others are its value.
fn pair<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.node(Kind::Pair, node, |f| {
        f.leaves(Name, Kind::Key, node.children().next());
        f.all(Value, node.children().skip(1));
    });
}

/// Lowers a name that is being declared, or several in parentheses.
pub(super) fn designation<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match node.children().next() {
        None => f.leaf(Kind::Binding, node),
        Some(_) => f.node(Kind::List, node, |f| {
            f.each(Child, node.children(), designation)
        }),
    }
}
