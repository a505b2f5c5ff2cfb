//! What plugins add to a Fastify instance, the guards that `@fastify/auth` puts together, and hooks
//! that cannot be read.

use coderec_packs::{Applies, GuardKind};
use coderec_semantic::value::{Invocation, Val};
use coderec_syntax::Node;

use super::super::builder::RouteBuilder;
use super::super::guards::written;
use super::super::paths;
use super::{doubted, stated};

/// The options of a route that run before its handler.
const HOOKS: [&str; 4] = ["onRequest", "preParsing", "preValidation", "preHandler"];

impl<'g> RouteBuilder<'_, 'g> {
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
