//! Schemas that are written as nested blocks, as in `query do field :orders do … end end`.

use coderec_formats::graphql::OPERATIONS;
use coderec_packs::Blocks;
use coderec_semantic::value::{Invocation, Item, Site, Val, word};
use coderec_syntax::{Kind, Node, Role};

use super::super::values::{as_call, text_of, unread};
use super::classes::{members, method_name_of};
use super::{Reader, Standing};
use crate::wiring::routes::Guard;
use crate::wiring::routes::guards::guard;
use crate::wiring::routes::tree::Handler;

/// Objects import each other's fields no deeper than this.
const MAX_IMPORTS: u8 = 8;

/// The statements of the block that a call ends with.
pub(super) fn block_of(call: Site<'_>) -> Vec<Site<'_>> {
    let mut last = call.node.all(Role::Arg).last();
    if let Some(lambda) = last.filter(|last| last.kind() == Kind::Lambda) {
        last = lambda.get(Role::Body);
    }
    let statements = last
        .filter(|last| last.kind() == Kind::Block)
        .into_iter()
        .flat_map(Node::children);
    statements.map(|node| call.with(node)).collect()
}

impl<'g> Reader<'_, '_, 'g> {
    /// The calls among `statements` as the named arguments of one call: `query Root` is `query: Root`.
    pub fn as_arguments(
        &mut self,
        site: Site<'g>,
        statements: impl IntoIterator<Item = Site<'g>>,
    ) -> Invocation<'g> {
        let mut args = Vec::new();
        for statement in statements {
            if statement.node.kind() == Kind::Call
                && let Some(first) = statement.node.get(Role::Arg)
            {
                let at = self.beside(statement);
                let key = Some(method_name_of(statement).into());
                args.push(Item {
                    key,
                    ..self.item(first, at)
                });
            }
        }
        as_call(&Item::new(Val::Unknown, site)).with_args(args)
    }

    pub fn read_blocks(&mut self, rules: &Blocks) {
        let world = self.world;
        let mut schemas = Vec::new();
        let mut objects = Vec::new();
        for (id, file) in world.project.files() {
            let imports = file
                .summary()
                .into_iter()
                .flat_map(|summary| &summary.imports);
            let is_schema = imports.clone().any(|import| rules.uses.has(&import.source));
            let is_wanted = file.is_core() && self.kind.framework.speaks(file.family());
            let Some(unit) = is_wanted.then(|| world.unit(id)).flatten() else {
                continue;
            };
            for node in unit
                .body
                .root()
                .walk()
                .filter(|node| node.kind() == Kind::Class)
            {
                let module = Site { unit, node };
                schemas.extend(is_schema.then_some(module));
                objects.extend(
                    members(module).filter(|member| rules.object.has(method_name_of(*member))),
                );
            }
        }
        for schema in schemas {
            self.schema = Some(schema);
            // A callback of the schema may change the middleware of any field.
            let mut callbacks =
                members(schema).filter(|member| member.node.kind() == Kind::Function);
            let callback = callbacks.find(|function| {
                function
                    .node
                    .name()
                    .is_some_and(|name| rules.callbacks.has(name))
            });
            let guards = Vec::from_iter(callback.map(unread));
            for member in members(schema) {
                let name = method_name_of(member);
                if let Some(root) = OPERATIONS
                    .into_iter()
                    .find(|root| root.to_lowercase() == name)
                {
                    self.with_fuel_at(member, |this| {
                        this.read_block(rules, root, member, &objects, &guards, MAX_IMPORTS);
                    });
                }
            }
        }
        self.schema = None;
    }

    fn read_block(
        &mut self,
        rules: &Blocks,
        owner: &str,
        block: Site<'g>,
        objects: &[Site<'g>],
        guards: &[Guard],
        depth: u8,
    ) {
        let first_word = |call: Site<'g>| call.node.get(Role::Arg).map(word);
        for mut statement in block_of(block) {
            let mut method = method_name_of(statement);
            // `payload field :name do … end` is a field with more to it.
            if let Some(inner) = statement
                .node
                .get(Role::Arg)
                .map(|node| statement.with(node))
                && rules.field.has(method_name_of(inner))
            {
                method = method_name_of(inner);
                if block_of(statement).is_empty() {
                    statement = inner;
                }
            }
            if rules.field.has(method) {
                self.read_block_field(owner, statement, guards.to_vec());
            } else if rules.import.has(method) && depth > 0 {
                let unit = &statement.unit.path;
                for object in objects
                    .iter()
                    .filter(|object| first_word(**object) == first_word(statement))
                {
                    if self.world.is_same_package(unit, &object.unit.path) {
                        self.read_block(rules, owner, *object, objects, guards, depth - 1);
                    }
                }
            }
        }
    }

    fn read_block_field(&mut self, owner: &str, field: Site<'g>, mut guards: Vec<Guard>) {
        let rules = self.rules;
        let Some(written) = field
            .node
            .walk()
            .find(|node| node.kind() == Kind::Key && node.role() == Role::Arg)
        else {
            return;
        };
        let at = self.beside(field);
        let mut options = self.as_arguments(field, block_of(field)).args.to_vec();
        if let Some(keywords) = field
            .node
            .all(Role::Arg)
            .find(|arg| arg.kind() == Kind::Map)
        {
            options.extend(self.eval(keywords, at).entries().iter().cloned());
        }
        let call = as_call(&Item::new(Val::Unknown, field)).with_args(options);
        let resolver = call.one(&rules.handler);
        // Middleware that comes after the resolver runs after it.
        let is_before = |item: &&Item| {
            resolver.is_none_or(|resolver| item.site.node.id() < resolver.site.node.id())
        };
        guards.extend(
            call.all(&rules.guards)
                .into_iter()
                .filter(is_before)
                .map(guard),
        );
        let route = match resolver {
            Some(resolver) => self.resolved_by(field, resolver, guards),
            None => self.route(field, &Handler::Unknown, guards),
        };
        let name = rules
            .blocks
            .as_ref()
            .and_then(|blocks| text_of(&call, &blocks.name));
        let name = self.schema_name(name.unwrap_or(word(written)));
        self.add(owner, &name, Standing::Declares, field, route);
    }
}
