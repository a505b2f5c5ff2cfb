//! Routers that are modules of Plug or Phoenix: their macros, pipelines and forwards.

mod modules;
mod plugs;

use coderec_semantic::Symbol;
use coderec_semantic::value::{Closure, Cursor, Invocation, Item, RouterKind, Site, Val};
use coderec_syntax::{Kind, Node, Role};

use self::modules::{is_call_of, quotes};
use super::builder::RouteBuilder;
use super::path_sets::ScopedGuard;
use super::tree::AddedGuard;

/// A macro of routes is followed through this many others.
const MAX_MACROS: usize = 8;

/// Whether the body of a route only says that nothing is there.
fn is_not_found(body: Node) -> bool {
    body.walk()
        .any(|node| matches!(node.text(), "404" | ":not_found"))
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Runs the body of a router or an endpoint on `branch`.
    pub fn run_plug_module(&mut self, kind: RouterKind<'g>, branch: usize, module: Symbol) {
        let Some(site) = self.world.site(module) else {
            return;
        };
        self.host.dialects.open_classes.push(module);
        let mut guards = Vec::new();
        for statement in self.module_statements(module) {
            let Some(plug) = plugs::plug_of(statement.site) else {
                continue;
            };
            if plug.node.text() == ":dispatch" {
                break;
            }
            // An endpoint hands its requests to a router, behind the plugs so far.
            match self.module_at(plug) {
                Some(router) if self.is_plug_router(router) => {
                    let above = self.add_branch(kind, statement.site, None);
                    self.branch(above).is_root = true;
                    self.branch(above).guards.clone_from(&guards);
                    self.branch(branch).children.push(above);
                    self.mount_class(above, router);
                }
                _ if plug.node.text() == ":match" => {}
                _ => guards.extend(self.plug_guards(module, &statement)),
            }
        }
        let own = self.add_branch(kind, site, Some(branch));
        self.branch(own).guards = guards;
        let at = self.beside(site);
        self.in_group(kind, own, |this| {
            for body in site.node.all(Role::Body) {
                this.run_statements(body, at);
            }
        });
        self.host.dialects.open_classes.pop();
    }

    fn is_plug_router(&mut self, module: Symbol) -> bool {
        self.class_kind(module).is_some()
    }

    /// Evaluates statements, and in the place of each `use` the code that it brings in.
    fn run_statements(&mut self, block: Node<'g>, at: Cursor<'g>) {
        if block.kind() != Kind::Block {
            self.eval(block, at);
            return;
        }
        for statement in block.children() {
            let brought = self.used_quotes(at.site(statement));
            if brought.is_empty() {
                self.eval(statement, at);
            }
            for quote in brought {
                let at = self.beside(quote);
                self.run_quote(quote, at);
            }
        }
    }

    fn run_quote(&mut self, quote: Site<'g>, at: Cursor<'g>) {
        if self.running.contains(&quote.key()) || self.running.len() > MAX_MACROS * 4 {
            return;
        }
        self.running.push(quote.key());
        for body in quote.node.all(Role::Body) {
            self.run_statements(body, at);
        }
        self.running.pop();
    }

    pub fn plug_call(
        &mut self,
        kind: RouterKind<'g>,
        parent: usize,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        if call.receiver.is_some() {
            return self.run_macro(call, at);
        }
        let first = call.args.first();
        let next = self.host.branches.len();
        match call.method {
            // Plugs are read where they are wanted.
            "plug" | "pipeline" => {}
            "unquote" => {
                if let Val::Function(block) = &first?.val {
                    self.run_block(block);
                }
                return Some(first?.val.clone());
            }
            "pipe_through" => self.pipe_through(parent, first?),
            "live_session" => {
                self.step_on(kind, parent, call)?;
                let listed = call.args.iter().find_map(|arg| arg.val.entry("on_mount"));
                let hooks = listed
                    .map(|hooks| self.mount_hooks(hooks))
                    .unwrap_or_default();
                self.host.branches.get_mut(next)?.guards = hooks;
            }
            "forward" => {
                self.step_on(kind, parent, call)?;
                let target = call.args.iter().find_map(|arg| arg.val.entry("to"));
                let router = self.scoped_module(target.or(call.args.get(1))?.site);
                if router.is_some_and(|router| self.mount_class(next, router)) {
                    let forward = self.host.branches.get_mut(next)?;
                    forward.handler = None;
                    forward.open = false;
                    forward.is_dangling = false;
                }
            }
            name if kind.router.steps.iter().any(|step| step.call.has(name)) => {
                let call = self.with_plain_route(call, at);
                return call.map_or(Some(Val::Unknown), |call| self.step_on(kind, parent, &call));
            }
            _ => return self.run_macro(call, at),
        }
        Some(Val::Unknown)
    }

    /// Runs a block that a macro was given, or the quote that a helper of it returned.
    fn run_block(&mut self, block: &Closure<'g>) {
        let at = Cursor {
            frame: block.frame,
            ..self.beside(block.site)
        };
        match block.site.node.kind() {
            Kind::Block => self.run_statements(block.site.node, at),
            _ => self.run_quote(block.site, at),
        }
    }

    /// Runs the code that a macro of the repository quotes, if `call` is of one.
    fn run_macro(&mut self, call: &Invocation<'g>, at: Cursor<'g>) -> Option<Val<'g>> {
        let callee = call.site.node.get(Role::Callee)?;
        let function = match self.callee(callee, call, at) {
            Val::Function(function) => function,
            _ => {
                let module = *self.host.dialects.open_classes.last()?;
                let imported = self.imported_function(module, call.site, call.method)?;
                self.symbol(imported).as_function()?.clone()
            }
        };
        quotes(function.site).first()?;
        if let Val::Function(quote) = self.invoke(&function, Some(&call.args)) {
            self.run_block(&quote);
        }
        Some(Val::Unknown)
    }

    /// `call` without the guard of its path, and with a body after `do:` as its block. It is `None`
    /// for the route that takes what no other does, only to refuse it.
    fn with_plain_route(
        &mut self,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Invocation<'g>> {
        let mut args = call.args.to_vec();
        if let Some(path) = args.first_mut() {
            let node = path.site.node;
            if node.kind() == Kind::Binary && node.text().contains(" when ") {
                *path = self.item(node.children().next()?, at);
            } else if node.kind() == Kind::Name && node.text().starts_with('_') {
                if is_not_found(call.site.node) {
                    return None;
                }
                path.val = Val::text("*");
            }
        }
        if let Some(body) = call.args.iter().find_map(|arg| arg.val.entry("do")) {
            let block = Closure::new(body.site, at.frame);
            args.push(Item::new(Val::Function(block), body.site));
        }
        Some(call.with_args(args))
    }

    /// The module that is written at `site`, inside the scopes that are open.
    fn scoped_module(&mut self, site: Site<'g>) -> Option<Symbol> {
        let groups = self.host.position.groups.iter();
        let aliases = groups.filter_map(|(_, id)| self.host.branches[*id].namespace.as_deref());
        let namespace = aliases.collect::<Vec<_>>().join(".");
        self.class_named(&namespace, site.node.text(), site)
    }

    /// Puts the plugs of the pipelines that `names` lists before the later routes of a scope.
    fn pipe_through(&mut self, scope: usize, names: &Item<'g>) {
        let Some(&router) = self.host.dialects.open_classes.last() else {
            return;
        };
        for name in names.each() {
            for guard in self.named_plug(router, name) {
                let branch = self.branch(scope);
                branch.added.push(AddedGuard {
                    guard: ScopedGuard::of(guard),
                    children: branch.children.len()..usize::MAX,
                    is_whole: false,
                    is_global: false,
                });
            }
        }
    }

    /// The call of `pipeline` in `router` that declares `name`.
    fn pipeline_named(&mut self, router: Symbol, name: &str) -> Option<Site<'g>> {
        let statements = self.module_statements(router).into_iter();
        statements.map(|statement| statement.site).find(|site| {
            let declared = site.node.get(Role::Arg).map(Node::text);
            is_call_of(site.node, "pipeline")
                && declared.and_then(|atom| atom.strip_prefix(':')) == Some(name)
        })
    }
}
