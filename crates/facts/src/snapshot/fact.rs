//! What every fact has: a key, a location and a grade.

use std::borrow::Cow;
use std::fmt;

use coderec_syntax::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Node, Snapshot};

/// How sure a fact is, the surest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// It is written in the source, or scopes and types resolve it.
    Proven,
    /// It follows from a framework's convention, or is one of several things that may happen.
    Inferred,
    /// Only a matching name speaks for it.
    Name,
}

/// Says which fact is meant, in any snapshot of a repository.
///
/// A key holds no line and no position, so an edit elsewhere leaves it as it is. Facts of one kind
/// share a key if they say the same in several places, as two reads of one variable do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key<'s> {
    /// Empty for a fact that stays the same when it moves to another file, as an endpoint does.
    pub file: &'s str,
    /// Empty for a file itself.
    pub name: Cow<'s, str>,
}

impl<'s> Key<'s> {
    pub(super) fn in_file(file: &'s str, name: impl Into<Cow<'s, str>>) -> Self {
        Self {
            file,
            name: name.into(),
        }
    }

    pub(super) fn global(name: &'s str) -> Self {
        Self::in_file("", name)
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.file)?;
        if !self.file.is_empty() && !self.name.is_empty() {
            formatter.write_str("::")?;
        }
        formatter.write_str(&self.name)
    }
}

/// Where a fact is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    /// A position in [`Snapshot::files`].
    pub file: u32,
    pub line: u32,
    /// Bytes of the decoded text. Where the analysis knows only a line, this is the whole line.
    pub span: Span,
}

impl Location {
    pub(super) fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.file = relink(Node::top_level(self.file)).file;
    }
}

pub trait Fact {
    fn key<'s>(&'s self, snapshot: &'s Snapshot) -> Key<'s>;

    /// The fact is stored in the record of this file.
    fn location(&self, snapshot: &Snapshot) -> Location;

    fn grade(&self) -> Grade {
        Grade::Proven
    }
}

/// A kind of fact of which a snapshot has a list.
pub(super) trait Table: Fact + Sized {
    /// Replaces each position of a file or a symbol that the fact holds.
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node);

    /// Joins the facts of each file into the snapshot's list. They are given in the order of their
    /// locations, which is kept unless lookups need another.
    fn join(by_file: Vec<Vec<Self>>, _snapshot: &Snapshot) -> Vec<Self> {
        concatenate(by_file)
    }
}

pub(super) fn concatenate<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut all = Vec::with_capacity(lists.iter().map(Vec::len).sum());
    for list in lists {
        all.extend(list);
    }
    all
}
