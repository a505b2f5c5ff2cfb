//! Lowers C and C++ through tree-sitter. Nothing is preprocessed, so every branch of an `#if` is
//! read.

mod declarations;
mod macros;

use super::builder::{Builder, Lower};
use super::front::{self, Context, Front, start_of};
use super::sitter::{self, Syntax};
use crate::Role::{Arg, Body, Callee, Child, Init, Name, Receiver, Target, Type, Value};
use crate::{Dialect, Flags, Kind, Tag};

pub(crate) fn lower(text: &str, dialect: Dialect) -> Builder {
    let code = macros::make_parsable(text);
    let as_c = || sitter::parse(&code, tree_sitter_c::LANGUAGE.into());
    // A header may be C that uses the keywords of C++ as names.
    let tree = if dialect == Dialect::C {
        as_c()
    } else {
        sitter::or_else(sitter::parse(&code, tree_sitter_cpp::LANGUAGE.into()), as_c)
    };
    front::file(text, tree, rules)
}

fn rules<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    if !(declarations::lower(f, node) || statement(f, node) || expression(f, node)) {
        match node.kind() {
            "translation_unit"
            | "ERROR"
            | "expression_statement"
            | "parenthesized_expression"
            | "argument_list"
            | "declaration_list"
            | "else_clause"
            | "init_statement"
            | "subscript_argument_list"
            | "preproc_else"
            | "parameter_list" => f.children(node),
            "preproc_if" | "preproc_ifdef" | "preproc_elif" | "preproc_elifdef" => f.all(
                Child,
                node.outside_fields().chain(node.fields("alternative")),
            ),
            "linkage_specification" => f.field(Child, node, "body"),
            "preproc_call"
            | "variadic_parameter"
            | "friend_declaration"
            | "placeholder_type_specifier"
            | "attribute_specifier"
            | "attribute_declaration" => {}
            _ => f.opaque(node),
        }
    }
}

fn statement<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "compound_statement" => f.node(Kind::Block, node, |f| {
            f.in_context(Context::LOCAL, |f| f.children(node))
        }),
        "if_statement" | "conditional_expression" => f.conditional(node),
        "condition_clause" => {
            f.field(Init, node, "initializer");
            for value in node.fields("value") {
                f.lower(value);
            }
        }
        "while_statement" | "do_statement" | "for_statement" => f.c_loop(node),
        "for_range_loop" => f.tagged(Kind::Loop, Tag::Each, node, |f| {
            f.field(Type, node, "type");
            f.field(Value, node, "right");
            f.each(Target, node.field("declarator"), declarations::binding);
            f.field(Body, node, "body");
        }),
        "switch_statement" => f.tagged(Kind::Switch, Tag::FallThrough, node, |f| {
            f.field(Value, node, "condition");
            f.all(Child, node.fields("body").flat_map(Syntax::children));
        }),
        "case_statement" => f.node(Kind::Case, node, |f| {
            f.flag(Flags::DEFAULT.when(node.field("value").is_none()));
            f.field(Value, node, "value");
            f.all(Body, node.outside_fields());
        }),
        "return_statement" | "co_return_statement" => {
            f.with_children(Kind::Return, Tag::None, Value, node)
        }
        "throw_statement" => f.with_children(Kind::Throw, Tag::None, Value, node),
        "break_statement" => f.leaf(Kind::Break, node),
        "continue_statement" => f.leaf(Kind::Continue, node),
        "goto_statement" => f.with_fields(Kind::Goto, Tag::None, node, &[(Name, "label")]),
        "labeled_statement" => f.with_roles(Kind::Labeled, Tag::None, node, &[Name, Body]),
        "try_statement" => f.with_roles(Kind::Try, Tag::None, node, &[Body, Child]),
        "catch_clause" => f.with_fields(
            Kind::Catch,
            Tag::None,
            node,
            &[(Target, "parameters"), (Body, "body")],
        ),
        _ => return false,
    }
    true
}

/// A qualified name is followed through no more scopes than this, which bounds the recursion.
const MAX_SCOPES: usize = 32;

/// Lowers `scope::name`. The grammar nests to the right and our tree to the left, so `scopes`
/// collects the scopes that come before `node`.
fn qualified<'c>(f: &mut Front<'c>, scopes: &[Option<Syntax<'c>>], node: Syntax<'c>) {
    if node.kind() == "qualified_identifier" && scopes.len() < MAX_SCOPES {
        return qualified(
            f,
            &[scopes, &[node.field("scope")]].concat(),
            node.field("name").unwrap_or(node),
        );
    }
    let name = match (node.field("name"), node.field("arguments")) {
        (Some(name), Some(_)) => name,
        _ => node,
    };
    f.with_type_args(node, node.field("arguments"), |f| {
        match scopes.split_last() {
            None => f.leaf(Kind::Name, name),
            Some((last, before)) => f.tagged(Kind::Member, Tag::Path, node, |f| {
                f.role(Receiver, |f| match last {
                    Some(scope) => qualified(f, before, *scope),
                    None => f.leaf(Kind::Name, start_of(node)),
                });
                f.leaf_as(Name, Kind::Key, name);
            }),
        }
    });
}

fn expression<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "identifier" | "type_identifier" | "namespace_identifier" => f.leaf(Kind::Name, node),
        "field_identifier" | "statement_identifier" => f.leaf(Kind::Key, node),
        "qualified_identifier" | "template_type" | "template_function" => qualified(f, &[], node),
        "this" => f.leaf(Kind::This, node),
        "string_literal" | "system_lib_string" => f.leaf(Kind::Str, node),
        "concatenated_string" | "raw_string_literal" => f.leaf(Kind::Template, node),
        "number_literal" | "char_literal" => f.leaf(Kind::Number, node),
        "true" | "false" => f.leaf(Kind::Bool, node),
        "null" => f.leaf(Kind::Null, node),
        "primitive_type" | "sized_type_specifier" => f.leaf(Kind::Type, node),
        "type_descriptor" => {
            for of in node.fields("type") {
                f.lower(of);
            }
        }
        "field_expression" => {
            let name = node.field("field").unwrap_or(node);
            f.with_type_args(node, name.field("arguments"), |f| {
                f.member(
                    Tag::None,
                    node.field("argument"),
                    name.field("name").unwrap_or(name),
                )
            });
        }
        "call_expression" => f.with_fields(
            Kind::Call,
            Tag::None,
            node,
            &[(Callee, "function"), (Arg, "arguments")],
        ),
        "new_expression" => f.with_fields(
            Kind::New,
            Tag::None,
            node,
            &[(Callee, "type"), (Arg, "arguments")],
        ),
        "subscript_expression" => f.with_roles(Kind::Index, Tag::None, node, &[Receiver, Value]),
        "cast_expression" | "compound_literal_expression" => f.with_fields(
            Kind::Cast,
            Tag::None,
            node,
            &[(Value, "value"), (Type, "type")],
        ),
        "initializer_list" => f.with_children(Kind::List, Tag::None, Child, node),
        "initializer_pair" => f.node(Kind::Pair, node, |f| {
            f.all(
                Name,
                node.field("designator")
                    .and_then(|designator| designator.children().next()),
            );
            f.field(Value, node, "value");
        }),
        "lambda_expression" => f.node(Kind::Lambda, node, |f| {
            for declarator in node.fields("declarator") {
                f.field(crate::Role::Param, declarator, "parameters");
            }
            f.field(Body, node, "body");
        }),
        "co_await_expression" => f.with_children(Kind::Await, Tag::None, Value, node),
        "binary_expression" => f.binary(node),
        "assignment_expression" => f.assignment(node),
        "unary_expression" | "pointer_expression" | "update_expression" => f.unary(node),
        _ => return false,
    }
    true
}
