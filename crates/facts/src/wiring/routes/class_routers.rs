//! Classes that are routers: the calls in their bodies declare their routes.

use coderec_packs::Dialect;
use coderec_semantic::Symbol;
use coderec_semantic::value::{RouterKind, Site};
use coderec_syntax::{DeclKind, Kind, Role};

use super::builder::RouteBuilder;
use super::ruby::written_block;

/// No real application mounts its classes deeper.
const MAX_NESTING: usize = 16;

impl<'g> RouteBuilder<'_, 'g> {
    /// Runs each class that is a router. One that nothing mounts is an application.
    pub fn run_class_routers(&mut self) {
        let world = self.world;
        for &kind in &world.rules.routers {
            if kind.router.bases.is_empty() {
                continue;
            }
            let mut classes = self.product_classes(kind);
            classes.retain(|class| {
                let own = self.class_kind(*class);
                own.is_some_and(|own| std::ptr::eq(own.router, kind.router))
            });
            let mut bases = Vec::new();
            for class in &classes {
                bases.extend(self.own_lineage(*class).into_iter().skip(1));
            }
            // A subclass of a Sinatra application has its routes, behind filters of its own.
            if kind.router.dialect == Some(Dialect::Sinatra) {
                classes.retain(|class| !bases.contains(class));
                for root in &kind.framework.roots {
                    let mut files = world.project.files_under(root);
                    if let Some(unit) = files.find_map(|(id, _)| world.unit(id)) {
                        self.fuelled(unit, |this| _ = this.classic_application(kind, root));
                    }
                }
            }
            for class in classes {
                if let Some(site) = world.site(class) {
                    self.run_unless_reached(site, |this| {
                        _ = this.branch_of_class(kind, class, site)
                    });
                }
            }
        }
    }

    /// The classes of the product that are in the language of a pack, and in its folders.
    pub fn product_classes(&self, kind: RouterKind<'g>) -> Vec<Symbol> {
        let mut classes = Vec::new();
        for (file, source) in self.world.project.files() {
            if source.is_product()
                && !source.is_sample()
                && kind.framework.speaks(source.family())
                && let Some(summary) = source.summary()
            {
                let declared = summary.declared();
                let own = declared.filter(|(_, decl)| decl.kind == DeclKind::Class);
                classes.extend(own.map(|(decl, _)| Symbol { file, decl }));
            }
        }
        classes
    }

    /// The kind of router that a class is, by its bases or by the modules that it uses.
    pub fn class_kind(&mut self, class: Symbol) -> Option<RouterKind<'g>> {
        let world = self.world;
        let mut names = self.used_modules(class);
        names.extend(self.external_lineage(class).iter().map(ToString::to_string));
        let family = world.project[class.file].family();
        let mut kinds = world.rules.routers.iter().copied();
        kinds.find(|kind| {
            kind.framework.speaks(family) && names.iter().any(|name| kind.router.bases.has(name))
        })
    }

    /// Puts the routes of `class` below `parent`, and tells whether it is a router.
    pub fn mount_class(&mut self, parent: usize, class: Symbol) -> bool {
        let (Some(kind), Some(site)) = (self.class_kind(class), self.world.site(class)) else {
            return false;
        };
        if kind.router.dialect == Some(Dialect::Grape) {
            self.note_run(site);
        }
        if let Some(branch) = self.branch_of_class(kind, class, site) {
            self.adopt_router(parent, branch);
        }
        true
    }

    /// Puts `router` below `parent`, unless that would close a cycle.
    pub fn adopt_router(&mut self, parent: usize, router: usize) {
        if !self.host.holds(router, parent) {
            self.branch(parent).children.push(router);
        }
    }

    fn branch_of_class(
        &mut self,
        kind: RouterKind<'g>,
        class: Symbol,
        site: Site<'g>,
    ) -> Option<usize> {
        // The paths of a Grape API depend on where it is mounted, so it is run for each place.
        if kind.router.dialect == Some(Dialect::Grape) {
            let open = &mut self.host.dialects.open_classes;
            if open.contains(&class) || open.len() > MAX_NESTING {
                return None;
            }
            open.push(class);
            let outer = self.host.dialects.grape.clone();
            let branch = self.add_top_branch(kind, site, true);
            self.in_group(kind, branch, |this| this.run_class_bodies(kind, class));
            self.host.dialects.grape = outer;
            self.host.dialects.open_classes.pop();
            return Some(branch);
        }
        // Ruby may open one class in several files.
        let key = self.class_key(kind, class);
        if let Some(known) = self.host.dialects.class_routers.get(&key) {
            return Some(*known);
        }
        Some(self.apart(site.unit, |evaluator| {
            let mut this = RouteBuilder::of(evaluator);
            let branch = this.add_top_branch(kind, site, true);
            this.host.dialects.class_routers.insert(key, branch);
            this.in_group(kind, branch, |this| match kind.router.dialect {
                Some(Dialect::Plug) => this.run_plug_module(kind, branch, class),
                _ => this.run_class_bodies(kind, class),
            });
            branch
        }))
    }

    /// What is the same for each declaration of one class: its pack's folder and its full name.
    fn class_key(&self, kind: RouterKind<'g>, class: Symbol) -> (Option<&'g str>, String) {
        let project = self.world.project;
        let root = kind.framework.root_of(&project[class.file].path);
        (root, class.full_name(project))
    }

    /// Runs what `class` inherits and includes, and then each of its declarations.
    fn run_class_bodies(&mut self, kind: RouterKind<'g>, class: Symbol) {
        let world = self.world;
        let candidates = self.product_classes(kind);
        for own in self.own_lineage(class).into_iter().rev() {
            let decl = own.get(world.project);
            self.host.dialects.grape.is_inherited = own != class && decl.kind == DeclKind::Class;
            if decl.kind != DeclKind::Class {
                let hooks = world.site(own).map(inclusion_blocks).unwrap_or_default();
                for block in hooks {
                    self.run_in_place(block);
                }
                continue;
            }
            let key = self.class_key(kind, own);
            for &part in &candidates {
                if part.get(world.project).name == decl.name
                    && self.class_key(kind, part) == key
                    && let Some(site) = world.site(part)
                {
                    self.run_in_place(site);
                }
            }
        }
    }
}

/// The blocks of a module that run in the class which includes it.
fn inclusion_blocks(module: Site<'_>) -> Vec<Site<'_>> {
    let calls = module.node.walk().filter(|node| node.kind() == Kind::Call);
    let hooks = calls.filter(|call| {
        let callee = call.get(Role::Callee);
        let name = callee.map(|callee| callee.name().unwrap_or(callee.text()));
        matches!(name, Some("included" | "class_eval" | "instance_eval"))
    });
    let blocks = hooks.filter_map(written_block);
    blocks.map(|block| module.with(block)).collect()
}
