//! The neutral tree, which is a flat arena of 16-byte nodes in preorder.
//!
//! Children are in the order of evaluation, so a value comes before the target that receives it.
//! Names and literals are not copied. A node holds only its span, and the text supplies the rest.

use std::fmt::{self, Write};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Flags, Kind, Role, Tag};

/// A range of bytes in the decoded text.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self {
            start,
            end: end.max(start),
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Returns the text that the span covers, or an empty string if it does not fit `text`.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub kind: Kind,
    pub role: Role,
    pub tag: Tag,
    pub flags: Flags,
    pub span: Span,
    /// How many nodes lie below this one.
    pub descendants: u32,
}

const _: () = assert!(size_of::<Cell>() == 16);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub(crate) cells: Vec<Cell>,
    /// Every comment, in order.
    pub comments: Vec<Span>,
    /// Where each syntax error starts, in order.
    pub errors: Vec<u32>,
}

impl Tree {
    /// The `File` node. `text` is the text that the tree was lowered from.
    pub fn root<'t>(&'t self, text: &'t str) -> Node<'t> {
        self.node(text, NodeId(0))
    }

    pub fn node<'t>(&'t self, text: &'t str, id: NodeId) -> Node<'t> {
        Node {
            cells: &self.cells,
            text,
            id,
        }
    }
}

/// A node together with its tree and text.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    cells: &'t [Cell],
    text: &'t str,
    id: NodeId,
}

impl<'t> Node<'t> {
    fn cell(self) -> &'t Cell {
        &self.cells[self.id.index()]
    }

    /// Another node of the same tree.
    pub fn at(self, id: NodeId) -> Self {
        Self { id, ..self }
    }

    pub fn id(self) -> NodeId {
        self.id
    }

    /// Returns the first id after this node and its descendants.
    pub fn after(self) -> NodeId {
        NodeId(self.id.0 + 1 + self.cell().descendants)
    }

    pub fn kind(self) -> Kind {
        self.cell().kind
    }

    pub fn role(self) -> Role {
        self.cell().role
    }

    pub fn tag(self) -> Tag {
        self.cell().tag
    }

    pub fn has(self, flags: Flags) -> bool {
        self.cell().flags.contains(flags)
    }

    /// A declaration's span starts after its decorators.
    pub fn span(self) -> Span {
        self.cell().span
    }

    pub fn text(self) -> &'t str {
        self.span().of(self.text)
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let within = move |id: NodeId| (id < self.after()).then(|| self.at(id));
        std::iter::successors(within(NodeId(self.id.0 + 1)), move |child| {
            within(child.after())
        })
    }

    /// The children that have `role`.
    pub fn all(self, role: Role) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children().filter(move |child| child.role() == role)
    }

    /// The first child that has `role`.
    pub fn get(self, role: Role) -> Option<Node<'t>> {
        self.all(role).next()
    }

    /// This node and all below it, in preorder.
    pub fn walk(self) -> impl Iterator<Item = Node<'t>> {
        (self.id.0..self.after().0).map(move |id| self.at(NodeId(id)))
    }

    /// Yields this node and each descendant that covers `span`, with the outermost first.
    pub fn path_to(self, span: Span) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(Some(self), move |outer| {
            outer.children().find(|inner| inner.span().contains(span))
        })
    }

    /// The identifier of a `Name`, `Binding` or `Key`, without the marks of a raw or quoted one.
    pub fn identifier(self) -> &'t str {
        let text = self.text();
        text.strip_prefix("r#")
            .unwrap_or_else(|| text.trim_matches(['"', '\'']))
    }

    /// The identifier of the child that has the role `Name`.
    pub fn name(self) -> Option<&'t str> {
        self.get(Role::Name).map(Self::identifier)
    }

    /// The names of `a.b.c` or `a::b::c`, looking through type arguments and references.
    pub fn path(self) -> Option<Vec<&'t str>> {
        match (self.kind(), self.tag()) {
            (Kind::Name, _) => Some(vec![self.identifier()]),
            (Kind::Member, _) => {
                let mut path = self.get(Role::Receiver)?.path()?;
                path.push(self.name()?);
                Some(path)
            }
            (Kind::Type, Tag::Apply | Tag::Ref) => self.children().next()?.path(),
            _ => None,
        }
    }
}

/// One line for the node and all below it, such as `Call(callee:Name[f] arg:Number[1])`.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.role() != Role::Child {
            write!(f, "{}:", format!("{:?}", self.role()).to_lowercase())?;
        }
        write!(f, "{:?}", self.kind())?;
        if self.tag() != Tag::None {
            write!(f, ".{:?}", self.tag())?;
        }
        if self.cell().descendants == 0 {
            return write!(f, "[{}]", self.text());
        }
        for (index, child) in self.children().enumerate() {
            f.write_char(if index == 0 { '(' } else { ' ' })?;
            child.fmt(f)?;
        }
        f.write_char(')')
    }
}
