//! Symfony's routes: those that its files of routes list, and those that they import from the
//! attributes and annotations of controllers.

mod annotations;
mod config;
mod listeners;
mod security;

use std::collections::BTreeMap;

use coderec_packs::Dialect;
use coderec_semantic::value::{PartialText, RouterKind};
use coderec_semantic::{FileId, Symbol};
use coderec_source::{Anchor, path, redact};
use rustc_hash::FxHashSet;

use self::config::Entry;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::tree::UNMOUNTED;
use crate::wiring::routes::{Route, paths};

/// Files of routes import each other no deeper.
const MAX_IMPORTS: usize = 8;
/// The resource that stands for every controller.
const ALL_CONTROLLERS: &str = "routing.controllers";

/// What the imports above a route say.
#[derive(Clone, Default)]
struct Import {
    prefix: String,
    methods: Vec<String>,
    conditions: Vec<String>,
    /// The files that lead to it.
    files: Vec<FileId>,
}

/// The reading of one application.
struct Loader<'b, 'e, 'g> {
    builder: &'b mut RouteBuilder<'e, 'g>,
    kind: RouterKind<'g>,
    /// By their full names, with dots.
    classes: BTreeMap<String, Symbol>,
    imported: FxHashSet<Symbol>,
    /// The files that another imports, which are no roots.
    imported_files: FxHashSet<FileId>,
    /// Each with the file of routes that it was reached from.
    routes: Vec<(Option<FileId>, Route)>,
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn symfony_routes(&mut self) -> Vec<Route> {
        let world = self.world;
        let mut routes = Vec::new();
        for &kind in &world.rules.routers {
            if kind.router.dialect != Some(Dialect::Symfony) {
                continue;
            }
            let classes = self.product_classes(kind);
            for root in &kind.framework.roots {
                let is_own =
                    |file: FileId| kind.framework.root_of(&world.project[file].path) == Some(root);
                let own = classes.iter().filter(|class| is_own(class.file));
                let mut loader = Loader {
                    classes: own
                        .map(|class| (class.full_name(world.project), *class))
                        .collect(),
                    builder: self,
                    kind,
                    imported: FxHashSet::default(),
                    imported_files: FxHashSet::default(),
                    routes: Vec::new(),
                };
                let files = world.project.files_under(root).filter(|(id, file)| {
                    is_own(*id) && kind.framework.has_file(&kind.router.files, &file.path)
                });
                let files: Vec<FileId> = files.map(|(id, _)| id).collect();
                let mut found = loader.load(&files);
                let listeners = loader.listeners();
                for route in &mut found {
                    route.guards.splice(0..0, listeners.iter().cloned());
                }
                security::protect(world.project, root, &mut found);
                routes.extend(found);
            }
        }
        routes
    }
}

impl Loader<'_, '_, '_> {
    fn load(&mut self, files: &[FileId]) -> Vec<Route> {
        let project = self.builder.world.project;
        for &file in files {
            let mut import = Import::default();
            let folder = path::name(path::parent(&project[file].path));
            let stem = path::stem(&project[file].path);
            for environment in ["dev", "test"] {
                if folder == environment || stem.ends_with(&format!("_{environment}")) {
                    import.conditions.push(format!("for {environment}"));
                }
            }
            // The file of another environment imports the main one, which counts by itself.
            let before = self.imported_files.clone();
            self.load_file(file, &import);
            if !import.conditions.is_empty() {
                self.imported_files = before;
            }
        }
        // Whoever imports a bundle's controllers may give them a prefix.
        let mut rest = Import::default();
        if !self.imported.is_empty() {
            rest.prefix = format!("/{}", PartialText::hole(UNMOUNTED).text);
        }
        let classes: Vec<Symbol> = self.classes.values().copied().collect();
        for class in classes {
            if !self.imported.contains(&class) {
                self.add_annotated(class, &rest);
            }
        }
        let mut routes = std::mem::take(&mut self.routes);
        routes.retain(|(root, _)| root.is_none_or(|root| !self.imported_files.contains(&root)));
        routes.sort_by_key(|(_, route)| route.conditions.len());
        routes.into_iter().map(|(_, route)| route).collect()
    }

    fn load_file(&mut self, file: FileId, above: &Import) {
        if above.files.contains(&file) || above.files.len() > MAX_IMPORTS {
            return;
        }
        for entry in self.entries(file) {
            let mut import = above.clone();
            import.files.push(file);
            import
                .conditions
                .extend(entry.environment.iter().map(|name| format!("for {name}")));
            if !entry.methods.is_empty() {
                import.methods.clone_from(&entry.methods);
            }
            let Some(resource) = &entry.resource else {
                self.add_listed(file, &entry, &import);
                continue;
            };
            let own = if entry.paths.is_empty() {
                &[String::new()][..]
            } else {
                &entry.paths
            };
            for prefix in own {
                let mut inner = import.clone();
                if !prefix.trim_matches('/').is_empty() {
                    inner.prefix += &format!("/{}", prefix.trim_matches('/'));
                }
                self.import(file, resource, &inner);
            }
        }
    }

    /// Loads the controllers and the files of routes that `resource` names.
    fn import(&mut self, from: FileId, resource: &str, import: &Import) {
        let project = self.builder.world.project;
        let Some(target) = self.resource_path(from, resource) else {
            return;
        };
        // A glob stands for the folder that it starts in.
        let fixed = target.split(['*', '{']).next().unwrap_or_default();
        let folder = match fixed.rsplit_once('/') {
            Some((folder, _)) if fixed != target => folder,
            _ => fixed,
        };
        let is_named = |file: FileId| {
            project[file].path == folder || path::is_within(&project[file].path, folder)
        };
        let classes: Vec<Symbol> = self
            .classes
            .values()
            .copied()
            .filter(|class| is_named(class.file))
            .collect();
        for &class in &classes {
            self.imported.insert(class);
            self.add_annotated(class, import);
        }
        let files = project
            .id(folder)
            .into_iter()
            .chain(project.files_under(folder).map(|(id, _)| id));
        for file in files.filter(|_| classes.is_empty()).collect::<Vec<_>>() {
            self.imported_files.insert(file);
            self.load_file(file, import);
        }
    }

    /// The file or the folder that a resource names, unless it is a library's.
    fn resource_path(&self, from: FileId, resource: &str) -> Option<String> {
        let project = self.builder.world.project;
        let file = &project[from].path;
        if resource == ALL_CONTROLLERS {
            return self.kind.framework.root_of(file).map(str::to_owned);
        }
        let class_file = |name: &str| {
            let mut classes = self.classes.iter();
            let (_, class) =
                classes.find(|(full, _)| *full == name || full.ends_with(&format!(".{name}")))?;
            Some(project[class.file].path.as_str())
        };
        if let Some((bundle, rest)) = resource
            .strip_prefix('@')
            .and_then(|named| named.split_once('/'))
        {
            return path::join(path::parent(class_file(bundle)?), rest);
        }
        match resource.contains('\\') {
            true => class_file(&resource.replace('\\', ".")).map(str::to_owned),
            false => path::join(path::parent(file), resource.trim_start_matches('/')),
        }
    }

    /// Adds a route that a file lists.
    fn add_listed(&mut self, file: FileId, entry: &Entry, import: &Import) {
        let project = self.builder.world.project;
        let declared = Anchor::line(&project[file].path, entry.line);
        let mut route = Route::new(String::new(), declared, &self.kind.framework.pack.name);
        let controller = entry.controller.as_deref().unwrap_or_default();
        match self.controller_method(controller) {
            Some((class, Some(method))) => self.set_method(class, method, &mut route),
            own => {
                route.handler_name = redact::clean(controller).into_owned();
                route.handler_missing = own.is_some();
                route.is_library = own.is_none();
            }
        }
        self.add(&route, &entry.paths, &import.methods, import);
    }

    /// The class and the method in `App\Blog::show`, in `AppBundle:Blog:show` or in a class's name.
    fn controller_method(&mut self, written: &str) -> Option<(Symbol, Option<Symbol>)> {
        let dotted = written.trim_start_matches('\\').replace('\\', ".");
        let parts: Vec<&str> = dotted.split(':').filter(|part| !part.is_empty()).collect();
        let (class, method) = match parts[..] {
            [class] => (*self.classes.get(class)?, "__invoke".to_owned()),
            [class, method] => (*self.classes.get(class)?, method.to_owned()),
            [bundle, name, action] => {
                let ending = format!(".Controller.{name}Controller");
                let mut classes = self.classes.iter();
                let (_, class) = classes.find(|(full, _)| {
                    full.strip_suffix(&ending).is_some_and(|head| {
                        head.replace('.', "").replace("Bundle", "") == bundle.replace("Bundle", "")
                    })
                })?;
                (*class, format!("{action}Action"))
            }
            _ => return None,
        };
        Some((class, self.builder.action(class, Some(&method))))
    }

    /// Gives `route` its handler, and the guards that stand on that and on its class.
    fn set_method(&mut self, class: Symbol, method: Symbol, route: &mut Route) {
        let world = self.builder.world;
        for symbol in [class, method] {
            route.guards.extend(self.annotated_guards(symbol));
        }
        route.handler = world
            .site(method)
            .map_or(route.declared.clone(), |site| site.anchor());
        route.handler_name = self.builder.handler_name(method);
        route.symbol = Some(method);
    }

    /// Adds `route` for each of `own` paths and each of `methods`.
    fn add(&mut self, route: &Route, own: &[String], methods: &[String], import: &Import) {
        let any = [paths::ANY.to_owned()];
        for path in own {
            let full = format!("{}/{}", import.prefix, path.trim_start_matches('/'));
            let full = config::with_holes(&full.replace("{!", "{"));
            for method in if methods.is_empty() {
                &any[..]
            } else {
                methods
            } {
                let route = Route {
                    method: method.clone(),
                    path: paths::finish(&paths::normal(&full, false)),
                    conditions: import.conditions.clone(),
                    ..route.clone()
                };
                self.routes.push((import.files.first().copied(), route));
            }
        }
    }
}
