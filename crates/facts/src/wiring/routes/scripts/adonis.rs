//! The lazily imported classes of AdonisJS, its kernel of middleware, and its resources.

use coderec_packs::Names;
use coderec_semantic::value::{Invocation, Item, RouterKind, Val};
use coderec_syntax::{Kind, Role};

use super::super::builder::RouteBuilder;
use super::super::{Guard, GuardCode};
use super::composed::class_guard;
use super::exceptions::Limit;
use crate::wiring::inflect::{singular, snake_case};

/// The method of a controller that answers a route which names none.
const SOLE_ACTION: &str = "handle";
/// The actions of a resource that only show forms.
const FORM_ACTIONS: [&str; 2] = ["create", "edit"];

/// `posts.comments` as `posts/:post_id/comments`.
fn nested_path(resource: &str) -> String {
    let Some((outer, last)) = resource.rsplit_once('.') else {
        return resource.to_owned();
    };
    let nesting = |name: &str| format!("{name}/:{}_id/", snake_case(&singular(Names::last(name))));
    outer.split('.').map(nesting).collect::<String>() + last
}

impl<'g> RouteBuilder<'_, 'g> {
    /// A call on the router, a group, a route or a resource, which is the branch `id`.
    pub(super) fn adonis_call(
        &mut self,
        kind: RouterKind<'g>,
        id: usize,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        let mut args: Vec<Item> = call.args.iter().map(|arg| self.imported(arg)).collect();
        let is_resource = self.branch(id).resource.is_some();
        let is_router = !kind.router.ambient.is_empty();
        match (call.method, &mut args[..]) {
            ("named", [table]) => return Some(table.val.clone()),
            ("use" | "register", [listed]) if is_router => {
                for item in listed.each() {
                    let guard = self.middleware_guard(item);
                    self.host.scripts.kernel.push((id, guard));
                }
            }
            ("use" | "middleware", [actions, listed]) if is_resource => {
                let actions = actions
                    .each()
                    .iter()
                    .filter_map(|action| action.val.known());
                self.guard_actions(id, actions.collect(), listed);
            }
            ("use" | "middleware", [table]) if is_resource => {
                for entry in table.val.entries() {
                    let actions = entry.key.as_deref().unwrap_or_default().split(',');
                    self.guard_actions(id, actions.collect(), entry);
                }
            }
            ("use" | "middleware", [listed, ..]) => self.guard_actions(id, vec!["*"], listed),
            ("apiOnly", _) => {
                let resource = self.branch(id).resource.as_mut()?;
                resource.except.extend(FORM_ACTIONS.map(str::to_owned));
            }
            ("resource", [name, _]) => {
                if let Some(written) = name.val.known() {
                    name.val = Val::text(&nested_path(written));
                }
                return self.route_call(&call.with_args(args));
            }
            (_, [.., handler]) => {
                if let Val::List(items) = &handler.val
                    && let [only] = &items[..]
                    && let Some(class) = only.val.as_type()
                    && self.action(class, Some(SOLE_ACTION)).is_some()
                {
                    let action = Item::new(Val::text(SOLE_ACTION), only.site);
                    handler.val = Val::List([only.clone(), action].into());
                }
                return self.route_call(&call.with_args(args));
            }
            _ => return None,
        }
        Some(Val::Router(kind, id))
    }

    /// `item`, with each `() => import(…)` in it replaced by what that loads.
    fn imported(&mut self, item: &Item<'g>) -> Item<'g> {
        let mut each = |items: &[Item<'g>]| {
            let loaded = items.iter().map(|inner| self.lazily_imported(inner));
            loaded.collect()
        };
        let val = match &item.val {
            Val::List(items) => Val::List(each(items)),
            Val::Map(items) => Val::Map(each(items)),
            _ => return self.lazily_imported(item),
        };
        Item {
            val,
            ..item.clone()
        }
    }

    fn lazily_imported(&mut self, item: &Item<'g>) -> Item<'g> {
        let Val::Function(function) = &item.val else {
            return item.clone();
        };
        let mut body = function
            .site
            .node
            .all(Role::Body)
            .flat_map(|body| body.walk());
        let first = body.find(|node| !matches!(node.kind(), Kind::Block | Kind::Return));
        if first.is_none_or(|node| node.kind() != Kind::Import) {
            return item.clone();
        }
        Item {
            val: self.invoke(function, None),
            ..item.clone()
        }
    }

    fn middleware_guard(&self, item: &Item<'g>) -> Guard {
        let mut guard = class_guard(self, item);
        if item.site.node.kind() == Kind::Lambda {
            match &item.val {
                Val::Type(class) => guard.name = class.qualified(self.world.project),
                Val::Opaque(library) => {
                    guard.name = library.name.to_string();
                    guard.runs = GuardCode::Library(guard.name.clone());
                }
                _ => {}
            }
        }
        guard
    }

    /// Puts the middleware in `listed` before these actions of the branch `id`. `*` is all.
    fn guard_actions(&mut self, id: usize, actions: Vec<&str>, listed: &Item<'g>) {
        for item in listed.each() {
            let mut guard = self.middleware_guard(item);
            if !actions.contains(&"*") {
                guard.expression = Some(item.site.key());
                let limit = Limit::Actions(actions.iter().map(|&name| name.to_owned()).collect());
                self.host.scripts.limits.insert(item.site.key(), limit);
            }
            self.branch(id).guards.push(guard);
        }
    }

    /// Puts the middleware of each kernel before the routes of its package.
    pub(super) fn apply_kernels(&mut self) {
        for (owner, guard) in std::mem::take(&mut self.host.scripts.kernel) {
            let routing = &self.host;
            let kernel = &routing.branches[owner];
            let roots = routing.live().filter(|(id, branch)| {
                branch.is_root
                    && branch.kind.has_same_pack(kernel.kind)
                    && routing.is_near(*id, kernel.site)
            });
            for root in roots.map(|(id, _)| id).collect::<Vec<_>>() {
                self.branch(root).guards.push(guard.clone());
            }
        }
    }
}
