//! What the frameworks of JavaScript do beyond the steps of their packs.

mod adonis;
mod arguments;
mod components;
mod composed;
mod elysia;
mod exceptions;
mod fastify;
mod hapi;
mod loaded;
mod nest;
mod nest_guards;
mod pages;
mod partial_guards;
mod route_modules;
mod spills;

use std::rc::Rc;
use std::sync::LazyLock;

use coderec_packs::{Applies, Dialect, GuardKind, Step};
use coderec_semantic::value::{FunctionId, Invocation, Item, Site, Unit, Val};
use coderec_semantic::{File, Framework, Symbol, Target};
use coderec_source::redact;
use coderec_syntax::{Family, Kind, Node, Role};
use rustc_hash::FxHashMap;

pub(super) use self::composed::{guards_of_maker, listed_guards};
use self::exceptions::Limit;
pub(super) use self::partial_guards::with_own_test;
use super::builder::RouteBuilder;
use super::guards::named;
use super::{Guard, GuardCode, Route};

/// What is gathered while routers are followed, and used once their tree is whole.
#[derive(Default)]
pub(super) struct Scripts<'g> {
    nest: nest::Nest<'g>,
    elysia: elysia::Plugins<'g>,
    /// The members that plugins add to every instance of Fastify or Elysia.
    pub decorations: FxHashMap<Rc<str>, Val<'g>>,
    /// The guards of all routes of an AdonisJS application, each with the router that got it.
    kernel: Vec<(usize, Guard)>,
    /// The guards that count only for some of their routes, by their expressions.
    limits: FxHashMap<FunctionId, Limit>,
}

/// A guard whose kind is stated by the code at `site`.
fn stated(name: &str, site: Site, kind: GuardKind, requires: Vec<String>) -> Guard {
    Guard {
        runs: GuardCode::Stated(kind, requires),
        ..named(name, site)
    }
}

/// The same guard, where it is not known whether it counts.
pub(super) fn doubted(guard: Guard) -> Guard {
    Guard {
        runs: GuardCode::Stated(GuardKind::Unknown, Vec::new()),
        ..guard
    }
}

/// Whether `site` stands under a test within its own function.
fn is_under_test(site: Site) -> bool {
    let around = site.path_from_root().into_iter().rev().skip(1);
    around
        .map(|outer| outer.node.kind())
        .take_while(|kind| !matches!(kind, Kind::Function | Kind::Lambda))
        .any(|kind| matches!(kind, Kind::If | Kind::Binary | Kind::Case))
}

/// The last name of what `call` calls.
fn callee_name(call: Node<'_>) -> &str {
    match call.get(Role::Callee) {
        Some(callee) if callee.kind() == Kind::Name => callee.identifier(),
        callee => callee.and_then(Node::name).unwrap_or_default(),
    }
}

fn is_product_script(file: &File) -> bool {
    file.is_product() && !file.is_sample() && file.family() == Some(Family::Script)
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The value of `call`, if a framework of JavaScript gives it a meaning that no step has.
    pub(in crate::wiring::routes) fn script_call(
        &mut self,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        if call.site.unit.family != Family::Script {
            return None;
        }
        let Some((kind, id)) = call.receiver.as_ref()?.val.as_router() else {
            self.note_exceptions(call);
            self.run_loading_loop(call);
            self.note_middleware_consumer(call);
            return self.configured_value(call);
        };
        let args = self.router_arguments(call, id);
        let call = &call.with_args(args);
        let val = match kind.router.dialect {
            Some(Dialect::Adonis) => self.adonis_call(kind, id, call),
            Some(Dialect::Elysia) => self.elysia_call(kind, id, call),
            Some(Dialect::Fastify) => self.fastify_call(id, call),
            Some(Dialect::Hapi) => self.hapi_call(kind, id, call),
            Some(Dialect::Nest) => self.nest_call(id, call),
            _ => None,
        };
        val.or_else(|| self.route_call(call))
    }

    /// The value of a call of the library's function `name`, if a router's pack gives it one.
    pub(in crate::wiring::routes) fn script_library_call(
        &mut self,
        name: &str,
        call: &Invocation<'g>,
    ) -> Option<Val<'g>> {
        if call.site.unit.family != Family::Script {
            return None;
        }
        let first = call.args.first()?;
        for &kind in &self.world.rules.routers {
            if kind.router.identities.has(name) {
                return Some(first.val.clone());
            }
            if kind.router.composers.has(name) && kind.router.controllers.is_empty() {
                return Some(self.composed_middleware(kind, call));
            }
        }
        self.injected_instance(call)
    }

    /// The functions of a table that is exported as one handler, as SvelteKit's `actions` is. Each
    /// decides for itself who may use it. A table of one function gives none.
    pub(in crate::wiring::routes) fn named_actions(
        &mut self,
        export: Option<Symbol>,
    ) -> Vec<(String, Site<'g>)> {
        let table = export.map(|export| self.symbol(export)).unwrap_or_default();
        if table.entries().len() < 2 {
            return Vec::new();
        }
        let mut actions = Vec::new();
        for entry in table.entries() {
            let name = redact::clean(entry.key.as_deref().unwrap_or_default());
            let function = entry.val.as_function();
            actions.push((
                name.into_owned(),
                function.map_or(entry.site, |function| function.site),
            ));
        }
        actions
    }

    /// Completes the tree of routers, before it is flattened.
    pub(in crate::wiring::routes) fn complete_script_routers(&mut self) {
        self.run_loaded_modules();
        self.register_manifests();
        self.apply_kernels();
        self.apply_nest_modules();
        self.spill_guards();
        self.settle_unused_mounts();
    }

    /// Takes from `routes` the guards that do not count for them, and adds the browser's pages.
    pub(in crate::wiring::routes) fn complete_script_routes(&mut self, routes: &mut Vec<Route>) {
        for route in routes.iter_mut() {
            self.resolve_late_decorations(route);
            self.drop_repeated_guards(route);
            self.apply_limits(route);
            self.mark_route_readers(route);
        }
        routes.extend(self.browser_pages());
    }

    /// Adds `guards` to those routes of the router `id` that `applies` says.
    fn guard_routes(
        &mut self,
        id: usize,
        applies: Applies,
        call: &Invocation<'g>,
        guards: Vec<Guard>,
    ) {
        static FOR_ANY_PATH: LazyLock<Step> = LazyLock::new(Step::default);
        self.add_guards(id, applies, &FOR_ANY_PATH, call, guards, None);
    }

    /// The product's scripts that import a module for which `is_wanted` holds.
    fn importers(&self, is_wanted: impl Fn(&coderec_syntax::Import) -> bool) -> Vec<&'g Unit> {
        let world = self.world;
        let imports = |file: &File| {
            let summary = file.summary();
            summary.is_some_and(|summary| summary.imports.iter().any(&is_wanted))
        };
        let files = world.project.files();
        files
            .filter(|(_, file)| is_product_script(file) && imports(file))
            .filter_map(|(id, _)| world.unit(id))
            .collect()
    }

    /// Whether the manifest nearest to `dir` requires `package`, with the major version that it names.
    pub(in crate::wiring::routes) fn required_major(
        &self,
        dir: &str,
        package: &str,
    ) -> Option<Option<u32>> {
        let packages = &self.world.graph.packages.all;
        let specifier = coderec_source::path::ancestors(dir).find_map(|dir| {
            let mut manifests = packages.iter().filter(|manifest| manifest.dir == dir);
            manifests.find_map(|manifest| {
                let mut tables = ["dependencies", "devDependencies"].into_iter();
                tables.find_map(|table| manifest.data[table][package].text())
            })
        })?;
        let major = specifier
            .trim_start_matches(['^', '~', '>', '=', 'v'])
            .split('.')
            .next();
        Some(major.and_then(|major| major.parse().ok()))
    }

    /// The pack that applies and has a router of this dialect.
    fn pack_of(&self, dialect: Dialect) -> Option<&'g Framework> {
        let mut kinds = self.world.rules.routers.iter();
        let kind = kinds.find(|kind| kind.router.dialect == Some(dialect))?;
        Some(kind.framework)
    }

    /// The entry of a table, the export of a module or the field of an object, if it has one.
    fn property(&mut self, owner: &Item<'g>, name: &str) -> Option<Item<'g>> {
        match &owner.val {
            Val::Map(_) => owner.val.entry(name).cloned(),
            Val::Module(Target::File(_)) | Val::Object(_) => {
                let val = self.member(owner.val.clone(), name, owner.site, true);
                (!val.is_unknown()).then(|| Item::new(val, owner.site))
            }
            _ => None,
        }
    }

    /// `item`, or its default export if it is a module that has one.
    fn exported(&mut self, item: &Item<'g>) -> Item<'g> {
        Item {
            val: self.default_export(item.val.clone(), item.site),
            ..item.clone()
        }
    }
}
