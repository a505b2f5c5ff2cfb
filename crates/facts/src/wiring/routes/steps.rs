//! Finds the step of a pack that a call is, and takes it: each adds a branch, changes one, or adds
//! guards to one.

use coderec_packs::{Applies, Step};
use coderec_semantic::value::{
    Evaluator, Host, Invocation, Item, PartialText, RouterKind, Site, Val,
};
use coderec_syntax::{Role, Tag};

use super::Guard;
use super::arguments::{self, written_paths};
use super::builder::RouteBuilder;
use super::guards::{self, CONDITIONAL, guard, guards_of};
use super::path_sets::{PathSet, ScopedGuard};
use super::tree::AddedGuard;
use crate::wiring::rules::Rule;
use crate::wiring::world::World;

/// A condition is cut after this many bytes.
const MAX_CONDITION: usize = 80;

/// A test as it is shown, for the way on which it holds or for the other.
pub(super) fn condition(test: Site, holds: bool) -> String {
    // The negation of `unless` has no text of its own.
    let operand = test.node.get(Role::Value);
    let is_unwritten = test.node.tag() == Tag::Not
        && operand.is_some_and(|inner| inner.span() == test.node.span());
    if holds != is_unwritten {
        test.brief(MAX_CONDITION)
    } else {
        format!("not ({})", test.brief(MAX_CONDITION))
    }
}

/// The kind of router that a step gives.
pub(super) fn given_kind<'g>(kind: RouterKind<'g>, step: &Step) -> RouterKind<'g> {
    let mut routers = kind.framework.pack.router.iter();
    match routers.find(|router| Some(&router.name) == step.gives.as_ref()) {
        Some(router) => RouterKind { router, ..kind },
        None => kind,
    }
}

fn has_method(kind: &RouterKind, method: &str) -> bool {
    kind.router.steps.iter().any(|step| step.call.has(method))
}

/// The values that may answer `call`: its receiver, or those that the receiver hands it on to.
fn answering<'g, H: Host<'g>>(
    world: &World<'g>,
    evaluator: &mut Evaluator<'g, H>,
    call: &Invocation<'g>,
) -> Vec<Val<'g>> {
    let mut kinds = world.rules.routers.iter();
    match call.receiver.as_ref().map(|receiver| &receiver.val) {
        Some(Val::Object(object)) if kinds.any(|kind| has_method(kind, call.method)) => {
            evaluator.delegates(*object, call.method)
        }
        Some(val @ (Val::Opaque(_) | Val::Router(..))) => vec![val.clone()],
        _ => Vec::new(),
    }
}

/// For a scan, which makes no routers: whether `call` is a step on a value of a router's type.
pub(crate) fn is_call_on_router<'g, H: Host<'g>>(
    world: &World<'g>,
    evaluator: &mut Evaluator<'g, H>,
    call: &Invocation<'g>,
) -> bool {
    let answering = answering(world, evaluator, call);
    let names = answering.iter().filter_map(Val::name);
    let mut rules = names.flat_map(|name| world.rules.at(call.site.unit.family, name));
    rules.any(|rule| matches!(rule, Rule::RouterType(kind, _) if has_method(&kind, call.method)))
}

impl<'g> RouteBuilder<'_, 'g> {
    /// A call of a function that makes a router.
    pub fn new_router(&mut self, name: &str, call: &Invocation<'g>) -> Option<Val<'g>> {
        let mut made = None;
        for rule in self.world.rules.at(call.site.unit.family, name) {
            if let Rule::Api(kind) = rule {
                self.note_api_call(kind, name, call);
            }
            if let Rule::New(kind, step) = rule
                && arguments::fits(step, call)
                && (step.body.is_empty() || !call.first(&step.body).is_empty())
            {
                let branch = self.add_top_branch(kind, call.site, step.root);
                let described = if step.enclosed {
                    self.add_branch(kind, call.site, Some(branch))
                } else {
                    branch
                };
                self.describe(described, step, call);
                made = Some(Val::Router(given_kind(kind, step), branch));
            }
        }
        made
    }

    /// The router that a call is made on. With no receiver, in a file of routes, it is the group
    /// that is open.
    fn router_of(&mut self, call: &Invocation<'g>) -> Option<(RouterKind<'g>, usize)> {
        if call.receiver.is_none() {
            let (kind, branch) = *self.host.position.groups.last()?;
            let is_route_file = kind
                .framework
                .has_file(&kind.router.files, &call.site.unit.path);
            return is_route_file.then_some((kind, branch));
        }
        let answering = answering(self.world, self, call);
        let mut routers = answering.iter().filter_map(Val::as_router);
        routers.find(|(kind, _)| has_method(kind, call.method))
    }

    /// `call` with each module that is a function, as after `module.exports = guard`, replaced by it.
    fn with_exported_functions(&mut self, call: Invocation<'g>) -> Invocation<'g> {
        let mut args = call.args.to_vec();
        for arg in &mut args {
            if matches!(arg.val, Val::Module(_)) {
                let export = self.default_export(arg.val.clone(), arg.site);
                if matches!(export, Val::Function(_) | Val::Opaque(_)) {
                    arg.val = export;
                }
            }
        }
        call.with_args(args)
    }

    /// Takes the step that `call` is, if it is one.
    pub fn route_call(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        let (kind, parent) = self.router_of(call)?;
        let mut steps = kind.router.steps.iter();
        let step = steps.find(|step| step.call.has(call.method) && arguments::fits(step, call))?;
        let call = match (&self.decorated, step.applies) {
            // `@app.before_request` is `app.before_request(function)`.
            (Some(function), Some(_)) => call.with_args([function.clone()]),
            _ => call.clone(),
        };
        let call = self.with_exported_functions(call);
        let mut call = arguments::without_error_handlers(kind.router, call);
        if step.applies.is_some() {
            call = super::wrappers::with_layers(kind.router, call);
        }
        if step.repeats {
            call = arguments::with_path(call, self.branch(parent).last_path.clone());
        }
        if !step.handler.is_empty() || step.applies.is_some() {
            let path = call
                .one(&step.path)
                .filter(|path| matches!(path.val, Val::Text(_)));
            self.branch(parent).last_path = path.cloned();
        }
        if !step.table {
            let given = self.take_step(kind, parent, step, &call);
            if let (Val::Router(_, branch), true) = (&given, step.spills) {
                self.spill(*branch, step, &call);
            }
            return Some(given);
        }
        for entry in arguments::entries(&call) {
            self.take_step(kind, parent, step, &entry);
        }
        Some(Val::Unknown)
    }

    fn take_step(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        step: &'g Step,
        call: &Invocation<'g>,
    ) -> Val<'g> {
        let mut mounted = call.all(&step.mount).into_iter();
        let mounts = mounted.any(|item| self.has_routers(kind, item));
        if let (Some(applies), false) = (step.applies, mounts) {
            let guards = if step.guards.is_empty() {
                vec![guards::of_call(call)]
            } else {
                guards_of(step, call)
            };
            self.add_guards(parent, applies, step, call, guards, None);
            return Val::Router(kind, parent);
        }
        let handler = call.one(&step.handler);
        // `app.get("env")` reads a setting.
        if !step.handler.is_empty() && handler.is_none() && self.decorated.is_none() {
            return Val::Unknown;
        }
        let branch = if step.changes {
            parent
        } else {
            self.add_branch(kind, call.site, (!step.detached).then_some(parent))
        };
        self.describe(branch, step, call);
        if mounts && super::describe::is_optional_prefix(call, &step.path) {
            // What is mounted is served whether or not the test holds.
            self.branch(branch).paths.clear();
            let test = self.branch(branch).conditions.pop();
            self.branch(parent)
                .conditions
                .retain(|condition| Some(condition) != test.as_ref());
        }
        let handlers = handler.map(Item::each).unwrap_or_default();
        if step.falls_through && handlers.last().is_some_and(arguments::may_hand_on) {
            let mut guards = guards_of(step, call);
            guards.extend(handlers.iter().map(guard));
            self.add_guards(parent, Applies::Later, step, call, guards, Some(branch));
        }
        match step.gives {
            Some(_) => Val::Router(given_kind(kind, step), branch),
            None => Val::Router(kind, parent),
        }
    }

    /// `route` is the branch that the guards are too, unless they cover another.
    pub fn add_guards(
        &mut self,
        id: usize,
        applies: Applies,
        step: &'g Step,
        call: &Invocation<'g>,
        guards: Vec<Guard>,
        route: Option<usize>,
    ) {
        let tests = self
            .conditions
            .iter()
            .filter(|condition| condition.test.is_some())
            .count();
        let branch = self.branch(id);
        let children = match applies {
            Applies::Later => branch.children.len()..usize::MAX,
            Applies::Earlier => 0..branch.children.len(),
            Applies::All => 0..usize::MAX,
            Applies::Application => 0..0,
        };
        let path_set = |path: &PartialText| {
            if route.is_some() || step.exact && !path.text.ends_with('*') {
                PathSet::pattern(path, branch.kind.router)
            } else {
                PathSet::prefix(path, branch.kind.router)
            }
        };
        let paths: Vec<PathSet> = written_paths(step, call).iter().map(path_set).collect();
        // A route whose path is not seen is no guard of all.
        if route.is_some() && paths.is_empty() && !step.path.is_empty() {
            return;
        }
        for mut guard in guards {
            if tests > branch.conditions.len() {
                guard.name += CONDITIONAL;
            }
            branch.added.push(AddedGuard {
                guard: ScopedGuard {
                    paths: paths.clone(),
                    route,
                    is_added: true,
                    calls: Some(&step.guarded).filter(|calls| !calls.is_empty()),
                    ..ScopedGuard::of(guard)
                },
                children: children.clone(),
                is_whole: step.whole,
                is_global: applies == Applies::Application,
            });
        }
    }
}
