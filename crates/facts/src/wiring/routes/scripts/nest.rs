//! The paths that NestJS puts before those of a controller: a version, and its module's.

use coderec_packs::{Dialect, Join, Names};
use coderec_semantic::Symbol;
use coderec_semantic::value::{Invocation, Item, PartialText, Site, Val};
use coderec_syntax::{Kind, Role};
use rustc_hash::FxHashMap;

use super::super::builder::RouteBuilder;
use super::super::path_sets::PathSet;
use super::super::paths;
use super::callee_name;

const MODULE: &str = "@nestjs/common.Module";
const CONTROLLER: &str = "@nestjs/common.Controller";
const VERSION: &str = "@nestjs/common.Version";
const NEUTRAL: &str = "@nestjs/common.VERSION_NEUTRAL";
const MODULE_ROUTERS: [&str; 2] = [
    "@nestjs/core.RouterModule.register",
    "nest-router.RouterModule.forRoutes",
];
const CONFIG_SERVICE: &str = "@nestjs/config.ConfigService";
const CONFIG_ROOT: &str = "@nestjs/config.ConfigModule.forRoot";
/// No application nests the paths of its modules deeper.
const MAX_NESTING: u8 = 8;

#[derive(Default)]
pub(super) struct Nest<'g> {
    /// How each application that has versions in its paths writes them.
    versioning: FxHashMap<usize, Versioning<'g>>,
    /// The calls of `forRoutes` since this was last emptied, each with whether a test is around it.
    pub consumers: Vec<(Invocation<'g>, bool)>,
    /// What the factories of settings give, each with its file. It is filled on first use.
    settings: Option<Vec<Item<'g>>>,
}

#[derive(Clone)]
struct Versioning<'g> {
    prefix: PartialText,
    default: Option<Item<'g>>,
}

/// The route that an annotation makes of a controller's method.
#[derive(Clone, Copy)]
pub(super) struct Action<'g> {
    pub application: usize,
    pub branch: usize,
    pub controller: Symbol,
    pub method: Site<'g>,
}

impl<'g> RouteBuilder<'_, 'g> {
    /// A call on the application `id`.
    pub(super) fn nest_call(&mut self, id: usize, call: &Invocation<'g>) -> Option<Val<'g>> {
        let first = call.args.first();
        let option = |key| first.and_then(|options| options.val.entry(key));
        match call.method {
            // A class stands for the instance that the container has of it.
            "get" | "resolve" => {
                let class = first?;
                // It may have type arguments, as `ConfigService<Settings>` has.
                let generic = class
                    .site
                    .node
                    .walk()
                    .find(|node| node.kind() == Kind::Name);
                match generic {
                    Some(name) if class.site.node.text().ends_with('>') => {
                        let at = self.beside(class.site);
                        Some(self.eval(name, at))
                    }
                    _ => Some(class.val.clone()),
                }
            }
            "enableVersioning" => {
                let kind = option("type").and_then(|kind| kind.val.name());
                if kind.is_none_or(|kind| Names::last(kind) == "URI") {
                    let prefix = match option("prefix") {
                        Some(prefix) if prefix.val.as_bool().is_some() => PartialText::default(),
                        Some(prefix) => prefix.as_text(),
                        None => PartialText::new("v"),
                    };
                    let default = option("defaultVersion").cloned();
                    let versioning = Versioning { prefix, default };
                    self.host.scripts.nest.versioning.insert(id, versioning);
                }
                None
            }
            _ => None,
        }
    }

    /// The text that `config.get("app.prefix")` reads from the factories of `@nestjs/config`.
    pub(super) fn configured_value(&mut self, call: &Invocation<'g>) -> Option<Val<'g>> {
        let is_read = matches!(call.method, "get" | "getOrThrow")
            && call.receiver.as_ref()?.val.name() == Some(CONFIG_SERVICE);
        let key = call.args.first()?.val.known().filter(|_| is_read)?;
        if self.host.scripts.nest.settings.is_none() {
            // A factory may read a setting itself.
            self.host.scripts.nest.settings = Some(Vec::new());
            self.host.scripts.nest.settings = Some(self.loaded_settings());
        }
        let mut tables = self.host.scripts.nest.settings.iter().flatten();
        tables.find_map(|table| {
            let mut names = key.split('.');
            let found = names.try_fold(table, |table, name| table.val.entry(name))?;
            let is_near = self
                .world
                .is_same_package(&table.site.unit.path, &call.site.unit.path);
            (is_near && matches!(found.val, Val::Text(_))).then(|| found.val.clone())
        })
    }

    fn loaded_settings(&mut self) -> Vec<Item<'g>> {
        let mut tables = Vec::new();
        for root in self.library_calls(CONFIG_ROOT) {
            let load = root
                .args
                .first()
                .and_then(|options| options.val.entry("load"));
            for factory in load.into_iter().flat_map(Item::each) {
                // `registerAs("app", factory)` puts the table under a name.
                let (name, function) = match factory.val.as_opaque().map(|made| made.arguments()) {
                    Some([name, function]) => (name.val.known(), function),
                    _ => (None, factory),
                };
                let Val::Function(function) = &function.val else {
                    continue;
                };
                let unit = function.site.unit;
                let mut table = self.apart(unit, |evaluator| evaluator.invoke(function, None));
                if let Some(name) = name {
                    let entry = Item {
                        key: Some(name.into()),
                        ..Item::new(table, root.site)
                    };
                    table = Val::Map([entry].into());
                }
                tables.push(Item::new(table, root.site));
            }
        }
        tables
    }

    /// The product's calls of the static method `name`, which is a package, a class and a method.
    fn library_calls(&mut self, name: &str) -> Vec<Invocation<'g>> {
        let parts: Vec<&str> = name.split('.').collect();
        let [package, class, method] = parts[..] else {
            return Vec::new();
        };
        let mut calls = Vec::new();
        for unit in self.importers(|import| {
            import.source == package && import.items.iter().any(|item| item.name == class)
        }) {
            let nodes = unit.body.root().walk();
            for node in
                nodes.filter(|node| node.kind() == Kind::Call && callee_name(*node) == method)
            {
                let at = self.beside(unit.site(node.id()));
                let callee = node.get(Role::Callee).unwrap_or(node);
                self.apart(unit, |evaluator| {
                    if evaluator.eval(callee, at).name() == Some(name) {
                        calls.push(evaluator.parts(node, at).1);
                    }
                });
            }
        }
        calls
    }

    pub(super) fn apply_nest_modules(&mut self) {
        if self.pack_of(Dialect::Nest).is_none() {
            return;
        }
        let actions = self.nest_actions();
        let mut prefixes = FxHashMap::default();
        for call in MODULE_ROUTERS.map(|name| self.library_calls(name)).concat() {
            for route in call.args.iter().flat_map(Item::each) {
                self.note_module_path(route, &PartialText::default(), MAX_NESTING, &mut prefixes);
            }
        }
        for action in &actions {
            let guards = self.parameter_guards(action.method);
            self.branch(action.branch).wrappers = guards;
            if let Some(prefix) = prefixes.get(&action.controller) {
                for path in &mut self.branch(action.branch).paths {
                    *path = paths::join(prefix, path, Join::Slash);
                }
            }
        }
        let versions: Vec<_> = actions.iter().map(|action| self.versions(action)).collect();
        // The paths of middleware are compared with those that have no version yet.
        self.apply_module_guards(&actions, &versions);
        let mut done = rustc_hash::FxHashSet::default();
        for (action, versions) in actions.iter().zip(versions) {
            if !versions.is_empty() && done.insert(action.branch) {
                self.add_versions(action, &versions);
            }
        }
    }

    fn nest_actions(&self) -> Vec<Action<'g>> {
        let mut actions = Vec::new();
        for (application, root) in self.host.live() {
            if root.kind.router.dialect != Some(Dialect::Nest) {
                continue;
            }
            for &branch in &root.children {
                let route = &self.host.branches[branch];
                if let (Some(controller), Some(super::super::tree::Handler::Function(method))) =
                    (route.controller, &route.handler)
                {
                    actions.push(Action {
                        application,
                        branch,
                        controller,
                        method: *method,
                    });
                }
            }
        }
        actions
    }

    /// Gives the controllers of the module in `route` their path, and those of its children.
    fn note_module_path(
        &mut self,
        route: &Item<'g>,
        above: &PartialText,
        depth: u8,
        prefixes: &mut FxHashMap<Symbol, PartialText>,
    ) {
        let own = route
            .val
            .entry("path")
            .map(Item::as_text)
            .unwrap_or_default();
        let path = paths::join(
            above,
            &own.derive(&paths::normal(&own.text, true)),
            Join::Slash,
        );
        let module = route.val.entry("module").unwrap_or(route).val.as_type();
        if let Some(site) = module.and_then(|module| self.world.site(module))
            && let Some(options) = self.decorator_argument(site, MODULE)
            && let Some(controllers) = options.val.entry("controllers")
        {
            let classes = controllers
                .each()
                .iter()
                .filter_map(|item| item.val.as_type());
            prefixes.extend(classes.map(|class| (class, path.clone())));
        }
        for child in route.val.entry("children").into_iter().flat_map(Item::each) {
            if depth > 0 && self.spend() {
                self.note_module_path(child, &path, depth - 1, prefixes);
            }
        }
    }

    /// The first argument of the decorator `name` on the declaration at `site`.
    fn decorator_argument(&mut self, site: Site<'g>, name: &str) -> Option<Item<'g>> {
        let mut decorators = self.decorators(site).into_iter();
        let (_, call) = decorators.find(|(own, _)| own.as_deref() == Some(name))?;
        call.args.first().cloned()
    }

    /// The first segment of each path of an action. It has none if it has no version.
    fn versions(&mut self, action: &Action<'g>) -> Vec<PartialText> {
        let versioning = self.host.scripts.nest.versioning.get(&action.application);
        let Some(Versioning { prefix, default }) = versioning.cloned() else {
            return Vec::new();
        };
        let mut version = self.decorator_argument(action.method, VERSION);
        for class in self.own_lineage(action.controller) {
            if version.is_none()
                && let Some(site) = self.world.site(class)
                && let Some(options) = self.decorator_argument(site, CONTROLLER)
            {
                version = options.val.entry("version").cloned();
            }
        }
        let segment = |version: &Item| match version.val.name() {
            Some(NEUTRAL) => PartialText::default(),
            _ => prefix.join(&version.as_text()),
        };
        let version = version.or(default);
        version.iter().flat_map(Item::each).map(segment).collect()
    }

    /// Whether the paths of an application's middleware get a version that they do not name.
    pub(super) fn has_default_version(&self, application: usize) -> bool {
        let versioning = self.host.scripts.nest.versioning.get(&application);
        versioning.is_some_and(|versioning| versioning.default.is_some())
    }

    fn add_versions(&mut self, action: &Action<'g>, versions: &[PartialText]) {
        for path in std::mem::take(&mut self.branch(action.branch).paths) {
            for version in versions {
                let full = paths::join(version, &path, Join::Slash);
                // A path is spared the global prefix whatever its version.
                let application = self.branch(action.application);
                let spared = application
                    .spared
                    .iter()
                    .find(|(paths, _)| paths.has(&path.text));
                if let Some((_, method)) = spared.cloned() {
                    let exact = PathSet::pattern(&full, application.kind.router);
                    application.spared.push((exact, method));
                }
                self.branch(action.branch).paths.push(full);
            }
        }
    }
}
