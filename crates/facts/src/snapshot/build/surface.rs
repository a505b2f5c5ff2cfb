//! Adds the routes, the reads of variables and the dependencies, and marks the entry points.

use coderec_packs::EntryKind;

use super::places::Places;
use crate::snapshot::{DependencyEntry, Grade, Node, RouteEntry, Snapshot, VariableRead};
use crate::{Facts, Route};

pub(super) fn add(snapshot: &mut Snapshot, facts: &Facts, places: &Places) {
    let routes = &facts.wiring.routes;
    for (list, grade) in [
        (&routes.known, Grade::Proven),
        (&routes.unknown, Grade::Inferred),
    ] {
        for route in list.iter().filter(|route| !route.handler_missing) {
            if let Some(entry) = route_entry(snapshot, places, route, grade) {
                snapshot.files[entry.declared.file as usize].is_entry = true;
                snapshot.routes.push(entry);
            }
        }
    }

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

fn route_entry(
    snapshot: &Snapshot,
    places: &Places,
    route: &Route,
    grade: Grade,
) -> Option<RouteEntry> {
    let guards = route.guards.iter();
    Some(RouteEntry {
        name: route.name(),
        handler: handler(snapshot, places, route)?,
        declared: places.location(snapshot, &route.declared)?,
        guards: guards.clone().map(|guard| guard.name.clone()).collect(),
        guard_files: guards
            .filter_map(|guard| snapshot.file(&guard.anchor.file))
            .collect(),
        grade,
    })
}

fn handler(snapshot: &Snapshot, places: &Places, route: &Route) -> Option<Node> {
    let file = snapshot.file(&route.handler.file)?;
    if let Some(closure) = &route.closure
        && let Some(node) = places.closure(closure.file, closure.nodes.start)
    {
        return Some(node);
    }
    if let Some(node) = route.symbol.and_then(|symbol| places.symbol(symbol))
        && snapshot
            .symbol(node)
            .is_none_or(|symbol| symbol.owns_code())
    {
        return Some(node);
    }
    Some(snapshot.around(file, route.handler.line))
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
