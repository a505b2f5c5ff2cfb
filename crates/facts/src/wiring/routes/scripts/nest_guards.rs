//! The guards that the modules of NestJS declare: providers for a whole application, and the
//! middleware that a consumer is given.

use coderec_packs::{GuardKind, Router};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, PartialText, Site, Val};
use coderec_syntax::{DeclKind, Kind, Role};
use rustc_hash::FxHashSet;

use super::super::builder::RouteBuilder;
use super::super::guards::{CONDITIONAL, written};
use super::super::path_sets::PathSet;
use super::super::{Guard, paths};
use super::composed::class_guard;
use super::nest::Action;
use super::{callee_name, doubted, is_under_test, stated};

/// The tokens of `@nestjs/core` under which a provider runs before every handler, in that order.
const GLOBAL_TOKENS: [&str; 2] = ["APP_GUARD", "APP_INTERCEPTOR"];
const PARAMETER_DECORATOR: &str = "@nestjs/common.createParamDecorator";
/// The keys by which a provider names its class or its instance.
const PROVIDED_BY: [&str; 3] = ["useClass", "useExisting", "useValue"];

/// One `apply(…).exclude(…).forRoutes(…)`.
struct Binding<'g> {
    site: Site<'g>,
    guards: Vec<Guard>,
    targets: Vec<Item<'g>>,
    excluded: Vec<Item<'g>>,
}

/// What is compared with the targets of a [`Binding`].
struct Target<'a> {
    router: &'a Router,
    controller: Symbol,
    path: &'a str,
    methods: &'a [String],
    /// Whether it has a version which a path of middleware may lack.
    has_own_version: bool,
}

impl Target<'_> {
    /// Whether `item` names it, if that is known. A plain text `is_prefix` in `forRoutes`.
    fn is_named_by(&self, item: &Item, is_prefix: bool) -> Option<bool> {
        if let Val::Type(class) = item.val {
            return Some(class == self.controller);
        }
        let written = item.val.entry("path").unwrap_or(item).val.known()?;
        let text = PartialText::new(written);
        let paths = if is_prefix && item.val.known().is_some() && !written.contains('*') {
            PathSet::prefix(&text, self.router)
        } else {
            PathSet::pattern(&text, self.router)
        };
        if !paths.has(self.path) {
            return Some(false);
        }
        let method = item.val.entry("method");
        if let Some(method) = method.and_then(|method| paths::method_in(method.site.node.text())) {
            if self.methods.is_empty() {
                return None;
            }
            if !self.methods.contains(&method) {
                return Some(false);
            }
        }
        let is_sure =
            !self.has_own_version || paths.has("/") || item.val.entry("version").is_some();
        is_sure.then_some(true)
    }

    fn is_among(&self, items: &[Item], is_prefix: bool) -> Option<bool> {
        let answers: Vec<_> = items
            .iter()
            .map(|item| self.is_named_by(item, is_prefix))
            .collect();
        if answers.contains(&Some(true)) {
            return Some(true);
        }
        (!answers.contains(&None)).then_some(false)
    }
}

impl Binding<'_> {
    fn guards_for(&self, target: &Target) -> Vec<Guard> {
        let guards = self.guards.iter().cloned();
        match (
            target.is_among(&self.targets, true),
            target.is_among(&self.excluded, false),
        ) {
            (Some(false), _) | (_, Some(true)) => Vec::new(),
            (Some(true), Some(false)) => guards.collect(),
            _ => guards.map(doubted).collect(),
        }
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    pub(super) fn note_middleware_consumer(&mut self, call: &Invocation<'g>) {
        if call.method == "forRoutes" {
            let is_conditional = self.conditions.iter().any(|way| way.test.is_some());
            let consumers = &mut self.host.scripts.nest.consumers;
            consumers.push((call.clone(), is_conditional));
        }
    }

    /// `versions` has those of each of `actions`.
    pub(super) fn apply_module_guards(
        &mut self,
        actions: &[Action<'g>],
        versions: &[Vec<PartialText>],
    ) {
        let bindings = self.middleware_bindings();
        let provided = self.provided_guards();
        let mut applications: Vec<usize> =
            actions.iter().map(|action| action.application).collect();
        applications.dedup();
        let mut done = FxHashSet::default();
        for &application in &applications {
            let mut own = Vec::new();
            for binding in &bindings {
                if self.is_declared_for(binding.site, application, &applications) {
                    own.push(binding);
                }
            }
            let mut global = Vec::new();
            for (site, guard) in &provided {
                if self.is_declared_for(*site, application, &applications) {
                    global.push(guard.clone());
                }
            }
            self.branch(application).guards.extend(global);

            let has_default = self.has_default_version(application);
            for (action, versions) in actions.iter().zip(versions) {
                if action.application != application || !done.insert(action.branch) {
                    continue;
                }
                let route = self.branch(action.branch);
                let target = Target {
                    router: route.kind.router,
                    controller: action.controller,
                    path: route.paths.first().map_or("", |path| &path.text),
                    methods: &route.methods,
                    has_own_version: !has_default
                        && versions.iter().any(|one| !one.text.is_empty()),
                };
                let guards = own.iter().flat_map(|binding| binding.guards_for(&target));
                let guards: Vec<Guard> = guards.collect();
                route.guards.splice(0..0, guards);
            }
        }
    }

    /// The repository's decorators on the parameters of `method` that may throw, as one that asks
    /// for the current user does.
    pub(super) fn parameter_guards(&mut self, method: Site<'g>) -> Vec<Guard> {
        let mut guards = Vec::new();
        for parameter in method.node.all(Role::Param) {
            for (name, call) in self.decorators(method.with(parameter)) {
                if name.as_deref() == Some(PARAMETER_DECORATOR)
                    && let Some(Val::Function(read)) = call.args.first().map(|first| &first.val)
                    && read.site.node.walk().any(|node| node.kind() == Kind::Throw)
                {
                    guards.push(written(call.site).running(read.site));
                }
            }
        }
        guards
    }

    /// Whether what a module declares at `site` holds for `application`: its own modules lead
    /// there, or those of none of `all` do and it is in the same package.
    fn is_declared_for(&mut self, site: Site<'g>, application: usize, all: &[usize]) -> bool {
        let world = self.world;
        let module = world
            .around(site)
            .and_then(|inner| world.class_around(inner));
        let is_near = self.host.is_near(application, site);
        let (Some(module), Some(_)) = (module, self.branch(application).module) else {
            return is_near;
        };
        let mut has_module =
            |id: usize| self.branch(id).module == Some(module) || self.reaches(id, module);
        has_module(application) || is_near && !all.iter().any(|other| has_module(*other))
    }

    /// The guards and interceptors that modules provide for all handlers, each with its provider.
    pub(in crate::wiring::routes) fn provided_guards(&mut self) -> Vec<(Site<'g>, Guard)> {
        let mut provided = Vec::new();
        for token in GLOBAL_TOKENS {
            for unit in self.importers(|import| {
                import.source.starts_with("@nestjs/core")
                    && import.items.iter().any(|item| item.name == token)
            }) {
                let provides = |pair: coderec_syntax::Node| {
                    pair.name() == Some("provide")
                        && pair
                            .get(Role::Value)
                            .is_some_and(|value| value.text() == token)
                };
                let tables = unit
                    .body
                    .root()
                    .walk()
                    .filter(|node| node.kind() == Kind::Map);
                for table in tables.filter(|table| table.children().any(provides)) {
                    let site = unit.site(table.id());
                    provided.push((site, self.provided_guard(token, site)));
                }
            }
        }
        provided
    }

    fn provided_guard(&mut self, token: &str, provider: Site<'g>) -> Guard {
        let at = self.beside(provider);
        let table = self.eval(provider.node, at);
        let mut guard = match PROVIDED_BY.iter().find_map(|key| table.entry(key)) {
            Some(class) => class_guard(self, class),
            None => stated(token, provider, GuardKind::Unknown, Vec::new()),
        };
        if is_under_test(provider) {
            guard.name += CONDITIONAL;
        }
        guard
    }

    /// Runs the `configure` of each module, and gives what its consumer was told.
    fn middleware_bindings(&mut self) -> Vec<Binding<'g>> {
        let world = self.world;
        self.host.scripts.nest.consumers.clear();
        for unit in self.importers(|import| import.source.starts_with("@nestjs/common")) {
            let declared = world
                .summary(unit.id)
                .into_iter()
                .flat_map(|summary| summary.declared());
            for (decl, method) in declared {
                if method.kind == DeclKind::Function
                    && method.name == "configure"
                    && let Val::Function(configure) = self.symbol(Symbol {
                        file: unit.id,
                        decl,
                    })
                {
                    self.fuelled(unit, |this| _ = this.invoke(&configure, None));
                }
            }
        }

        let mut bindings = Vec::new();
        for (call, is_conditional) in std::mem::take(&mut self.host.scripts.nest.consumers) {
            let mut binding = Binding {
                site: call.site,
                guards: Vec::new(),
                targets: call.args.iter().flat_map(Item::each).cloned().collect(),
                excluded: Vec::new(),
            };
            let chain = call
                .receiver
                .iter()
                .flat_map(|receiver| receiver.val.chain());
            for earlier in chain
                .filter_map(Val::as_opaque)
                .filter(|made| made.args.is_some())
            {
                let args = earlier.arguments().iter().flat_map(Item::each);
                if callee_name(earlier.site.node) == "apply" {
                    binding.guards = args.map(|item| class_guard(self, item)).collect();
                    break;
                }
                binding.excluded.extend(args.cloned());
            }
            if is_conditional {
                for guard in &mut binding.guards {
                    guard.name += CONDITIONAL;
                }
            }
            bindings.push(binding);
        }
        bindings
    }
}
