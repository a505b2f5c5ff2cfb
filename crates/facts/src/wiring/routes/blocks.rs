//! Routers whose steps are written in a block with no receiver, as in Kotlin's builders and behind
//! Java's static imports, and the extension methods of routers.

use coderec_packs::{Join, Pick, Step};
use coderec_semantic::Symbol;
use coderec_semantic::value::{
    Closure, Cursor, Invocation, Item, PartialText, RouterKind, Site, Val,
};
use coderec_syntax::{Family, Kind, Node, Role};

use super::builder::RouteBuilder;
use super::guards::{before_block, of_call};
use super::{Guard, GuardCode, arguments, paths};

/// The path of a resource is followed through this many parents.
const MAX_PARENTS: u8 = 8;

/// A router, and its branch.
type Group<'g> = (RouterKind<'g>, usize);

/// Ruby, PHP and Elixir have namespaces too, but their blocks and attributes are read elsewhere.
pub(super) fn is_jvm_or_dotnet(family: Family) -> bool {
    matches!(family.spec().pack_name, Some("jvm" | "csharp"))
}

fn step_for<'g>(kind: RouterKind<'g>, call: &Invocation) -> Option<&'g Step> {
    let mut steps = kind.router.steps.iter();
    steps.find(|step| step.call.has(call.method) && arguments::fits(step, call))
}

/// A call on a router that is a library's guard, with the arguments that say what it asks for.
pub(super) fn guard_of_call(step: &Step, call: &Invocation) -> Guard {
    let shown = if step.body.is_empty() {
        Guard {
            name: arguments::shown(call),
            ..of_call(call)
        }
    } else {
        before_block(call.site)
    };
    Guard {
        expression: Some(call.site.key()),
        runs: GuardCode::Library(call.method.to_owned()),
        ..shown
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The value of `call`, if it is one that only Java, Kotlin and C# can write.
    pub fn block_call(&mut self, call: &Invocation<'g>, at: Cursor<'g>) -> Option<Val<'g>> {
        if !is_jvm_or_dotnet(call.site.unit.family) {
            return None;
        }
        if let Some(val) = self.reflective_call(call) {
            return Some(val);
        }
        match call.receiver.as_ref().map(|receiver| &receiver.val) {
            Some(&Val::Router(kind, branch)) => self.call_on_group((kind, branch), call, at),
            _ => self.call_in_block(self.open_block()?, call, at),
        }
    }

    /// The group whose block is running, if calls with no receiver are made on it.
    fn open_block(&self) -> Option<Group<'g>> {
        let open = self.host.position.groups.last();
        open.copied().filter(|(kind, _)| kind.router.implicit)
    }

    /// What a value of the type at `site` is, for a router of blocks: the group that is open. An
    /// extension function that nothing is seen to call opens one of its own.
    pub fn block_of_type(
        &mut self,
        kind: RouterKind<'g>,
        site: Site<'g>,
        is_root: bool,
    ) -> Val<'g> {
        if let Some((open, branch)) = self.open_block()
            && open.has_same_pack(kind)
        {
            return Val::Router(open, branch);
        }
        let branch = self.add_top_branch(kind, site, is_root);
        let parameter = site.path_from_root().into_iter().nth_back(1);
        if parameter.is_some_and(|parameter| parameter.node.role() == Role::Receiver) {
            self.host.position.groups.push((kind, branch));
        }
        Val::Router(kind, branch)
    }

    fn call_in_block(
        &mut self,
        group: Group<'g>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let step = step_for(group.0, call);
        let is_on_group = match &call.receiver {
            None => call.site.node.kind() == Kind::Call,
            // `"/api".nest { … }` has its path where the receiver stands.
            Some(receiver) => {
                receiver.site.node.kind() == Kind::This
                    || step.is_some_and(|step| step.predicate.0.contains(&Pick::Receiver))
            }
        };
        if !is_on_group {
            return None;
        }
        if let Some(step) = step {
            // The repository may have a function with the name of a step.
            let callee = call.site.with(call.site.node.get(Role::Callee)?);
            let mut args = call.site.node.all(Role::Arg);
            if call.receiver.is_none()
                && !step.handler.is_empty()
                && args.all(|arg| !matches!(arg.kind(), Kind::Lambda | Kind::Str))
                && self.world.bound_method(callee, call.method).is_some()
            {
                return None;
            }
            return self.take_block_step(group, step, call);
        }
        if let Some(val) = self.run_given_block(group, call, at) {
            return Some(val);
        }
        // A library's block that the pack does not list may guard what is in it.
        let block = call.args.last()?.val.as_function()?;
        let callee = call.site.with(call.site.node.get(Role::Callee)?);
        if !call.site.contains(block.site.node.id())
            || self.world.bound_method(callee, call.method).is_some()
            || self.callee(callee.node, call, at).as_function().is_some()
        {
            return None;
        }
        let branch = self.add_branch(group.0, call.site, Some(group.1));
        self.branch(branch).guards.push(Guard {
            // Its code is not the block's, so only its name can tell what it does.
            expression: None,
            ..before_block(call.site)
        });
        self.run_in((group.0, branch), block, &[]);
        Some(Val::Unknown)
    }

    fn call_on_group(
        &mut self,
        group: Group<'g>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let (kind, parent) = group;
        let step = step_for(kind, call);
        let own = self.extension(call);
        match (step, own) {
            // The repository's overload of a step has something else where the path belongs.
            (Some(step), Some(own)) => {
                let path = call.one(&step.path);
                if path.is_some_and(|path| path.val.as_function().is_some())
                    && !step.handler.is_empty()
                    && !kind.router.implicit
                {
                    return Some(self.invoke(&own, Some(&call.args)));
                }
                kind.router
                    .implicit
                    .then(|| self.take_block_step(group, step, call))?
            }
            (Some(step), None) if kind.router.implicit => self.take_block_step(group, step, call),
            (Some(step), None) => self.mount_supplied(step, call),
            (None, Some(own)) if kind.router.implicit => Some(self.run_in(group, &own, &call.args)),
            (None, Some(own)) => self.run_scan(&own, call),
            (None, None) if kind.router.implicit => self.run_given_block(group, call, at),
            (None, None) => {
                let start = kind.router.other_routes.as_ref()?;
                let is_listed = kind
                    .router
                    .steps
                    .iter()
                    .any(|step| step.call.has(call.method));
                if is_listed || !call.method.starts_with(start.as_str()) {
                    return None;
                }
                // What is then called on its result must not reach the routes beside it.
                let branch = self.add_branch(kind, call.site, Some(parent));
                self.branch(branch).call = call.method;
                Some(Val::Router(kind, branch))
            }
        }
    }

    /// The repository's extension method that `call` is bound to, with its receiver.
    fn extension(&mut self, call: &Invocation<'g>) -> Option<Closure<'g>> {
        let written = call.site.node.get(Role::Callee)?;
        let callee = written
            .get(Role::Callee)
            .filter(|_| written.kind() == Kind::Type);
        let callee = call.site.with(callee.unwrap_or(written));
        let method = self.world.bound_method(callee, call.method)?;
        let function = self.symbol(method).as_function()?.clone();
        let this = call.receiver.as_ref()?.val.clone();
        (!self.running.contains(&function.site.key())).then(|| Closure {
            this: Some(this.into()),
            ..function
        })
    }

    fn run_in(
        &mut self,
        (kind, branch): Group<'g>,
        function: &Closure<'g>,
        args: &[Item<'g>],
    ) -> Val<'g> {
        let mut result = Val::Unknown;
        self.in_group(kind, branch, |this| {
            result = this.invoke(function, Some(args))
        });
        result
    }

    /// Runs the block that a variable holds, as in `child.build()`.
    fn run_given_block(
        &mut self,
        group: Group<'g>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let block = self.local(call.method, at)?.as_function()?.clone();
        let given = call.args.first().and_then(|first| first.val.as_router());
        Some(self.run_in(given.unwrap_or(group), &block, &call.args))
    }

    fn take_block_step(
        &mut self,
        (kind, branch): Group<'g>,
        step: &'g Step,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        let router = Val::Router(kind, branch);
        if let Some(class) = call
            .one(&step.includes)
            .and_then(|class| class.val.as_type())
        {
            self.include_class(kind, branch, class);
            return Some(router);
        }
        if let Some(revision) = call.one(&step.revision) {
            self.host.discovery.revision = Some(revision.as_text());
            return Some(router);
        }
        let mut args = call.args.to_vec();
        if step.predicate.0.contains(&Pick::Receiver)
            && let Some(receiver) = call
                .receiver
                .as_ref()
                .filter(|own| own.val.as_router().is_none())
        {
            args.insert(0, receiver.clone());
        }
        // The path of a resource ends with its parameter.
        if step.resource
            && let Some(Val::Text(path)) = args.first().map(|first| first.val.clone())
            && let Some((start, parameter)) =
                paths::of_router(&path.text, kind.router).rsplit_once('{')
        {
            args[0].val = Val::Text(path.derive(start));
            args.push(Item {
                key: Some("parameter".into()),
                ..Item::new(Val::text(parameter.trim_end_matches('}')), call.site)
            });
        }
        let mut types = call.types.clone();
        if step.path.0.contains(&Pick::Type(0)) {
            let class = types.first().and_then(|first| first.val.as_type());
            let path = class.and_then(|class| self.resource_path(kind, class, MAX_PARENTS));
            types = Vec::from_iter(path.map(|path| Item::new(Val::Text(path), call.site)));
        }
        self.route_call(&Invocation {
            receiver: Some(Item::new(router, call.site)),
            types,
            ..call.with_args(args)
        })
    }

    /// Takes a step whose last argument is a function that gives the router to mount.
    fn mount_supplied(&mut self, step: &Step, call: &Invocation<'g>) -> Option<Val<'g>> {
        let supplier = call.args.last()?.val.as_function()?;
        if step.mount.is_empty() || supplier.site.node.get(Role::Param).is_some() {
            return None;
        }
        let mut args = call.args.to_vec();
        args.last_mut()?.val = self.invoke(supplier, Some(&[]));
        self.route_call(&call.with_args(args))
    }

    /// The path that an annotation gives to a class, below that of the class which one of its
    /// properties has.
    fn resource_path(
        &mut self,
        kind: RouterKind<'g>,
        class: Symbol,
        depth: u8,
    ) -> Option<PartialText> {
        let site = self.world.site(class).filter(|_| depth > 0)?;
        let mut annotations = self.annotations(site).into_iter();
        let annotation = annotations.find(|found| found.is(&kind.router.path_annotation))?;
        let own = annotation.call.args.first()?.as_text();
        let members = site.node.all(Role::Body).flat_map(Node::children);
        let fields = members.filter(|member| member.kind() == Kind::Field);
        let mut types = fields.filter_map(|field| field.get(Role::Type)?.path());
        let parent = types.find_map(|path| {
            let parent = self.class_named("", &path.join("."), site)?;
            self.resource_path(kind, parent, depth - 1)
        });
        Some(paths::join(&parent.unwrap_or_default(), &own, Join::Slash))
    }
}
