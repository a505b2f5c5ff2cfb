//! Modules that add routes to what they are given, and that no code is seen to call.

use coderec_semantic::value::{Closure, Item, RouterKind, Val};
use coderec_syntax::{Kind, Node, Role};

use super::super::builder::RouteBuilder;
use super::is_product_script;

/// Whether `function` calls a step of `kind` on its first parameter, with a path and so as a route.
fn routes_on_parameter(function: Node, kind: RouterKind) -> bool {
    let parameter = function.get(Role::Param);
    let Some(name) = parameter.and_then(|parameter| parameter.get(Role::Target)) else {
        return false;
    };
    let is_route = |call: Node| {
        let callee = call.get(Role::Callee)?;
        let method = callee.name()?;
        let mut steps = kind.router.steps.iter();
        let step = steps.find(|step| step.call.has(method))?;
        let is_complete = step.gives.is_some() || call.all(Role::Arg).count() > 1;
        let is_on_parameter = callee.get(Role::Receiver)?.text() == name.text();
        Some(is_complete && is_on_parameter && call.get(Role::Arg)?.string()?.starts_with('/'))
    };
    let mut calls = function.walk().filter(|node| node.kind() == Kind::Call);
    calls.any(|call| is_route(call) == Some(true))
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Where a package hands one application to unknown code, as a loader of modules is, each such
    /// module of the package is taken to get it.
    pub(super) fn run_loaded_modules(&mut self) {
        if !self.host.registries.has_handed_on() {
            return;
        }
        let world = self.world;
        let scripts = world
            .project
            .files()
            .filter(|(_, file)| is_product_script(file));
        for (file, _) in scripts {
            let export = self.export(file, "default");
            let Some(declared) = export.and_then(|export| world.site(export)) else {
                continue;
            };
            let function = declared.with(declared.node.get(Role::Value).unwrap_or(declared.node));
            if !matches!(function.node.kind(), Kind::Function | Kind::Lambda)
                || self.host.reached.contains(&function.key())
                || self.host.is_relevant(function)
            {
                continue;
            }
            for &kind in &world.rules.routers {
                if routes_on_parameter(function.node, kind)
                    && let Some(place) = self.host.handed_on_near(kind, function)
                {
                    let router = Val::Router(self.branch(place).kind, place);
                    let closure = Closure::new(function, self.top(function.unit).frame);
                    self.fuelled(function.unit, |this| {
                        this.invoke(&closure, Some(&[Item::new(router, function)]));
                    });
                    break;
                }
            }
        }
    }
}
