//! The evaluator that follows routers, and what it takes external names for.

use std::ops::{Deref, DerefMut};

use coderec_semantic::Symbol;
use coderec_semantic::value::{
    Access, Closure, Cursor, Evaluator, Event, Host, Invocation, Mode, RouterKind, Site, Unit, Val,
};

use super::tree::{Branch, Position, Routing};
use crate::wiring::env;
use crate::wiring::rules::Rule;
use crate::wiring::world::World;

/// A function of fewer bytes may be a helper that puts a path together.
const MAX_HELPER: usize = 400;
/// Such helpers are followed only this many calls deep, since they are many.
const MAX_HELPER_DEPTH: usize = 8;
/// Evaluation ends at this many branches, which only nested loops over tables can make.
const MAX_BRANCHES: usize = 200_000;

/// The other modules of `routes` add their methods.
pub(super) struct RouteBuilder<'e, 'g> {
    pub world: &'g World<'g>,
    evaluator: &'e mut Evaluator<'g, Routing<'g>>,
}

impl<'g> Deref for RouteBuilder<'_, 'g> {
    type Target = Evaluator<'g, Routing<'g>>;

    fn deref(&self) -> &Self::Target {
        self.evaluator
    }
}

impl DerefMut for RouteBuilder<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.evaluator
    }
}

impl<'g> Host<'g> for Routing<'g> {
    const MODE: Mode = Mode::Run;
    type Suspended = Position<'g>;

    fn suspend(&mut self, _: &Unit) -> Position<'g> {
        std::mem::take(&mut self.position)
    }

    fn resume(&mut self, position: Position<'g>) {
        self.position = position;
    }

    fn knows(&self, name: &str) -> bool {
        self.world.rules.knows(name)
    }

    fn bound_method(&self, site: Site<'g>, name: &str) -> Option<Symbol> {
        self.world.bound_method(site, name)
    }

    fn follows(
        evaluator: &Evaluator<'g, Self>,
        function: &Closure<'g>,
        call: &Invocation<'g>,
    ) -> bool {
        let code = function.site.node.text();
        let args = call.args.iter().map(|arg| &arg.val);
        let mut given = function.this.as_deref().into_iter().chain(args);
        evaluator.host.is_relevant(function.site)
            || given.any(|val| val.has_router(super::registries::MAX_NESTING))
            || code.len() < MAX_HELPER && evaluator.stack.len() < MAX_HELPER_DEPTH
            || super::generated::registers_routes(evaluator.host.world, function.site.unit.id)
            || call.args.iter().any(|arg| RouteBuilder::is_adapter(evaluator, &arg.val))
            || super::linking::is_table(function.site)
            // It may load the setting that a prefix comes from.
            || code.contains("env")
    }

    fn intercept(
        evaluator: &mut Evaluator<'g, Self>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let mut builder = RouteBuilder::of(evaluator);
        builder.note_api_mount(call);
        builder
            .block_call(call, at)
            .or_else(|| builder.dialect_call(call, at))
            .or_else(|| builder.script_call(call))
            .or_else(|| builder.route_call(call))
            .or_else(|| builder.wrapping_call(call, at))
            .or_else(|| builder.layering_call(call))
            .or_else(|| builder.computed_call(call, at))
            .or_else(|| builder.registry_call(call))
    }

    fn external(
        evaluator: &mut Evaluator<'g, Self>,
        access: Access<'_, 'g>,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        let mut builder = RouteBuilder::of(evaluator);
        let variable = env::look_up(builder.world, access, site, builder.decorated.as_ref()).value;
        variable.or_else(|| match access {
            Access::Name(external) => builder
                .named_router(&external.name, site)
                .or_else(|| builder.reflected_name(external)),
            Access::Type(name) => builder.typed_router(name, site),
            Access::Call { callee, call } => {
                builder.note_handed_on(callee, call);
                builder.note_server_call(callee.name()?, call);
                let bound = builder.bound_call(callee, call);
                bound
                    .or_else(|| builder.script_library_call(callee.name()?, call))
                    .or_else(|| builder.new_router(callee.name()?, call))
            }
            Access::Member {
                receiver,
                name,
                is_called,
            } => builder.framework_member(receiver, name, is_called, site),
            Access::Index { .. } | Access::Contains { .. } => None,
        })
    }

    fn observe(evaluator: &mut Evaluator<'g, Self>, event: Event<'_, 'g>) {
        let mut builder = RouteBuilder::of(evaluator);
        match event {
            Event::Function(function)
                if !builder.running.is_empty() && builder.host.is_relevant(function.site) =>
            {
                builder.host.inner_functions.push(function.clone());
            }
            Event::Field(name, item) => builder.note_server_field(name, item),
            Event::RouterField(router, name, item) => {
                builder.note_server_field(name, item);
                builder.note_router_field(router, name, item);
            }
            Event::OwnCall(function, call) => builder.run_implementations(function, call),
            Event::Enter(function) => builder.note_run(function),
            Event::Unfollowed(call) => builder.run_callbacks(call),
            Event::TopLevel(unit, is_needed) => builder.load(unit, is_needed),
            Event::Include(source, site) => builder.include(source, site),
            _ => {}
        }
    }
}

impl<'e, 'g> RouteBuilder<'e, 'g> {
    pub fn of(evaluator: &'e mut Evaluator<'g, Routing<'g>>) -> Self {
        let world = evaluator.host.world;
        Self { world, evaluator }
    }

    /// Does a piece of work on `unit`. If that takes too many steps, the file has a gap.
    pub fn fuelled(&mut self, unit: &Unit, work: impl FnOnce(&mut RouteBuilder<'_, 'g>)) {
        let work = |evaluator: &mut Evaluator<'g, _>| work(&mut RouteBuilder::of(evaluator));
        self.world.fuelled(self.evaluator, unit, work);
    }

    pub fn branch(&mut self, id: usize) -> &mut Branch<'g> {
        &mut self.host.branches[id]
    }

    /// A new branch under the conditions that hold, below `parent` if there is one.
    pub fn add_branch(
        &mut self,
        kind: RouterKind<'g>,
        site: Site<'g>,
        parent: Option<usize>,
    ) -> usize {
        let tests = self
            .conditions
            .iter()
            .filter_map(|condition| condition.test);
        let branch = Branch {
            run: self.host.position.run,
            conditions: tests
                .map(|(test, holds)| super::steps::condition(test, holds))
                .collect(),
            ..Branch::new(kind, site)
        };
        let id = self.host.branches.len();
        if id >= MAX_BRANCHES {
            self.exhaust();
        }
        self.host.branches.push(branch);
        if let Some(parent) = parent {
            self.branch(parent).children.push(id);
        }
        id
    }

    /// A new branch that nothing is above. If it `is_root`, nothing can be.
    pub fn add_top_branch(&mut self, kind: RouterKind<'g>, site: Site<'g>, is_root: bool) -> usize {
        let branch = self.add_branch(kind, site, None);
        self.branch(branch).is_root = is_root;
        branch
    }

    /// The router that a name stands for: the group whose block is running, or else a root.
    fn named_router(&mut self, name: &str, site: Site<'g>) -> Option<Val<'g>> {
        let kind = self
            .world
            .rules
            .at(site.unit.family, name)
            .find_map(|rule| match rule {
                Rule::Ambient(kind) => Some(kind),
                _ => None,
            })?;
        let mut groups = self.host.position.groups.iter();
        let branch = match groups.rfind(|(running, _)| running.has_same_pack(kind)) {
            Some((_, branch)) => *branch,
            None => self.add_top_branch(kind, site, true),
        };
        Some(Val::Router(kind, branch))
    }

    /// The router that a parameter or a field of this type holds, where nothing shows what it was
    /// given.
    fn typed_router(&mut self, name: &str, site: Site<'g>) -> Option<Val<'g>> {
        for rule in self.world.rules.at(site.unit.family, name) {
            if let Rule::RouterType(kind, is_root) = rule {
                if kind.router.implicit && super::blocks::is_jvm_or_dotnet(site.unit.family) {
                    return Some(self.block_of_type(kind, site, is_root));
                }
                return Some(Val::Router(kind, self.add_top_branch(kind, site, is_root)));
            }
        }
        self.named_router(name, site)
    }

    /// A member that is its router again, or that is a setting of the repository.
    fn framework_member(
        &mut self,
        receiver: &Val<'g>,
        name: &str,
        is_called: bool,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        let world = self.world;
        if let Val::Router(..) = receiver
            && let Some(added) = self.host.scripts.decorations.get(name)
        {
            return Some(added.clone());
        }
        let is_same = |kind: &RouterKind| kind.router.same.iter().any(|same| same == name);
        let is_router_again = match receiver {
            Val::Router(kind, _) => is_same(kind),
            // Middleware around a router is a handler in the same way.
            _ => receiver.has_router(3) && world.rules.routers.iter().any(is_same),
        };
        if is_router_again {
            return Some(receiver.clone());
        }
        if let Some(router) = Self::member_router(receiver, name) {
            return Some(router);
        }
        for rule in world.rules.at(site.unit.family, receiver.name()?) {
            if let (Rule::Settings(framework, settings), false) = (rule, is_called) {
                return Some(self.setting(framework, settings, name)?.val);
            }
        }
        None
    }

    /// A library may call the functions that are written among its arguments, and they may make
    /// routes.
    fn run_callbacks(&mut self, call: &Invocation<'g>) {
        for arg in call.args.iter() {
            if let Val::Function(callback) = &arg.val
                && callback.site.key() == arg.site.key()
                && (self.host.is_relevant(callback.site) || !self.host.position.groups.is_empty())
            {
                self.invoke(callback, None);
            }
        }
    }
}
