//! Appends nodes to a tree in preorder.

use super::{LowerError, MAX_DEPTH, depth};
use crate::tree::Cell;
use crate::{Family, Flags, Kind, Role, Span, Tag, Tree};

/// The longest chain of open tokens that a recursive parser can take on our threads' stacks.
const MAX_CHAIN: usize = 30_000;
/// The limit for Rust is lower, because its parser frees a tree on a small stack of its own.
const MAX_RUST_CHAIN: usize = 6000;

#[derive(Default)]
pub(crate) struct Builder {
    tree: Tree,
    /// The indexes of the nodes that are still taking children, with the innermost last.
    open: Vec<usize>,
    /// The role that the next nodes will get.
    role: Role,
    too_deep: bool,
    /// The offset to add to each span, while a piece of the file is lowered as a text of its own.
    pub shift: i64,
    /// Whether to ignore syntax errors. Code that was cut out of markup by a guess may have errors
    /// that the file does not.
    pub is_lenient: bool,
}

impl Builder {
    /// Sets flags on the innermost open node.
    pub fn flag(&mut self, flags: Flags) {
        if let Some(&index) = self.open.last() {
            self.tree.cells[index].flags |= flags;
        }
    }

    fn shifted(&self, span: Span) -> Span {
        let at = |offset: u32| (i64::from(offset) + self.shift).max(0) as u32;
        Span::new(at(span.start), at(span.end))
    }

    pub fn comment(&mut self, span: Span) {
        self.tree.comments.push(self.shifted(span));
    }

    pub fn error(&mut self, offset: u32) {
        if !self.is_lenient {
            let offset = self.shifted(Span::new(offset, offset)).start;
            self.tree.errors.push(offset);
        }
    }

    /// Whether a recursive parser can take `text` without overflowing its stack. If not, the file
    /// is marked as too deep.
    pub fn admits(&mut self, text: &str, family: Family) -> bool {
        let limit = if family == Family::Rust {
            MAX_RUST_CHAIN
        } else {
            MAX_CHAIN
        };
        self.too_deep |= depth::has_long_chain(text, family, limit);
        !self.too_deep
    }

    pub fn finish(mut self) -> Result<Tree, LowerError> {
        if self.too_deep {
            return Err(LowerError::TooDeep);
        }
        if self.tree.cells.is_empty() {
            return Err(LowerError::ParserFailed);
        }
        self.tree.comments.sort_unstable();
        self.tree.errors.sort_unstable();
        self.tree.errors.dedup();
        Ok(self.tree)
    }
}

impl Lower for Builder {
    fn builder(&mut self) -> &mut Builder {
        self
    }
}

/// The operations that every front end builds its tree with.
pub(super) trait Lower: Sized {
    fn builder(&mut self) -> &mut Builder;

    /// Adds a node with a tag. Its children are whatever `children` adds.
    fn tagged(
        &mut self,
        kind: Kind,
        tag: Tag,
        span: impl Into<Span>,
        children: impl FnOnce(&mut Self),
    ) {
        let builder = self.builder();
        if builder.open.len() >= MAX_DEPTH {
            builder.too_deep = true;
            return;
        }
        let span = builder.shifted(span.into());
        let index = builder.tree.cells.len();
        let role = std::mem::take(&mut builder.role);
        builder.tree.cells.push(Cell {
            kind,
            role,
            tag,
            flags: Flags::empty(),
            span,
            descendants: 0,
        });
        builder.open.push(index);
        children(self);
        let builder = self.builder();
        builder.open.pop();
        builder.role = role;
        builder.tree.cells[index].descendants = (builder.tree.cells.len() - index - 1) as u32;
    }

    /// Adds a node with no tag.
    fn node(&mut self, kind: Kind, span: impl Into<Span>, children: impl FnOnce(&mut Self)) {
        self.tagged(kind, Tag::None, span, children);
    }

    /// Adds a node with no children.
    fn leaf(&mut self, kind: Kind, span: impl Into<Span>) {
        self.node(kind, span, |_| {});
    }

    /// Gives `role` to the nodes that `nodes` adds, but not to their descendants.
    fn role(&mut self, role: Role, nodes: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.builder().role, role);
        nodes(self);
        self.builder().role = outer;
    }

    /// Calls `lower` on each of `items`, and gives `role` to the nodes that it adds.
    fn each<T>(
        &mut self,
        role: Role,
        items: impl IntoIterator<Item = T>,
        mut lower: impl FnMut(&mut Self, T),
    ) {
        self.role(role, |this| {
            items.into_iter().for_each(|item| lower(this, item))
        });
    }

    /// Adds a node with no children, in the given role.
    fn leaf_as(&mut self, role: Role, kind: Kind, span: impl Into<Span>) {
        self.role(role, |this| this.leaf(kind, span));
    }

    /// Sets flags on the innermost open node.
    fn flag(&mut self, flags: Flags) {
        self.builder().flag(flags);
    }
}
