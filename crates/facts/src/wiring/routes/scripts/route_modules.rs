//! The route modules of React Router and Remix, which a config lists or the names of files give.

use coderec_packs::{FileRoute, Join};
use coderec_semantic::value::{Item, PartialText, Val};
use coderec_semantic::{FileId, Framework};
use coderec_source::{Anchor, path};

use super::super::builder::RouteBuilder;
use super::super::files::exports;
use super::super::guards::{CONDITIONAL, guard};
use super::super::{Guard, Route, paths};
use super::is_product_script;

const EXTENSIONS: [&str; 4] = ["tsx", "ts", "jsx", "js"];
/// The exports that the framework reads, beside `default`, `loader` and `action`.
const OTHER_EXPORTS: [&str; 11] = [
    "clientLoader",
    "clientAction",
    "middleware",
    "clientMiddleware",
    "ErrorBoundary",
    "HydrateFallback",
    "headers",
    "handle",
    "links",
    "meta",
    "shouldRevalidate",
];
const MIDDLEWARE_EXPORTS: [&str; 2] = ["middleware", "unstable_middleware"];
/// The names of the file that is the module of its folder.
const FOLDER_MODULES: [&str; 3] = ["route", "index", "_layout"];
/// With one of these packages, folders nest as the dots in a name do.
const NESTING_PACKAGES: [&str; 3] = [
    "remix-flat-routes",
    "react-router-auto-routes",
    "@remix-run/v1-route-convention",
];
/// No config nests its routes deeper.
const MAX_DEPTH: usize = 16;

#[derive(Clone)]
struct Module {
    file: FileId,
    path: PartialText,
    /// The modules that it is shown in, the outermost first.
    parents: Vec<FileId>,
    /// Whether a request can end at it. A layout with no path of its own only wraps others.
    is_reachable: bool,
    /// Where a config lists it.
    declared: Option<Anchor>,
}

/// A part of a file's name as a part of a path. A layout such as `_auth` adds none.
pub(super) fn flat_segment(name: &str) -> Option<String> {
    let bare = name.trim_start_matches('(').trim_end_matches(')');
    let is_group = bare.len() < name.len() && !bare.starts_with('$');
    if name.starts_with('_') || is_group {
        return None;
    }
    Some(match bare.trim_end_matches('_').strip_prefix('$') {
        Some("") => "*".to_owned(),
        Some(parameter) => format!("{{{parameter}}}"),
        None => bare.trim_end_matches('_').replace(['[', ']'], ""),
    })
}

/// The parts of a name between its dots and slashes, of which brackets escape any.
fn name_parts(name: &str) -> Vec<&str> {
    let mut is_escaped = false;
    let is_separator = |c: char| {
        is_escaped = c == '[' || is_escaped && c != ']';
        !is_escaped && matches!(c, '.' | '/')
    };
    let parts = name.split(is_separator);
    parts.map(|part| part.trim_end_matches('+')).collect()
}

/// The parts of the name of the route that the file at `below` is, if it is one.
fn route_name(below: &str, folders_nest: bool) -> Option<Vec<&str>> {
    let (name, _) = below.rsplit_once('.')?;
    let mut parts = name_parts(name);
    let last = *parts.last()?;
    let depth = below.matches('/').count();
    let is_own_folder = FOLDER_MODULES.contains(&last);
    if matches!(last, "server" | "client") || below.split('/').any(|part| part.starts_with('+')) {
        return None;
    }
    if !folders_nest && (depth > 1 || depth == 1 && !is_own_folder) {
        return None;
    }
    if folders_nest && last == "index" {
        *parts.last_mut()? = "_index";
    } else if is_own_folder && (folders_nest || depth == 1) {
        parts.pop();
    }
    Some(parts)
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The routes of the application in the folder `app`. `base` comes before all of them.
    pub(in crate::wiring::routes) fn module_routes(
        &mut self,
        framework: &Framework,
        app: &str,
        base: &PartialText,
    ) -> Vec<Route> {
        let project = self.world.project;
        let script = |stem: &str| {
            let mut names = EXTENSIONS
                .iter()
                .map(|extension| format!("{stem}.{extension}"));
            names.find_map(|name| project.id_in(app, &name))
        };
        let Some(root) = script("root") else {
            return Vec::new();
        };
        let top = Module {
            file: root,
            path: base.clone(),
            parents: Vec::new(),
            is_reachable: false,
            declared: None,
        };
        let mut modules = Vec::new();
        let config = script("routes").and_then(|file| self.export(file, "default"));
        match config.and_then(|symbol| Some((symbol, self.world.site(symbol)?))) {
            Some((symbol, site)) => self.fuelled(site.unit, |this| {
                let listed = Item::new(this.symbol(symbol), site);
                this.listed_modules(app, &listed, &top, &mut modules);
            }),
            None => self.named_modules(app, &top, &mut modules),
        }

        let mut routes = Vec::new();
        for module in &modules {
            let has_index = modules.iter().any(|other| {
                other.is_reachable
                    && other.parents.contains(&module.file)
                    && other.path.text == module.path.text
            });
            routes.extend(self.routes_of_module(framework, module, has_index));
        }
        routes
    }

    /// Adds the modules that the config `listed` puts below `parent`.
    fn listed_modules(
        &mut self,
        app: &str,
        listed: &Item<'g>,
        parent: &Module,
        found: &mut Vec<Module>,
    ) {
        if parent.parents.len() > MAX_DEPTH {
            return;
        }
        for entry in listed.each() {
            let helper = entry.val.name().map(coderec_packs::Names::last);
            let args = entry
                .val
                .as_opaque()
                .map_or(&[][..], |made| made.arguments());
            let children = args
                .last()
                .filter(|last| matches!(last.val, Val::List(_) | Val::Opaque(_)));
            let (own, file, children) = match helper {
                _ if !self.spend() => return,
                Some("route") => (args.first(), args.get(1), children),
                Some("index" | "layout") => (None, args.first(), children),
                Some("prefix") => (args.first(), None, children),
                Some("flatRoutes" | "autoRoutes" | "remixRoutesOptionAdapter") => {
                    self.named_modules(app, parent, found);
                    continue;
                }
                _ => (
                    entry.val.entry("path"),
                    entry.val.entry("file"),
                    entry.val.entry("children"),
                ),
            };
            let own = own.map(Item::as_text);
            let mut module = parent.clone();
            if let Some(own) = &own {
                let own = own.derive(&paths::normal(&own.text, true));
                module.path = paths::join(&parent.path, &own, Join::Slash);
            }
            let full = file.and_then(|file| path::join(app, file.val.known()?));
            if let Some(file) = full.and_then(|full| self.world.project.id(&full)) {
                module.parents.push(parent.file);
                module.file = file;
                module.is_reachable = own.is_some() || children.is_none();
                module.declared = Some(Anchor::line(&entry.site.unit.path, entry.site.line()));
                self.link_route(entry.site, file, None);
                for name in [&["default", "loader", "action"][..], &OTHER_EXPORTS].concat() {
                    if let Some(symbol) = self.export(file, name) {
                        self.link_route(entry.site, symbol.file, Some(symbol));
                    }
                }
                found.push(module.clone());
            }
            if let Some(children) = children {
                self.listed_modules(app, children, &module, found);
            }
        }
    }

    /// Adds the modules in the folder `routes`, whose names give their paths.
    fn named_modules(&mut self, app: &str, parent: &Module, found: &mut Vec<Module>) {
        let folder = path::child(app, "routes");
        let mut nesting = NESTING_PACKAGES.iter();
        let folders_nest = nesting.any(|package| self.required_major(app, package).is_some())
            || self.required_major(app, "@remix-run/react") == Some(Some(1));
        let mut named = Vec::new();
        for (id, file) in self.world.project.files_under(&folder) {
            if (is_product_script(file) || path::extension(&file.path) == "mdx")
                && let Some(parts) = path::below(&file.path, &folder)
                    .and_then(|below| route_name(below, folders_nest))
            {
                named.push((parts, id));
            }
        }
        named.sort();
        for (parts, file) in &named {
            let outer = named
                .iter()
                .filter(|(outer, _)| outer.len() < parts.len() && parts.starts_with(outer));
            let mut parents = [&parent.parents[..], &[parent.file]].concat();
            parents.extend(outer.map(|(_, file)| *file));
            // In a file's name, parentheses make a part optional.
            let parts = parts.iter().map(|part| part.trim_matches(['(', ')']));
            let last = parts.clone().next_back().unwrap_or_default();
            let own = parts.filter_map(flat_segment).collect::<Vec<_>>().join("/");
            found.push(Module {
                file: *file,
                path: paths::join(&parent.path, &PartialText::new(&own), Join::Slash),
                parents,
                is_reachable: last == "_index" || !last.starts_with('_'),
                declared: None,
            });
        }
    }

    /// A module with a component is a page. Its action answers `POST`, and its loader `GET`.
    fn routes_of_module(
        &mut self,
        framework: &Framework,
        module: &Module,
        has_index: bool,
    ) -> Vec<Route> {
        let project = self.world.project;
        project.record_dependency(module.file);
        let exported = exports(&project[module.file]);
        let is_page = exported.contains(&"default") || project[module.file].summary().is_none();
        let mut answers = Vec::new();
        if exported.contains(&"loader") && !has_index {
            answers.push(("GET", "loader"));
        } else if is_page && !has_index {
            answers.push(("GET", "default"));
        }
        if exported.contains(&"action") {
            answers.push(("POST", "action"));
        }
        if !module.is_reachable {
            return Vec::new();
        }

        let mut routes = Vec::new();
        for (method, export) in answers {
            let is_page = is_page && method == "GET";
            let handler = self.exported_handler(module.file, export);
            let mut guards = self.module_guards(module, is_page);
            guards.extend(handler.guards);
            let own_file = &project[module.file].path;
            let line = if handler.anchor.file == *own_file {
                handler.anchor.line
            } else {
                1
            };
            let declared = module
                .declared
                .clone()
                .unwrap_or(Anchor::line(own_file, line));
            routes.push(Route {
                method: method.to_owned(),
                handler: handler.anchor,
                handler_name: handler
                    .symbol
                    .map(|symbol| self.handler_name(symbol))
                    .unwrap_or_default(),
                symbol: handler.symbol,
                guards,
                is_page,
                ..Route::new(
                    paths::finish(&module.path.text),
                    declared,
                    &framework.pack.name,
                )
            });
        }
        routes
    }

    /// The middleware of a module and of its parents and, for a page, their loaders.
    fn module_guards(&mut self, module: &Module, is_page: bool) -> Vec<Guard> {
        let mut guards = Vec::new();
        for (depth, &file) in module.parents.iter().chain([&module.file]).enumerate() {
            for name in MIDDLEWARE_EXPORTS {
                if let Some(symbol) = self.export(file, name)
                    && let Some(site) = self.world.site(symbol)
                {
                    guards.extend(
                        Item::new(self.symbol(symbol), site)
                            .each()
                            .iter()
                            .map(guard),
                    );
                }
            }
            // A client may ask for the data of a page without that of its layouts.
            if is_page && depth > 0 && file != module.file {
                for mut loader in self.exported_guards(&FileRoute::default(), file, "loader") {
                    loader.name += CONDITIONAL;
                    guards.push(loader);
                }
            }
        }
        guards
    }
}
