//! C#, through tree-sitter.

mod declarations;
mod expressions;

use super::builder::{Builder, Lower};
use super::front::{self, Front};
use super::sitter::{self, Syntax};
use crate::Role::{Body, Child, Cond, Init, Name, Target, Type, Value};
use crate::{Flags, Kind, Role, Tag};

pub(crate) fn lower(text: &str) -> Builder {
    front::file(text, parse(text), rules)
}

pub(super) fn parse(text: &str) -> Option<tree_sitter::Tree> {
    sitter::parse(text, tree_sitter_c_sharp::LANGUAGE.into())
}

pub(super) fn rules<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    if !(declarations::lower(f, node) || statement(f, node) || expressions::lower(f, node)) {
        match node.kind() {
            "compilation_unit"
            | "ERROR"
            | "expression_statement"
            | "parenthesized_expression"
            | "argument_list"
            | "bracketed_argument_list"
            | "local_declaration_statement"
            | "arrow_expression_clause"
            | "attribute_list"
            | "type_parameter_list"
            | "switch_body"
            | "when_clause"
            | "catch_filter_clause"
            | "finally_clause"
            | "constant_pattern"
            | "collection_element"
            | "expression_element"
            | "nullable_type"
            | "ref_type"
            | "scoped_type"
            | "pointer_type"
            | "preproc_else"
            | "global_statement"
            | "extension_body"
            | "global_attribute" => f.children(node),
            "preproc_if" => f.all(
                Child,
                node.outside_fields().chain(node.fields("alternative")),
            ),
            "implicit_type"
            | "attribute_target_specifier"
            | "empty_statement"
            | "interpolation_brace" => {}
            kind if kind.starts_with("preproc_") => {}
            _ => f.opaque(node),
        }
    }
}

fn statement<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "block" => f.with_children(Kind::Block, Tag::None, Child, node),
        "if_statement" | "conditional_expression" => f.conditional(node),
        "while_statement" | "do_statement" | "for_statement" => f.c_loop(node),
        "foreach_statement" => f.tagged(Kind::Loop, Tag::Each, node, |f| {
            f.field(Type, node, "type");
            f.field(Value, node, "right");
            f.each(Target, node.field("left"), expressions::designation);
            f.field(Body, node, "body");
        }),
        "return_statement" => f.with_children(Kind::Return, Tag::None, Value, node),
        "throw_statement" | "throw_expression" => {
            f.with_children(Kind::Throw, Tag::None, Value, node)
        }
        "yield_statement" => {
            let kind = if node.has_token("break") {
                Kind::Return
            } else {
                Kind::Yield
            };
            f.with_children(kind, Tag::None, Value, node)
        }
        "break_statement" => f.leaf(Kind::Break, node),
        "continue_statement" => f.leaf(Kind::Continue, node),
        "goto_statement" => f.node(Kind::Goto, node, |f| {
            f.leaves(Name, Kind::Key, node.children())
        }),
        "labeled_statement" => f.node(Kind::Labeled, node, |f| {
            f.leaves(Name, Kind::Key, node.children().take(1));
            f.all(Body, node.children().skip(1));
        }),
        "using_statement" | "lock_statement" | "fixed_statement" => {
            f.node(Kind::Block, node, |f| {
                f.with_roles(Kind::With, Tag::None, node, &[Init, Body])
            })
        }
        "try_statement" => f.node(Kind::Try, node, |f| {
            f.field(Body, node, "body");
            f.all(Child, node.of_kind("catch_clause"));
            f.all(Role::Finally, node.child("finally_clause"));
        }),
        "catch_clause" => f.node(Kind::Catch, node, |f| {
            for caught in node.of_kind("catch_declaration") {
                f.field(Type, caught, "type");
                f.leaves(Target, Kind::Binding, caught.field("name"));
            }
            f.all(Cond, node.child("catch_filter_clause"));
            f.field(Body, node, "body");
        }),
        "switch_statement" => f.with_fields(
            Kind::Switch,
            Tag::FallThrough,
            node,
            &[(Value, "value"), (Child, "body")],
        ),
        "switch_expression" => f.with_roles(Kind::Switch, Tag::Match, node, &[Value, Child]),
        "switch_section" | "switch_expression_arm" => f.node(Kind::Case, node, |f| {
            let has_pattern = !node.has_token("default");
            f.flag(Flags::DEFAULT.when(!has_pattern || node.child("discard").is_some()));
            for (at, part) in node.children().enumerate() {
                let role = if part.kind() == "when_clause" {
                    Cond
                } else {
                    Body
                };
                f.all(if at == 0 && has_pattern { Value } else { role }, [part]);
            }
        }),
        _ => return false,
    }
    true
}
