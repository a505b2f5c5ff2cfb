//! Holds the answers for a whole service against each other, and withdraws those that cannot all be
//! right.

use std::collections::BTreeSet;

use coderec_packs::GuardKind;
use coderec_semantic::Group;

use super::vocabulary;
use crate::endpoints::package_name;
use crate::{Access, Endpoint, EndpointGuard, Facts};

/// Nobody could sign in if a guard turned strangers away from signing in. So a guard that seems to do
/// that has exceptions which were not seen, and they may be for any of its endpoints.
pub(super) fn doubt_guards_before_sign_in(endpoints: &mut [Endpoint]) {
    let mut doubted: Vec<EndpointGuard> = Vec::new();
    for endpoint in endpoints.iter() {
        if endpoint.access == Access::Protected && vocabulary::is_sign_in(&endpoint.name) {
            let refusing = endpoint.guards.iter().filter(|guard| guard.kind.refuses());
            doubted.extend(refusing.cloned());
        }
    }
    for endpoint in endpoints {
        let mut is_changed = false;
        for guard in &mut endpoint.guards {
            if doubted.contains(guard) {
                guard.kind = GuardKind::Unknown;
                is_changed = true;
            }
        }
        let mut in_force = endpoint
            .guards
            .iter()
            .rev()
            .take_while(|guard| guard.kind != GuardKind::Exemption);
        if is_changed
            && endpoint.access == Access::Protected
            && !in_force.any(|guard| guard.kind.refuses())
        {
            endpoint.access = Access::Unknown;
            endpoint.requires.clear();
        }
    }
}

/// A service that depends on a library for authentication protects something. If no endpoint is seen
/// to be protected, its way of doing so was not understood, and none can be called public.
pub(super) fn doubt_open_services(facts: Facts, endpoints: &mut [Endpoint]) {
    let protected = endpoints
        .iter()
        .filter(|endpoint| endpoint.access == Access::Protected);
    let understood: BTreeSet<Option<String>> =
        protected.map(|endpoint| endpoint.service.clone()).collect();
    for dependency in &facts.graph.packages.dependencies {
        if dependency.group != Group::Runtime
            || !vocabulary::names_authentication_library(&dependency.name)
        {
            continue;
        }
        let service = package_name(facts, &dependency.declared.file);
        if understood.contains(&service) {
            continue;
        }
        for endpoint in endpoints.iter_mut() {
            if endpoint.service == service
                && endpoint.access == Access::Public
                && !super::is_exempt(endpoint)
            {
                endpoint.access = Access::Unknown;
                endpoint.guards.push(EndpointGuard {
                    name: dependency.name.clone(),
                    kind: GuardKind::Unknown,
                    anchor: dependency.declared.clone(),
                });
            }
        }
    }
}
