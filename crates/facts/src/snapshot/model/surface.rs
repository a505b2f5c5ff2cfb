//! Where a repository meets the outside: its routes, its environment variables and its dependencies.

use serde::{Deserialize, Serialize};

use crate::snapshot::fact::{Table, concatenate};
use crate::snapshot::{Fact, Grade, Key, Location, Node, Snapshot};

/// The routes of one path are listed in this order, with any other method last.
const METHOD_ORDER: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RouteEntry {
    /// The method and the path, with a space between.
    pub name: String,
    pub handler: Node,
    pub declared: Location,
    pub guards: Vec<String>,
    /// The files that put those guards there.
    pub guard_files: Vec<u32>,
    /// A route is inferred if a part of its path is computed, or if nothing is seen to mount it.
    pub grade: Grade,
}

impl RouteEntry {
    pub fn method_and_path(&self) -> (&str, &str) {
        self.name.split_once(' ').unwrap_or_default()
    }

    fn order(&self) -> (Grade, &str, usize, Node) {
        let (method, path) = self.method_and_path();
        let rank = METHOD_ORDER.iter().position(|known| *known == method);
        let rank = rank.unwrap_or(METHOD_ORDER.len());
        (self.grade, path, rank, self.handler)
    }
}

impl Fact for RouteEntry {
    fn key<'s>(&'s self, _: &'s Snapshot) -> Key<'s> {
        Key::global(&self.name)
    }

    fn location(&self, _: &Snapshot) -> Location {
        self.declared
    }

    fn grade(&self) -> Grade {
        self.grade
    }
}

impl Table for RouteEntry {
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.handler = relink(self.handler);
        self.declared.relink(relink);
        for file in &mut self.guard_files {
            *file = relink(Node::top_level(*file)).file;
        }
    }

    fn join(by_file: Vec<Vec<Self>>, _: &Snapshot) -> Vec<Self> {
        let mut routes = concatenate(by_file);
        routes.sort_by(|left, right| left.order().cmp(&right.order()));
        routes
    }
}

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
