//! Says what a file is for, where it does not say so itself.

use coderec_semantic::{FileId, FileRole};
use coderec_source::prose::{count, some_of};
use coderec_source::{path, pattern};
use rayon::prelude::*;

use crate::snapshot::{EndpointEntry, FileKind, Snapshot, SymbolEntry, SymbolKind};
use crate::{Facts, Protocol, endpoint_noun};

/// A purpose lists this many names, routes or files, and counts the others.
const MAX_LISTED: usize = 3;

/// `ids` are those of the snapshot's files.
pub(super) fn add(snapshot: &mut Snapshot, facts: &Facts, ids: &[FileId]) {
    let mut routes = vec![Vec::new(); ids.len()];
    for endpoint in &snapshot.endpoints {
        if let Some(handler) = endpoint.handler {
            routes[handler.file as usize].push(endpoint);
        }
    }
    let purpose = |(position, id): (usize, &FileId)| {
        if !snapshot.files[position].purpose.is_empty() {
            return None;
        }
        let contents = Contents::of(snapshot, facts, *id, position as u32, &routes[position]);
        Some(contents.purpose())
    };
    let purposes: Vec<Option<String>> = ids.par_iter().enumerate().map(purpose).collect();
    for (file, purpose) in snapshot.files.iter_mut().zip(purposes) {
        if let Some(purpose) = purpose {
            file.purpose = purpose;
        }
    }
}

/// What can be said of a file that has no doc.
struct Contents<'a> {
    path: &'a str,
    kind: FileKind,
    is_migration: bool,
    /// The endpoints that it handles.
    routes: &'a [&'a EndpointEntry],
    /// What frameworks take its declarations for.
    roles: Vec<&'a str>,
    /// Its top-level names, the most telling first.
    names: Vec<&'a str>,
    /// The files that it imports.
    imports: Vec<&'a str>,
}

impl<'a> Contents<'a> {
    fn of(
        snapshot: &'a Snapshot,
        facts: &Facts<'a>,
        id: FileId,
        position: u32,
        routes: &'a [&'a EndpointEntry],
    ) -> Self {
        let mut declared: Vec<&SymbolEntry> = snapshot
            .symbols_in(position)
            .map(|(_, symbol)| symbol)
            .filter(|symbol| symbol.is_top_level())
            .filter(|symbol| !symbol.name.contains('#') && symbol.name != "default")
            .collect();
        declared.sort_by_key(|symbol| {
            let is_value = symbol.kind == SymbolKind::Value;
            (symbol.role.is_none(), !symbol.is_exported, is_value)
        });
        let mut roles: Vec<&str> = declared
            .iter()
            .filter_map(|symbol| symbol.role.as_deref())
            .collect();
        roles.sort_unstable();
        roles.dedup();

        let entry = &snapshot.files[position as usize];
        let imports = facts.graph.imports.from(id);
        Self {
            path: &entry.path,
            kind: entry.kind,
            is_migration: facts.project()[id].role == FileRole::Migration,
            routes,
            roles,
            names: declared.iter().map(|symbol| symbol.name.as_str()).collect(),
            imports: imports.iter().map(|import| facts.path(import.to)).collect(),
        }
    }

    fn purpose(&self) -> String {
        if self.kind == FileKind::Test {
            return self.purpose_of_test();
        }
        if self.is_migration {
            return "A migration of the database.".to_owned();
        }
        if self.kind == FileKind::Generated {
            return "Generated or copied code.".to_owned();
        }
        if let Some(purpose) = self.purpose_of_handlers() {
            return purpose;
        }
        if !self.roles.is_empty() {
            let roles = self.roles.join(", ");
            return format!("Defines {} ({roles}).", listed(&self.names));
        }
        if !self.names.is_empty() {
            return format!("Defines {}.", listed(&self.names));
        }
        match self.kind {
            FileKind::Source if !self.imports.is_empty() => {
                format!("Declares nothing, and uses {}.", listed(&self.imports))
            }
            FileKind::Source => "Source that declares nothing.".to_owned(),
            FileKind::Config => "Configuration or data.".to_owned(),
            FileKind::Documentation => "A document.".to_owned(),
            FileKind::Asset => "An asset.".to_owned(),
            _ => "A file of no known kind.".to_owned(),
        }
    }

    fn purpose_of_handlers(&self) -> Option<String> {
        let protocol = self.routes.first()?.protocol;
        let noun = if self.routes.iter().any(|other| other.protocol != protocol) {
            "endpoint"
        } else if protocol == Protocol::Http {
            "route"
        } else {
            endpoint_noun(protocol)
        };
        let names: Vec<&str> = self
            .routes
            .iter()
            .map(|route| route.name.as_str())
            .collect();
        Some(match names[..] {
            [only] if protocol == Protocol::Http => format!("Handles {only}."),
            [only] => format!("Handles the {noun} {only}."),
            _ => format!("Handles {}: {}.", count(names.len(), noun), listed(&names)),
        })
    }

    fn purpose_of_test(&self) -> String {
        let affixes = pattern!(r"^test_|[._](test|spec)$|Tests?$");
        let subject = affixes.replace(path::stem(self.path), "");
        let mut imports = self.imports.iter();
        match imports.find(|import| path::stem(import) == subject) {
            Some(tested) => format!("Tests {tested}."),
            None if self.names.is_empty() => "Belongs to the tests.".to_owned(),
            None => format!("Belongs to the tests, and defines {}.", listed(&self.names)),
        }
    }
}

fn listed(items: &[&str]) -> String {
    some_of(items.iter().map(|item| (*item).to_owned()), MAX_LISTED)
}
