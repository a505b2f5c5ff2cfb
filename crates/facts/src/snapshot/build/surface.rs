//! Adds the reads of variables and the dependencies, and marks the entry points.

use coderec_packs::EntryKind;

use super::places::Places;
use crate::Facts;
use crate::snapshot::{DependencyEntry, Snapshot, VariableRead};

pub(super) fn add(snapshot: &mut Snapshot, facts: &Facts, places: &Places) {
    for variable in &facts.wiring.env.variables {
        for read in &variable.reads {
            if let Some(location) = places.location(snapshot, read) {
                snapshot.variable_reads.push(VariableRead {
                    name: variable.name.clone(),
                    location,
                    is_in_sample: facts.project().is_sample(&read.file),
                });
            }
        }
    }

    for dependency in &facts.graph.packages.dependencies {
        if let Some(declared) = places.location(snapshot, &dependency.declared) {
            let version = dependency.version.as_ref().unwrap_or(&dependency.specifier);
            snapshot.dependencies.push(DependencyEntry {
                name: dependency.name.clone(),
                version: version.clone(),
                declared,
            });
        }
    }
    mark_entry_points(snapshot, facts, places);
}

/// What [`crate::snapshot::SymbolEntry::role`] calls an entry of this kind.
pub(super) fn role_name(kind: EntryKind) -> String {
    format!("{kind:?}").to_lowercase()
}

fn mark_entry_points(snapshot: &mut Snapshot, facts: &Facts, places: &Places) {
    for entry in &facts.wiring.registered {
        if entry.kind == EntryKind::Test {
            continue;
        }
        let Some(node) = places.node(entry.file, entry.symbol.map(|symbol| symbol.decl)) else {
            continue;
        };
        // A framework loads a model, but nothing starts there.
        if entry.kind != EntryKind::Model {
            snapshot.files[node.file as usize].is_entry = true;
        }
        if let Some(symbol) = node.symbol {
            snapshot.symbols[symbol as usize].role = Some(role_name(entry.kind));
        }
    }
    for process in &facts.wiring.processes {
        if let Some(program) = &process.program
            && let Some(file) = snapshot.file(program)
        {
            snapshot.files[file as usize].is_entry = true;
        }
    }
}
