//! The routes of HTTP that turn a request into a connection of another protocol.

use coderec_packs::{Protocol, Upgrade};
use coderec_semantic::{Symbol, Via};

use super::{Declaration, Declarations, Handler};
use crate::wiring::routes::Route;
use crate::wiring::routes::paths::ANY;
use crate::wiring::world::World;

/// A handler may leave the upgrade to a function that is this many calls away.
const MAX_CALLS: usize = 2;

/// The functions that make the call of a declaration, or lead to one that does, and the lines in
/// them that do so.
fn leading_lines<'g>(world: &World<'g>, declaration: &Declaration<'g>) -> Vec<(&'g str, u32)> {
    let site = declaration.site;
    let mut lines = vec![(site.unit.path.as_str(), site.line())];
    let mut functions: Vec<Symbol> = world.around(site).into_iter().collect();
    for _ in 0..MAX_CALLS {
        for function in std::mem::take(&mut functions) {
            let calls = world.calls.to(world.graph, function);
            for call in calls.filter(|call| !call.is_auxiliary && call.via <= Via::Possible) {
                lines.push((&world.project[call.from].path, call.line));
                functions.extend(call.caller.map(|decl| Symbol {
                    file: call.from,
                    decl,
                }));
            }
        }
    }
    lines
}

impl<'g> Declarations<'g> {
    /// Gives each declaration that `upgrades` the paths and the guards of its routes.
    pub fn take_upgraded(&mut self, routes: &mut Vec<Route>) {
        let world = self.world;
        let mut upgraded = Vec::new();
        for id in 0..self.all.len() {
            let declaration = &self.all[id];
            let Some(upgrade) = declaration
                .rule
                .keys
                .upgrades
                .filter(|_| declaration.parents.is_empty())
            else {
                continue;
            };
            let class = declaration.subject.and_then(|class| world.around(class));
            let lines = match class {
                Some(_) => Vec::new(),
                None => leading_lines(world, declaration),
            };
            let is_upgraded = |route: &Route| {
                let handler = &route.handler;
                let is_in_handler = |(file, line): &(&str, u32)| {
                    handler.file == *file && (handler.line..=handler.end_line).contains(line)
                };
                let owner = route.symbol.and_then(|symbol| world.class_around(symbol));
                route.protocol == Protocol::Http
                    && ["GET", ANY].contains(&route.method.as_str())
                    && (class.is_some() && owner == class || lines.iter().any(is_in_handler))
            };
            let own: Vec<Route> = routes
                .iter()
                .filter(|route| is_upgraded(route))
                .cloned()
                .collect();
            if upgrade == Upgrade::Instead {
                routes.retain(|route| !is_upgraded(route));
            }
            let protocol = declaration.rule.set.protocol;
            if class.is_none() {
                upgraded.extend(own.into_iter().map(|route| Route {
                    protocol,
                    method: String::new(),
                    ..route
                }));
                continue;
            }
            let (rule, site) = (declaration.rule, declaration.site);
            for route in own {
                let parent = self.push(rule, site, None);
                self.all[parent].names = vec![route.path];
                self.all[parent].guards = route.guards;
                self.all[parent].conditions = route.conditions;
                self.put_below(id, Some(parent), Vec::new());
                // Its route has the guards of its class already.
                let outer = self.all[parent].guards.clone();
                self.all[id]
                    .guards
                    .retain(|own| outer.iter().all(|seen| seen.anchor != own.anchor));
            }
            if self.all[id].parents.is_empty()
                && !matches!(self.all[id].handler, Some(Handler::Unknown))
            {
                self.put_below(id, None, Vec::new());
            }
        }
        routes.extend(upgraded);
    }
}
