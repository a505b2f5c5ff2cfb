//! Rust, through rust-analyzer's parser.

mod expressions;
mod imports;
mod items;
mod macros;
mod types;

use ra_ap_syntax::{Edition, NodeOrToken, SourceFile, SyntaxKind as S, SyntaxNode, TextRange};

use super::builder::{Builder, Lower};
use crate::{Kind, Role, Span};

struct Rust<'s> {
    builder: Builder,
    text: &'s str,
    /// The offset to add to the current tree's ranges. A macro's arguments are parsed into a tree
    /// of their own.
    shift: i64,
    macro_depth: u8,
}

impl Lower for Rust<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

pub(crate) fn lower(text: &str) -> Builder {
    let mut builder = Builder::default();
    if !builder.admits(text, crate::Family::Rust) {
        return builder;
    }
    // The edition is in the manifest, which a front end does not see. Each edition reserves
    // different words, so the others are tried if the most common one fails.
    let mut parse = SourceFile::parse(text, Edition::Edition2021);
    let mut errors = parse.errors();
    for edition in [Edition::Edition2024, Edition::Edition2015] {
        if !errors.is_empty() {
            let other = SourceFile::parse(text, edition);
            if other.errors().is_empty() {
                parse = other;
                errors.clear();
            }
        }
    }
    let mut rust = Rust {
        builder,
        text,
        shift: 0,
        macro_depth: 0,
    };
    for error in errors.iter() {
        rust.builder.error(error.range().start().into());
    }
    let root = parse.syntax_node();
    // Comments are collected from the green tree, which can be walked without an allocation for
    // each token.
    let green = root.green();
    let mut offset = 0;
    let mut open = vec![green.children()];
    while let Some(children) = open.last_mut() {
        match children.next() {
            Some(NodeOrToken::Node(node)) => open.push(node.children()),
            Some(NodeOrToken::Token(token)) => {
                let span = Span::new(offset, offset + u32::from(token.text_len()));
                offset = span.end;
                if token.kind().0 == S::COMMENT as u16 {
                    rust.builder.comment(span);
                }
            }
            None => {
                open.pop();
            }
        }
    }
    rust.node(Kind::File, Span::new(0, text.len() as u32), |rust| {
        rust.container(&root)
    });
    rust.builder
}

fn child(node: &SyntaxNode, kind: S) -> Option<SyntaxNode> {
    node.children().find(|child| child.kind() == kind)
}

fn has_token(node: &SyntaxNode, kind: S) -> bool {
    node.children_with_tokens()
        .any(|element| element.kind() == kind)
}

/// Yields the children of `node`, except attributes and labels.
fn parts(node: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    node.children()
        .filter(|child| !matches!(child.kind(), S::ATTR | S::LABEL | S::LIFETIME))
}

impl Rust<'_> {
    fn shifted(&self, range: TextRange) -> Span {
        let at =
            |offset: u32| (i64::from(offset) + self.shift).clamp(0, self.text.len() as i64) as u32;
        Span::new(at(range.start().into()), at(range.end().into()))
    }

    fn span(&self, node: &SyntaxNode) -> Span {
        self.shifted(node.text_range())
    }

    fn text_of(&self, node: &SyntaxNode) -> &str {
        self.span(node).of(self.text)
    }

    fn lower(&mut self, node: SyntaxNode) {
        if self.expression(&node) || self.type_or_pattern(&node) || self.item(&node) {
            return;
        }
        match node.kind() {
            S::ATTR
            | S::VISIBILITY
            | S::LIFETIME
            | S::LIFETIME_ARG
            | S::LIFETIME_PARAM
            | S::ABI => {}
            // These are wrappers that add nothing. An error node is treated as one, so that the
            // declarations inside it are kept.
            S::EXPR_STMT
            | S::PAREN_EXPR
            | S::PATH_EXPR
            | S::MACRO_EXPR
            | S::ARG_LIST
            | S::PATH_TYPE
            | S::PAREN_TYPE
            | S::MACRO_TYPE
            | S::FOR_TYPE
            | S::RET_TYPE
            | S::TYPE_ARG
            | S::CONST_ARG
            | S::TYPE_BOUND
            | S::TYPE_BOUND_LIST
            | S::GENERIC_ARG_LIST
            | S::GENERIC_PARAM_LIST
            | S::WHERE_CLAUSE
            | S::PATH_PAT
            | S::PAREN_PAT
            | S::REF_PAT
            | S::LITERAL_PAT
            | S::MACRO_PAT
            | S::RECORD_EXPR_FIELD_LIST
            | S::RECORD_PAT_FIELD_LIST
            | S::MATCH_ARM_LIST
            | S::MATCH_GUARD
            | S::LET_ELSE
            | S::EXTERN_BLOCK
            | S::EXTERN_ITEM_LIST
            | S::ERROR => self.children(&node),
            S::FOR_BINDER => {}
            _ => self.node(Kind::Opaque, self.span(&node), |this| this.children(&node)),
        }
    }

    fn children(&mut self, node: &SyntaxNode) {
        for child in node.children() {
            self.lower(child);
        }
    }

    /// Lowers the child of `node` that has `kind`, under `role`.
    fn part(&mut self, role: Role, node: &SyntaxNode, kind: S) {
        self.each(role, child(node, kind), Self::lower);
    }

    /// Adds the child of `node` that has the kind `of` as a leaf.
    fn word(&mut self, role: Role, kind: Kind, node: &SyntaxNode, of: S) {
        self.each(role, child(node, of), |this, word| {
            this.leaf(kind, this.span(&word))
        });
    }
}
