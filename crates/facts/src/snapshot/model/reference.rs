//! How files and symbols use each other, and the uses that could not be resolved.

use coderec_syntax::{Name, Span, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::snapshot::fact::{Table, concatenate};
use crate::snapshot::{Fact, Grade, Key, Location, Snapshot};

/// A symbol or, with none, the top level of a file. Both are positions in the snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Node {
    pub file: u32,
    pub symbol: Option<u32>,
}

impl Node {
    pub fn top_level(file: u32) -> Self {
        Self { file, symbol: None }
    }
}

/// How one node depends on another, the surest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Call,
    /// It names the other as a value or a type.
    Reference,
    Import,
    /// A framework joins them.
    Convention,
    /// It may call the other: an override, or what a variable holds.
    Dispatch,
    /// It calls a method of the same name on a receiver that is unknown.
    Name,
}

/// One place at which `from` uses `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    pub to: Node,
    pub from: Node,
    pub line: u32,
    pub via: Via,
    pub usage: Usage,
    /// The name that is written in the file of `from`, or else its whole line.
    pub span: Span,
}

impl Fact for Edge {
    fn key<'s>(&'s self, snapshot: &'s Snapshot) -> Key<'s> {
        let user = snapshot.key(self.from);
        let used = snapshot.key(self.to);
        Key::in_file(user.file, format!("{} {:?} {used}", user.name, self.usage))
    }

    fn location(&self, _: &Snapshot) -> Location {
        Location {
            file: self.from.file,
            line: self.line,
            span: self.span,
        }
    }

    fn grade(&self) -> Grade {
        match self.via {
            Via::Call | Via::Reference | Via::Import => Grade::Proven,
            Via::Convention | Via::Dispatch => Grade::Inferred,
            Via::Name => Grade::Name,
        }
    }
}

impl Table for Edge {
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.to = relink(self.to);
        self.from = relink(self.from);
    }

    /// Orders the sites by what they use. This is the longest list, and it is joined whenever a
    /// snapshot is opened, so it takes a counting sort.
    fn join(by_file: Vec<Vec<Self>>, snapshot: &Snapshot) -> Vec<Self> {
        let Some(&filler) = by_file.iter().flatten().next() else {
            return Vec::new();
        };
        let first_symbols: Vec<u32> = (0..snapshot.files.len() as u32)
            .map(|file| snapshot.symbol_range(file).start)
            .collect();
        // The rank of a node among all nodes, where each file comes just before its symbols.
        let rank = |node: Node| match node.symbol {
            Some(symbol) => (node.file + symbol + 1) as usize,
            None => (node.file + first_symbols[node.file as usize]) as usize,
        };

        let mut starts = vec![0u32; snapshot.files.len() + snapshot.symbols.len()];
        for site in by_file.iter().flatten() {
            starts[rank(site.to)] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            let count = *start;
            *start = total;
            total += count;
        }
        let mut sorted = vec![filler; total as usize];
        for site in by_file.into_iter().flatten() {
            let next = &mut starts[rank(site.to)];
            sorted[*next as usize] = site;
            *next += 1;
        }
        sorted
    }
}

/// A field that a base or an interface declares too. A value has one field for both.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redeclaration {
    pub field: Node,
    pub inherited: Node,
}

impl Fact for Redeclaration {
    fn key<'s>(&'s self, snapshot: &'s Snapshot) -> Key<'s> {
        let field = snapshot.key(self.field);
        let inherited = snapshot.key(self.inherited);
        Key::in_file(field.file, format!("{} {inherited}", field.name))
    }

    fn location(&self, snapshot: &Snapshot) -> Location {
        snapshot.location(self.field)
    }
}

impl Table for Redeclaration {
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.field = relink(self.field);
        self.inherited = relink(self.inherited);
    }
}

/// A call that may lead into the repository, but was not bound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnresolvedCall {
    pub from: Node,
    pub line: u32,
    pub span: Span,
    pub name: Name,
}

impl Fact for UnresolvedCall {
    fn key<'s>(&'s self, snapshot: &'s Snapshot) -> Key<'s> {
        let caller = snapshot.key(self.from);
        Key::in_file(caller.file, format!("{} {}", caller.name, self.name))
    }

    fn location(&self, _: &Snapshot) -> Location {
        Location {
            file: self.from.file,
            line: self.line,
            span: self.span,
        }
    }

    fn grade(&self) -> Grade {
        Grade::Name
    }
}

impl Table for UnresolvedCall {
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.from = relink(self.from);
    }

    fn join(mut by_file: Vec<Vec<Self>>, snapshot: &Snapshot) -> Vec<Self> {
        for calls in &mut by_file {
            calls.sort_by_key(|call| snapshot.owner(call.from));
        }
        concatenate(by_file)
    }
}

/// A member of a value whose type is not known, where the repository has a field of that name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnresolvedAccess {
    pub name: Name,
    pub location: Location,
}

impl Fact for UnresolvedAccess {
    fn key<'s>(&'s self, snapshot: &'s Snapshot) -> Key<'s> {
        Key::in_file(snapshot.path(self.location.file), self.name.as_str())
    }

    fn location(&self, _: &Snapshot) -> Location {
        self.location
    }

    fn grade(&self) -> Grade {
        Grade::Name
    }
}

impl Table for UnresolvedAccess {
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.location.relink(relink);
    }
}
