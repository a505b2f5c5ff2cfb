//! What runs before the methods of a service.

use coderec_packs::{CallKind, GuardKind, InterceptorRule, Names};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, Site, UNKNOWN, Unit, Val};
use coderec_syntax::{DeclKind, Kind, Role};

use super::Finder;
use super::services::Served;
use crate::wiring::routes::guards::{guard, method_name, named, written};
use crate::wiring::routes::handled_by::class_of;
use crate::wiring::routes::trace::{
    Traced, annotations, call_of, is_empty_slice, policy_in, result_of,
};
use crate::wiring::routes::{Guard, GuardCode, arguments, closing};

/// Options and chains are followed through this many levels.
const MAX_DEPTH: u8 = 8;

#[derive(Clone)]
pub(super) struct Interceptor {
    guard: Guard,
    only: Option<CallKind>,
}

/// Interceptors that are set up apart from any registration.
pub(super) struct Setup<'g> {
    site: Site<'g>,
    scope: Scope,
    interceptors: Vec<Interceptor>,
}

#[derive(PartialEq)]
enum Scope {
    /// It makes a server.
    Server,
    /// It adds to the server of its package.
    Shared,
    Class(Symbol),
}

pub(super) fn unknown_guard(name: &str, site: Site) -> Guard {
    Guard {
        runs: GuardCode::Stated(GuardKind::Unknown, Vec::new()),
        ..named(name, site)
    }
}

impl From<Guard> for Interceptor {
    fn from(guard: Guard) -> Self {
        Self { guard, only: None }
    }
}

impl Interceptor {
    /// The same, where it is not known to be in effect.
    fn doubted(&self) -> Self {
        let mut doubted = self.clone();
        doubted.guard.runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
        doubted
    }
}

impl<'g> Finder<'g> {
    /// The rule for the call or the annotation `name`, and whether it makes a server.
    fn interceptor_rule(
        &self,
        name: &str,
        names: impl Fn(&InterceptorRule) -> &Names,
    ) -> Option<(&'g InterceptorRule, bool)> {
        let servers = self.rules.server.iter().map(|rule| (rule, true));
        let others = self.rules.interceptor.iter().map(|rule| (rule, false));
        servers
            .chain(others)
            .find(|(rule, _)| names(rule).has(name))
    }

    /// The interceptors that a call which fits `rule` adds.
    fn added_by(
        &mut self,
        rule: &InterceptorRule,
        call: &Invocation<'g>,
        depth: u8,
    ) -> Vec<Interceptor> {
        let mut found = Vec::new();
        if rule.is_guard {
            let guard = named(&arguments::shown(call), call.site);
            let anchor = method_name(call.site).anchor();
            found.push(Interceptor::from(Guard { anchor, ..guard }));
        }
        for item in call.all(&rule.guards) {
            found.extend(self.interceptors_in(item, depth));
        }
        for item in call.all(&rule.options) {
            found.extend(self.in_options(item, depth));
        }
        for interceptor in &mut found {
            interceptor.only = interceptor.only.or(rule.only);
        }
        found
    }

    /// The interceptor that `item` is, or those of the chain that it is.
    fn interceptors_in(&mut self, item: &Item<'g>, depth: u8) -> Vec<Interceptor> {
        if is_empty_slice(item) || matches!(item.val, Val::Null) {
            return Vec::new();
        }
        let result = result_of(&mut self.tracer, &item.val);
        let val = result.as_ref().unwrap_or(&item.val);
        if let (Val::List(items), 1..) = (val, depth) {
            let items = items.iter();
            return items
                .flat_map(|item| self.interceptors_in(item, depth - 1))
                .collect();
        }
        if let (Some(made), 1..) = (val.as_opaque(), depth)
            && let Some((rule, _)) = self.interceptor_rule(&made.name, |rule| &rule.call)
            && let Some(call) = call_of(made)
        {
            return self.added_by(rule, &call, depth - 1);
        }
        let mut found = guard(item);
        if let Some(class) = class_of(&mut self.tracer, val) {
            found.runs = GuardCode::Class(class);
        }
        vec![found.into()]
    }

    /// The interceptors in a server or in one of its options. What is not known may have any.
    fn in_options(&mut self, item: &Item<'g>, depth: u8) -> Vec<Interceptor> {
        let result = result_of(&mut self.tracer, &item.val);
        let val = result.as_ref().unwrap_or(&item.val);
        match val {
            _ if depth == 0 => {}
            _ if is_empty_slice(item) => return Vec::new(),
            Val::Null | Val::Text(_) | Val::Number(_) | Val::Bool(_) => return Vec::new(),
            Val::List(items) => {
                let items = items.iter();
                return items
                    .flat_map(|item| self.in_options(item, depth - 1))
                    .collect();
            }
            Val::Opaque(made) if made.name.contains('.') && !made.name.starts_with(UNKNOWN) => {
                let mut calls: Vec<_> = val.chain().filter_map(Val::as_opaque).collect();
                calls.retain(|made| made.args.is_some());
                let mut found = Vec::new();
                // An option of another library may hold interceptors of its own.
                let mut is_known = self
                    .framework
                    .pack
                    .needs
                    .iter()
                    .any(|package| made.name.starts_with(package));
                for made in calls.iter().rev() {
                    if let Some((rule, _)) = self.interceptor_rule(&made.name, |rule| &rule.call)
                        && let Some(call) = call_of(made)
                    {
                        is_known = true;
                        found.extend(self.added_by(rule, &call, depth - 1));
                    }
                }
                if is_known && !calls.is_empty() {
                    return found;
                }
            }
            _ => {}
        }
        vec![unknown_guard(&written(item.site).name, item.site).into()]
    }

    /// What a call sets up, if it makes a server or adds to one.
    pub fn setup_by_call(&mut self, traced: &Traced<'g>) -> Option<Setup<'g>> {
        let call = &traced.call;
        let name = match (traced.callee.name(), &call.receiver) {
            (Some(name), _) => name.to_owned(),
            (None, Some(_)) => format!("{UNKNOWN}.{}", call.method),
            (None, None) => return None,
        };
        let (rule, is_server) = self.interceptor_rule(&name, |rule| &rule.call)?;
        let mut interceptors = self.added_by(rule, call, MAX_DEPTH);
        let wrapped = call.one(&rule.wraps);
        let scope = match wrapped.map(|item| self.wrapped_class(item)) {
            Some(Some(class)) => Scope::Class(class),
            // The same call may be made on what is no service.
            Some(None) if rule.is_guard => return None,
            Some(None) => {
                interceptors = interceptors.iter().map(Interceptor::doubted).collect();
                Scope::Shared
            }
            None if is_server => Scope::Server,
            None if rule.shared => Scope::Shared,
            None => return None,
        };
        Some(Setup {
            site: call.site,
            scope,
            interceptors,
        })
    }

    /// The class that `item` is, or that the calls which made it were given.
    fn wrapped_class(&mut self, item: &Item<'g>) -> Option<Symbol> {
        if let Some(class) = class_of(&mut self.tracer, &item.val)
            && !self.is_generated(class.file)
        {
            return Some(class);
        }
        for made in item.val.chain().filter_map(Val::as_opaque) {
            let mut given = vec![made.from.clone()];
            given.extend(made.arguments().iter().map(|arg| arg.val.clone()));
            if made
                .site
                .node
                .walk()
                .any(|node| node.role() == Role::TypeArg)
            {
                let at = self.tracer.beside(made.site);
                let (_, call) = self.tracer.parts(made.site.node, at);
                given.extend(call.types.into_iter().map(|argument| argument.val));
            }
            let classes: Vec<_> = given
                .iter()
                .filter_map(|val| class_of(&mut self.tracer, val))
                .collect();
            if let Some(class) = classes
                .into_iter()
                .find(|class| !self.is_generated(class.file))
            {
                return Some(class);
            }
        }
        None
    }

    /// What the annotations and the policies of a file set up.
    pub fn setups_in(&mut self, unit: &'g Unit) -> Vec<Setup<'g>> {
        let mut setups = Vec::new();
        if let Some(site) = policy_in(unit, &self.rules.policies) {
            setups.push(Setup {
                site,
                scope: Scope::Shared,
                interceptors: vec![unknown_guard(site.node.identifier(), site).into()],
            });
        }
        let summary = self.world.summary(unit.id);
        for (id, decl) in summary.into_iter().flat_map(|summary| summary.declared()) {
            let symbol = Symbol {
                file: unit.id,
                decl: id,
            };
            for (name, call) in annotations(&mut self.tracer, unit.site(decl.node)) {
                let Some((rule, is_server)) = self.interceptor_rule(&name, |rule| &rule.annotation)
                else {
                    continue;
                };
                let mut interceptors = self.added_by(rule, &call, MAX_DEPTH);
                if rule.guards.is_empty() && !is_server {
                    let site = unit.site(decl.node);
                    let mut guard = named(&decl.name, call.site);
                    guard.runs = match self.made_by(symbol, site) {
                        Some(class) => GuardCode::Class(class),
                        None => GuardCode::Stated(GuardKind::Unknown, Vec::new()),
                    };
                    interceptors.push(guard.into());
                }
                let scope = if rule.shared {
                    Scope::Shared
                } else {
                    Scope::Class(symbol)
                };
                if is_server {
                    self.hosted.push(symbol);
                }
                setups.push(Setup {
                    site: call.site,
                    scope,
                    interceptors,
                });
            }
        }
        setups
    }

    /// The class that `symbol` is, or whose instance it gives.
    fn made_by(&mut self, symbol: Symbol, site: Site<'g>) -> Option<Symbol> {
        if symbol.get(self.world.project).kind != DeclKind::Function {
            return Some(symbol).filter(|_| site.node.kind() == Kind::Class);
        }
        let function = self.tracer.symbol(symbol).as_function()?.clone();
        let made = self.tracer.invoke(&function, None);
        class_of(&mut self.tracer, &made)
    }

    /// The interceptors of a service, the outermost first.
    pub fn interceptors(&mut self, served: &Served<'g>, setups: &[Setup<'g>]) -> Vec<Interceptor> {
        let world = self.world;
        let class = served.class().and_then(|class| world.class_around(class));
        let is_near =
            |setup: &&Setup| world.is_same_package(&setup.site.unit.path, &served.site.unit.path);
        let in_scope = |scope: Scope| setups.iter().filter(move |setup| setup.scope == scope);
        let mut servers: Vec<&Setup> = in_scope(Scope::Server).filter(is_near).collect();
        let is_hosted = class.is_some_and(|class| self.hosted.contains(&class));
        if servers.is_empty() && !is_hosted {
            servers = in_scope(Scope::Server).collect();
        }
        let has_one_server = servers
            .iter()
            .all(|server| server.site.key() == servers[0].site.key());
        let call = served.registration.as_ref().map(|traced| &traced.call);
        let server = call.and_then(|call| call.one(&served.rule.server));
        let is_made = |val: &Val| {
            let mut calls = val.chain().filter_map(Val::as_opaque);
            calls.any(|made| {
                servers
                    .iter()
                    .any(|server| server.site.key() == made.site.key())
            })
        };
        let mut found = Vec::new();
        match server {
            Some(server) if is_made(&server.val) || served.rule.gateway => {
                found = self.in_options(server, MAX_DEPTH);
            }
            _ if served.rule.mounted && !served.rule.options.is_empty() => {}
            _ if is_hosted => {}
            _ if servers.is_empty() => {
                found.push(unknown_guard("its server's interceptors", served.site).into());
            }
            _ if has_one_server => found.clone_from(&servers[0].interceptors),
            _ => {
                let all = servers.iter().flat_map(|server| &server.interceptors);
                found.extend(all.map(Interceptor::doubted));
            }
        }
        if let Some(call) = call {
            for item in call.all(&served.rule.options) {
                found.extend(self.in_options(item, MAX_DEPTH));
            }
        }
        let is_in_force = |setup: &&Setup| {
            let mut paths = servers.iter().map(|server| &server.site.unit.path);
            is_near(setup) || paths.any(|path| world.is_same_package(&setup.site.unit.path, path))
        };
        for shared in in_scope(Scope::Shared).filter(is_in_force) {
            for interceptor in &shared.interceptors {
                found.push(match has_one_server {
                    true => interceptor.clone(),
                    false => interceptor.doubted(),
                });
            }
        }
        for own in class
            .into_iter()
            .flat_map(|class| in_scope(Scope::Class(class)))
        {
            found.extend_from_slice(&own.interceptors);
        }
        found
    }

    /// The guards of one method: the interceptors that run for it, and then its annotations.
    pub fn guards(
        &mut self,
        interceptors: &[Interceptor],
        kind: CallKind,
        handler: Option<Site<'g>>,
    ) -> Vec<Guard> {
        let world = self.world;
        let mut guards: Vec<Guard> = Vec::new();
        for interceptor in interceptors {
            let mut guard = interceptor.guard.clone();
            if let (GuardCode::Class(class), CallKind::Stream) = (&guard.runs, kind) {
                let class = *class;
                let mut names = self.rules.stream_methods.iter();
                let method = names.find_map(|name| self.tracer.declaration(class, name));
                match method {
                    Some(method) => guard.runs = GuardCode::Method { class, method },
                    // It has nothing for streams, or inherits that from the library.
                    None if !self.rules.stream_methods.is_empty() => continue,
                    None => {}
                }
            }
            if interceptor.only.is_none_or(|only| only == kind) && !guards.contains(&guard) {
                let doubt = closing::doubt(world, &guard, &self.rules.closes, &|_| false);
                guards.push(guard);
                guards.extend(doubt);
            }
        }
        if self.rules.guards.is_empty() {
            return guards;
        }
        let class = handler.and_then(|handler| world.class_around(world.around(handler)?));
        let lineage = class.map(|class| self.tracer.own_lineage(class));
        let classes = lineage.into_iter().flatten().rev();
        for site in classes.filter_map(|class| world.site(class)).chain(handler) {
            for (name, call) in annotations(&mut self.tracer, site) {
                if self.rules.guards.has(&name) {
                    guards.push(written(call.site));
                }
            }
        }
        guards
    }
}
