//! Laravel's form requests, and the routes of its scaffolding for authentication.

use coderec_packs::{Action, Router};
use coderec_semantic::value::{Invocation, PartialText, Val};
use coderec_syntax::Role;

use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::named;
use crate::wiring::routes::tree::Handler;
use crate::wiring::routes::{Guard, GuardCode, Route};

impl<'g> RouteBuilder<'_, 'g> {
    /// Adds to `route` the checks of the requests that its handler takes as parameters.
    pub fn add_request_guards(&mut self, router: &Router, route: &mut Route) {
        let world = self.world;
        let Some((bases, check)) = &router.request_guard else {
            return;
        };
        let handler = match &route.closure {
            Some(closure) => world
                .unit(closure.file)
                .map(|unit| unit.site(closure.nodes.start)),
            None => route.symbol.and_then(|symbol| world.site(symbol)),
        };
        let Some(handler) = handler else {
            return;
        };
        for declared in handler
            .node
            .all(Role::Param)
            .filter_map(|parameter| parameter.get(Role::Type))
        {
            let site = handler.with(declared);
            if let Some(path) = declared.path()
                && let Some(class) = self.type_at(&path.join("."), site)
                && self
                    .external_lineage(class)
                    .iter()
                    .any(|base| bases.has(base))
                && let Some(method) = self.action(class, Some(check))
                && let Some(function) = world.site(method)
            {
                route.guards.push(Guard {
                    runs: GuardCode::Predicate(function.key()),
                    ..named(&method.qualified(world.project), site)
                });
            }
        }
    }

    /// Takes `Auth::routes()`, whose routes go to the application's own controllers.
    pub(super) fn authentication_routes(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        let owner = call.receiver.as_ref()?.val.name()?;
        let mut kinds = self.world.rules.routers.iter().copied();
        let kind = kinds.find(|kind| {
            let mut sets = kind.router.route_sets.iter();
            sets.any(|set| {
                set.call.iter().any(|name| {
                    name.strip_suffix(call.method)
                        .and_then(|head| head.strip_suffix('.'))
                        == Some(owner)
                })
            })
        })?;
        let parent = match self.host.position.groups.last() {
            Some((_, group)) => *group,
            None => self.add_top_branch(kind, call.site, true),
        };
        for set in &kind.router.route_sets {
            let option = set
                .feature
                .as_ref()
                .and_then(|name| call.args.first()?.val.entry(name));
            if !option.map_or(set.is_default, |option| option.val.as_bool() != Some(false)) {
                continue;
            }
            for Action(action, method, path) in &set.routes {
                let id = self.add_branch(kind, call.site, Some(parent));
                let route = self.branch(id);
                route.paths = vec![PartialText::new(path)];
                route.methods = vec![method.clone()];
                route.handler = Some(Handler::Named(set.class.clone(), Some(action.clone())));
            }
        }
        Some(Val::Unknown)
    }
}
