//! Decorators that the repository makes of a library's, and those that list several guards.

use coderec_packs::Names;
use coderec_semantic::value::{Invocation, Item, Site, Val};
use coderec_syntax::{Family, Kind, Role};

use super::super::builder::RouteBuilder;
use super::super::guards::{Decorator, guard};
use super::super::{Guard, GuardCode};
use super::{callee_name, doubted, is_under_test};

/// A decorator is followed through this many of the repository's own.
const MAX_DEPTH: u8 = 6;

/// The guard that `item` is: a class, an instance of one, or anything else that gives it.
pub(super) fn class_guard(builder: &RouteBuilder, item: &Item) -> Guard {
    match item.val {
        Val::Object(object) => Guard {
            runs: GuardCode::Class(builder.objects[object].class),
            ..guard(item)
        },
        _ => guard(item),
    }
}

/// A guard for each argument of the decorator `call`, at the place where that is applied.
pub(in crate::wiring::routes) fn listed_guards(
    builder: &RouteBuilder,
    call: &Invocation,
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
