//! Routes that the places of files declare.

use std::collections::BTreeSet;

use coderec_packs::{FileRoute, Join, Router};
use coderec_semantic::value::{Item, PartialText};
use coderec_semantic::{File, FileId, FileRole, Framework, Resolution, Symbol, Target};
use coderec_source::{Anchor, path};
use coderec_syntax::{Flags, Kind, Node, Role, Space};

use super::builder::RouteBuilder;
use super::class_guards::GuardQuery;
use super::middleware::Middleware;
use super::paths::{self, ANY};
use super::{Guard, Route};

/// One application's folder of routes, with what its config and its middleware say.
struct RouteFolder<'a> {
    framework: &'a Framework,
    rule: &'a FileRoute,
    path: String,
    /// The prefix of all its routes.
    base: PartialText,
    /// The endings that a file must have, if the config lists them.
    endings: Option<Vec<String>>,
    middleware: Vec<Middleware>,
    /// Whether `_id` is a parameter.
    has_underscores: bool,
}

/// What answers a route that a file declares.
pub(super) struct FileHandler {
    pub anchor: Anchor,
    pub symbol: Option<Symbol>,
    pub guards: Vec<Guard>,
}

/// A part of a file's path as a part of a route. A group in parentheses adds none.
fn segment(name: &str, has_underscores: bool) -> Option<String> {
    match name.strip_prefix('_').filter(|_| has_underscores) {
        Some("") => return Some("*".to_owned()),
        Some(parameter) => return Some(format!("{{{parameter}}}")),
        None if name == "[...]" => return Some("*".to_owned()),
        None => {}
    }
    if name.starts_with('(') && name.ends_with(')') {
        return None;
    }
    let mut segment = String::new();
    for part in name.split(['[', ']']).filter(|part| !part.is_empty()) {
        if name.contains(&format!("[{part}]")) {
            let parameter = part.trim_start_matches('.').split('=').next();
            segment += &format!("{{{}}}", parameter.unwrap_or_default());
        } else {
            segment += part;
        }
    }
    Some(segment)
}

/// A file's path with one plain extension, if it has one of `endings`.
fn plain_name(file: &str, endings: Option<&[String]>, modes: &[String]) -> Option<String> {
    fn without<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
        name.strip_suffix(ending)?.strip_suffix('.')
    }
    let (mut stem, extension) = file.rsplit_once('.')?;
    if let Some(endings) = endings {
        let stems = endings.iter().filter_map(|ending| without(file, ending));
        stem = stems.min_by_key(|stem| stem.len())?;
    }
    let stem = modes
        .iter()
        .find_map(|mode| without(stem, mode))
        .unwrap_or(stem);
    Some(format!("{stem}.{extension}"))
}

/// The names that a file exports, its own and those of others.
pub(super) fn exports(file: &File) -> Vec<&str> {
    let Some(summary) = file.summary() else {
        return Vec::new();
    };
    let mut names: Vec<&str> = summary
        .exports
        .iter()
        .map(|export| export.name.as_str())
        .collect();
    for import in summary
        .imports
        .iter()
        .filter(|import| import.flags.contains(Flags::PUBLIC))
    {
        names.extend(import.items.iter().map(|item| item.local.as_str()));
    }
    names
}

/// The path that the place of a file gives it, and the method in its name. `below` is its path from
/// the folder of routes.
fn placed_path(folder: &RouteFolder, below: &str) -> (String, Option<String>) {
    let rule = folder.rule;
    let mut stem = path::stem(below);
    stem = stem.strip_suffix(&rule.suffix).unwrap_or(stem);
    let mut method = None;
    if rule.method == "suffix"
        && let Some((name, suffix)) = stem.rsplit_once('.')
        && let Some(named) = paths::method_in(suffix)
    {
        stem = name;
        method = Some(named);
    }
    let mut names: Vec<&str> = path::parent(below).split('/').collect();
    names.retain(|name| rule.silent.iter().all(|silent| silent != name));
    if rule.named && !stem.eq_ignore_ascii_case("index") {
        names.push(stem);
    }
    let segments: Vec<String> = names
        .into_iter()
        .filter_map(|name| segment(name, folder.has_underscores))
        .collect();
    (format!("{}/{}", rule.prefix, segments.join("/")), method)
}

/// The methods that a file answers, each with the export that does.
fn methods_of<'a>(
    rule: &'a FileRoute,
    file: &'a File,
    in_name: Option<String>,
) -> Vec<(String, &'a str)> {
    match (rule.method.as_str(), rule.export.as_deref()) {
        ("exports", _) => {
            let is_method = |name: &&str| paths::method_in(name).as_deref() == Some(name);
            let methods = exports(file).into_iter().filter(is_method);
            let any = exports(file)
                .contains(&"ALL")
                .then(|| (ANY.to_owned(), "ALL"));
            methods
                .map(|name| (name.to_owned(), name))
                .chain(any)
                .collect()
        }
        (_, Some(export)) if !exports(file).contains(&export) => Vec::new(),
        ("suffix", _) => vec![(in_name.unwrap_or_else(|| ANY.to_owned()), "default")],
        (method, export) => vec![(method.to_owned(), export.unwrap_or("default"))],
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn file_routes(&mut self) -> Vec<Route> {
        let graph = self.world.graph;
        let mut routes = Vec::new();
        for framework in &graph.frameworks {
            for rule in &framework.pack.file_route {
                let mut roots: BTreeSet<&String> = framework.roots.iter().collect();
                if rule.packages {
                    let packages = graph
                        .packages
                        .all
                        .iter()
                        .filter(|package| !package.is_fixture());
                    roots.extend(packages.map(|package| &package.dir));
                }
                roots.retain(|root| !graph.project.is_sample(&path::child(root, "file")));
                for root in roots {
                    let Some(folder) = self.route_folder(framework, rule, root) else {
                        continue;
                    };
                    if rule.modules {
                        routes.extend(self.module_routes(framework, &folder.path, &folder.base));
                        continue;
                    }
                    for (id, _) in graph.project.files_under(&folder.path) {
                        routes.extend(self.routes_of_file(&folder, id).unwrap_or_default());
                    }
                }
            }
        }
        // A page and the function that loads its data are one route, which the second handles.
        let key = |route: &Route| {
            let dir = path::parent(&route.declared.file).to_owned();
            (
                route.path.clone(),
                route.method.clone(),
                dir,
                route.conditions.clone(),
            )
        };
        routes.reverse();
        routes.sort_by_cached_key(key);
        routes.dedup_by_key(|route| key(route));
        routes
    }

    fn route_folder(
        &mut self,
        framework: &'g Framework,
        rule: &'g FileRoute,
        root: &str,
    ) -> Option<RouteFolder<'g>> {
        let project = self.world.project;
        let mut folders = rule.folders.iter().map(|name| path::child(root, name));
        let path = folders.find(|folder| project.listing().has_folder(folder))?;
        let own_files = || {
            let files = project.files_under(root);
            files.filter(|(_, file)| framework.root_of(&file.path) == Some(root))
        };
        let mut base = PartialText::default();
        let mut endings = None;
        if let Some((globs, base_key)) = &rule.base {
            let configs = own_files().filter(|(_, file)| framework.has_file(globs, &file.path));
            let configs: Vec<FileId> = configs.map(|(id, _)| id).collect();
            if let Some(value) = self.config_value(&configs, base_key) {
                base = value.as_text();
                if base.is_unset() {
                    base = base.derive("");
                }
            }
            if let Some(key) = &rule.extensions
                && let Some(listed) = self.config_value(&configs, key)
            {
                let known = listed
                    .each()
                    .iter()
                    .map(|ending| ending.val.known().map(str::to_owned));
                endings = known.collect::<Option<Vec<String>>>();
                // With endings that are computed, no file is sure to be a route.
                if endings.is_none() {
                    base = base
                        .join(&PartialText::new("/"))
                        .join(&PartialText::hole(key));
                }
            }
        }
        let is_middleware = |file: &File| {
            let name = || plain_name(&file.path, endings.as_deref(), &[]);
            let is_exported = |wanted: &String| exports(file).contains(&wanted.as_str());
            !rule.middleware.is_empty()
                && name().is_some_and(|name| framework.has_file(&rule.middleware, &name))
                && rule.middleware_export.as_ref().is_none_or(is_exported)
        };
        let middleware = own_files().filter(|(_, file)| is_middleware(file));
        let middleware = middleware
            .map(|(id, _)| self.middleware(rule, id))
            .collect();
        let has_underscores = rule
            .underscores_before
            .as_ref()
            .is_some_and(|(package, major)| {
                self.required_major(root, package)
                    .flatten()
                    .is_some_and(|required| required < *major)
            });
        Some(RouteFolder {
            framework,
            rule,
            path,
            base,
            endings,
            middleware,
            has_underscores,
        })
    }

    /// `None` if the file declares no route.
    fn routes_of_file(&mut self, folder: &RouteFolder<'g>, id: FileId) -> Option<Vec<Route>> {
        let project = self.world.project;
        let file = &project[id];
        let rule = folder.rule;
        let below = path::below(&file.path, &folder.path)?;
        let below = plain_name(below, folder.endings.as_deref(), &rule.modes)?;
        if file.role != FileRole::Product || !rule.files.has(&below) || rule.except.has(&below) {
            return None;
        }
        let (placed, method) = placed_path(folder, &below);
        let own = match &rule.directive {
            Some(directive) => {
                let text = project.text(id)?;
                let written = directive.0.captures(text.raw())?.name("path");
                match paths::normal(written.map_or("", |path| path.as_str()), false) {
                    absolute if absolute.starts_with('/') => absolute,
                    relative => format!("{placed}/{relative}"),
                }
            }
            None => self.declared_path(id, rule).unwrap_or(placed),
        };
        let full = paths::join(
            &folder.base,
            &PartialText::new(&own.replace("//", "/")),
            Join::Slash,
        );
        project.record_dependency(id);
        if file.language.is_some() && file.lines == 0 {
            return None;
        }
        let covering = folder
            .middleware
            .iter()
            .filter(|middleware| middleware.covers(&own));
        let mut guards: Vec<Guard> = covering
            .flat_map(|middleware| middleware.guards.clone())
            .collect();
        guards.extend(self.page_guards(rule, &folder.path, id));
        let mut routes = Vec::new();
        for (method, export) in methods_of(rule, file, method) {
            let behind = self.class_behind(folder, &file.path);
            let handler = behind.unwrap_or_else(|| self.exported_handler(id, export));
            let actions = self.named_actions(handler.symbol);
            let line = if handler.anchor.file == file.path {
                handler.anchor.line
            } else {
                1
            };
            let declared = Anchor::line(&file.path, line);
            let route = Route {
                method,
                handler: handler.anchor,
                handler_name: handler
                    .symbol
                    .map(|symbol| self.handler_name(symbol))
                    .unwrap_or_default(),
                guards: [guards.clone(), handler.guards].concat(),
                prefix_setting: full.setting.as_deref().map(str::to_owned),
                is_page: rule.page,
                symbol: handler.symbol,
                ..Route::new(
                    paths::finish(&full.text),
                    declared,
                    &folder.framework.pack.name,
                )
            };
            for (name, function) in &actions {
                routes.push(Route {
                    handler: function.anchor(),
                    declared: Anchor::line(&function.unit.path, function.line()),
                    handler_name: format!("{}.{name}", route.handler_name),
                    conditions: vec![format!("for ?/{name}")],
                    ..route.clone()
                });
            }
            if actions.is_empty() {
                routes.push(route);
            }
        }
        Some(routes)
    }

    pub fn export(&mut self, file: FileId, name: &str) -> Option<Symbol> {
        match self.look_up(file, Target::File(file), name, Space::Value) {
            Resolution::Own(Target::Decl(symbol)) => Some(symbol),
            _ => None,
        }
    }

    /// Where an export of `file` is declared, and what is wrapped around it.
    pub fn exported_handler(&mut self, file: FileId, export: &str) -> FileHandler {
        let project = self.world.project;
        let mut handler = FileHandler {
            anchor: Anchor::line(&project[file].path, 1),
            symbol: None,
            guards: Vec::new(),
        };
        if let Some(symbol) = self.export(file, export)
            && let Some(site) = self.world.site(symbol)
            && !symbol.get(project).span.range().is_empty()
        {
            let item = Item::new(self.symbol(symbol), site);
            handler.anchor = site.unit.anchor(symbol.get(project).span);
            handler.symbol = Some(symbol);
            handler.guards = self.handler_of(&Router::default(), &item, None).1;
            // The framework's own wrapper only gives the handler its type.
            handler
                .guards
                .retain(|guard| !guard.name.to_lowercase().ends_with("eventhandler"));
            if handler.guards.is_empty() {
                handler.guards = super::scripts::guards_of_maker(&item.val);
            }
        }
        handler
    }

    /// The class that handles the page `page`, with the guards on it.
    fn class_behind(&mut self, folder: &RouteFolder<'g>, page: &str) -> Option<FileHandler> {
        let file = self
            .world
            .project
            .id(&format!("{page}{}", folder.rule.behind.as_ref()?))?;
        let class = self.first_type(file)?;
        let router = folder.framework.pack.router.first();
        let guards = router.map(|router| self.class_guards(router, class, GuardQuery::default()));
        Some(FileHandler {
            anchor: self.world.site(class)?.anchor(),
            symbol: Some(class),
            guards: guards.unwrap_or_default(),
        })
    }

    /// The first value under `key` in the config `files` that is no switch, as that of a rule inside
    /// a file may be.
    fn config_value(&mut self, files: &[FileId], key: &str) -> Option<Item<'g>> {
        let world = self.world;
        let has_key = |node: &Node| {
            matches!(node.kind(), Kind::Pair | Kind::Export) && node.name() == Some(key)
        };
        for unit in files.iter().filter_map(|file| world.unit(*file)) {
            let at = self.top(unit);
            for value in unit
                .body
                .root()
                .walk()
                .filter(has_key)
                .filter_map(|node| node.get(Role::Value))
            {
                let item = self.item(value, at);
                if item.val.as_bool().is_none() {
                    return Some(item);
                }
            }
        }
        None
    }

    /// The path that a call in `file` gives it. One that is not from the top is not known.
    fn declared_path(&mut self, file: FileId, rule: &FileRoute) -> Option<String> {
        let (names, selector) = rule.own_path.as_ref()?;
        let unit = self.world.unit(file)?;
        let is_declaration = |node: &Node| {
            node.kind() == Kind::Call
                && node
                    .get(Role::Callee)
                    .is_some_and(|callee| names.has(callee.text()))
        };
        let node = unit.body.root().walk().find(is_declaration)?;
        let at = self.top(unit);
        let (_, call) = self.parts(node, at);
        let written = call.one(selector)?.as_text().text;
        Some(if written.starts_with('/') {
            paths::normal(&written, true)
        } else {
            PartialText::hole("path").text.to_string()
        })
    }
}
