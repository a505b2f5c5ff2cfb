//! A way into the system, and the code that it runs.

use coderec_packs::Protocol;
use serde::{Deserialize, Serialize};

use crate::Endpoint;
use crate::snapshot::fact::{Table, concatenate};
use crate::snapshot::{Fact, Grade, Key, Location, Node, Snapshot};

/// The routes of one path are listed in this order, with any other method last.
const METHOD_ORDER: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EndpointEntry {
    pub protocol: Protocol,
    /// Such as `GET /orders/{id}` or `Mutation.orderCreate`.
    pub name: String,
    pub declared: Location,
    /// There is none if a library answers, or if the code that does was not found.
    pub handler: Option<Node>,
    /// Whether the repository's own code answers it, found or not.
    pub is_own: bool,
    /// It is inferred if a part of its name is computed, or if nothing is seen to mount it.
    pub grade: Grade,
    /// The rest is there only at [`Detail::Uses`](crate::snapshot::Detail::Uses).
    pub uses: EndpointUses,
    /// Its access and its guards. They are concluded from all files together, so they are stored in
    /// the record of the repository.
    #[serde(skip)]
    pub description: Option<Box<Endpoint>>,
}

/// What an endpoint depends on beside its handler. Each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EndpointUses {
    /// The code that runs before the handler, middleware too, and what its arguments name.
    pub guards: Vec<Node>,
    /// What its declaration names, if its handler was not found.
    pub named: Vec<Node>,
    /// The code that declares it, or that puts a guard before it.
    pub holders: Vec<Node>,
    /// A hash of its guards as they are written in those holders. That text may hold secrets, so it
    /// is never shown.
    pub guards_hash: u64,
}

impl EndpointEntry {
    /// Only HTTP has methods. In any other protocol the method is empty, and the path is the name.
    pub fn method_and_path(&self) -> (&str, &str) {
        match self.protocol {
            Protocol::Http => self.name.split_once(' ').unwrap_or_default(),
            _ => ("", &self.name),
        }
    }

    /// Whether it is an HTTP route of the repository's own, which is what `routes` means in JSON.
    pub fn is_route(&self) -> bool {
        self.protocol == Protocol::Http && self.is_own
    }

    fn order(&self) -> (Protocol, Grade, &str, usize, Option<Node>) {
        let (method, path) = self.method_and_path();
        let rank = METHOD_ORDER.iter().position(|known| *known == method);
        let rank = rank.unwrap_or(METHOD_ORDER.len());
        (self.protocol, self.grade, path, rank, self.handler)
    }
}

impl Fact for EndpointEntry {
    /// A page and a WebSocket may have one path, so the key of either has its protocol.
    fn key<'s>(&'s self, _: &'s Snapshot) -> Key<'s> {
        match self.protocol {
            Protocol::Http | Protocol::Grpc | Protocol::Graphql | Protocol::Trpc => {
                Key::global(&self.name)
            }
            other => Key::in_file("", format!("{}:{}", other.name(), self.name)),
        }
    }

    fn location(&self, _: &Snapshot) -> Location {
        self.declared
    }

    fn grade(&self) -> Grade {
        self.grade
    }
}

impl Table for EndpointEntry {
    fn relink(&mut self, relink: &mut impl FnMut(Node) -> Node) {
        self.declared.relink(relink);
        let uses = &mut self.uses;
        let lists = [&mut uses.guards, &mut uses.named, &mut uses.holders];
        for node in self.handler.iter_mut().chain(lists.into_iter().flatten()) {
            *node = relink(*node);
        }
    }

    fn join(by_file: Vec<Vec<Self>>, _: &Snapshot) -> Vec<Self> {
        let mut endpoints = concatenate(by_file);
        endpoints.sort_by(|left, right| left.order().cmp(&right.order()));
        endpoints
    }
}
