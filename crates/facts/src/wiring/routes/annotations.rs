//! Routes that annotations declare, on a controller and its methods or on a function alone.

use coderec_packs::{Dialect, Step};
use coderec_semantic::Symbol;
use coderec_semantic::value::{PartialText, RouterKind, Site, Unit};
use coderec_syntax::{DeclKind, Flags, Node, Role};

use super::arguments::{methods, written_paths};
use super::builder::RouteBuilder;
use super::class_guards::GuardQuery;
use super::guards::guards_of;
use super::tree::Handler;
use super::{Guard, aspnet, paths, settings};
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

/// What holds for all the actions of a class.
pub(super) struct Controller<'g> {
    pub kind: RouterKind<'g>,
    pub class: Symbol,
    pub site: Site<'g>,
    /// Whether a base or an annotation says that it is a controller, and not only its methods do.
    pub is_declared: bool,
    /// Whether its package changes the paths that annotations give.
    pub is_rewritten: bool,
    pub area: Option<PartialText>,
    prefixes: Vec<PartialText>,
    methods: Vec<String>,
    roots: Vec<usize>,
}

/// The routes of one method, before they are put together.
pub(super) struct Action<'g> {
    pub mappings: Vec<Mapping<'g>>,
    pub prefixes: Vec<PartialText>,
    /// The branches that they go below.
    pub roots: Vec<usize>,
}

impl<'g> RouteBuilder<'_, 'g> {
    fn mappings(&mut self, site: Site<'g>) -> Vec<Mapping<'g>> {
        let world = self.world;
        let mut mappings = Vec::new();
        for (name, call) in self.decorators(site) {
            for rule in world
                .rules
                .at(site.unit.family, name.as_deref().unwrap_or_default())
            {
                if let Rule::Annotation(kind, step) = rule {
                    if !step.contract.is_empty() {
                        mappings.extend(self.contract_mappings(kind, step, &call));
                        continue;
                    }
                    let filled = |path| settings::fill_placeholders(world.project, path, site.unit);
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
                    if let Some(controller) = self.controller(Symbol { file, decl: id }, site) {
                        self.add_actions(&controller);
                    }
                }
                _ => {}
            }
        }
    }

    /// The kind of router that a base or an annotation makes a class a controller of.
    fn declared_kind(&mut self, class: Symbol, site: Site<'g>) -> Option<RouterKind<'g>> {
        let mut names = self.external_lineage(class);
        names.extend(
            self.decorators(site)
                .into_iter()
                .filter_map(|(name, _)| name),
        );
        let mut rules = names
            .iter()
            .flat_map(|name| self.world.rules.at(site.unit.family, name));
        rules.find_map(|rule| match rule {
            Rule::Controller(kind) => Some(kind),
            _ => None,
        })
    }

    fn controller(&mut self, class: Symbol, site: Site<'g>) -> Option<Controller<'g>> {
        let world = self.world;
        let declared = self.declared_kind(class, site);
        // In ASP.NET a base from any library may make a class a controller, and its attributes show
        // that it is one.
        let kind = declared.or_else(|| {
            let members = site.node.all(Role::Body).flat_map(Node::children);
            let mappings = members.flat_map(|member| self.mappings(site.with(member)));
            let mut kinds = mappings.map(|mapping| mapping.kind);
            kinds.find(|kind| kind.router.dialect == Some(Dialect::AspNet))
        })?;
        let lineage = self.own_lineage(class).into_iter();
        let sites: Vec<Site> = lineage.filter_map(|own| world.site(own)).collect();
        let area = self.token(kind, "area", &sites);
        let nearest = sites
            .iter()
            .map(|own| self.mappings(*own))
            .find(|found| !found.is_empty());
        let nearest = nearest.unwrap_or_default();
        let is_rewritten = self.host.rewrites.iter().any(|(file, pack)| {
            *pack == kind.framework.pack.name
                && world.is_same_package(&world.project[*file].path, &site.unit.path)
        });
        Some(Controller {
            kind,
            class,
            site,
            is_declared: declared.is_some(),
            is_rewritten,
            area,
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
    fn add_actions(&mut self, controller: &Controller<'g>) {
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
        let guards = self.class_guards(kind.router, class, query);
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
            route.handler = Some(Handler::Function(handler));
        }
        true
    }
}

/// `paths` or, if there are none, the one path that adds nothing.
fn or_empty(paths: &[PartialText]) -> Vec<PartialText> {
    match paths {
        [] => vec![PartialText::default()],
        _ => paths.to_vec(),
    }
}

fn full_path(controller: &Controller, prefix: &PartialText, path: &PartialText) -> PartialText {
    let router = controller.kind.router;
    let joined = paths::join(prefix, path, router.join);
    let mut text = paths::of_router(&joined.text, router);
    if controller.is_rewritten {
        let hole = PartialText::hole("rewritten").text;
        text = format!("{hole}/{}", text.trim_start_matches('/'));
    }
    joined.derive(&text)
}
