//! Which files lead to which.

use std::collections::BTreeMap;

use coderec_semantic::{FileId, FileRole, Via};
use coderec_source::path;
use coderec_syntax::CompilationUnit;

use super::language_of;
use crate::Facts;

pub(super) struct FileGraph {
    /// For each file, those that it leads to.
    used: Vec<Vec<FileId>>,
    /// For each file, those that lead to it.
    users: Vec<Vec<FileId>>,
}

impl FileGraph {
    /// The uses that imports, links, calls, routes and the rules of the languages show.
    pub fn of(facts: &Facts) -> Self {
        let mut edges = resolved_edges(facts);
        edges.extend(package_edges(facts));
        edges.sort_unstable();
        edges.dedup();
        let count = facts.project().listing().files().len();
        let mut graph = Self {
            used: vec![Vec::new(); count],
            users: vec![Vec::new(); count],
        };
        for (from, to) in edges {
            if from != to {
                graph.add(from, to);
            }
        }
        graph
    }

    pub fn add(&mut self, from: FileId, to: FileId) {
        self.used[from.index()].push(to);
        self.users[to.index()].push(from);
    }

    /// Puts the users of each file in the order of their paths.
    pub fn sort_users(&mut self) {
        for users in &mut self.users {
            users.sort();
        }
    }

    pub fn used_by(&self, file: FileId) -> &[FileId] {
        &self.used[file.index()]
    }

    pub fn users_of(&self, file: FileId) -> &[FileId] {
        &self.users[file.index()]
    }
}

fn resolved_edges(facts: &Facts) -> Vec<(FileId, FileId)> {
    let project = facts.project();
    let mut edges = Vec::new();
    edges.extend(
        facts
            .graph
            .imports
            .edges
            .iter()
            .map(|edge| (edge.from, edge.to)),
    );
    edges.extend(facts.wiring.links.iter().map(|link| (link.from, link.to)));
    for call in facts.calls.bound.iter().chain(&facts.calls.dispatched) {
        // A namesake or an override runs only if something else loads its class.
        if call.from != call.callee.file && !matches!(call.via, Via::Name | Via::Override) {
            edges.push((call.from, call.callee.file));
        }
    }
    for route in facts.wiring.routes.own() {
        edges.extend(
            project
                .id(&route.declared.file)
                .zip(project.id(&route.handler.file)),
        );
    }
    edges
}

/// The files that a language loads along with another.
fn package_edges(facts: &Facts) -> Vec<(FileId, FileId)> {
    let project = facts.project();
    let mut edges = Vec::new();
    let mut packages: BTreeMap<_, Vec<FileId>> = BTreeMap::new();
    for (id, file) in project.files() {
        let Some(language) = language_of(facts, id) else {
            continue;
        };
        if let Some(name) = language.package_initializer {
            for folder in path::ancestors(&file.path).skip(1) {
                if let Some(initializer) = project.id_in(folder, name) {
                    edges.push((id, initializer));
                }
            }
        }
        if language.unit == CompilationUnit::Folder && file.role != FileRole::Test {
            let package = (language.family, path::parent(&file.path));
            packages.entry(package).or_default().push(id);
        }
    }
    // A package that is built as a whole is a ring, in which each file leads to all the others.
    for files in packages.values() {
        let next = files.iter().cycle().skip(1);
        edges.extend(files.iter().copied().zip(next.copied()));
    }
    edges
}
