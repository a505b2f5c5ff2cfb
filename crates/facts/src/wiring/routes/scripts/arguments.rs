//! What the arguments of a call on a router stand for, where their values do not show it.

use std::rc::Rc;

use coderec_semantic::value::{Invocation, Item, Opaque, Val, regex_literal};
use coderec_syntax::{Kind, Node, Role};

use super::super::builder::RouteBuilder;
use super::super::paths;
use super::partial_guards::has_outside_test;

/// Options hold a guard no deeper than `{ preHandler: [guard(app)] }` does.
const MAX_OPTION_DEPTH: u8 = 3;
/// The methods by which containers of dependencies give the instance of a class.
const CONTAINER_READS: [&str; 2] = ["get", "resolve"];

/// The path that a regular expression takes, if it is known where that starts.
fn regex_path(literal: Node) -> Option<String> {
    regex_literal(literal)?;
    let (source, _flags) = literal.text().strip_prefix('/')?.rsplit_once('/')?;
    let source = source.replace("\\/", "/");
    if matches!(source.as_str(), ".*" | "(.*)") {
        return Some("/*".to_owned());
    }
    let source = source.strip_prefix('^')?;
    Some(match source.strip_suffix('$') {
        Some(whole) => paths::of_regex(whole),
        None => paths::of_regex(source.trim_end_matches(".*")) + "*",
    })
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The arguments of `call` on the router `id`, as its steps are to see them.
    pub(super) fn router_arguments(&mut self, call: &Invocation<'g>, id: usize) -> Rc<[Item<'g>]> {
        let mut args = call.args.to_vec();
        // The last argument of a route is its handler.
        let handlers = usize::from(call.method != "use");
        for middleware in args.iter_mut().rev().skip(handlers) {
            self.take_both_ways(middleware);
        }
        let resolved = self.resolved(&args, MAX_OPTION_DEPTH);
        self.without_own_router(&resolved, id, MAX_OPTION_DEPTH)
    }

    /// Makes `locked ? auth : skip` the list of both, since either may run.
    fn take_both_ways(&mut self, item: &mut Item<'g>) {
        let is_middleware = matches!(item.val, Val::Function(_) | Val::Opaque(_) | Val::Module(_));
        if is_middleware
            && !item.val.has_router(MAX_OPTION_DEPTH)
            && item.site.node.kind() == Kind::If
            && has_outside_test(item.site)
        {
            let at = self.beside(item.site);
            let ways = [Role::Then, Role::Else]
                .into_iter()
                .filter_map(|way| item.site.node.get(way));
            item.val = Val::List(ways.map(|way| self.item(way, at)).collect());
        }
    }

    fn resolved(&mut self, items: &[Item<'g>], depth: u8) -> Rc<[Item<'g>]> {
        let mut resolved = Vec::new();
        for item in items {
            let val = match &item.val {
                Val::List(inner) if depth > 0 => Some(Val::List(self.resolved(inner, depth - 1))),
                Val::Map(inner) if depth > 0 => Some(Val::Map(self.resolved(inner, depth - 1))),
                // `const auth = require("./auth")` is the function that the module exports.
                Val::Module(_) => match self.exported(item).val {
                    code @ (Val::Function(_) | Val::Opaque(_) | Val::List(_)) => Some(code),
                    _ => None,
                },
                Val::Opaque(member) if member.args.is_none() => self.member_of_result(member),
                Val::Unknown => regex_path(item.site.node).map(|path| Val::text(&path)),
                _ => None,
            };
            resolved.push(Item {
                val: val.unwrap_or_else(|| item.val.clone()),
                ..item.clone()
            });
        }
        resolved.into()
    }

    /// The function that `member` is, if a factory which was not followed returns a table with it.
    fn member_of_result(&mut self, member: &Opaque<'g>) -> Option<Val<'g>> {
        let call = member.from.as_opaque()?;
        let factory = call.from.as_function()?;
        let name = member.site.node.name()?;
        let args = call.args.as_deref()?;
        let table = self.apart(factory.site.unit, |evaluator| {
            evaluator.invoke(factory, Some(args))
        });
        let function = table.entry(name)?.val.as_function()?;
        Some(Val::Function(function.clone()))
    }

    /// The object that `container.get(Class)` gives, if that class makes routes.
    pub(super) fn injected_instance(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        let [class] = &call.args[..] else {
            return None;
        };
        let class = class.val.as_type()?;
        let is_wanted = CONTAINER_READS.contains(&call.method)
            && self.host.is_relevant(self.world.site(class)?);
        is_wanted.then(|| self.instance(class))
    }

    /// `items` without the router `id` in what calls give. Middleware that is made with the router,
    /// as in `app.use(session(app))`, is a guard and mounts nothing.
    fn without_own_router(&self, items: &[Item<'g>], id: usize, depth: u8) -> Rc<[Item<'g>]> {
        let is_own = |item: &Item| {
            let router = item.val.as_router();
            router.is_some_and(|(_, router)| self.host.holds(router, id))
        };
        let cleaned = |item: &Item<'g>| {
            let val = match &item.val {
                val if !val.has_router(depth) => return item.clone(),
                Val::Router(..) if item.site.node.kind() == Kind::Call && is_own(item) => {
                    Val::Unknown
                }
                Val::Opaque(made) => {
                    let others = made.arguments().iter().filter(|arg| !is_own(arg));
                    Val::from(Opaque {
                        args: Some(others.cloned().collect()),
                        ..Opaque::clone(made)
                    })
                }
                Val::List(inner) => Val::List(self.without_own_router(inner, id, depth - 1)),
                Val::Map(inner) => Val::Map(self.without_own_router(inner, id, depth - 1)),
                _ => return item.clone(),
            };
            Item {
                val,
                ..item.clone()
            }
        };
        items.iter().map(cleaned).collect()
    }
}
