//! Witnesses of settings: names of environment variables in the code, and libraries that bind
//! variables whose names no code spells.

use coderec_packs::Surface;
use coderec_source::{Anchor, path};
use coderec_syntax::{Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::code::{last_name, literal, walk};
use super::system::System;
use super::{Survey, Witness, WitnessKind, libraries};
use crate::{Unit, has_word};

/// Fewer names, or fewer variables beside a library, may be there by chance.
const MIN_VARIABLES: usize = 3;
/// A function whose name has one of these words changes the environment, and reads none.
const WRITING_WORDS: [&str; 7] = ["set", "put", "unset", "remove", "delete", "with", "add"];

pub(super) fn survey<'g>(system: &System<'g>) -> Survey<'g> {
    let mut found = Vec::new();
    let mut read = FxHashSet::default();
    let mut offered = FxHashSet::default();
    for variable in &system.facts.wiring.env.variables {
        if let Some(first) = variable.reads.first() {
            found.push((None, first.file.as_str()));
            read.insert(variable.name.as_str());
        } else {
            offered.insert(variable.name.as_str());
        }
    }
    let mut witnesses = Vec::new();
    if system.is_service() {
        let mut seen = FxHashSet::default();
        for (name, anchor) in system.in_units(|unit| named_variables(unit, &offered)) {
            if seen.insert(name) {
                witnesses.push(Witness::new(
                    WitnessKind::Setting,
                    anchor,
                    read.contains(name),
                ));
            }
        }
        let missed = witnesses.iter().filter(|witness| !witness.is_explained);
        let is_doubtful = missed.count() < MIN_VARIABLES;
        for witness in &mut witnesses {
            witness.is_doubtful = is_doubtful;
        }
        witnesses.extend(libraries::witnesses(
            system,
            Surface::Settings,
            |_, uses| {
                let is_beside = |file: &str| {
                    let mut users = uses.iter().map(|used| system.facts.path(used.file));
                    users.any(|user| path::parent(user) == path::parent(file))
                };
                found.iter().filter(|(_, file)| is_beside(file)).count() >= MIN_VARIABLES
            },
        ));
    }
    Survey {
        surface: Surface::Settings,
        found,
        witnesses,
    }
}

/// The names that `unit` hands to a function such as `getEnv`, and those of `offered` that it looks
/// up in any way. An example file offers those, and no read of them was found.
fn named_variables<'g>(unit: &'g Unit, offered: &FxHashSet<&str>) -> Vec<(&'g str, Anchor)> {
    let mut named = Vec::new();
    // A file such as `vite.config.ts` sets up a tool, and not the system.
    if path::stem(&unit.path).ends_with(".config") && !unit.path.contains("src/") {
        return named;
    }
    walk(unit.body.root(), &mut |node, parent| {
        let name = match (node.kind(), parent.kind()) {
            (Kind::Str, Kind::Call | Kind::Index) => literal(node).unwrap_or_default(),
            (Kind::Key, Kind::Member) if parent.role() != Role::Target => node.identifier(),
            _ => return,
        };
        if is_variable_name(name) && (offered.contains(name) || is_lookup(parent, node)) {
            named.push((name, Anchor::line(&unit.path, unit.line(node.span()))));
        }
    });
    named
}

fn is_variable_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && !name.ends_with('_')
        && name.chars().all(is_allowed)
}

/// Whether `call` gives the value of the variable that `argument` names.
fn is_lookup(call: Node, argument: Node) -> bool {
    let is_first = call
        .get(Role::Arg)
        .is_some_and(|first| first.id() == argument.id());
    // A statement drops its result, and a method called `env` gives a variable to a new process.
    let is_used = !matches!(call.role(), Role::Child | Role::Receiver);
    let callee = last_name(call).unwrap_or_default();
    let is_method = call
        .get(Role::Callee)
        .is_some_and(|callee| callee.kind() == Kind::Member);
    is_first
        && is_used
        && !(is_method && callee == "env")
        && has_word(callee, &["env", "getenv"])
        && !has_word(callee, &WRITING_WORDS)
}
