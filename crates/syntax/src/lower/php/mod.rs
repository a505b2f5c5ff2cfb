//! Lowers PHP through tree-sitter. A variable's name keeps its `$`, and a property's does not.

mod declarations;
mod doc;

use self::declarations::{declaration, function};
use super::builder::{Builder, Lower};
use super::front::{self, Context, Front};
use super::sitter::{self, Syntax};
use crate::Role::{
    Arg, Body, Callee, Child, Cond, Else, Name, Receiver, Target, Then, Type, Value,
};
use crate::{Flags, Kind, Role, Span, Tag};

pub(crate) fn lower(text: &str) -> Builder {
    front::file(
        text,
        sitter::parse(text, tree_sitter_php::LANGUAGE_PHP.into()),
        rules,
    )
}

pub(super) fn rules<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    if !(declaration(f, node) || statement(f, node) || expression(f, node)) {
        match node.kind() {
            "program" => program(f, node),
            "ERROR"
            | "expression_statement"
            | "parenthesized_expression"
            | "arguments"
            | "formal_parameters"
            | "attribute_list"
            | "attribute_group"
            | "named_type"
            | "optional_type"
            | "base_clause"
            | "class_interface_clause"
            | "switch_block"
            | "match_block"
            | "match_condition_list"
            | "by_ref"
            | "else_clause"
            | "finally_clause"
            | "clone_expression"
            | "error_suppression_expression" => f.children(node),
            "php_tag" | "php_end_tag" | "text" | "text_interpolation" | "declare_statement"
            | "empty_statement" | "cast_type" => {}
            _ => f.opaque(node),
        }
    }
}

/// Lowers the file. A line `namespace A;` holds everything up to the next such line.
fn program<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let statements: Vec<Syntax> = node.children().collect();
    for run in statements.chunk_by(|_, next| next.kind() != "namespace_definition") {
        let first = run[0];
        let end = run[run.len() - 1].span().end;
        let inside = first
            .fields("body")
            .flat_map(Syntax::children)
            .chain(run[1..].iter().copied());
        match first.field("name") {
            Some(name) if first.kind() == "namespace_definition" => {
                f.node(Kind::Namespace, Span::new(first.span().start, end), |f| {
                    f.flag(Flags::PUBLIC);
                    f.leaf_as(Name, Kind::Key, name);
                    f.body(Span::new(name.span().end, end), Context::empty(), |f| {
                        f.all(Child, inside)
                    });
                })
            }
            None if first.kind() == "namespace_definition" => f.all(Child, inside),
            _ => f.all(Child, run.iter().copied()),
        }
    }
}

/// Lowers the target of an assignment.
fn target<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match node.kind() {
        "variable_name" => f.leaf(Kind::Binding, node),
        "list_literal" => f.node(Kind::List, node, |f| f.each(Child, node.children(), target)),
        "by_ref" | "pair" => {
            for child in node.children() {
                target(f, child);
            }
        }
        _ => f.lower(node),
    }
}

/// Lowers an `if`. `rest` holds the clauses that follow it.
fn branch<'c>(f: &mut Front<'c>, node: Syntax<'c>, rest: &[Syntax<'c>]) {
    f.node(Kind::If, node, |f| {
        f.field(Cond, node, "condition");
        f.field(Then, node, "body");
        match rest {
            [next, rest @ ..] if next.kind() == "else_if_clause" => {
                f.role(Else, |f| branch(f, *next, rest))
            }
            _ => f.all(Else, rest.iter().copied()),
        }
    });
}

fn statement<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "compound_statement" | "colon_block" => {
            f.with_children(Kind::Block, Tag::None, Child, node)
        }
        "if_statement" | "conditional_expression" => {
            branch(f, node, &node.fields("alternative").collect::<Vec<_>>())
        }
        "while_statement" | "do_statement" | "for_statement" => f.c_loop(node),
        "foreach_statement" => f.tagged(Kind::Loop, Tag::Each, node, |f| {
            f.all(Value, node.children().next());
            f.each(Target, node.children().nth(1), target);
            f.all(Body, node.children().skip(2));
        }),
        "return_statement" => f.with_children(Kind::Return, Tag::None, Value, node),
        "throw_expression" => f.with_children(Kind::Throw, Tag::None, Value, node),
        "yield_expression" => f.with_children(Kind::Yield, Tag::None, Value, node),
        "break_statement" => f.leaf(Kind::Break, node),
        "continue_statement" => f.leaf(Kind::Continue, node),
        "try_statement" => f.node(Kind::Try, node, |f| {
            f.field(Body, node, "body");
            f.all(Child, node.of_kind("catch_clause"));
            f.all(Role::Finally, node.child("finally_clause"));
        }),
        "catch_clause" => f.node(Kind::Catch, node, |f| {
            f.field(Type, node, "type");
            f.each(Target, node.field("name"), target);
            f.field(Body, node, "body");
        }),
        "switch_statement" => f.with_fields(
            Kind::Switch,
            Tag::FallThrough,
            node,
            &[(Value, "condition"), (Child, "body")],
        ),
        "match_expression" => f.with_fields(
            Kind::Switch,
            Tag::Match,
            node,
            &[(Value, "condition"), (Child, "body")],
        ),
        "case_statement" | "match_conditional_expression" => {
            f.with_roles(Kind::Case, Tag::None, node, &[Value, Body])
        }
        "default_statement" | "match_default_expression" => f.node(Kind::Case, node, |f| {
            f.flag(Flags::DEFAULT);
            f.all(Body, node.children());
        }),
        "require_expression"
        | "require_once_expression"
        | "include_expression"
        | "include_once_expression" => {
            let mut path = node.children().next();
            while let Some(inner) = path.filter(|path| path.kind() == "parenthesized_expression") {
                path = inner.children().next();
            }
            let beside = path.filter(|path| {
                path.field("left")
                    .is_some_and(|left| f.text_of(left) == "__DIR__")
            });
            f.tagged(Kind::Import, Tag::Module, node, |f| {
                f.all(
                    Role::Source,
                    beside.and_then(|path| path.field("right")).or(path),
                )
            });
        }
        _ => return false,
    }
    true
}

/// Lowers a member access with `->` or `::`.
fn member<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let is_static = node.field("object").is_none();
    let name = node
        .field("name")
        .or(node.children().last())
        .unwrap_or(node);
    // In `Type::$name`, drop the `$` as for any other property.
    let name = match node.kind() {
        "scoped_property_access_expression" => name.child("name").unwrap_or(name),
        _ => name,
    };
    match name.kind() {
        "name" => f.member(
            if is_static { Tag::Path } else { Tag::None },
            node.children().next(),
            name,
        ),
        _ => f.node(Kind::Opaque, node, |f| {
            f.all(Child, node.children().take(2))
        }),
    }
}

fn expression<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "variable_name" | "name" | "relative_scope" => match f.text_of(node) {
            "$this" | "self" | "static" => f.leaf(Kind::This, node),
            "parent" => f.leaf(Kind::Super, node),
            _ => f.leaf(Kind::Name, node),
        },
        "qualified_name" => f.path(node),
        "primitive_type" | "bottom_type" => {
            let kind = if f.text_of(node) == "static" {
                Kind::This
            } else {
                Kind::Type
            };
            f.leaf(kind, node)
        }
        "union_type" | "type_list" => f.with_children(Kind::Type, Tag::Union, Child, node),
        "intersection_type" => f.with_children(Kind::Type, Tag::Intersection, Child, node),
        "integer" | "float" => f.leaf(Kind::Number, node),
        "boolean" => f.leaf(Kind::Bool, node),
        "null" => f.leaf(Kind::Null, node),
        "string_content" | "escape_sequence" => f.leaf(Kind::Text, node),
        "string" => f.tagged(Kind::Str, Tag::Raw, node, |_| {}),
        "encapsed_string"
            if node
                .children()
                .all(|part| matches!(part.kind(), "string_content" | "escape_sequence")) =>
        {
            f.leaf(Kind::Str, node)
        }
        "encapsed_string" | "heredoc_body" => {
            f.with_children(Kind::Template, Tag::None, Child, node)
        }
        "array_creation_expression" => {
            let has_keys = node.children().any(|element| element.has_token("=>"));
            f.with_children(
                if has_keys { Kind::Map } else { Kind::List },
                Tag::None,
                Child,
                node,
            );
        }
        "array_element_initializer" if node.has_token("=>") => {
            f.with_roles(Kind::Pair, Tag::None, node, &[Name, Value])
        }
        "argument" if node.field("name").is_some() => f.node(Kind::Pair, node, |f| {
            f.leaves(Name, Kind::Key, node.field("name"));
            f.all(Value, node.outside_fields());
        }),
        "argument" | "array_element_initializer" => f.children(node),
        "variadic_unpacking" => f.with_children(Kind::Spread, Tag::None, Value, node),
        "subscript_expression" => f.with_roles(Kind::Index, Tag::None, node, &[Receiver, Value]),
        "class_constant_access_expression" if f.text_of(node).ends_with("::class") => {
            f.tagged(Kind::Cast, Tag::Path, node, |f| {
                f.all(Type, node.children().next())
            });
        }
        "member_access_expression"
        | "nullsafe_member_access_expression"
        | "scoped_property_access_expression"
        | "class_constant_access_expression" => member(f, node),
        "member_call_expression"
        | "nullsafe_member_call_expression"
        | "scoped_call_expression"
        | "function_call_expression" => {
            // `f(...)` does not call the function, but makes a closure of it.
            let is_value = node
                .field("arguments")
                .is_some_and(|list| list.child("variadic_placeholder").is_some());
            let (kind, tag, role) = if is_value {
                (Kind::Unary, Tag::Ref, Value)
            } else {
                (Kind::Call, Tag::None, Callee)
            };
            f.tagged(kind, tag, node, |f| {
                f.role(role, |f| match node.field("function") {
                    Some(function) => f.lower(function),
                    None => member(f, node),
                });
                f.field(Arg, node, "arguments");
            });
        }
        "object_creation_expression" => f.with_roles(Kind::New, Tag::None, node, &[Callee, Arg]),
        "anonymous_function" | "arrow_function" => {
            f.node(Kind::Lambda, node, |f| function(f, node))
        }
        "assignment_expression" | "reference_assignment_expression" => {
            let declares = node
                .field("left")
                .is_some_and(|left| matches!(left.kind(), "variable_name" | "list_literal"));
            f.tagged(
                if declares { Kind::Var } else { Kind::Assign },
                if declares { Tag::Hoisted } else { Tag::None },
                node,
                |f| {
                    doc::typed(
                        f,
                        None,
                        node,
                        "@var",
                        node.field("left").map_or("", |left| f.text_of(left)),
                    );
                    f.field(Value, node, "right");
                    f.each(Target, node.field("left"), target);
                },
            );
        }
        "augmented_assignment_expression" => f.assignment(node),
        "binary_expression" if f.operator(node) == "." => {
            f.with_children(Kind::Binary, Tag::Add, Child, node)
        }
        "binary_expression" => f.binary(node),
        "unary_op_expression" | "update_expression" => f.unary(node),
        _ => return false,
    }
    true
}
