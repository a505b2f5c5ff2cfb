//! The language of Rails' `config/routes.rb`. This module walks its blocks.

mod controllers;
mod routes;
mod scope;

use coderec_packs::Action;
use coderec_semantic::value::{Cursor, Invocation, RouterKind, Site, Unit, Val};
use coderec_syntax::{Kind, Node, Role};
use rustc_hash::FxHashMap;

use self::scope::{ResourcePaths, Scope, join, list_option, positional_names, text_option};
use super::builder::RouteBuilder;
use super::guards::before_block;
use super::resources::MEMBER;
use super::steps::condition;
use crate::wiring::inflect::{plural, singular};
use crate::wiring::world::World;

/// Blocks nest no deeper, unless a concern or a drawn file includes itself.
const MAX_DEPTH: u8 = 40;

/// The walk of one `routes.draw`.
struct Draw<'b, 'e, 'g> {
    builder: &'b mut RouteBuilder<'e, 'g>,
    /// The calls of `concern` so far, by name.
    concerns: FxHashMap<String, Site<'g>>,
}

impl<'g> RouteBuilder<'_, 'g> {
    pub(in crate::wiring::routes) fn rails_file(&mut self, kind: RouterKind<'g>, unit: &'g Unit) {
        let at = self.top(unit);
        let omitted = omitted_actions(self.world, kind, unit);
        for node in unit
            .body
            .root()
            .walk()
            .filter(|node| node.kind() == Kind::Call)
        {
            let callee = node.get(Role::Callee).map_or("", Node::text);
            if !callee.ends_with("routes.draw") {
                continue;
            }
            // An engine is mounted by the application that uses it.
            let is_engine = callee
                .split('.')
                .next()
                .is_some_and(|owner| owner.ends_with("Engine"));
            let branch = self.add_top_branch(kind, at.site(node), !is_engine);
            let mut draw = Draw {
                builder: self,
                concerns: FxHashMap::default(),
            };
            draw.block(node, at, &Scope::top(kind, branch, omitted));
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
    /// Walks the block of a call.
    fn block(&mut self, call: Node<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
        let block = call
            .all(Role::Arg)
            .filter(|arg| arg.kind() == Kind::Lambda)
            .last();
        if let Some(body) = block.and_then(|block| block.get(Role::Body)) {
            self.statement(body, at, &scope.deeper());
        }
    }

    fn statement(&mut self, node: Node<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
        if scope.depth > MAX_DEPTH || !self.builder.spend() {
            return;
        }
        match node.kind() {
            Kind::Block | Kind::File => {
                for child in node.children() {
                    self.statement(child, at, scope);
                }
            }
            Kind::If => {
                for (role, holds) in [(Role::Then, true), (Role::Else, false)] {
                    if let (Some(way), Some(test)) = (node.get(role), node.get(Role::Cond)) {
                        let mut inner = scope.clone();
                        inner.branch =
                            self.builder
                                .add_branch(scope.kind, at.site(node), Some(scope.branch));
                        let shown = condition(at.site(test), holds);
                        self.builder.branch(inner.branch).conditions.push(shown);
                        self.statement(way, at, &inner);
                    }
                }
            }
            Kind::Call => {
                let (_, call) = self.builder.parts(node, at);
                match call.receiver.as_ref().map(|receiver| &receiver.val) {
                    None => self.call(&call, at, scope),
                    // `%w[a b].each do |name|`
                    Some(Val::List(items)) => {
                        let variable = node
                            .all(Role::Arg)
                            .find_map(|arg| arg.get(Role::Param)?.get(Role::Target));
                        for item in items.iter() {
                            if let Some(variable) = variable {
                                self.builder.rebind(variable, item.val.clone(), at);
                            }
                            self.block(node, at, scope);
                        }
                    }
                    Some(_) => self.block(node, at, scope),
                }
            }
            _ => _ = self.builder.eval(node, at),
        }
    }

    fn call(&mut self, call: &Invocation<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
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
            "mount" => self.mount(call, scope),
            "concern" => {
                if let Some(name) = names.into_iter().next() {
                    self.concerns.insert(name, call.site);
                }
            }
            "concerns" => self.include_concerns(&names, scope),
            "draw" => self.draw_file(names.first().map_or("", String::as_str), call.site, scope),
            // These define helpers for URLs, and no routes.
            "direct" | "resolve" => {}
            _ => {
                let inner = self.inner_scope(call, scope);
                self.block(call.site.node, at, &inner);
            }
        }
    }

    /// The scope of the block of a call that declares no route itself.
    fn inner_scope(&mut self, call: &Invocation<'g>, scope: &Scope<'g>) -> Scope<'g> {
        let mut inner = scope.clone();
        if let Some(path) = scope.path_on(call.method) {
            inner.path = path;
            inner.resource = None;
        }
        match call.method {
            "nested" => inner.resource = None,
            "shallow" => inner.is_shallow = true,
            "controller" => inner.controller = positional_names(call).into_iter().next(),
            "namespace" | "scope" | "with_options" => inner.enter(call),
            "constraints" | "authenticate" | "authenticated" | "unauthenticated" => {
                inner.branch = self
                    .builder
                    .add_branch(scope.kind, call.site, Some(scope.branch));
                self.builder
                    .branch(inner.branch)
                    .guards
                    .push(before_block(call.site));
            }
            _ => {}
        }
        inner
    }

    /// Walks `config/routes/NAME.rb`.
    fn draw_file(&mut self, name: &str, site: Site<'g>, scope: &Scope<'g>) {
        let world = self.builder.world;
        let config = site.unit.path.split("/routes").next().unwrap_or_default();
        let file = world.project.id(&format!("{config}/routes/{name}.rb"));
        if let Some(unit) = file.and_then(|file| world.unit(file)) {
            let at = self.builder.top(unit);
            self.builder.link_route(site, unit.id, None);
            self.statement(unit.body.root(), at, &scope.deeper());
        }
    }

    fn include_concerns(&mut self, names: &[String], scope: &Scope<'g>) {
        for name in names {
            if let Some(&concern) = self.concerns.get(name) {
                let at = self.builder.top(concern.unit);
                self.block(concern.node, at, scope);
            }
        }
    }

    fn resource(&mut self, name: &str, call: &Invocation<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
        let is_singular = call.method == "resource";
        let own_path = text_option(call, "path").unwrap_or_else(|| name.to_owned());
        let mut inner = scope.clone();
        if let Some(shallow) = call.named("shallow") {
            inner.is_shallow = shallow.val.as_bool() == Some(true);
        }
        let collection = join(&scope.path, &own_path);
        let member_path = |parameter: &str| {
            if is_singular {
                return collection.clone();
            }
            let above = if inner.is_shallow {
                &scope.shallow_path
            } else {
                &scope.path
            };
            join(&join(above, &own_path), &format!(":{parameter}"))
        };
        let parameter = text_option(call, "param").unwrap_or_else(|| "id".to_owned());
        let member = member_path(&parameter);
        inner.path = member_path(&format!("{}_{parameter}", singular(name)));
        let usual_controller = if is_singular {
            plural(name)
        } else {
            name.to_owned()
        };
        inner.controller = text_option(call, "controller").or(Some(usual_controller));
        inner.module = join(
            &scope.module,
            &text_option(call, "module").unwrap_or_default(),
        );
        inner.add_path_names(call);

        let filter = scope.given_actions.with(call).or(&scope.default_actions);
        for Action(action, method, path) in &scope.kind.router.actions {
            if !filter.keeps(action, scope.omitted) || is_singular && action == "index" {
                continue;
            }
            let renamed = match path.strip_suffix(action) {
                Some(head) => format!("{head}{}", inner.path_name(action)),
                None => path.clone(),
            };
            let full = match renamed.strip_prefix(MEMBER) {
                Some(rest) => join(&member, rest),
                None => join(&collection, &renamed),
            };
            let handler = self.handler(&inner, None, action, call.site);
            self.add_route(&inner, call.site, &full, vec![method.clone()], handler);
        }
        inner.resource = Some(ResourcePaths { collection, member });
        self.block(call.site.node, at, &inner);
        self.include_concerns(&list_option(call, "concerns").unwrap_or_default(), &inner);
    }
}
