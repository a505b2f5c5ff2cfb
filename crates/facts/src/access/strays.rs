//! Finds guards that are in use, and that no endpoint is seen to have.
//!
//! "No guard" means public only if every guard has been accounted for. A stray one was put in place
//! in a way that is not followed, so it may stand before any endpoint of its package.

use std::collections::BTreeMap;

use coderec_packs::GuardKind;
use coderec_semantic::value::Site;
use coderec_semantic::{FileId, Symbol};
use coderec_source::Anchor;
use coderec_syntax::{Node, Role};

use super::fate::Fate;
use super::guards::Judge;
use super::is_function;
use super::stranger::Request;
use super::vocabulary::{self, Denial};
use crate::endpoints::package_name;
use crate::{Access, Endpoint, EndpointGuard, Facts, Guard, GuardCode};

/// A file that has none of these cannot tell a caller that they are not known.
const SIGNS: [&str; 7] = [
    "401",
    "nauthorized",
    "NAUTHORIZED",
    "nauthenticated",
    "uthenticationE",
    "/login",
    "/sign",
];

pub(super) fn apply<'g>(facts: Facts<'g>, judge: &mut Judge<'g>, endpoints: &mut [Endpoint]) {
    let project = facts.project();
    let mut strays = BTreeMap::new();
    for endpoint in endpoints {
        if endpoint.access != Access::Public || super::is_exempt(endpoint) {
            continue;
        }
        let home = endpoint.handler.as_ref().unwrap_or(&endpoint.declared);
        let Some(family) = project
            .id(&home.file)
            .and_then(|file| project[file].family())
        else {
            continue;
        };
        let stray = strays
            .entry((endpoint.service.clone(), family.spec().pack_name))
            .or_insert_with(|| {
                let mut files = project.files().filter(|(_, file)| {
                    file.is_core()
                        && file
                            .family()
                            .is_some_and(|own| own.shares_names_with(family))
                });
                files.find_map(|(id, file)| {
                    let text = project.read_text(id)?;
                    let is_near = SIGNS.iter().any(|sign| text.contains(sign))
                        && package_name(facts, &file.path) == endpoint.service;
                    is_near.then(|| stray_in(facts, judge, id))?
                })
            });
        if let Some(stray) = stray {
            endpoint.access = Access::Unknown;
            endpoint.guards.push(stray.clone());
        }
    }
}

fn stray_in<'g>(facts: Facts<'g>, judge: &mut Judge<'g>, file: FileId) -> Option<EndpointGuard> {
    let unit = facts.unit(file)?;
    for node in unit.body.root().walk().filter(|node| is_function(*node)) {
        let site = unit.site(node.id());
        let name = node.name().unwrap_or_default();
        let is_middleware = hands_on(node) || judge.stranger.is_guard_method(unit.family, name);
        if !is_middleware
            || !vocabulary::mentions_denial(node.text())
            || is_accounted_for(facts, judge, site)
        {
            continue;
        }
        let anchor = Anchor::line(&unit.path, site.line());
        let guard = Guard::at(
            String::new(),
            anchor.clone(),
            GuardCode::Function(site.key()),
        );
        let (fate, _) = judge.stranger.meet_guard(&guard, &Request::default())?;
        let refuses = match fate {
            Fate::Refused {
                refusal,
                tested_after,
            } => refusal.denial > Denial::Forbidden || tested_after.is_some(),
            Fate::Unsure(_) => true,
            Fate::Passes | Fate::Stops => false,
        };
        if refuses {
            return Some(EndpointGuard {
                name: facts
                    .owner_name(file, node.span())
                    .unwrap_or_else(|| unit.path.clone()),
                kind: GuardKind::Unknown,
                anchor,
            });
        }
    }
    None
}

/// Whether a function is given another, to which it hands a request on.
fn hands_on(function: Node) -> bool {
    let mut targets = function
        .all(Role::Param)
        .filter_map(|parameter| parameter.get(Role::Target));
    targets.any(|target| vocabulary::is_continuation(target.text()))
}

/// Whether a function is a guard or a handler that has been met, or is not in use.
fn is_accounted_for(facts: Facts, judge: &Judge, function: Site) -> bool {
    let file = function.unit.id;
    let around = function.path_from_root();
    if around
        .iter()
        .any(|outer| judge.stranger.entered.contains(&outer.key()))
    {
        return true;
    }
    let anchor = function.anchor();
    let mut routes = facts.wiring.routes.all();
    if routes.any(|route| {
        route.handler.file == anchor.file
            && (route.handler.line..=route.handler.end_line).contains(&anchor.line)
    }) {
        return true;
    }
    let Some(summary) = facts.project()[file].summary() else {
        return true;
    };
    let mut owners = summary
        .outward(summary.around(function.node.span()))
        .map(|decl| Symbol { file, decl })
        .peekable();
    let is_used = |symbol: Symbol| {
        let mut references = facts.graph.imports.references_to(symbol).iter();
        references.any(|reference| !reference.is_auxiliary)
            || facts
                .calls
                .to(facts.graph, symbol)
                .any(|call| !call.is_auxiliary)
            || !facts.decorators(symbol).is_empty()
    };
    owners.peek().is_some() && !owners.any(is_used)
}
