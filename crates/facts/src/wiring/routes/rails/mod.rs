//! The language of Rails' `config/routes.rb`. This module walks its blocks.

mod constraints;
mod controllers;
mod includes;
mod libraries;
mod routes;
mod scope;

use coderec_packs::Action;
use coderec_semantic::value::{Cursor, Invocation, Item, RouterKind, Site, Unit, Val};
use coderec_syntax::{Kind, Node, Role};
use rustc_hash::FxHashMap;

use self::scope::{Level, Resource, Scope, join, list_option, positional_names, text_option};
use super::builder::RouteBuilder;
use super::resources::MEMBER;
use super::ruby::{function_in, with_options_named, written_block};
use super::steps::condition;
use crate::wiring::inflect::{plural, singular};
use crate::wiring::world::World;

/// Blocks nest no deeper, unless a concern or a drawn file includes itself.
const MAX_DEPTH: u8 = 40;
/// The methods of a set of routes that take a block of them.
const DRAWING: [&str; 3] = ["routes.draw", "routes.prepend", "routes.append"];

/// The walk of one `routes.draw`.
struct Draw<'b, 'e, 'g> {
    builder: &'b mut RouteBuilder<'e, 'g>,
    /// The blocks of the calls of `concern` so far, by name.
    concerns: FxHashMap<String, Site<'g>>,
    /// The methods that may declare routes, by name.
    methods: FxHashMap<&'g str, Site<'g>>,
}

/// The calls in a file that open a set of routes.
fn drawings(unit: &Unit) -> impl Iterator<Item = Node<'_>> {
    unit.body.root().walk().filter(|node| {
        let callee = node.get(Role::Callee).map_or("", Node::text);
        DRAWING.iter().any(|ending| callee.ends_with(ending))
    })
}

impl<'g> RouteBuilder<'_, 'g> {
    pub(in crate::wiring::routes) fn rails_file(&mut self, kind: RouterKind<'g>, unit: &'g Unit) {
        let at = self.top(unit);
        for node in drawings(unit) {
            let omitted = omitted_actions(self.world, kind, unit);
            let mut draw = Draw {
                builder: self,
                concerns: FxHashMap::default(),
                methods: FxHashMap::default(),
            };
            // An engine is mounted by the application that uses it.
            let engine = draw.engine_of(at.site(node));
            let branch = draw
                .builder
                .add_top_branch(kind, at.site(node), engine.is_none());
            let mut scope = Scope::top(kind, branch, omitted);
            match engine {
                Some(module) => scope.module = module,
                None => draw.add_middleware(&scope, unit),
            }
            draw.learn_methods(at.site(unit.body.root()));
            draw.block(node, at, &scope);
        }
    }
}

/// The actions that the resources of the application of `unit` have only if they ask for them.
fn omitted_actions<'g>(world: &World, kind: RouterKind<'g>, unit: &Unit) -> &'g [String] {
    let RouterKind { framework, router } = kind;
    let Some((globs, pattern, actions)) = &router.omits else {
        return &[];
    };
    let root = framework.root_of(&unit.path);
    let is_configured = world
        .project
        .files_under(root.unwrap_or_default())
        .any(|(id, file)| {
            framework.has_file(globs, &file.path)
                && framework.root_of(&file.path) == root
                && world
                    .project
                    .text(id)
                    .is_some_and(|text| pattern.0.is_match(text.raw()))
        });
    if is_configured { actions } else { &[] }
}

impl<'g> Draw<'_, '_, 'g> {
    /// Walks the block of a call, or the function that it is given with `&`.
    fn block(&mut self, call: Node<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
        if let Some(block) = written_block(call) {
            return self.body(at.site(block), &[], scope);
        }
        let passed = call
            .all(Role::Arg)
            .filter(|arg| arg.text().starts_with('&'));
        for name in passed.flat_map(Node::children) {
            if let Some(function) = function_in(&self.builder.eval(name, at)) {
                self.body(function.site, &[], scope);
            }
        }
    }

    /// Walks the body of a block or a method that is given `args`.
    fn body(&mut self, function: Site<'g>, args: &[Item<'g>], scope: &Scope<'g>) {
        let at = self.builder.beside(function);
        self.builder.bind_ruby_parameters(function.node, args, at);
        if let Some(body) = function.node.get(Role::Body) {
            self.statement(body, at, &scope.deeper());
        }
    }

    fn statement(&mut self, node: Node<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
        if scope.depth > MAX_DEPTH || !self.builder.spend() {
            return;
        }
        match node.kind() {
            Kind::Block | Kind::File | Kind::Try | Kind::Switch => {
                for child in node.children() {
                    self.statement(child, at, scope);
                }
            }
            Kind::If => {
                for (role, holds) in [(Role::Then, true), (Role::Else, false)] {
                    if let (Some(way), Some(test)) = (node.get(role), node.get(Role::Cond)) {
                        self.conditional(way, condition(at.site(test), holds), at, scope);
                    }
                }
            }
            Kind::Case => {
                let tested = node
                    .get(Role::Value)
                    .map(|value| condition(at.site(value), true));
                let shown =
                    tested.map_or("no other case".to_owned(), |value| format!("for {value}"));
                if let Some(way) = node.get(Role::Body) {
                    self.conditional(way, shown, at, scope);
                }
            }
            Kind::Function => self
                .methods
                .extend(node.name().map(|name| (name, at.site(node)))),
            Kind::Yield => {
                if let Some(block) = scope.yielded {
                    self.body(block, &[], scope);
                }
            }
            Kind::Call | Kind::Name => {
                let (_, call) = self.builder.parts(node, at);
                match &call.receiver {
                    None => self.call(&call, at, scope),
                    Some(receiver) => self.call_on(receiver, &call, at, scope),
                }
            }
            _ => _ = self.builder.eval(node, at),
        }
    }

    fn conditional(&mut self, way: Node<'g>, test: String, at: Cursor<'g>, scope: &Scope<'g>) {
        let inner = self.below(scope, at.site(way));
        self.builder.branch(inner.branch).conditions.push(test);
        self.statement(way, at, &inner);
    }

    /// `scope` with a branch of its own, for a guard or a condition.
    fn below(&mut self, scope: &Scope<'g>, site: Site<'g>) -> Scope<'g> {
        let mut inner = scope.clone();
        inner.branch = self
            .builder
            .add_branch(scope.kind, site, Some(scope.branch));
        inner
    }

    /// A loop, the call of a function, or a call on the router that a block was given.
    fn call_on(
        &mut self,
        receiver: &Item<'g>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
        scope: &Scope<'g>,
    ) {
        let block = written_block(call.site.node).map(|block| at.site(block));
        if let Some(function) = function_in(&receiver.val) {
            return self.body(function.site, &call.args, scope);
        }
        match (&receiver.val, block) {
            (Val::List(items) | Val::Map(items), Some(block)) => {
                let is_destructured = block.node.all(Role::Param).nth(1).is_some();
                for item in items.iter() {
                    let value = Item::new(item.val.clone(), item.site);
                    let args = match item.key.as_deref() {
                        Some(_) if call.method == "each_value" => vec![value],
                        Some(key) => vec![Item::new(Val::text(key), item.site), value],
                        None if is_destructured => value.each().to_vec(),
                        None => vec![value],
                    };
                    self.body(block, &args, scope);
                }
            }
            (Val::Unknown, _) if receiver.site.node.kind() == Kind::Name => {
                self.call(call, at, scope)
            }
            _ if receiver.site.node.kind() == Kind::This => self.call(call, at, scope),
            _ => self.block(call.site.node, at, scope),
        }
    }

    fn call(&mut self, written: &Invocation<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
        let args = [&written.args[..], &scope.merged_options].concat();
        let call = &with_options_named(&written.with_args(args));
        // The calls in its block get what `with_options` says through this one.
        let mut scope = self.constrained(call, scope);
        scope
            .merged_options
            .retain(|option| option.has_key("only") || option.has_key("except"));
        let scope = &scope;
        let names = positional_names(call);
        match call.method {
            "resources" | "resource" => {
                for name in &names {
                    self.resource(name, call, at, scope);
                }
            }
            "get" | "post" | "put" | "patch" | "delete" | "options" | "match" | "root" => {
                self.route(call, scope)
            }
            "mount" => self.mount(call, at, scope),
            "concern" => {
                if let (Some(name), Some(block)) = (names.first(), written_block(call.site.node)) {
                    self.concerns.insert(name.clone(), at.site(block));
                }
            }
            "concerns" => self.include_concerns(&names, call, scope),
            "draw" => self.draw_file(names.first().map_or("", String::as_str), call.site, scope),
            "extend" | "include" => self.extend(call, scope),
            // These define helpers for URLs, and no routes.
            "direct" | "resolve" => {}
            name => {
                if let Some(&method) = self.methods.get(name) {
                    let mut inner = scope.clone();
                    inner.yielded = written_block(call.site.node).map(|block| at.site(block));
                    self.body(method, &written.args, &inner);
                } else if !self.library_routes(call, scope) && !self.load_file(call, scope) {
                    self.block(call.site.node, at, &inner_scope(call, scope));
                }
            }
        }
    }

    fn include_concerns(&mut self, names: &[String], call: &Invocation<'g>, scope: &Scope<'g>) {
        let options = call
            .args
            .iter()
            .filter(|arg| arg.key.is_some() && call.method == "concerns");
        let options = [Item::new(Val::Map(options.cloned().collect()), call.site)];
        for name in names {
            if let Some(&concern) = self.concerns.get(name) {
                self.body(concern, &options, scope);
            }
        }
    }

    fn resource(&mut self, name: &str, call: &Invocation<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
        let is_singleton = call.method == "resource";
        let mut inner = scope.nested();
        inner.add_options(call);
        let collection = text_option(call, "path").unwrap_or_else(|| name.to_owned());
        let parameter = text_option(call, "param").unwrap_or_else(|| "id".to_owned());
        let noun = singular(&text_option(call, "as").unwrap_or_else(|| name.to_owned()));
        let member_path = |parameter: &str| match is_singleton {
            true => collection.clone(),
            false => join(&collection, &format!(":{parameter}")),
        };
        inner.resource = Some(Resource {
            member: member_path(&parameter),
            nested: member_path(&format!("{noun}_{parameter}")),
            collection: collection.clone(),
            is_singleton,
            is_shallow: inner.is_shallow,
        });
        inner.level = Level::Resource;
        let usual_controller = if is_singleton {
            plural(name)
        } else {
            name.to_owned()
        };
        inner.controller = text_option(call, "controller").or(Some(usual_controller));

        let filter = scope.default_actions.replaced_by(call);
        for Action(action, method, path) in &scope.kind.router.actions {
            if !filter.keeps(action, scope.omitted) || is_singleton && action == "index" {
                continue;
            }
            let (part, rest) = match path.strip_prefix(MEMBER) {
                Some(rest) => ("member", rest),
                None => ("collection", path.as_str()),
            };
            let Some(place) = inner.on(part) else {
                continue;
            };
            let full = join(&place.path, inner.path_name(rest.trim_start_matches('/')));
            let handler = self.handler(&inner, None, action, call.site);
            self.add_route(&inner, call.site, &full, vec![method.clone()], handler);
        }
        self.block(call.site.node, at, &inner);
        let concerns = list_option(call, "concerns").unwrap_or_default();
        self.include_concerns(&concerns, call, &inner);
    }
}

/// The scope of the block of a call that declares no route itself.
fn inner_scope<'g>(call: &Invocation<'g>, scope: &Scope<'g>) -> Scope<'g> {
    let names = positional_names(call);
    let mut inner = match call.method {
        "namespace" => scope.nested(),
        part => scope.on(part).unwrap_or_else(|| scope.clone()),
    };
    match call.method {
        "shallow" => inner.is_shallow = true,
        "controller" => inner.controller = names.into_iter().next(),
        "with_options" => {
            let options = call.args.iter().filter(|arg| arg.key.is_some());
            inner.merged_options = options.cloned().collect();
        }
        "namespace" | "scope" | "defaults" => {
            let name = names.join("/");
            if call.method == "namespace" && call.named("module").is_none() {
                inner.module = join(&inner.module, &name);
            }
            inner.add_path(&text_option(call, "path").unwrap_or(name), call);
            inner.add_options(call);
            inner.controller = text_option(call, "controller").or(inner.controller.take());
            inner.default_actions = inner.default_actions.replaced_by(call);
        }
        _ => {}
    }
    inner
}
