//! Kotlin, through tree-sitter. The grammar names few fields, so most children are told by their kind or place.

mod declarations;
mod expressions;

use super::builder::Builder;
use super::front::{self, Front};
use super::sitter::{self, Syntax};

pub(super) fn lower(text: &str) -> Builder {
    let parse = |text: String| sitter::parse(&text, tree_sitter_kotlin_ng::LANGUAGE.into());
    let tree = sitter::or_else(parse(format!("{text}\n")), || parse(for_the_grammar(text)));
    front::file(text, tree, rules)
}

/// `text` with every offset kept, and without what the grammar is known to trip over: a last member with no line
/// break after it, a primary constructor on a line of its own, and modifiers that are used as names.
fn for_the_grammar(text: &str) -> String {
    let mut code = format!("{text}\n").replace(" }\n", "\n}\n").replace(" open(", " Open(");
    for (at, _) in text.match_indices("constructor(") {
        let from = text.floor_char_boundary(at.saturating_sub(300));
        let header = text[from..at]
            .rfind("class ")
            .map(|start| from + start)
            .filter(|start| !text[*start..at].contains(['{', '}', '/']));
        header.into_iter().for_each(|start| code.replace_range(start..at, &text[start..at].replace('\n', " ")));
    }
    code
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
