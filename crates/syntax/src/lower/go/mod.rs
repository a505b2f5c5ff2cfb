//! Go, through tree-sitter.

mod declarations;
mod expressions;
mod statements;

use super::builder::{Builder, Lower};
use super::sitter::{self, Syntax};
use crate::{Kind, Role, Span};

struct Go<'s> {
    builder: Builder,
    text: &'s str,
}

impl Lower for Go<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

pub(crate) fn lower(text: &str) -> Builder {
    let tree = sitter::parse(&make_parsable(text), tree_sitter_go::LANGUAGE.into());
    sitter::walk(Builder::default(), tree, |builder, root| {
        let mut go = Go { builder, text };
        go.node(Kind::File, Span::new(0, text.len() as u32), |go| {
            go.children(root)
        });
        go.builder
    })
}

/// Rewrites `text` so that the grammar accepts it, without moving any offset.
///
/// The grammar requires a final line break, and allows only a type after `new(`. The compiler
/// requires neither. So unless a type clearly follows, `new` is disguised as an ordinary function.
fn make_parsable(text: &str) -> String {
    let mut mended = format!("{text}\n");
    for (at, call) in text.match_indices("new(") {
        let starts_type = [
            "[",
            "*",
            "(",
            "<-",
            "map[",
            "struct",
            "chan ",
            "func(",
            "interface",
        ]
        .iter()
        .any(|start| text[at + call.len()..].starts_with(start));
        if !starts_type && !text[..at].ends_with('\\') {
            mended.replace_range(at..at + 1, "N");
        }
    }
    mended
}

impl Go<'_> {
    fn lower(&mut self, node: Syntax) {
        if self.declaration(node)
            || self.statement(node)
            || self.expression(node)
            || self.type_(node)
        {
            return;
        }
        match node.kind() {
            // These are wrappers that add nothing. An error node is treated as one, so that the
            // declarations inside it are kept.
            "statement_list"
            | "expression_list"
            | "expression_statement"
            | "parenthesized_expression"
            | "parenthesized_type"
            | "literal_element"
            | "argument_list"
            | "type_arguments"
            | "type_elem"
            | "type_constraint"
            | "import_declaration"
            | "import_spec_list"
            | "var_spec_list"
            | "ERROR" => {
                self.children(node);
            }
            _ => self.node(Kind::Opaque, node, |this| this.children(node)),
        }
    }

    fn children(&mut self, node: Syntax) {
        for child in node.children() {
            self.lower(child);
        }
    }

    /// Lowers the children of `node` that are in `field`, under `role`.
    fn field(&mut self, role: Role, node: Syntax, field: &'static str) {
        self.each(role, node.fields(field), Self::lower);
    }

    fn text_of(&self, node: Syntax) -> &str {
        node.span().of(self.text)
    }
}
