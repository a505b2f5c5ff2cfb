//! The methods of gRPC and Connect services, and the HTTP paths that a gateway gives them.
//!
//! A service gives endpoints only where code serves it. Its `.proto` file then says which methods
//! it has. Without one, generated code does, or else the signatures of the implementation do.

mod catalog;
mod http;
mod interceptors;
mod services;

use coderec_formats::protobuf::Method;
use coderec_packs::{CallKind, Names, Protocol, RpcRules};
use coderec_semantic::value::{PartialText, Site, Unit};
use coderec_semantic::{Framework, Symbol};
use coderec_source::{Anchor, redact};

use self::catalog::{Catalog, Definition, is_same_name, route_path};
use self::http::{Mount, Procedure};
use self::interceptors::{Setup, unknown_guard};
use self::services::{Implementation, Served};
use super::Route;
use super::guards::method_name;
use super::handled_by::{methods_of, unwrapped};
use super::trace::{self, Tracer, called_name};
use crate::wiring::world::World;

/// A function of more lines does more than to hand a call on.
const MAX_ADAPTER_LINES: u32 = 10;

/// Finds the services of one pack.
struct Finder<'g> {
    world: &'g World<'g>,
    framework: &'g Framework,
    rules: &'g RpcRules,
    catalog: Catalog<'g>,
    tracer: Tracer<'g>,
    /// The classes that a framework serves because of an annotation.
    hosted: Vec<Symbol>,
}

/// Adds the routes of all services to `routes`, among which are those that they are mounted on.
pub(super) fn add_routes<'g>(world: &'g World<'g>, routes: &mut Vec<Route>) {
    let mut frameworks = world.graph.frameworks.iter();
    if frameworks.all(|framework| framework.pack.rpc.service.is_empty()) {
        return;
    }
    let mut catalog = Catalog::of(world.project);
    let mut procedures = Vec::new();
    for framework in &world.graph.frameworks {
        if !framework.pack.rpc.service.is_empty() {
            let rules = &framework.pack.rpc;
            let setups = rules.server.iter().chain(&rules.interceptor);
            let names = setups.flat_map(|rule| [&rule.call, &rule.annotation]);
            let mut finder = Finder {
                world,
                framework,
                rules,
                catalog,
                tracer: trace::tracer(world, names.chain([&rules.guards])),
                hosted: Vec::new(),
            };
            procedures.extend(finder.procedures());
            catalog = finder.catalog;
        }
    }
    http::add_routes(world, &procedures, routes);
}

impl<'g> Finder<'g> {
    fn procedures(&mut self) -> Vec<Procedure> {
        let world = self.world;
        let files = world.project.files().filter(|(id, file)| {
            file.is_core() && self.framework.speaks(file.family()) && !self.is_generated(*id)
        });
        let units: Vec<&Unit> = files.filter_map(|(id, _)| world.unit(id)).collect();
        let mut wanted = Vec::new();
        let mut classes = Vec::new();
        let mut setups = Vec::new();
        for &unit in &units {
            let nodes = unit.body.root().walk();
            let calls =
                nodes.filter(|node| called_name(*node).is_some_and(|name| self.is_wanted(name)));
            wanted.extend(calls.map(|node| Site { unit, node }));
        }
        let traced = trace::calls(&mut self.tracer, &wanted);
        let mut registered = Vec::new();
        for call in &traced {
            registered.extend(self.registered(call));
            setups.extend(self.setup_by_call(call));
            trace::refuel(&mut self.tracer, call.call.site.unit);
        }
        for &unit in &units {
            classes.extend(self.implemented(unit));
            setups.extend(self.setups_in(unit));
            trace::refuel(&mut self.tracer, unit);
        }
        let mut procedures = Vec::new();
        for served in self.merge(registered, &classes) {
            procedures.extend(self.procedures_of(&served, &classes, &setups));
            trace::refuel(&mut self.tracer, served.site.unit);
        }
        procedures
    }

    /// Whether a call of this name may register a service, or set up interceptors.
    fn is_wanted(&self, name: &str) -> bool {
        let mut services = self.rules.service.iter();
        let setups = self.rules.server.iter().chain(&self.rules.interceptor);
        let mut calls = setups.flat_map(|rule| rule.call.iter());
        services.any(|rule| rule.call.services(name).next().is_some())
            || calls.any(|call| Names::last(call) == name)
    }

    /// The functions of an implementation, each with the name of the method that it may answer.
    fn functions(
        &mut self,
        implementation: &Implementation<'g>,
    ) -> Vec<(String, Option<Site<'g>>)> {
        let world = self.world;
        match implementation {
            Implementation::Class(class) => {
                let mut methods = methods_of(&mut self.tracer, *class);
                methods.retain(|method| !self.is_generated(method.file));
                let named = |method: Symbol| {
                    (
                        method.get(world.project).name.to_string(),
                        world.site(method),
                    )
                };
                methods.into_iter().map(named).collect()
            }
            Implementation::Table(entries) => {
                let mut functions = Vec::new();
                for entry in entries.iter() {
                    let key = entry.key.as_deref().unwrap_or_default();
                    functions.push((key.to_owned(), unwrapped(&entry.val).0));
                }
                functions
            }
            Implementation::Method(name, method) => vec![(name.clone(), world.site(*method))],
            Implementation::Library(_) | Implementation::Unknown => Vec::new(),
        }
    }

    /// The methods of a service that nothing defines, as far as its implementation shows them.
    fn apparent_methods(
        &self,
        served: &Served,
        functions: &[(String, Option<Site>)],
    ) -> Vec<Method> {
        let answers = |function: Option<Site>| {
            let symbol = function.and_then(|function| self.world.around(function));
            let (Some(function), Some(symbol)) = (function, symbol) else {
                return false;
            };
            let decl = symbol.get(self.world.project);
            let signature = decl.signature.of(function.unit.body.text());
            let mut patterns = self.rules.signature.iter();
            patterns.any(|pattern| pattern.0.is_match(signature))
        };
        let mut methods: Vec<Method> = Vec::new();
        for (name, function) in functions {
            let name = match name.contains('_') {
                true => heck::ToUpperCamelCase::to_upper_camel_case(name.as_str()),
                false => capitalized(name),
            };
            if name.starts_with(char::is_alphabetic)
                && (served.class().is_none() || answers(*function))
                && methods.iter().all(|known| known.name != name)
            {
                methods.push(Method {
                    name,
                    ..Method::default()
                });
            }
        }
        methods
    }

    fn procedures_of(
        &mut self,
        served: &Served<'g>,
        classes: &[Served<'g>],
        setups: &[Setup<'g>],
    ) -> Vec<Procedure> {
        let world = self.world;
        let functions = self.functions(&served.implementation);
        let definition =
            (self.catalog).definition(&served.service, served.site.unit, &served.qualifier);
        let mut methods = match &definition {
            Some(definition) => definition.service.methods.clone(),
            None => self.apparent_methods(served, &functions),
        };
        if let Implementation::Method(name, _) = &served.implementation {
            methods.retain(|method| is_same_name(&method.name, name));
        }
        let is_known = !functions.is_empty() || served.class().is_some();
        // Nothing shows the methods, but the service is served all the same.
        if methods.is_empty() && served.registration.is_some() && !is_known {
            methods.push(Method {
                name: PartialText::hole("method").text.to_string(),
                ..Method::default()
            });
        }
        let interceptors = self.interceptors(served, setups);
        let mount = served.rule.mounted.then(|| self.mount(served));
        let mut procedures = Vec::new();
        for method in methods {
            let mut route = self.route(served, definition.as_ref(), &method);
            let answering = functions
                .iter()
                .find(|(name, _)| is_same_name(name, &method.name));
            let function = answering.and_then(|(_, function)| *function);
            match (function, &served.implementation) {
                (Some(function), _) => route.handle_with(world, self.worker(function, classes)),
                (None, Implementation::Library(name)) => {
                    route.is_library = true;
                    route.handler_name = redact::clean(name).into_owned();
                }
                (None, _) => route.handler_missing = is_known && answering.is_none(),
            }
            let is_streaming = method.is_streaming
                || definition.as_ref().is_none_or(|found| !found.is_source)
                    && function.is_some_and(|function| self.takes_stream(function));
            let kind = if is_streaming {
                CallKind::Stream
            } else {
                CallKind::Unary
            };
            route.guards = self.guards(&interceptors, kind, function);
            if let (Implementation::Table(entries), Some((key, _))) =
                (&served.implementation, answering)
            {
                let entries = entries.iter().filter(|entry| entry.has_key(key));
                route
                    .guards
                    .extend(entries.flat_map(|entry| unwrapped(&entry.val).1));
            }
            if function.is_none()
                && !route.handler_missing
                && !route.is_library
                && !served.is_proxy()
            {
                route
                    .guards
                    .push(unknown_guard("its implementation", served.site));
            }
            let bindings = served.rule.gateway.then(|| {
                let file = &route.declared.file;
                let file = definition
                    .as_ref()
                    .map_or(file, |found| &world.project[found.file].path);
                let bindings = method.bindings.iter().map(|binding| {
                    let path = redact::clean(&route_path(&binding.path)).into_owned();
                    (
                        binding.method.clone(),
                        path,
                        Anchor::line(file, binding.line),
                    )
                });
                bindings.collect()
            });
            procedures.push(Procedure {
                route,
                bindings,
                is_proxy: served.is_proxy(),
                mount: mount.clone(),
            });
        }
        procedures
    }

    fn mount(&self, served: &Served<'g>) -> Mount {
        let world = self.world;
        let function = world
            .around(served.site)
            .and_then(|symbol| world.site(symbol));
        let function = function.unwrap_or(served.site);
        let call = served.registration.as_ref().map(|traced| &traced.call);
        let router = call.and_then(|call| call.one(&served.rule.server));
        let made = match router {
            Some(router) => router.val.as_opaque().map(|made| made.site),
            None => http::router_taking(function, served.site),
        };
        let starts_server = |name: &str| {
            let mut servers = world
                .rules
                .routers
                .iter()
                .flat_map(|kind| kind.router.servers.iter());
            servers.any(|server| Names::last(server) == name)
        };
        let is_served = function
            .node
            .walk()
            .filter_map(called_name)
            .any(starts_server);
        Mount {
            function: function.anchor(),
            unseen: (!is_served)
                .then(|| unknown_guard("the middleware of its HTTP server", served.site)),
            wrappers: made
                .map(|made| http::wrappers(world, made))
                .unwrap_or_default(),
        }
    }

    fn takes_stream(&self, function: Site) -> bool {
        let mut parameters = function.node.all(coderec_syntax::Role::Param);
        (self.rules.stream.as_ref())
            .is_some_and(|pattern| parameters.any(|parameter| pattern.0.is_match(parameter.text())))
    }

    /// The route of a method, with no handler yet.
    fn route(&self, served: &Served, definition: Option<&Definition>, method: &Method) -> Route {
        let is_library = matches!(served.implementation, Implementation::Library(_));
        let declared = match definition {
            Some(definition) if definition.is_source && !is_library => {
                Anchor::line(&self.world.project[definition.file].path, method.line)
            }
            _ => Anchor::line(&served.site.unit.path, method_name(served.site).line()),
        };
        let service = definition.map_or(&served.service, |found| &found.service.name);
        let name = redact::clean(&format!("{service}/{}", method.name)).into_owned();
        let procedure = definition.map(|found| match found.service.package.as_str() {
            "" => format!("/{name}"),
            package => format!("/{package}.{name}"),
        });
        let conditions = served
            .registration
            .as_ref()
            .map(|traced| &traced.conditions);
        Route {
            protocol: Protocol::Grpc,
            procedure,
            conditions: conditions.cloned().unwrap_or_default(),
            ..Route::new(name, declared, &self.framework.pack.name)
        }
    }

    /// The function that does the work of `function`: its namesake in another implementation, if it
    /// only hands the call on to that.
    fn worker(&self, function: Site<'g>, classes: &[Served<'g>]) -> Site<'g> {
        let world = self.world;
        let lines = function.anchor();
        if lines.end_line - lines.line > MAX_ADAPTER_LINES {
            return function;
        }
        for node in function.node.walk() {
            if called_name(node).is_some_and(|name| Some(name) == function.node.name())
                && let Some(callee) = world.calls.callee(function.unit.id, node.id())
                && let Some(owner) = world.class_around(callee)
                && classes.iter().any(|served| served.class() == Some(owner))
                && let Some(worker) = world.site(callee)
            {
                return worker;
            }
        }
        function
    }
}

fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
