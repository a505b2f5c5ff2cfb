//! What the rules for warnings are given.

use coderec_facts::Facts;
use coderec_facts::snapshot::{FileEntry, Node, Snapshot, Via};

use super::backups::{self, Backup};
use super::copies::Copies;

pub(crate) struct Context<'a> {
    pub snapshot: &'a Snapshot,
    pub facts: Facts<'a>,
    pub backups: Vec<Backup<'a>>,
    pub copies: Copies<'a>,
}

impl<'a> Context<'a> {
    pub fn of(snapshot: &'a Snapshot, facts: Facts<'a>) -> Self {
        let backups = backups::find(snapshot);
        let copies = Copies::find(snapshot, &facts, &backups);
        Self {
            snapshot,
            facts,
            backups,
            copies,
        }
    }

    /// Each file of the snapshot, with its position.
    pub fn files(&self) -> impl Iterator<Item = (u32, &'a FileEntry)> + use<'a> {
        (0..).zip(&self.snapshot.files)
    }
}

/// The other files that import or use `file`, tests aside.
pub(super) fn users(snapshot: &Snapshot, file: u32) -> Vec<u32> {
    // The codemap is made without the uses of fields, and its warnings must be those that a query
    // gives.
    let mut nodes = vec![Node { file, symbol: None }];
    for (position, symbol) in snapshot.symbols_in(file) {
        if !symbol.kind.is_member() {
            nodes.push(snapshot.node(position));
        }
    }
    let mut users = Vec::new();
    for edge in nodes.into_iter().flat_map(|node| snapshot.edges_to(node)) {
        if edge.via < Via::Dispatch && edge.from.file != file && !snapshot.is_test(edge.from) {
            users.push(edge.from.file);
        }
    }
    users.sort_unstable();
    users.dedup();
    users
}
