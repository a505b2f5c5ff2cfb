//! Decorators and middleware that are made of several, and decorators that list several guards.

use coderec_packs::Names;
use coderec_semantic::value::{Invocation, Item, RouterKind, Site, Val};
use coderec_syntax::{Family, Kind, Role};

use super::super::builder::RouteBuilder;
use super::super::guards::{Decorator, guard, written};
use super::super::{Guard, GuardCode};
use super::{callee_name, doubted, is_under_test};

/// A decorator is followed through this many of the repository's own.
const MAX_DEPTH: u8 = 6;
/// The keys under which h3's table for a handler lists what runs before it.
const HOOK_KEYS: [&str; 2] = ["onRequest", "middleware"];

/// The guard that `item` is: a class, an instance of one, or anything else that gives it.
pub(super) fn class_guard<'g>(builder: &RouteBuilder<'_, 'g>, item: &Item<'g>) -> Guard {
    match item.val {
        Val::Object(object) => Guard {
            runs: GuardCode::Class(builder.objects[object].class),
            ..guard(item)
        },
        // A mixin makes a class for its arguments.
        Val::Opaque(ref call)
            if let Some(class) = call
                .from
                .as_function()
                .and_then(|mixin| builder.class_made_by(mixin.site)) =>
        {
            Guard {
                runs: GuardCode::Class(class),
                ..guard(item)
            }
        }
        _ => guard(item),
    }
}

/// What runs before a handler that a call makes of a table: the hooks that the table lists, or else
/// whatever the call itself adds.
pub(in crate::wiring::routes) fn guards_of_maker(handler: &Val) -> Vec<Guard> {
    let Some(call) = handler.as_opaque().filter(|call| call.args.is_some()) else {
        return Vec::new();
    };
    let tables = call.arguments();
    if call.site.unit.family != Family::Script
        || !tables.iter().all(|table| matches!(table.val, Val::Map(_)))
    {
        return Vec::new();
    }
    let lists = tables
        .iter()
        .flat_map(|table| HOOK_KEYS.map(|key| table.val.entry(key)));
    let hooks: Vec<Guard> = lists.flatten().flat_map(Item::each).map(guard).collect();
    if hooks.is_empty() {
        vec![written(call.site)]
    } else {
        hooks
    }
}

/// A guard for each argument of the decorator `call`, at the place where that is applied.
pub(in crate::wiring::routes) fn listed_guards<'g>(
    builder: &RouteBuilder<'_, 'g>,
    call: &Invocation<'g>,
) -> Vec<Guard> {
    let mut guards = Vec::new();
    for item in call.args.iter().flat_map(Item::each) {
        let inner = class_guard(builder, item);
        let listed = Guard {
            name: format!("{}({})", call.method, inner.name),
            anchor: call.site.anchor(),
            code: super::named("", call.site).code,
            ..inner
        };
        guards.push(if is_under_test(item.site) {
            doubted(listed)
        } else {
            listed
        });
    }
    guards
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The library's decorators that `call` stands for, if `callee` is made of some.
    pub(in crate::wiring::routes) fn composed_decorators(
        &mut self,
        callee: &Val<'g>,
        call: &Invocation<'g>,
    ) -> Option<Vec<Decorator<'g>>> {
        if call.site.unit.family != Family::Script {
            return None;
        }
        let mut parts = Vec::new();
        match callee {
            Val::Function(_) => {
                self.add_result(callee, &call.args, call.site, MAX_DEPTH, &mut parts)
            }
            _ => self.add_parts(callee, call.site, MAX_DEPTH, &mut parts),
        }
        (!parts.is_empty()).then_some(parts)
    }

    /// What `compose([…])` gives: a router that uses each part in turn or, if none is a router, the
    /// list itself.
    pub(super) fn composed_middleware(
        &mut self,
        kind: RouterKind<'g>,
        call: &Invocation<'g>,
    ) -> Val<'g> {
        let id = self.add_top_branch(kind, call.site, false);
        let args = self.router_arguments(call, id);
        let parts: Vec<Item> = args.iter().flat_map(Item::each).cloned().collect();
        if !parts.iter().any(|part| self.has_routers(kind, part)) {
            return Val::List(parts.into());
        }
        let router = Val::Router(kind, id);
        for part in parts {
            self.route_call(&Invocation {
                method: "use",
                receiver: Some(Item::new(router.clone(), call.site)),
                ..call.with_args([part])
            });
        }
        router
    }

    fn any_router(&self, name: &str, names: impl Fn(&coderec_packs::Router) -> &Names) -> bool {
        let mut kinds = self.world.rules.routers.iter();
        kinds.any(|kind| names(kind.router).has(name))
    }

    /// Adds the decorators that `function` gives for `args`. `site` is where they are applied.
    fn add_result(
        &mut self,
        function: &Val<'g>,
        args: &[Item<'g>],
        site: Site<'g>,
        depth: u8,
        parts: &mut Vec<Decorator<'g>>,
    ) {
        let Val::Function(function) = function else {
            return;
        };
        let result = self.apart(site.unit, |evaluator| {
            evaluator.invoke(function, Some(args))
        });
        if result.as_opaque().is_some() {
            return self.add_parts(&result, site, depth, parts);
        }
        // One that is written by hand applies the others itself, as in `UseGuards(Owner)(target)`.
        let at = self.beside(function.site);
        let calls = function
            .site
            .node
            .walk()
            .filter(|node| node.kind() == Kind::Call);
        for inner in calls.filter_map(|call| call.get(Role::Callee)) {
            if inner.kind() == Kind::Call {
                let applied = self.eval(inner, at);
                self.add_parts(&applied, site, depth, parts);
            }
        }
    }

    fn add_parts(
        &mut self,
        val: &Val<'g>,
        site: Site<'g>,
        depth: u8,
        parts: &mut Vec<Decorator<'g>>,
    ) {
        let Some(made) = val.as_opaque().filter(|_| depth > 0) else {
            return;
        };
        let Some(args) = &made.args else {
            return;
        };
        if made.from.as_function().is_some() {
            self.add_result(&made.from, args, site, depth - 1, parts);
        } else if self.any_router(&made.name, |router| &router.composers) {
            for part in args.iter().flat_map(Item::each) {
                self.add_parts(&part.val, site, depth - 1, parts);
            }
        } else {
            let call = Invocation {
                site,
                method: callee_name(made.site.node),
                receiver: None,
                types: Vec::new(),
                args: args.clone(),
            };
            parts.push((Some(made.name.clone()), call));
        }
    }
}
