//! Lowers Kotlin through tree-sitter. The grammar names few fields, so most children are recognised
//! by their kind or their position.

mod declarations;
mod expressions;

use tree_sitter::{InputEdit, Point, Tree};

use super::builder::Builder;
use super::front::{self, Front};
use super::sitter::{self, Syntax};

pub(crate) fn lower(text: &str) -> Builder {
    let tree = sitter::or_else(parse(&format!("{text}\n")), || parse(&make_parsable(text)));
    front::file(text, tree, rules)
}

/// Parses `text`, working around a fault of the grammar.
///
/// The grammar may take the annotations of a top-level declaration for those of an expression, and
/// then parse a class as a call. A modifier inserted before them leaves it no choice. The modifier
/// is then edited out of the tree, which restores the offsets.
fn parse(text: &str) -> Option<Tree> {
    const MODIFIER: &str = "final ";
    let plain = |text: &str| sitter::parse(text, tree_sitter_kotlin_ng::LANGUAGE.into());
    let first = plain(text)?;
    let tops: Vec<_> = first.root_node().children(&mut first.walk()).collect();
    let annotated = tops
        .iter()
        .filter(|top| top.kind() != "file_annotation" && text[top.start_byte()..].starts_with('@'));
    if !annotated
        .clone()
        .any(|top| top.kind().ends_with("_expression"))
    {
        return Some(first);
    }
    let starts: Vec<(usize, Point)> = annotated
        .map(|top| (top.start_byte(), top.start_position()))
        .collect();
    let bounds: Vec<usize> = [0]
        .into_iter()
        .chain(starts.iter().map(|(start, _)| *start))
        .chain([text.len()])
        .collect();
    let mut second = plain(
        &bounds
            .windows(2)
            .map(|pair| &text[pair[0]..pair[1]])
            .collect::<Vec<_>>()
            .join(MODIFIER),
    )?;
    for (at, point) in starts {
        second.edit(&InputEdit {
            start_byte: at,
            old_end_byte: at + MODIFIER.len(),
            new_end_byte: at,
            start_position: point,
            old_end_position: Point {
                column: point.column + MODIFIER.len(),
                ..point
            },
            new_end_position: point,
        });
    }
    sitter::or_else(Some(second), || Some(first))
}

/// Rewrites the constructs that the grammar cannot parse, without moving any offset. These are a
/// last member with no line break after it, a primary constructor on a line of its own, and a
/// modifier that is used as a name.
fn make_parsable(text: &str) -> String {
    /// How far before `constructor(` its `class` keyword is looked for.
    const MAX_HEADER: usize = 300;
    let mut code = format!("{text}\n")
        .replace(" }\n", "\n}\n")
        .replace(" open(", " Open(");
    for (at, _) in text.match_indices("constructor(") {
        let from = text.floor_char_boundary(at.saturating_sub(MAX_HEADER));
        let header = text[from..at]
            .rfind("class ")
            .map(|start| from + start)
            .filter(|start| !text[*start..at].contains(['{', '}', '/']));
        if let Some(start) = header {
            code.replace_range(start..at, &text[start..at].replace('\n', " "));
        }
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
