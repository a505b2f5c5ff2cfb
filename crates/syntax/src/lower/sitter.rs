//! Copies a tree-sitter tree into a flat list in one cursor walk.
//!
//! Each step through tree-sitter's own nodes crosses into C and searches the parent again. A front
//! end looks at children several times and out of order, so it works on this copy.

use rustc_hash::FxHashMap;

use super::builder::Builder;
use crate::Span;

struct SyntaxCell<'t> {
    kind: &'t str,
    field: &'t str,
    span: Span,
    is_named: bool,
    descendants: usize,
}

/// A node of a grammar's own tree.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'c> {
    /// This node, followed by all of its descendants in preorder.
    cells: &'c [SyntaxCell<'c>],
}

impl<'c> Syntax<'c> {
    pub fn kind(self) -> &'c str {
        self.cells[0].kind
    }

    pub fn span(self) -> Span {
        self.cells[0].span
    }

    /// Yields all children, including tokens such as operators.
    pub fn parts(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = &self.cells[1..];
        std::iter::from_fn(move || {
            let (cells, after) = rest.split_at(rest.first()?.descendants + 1);
            rest = after;
            Some(Self { cells })
        })
    }

    /// Yields the named children, which leaves out tokens.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(|child| child.cells[0].is_named)
    }

    /// Yields the named children that are in none of the grammar's fields.
    pub fn outside_fields(self) -> impl Iterator<Item = Self> + Clone {
        self.fields("")
    }

    /// Yields the named children in `field`.
    pub fn fields(self, field: &'c str) -> impl Iterator<Item = Self> + Clone {
        self.children()
            .filter(move |child| child.cells[0].field == field)
    }

    /// Finds the first child in `field`, even if it is a token.
    pub fn field(self, field: &str) -> Option<Self> {
        self.parts().find(|child| child.cells[0].field == field)
    }

    /// Finds the first named child of this kind.
    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// Yields the named children of this kind.
    pub fn of_kind(self, kind: &'c str) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.kind() == kind)
    }

    /// Yields this node and its named descendants, in preorder.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        let node = move |at: usize| Self {
            cells: &self.cells[at..=at + self.cells[at].descendants],
        };
        (0..self.cells.len())
            .filter(move |at| self.cells[*at].is_named)
            .map(node)
    }

    pub fn has_token(self, token: &str) -> bool {
        self.parts()
            .any(|child| !child.cells[0].is_named && child.kind() == token)
    }
}

impl From<Syntax<'_>> for Span {
    fn from(syntax: Syntax) -> Self {
        syntax.span()
    }
}

pub(super) fn parse(text: &str, grammar: tree_sitter::Language) -> Option<tree_sitter::Tree> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&grammar).ok()?;
    parser.parse(text, None)
}

/// Returns `first`, unless it has errors and the tree from `second` has fewer bytes in errors.
pub(super) fn or_else(
    first: Option<tree_sitter::Tree>,
    second: impl FnOnce() -> Option<tree_sitter::Tree>,
) -> Option<tree_sitter::Tree> {
    match first.as_ref().map_or(usize::MAX, error_size) {
        0 => first,
        before => second().filter(|tree| error_size(tree) < before).or(first),
    }
}

/// Counts the bytes that are inside errors. A missing token counts as one.
fn error_size(tree: &tree_sitter::Tree) -> usize {
    let mut total = 0;
    let mut waiting = vec![tree.root_node()];
    let mut cursor = tree.walk();
    while let Some(node) = waiting.pop() {
        if node.is_error() || node.is_missing() {
            total += node.byte_range().len() + 1;
        } else if node.has_error() {
            let before = waiting.len();
            waiting.extend(node.children(&mut cursor).filter(|child| child.has_error()));
            total += usize::from(waiting.len() == before);
        }
    }
    total
}

/// Records the comments and the errors of `tree` in `builder`, and then passes its root to `lower`.
pub(super) fn walk(
    mut builder: Builder,
    tree: Option<tree_sitter::Tree>,
    lower: impl FnOnce(Builder, Syntax) -> Builder,
) -> Builder {
    let Some(tree) = tree else { return builder };
    let has_errors = tree.root_node().has_error();
    let mut cells = Vec::<SyntaxCell>::new();
    let mut open = Vec::new();
    let mut cursor = tree.walk();
    // tree-sitter measures and validates a name each time it is asked for one, so they are cached.
    let mut kinds = FxHashMap::default();
    let mut fields = FxHashMap::default();
    cells.reserve(tree.root_node().descendant_count());
    'walk: loop {
        let node = cursor.node();
        let (kind, is_named) = *kinds
            .entry(node.kind_id())
            .or_insert_with(|| (node.kind(), node.is_named()));
        let span = Span::new(node.start_byte() as u32, node.end_byte() as u32);
        if has_errors && (node.is_error() || node.is_missing()) {
            builder.error(span.start);
        }
        if is_named && kind.ends_with("comment") {
            builder.comment(span);
        } else if !(has_errors && node.is_missing()) {
            let field = *fields
                .entry(cursor.field_id())
                .or_insert_with(|| cursor.field_name().unwrap_or_default());
            cells.push(SyntaxCell {
                kind,
                field,
                span,
                is_named,
                descendants: 0,
            });
            if cursor.goto_first_child() {
                open.push(cells.len() - 1);
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            let Some(index) = open.pop() else { break 'walk };
            cells[index].descendants = cells.len() - index - 1;
            cursor.goto_parent();
        }
    }
    lower(builder, Syntax { cells: &cells })
}
