//! Middleware that is wrapped around a whole router, as in `auth(mux)`.
//!
//! Such a call gives a branch above the router, so its guard is on every route whether the result is
//! mounted, served or only returned.

use coderec_packs::Router;
use coderec_semantic::value::{Closure, Cursor, Invocation, Item, Opaque, RouterKind, Site, Val};
use coderec_syntax::{Kind, Node, Role, Tag};

use super::builder::RouteBuilder;
use super::guards::{CONDITIONAL, guard, named, wrapper};
use super::mounts::MAX_WRAPPERS;
use super::{Guard, GuardCode};

/// The method through which an object or a router takes a request.
const SERVE: &str = "ServeHTTP";

/// Whether a function only applies the middleware that it is given to a handler.
fn is_combinator(function: Node) -> bool {
    let last = function.all(Role::Param).last();
    last.is_some_and(|last| last.tag() == Tag::Variadic)
        && function.walk().any(|node| node.kind() == Kind::Loop)
        && function.walk().all(|node| node.kind() != Kind::Lambda)
}

/// Whether the result of `call` is assigned to a variable that the call also takes.
fn rewraps(call: Site) -> bool {
    let mut around = call.path_from_root().into_iter().rev();
    let Some(assignment) = around.find(|outer| outer.node.kind() != Kind::Call) else {
        return false;
    };
    let mut targets = assignment.node.all(Role::Target);
    assignment.node.kind() == Kind::Assign
        && targets.any(|target| call.node.walk().any(|node| node.text() == target.text()))
}

/// Whether `callee` is a local variable or an element of a list, and so no name of a function.
fn is_indirect(callee: Site) -> bool {
    let bound = callee.unit.body.scopes.get(callee.node.id());
    match callee.node.kind() {
        Kind::Index => true,
        Kind::Name => bound.is_some_and(|bound| {
            let declarer = callee.node.at(bound.declarer);
            !matches!(declarer.kind(), Kind::Function | Kind::Import)
                && callee.node.at(bound.scope).kind() != Kind::File
        }),
        _ => false,
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The first kind of router in the language of `site` that `is_wanted`.
    pub fn kind_where(
        &self,
        site: Site,
        is_wanted: impl Fn(&Router) -> bool,
    ) -> Option<RouterKind<'g>> {
        let mut kinds = self.world.rules.routers.iter().copied();
        kinds.find(|kind| is_wanted(kind.router) && kind.framework.speaks(Some(site.unit.family)))
    }

    /// Whether the parameter or the function at `site` has the type of a handler.
    fn has_handler_type(&mut self, site: Site<'g>) -> bool {
        let Some(declared) = site.node.get(Role::Type) else {
            return false;
        };
        let at = self.beside(site);
        let val = self.eval(declared, at);
        val.name().is_some_and(|name| {
            self.kind_where(site, |router| router.handler_types.has(name))
                .is_some()
        })
    }

    /// The router that `call` gives, if it wraps middleware around one.
    pub fn wrapping_call(&mut self, call: &Invocation<'g>, at: Cursor<'g>) -> Option<Val<'g>> {
        let may_hold_router = |arg: &&Item| match &arg.val {
            Val::Object(_) => true,
            Val::Router(..) | Val::Opaque(_) => arg.val.has_router(MAX_WRAPPERS),
            _ => false,
        };
        call.positional().find(may_hold_router)?;
        let kind = self.kind_where(call.site, |router| !router.handler_types.is_empty())?;
        let is_statement = call.site.node.role() == Role::Child;
        let written = call.site.node.get(Role::Callee).filter(|_| !is_statement)?;
        let (position, (inner, mut guards)) =
            call.positional().enumerate().find_map(|(position, arg)| {
                may_hold_router(&arg).then_some(())?;
                Some((position, self.routers_in(kind, arg, MAX_WRAPPERS).pop()?))
            })?;
        if self.is_lone_handler(inner) {
            return None;
        }
        let callee = self.callee(written, call, at);
        if !self.is_middleware(&callee, call, position) {
            return None;
        }
        let made = Opaque {
            name: callee.name().unwrap_or_default().into(),
            from: callee,
            args: Some(call.args.clone()),
            site: call.site,
            input: None,
        };
        guards.splice(0..0, self.wrappers_of(&made));
        Some(self.wrap(inner, guards, call.site))
    }

    /// The router that `call` gives, if it is `layer.layer(router)` or the end of a builder of layers.
    pub fn layering_call(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        let ([inner], Some(layer)) = (&call.args[..], &call.receiver) else {
            return None;
        };
        let (kind, inner) = inner.val.as_router()?;
        let mut methods = kind.router.wrapped_by.iter();
        if !methods.any(|method| method == call.method) || layer.val.as_router().is_some() {
            return None;
        }
        let layers = with_layers(kind.router, call.with_args([layer.clone()]));
        let guards = layers.args.iter().flat_map(Item::each).map(guard).collect();
        Some(self.wrap(inner, guards, call.site))
    }

    /// Whether `callee` is middleware around the argument at `position`.
    fn is_middleware(&mut self, callee: &Val<'g>, call: &Invocation<'g>, position: usize) -> bool {
        match callee {
            Val::Function(Closure { site, .. }) => {
                let parameter = site.node.all(Role::Param).nth(position);
                !self.host.is_relevant(*site)
                    && parameter.is_some_and(|node| self.has_handler_type(site.with(node)))
                    && self.has_handler_type(*site)
            }
            // What a factory gives is called with the handler alone.
            Val::Opaque(made) if made.args.is_some() => call.args.len() == 1,
            Val::Opaque(external) => {
                let frameworks = self.world.frameworks_of(call.site.unit);
                let mut known = frameworks.flat_map(|framework| &framework.pack.guard);
                known.any(|known| known.name.has(&external.name)) || self.is_chain(external)
            }
            _ => false,
        }
    }

    fn is_chain(&self, call: &Opaque) -> bool {
        self.kind_where(call.site, |router| router.chains.has(&call.name))
            .is_some()
    }

    /// The guards that `call` puts around the handler or the router that it is given.
    pub fn wrappers_of(&self, call: &Opaque<'g>) -> Vec<Guard> {
        if self.is_chain(call) {
            let mut links: Vec<&Opaque> = call.from.chain().filter_map(Val::as_opaque).collect();
            links.reverse();
            let arguments = links.into_iter().flat_map(Opaque::arguments);
            return arguments.flat_map(Item::each).map(guard).collect();
        }
        let written = call.site.node.get(Role::Callee);
        let is_indirect = written.is_some_and(|callee| is_indirect(call.site.with(callee)));
        match (&call.from, call.arguments()) {
            (Val::Function(function), [_, rest @ ..]) if is_combinator(function.site.node) => {
                rest.iter().map(guard).collect()
            }
            (Val::Function(function), [_]) if is_indirect => {
                let runs = guard(&Item::new(call.from.clone(), function.site));
                let anchor = call.site.anchor();
                vec![Guard { anchor, ..runs }]
            }
            (Val::Opaque(made), [_]) if is_indirect && made.args.is_some() => {
                vec![guard(&Item::new(call.from.clone(), made.site))]
            }
            _ => vec![wrapper(call)],
        }
    }

    /// The arguments of `call` that may be the handler which it wraps, the likeliest first.
    pub fn handler_candidates<'a>(&mut self, call: &'a Opaque<'g>) -> Vec<&'a Item<'g>> {
        let mut candidates: Vec<&Item> = call.arguments().iter().rev().collect();
        // What a variadic parameter takes is more often the middleware.
        if let Val::Function(wrapper) = &call.from
            && let Some(fixed) = wrapper
                .site
                .node
                .all(Role::Param)
                .position(|last| last.tag() == Tag::Variadic)
        {
            let variadic = candidates.len().saturating_sub(fixed);
            candidates.rotate_left(variadic);
        }
        let needs_method = self.kind_where(call.site, |router| !router.handler_types.is_empty());
        candidates.retain(|arg| match arg.val {
            _ if !super::handlers::may_be_handler(arg) => false,
            Val::Object(object) if needs_method.is_some() => {
                let class = self.objects[object].class;
                self.action(class, Some(SERVE)).is_some()
            }
            _ => true,
        });
        candidates
    }

    /// Whether a branch is a handler with at most a prefix taken off, and no router.
    fn is_lone_handler(&self, id: usize) -> bool {
        let branch = &self.host.branches[id];
        branch.handler.is_some() && branch.children.is_empty()
    }

    /// Whether no path stands between a branch and the handlers below it.
    pub fn is_pathless(&self, id: usize, depth: u8) -> bool {
        let branch = &self.host.branches[id];
        let mut children = branch.children.iter();
        depth > 0
            && branch.paths.is_empty()
            && (branch.handler.is_some() || !branch.children.is_empty())
            && children.all(|child| self.is_pathless(*child, depth - 1))
    }

    /// A new branch with `guards` above `inner`.
    fn wrap(&mut self, inner: usize, mut guards: Vec<Guard>, site: Site<'g>) -> Val<'g> {
        let below = self.branch(inner);
        let (kind, is_root, conditions) = (below.kind, below.is_root, below.conditions.clone());
        let id = self.add_top_branch(kind, site, is_root);
        let branch = self.branch(id);
        // After `if on { handler = auth(handler) }` the routes are there either way.
        if branch.conditions.len() > conditions.len() && rewraps(site) {
            for guard in &mut guards {
                guard.name += CONDITIONAL;
            }
        }
        branch.conditions = conditions;
        branch.guards = guards;
        branch.children.push(inner);
        Val::Router(kind, id)
    }

    /// The method of an object that every request to the router inside it goes through.
    pub fn serving_method(&mut self, item: &Item<'g>) -> Option<Guard> {
        let Val::Object(object) = item.val else {
            return None;
        };
        let class = self.objects[object].class;
        let method = self.action(class, Some(SERVE))?;
        Some(Guard {
            runs: GuardCode::Method { class, method },
            ..named(&method.qualified(self.world.project), item.site)
        })
    }

    /// Notes what a library's server is given, if the function `name` is one.
    pub fn note_server_call(&mut self, name: &str, call: &Invocation<'g>) {
        if let Some(kind) = self.kind_where(call.site, |router| router.servers.has(name)) {
            for arg in call.args.iter() {
                self.serve(kind, arg);
            }
        }
    }

    /// The same for a field of a value from a library.
    pub fn note_server_field(&mut self, name: &str, item: &Item<'g>) {
        let has_field = |router: &Router| router.server_fields.iter().any(|field| field == name);
        if let Some(kind) = self.kind_where(item.site, has_field) {
            self.serve(kind, item);
        }
    }

    /// The same for the result of a function that nothing is seen to call.
    pub fn note_result(&mut self, function: Site<'g>, result: Val<'g>) {
        if let Some(kind) = self.kind_where(function, |router| !router.handler_types.is_empty())
            && self.has_handler_type(function)
        {
            self.serve(kind, &Item::new(result, function));
        }
    }

    /// Takes all that is around a router in `handler` for middleware, since it is served.
    fn serve(&mut self, kind: RouterKind<'g>, handler: &Item<'g>) {
        let handler = &self.with_default_router(kind, handler, MAX_WRAPPERS);
        let mut routers = self.routers_in(kind, handler, MAX_WRAPPERS);
        if routers.is_empty() {
            routers = self.routers_behind(kind, handler, MAX_WRAPPERS);
        }
        for (router, guards) in routers {
            if !guards.is_empty() {
                self.wrap(router, guards, handler.site);
            }
        }
    }

    /// The routers to which a function in `handler` hands requests, with that function as a guard.
    fn routers_behind(
        &mut self,
        kind: RouterKind<'g>,
        handler: &Item<'g>,
        depth: u8,
    ) -> Vec<(usize, Vec<Guard>)> {
        let mut routers = Vec::new();
        let outer = match &handler.val {
            Val::Opaque(made) if depth > 0 && self.spend() => {
                for arg in made.arguments() {
                    routers.extend(self.routers_behind(kind, arg, depth - 1));
                }
                if is_conversion(made) {
                    return routers;
                }
                self.wrappers_of(made)
            }
            Val::Function(function) => {
                let at = Cursor {
                    frame: function.frame,
                    ..self.beside(function.site)
                };
                let members = function.site.node.walk();
                let served = members.filter(|node| node.name() == Some(SERVE));
                for receiver in served.filter_map(|member| member.get(Role::Receiver)) {
                    let inner = self.item(receiver, at);
                    let inner = self.with_default_router(kind, &inner, depth);
                    routers.extend(self.routers_in(kind, &inner, depth));
                }
                vec![guard(handler)]
            }
            _ => Vec::new(),
        };
        for (_, guards) in &mut routers {
            guards.splice(0..0, outer.iter().cloned());
        }
        routers
    }
}

/// Whether a call converts a function to the type of a handler, and so guards nothing.
pub(super) fn is_conversion(call: &Opaque) -> bool {
    call.name.ends_with(".HandlerFunc")
}

/// `call` with the layers of a builder, as in `Builder::new().layer(a).layer(b)`, in its place.
pub(super) fn with_layers<'g>(router: &Router, call: Invocation<'g>) -> Invocation<'g> {
    if router.layers.is_empty() {
        return call;
    }
    let is_layer = |link: &&Opaque| {
        let name = coderec_packs::Names::last(&link.name);
        link.args.is_some() && router.layers.iter().any(|layer| layer == name)
    };
    let mut args = call.args.to_vec();
    for arg in &mut args {
        let links = arg.val.chain().filter_map(Val::as_opaque).filter(is_layer);
        let mut layers: Vec<Item> = links.flat_map(Opaque::arguments).cloned().collect();
        if !layers.is_empty() {
            layers.reverse();
            arg.val = Val::List(layers.into());
        }
    }
    call.with_args(args)
}
