//! Where the graph's files, declarations and nodes are in the snapshot.

use std::ops::Range;

use coderec_semantic::{FileId, Project, Referent, Symbol};
use coderec_source::Anchor;
use coderec_source::text::Lines;
use coderec_syntax::{DeclId, NodeId, Span};
use rustc_hash::FxHashMap;

use crate::snapshot::{Location, Node, Snapshot};

/// Where the parts of one file are among its own symbols.
#[derive(Default)]
pub(super) struct Positions {
    /// For each declaration, the symbol that it is or that it stands in.
    pub decls: FxHashMap<DeclId, u32>,
    pub attributes: FxHashMap<NodeId, u32>,
    /// Sorted by their first nodes.
    closures: Vec<ClosurePosition>,
    /// Kept only where spans are wanted.
    pub lines: Option<Lines>,
}

struct ClosurePosition {
    nodes: Range<NodeId>,
    symbol: u32,
    /// The index of the closure around it.
    outer: Option<usize>,
}

impl Positions {
    /// Records the nodes and the symbol of each closure.
    pub fn set_closures(&mut self, mut closures: Vec<(Range<NodeId>, u32)>) {
        closures.sort_unstable_by_key(|(nodes, _)| nodes.start);
        for (nodes, symbol) in closures {
            let outer = self.closure_around(nodes.start);
            self.closures.push(ClosurePosition {
                nodes,
                symbol,
                outer,
            });
        }
    }

    /// The index of the innermost closure that holds `node`.
    fn closure_around(&self, node: NodeId) -> Option<usize> {
        let started = self
            .closures
            .partition_point(|closure| closure.nodes.start <= node);
        std::iter::successors(started.checked_sub(1), |index| self.closures[*index].outer)
            .find(|index| self.closures[*index].nodes.contains(&node))
    }
}

pub(super) struct Places {
    /// For each file of the project, its position in the snapshot if it has one.
    files: Vec<Option<u32>>,
    /// For each file of the snapshot, the position of its first symbol, and its own positions.
    positions: Vec<(u32, Positions)>,
}

impl Places {
    pub fn new(project: &Project) -> Self {
        Self {
            files: project.files().map(|_| None).collect(),
            positions: Vec::new(),
        }
    }

    /// Records the snapshot's next file.
    pub fn push(&mut self, id: FileId, first_symbol: u32, positions: Positions) {
        self.files[id.index()] = Some(self.positions.len() as u32);
        self.positions.push((first_symbol, positions));
    }

    pub fn file(&self, id: FileId) -> Option<u32> {
        self.files[id.index()]
    }

    /// The symbol of a file that `find` picks, or else the top level of that file.
    fn find(&self, id: FileId, find: impl FnOnce(&Positions) -> Option<u32>) -> Option<Node> {
        let file = self.file(id)?;
        let (first_symbol, positions) = &self.positions[file as usize];
        Some(Node {
            file,
            symbol: find(positions).map(|position| first_symbol + position),
        })
    }

    pub fn node(&self, file: FileId, decl: Option<DeclId>) -> Option<Node> {
        self.find(file, |positions| positions.decls.get(&decl?).copied())
    }

    pub fn symbol(&self, symbol: Symbol) -> Option<Node> {
        self.node(symbol.file, Some(symbol.decl))
    }

    /// The innermost closure around a node of a file's tree, if that is a symbol.
    pub fn closure(&self, file: FileId, node: NodeId) -> Option<Node> {
        let found = self.find(file, |positions| {
            Some(positions.closures[positions.closure_around(node)?].symbol)
        });
        found.filter(|node| node.symbol.is_some())
    }

    pub fn referent(&self, referent: Referent) -> Option<Node> {
        let found = match referent {
            Referent::Decl(symbol) => self.symbol(symbol),
            Referent::Attribute(file, node) => {
                self.find(file, |positions| positions.attributes.get(&node).copied())
            }
        };
        found.filter(|node| node.symbol.is_some())
    }

    /// The node that some code belongs to, given the declaration that it stands in and its place in
    /// the tree.
    pub fn user(
        &self,
        snapshot: &Snapshot,
        file: FileId,
        within: Option<DeclId>,
        node: Option<NodeId>,
    ) -> Option<Node> {
        let mut user = self.node(file, within)?;
        // The value of a field is computed when its type is loaded or made, whether or not anything
        // reads the field.
        if let Some(field) = snapshot.symbol(user)
            && field.kind.is_member()
        {
            user.symbol = field.parent;
        }
        // Symbols are in the order of the text, so of two around one place the later is the inner.
        match node.and_then(|node| self.closure(file, node)) {
            Some(closure) => Some(closure.max(user)),
            None => Some(user),
        }
    }

    /// The span of a whole line.
    pub fn line_span(&self, file: u32, line: u32) -> Span {
        let (_, positions) = &self.positions[file as usize];
        let bytes = positions
            .lines
            .as_ref()
            .and_then(|lines| lines.bytes_of(line, line))
            .unwrap_or_default();
        Span::new(bytes.start as u32, bytes.end as u32)
    }

    /// The first line of `anchor`, if its file is in the snapshot.
    pub fn location(&self, snapshot: &Snapshot, anchor: &Anchor) -> Option<Location> {
        let file = snapshot.file(&anchor.file)?;
        Some(Location {
            file,
            line: anchor.line,
            span: self.line_span(file, anchor.line),
        })
    }
}
