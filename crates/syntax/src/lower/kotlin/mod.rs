//! Kotlin, through tree-sitter. The grammar names few fields, so most children are told by their kind or place.

mod declarations;
mod expressions;

use super::builder::Builder;
use super::front::{self, Front};
use super::sitter::{self, Syntax};

pub(super) fn lower(text: &str) -> Builder {
    let parse = |text: String| sitter::parse(&text, tree_sitter_kotlin_ng::LANGUAGE.into());
    // The grammar wants a line break after the last member of a body.
    let tree = sitter::or_else(parse(format!("{text}\n")), || parse(format!("{}\n", text.replace(" }\n", "\n}\n"))));
    front::file(text, tree, rules)
}

fn rules<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    if !(declarations::lower(f, node) || expressions::lower(f, node)) {
        match node.kind() {
            "source_file"
            | "ERROR"
            | "parenthesized_expression"
            | "parenthesized_type"
            | "value_arguments"
            | "annotated_lambda"
            | "function_body"
            | "type_parameters"
            | "type_constraints"
            | "delegation_specifiers"
            | "delegation_specifier"
            | "finally_block"
            | "interpolation"
            | "anonymous_initializer"
            | "nullable_type"
            | "non_nullable_type"
            | "annotated_expression"
            | "labeled_expression"
            | "function_type_parameters"
            | "property_delegate" => f.children(node),
            "file_annotation" | "label" | "shebang" | "type_modifiers" | "variance_modifier" => {}
            _ => f.opaque(node),
        }
    }
}

fn is_type(node: &Syntax) -> bool {
    node.kind().ends_with("_type")
}
