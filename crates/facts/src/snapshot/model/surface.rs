//! Where a repository meets the outside: its environment variables and its dependencies.

use serde::{Deserialize, Serialize};

use crate::snapshot::fact::{Table, concatenate};
use crate::snapshot::{Fact, Key, Location, Node, Snapshot};

/// One place that reads an environment variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableRead {
    pub name: String,
    pub location: Location,
    /// Whether it stands in an example or a script.
    pub is_in_sample: bool,
}

impl Fact for VariableRead {
    fn key<'s>(&'s self, _: &'s Snapshot) -> Key<'s> {
        Key::global(&self.name)
    }

    fn location(&self, _: &Snapshot) -> Location {
        self.location
    }
}

impl Table for VariableRead {
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.location.relink(relink);
    }

    fn join(by_file: Vec<Vec<Self>>, _: &Snapshot) -> Vec<Self> {
        let mut reads = concatenate(by_file);
        reads.sort_by(|left, right| {
            (&left.name, left.is_in_sample).cmp(&(&right.name, right.is_in_sample))
        });
        reads
    }
}

/// A package that a manifest asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DependencyEntry {
    pub name: String,
    /// The version that is locked, or else the range that is asked for.
    pub version: String,
    pub declared: Location,
}

impl Fact for DependencyEntry {
    fn key<'s>(&'s self, snapshot: &'s Snapshot) -> Key<'s> {
        Key::in_file(snapshot.path(self.declared.file), &self.name)
    }

    fn location(&self, _: &Snapshot) -> Location {
        self.declared
    }
}

impl Table for DependencyEntry {
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.declared.relink(relink);
    }
}
