//! Routes that annotations declare, on a controller and its methods or on a function alone.

use std::rc::Rc;

use coderec_packs::{Dialect, Step};
use coderec_semantic::value::{PartialText, RouterKind, Site, Unit};
use coderec_semantic::{FileId, Symbol};
use coderec_syntax::{DeclKind, Flags, Node, Role};
use rustc_hash::FxHashSet;

use super::arguments::{methods, written_paths};
use super::blocks::is_jvm_or_dotnet;
use super::builder::RouteBuilder;
use super::class_guards::GuardQuery;
use super::composed::is_one_of;
use super::guards::{MAX_NAME, guards_of};
use super::openapi::{self, Operation};
use super::transformers::Transformer;
use super::tree::Handler;
use super::{Guard, aspnet, paths};
use crate::wiring::rules::Rule;

/// What one annotation says.
pub(super) struct Mapping<'g> {
    pub kind: RouterKind<'g>,
    pub site: Site<'g>,
    pub paths: Vec<PartialText>,
    pub methods: Vec<String>,
    pub guards: Vec<Guard>,
    pub step: Option<&'g Step>,
}

impl<'g> Mapping<'g> {
    /// One that says nothing of the method at `site`.
    pub fn bare(kind: RouterKind<'g>, site: Site<'g>) -> Self {
        Self {
            kind,
            site: site.with(site.node.get(Role::Name).unwrap_or(site.node)),
            paths: Vec::new(),
            methods: Vec::new(),
            guards: Vec::new(),
            step: None,
        }
    }
}

/// What holds for all the actions of a class.
#[derive(Clone)]
pub(super) struct Controller<'g> {
    pub kind: RouterKind<'g>,
    pub class: Symbol,
    pub site: Site<'g>,
    /// Whether a base or an annotation says that it is a controller, and not only its methods do.
    pub is_declared: bool,
    /// Whether its package changes the paths that annotations give.
    pub is_rewritten: bool,
    pub area: Option<PartialText>,
    pub transformer: Option<Transformer>,
    pub prefixes: Vec<PartialText>,
    pub methods: Vec<String>,
    pub roots: Vec<usize>,
    pub conditions: Vec<String>,
    /// The resources whose locators lead to it, and their guards.
    pub locating: Vec<Symbol>,
    pub guards: Vec<Guard>,
    /// What an interface that the build generates says of its methods.
    pub operations: Rc<[Operation]>,
}

/// The routes of one method, before they are put together.
pub(super) struct Action<'g> {
    pub mappings: Vec<Mapping<'g>>,
    pub prefixes: Vec<PartialText>,
    /// The branches that they go below.
    pub roots: Vec<usize>,
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn mappings(&mut self, site: Site<'g>) -> Vec<Mapping<'g>> {
        let world = self.world;
        let mut mappings = Vec::new();
        let programs = self.host.programs.clone();
        for (name, call) in self.library_annotations(site) {
            for rule in world.rules.at(site.unit.family, &name) {
                if let Rule::Annotation(kind, step) = rule {
                    if !step.contract.is_empty() {
                        mappings.extend(self.contract_mappings(kind, step, &call));
                        continue;
                    }
                    let filled = |path| programs.fill(kind.framework, path, &site.unit.path);
                    mappings.push(Mapping {
                        kind,
                        site: call.site,
                        paths: written_paths(step, &call).iter().map(filled).collect(),
                        methods: methods(step, &call),
                        guards: guards_of(step, &call),
                        step: Some(step),
                    });
                }
            }
        }
        mappings
    }

    /// The branch of a function that is a route by its annotations alone, and has yet to be
    /// mounted.
    pub fn annotated_function(&mut self, site: Site<'g>) -> Option<usize> {
        site.node.get(Role::Decorator)?;
        if let Some(known) = self.host.annotated.get(&site.key()) {
            return *known;
        }
        let mut mappings = self.mappings(site);
        mappings.retain(|mapping| mapping.kind.router.controllers.is_empty());
        // Its routes are the same whoever mounts it, and under whatever condition.
        let branch = self.apart(site.unit, |evaluator| {
            let mut builder = RouteBuilder::of(evaluator);
            let parent = builder.add_branch(mappings.first()?.kind, site, None);
            for mapping in mappings {
                let id = builder.add_branch(mapping.kind, mapping.site, Some(parent));
                let router = mapping.kind.router;
                let normal =
                    |path: &PartialText| path.derive(&paths::of_router(&path.text, router));
                let route = builder.branch(id);
                route.paths = mapping.paths.iter().map(normal).collect();
                route.methods = mapping.methods;
                route.guards = mapping.guards;
                route.step = mapping.step;
                route.handler = Some(Handler::Function(site));
            }
            Some(parent)
        });
        self.host.annotated.insert(site.key(), branch);
        branch
    }

    pub fn annotated_routes(&mut self, unit: &'g Unit) {
        let file = unit.id;
        let Some(summary) = self.world.summary(file) else {
            return;
        };
        for (id, decl) in summary.declared() {
            let site = unit.site(decl.node);
            match decl.kind {
                DeclKind::Function if !decl.flags.contains(Flags::TEST) => {
                    self.annotated_function(site);
                }
                DeclKind::Class if !decl.signature.of(unit.body.text()).contains("abstract ") => {
                    self.unmounted_class(Symbol { file, decl: id }, site);
                    if let Some(controller) = self.controller(Symbol { file, decl: id }, site, None)
                    {
                        self.add_actions(&controller);
                    }
                }
                _ => {}
            }
        }
    }

    /// Adds to `files` those that use a type which makes its heirs or its users controllers.
    pub fn add_files_of_heirs(&mut self, files: &mut Vec<FileId>) {
        let world = self.world;
        let mut seen: FxHashSet<FileId> = files.iter().copied().collect();
        let mut next = 0;
        while let Some(&file) = files.get(next) {
            next += 1;
            let Some(unit) = world
                .unit(file)
                .filter(|unit| is_jvm_or_dotnet(unit.family))
            else {
                continue;
            };
            for (decl, declared) in world
                .summary(file)
                .into_iter()
                .flat_map(|all| all.declared())
            {
                let class = Symbol { file, decl };
                let site = unit.site(declared.node);
                if declared.kind.is_type() && self.declared_kind(class, site).is_some() {
                    let parts = self
                        .declarations_of(class)
                        .into_iter()
                        .map(|part| part.file);
                    let users = world.graph.imports.references_to(class).iter();
                    let related = parts.chain(users.map(|user| user.file));
                    files.extend(
                        related.filter(|id| world.project[*id].is_core() && seen.insert(*id)),
                    );
                }
            }
        }
    }

    /// The kind of router that a base or an annotation makes a class a controller of. In Java, Kotlin
    /// and C# the annotation may be inherited.
    fn declared_kind(&mut self, class: Symbol, site: Site<'g>) -> Option<RouterKind<'g>> {
        let world = self.world;
        let family = site.unit.family;
        let kind_named = |name: &Rc<str>| {
            world.rules.at(family, name).find_map(|rule| match rule {
                Rule::Controller(kind) => Some(kind),
                _ => None,
            })
        };
        let by_base = self.external_lineage(class).iter().find_map(kind_named);
        let mut declarations = vec![class];
        if is_jvm_or_dotnet(family) {
            declarations = self.declarations_of(class);
        }
        for own in declarations.into_iter().filter_map(|own| world.site(own)) {
            let annotations = self.library_annotations(own).into_iter();
            let names: Vec<Rc<str>> = annotations.map(|(name, _)| name).collect();
            if let Some(kind) = by_base.or_else(|| names.iter().find_map(kind_named)) {
                let is_excluded = |name: &Rc<str>| is_one_of(&kind.router.non_controllers, name);
                return (!names.iter().any(is_excluded)).then_some(kind);
            }
        }
        None
    }

    /// `known` is its kind, where something other than the class says that it is a controller.
    pub fn controller(
        &mut self,
        class: Symbol,
        site: Site<'g>,
        known: Option<RouterKind<'g>>,
    ) -> Option<Controller<'g>> {
        let world = self.world;
        let declared = known.or_else(|| self.declared_kind(class, site));
        // In ASP.NET a base from any library may make a class a controller, and its attributes show
        // that it is one.
        let kind = declared.or_else(|| {
            let members = site.node.all(Role::Body).flat_map(Node::children);
            let mappings = members.flat_map(|member| self.mappings(site.with(member)));
            let mut kinds = mappings.map(|mapping| mapping.kind);
            kinds.find(|kind| kind.router.dialect == Some(Dialect::AspNet))
        })?;
        let is_asp_net = kind.router.dialect == Some(Dialect::AspNet);
        let annotations = self.annotations(site);
        // Only a class with its type arguments filled in can be made.
        if is_asp_net && site.node.get(Role::TypeParam).is_some()
            || annotations
                .iter()
                .any(|own| own.is(&kind.router.non_controllers))
        {
            return None;
        }
        let conditional = annotations
            .iter()
            .filter(|own| own.is(&kind.router.conditional));
        let conditions = conditional
            .map(|own| own.call.site.brief(MAX_NAME))
            .collect();
        let lineage = self.declarations_of(class).into_iter();
        let sites: Vec<Site> = lineage.filter_map(|own| world.site(own)).collect();
        let area = self.token(kind, "area", &sites);
        let nearest = sites
            .iter()
            .map(|own| self.mappings(*own))
            .find(|found| !found.is_empty());
        let nearest = nearest.unwrap_or_default();
        let programs = &self.host.programs;
        let is_rewritten = self.host.rewrites.iter().any(|(file, pack)| {
            *pack == kind.framework.pack.name
                && programs.runs_with(programs.home(&site.unit.path), &world.project[*file].path)
        });
        Some(Controller {
            kind,
            class,
            site,
            is_declared: declared.is_some(),
            is_rewritten,
            area,
            transformer: is_asp_net.then(|| self.transformer(site)).flatten(),
            conditions,
            locating: Vec::new(),
            guards: Vec::new(),
            operations: [].into(),
            prefixes: nearest
                .iter()
                .flat_map(|mapping| mapping.paths.clone())
                .collect(),
            methods: nearest
                .iter()
                .flat_map(|mapping| mapping.methods.clone())
                .collect(),
            roots: self.applications(kind, class, site),
        })
    }

    /// Adds the routes of a controller's methods, and of those that it inherits and does not hide.
    pub fn add_actions(&mut self, controller: &Controller<'g>) {
        let world = self.world;
        let mut routed = Vec::new();
        for owner in self.own_lineage(controller.class) {
            let summary = world.summary(owner.file);
            for (id, decl) in summary
                .into_iter()
                .flat_map(|summary| summary.members(owner.decl))
            {
                let is_constructor = decl.name == owner.get(world.project).name;
                let is_hidden = owner != controller.class && routed.contains(&&decl.name);
                if decl.kind == DeclKind::Function
                    && !is_constructor
                    && !is_hidden
                    && self.add_action(controller, owner, Symbol { decl: id, ..owner })
                {
                    routed.push(&decl.name);
                }
            }
        }
    }

    /// Adds the routes of `method`, which `owner` declares, and tells whether it has any.
    fn add_action(&mut self, controller: &Controller<'g>, owner: Symbol, method: Symbol) -> bool {
        let world = self.world;
        let Controller { kind, class, .. } = *controller;
        let Some(site) = world.site(method) else {
            return false;
        };
        let decl = method.get(world.project);
        let mut action = Action {
            mappings: self.mappings(site),
            prefixes: controller.prefixes.clone(),
            roots: controller.roots.clone(),
        };
        let is_asp_net = kind.router.dialect == Some(Dialect::AspNet);
        if is_asp_net {
            self.apply_conventions(controller, decl, site, &mut action);
        }
        if kind.router.dialect == Some(Dialect::JaxRs) {
            self.join_resource_annotations(controller, site, &mut action);
        }
        if action.mappings.is_empty() {
            let generated = openapi::mapping(&controller.operations, &decl.name, kind, site);
            action.mappings.extend(generated);
        }
        if action.mappings.is_empty() {
            return false;
        }
        // An interface may have the annotations of what the class implements.
        let mut handler = site;
        if owner != class
            && let Some(implementation) = self.action(class, Some(&decl.name))
        {
            handler = world.site(implementation).unwrap_or(site);
        }
        let query = GuardQuery {
            method: Some(handler),
            ..GuardQuery::default()
        };
        let mut guards = controller.guards.clone();
        guards.extend(self.class_guards(kind.router, class, query));
        if is_jvm_or_dotnet(site.unit.family) {
            // The other parts of a partial class, and the method that is implemented, have guards too.
            let lineage = self.own_lineage(class);
            let parts = self.declarations_of(class).into_iter();
            let parts = parts.filter(|part| !lineage.contains(part));
            let mut others: Vec<Site> = parts.filter_map(|part| world.site(part)).collect();
            others.extend((handler.key() != site.key()).then_some(site));
            for other in others {
                guards.extend(self.own_guards(kind.router, other, |_, _| true));
            }
        }
        let tokens = self.tokens(controller, decl, site);
        for mapping in action.mappings {
            let id = self.add_branch(kind, mapping.site, None);
            for root in &action.roots {
                self.branch(*root).children.push(id);
            }
            let route = self.branch(id);
            for prefix in or_empty(&action.prefixes) {
                for path in or_empty(&mapping.paths) {
                    route.paths.push(if is_asp_net {
                        aspnet::full_path(controller, &prefix, &path, &tokens)
                    } else {
                        full_path(controller, &prefix, &path)
                    });
                }
            }
            route.methods = mapping.methods;
            if route.methods.is_empty() {
                route.methods.clone_from(&controller.methods);
            }
            route.controller = Some(class);
            route.guards.clone_from(&guards);
            route.guards.extend(mapping.guards);
            route.conditions.clone_from(&controller.conditions);
            route.controller = Some(class);
            route.handler = Some(Handler::Function(handler));
        }
        true
    }
}

/// `paths` or, if there are none, the one path that adds nothing.
pub(super) fn or_empty(paths: &[PartialText]) -> Vec<PartialText> {
    match paths {
        [] => vec![PartialText::default()],
        _ => paths.to_vec(),
    }
}

fn full_path(controller: &Controller, prefix: &PartialText, path: &PartialText) -> PartialText {
    let router = controller.kind.router;
    let joined = paths::join(
        &without_operators(prefix),
        &without_operators(path),
        router.join,
    );
    let mut text = paths::of_router(&joined.text, router);
    if controller.is_rewritten {
        let hole = PartialText::hole("rewritten").text;
        text = format!("{hole}/{}", text.trim_start_matches('/'));
    }
    joined.derive(&text)
}

/// A URI template with `{/id}` and `{+rest}` as plain parameters, and without its query.
fn without_operators(template: &PartialText) -> PartialText {
    let text = &*template.text;
    let path = text.split_once("{?").map_or(text, |(path, _)| path);
    template.derive(
        &path
            .replace("{/", "/{")
            .replace("{+", "{")
            .replace("{.", ".{"),
    )
}
