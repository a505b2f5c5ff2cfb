//! Witnesses of endpoints.

mod annotations;
mod calls;
mod files;
mod found;
mod handlers;
mod listeners;
mod marks;
mod openapi;
mod paths;
mod schemas;
mod shapes;
mod tables;
mod unread;

use coderec_packs::{Protocol, Surface};
use coderec_semantic::value::HOLE;
use coderec_syntax::Family;
use rustc_hash::{FxHashMap, FxHashSet};

use self::found::Found;
use super::libraries::{self, Evidence, LibraryUse};
use super::system::System;
use super::{Survey, Witness, WitnessKind};
use crate::Route;

/// In a package with no other sign of a server, fewer routes may look like that by chance.
const MIN_LONE_ROUTES: usize = 3;

pub(super) fn survey<'g>(system: &System<'g>) -> Survey<'g> {
    let shapes = system.in_units(|unit| shapes::find(system, unit));
    let found = Found::of(system, &shapes);
    let mut witnesses: Vec<Witness> = shapes.iter().map(|shape| shape.witness(&found)).collect();
    // A file says nothing more than the routes in it do.
    let shaped: FxHashSet<&str> = shapes
        .iter()
        .map(|shape| shape.unit.path.as_str())
        .collect();
    let placed = files::placed(system, &found).into_iter();
    witnesses.extend(placed.filter(|file| !shaped.contains(file.anchor.file.as_str())));
    witnesses.extend(unread::routes(system, &found));
    witnesses.extend(openapi::operations(system, &found));
    witnesses.extend(schemas::methods(system, &found));
    witnesses.extend(schemas::root_fields(system, &found));
    let listeners = listeners::find(system, &found);
    name_frameworks(system, &mut witnesses);
    witnesses.extend(marks::find(system, &found));
    doubt_lone_routes(system, &found, &listeners, &mut witnesses);

    let is_explained = |home: &str, uses: &[&LibraryUse]| found.explains_library(home, uses);
    witnesses.extend(libraries::witnesses(
        system,
        Surface::Endpoints,
        is_explained,
    ));
    witnesses.extend(listeners);

    let mut counted = Vec::new();
    for route in system.facts.wiring.routes.all() {
        // The name of a queue is often a setting, and says little of the consumer.
        if route.is_computed() && route.protocol.takes_requests() {
            witnesses.push(computed(system, route));
        } else {
            counted.push((Some(route.protocol), route.declared.file.as_str()));
        }
    }
    Survey {
        surface: Surface::Endpoints,
        found: counted,
        witnesses,
    }
}

fn computed(system: &System, route: &Route) -> Witness {
    let witness = Witness::new(WitnessKind::ComputedPath, route.declared.clone(), false);
    Witness {
        pack: Some(route.framework.clone()),
        // The users of a library mount its routes, and what a library serves is counted apart.
        is_doubtful: !system.is_application || route.is_library || is_configured(system, route),
        ..witness.of_protocol(route.protocol)
    }
}

/// Whether each part of a path that is not known is an environment variable, so that no reader of
/// the source could say more.
fn is_configured(system: &System, route: &Route) -> bool {
    let variables = &system.facts.wiring.env.variables;
    let mut holes = route.path.split(HOLE).skip(1).step_by(2);
    holes.all(|hole| variables.iter().any(|variable| variable.name == hole))
}

/// Gives each witness that is not explained, and has no framework, that of its package.
fn name_frameworks(system: &System, witnesses: &mut [Witness]) {
    let mut frameworks = FxHashMap::default();
    for witness in witnesses {
        if let (false, None, Some(protocol)) =
            (witness.is_explained, &witness.framework, witness.protocol)
            && witness.kind != WitnessKind::UnreadRoute
        {
            let home = system.home(&witness.anchor.file);
            let framework = frameworks
                .entry((home, protocol))
                .or_insert_with(|| system.framework_of(home, protocol));
            witness.framework = framework.map(str::to_owned);
        }
    }
}

fn doubt_lone_routes(
    system: &System,
    found: &Found,
    listeners: &[Witness],
    witnesses: &mut [Witness],
) {
    let is_guess = |witness: &Witness| {
        matches!(witness.kind, WitnessKind::Route | WitnessKind::FileRoute) && !witness.is_explained
    };
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for witness in witnesses.iter().filter(|witness| is_guess(witness)) {
        *counts.entry(system.home(&witness.anchor.file)).or_default() += 1;
    }
    counts.retain(|home, count| {
        let listens = |listener: &Witness| system.home(&listener.anchor.file) == *home;
        let is_server = found.has_in_package(home, Protocol::takes_requests)
            || system.framework_of(home, Protocol::Http).is_some()
            || listeners.iter().any(listens);
        *count < MIN_LONE_ROUTES && !(is_server && system.is_application)
    });
    for witness in witnesses.iter_mut().filter(|witness| is_guess(witness)) {
        witness.is_doubtful |= counts.contains_key(system.home(&witness.anchor.file));
    }
}

impl Found<'_, '_> {
    /// Whether endpoints were found that the library of `uses` may serve in the package at `home`.
    fn explains_library(&self, home: &str, uses: &[&LibraryUse]) -> bool {
        let system = self.system;
        let first = uses[0];
        let protocol = first.group.protocol;
        // The pages of a framework are proof enough that it was understood.
        let is_served = |found: Protocol| {
            found == protocol
                || protocol == Protocol::Http && (found.takes_requests() || found == Protocol::Page)
        };
        let pack = libraries::applied_pack(system, first.name);
        // One file often has the consumers or sockets of several libraries.
        if matches!(protocol, Protocol::Queue | Protocol::Websocket)
            && pack.is_none()
            && libraries::pack_for(system, first.name).is_some()
        {
            return false;
        }
        let mut in_code = uses
            .iter()
            .filter(|used| used.evidence != Evidence::Manifest);
        if in_code
            .any(|used| self.has_in_file(system.facts.path(used.file), |found| found == protocol))
        {
            return true;
        }
        let is_spoken = |family: Family| first.group.language.includes(family);
        // A package may depend on a framework for its helpers alone.
        if pack.is_some() && first.evidence == Evidence::Manifest {
            return true;
        }
        let takes_any =
            first.evidence == Evidence::Manifest || pack.is_some() || first.library.foundation;
        if takes_any && self.has_in_package(home, is_served) {
            return true;
        }
        // These are built from parts that lie in any package of a program, and that need not name the
        // library.
        if matches!(
            protocol,
            Protocol::Grpc | Protocol::Graphql | Protocol::Trpc
        ) {
            let is_compiled = system.is_compiled(system.facts.path(first.file));
            return self.has_in_package(home, is_served)
                || is_compiled && self.has_in_language(is_spoken, is_served)
                || self.has_in_neighbour(home, is_served);
        }
        match pack {
            Some(pack) => self.has_by_pack(&pack.name),
            None => first.library.foundation && self.has_in_language(is_spoken, is_served),
        }
    }
}
