//! Puts the guards of policies among those that a route has.
//!
//! An exemption lets a stranger past all guards before it. So the guards that it does not lift come
//! after it, though they may run first.

use coderec_packs::{Dialect, GuardKind, Router};
use coderec_semantic::Symbol;

use crate::wiring::routes::paths;
use crate::wiring::routes::{Guard, GuardCode, Route};
use crate::wiring::world::World;

/// What the policies give to one route.
pub(super) struct Added {
    /// The repository's own annotations on the handler and on its class.
    pub annotations: Vec<Symbol>,
    /// The guards that an exemption of the handler lifts, and the others.
    yielding: Vec<Guard>,
    firm: Vec<Guard>,
}

fn runs_own_code(guard: &Guard) -> bool {
    matches!(
        guard.runs,
        GuardCode::Class(_) | GuardCode::Function(_) | GuardCode::Method { .. }
    )
}

/// The name of a guard, and what stands after it in parentheses.
fn name_and_arguments(guard: &Guard) -> (&str, &str) {
    let (name, arguments) = guard.name.split_once('(').unwrap_or((&guard.name, ""));
    (name.trim_end(), arguments)
}

fn is_exemption(guard: &Guard, router: Option<&Router>) -> bool {
    matches!(guard.runs, GuardCode::Stated(GuardKind::Exemption, _))
        || router.is_some_and(|router| router.exemptions.has(name_and_arguments(guard).0))
}

/// Whether a guard of the repository looks for the router's exemptions itself.
fn honours_exemptions(guard: &Guard, router: &Router, world: &World) -> bool {
    let GuardCode::Class(class) = guard.runs else {
        return false;
    };
    let code = world.site(class).map_or("", |site| site.node.text());
    router.exemptions.iter().any(|name| code.contains(name))
}

impl Added {
    pub fn new(annotations: Vec<Symbol>) -> Self {
        Self {
            annotations,
            yielding: Vec::new(),
            firm: Vec::new(),
        }
    }

    pub fn extend(&mut self, guards: Vec<Guard>, yields: bool) {
        for guard in guards {
            if yields && !runs_own_code(&guard) {
                self.yielding.push(guard);
            } else {
                self.firm.push(guard);
            }
        }
    }

    pub fn put_on(self, route: &mut Route, router: Option<&Router>, world: &World) {
        let Self {
            yielding: mut guards,
            mut firm,
            ..
        } = self;
        // A call on a router may have been read both as a step and as a rule.
        let is_listed = |guard: &Guard| {
            route.guards.iter().any(|own| {
                own.anchor.file == guard.anchor.file
                    && own.anchor.line == guard.anchor.line
                    && name_and_arguments(own).0 == name_and_arguments(guard).0
            })
        };
        guards.retain(|guard| !is_listed(guard));
        guards.append(&mut route.guards);
        if let Some(router) = router.filter(|router| router.dialect == Some(Dialect::AspNet)) {
            // An exemption at any level lifts all authorization, unless it is for other methods.
            guards.retain(|guard| {
                let (_, methods) = name_and_arguments(guard);
                !router.exemptions.has(name_and_arguments(guard).0)
                    || paths::method_in(methods).is_none()
                    || methods.to_uppercase().contains(&route.method)
            });
            if guards.iter().any(|guard| is_exemption(guard, Some(router))) {
                firm.extend(guards.extract_if(.., |guard| runs_own_code(guard)));
                let lifted = firm.extract_if(.., |guard| honours_exemptions(guard, router, world));
                guards.splice(0..0, lifted);
                guards.sort_by_key(|guard| is_exemption(guard, Some(router)));
            }
        }
        firm.sort_by_key(|guard| !is_exemption(guard, None));
        let last = guards.iter().rposition(|guard| is_exemption(guard, router));
        let position = last.map_or(0, |last| last + 1);
        guards.splice(position..position, firm);
        route.guards = guards;
    }
}
