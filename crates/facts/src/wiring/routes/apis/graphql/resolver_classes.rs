//! Classes that resolve one field, as a mutation does, and classes of fields that wrap a resolver.

use coderec_packs::{GuardKind, Protocol};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, Site};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role};

use super::super::values::unread;
use super::classes::{attribute_name, members};
use super::options::{Enforcement, own_member};
use super::{Reader, predicate};
use crate::wiring::routes::tree::Handler;
use crate::wiring::routes::{Guard, GuardCode, Route};

impl<'g> Reader<'_, '_, 'g> {
    /// Those of the methods `names` that `class` has from the repository.
    fn own_methods(&mut self, class: Symbol, names: &[String]) -> Vec<Symbol> {
        let found = names.iter().map(|name| self.action(class, Some(name)));
        found.flatten().collect()
    }

    fn method_guard(&self, class: Symbol, method: Symbol) -> Guard {
        let project = self.world.project;
        let anchor = Anchor::line(&project[method.file].path, method.get(project).line);
        Guard::at(
            self.handler_name(method),
            anchor,
            GuardCode::Method { class, method },
        )
    }

    /// The methods by which `class` admits a caller, and those that they reach by `super`.
    pub fn admitting_methods(&mut self, class: Symbol) -> Vec<Guard> {
        let (world, rules) = (self.world, self.rules);
        let mut guards = Vec::new();
        for name in &rules.guard_methods {
            for own in self.own_lineage(class) {
                let method = self.action(own, Some(name));
                let Some(method) = method.filter(|method| world.class_around(*method) == Some(own))
                else {
                    continue;
                };
                let mut guard = self.method_guard(class, method);
                if world
                    .site(method)
                    .is_some_and(|function| function.node.walk().any(is_false_with_reasons))
                {
                    guard.runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
                }
                guards.push(guard);
                let mut code = world
                    .site(method)
                    .into_iter()
                    .flat_map(|function| function.node.walk());
                if !code.any(|node| node.kind() == Kind::Super) {
                    break;
                }
            }
        }
        guards
    }

    /// The guards that the repository's own class of fields puts before the field that `call` makes.
    pub fn field_class_guards(&mut self, class: Symbol, call: &Invocation<'g>) -> Vec<Guard> {
        let rules = self.rules;
        let wrappers = self.own_methods(class, &rules.wrapper_methods);
        let mut options: Vec<Item> = call
            .args
            .iter()
            .filter(|arg| arg.key.is_some())
            .cloned()
            .collect();
        options.extend(self.class_options(class));
        let mut enforcement = Enforcement::new(self, class, None);
        let mut guards = enforcement.guards(&wrappers, &options);
        if guards.is_empty() && enforcement.may_refuse(&wrappers, &options) {
            let callee = call.site.node.get(Role::Callee);
            guards.push(unread(call.site.with(callee.unwrap_or(call.site.node))));
        }
        guards.extend(self.admitting_methods(class));
        guards
    }

    /// The route of a field that `class` resolves. Its handler is the method that the class was
    /// written for, or else the class.
    pub fn resolved_by_class(
        &mut self,
        site: Site<'g>,
        class: Symbol,
        mut guards: Vec<Guard>,
    ) -> Route {
        let (world, rules) = (self.world, self.rules);
        let entries = self.own_methods(class, &rules.entry_methods);
        let is_own = |method: &Symbol| world.class_around(*method) == Some(class);
        let delegate = self.delegate(class);
        let work = delegate
            .filter(is_own)
            .or(entries.iter().copied().find(is_own));

        for own in self
            .own_lineage(class)
            .into_iter()
            .filter_map(|own| world.site(own))
        {
            let body = self.as_arguments(own, members(own));
            guards.extend(body.all(&rules.guards).into_iter().map(predicate));
        }
        guards.extend(self.admitting_methods(class));
        let options = self.class_options(class);
        let skipped = delegate.map(|method| method.get(world.project).name.as_str());
        let stated = Enforcement::new(self, class, skipped).guards(&entries, &options);
        if stated.is_empty() {
            let before = entries.iter().filter(|entry| Some(**entry) != work);
            guards.extend(before.map(|entry| self.method_guard(class, *entry)));
        }
        guards.extend(stated);

        if let Some(function) = work.and_then(|method| world.site(method)) {
            return self.route(site, &Handler::Function(function), guards);
        }
        let declared = Anchor::line(&site.unit.path, site.line());
        let mut route = Route::new(String::new(), declared, &self.kind.framework.pack.name);
        // A library's base does the work, and may check the caller.
        if entries.is_empty() {
            guards.push(Guard {
                name: self.handler_name(class),
                ..unread(site)
            });
        }
        route.protocol = Protocol::Graphql;
        route.handler = Anchor::line(
            &world.project[class.file].path,
            class.get(world.project).line,
        );
        route.handler_name = self.handler_name(class);
        route.symbol = Some(class);
        route.guards = guards;
        route
    }

    /// The method to which the entry of a base class leaves the work: the first whose result it
    /// keeps or gives back.
    fn delegate(&mut self, class: Symbol) -> Option<Symbol> {
        let (world, rules) = (self.world, self.rules);
        for base in self.own_lineage(class).into_iter().skip(1).rev() {
            for entry in self.own_methods(base, &rules.entry_methods) {
                let function = world.site(entry)?.node;
                let kept = function
                    .walk()
                    .filter(|node| matches!(node.kind(), Kind::Var | Kind::Return));
                for value in kept.filter_map(|node| node.get(Role::Value)) {
                    if let Some(name) = called_method(function, value)
                        && let Some(method) = self.action(class, Some(name))
                    {
                        return Some(method);
                    }
                }
            }
        }
        None
    }

    /// What a class says of itself: the attributes of its inner class of options, and then its own
    /// and those of its bases.
    fn class_options(&mut self, class: Symbol) -> Vec<Item<'g>> {
        let world = self.world;
        let lineage = self.own_lineage(class).into_iter();
        let sites: Vec<Site> = lineage.filter_map(|own| world.site(own)).collect();
        let wanted = self.rules.options_class.as_deref();
        let mut inner = sites.first().into_iter().flat_map(|site| members(*site));
        let inner =
            inner.find(|member| member.node.kind() == Kind::Class && member.node.name() == wanted);
        let mut options: Vec<Item> = Vec::new();
        for statement in inner.into_iter().chain(sites).flat_map(members) {
            if let Some(name) = attribute_name(statement)
                && let Some(value) = statement.node.get(Role::Value)
                && value.kind() != Kind::Call
                && !options.iter().any(|nearer| nearer.has_key(name))
            {
                let at = self.beside(statement);
                options.push(Item {
                    key: Some(name.into()),
                    ..self.item(value, at)
                });
            }
        }
        options
    }
}

/// The name of the method that `value` calls on the receiver of `function`, handing on arguments
/// that it does not know.
fn called_method<'t>(function: Node<'t>, mut value: Node<'t>) -> Option<&'t str> {
    if value.kind() == Kind::Await {
        value = value.get(Role::Value)?;
    }
    let callee = value
        .get(Role::Callee)
        .filter(|_| value.kind() == Kind::Call)?;
    let hands_on = value
        .all(Role::Arg)
        .any(|arg| arg.kind() == Kind::Spread || arg.kind() == Kind::Name);
    let is_direct = callee
        .get(Role::Receiver)
        .is_some_and(|receiver| matches!(receiver.kind(), Kind::Name | Kind::This));
    own_member(function, callee).filter(|_| hands_on && is_direct)
}

/// Whether `node` is a refusal such as `return false, errors`, which is true as a value.
fn is_false_with_reasons(node: Node) -> bool {
    matches!(node.kind(), Kind::Return | Kind::List)
        && node.children().count() > 1
        && node
            .children()
            .next()
            .is_some_and(|first| first.text() == "false")
}
