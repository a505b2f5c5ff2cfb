//! PHP, through tree-sitter. A variable's name keeps its `$`, and a property's does not.

mod doc;

use super::builder::{Builder, Lower};
use super::front::{self, Front};
use super::sitter::{self, Syntax};
use crate::Role::{
    Arg, Base, Body, Callee, Child, Cond, Else, Name, Param, Receiver, Target, Then, Type, Value,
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

/// `namespace A;` holds all up to the next such line.
fn program<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let statements: Vec<Syntax> = node.children().collect();
    for run in statements.chunk_by(|_, next| next.kind() != "namespace_definition") {
        let first = run[0];
        let end = run[run.len() - 1].span().end;
        let inside = first
            .fields("body")
            .flat_map(Syntax::children)
            .chain(run[1..].iter().copied());
        match first
            .field("name")
            .filter(|_| first.kind() == "namespace_definition")
        {
            Some(name) => f.node(Kind::Namespace, Span::new(first.span().start, end), |f| {
                f.flag(Flags::PUBLIC);
                f.leaf_as(Name, Kind::Key, name);
                f.body(Span::new(name.span().end, end), Flags::empty(), |f| {
                    f.all(Child, inside)
                });
            }),
            None if first.kind() == "namespace_definition" => f.all(Child, inside),
            None => f.all(Child, run.iter().copied()),
        }
    }
}

/// Starts a declaration with its flags, its attributes and its name.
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
                .any(|it| f.written(it) == "private");
            f.flag(
                Flags::PUBLIC.when(!is_private)
                    | Flags::STATIC.when(node.child("static_modifier").is_some()),
            );
            f.field(Role::Decorator, node, "attributes");
            f.words(Name, Kind::Key, name);
            rest(f);
        },
    );
}

fn declaration<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.field("name");
    match node.kind() {
        "namespace_use_declaration" => {
            let prefix = node
                .child("namespace_name")
                .map(|it| f.segments(it))
                .unwrap_or_default();
            for clause in node
                .field("body")
                .unwrap_or(node)
                .of_kind("namespace_use_clause")
            {
                let own = clause
                    .children()
                    .next()
                    .map(|it| f.segments(it))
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
            let tag = if name.is_some_and(|it| f.written(it) == "__construct") {
                Tag::Constructor
            } else {
                Tag::None
            };
            declare(f, Kind::Function, tag, node, name, |f| function(f, node));
        }
        "property_declaration" => node.of_kind("property_element").for_each(|it| {
            declare(
                f,
                Kind::Field,
                Tag::None,
                node,
                it.field("name").and_then(|name| name.child("name")),
                |f| {
                    doc::typed(
                        f,
                        node.field("type"),
                        node,
                        "@var",
                        it.field("name").map_or("", |name| f.written(name)),
                    );
                    f.field(Value, it, "default_value");
                },
            );
        }),
        "const_declaration" => node.of_kind("const_element").for_each(|it| {
            declare(f, Kind::Field, Tag::None, node, it.children().next(), |f| {
                f.flag(Flags::STATIC | Flags::CONST);
                f.all(Value, it.children().skip(1));
            });
        }),
        "simple_parameter" | "property_promotion_parameter" | "variadic_parameter" => {
            f.tagged(
                Kind::Param,
                if node.kind() == "variadic_parameter" {
                    Tag::Variadic
                } else {
                    Tag::None
                },
                node,
                |f| {
                    f.flag(Flags::PUBLIC.when(node.kind() == "property_promotion_parameter"));
                    f.field(Role::Decorator, node, "attributes");
                    let function = f.pending.last().copied().unwrap_or(node);
                    doc::typed(
                        f,
                        node.field("type"),
                        function,
                        "@param",
                        name.map_or("", |it| f.written(it)),
                    );
                    f.field(Value, node, "default_value");
                    f.each(Target, name, target);
                },
            );
        }
        "attribute" => f.decorator(node, node.children().next(), node.field("parameters")),
        _ => return false,
    }
    true
}

fn class<'c>(f: &mut Front<'c>, tag: Tag, node: Syntax<'c>) {
    declare(f, Kind::Class, tag, node, node.field("name"), |f| {
        let members = node.fields("body").flat_map(Syntax::children);
        // `parent::` skips the traits, but their methods win over the parent's.
        f.all(Base, node.child("base_clause"));
        let traits = members
            .clone()
            .filter(|it| it.kind() == "use_declaration")
            .flat_map(Syntax::children);
        f.all(
            Base,
            traits
                .filter(|it| it.kind() != "use_list")
                .chain(node.child("class_interface_clause")),
        );
        f.all(Arg, node.child("arguments"));
        f.body(node.field("body").unwrap_or(node), Flags::empty(), |f| {
            f.all(Child, members.filter(|it| it.kind() != "use_declaration"))
        });
    });
}

fn function<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.pending.push(node);
    f.field(Param, node, "parameters");
    f.pending.pop();
    doc::typed(f, node.field("return_type"), node, "@return", "");
    f.field(Body, node, "body");
}

/// What is assigned to.
fn target<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match node.kind() {
        "variable_name" => f.leaf(Kind::Binding, node),
        "list_literal" => f.node(Kind::List, node, |f| f.each(Child, node.children(), target)),
        "by_ref" | "pair" => node.children().for_each(|it| target(f, it)),
        _ => f.lower(node),
    }
}

/// An `if`, with the clauses that are left after it.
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
        "compound_statement" | "colon_block" => f.holding(Kind::Block, Tag::None, Child, node),
        "if_statement" | "conditional_expression" => {
            branch(f, node, &node.fields("alternative").collect::<Vec<_>>())
        }
        "while_statement" | "do_statement" | "for_statement" => f.c_loop(node),
        "foreach_statement" => f.tagged(Kind::Loop, Tag::Each, node, |f| {
            f.all(Value, node.children().next());
            f.each(Target, node.children().nth(1), target);
            f.all(Body, node.children().skip(2));
        }),
        "return_statement" => f.holding(Kind::Return, Tag::None, Value, node),
        "throw_expression" => f.holding(Kind::Throw, Tag::None, Value, node),
        "yield_expression" => f.holding(Kind::Yield, Tag::None, Value, node),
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
        "switch_statement" => f.shape(
            Kind::Switch,
            Tag::FallThrough,
            node,
            &[(Value, "condition"), (Child, "body")],
        ),
        "match_expression" => f.shape(
            Kind::Switch,
            Tag::Match,
            node,
            &[(Value, "condition"), (Child, "body")],
        ),
        "case_statement" | "match_conditional_expression" => {
            f.in_roles(Kind::Case, Tag::None, node, &[Value, Body])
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
            while let Some(inner) = path.filter(|it| it.kind() == "parenthesized_expression") {
                path = inner.children().next();
            }
            let beside = path.filter(|it| {
                it.field("left")
                    .is_some_and(|left| f.written(left) == "__DIR__")
            });
            f.tagged(Kind::Import, Tag::Module, node, |f| {
                f.all(
                    Role::Source,
                    beside.and_then(|it| it.field("right")).or(path),
                )
            });
        }
        _ => return false,
    }
    true
}

/// The member that `node` names with `->` or `::`.
fn member<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let is_static = node.field("object").is_none();
    let name = node
        .field("name")
        .or(node.children().last())
        .unwrap_or(node);
    let name = name
        .child("name")
        .filter(|_| node.kind() == "scoped_property_access_expression")
        .unwrap_or(name);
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
        "variable_name" | "name" | "relative_scope" => match f.written(node) {
            "$this" | "self" | "static" => f.leaf(Kind::This, node),
            "parent" => f.leaf(Kind::Super, node),
            _ => f.leaf(Kind::Name, node),
        },
        "qualified_name" => f.path(node),
        "primitive_type" | "bottom_type" => f.leaf(
            if f.written(node) == "static" {
                Kind::This
            } else {
                Kind::Type
            },
            node,
        ),
        "union_type" | "type_list" => f.holding(Kind::Type, Tag::Union, Child, node),
        "intersection_type" => f.holding(Kind::Type, Tag::Intersection, Child, node),
        "integer" | "float" => f.leaf(Kind::Number, node),
        "boolean" => f.leaf(Kind::Bool, node),
        "null" => f.leaf(Kind::Null, node),
        "string_content" | "escape_sequence" => f.leaf(Kind::Text, node),
        "string" => f.tagged(Kind::Str, Tag::Raw, node, |_| {}),
        "encapsed_string"
            if node
                .children()
                .all(|it| matches!(it.kind(), "string_content" | "escape_sequence")) =>
        {
            f.leaf(Kind::Str, node)
        }
        "encapsed_string" | "heredoc_body" => f.holding(Kind::Template, Tag::None, Child, node),
        "array_creation_expression" => {
            let has_keys = node.children().any(|it| it.has_token("=>"));
            f.holding(
                if has_keys { Kind::Map } else { Kind::List },
                Tag::None,
                Child,
                node,
            );
        }
        "array_element_initializer" if node.has_token("=>") => {
            f.in_roles(Kind::Pair, Tag::None, node, &[Name, Value])
        }
        "argument" if node.field("name").is_some() => f.node(Kind::Pair, node, |f| {
            f.words(Name, Kind::Key, node.field("name"));
            f.all(Value, node.loose());
        }),
        "argument" | "array_element_initializer" => f.children(node),
        "variadic_unpacking" => f.holding(Kind::Spread, Tag::None, Value, node),
        "subscript_expression" => f.in_roles(Kind::Index, Tag::None, node, &[Receiver, Value]),
        "class_constant_access_expression" if f.written(node).ends_with("::class") => {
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
            // `f(...)` makes a value of the function.
            let is_value = node
                .field("arguments")
                .is_some_and(|it| it.child("variadic_placeholder").is_some());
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
        "object_creation_expression" => f.in_roles(Kind::New, Tag::None, node, &[Callee, Arg]),
        "anonymous_function" | "arrow_function" => {
            f.node(Kind::Lambda, node, |f| function(f, node))
        }
        "assignment_expression" | "reference_assignment_expression" => {
            let declares = node
                .field("left")
                .is_some_and(|it| matches!(it.kind(), "variable_name" | "list_literal"));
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
                        node.field("left").map_or("", |it| f.written(it)),
                    );
                    f.field(Value, node, "right");
                    f.each(Target, node.field("left"), target);
                },
            );
        }
        "augmented_assignment_expression" => f.assignment(node),
        "binary_expression" if f.operator(node) == "." => {
            f.holding(Kind::Binary, Tag::Add, Child, node)
        }
        "binary_expression" => f.binary(node),
        "unary_op_expression" | "update_expression" => f.unary(node),
        _ => return false,
    }
    true
}
