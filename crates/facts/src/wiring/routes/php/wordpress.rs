//! WordPress's REST routes, each of which lists its endpoints with their callbacks.

use std::collections::BTreeMap;

use coderec_packs::{Dialect, GuardKind, Join, Step};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Closure, HOLE, Invocation, Item, PartialText, RouterKind, Val};
use coderec_syntax::{DeclKind, Family, Kind, Node, Role};

use super::Callable;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::closing::stated;
use crate::wiring::routes::guards::{guard, named};
use crate::wiring::routes::tree::Handler;
use crate::wiring::routes::{Guard, GuardCode, Route, paths};

/// The methods that each constant of `WP_REST_Server` stands for.
const METHOD_CONSTANTS: [(&str, &str); 5] = [
    ("READABLE", "GET"),
    ("CREATABLE", "POST"),
    ("EDITABLE", "POST,PUT,PATCH"),
    ("DELETABLE", "DELETE"),
    ("ALLMETHODS", "GET,POST,PUT,PATCH,DELETE"),
];

/// The filter by which any plugin may refuse a request before its route is looked up.
const AUTHENTICATION_FILTER: &str = "rest_authentication_errors";

fn methods(endpoint: &Val) -> Vec<String> {
    let Some(given) = endpoint.entry("methods") else {
        return vec!["GET".to_owned()];
    };
    let mut methods = Vec::new();
    for item in given.each() {
        let written = item
            .val
            .name()
            .map_or_else(|| item.as_text().text, Into::into);
        let constants = METHOD_CONSTANTS
            .iter()
            .filter(|(name, _)| written.contains(name));
        let lists = constants.map(|(_, listed)| *listed).chain([&*written]);
        methods.extend(
            lists
                .flat_map(|list| list.split(','))
                .filter_map(paths::method_in),
        );
    }
    methods
}

/// The path of a route, which is a regular expression. What is computed in it stays as it is.
fn plain_path(pattern: &str) -> String {
    let parts = pattern.split_inclusive(HOLE[1]).map(|part| {
        let (known, hole) = part.split_at(part.find(HOLE[0]).unwrap_or(part.len()));
        paths::of_regex(&known.replace("(?<", "(?P<")) + hole
    });
    let is_in_group = |(start, _): (usize, &str)| {
        pattern[..start].matches('(').count() > pattern[..start].matches(')').count()
    };
    match pattern.match_indices(HOLE[0]).any(is_in_group) {
        true => paths::of_regex(pattern),
        false => parts.collect(),
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Takes `register_rest_route(namespace, route, endpoints)`.
    pub(super) fn rest_route(&mut self, kind: RouterKind<'g>, step: &Step, call: &Invocation<'g>) {
        let [namespace, route, listed, ..] = &call.args[..] else {
            return;
        };
        let namespace = self.with_defined(namespace);
        let route = self.with_defined(route);
        let start = paths::join(&PartialText::new(&step.prefix), &namespace, Join::Slash);
        let path = paths::join(&start, &route.derive(&plain_path(&route.text)), Join::Slash);
        let mut endpoints = match &listed.val {
            Val::List(items) | Val::Map(items) => items.to_vec(),
            _ => Vec::new(),
        };
        endpoints.retain(|item| item.key.is_none());
        if listed.val.entry("callback").is_some() || endpoints.is_empty() {
            endpoints = vec![listed.clone()];
        }
        for endpoint in endpoints {
            let callback = endpoint.val.entry("callback");
            let handler = match callback.and_then(|callback| self.php_callable(callback)) {
                Some(Callable::Function(function)) => Handler::Function(function),
                Some(Callable::Method(class, method)) => Handler::Class(class, Some(method)),
                Some(Callable::Library) | None => Handler::Unknown,
            };
            let is_known = matches!(endpoint.val, Val::Map(_));
            let check = match endpoint.val.entry("permission_callback") {
                Some(check) => Some(self.permission_callback(check)),
                None if is_known => None,
                None => Some(Guard {
                    runs: GuardCode::Stated(GuardKind::Unknown, Vec::new()),
                    ..guard(&endpoint)
                }),
            };
            let id = self.add_top_branch(kind, call.site, true);
            let branch = self.branch(id);
            branch.paths = vec![path.clone()];
            branch.methods = if is_known {
                methods(&endpoint.val)
            } else {
                Vec::new()
            };
            branch.guards.extend(check);
            branch.handler = Some(handler);
        }
    }

    /// Puts each callback of the authentication filter on all routes. Its kind is unknown, since it
    /// may tell routes apart by globals, or refuse only wrong credentials.
    pub(in crate::wiring::routes) fn apply_rest_filters(&mut self, routes: &mut [Route]) {
        let mut kinds = self.world.rules.routers.iter();
        let Some(kind) = kinds.find(|kind| kind.router.dialect == Some(Dialect::WordPress)) else {
            return;
        };
        let units = self.host.programs.units(kind.framework);
        for unit in units.filter(|unit| unit.body.text().contains(AUTHENTICATION_FILTER)) {
            for call in unit.body.root().walk() {
                let callee = call.get(Role::Callee).map_or("", Node::text);
                let filter = call
                    .get(Role::Arg)
                    .filter(|_| callee.ends_with("add_filter"));
                if filter.and_then(|name| unit.string(name)).as_deref()
                    != Some(AUTHENTICATION_FILTER)
                {
                    continue;
                }
                let guard = stated(
                    GuardKind::Unknown,
                    AUTHENTICATION_FILTER,
                    unit.site(call.id()),
                );
                for route in routes.iter_mut() {
                    if route.framework == kind.framework.pack.name {
                        // It comes last, since no `permission_callback` lifts it.
                        route.guards.push(guard.clone());
                    }
                }
            }
        }
    }

    fn permission_callback(&mut self, check: &Item<'g>) -> Guard {
        let world = self.world;
        let mut shown = guard(check);
        let function = match self.php_callable(check) {
            Some(Callable::Function(function)) => Some(function),
            Some(Callable::Method(class, name)) => {
                shown = named(&name, check.site);
                self.action(class, Some(&name))
                    .and_then(|method| world.site(method))
            }
            Some(Callable::Library) => return shown,
            None => None,
        };
        let unknown = GuardCode::Stated(GuardKind::Unknown, Vec::new());
        Guard {
            runs: function.map_or(unknown, |function| GuardCode::Predicate(function.key())),
            ..shown
        }
    }

    /// The text of `item`, with the value of each constant in it that `define` declares.
    fn with_defined(&mut self, item: &Item<'g>) -> PartialText {
        let text = item.as_text();
        if text.is_known() {
            return text;
        }
        let world = self.world;
        let defined = self.host.dialects.defined.get_or_insert_with(|| {
            let mut defined = BTreeMap::new();
            let files = world.project.summaries(Family::Php).map(|(id, _)| id);
            for unit in files
                .filter(|id| world.project[*id].is_product())
                .filter_map(|id| world.unit(id))
            {
                for call in unit.body.root().walk() {
                    if call.get(Role::Callee).map(Node::text) == Some("define")
                        && let [name, value] = call.all(Role::Arg).collect::<Vec<_>>()[..]
                        && [name, value].iter().all(|arg| arg.kind() == Kind::Str)
                        && let (Some(name), Some(value)) = (unit.string(name), unit.string(value))
                    {
                        defined.insert(name.into_owned(), value.into_owned());
                    }
                }
            }
            defined
        });
        // The constant may have come here through parameters and fields.
        if let Some(value) = item.val.name().and_then(|name| defined.get(name)) {
            return PartialText::new(value);
        }
        let parts = text.text.split_inclusive(HOLE[1]).map(|part| {
            let (known, hole) = part.split_at(part.find(HOLE[0]).unwrap_or(part.len()));
            let value = defined.get(hole.trim_matches(HOLE));
            format!("{known}{}", value.map_or(hole, String::as_str))
        });
        text.derive(&parts.collect::<String>())
    }

    /// Runs the methods that register routes on an instance of each class that has them, since the
    /// paths are in its fields.
    pub fn run_rest_controllers(&mut self) {
        let world = self.world;
        let mut kinds = world.rules.routers.iter().copied();
        let Some(kind) = kinds.find(|kind| kind.router.dialect == Some(Dialect::WordPress)) else {
            return;
        };
        for class in self.product_classes(kind) {
            let Some(site) = world.site(class) else {
                continue;
            };
            let is_abstract = class
                .get(world.project)
                .signature
                .of(site.unit.body.text())
                .contains("abstract ");
            let methods = self.registering_methods(kind, class);
            if is_abstract || methods.is_empty() {
                continue;
            }
            self.fuelled(site.unit, |this| {
                let instance = this.instance(class);
                for method in methods {
                    if let Val::Function(function) = this.symbol(method) {
                        let bound = Closure {
                            this: Some(instance.clone().into()),
                            ..function
                        };
                        this.invoke(&bound, None);
                    }
                }
            });
        }
    }

    /// The methods of `class`, inherited ones too, that take nothing and register routes.
    fn registering_methods(&mut self, kind: RouterKind<'g>, class: Symbol) -> Vec<Symbol> {
        let world = self.world;
        let is_registration = |node: Node| {
            let callee = node
                .get(Role::Callee)
                .map_or("", Node::text)
                .trim_start_matches('\\');
            kind.router.steps.iter().any(|step| step.new.has(callee))
        };
        let mut methods = Vec::new();
        for own in self.own_lineage(class) {
            if !self.host.relevant_lines.contains_key(&own.file) {
                continue;
            }
            let members = world
                .summary(own.file)
                .into_iter()
                .flat_map(|summary| summary.members(own.decl));
            for (decl, member) in members.filter(|(_, member)| member.kind == DeclKind::Function) {
                let method = Symbol { decl, ..own };
                if let Some(site) = world.site(method)
                    && site.node.get(Role::Param).is_none()
                    && site.node.walk().any(is_registration)
                    && self.action(class, Some(&member.name)) == Some(method)
                {
                    methods.push(method);
                }
            }
        }
        methods
    }
}
