//! The fields of a class that is a root type: its attributes, its methods and the calls in its body.

use coderec_packs::{FieldRule, Names};
use coderec_semantic::value::{Invocation, Item, Site, UNKNOWN, Val};
use coderec_semantic::{Framework, Symbol};
use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Flags, Kind, Node, Role, Tag};

use super::super::values::{text_of, unread};
use super::blocks::block_of;
use super::{Reader, Standing, predicate};
use crate::wiring::routes::tree::Handler;
use crate::wiring::routes::{Guard, Route};

/// A root type that is being read.
#[derive(Clone, Copy)]
struct Root<'a> {
    owner: &'a str,
    class: Symbol,
}

/// The statements of a class's body.
pub(super) fn members(class: Site<'_>) -> impl Iterator<Item = Site<'_>> {
    let nodes = class.node.all(Role::Body).flat_map(Node::children);
    nodes.map(move |node| class.with(node))
}

/// The name that a statement gives a value to.
pub(super) fn attribute_name(statement: Site<'_>) -> Option<&str> {
    let target = statement.node.get(Role::Target)?;
    (statement.node.kind() == Kind::Var && target.kind() == Kind::Binding).then(|| target.text())
}

/// The names that are written in the annotations of a declaration.
fn annotation_words(declaration: Site<'_>) -> impl Iterator<Item = &str> {
    let nodes = declaration.node.all(Role::Decorator).flat_map(Node::walk);
    nodes
        .filter(|node| matches!(node.kind(), Kind::Name | Kind::Key))
        .map(Node::identifier)
}

impl<'g> Reader<'_, '_, 'g> {
    pub fn read_class(&mut self, owner: &str, class: Symbol) {
        let (world, rules) = (self.world, self.rules);
        if let (Some(merged), Some(site)) = (&rules.merged, world.site(class))
            && annotation_words(site).any(|word| word == merged)
        {
            let at = self.beside(site);
            for name in site
                .node
                .walk()
                .filter(|node| node.kind() == Kind::Field)
                .filter_map(|field| field.get(Role::Type))
            {
                if let Some(part) = self.eval(name, at).as_type().filter(|part| *part != class)
                    && self.spend()
                {
                    self.read_methods(
                        owner,
                        part,
                        Standing::Declares,
                        rules.methods_except.as_ref().unwrap_or(&Names::default()),
                    );
                }
            }
            return;
        }
        if let Some(except) = &rules.methods_except {
            let standing = match self.standing() {
                Standing::Resolves => Standing::MayResolve,
                other => other,
            };
            return self.read_methods(owner, class, standing, except);
        }
        let root = Root { owner, class };
        // Of two fields with one name, the first that is read counts, and the nearest class is first.
        for site in self
            .own_lineage(class)
            .into_iter()
            .filter_map(|own| world.site(own))
        {
            self.with_fuel_at(site, |this| {
                for member in members(site) {
                    if member.node.kind() == Kind::Function {
                        this.read_annotated(member, Some(class), Some(owner));
                    } else if let Some(rule) = &rules.attributes {
                        this.read_attribute(root, rule, member);
                    }
                }
                for rule in rules.fields.iter().filter(|rule| !rule.member.is_empty()) {
                    this.read_member_calls(root, rule, site);
                }
            });
        }
    }

    /// The methods of a class, those that it inherits and does not hide too.
    pub fn methods_of(&mut self, class: Symbol) -> Vec<Symbol> {
        let world = self.world;
        let mut methods: Vec<Symbol> = Vec::new();
        for own in self.own_lineage(class) {
            let home = &world.project[own.file];
            // Go and Rust declare methods away from their type.
            let folder = match home.family() {
                Some(Family::Go | Family::Rust) => Some(path::parent(&home.path)),
                _ => None,
            };
            let beside = folder
                .into_iter()
                .flat_map(|dir| world.project.files_under(dir));
            let beside = beside.filter(|(id, file)| *id != own.file && file.is_product());
            for file in [own.file].into_iter().chain(beside.map(|(id, _)| id)) {
                for (id, decl) in world
                    .summary(file)
                    .into_iter()
                    .flat_map(|summary| summary.declared())
                {
                    let method = Symbol { file, decl: id };
                    let is_hidden = |nearer: &Symbol| nearer.get(world.project).name == decl.name;
                    if decl.kind == DeclKind::Function
                        && world.class_around(method) == Some(own)
                        && !methods.iter().any(is_hidden)
                    {
                        methods.push(method);
                    }
                }
            }
        }
        methods
    }

    /// Takes each public method for a field, unless it has one of the names or annotations `except`.
    pub fn read_methods(&mut self, owner: &str, class: Symbol, standing: Standing, except: &Names) {
        let world = self.world;
        let methods = self.methods_of(class);
        let functions: Vec<Site> = methods
            .iter()
            .filter_map(|method| world.site(*method))
            .collect();
        for (method, &function) in methods.iter().zip(&functions) {
            let decl = method.get(world.project);
            // In an annotated `impl`, a method need not say that it is public.
            let block = decl
                .parent
                .and_then(|decl| world.site(Symbol { decl, ..*method }));
            let is_public = match block.filter(|block| block.node.kind() == Kind::Impl) {
                Some(block) => block.node.get(Role::Decorator).is_some(),
                None => decl.flags.contains(Flags::PUBLIC) || standing == Standing::MayResolve,
            };
            // A method that the annotation of another names is that one's helper.
            let is_helper = |other: &Site| annotation_words(*other).any(|word| word == decl.name);
            if !is_public
                || function.node.tag() == Tag::Constructor
                || standing == Standing::Declares
                    && functions
                        .iter()
                        .any(|other| other.key() != function.key() && is_helper(other))
                || except.has(&decl.name)
                || annotation_words(function).any(|word| except.has(word))
                || self.read_annotated(function, Some(class), Some(owner))
            {
                continue;
            }
            let guards = self.guards_of_class(class, function);
            let route = self.route(function, &Handler::Function(function), guards);
            let name = self.schema_name(&decl.name);
            self.add(owner, &name, standing, function, route);
        }
    }

    fn read_attribute(&mut self, root: Root, rule: &FieldRule, statement: Site<'g>) {
        let Some(name) = attribute_name(statement).filter(|name| !name.starts_with("__")) else {
            return;
        };
        let at = self.beside(statement);
        let value = statement.node.get(Role::Value);
        let Some(value) = value.filter(|value| value.kind() == Kind::Call) else {
            // It may be given a function that an annotation has made a field.
            let before = self.fields.len();
            if let Some(Val::Function(function)) = value.map(|value| self.eval(value, at))
                && self.read_annotated(function.site, None, Some(root.owner))
                && self.fields[before].name
                    == self.schema_name(function.site.node.name().unwrap_or_default())
            {
                self.fields[before].name = self.schema_name(name);
            }
            return;
        };
        let (callee, call) = self.parts(value, at);
        let callee = self.callee(callee, &call, at);
        let receiver = call
            .receiver
            .as_ref()
            .and_then(|receiver| receiver.val.as_type());
        let is_foreign = callee.name().is_some_and(|callee| {
            let is_library = Framework::names_package(&rule.call, callee);
            !is_library && !callee.starts_with(UNKNOWN) && !callee.ends_with("Field")
        });
        if is_foreign && receiver.is_none() {
            return;
        }
        let mut guards = Vec::new();
        match (&callee, receiver) {
            (Val::Type(field_class), _) => guards = self.field_class_guards(*field_class, &call),
            // The repository's own function makes the field, and may wrap its resolver.
            (Val::Function(_), None) => guards.push(unread(call.site)),
            _ => {}
        }
        let given = receiver.map(|class| Item::new(Val::Type(class), call.site));
        let target = statement.node.get(Role::Target).unwrap_or(statement.node);
        let route = self.field_route(root, rule, name, &call, given, guards);
        let route = declared_at(route, statement.with(target));
        let name = text_of(&call, &rule.name).map_or_else(|| self.schema_name(name), str::to_owned);
        self.add(root.owner, &name, Standing::Declares, statement, route);
    }

    /// Reads calls such as `field :orders`, in the body of `class` or in a block that it runs.
    fn read_member_calls(&mut self, root: Root, rule: &FieldRule, class: Site<'g>) {
        let world = self.world;
        for node in class.node.walk().filter(|node| node.kind() == Kind::Call) {
            let site = class.with(node);
            let around = world
                .around(site)
                .and_then(|inner| world.class_around(inner));
            let is_own = around
                .and_then(|own| world.site(own))
                .is_some_and(|own| own.key() == class.key());
            if !is_own || !rule.member.has(method_name_of(site)) {
                continue;
            }
            let at = self.beside(site);
            let (_, call) = self.parts(node, at);
            let Some(written) = text_of(&call, &rule.name) else {
                continue;
            };
            let name = match call.flag(&rule.camel_case) {
                Some(false) => written.to_owned(),
                _ => self.schema_name(written),
            };
            let mut guards = match self.field_class(root.class) {
                Some(field_class) => self.field_class_guards(field_class, &call),
                None => Vec::new(),
            };
            let block = self.as_arguments(site, block_of(site));
            guards.extend(block.all(&self.rules.guards).into_iter().map(predicate));
            let route = self.field_route(root, rule, written, &call, None, guards);
            self.add(root.owner, &name, Standing::Declares, site, route);
        }
    }

    /// The class that the nearest call of the pack's `field_class` names.
    fn field_class(&mut self, class: Symbol) -> Option<Symbol> {
        let world = self.world;
        let wanted = self.rules.field_class.as_deref()?;
        let lineage = self.own_lineage(class).into_iter();
        let mut statements = lineage.filter_map(|own| world.site(own)).flat_map(members);
        let call = statements.find(|statement| {
            statement.node.kind() == Kind::Call && method_name_of(*statement) == wanted
        })?;
        let at = self.beside(call);
        self.eval(call.node.get(Role::Arg)?, at).as_type()
    }

    /// The route of the field that `call` makes, and that is called `name` in the code.
    fn field_route(
        &mut self,
        root: Root,
        rule: &FieldRule,
        name: &str,
        call: &Invocation<'g>,
        given: Option<Item<'g>>,
        own_guards: Vec<Guard>,
    ) -> Route {
        let mut guards = self.admitting_methods(root.class);
        guards.extend(own_guards);
        guards.extend(call.all(&rule.guards).into_iter().map(predicate));
        let picked = call
            .one(&rule.handler)
            .filter(|picked| !matches!(picked.val, Val::Text(_)));
        if let Some(resolver) = picked.or(given.as_ref()) {
            return self.resolved_by(call.site, resolver, guards);
        }
        let rules = self.rules;
        let name = text_of(call, &rule.method).unwrap_or(name);
        let mut patterns = rules.resolver_methods.iter();
        let method = patterns
            .find_map(|pattern| self.action(root.class, Some(&pattern.replace("{name}", name))));
        let handler = match method.and_then(|method| self.world.site(method)) {
            Some(function) => Handler::Function(function),
            None => Handler::Unknown,
        };
        self.route(call.site, &handler, guards)
    }
}

/// The last name of what a node calls. It is empty if the node is no call.
pub(super) fn method_name_of(call: Site<'_>) -> &str {
    let callee = call.node.get(Role::Callee);
    callee
        .map(|callee| callee.name().unwrap_or(callee.identifier()))
        .unwrap_or_default()
}

fn declared_at(mut route: Route, site: Site) -> Route {
    let declared = site.anchor();
    if route.symbol.is_none() && route.closure.is_none() {
        route.handler = declared.clone();
    }
    Route { declared, ..route }
}
