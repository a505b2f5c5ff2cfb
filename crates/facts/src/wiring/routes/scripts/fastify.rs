//! What plugins add to a Fastify instance, the guards that `@fastify/auth` puts together, and hooks
//! that cannot be read.

use coderec_packs::{Applies, Dialect, GuardKind};
use coderec_semantic::value::{Invocation, Item, Val};
use coderec_syntax::{Kind, Node, Role};

use super::super::builder::RouteBuilder;
use super::super::guards::{guard, written};
use super::super::{GuardCode, Route, paths};
use super::{doubted, stated};

/// The options of a route that run before its handler.
const HOOKS: [&str; 4] = ["onRequest", "preParsing", "preValidation", "preHandler"];

impl<'g> RouteBuilder<'_, 'g> {
    /// Gives its code to each hook that was read before the `decorate` which adds it. Plugins are
    /// not always followed in the order in which they run.
    pub(super) fn resolve_late_decorations(&mut self, route: &mut Route) {
        if self.kind_of(route).and_then(|kind| kind.router.dialect) != Some(Dialect::Fastify) {
            return;
        }
        for hook in &mut route.guards {
            let expression = hook
                .expression
                .filter(|_| hook.runs == GuardCode::Unresolved);
            let Some(site) =
                expression.and_then(|(file, node)| Some(self.world.unit(file)?.site(node)))
            else {
                continue;
            };
            let member = site.node.get(Role::Callee).unwrap_or(site.node);
            let name = member.name().filter(|_| member.kind() == Kind::Member);
            let Some(added) = name.and_then(|name| self.host.scripts.decorations.get(name)) else {
                continue;
            };
            if site.node.kind() == Kind::Member {
                let resolved = guard(&Item::new(added.clone(), site));
                hook.runs = resolved.runs;
                hook.expression = resolved.expression;
            } else if added.as_function().is_some() {
                *hook = doubted(hook.clone());
            }
        }
    }

    pub(super) fn fastify_call(&mut self, id: usize, call: &Invocation<'g>) -> Option<Val<'g>> {
        let first = call.args.first()?;
        let second = call.args.get(1);
        match (call.method, &first.val) {
            ("decorate", name) => {
                let decorations = &mut self.host.scripts.decorations;
                decorations.insert(name.known()?.into(), second?.val.clone());
                Some(call.receiver.as_ref()?.val.clone())
            }
            // By default one of the functions is enough, and then none is sure to be a guard.
            ("auth", Val::List(functions)) => {
                let relation =
                    second.and_then(|options| options.val.entry("relation")?.val.known());
                (functions.len() == 1 || relation == Some("and")).then(|| first.val.clone())
            }
            // It may give any route a hook, by changing the route's options.
            ("addHook", event) if event.known() == Some("onRoute") => {
                let hook = second?.val.as_function()?.site;
                let mut names = hook.node.walk().filter_map(Node::name);
                if names.any(|name| HOOKS.contains(&name)) {
                    let unread = stated("onRoute", hook, GuardKind::Unknown, Vec::new());
                    self.guard_routes(id, Applies::Later, call, vec![unread]);
                }
                None
            }
            // Options that cannot be read may hold a hook.
            (method, _) if paths::method_in(method).is_some() && call.args.len() > 2 => {
                let options = second.filter(|options| !matches!(options.val, Val::Map(_)))?;
                let position = self.branch(id).children.len();
                let val = self.route_call(call);
                if let Some(&route) = self.branch(id).children.get(position) {
                    self.branch(route)
                        .guards
                        .push(doubted(written(options.site)));
                }
                val
            }
            _ => None,
        }
    }
}
