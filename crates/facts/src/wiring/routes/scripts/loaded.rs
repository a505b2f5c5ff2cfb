//! Functions and modules that add routes, and that no code is seen to call.

use coderec_semantic::value::{Closure, Invocation, Item, RouterKind, Unit, Val};
use coderec_syntax::{Family, Kind, Node, Role};

use super::super::builder::RouteBuilder;
use super::{callee_name, is_product_script};

fn loads_module(node: Node) -> bool {
    node.kind() == Kind::Import || node.kind() == Kind::Call && callee_name(node) == "require"
}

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
    /// Makes relevant the lines on which a script calls a step on a router of its own top level. The
    /// function around one may only be exported, or be given to a library.
    pub(in crate::wiring::routes) fn note_calls_on_own_routers(&mut self, unit: &'g Unit) {
        if unit.family != Family::Script {
            return;
        }
        let top = self.top(unit);
        let mut found = Vec::new();
        for call in unit
            .body
            .root()
            .walk()
            .filter(|node| node.kind() == Kind::Call)
        {
            let receiver = call
                .get(Role::Callee)
                .and_then(|callee| callee.get(Role::Receiver));
            if let Some(name) = receiver.filter(|name| name.kind() == Kind::Name)
                && let Some(bound) = unit.body.scopes.get(name.id())
                && name.at(bound.scope).kind() == Kind::File
                && name.at(bound.declarer).kind() == Kind::Var
                && let mut steps = self
                    .world
                    .rules
                    .routers
                    .iter()
                    .flat_map(|kind| &kind.router.steps)
                && steps.any(|step| step.call.has(callee_name(call)))
                && self.eval(name, top).as_router().is_some()
            {
                found.push(unit.line(call.span()));
            }
        }
        let lines = self.host.relevant_lines.entry(unit.id).or_default();
        lines.extend(found);
        lines.sort_unstable();
    }

    /// Runs the callback of `files.forEach(…)` once, if the files are not known and it loads each.
    pub(super) fn run_loading_loop(&mut self, call: &Invocation<'g>) {
        let is_unknown = |files: &Item| matches!(files.val, Val::Unknown | Val::Opaque(_));
        if call.method == "forEach"
            && call.receiver.as_ref().is_some_and(is_unknown)
            && let Some(Val::Function(load)) = call.args.first().map(|first| &first.val)
            && !self.host.is_relevant(load.site)
            && load.site.node.walk().any(loads_module)
        {
            self.invoke(load, None);
        }
    }

    /// A function that nothing calls, and that mounts its parameter at `/`, is a helper of tests. It
    /// is no reason to doubt the prefixes of the other routers.
    pub(super) fn settle_unused_mounts(&mut self) {
        for branch in &mut self.host.branches {
            let site = branch.site;
            let is_parameter = |argument: Node| {
                let bound = site.unit.body.scopes.get(argument.id());
                bound.is_some_and(|bound| argument.at(bound.declarer).kind() == Kind::Param)
            };
            if branch.is_dangling
                && branch.run.is_some()
                && site.unit.family == Family::Script
                && branch.paths.iter().all(|path| &*path.text == "/")
                && site.node.all(Role::Arg).last().is_some_and(is_parameter)
            {
                branch.is_dangling = false;
            }
        }
    }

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
