//! Routes that come from elsewhere: drawn files, modules, engines and mounted applications.

use coderec_semantic::Symbol;
use coderec_semantic::value::{Cursor, Invocation, PartialText, Site, Unit, Val};
use coderec_source::path;
use coderec_syntax::{Kind, Node, Role};

use super::routes::MAX_HANDLER;
use super::scope::{Scope, join, text};
use super::{Draw, drawings};
use crate::wiring::inflect::snake_case;
use crate::wiring::routes::paths;
use crate::wiring::routes::tree::Handler;

impl<'g> Draw<'_, '_, 'g> {
    /// Walks `config/routes/NAME.rb`.
    pub(super) fn draw_file(&mut self, name: &str, site: Site<'g>, scope: &Scope<'g>) {
        let world = self.builder.world;
        let config = site.unit.path.split("/routes").next().unwrap_or_default();
        let file = world.project.id(&format!("{config}/routes/{name}.rb"));
        if let Some(unit) = file.and_then(|file| world.unit(file)) {
            self.walk_file(unit, site, scope);
        }
    }

    /// Walks the file that `load` or `instance_eval` is given, and tells whether there is one.
    pub(super) fn load_file(&mut self, call: &Invocation<'g>, scope: &Scope<'g>) -> bool {
        if !matches!(call.method, "load" | "instance_eval") {
            return false;
        }
        let strings = call
            .site
            .node
            .walk()
            .filter(|node| node.kind() == Kind::Str);
        let parts: Vec<_> = strings
            .filter_map(|node| call.site.unit.string(node))
            .collect();
        let written = Val::text(parts.join("/").trim_start_matches('/'));
        let unit = self.builder.file_named(&written, call.site);
        if let Some(unit) = unit {
            self.walk_file(unit, call.site, scope);
        }
        unit.is_some()
    }

    fn walk_file(&mut self, unit: &'g Unit, from: Site<'g>, scope: &Scope<'g>) {
        let at = self.builder.top(unit);
        self.builder.link_route(from, unit.id, None);
        self.builder.note_run(at.site(unit.body.root()));
        self.statement(unit.body.root(), at, &scope.deeper());
    }

    /// Notes the methods that a file or a module declares directly.
    pub(super) fn learn_methods(&mut self, owner: Site<'g>) {
        let body = owner.node.get(Role::Body).unwrap_or(owner.node);
        for method in body.children().filter(|node| node.kind() == Kind::Function) {
            self.methods
                .extend(method.name().map(|name| (name, owner.with(method))));
        }
    }

    /// Takes in the methods of the modules that `call` names, and runs their hooks.
    pub(super) fn extend(&mut self, call: &Invocation<'g>, scope: &Scope<'g>) {
        for module in call.positional().filter_map(|arg| arg.val.as_type()) {
            if let Some(site) = self.builder.world.site(module) {
                self.learn_methods(site);
                if let Some(hook) = self.methods.remove("extended") {
                    self.body(hook, &[], scope);
                }
            }
        }
    }

    /// If `drawing` opens the routes of an engine, the module that its controllers are in.
    pub(super) fn engine_of(&mut self, drawing: Site<'g>) -> Option<String> {
        let mut parts = drawing.node.get(Role::Callee)?.walk();
        let owner = parts.find(|node| node.text().ends_with("Engine"))?;
        let at = self.builder.beside(drawing);
        let engine = self.builder.eval(owner, at).as_type();
        Some(
            engine
                .map(|engine| self.isolated_module(engine))
                .unwrap_or_default(),
        )
    }

    fn isolated_module(&self, engine: Symbol) -> String {
        let site = self.builder.world.site(engine);
        let mut nodes = site.into_iter().flat_map(|site| site.node.walk());
        let call =
            nodes.find(|node| node.get(Role::Callee).map(Node::text) == Some("isolate_namespace"));
        let module = call.and_then(|call| call.get(Role::Arg)?.path());
        let names: Vec<String> = module.into_iter().flatten().map(snake_case).collect();
        names.join("/").trim_start_matches('/').to_owned()
    }

    pub(super) fn mount(&mut self, call: &Invocation<'g>, at: Cursor<'g>, scope: &Scope<'g>) {
        for (application, path) in self.builder.mounted_applications(call, at) {
            let above = scope.nested().path;
            let path = join(&above, &path.as_ref().map(text).unwrap_or_default());
            let inner = self.below(scope, call.site);
            let prefix = PartialText::new(&paths::normal(&path, true));
            self.builder.branch(inner.branch).paths = vec![prefix];
            let is_mounted = match application.val.as_type() {
                Some(class) if self.mount_engine(class, call.site, &inner) => true,
                _ => self
                    .builder
                    .mount_rack_application(inner.branch, &application),
            };
            if !is_mounted {
                let own = self.builder.rack_handler(&application);
                let handler = own.unwrap_or(Handler::Library(application.site.brief(MAX_HANDLER)));
                self.add_route(scope, call.site, &format!("{path}*"), Vec::new(), handler);
            }
        }
    }

    /// Walks the routes of an engine of the repository, and tells whether `class` is one.
    fn mount_engine(&mut self, class: Symbol, site: Site<'g>, mounted: &Scope<'g>) -> bool {
        let world = self.builder.world;
        let bases = self.builder.external_lineage(class);
        let mut folders = path::ancestors(&world.project[class.file].path);
        let file = folders.find_map(|dir| world.project.id_in(dir, "config/routes.rb"));
        let unit = file.and_then(|file| world.unit(file));
        let (Some(unit), true) = (unit, bases.iter().any(|base| base.ends_with(".Engine"))) else {
            return false;
        };
        let at = self.builder.top(unit);
        let mut scope = Scope::top(mounted.kind, mounted.branch, &[]);
        scope.depth = mounted.depth;
        scope.module = self.isolated_module(class);
        // A file that also draws routes of the application must still be run by itself.
        let mut has_others = false;
        for drawing in drawings(unit) {
            if self.engine_of(at.site(drawing)).is_some() {
                self.block(drawing, at, &scope);
            } else {
                has_others = true;
            }
        }
        if !has_others {
            self.builder.link_route(site, unit.id, None);
            self.builder.note_run(at.site(unit.body.root()));
        }
        true
    }
}
