//! Routes that the places of files declare.

use coderec_graph::{FileId, Framework, Symbol, Target, is_auxiliary};
use coderec_packs::{FileRoute, Join};
use coderec_source::{Anchor, path};
use coderec_syntax::{Kind, Node, Role, Space};

use super::paths::{self, ANY};
use super::{Guard, Route};
use crate::eval::{Item, Machine, Text, Val};

/// A part of a file's path as a part of a route. A group in parentheses adds none.
fn segment(name: &str) -> Option<String> {
    let parts = name.split(['[', ']']).filter(|it| !it.is_empty());
    let parameter = |part: &str| format!("{{{}}}", part.trim_start_matches('.').split('=').next().unwrap_or_default());
    let written = parts.map(|part| if name.contains(&format!("[{part}]")) { parameter(part) } else { part.to_owned() });
    (!name.starts_with('(') || !name.ends_with(')')).then(|| written.collect())
}

impl<'g> Machine<'g> {
    pub(super) fn file_routes(&mut self) -> Vec<Route> {
        let (world, mut routes) = (self.world, Vec::new());
        for framework in &world.graph.frameworks {
            for rule in &framework.pack.file_route {
                let packages =
                    world.graph.packages.all.iter().filter(|it| rule.packages && !it.is_fixture()).map(|it| &it.dir);
                let roots: std::collections::BTreeSet<&String> = framework.roots.iter().chain(packages).collect();
                for root in roots.into_iter().filter(|root| !is_auxiliary(&path::child(root, "file"))) {
                    self.folder_routes(framework, root, rule, &mut routes);
                }
            }
        }
        // A page and the function that loads its data are one route, which the second handles.
        routes.reverse();
        routes
            .sort_by_cached_key(|it| (it.path.clone(), it.method.clone(), path::parent(&it.declared.file).to_owned()));
        routes.dedup_by(|a, b| {
            (&a.path, &a.method, path::parent(&a.declared.file)) == (&b.path, &b.method, path::parent(&b.declared.file))
        });
        routes
    }

    fn folder_routes(&mut self, framework: &Framework, root: &str, rule: &FileRoute, routes: &mut Vec<Route>) {
        let project = self.world.project();
        let Some(folder) =
            rule.folders.iter().map(|it| path::child(root, it)).find(|it| project.listing().has_folder(it))
        else {
            return;
        };
        let matching = |globs| {
            project
                .files_under(root)
                .filter(move |(_, it)| framework.has_file(globs, &it.path) && framework.root_of(&it.path) == Some(root))
        };
        let base = rule
            .base
            .as_ref()
            .and_then(|(globs, key)| matching(globs).find_map(|(file, _)| self.config_value(file, key)))
            .unwrap_or_default();
        let middleware: Vec<(Guard, Vec<String>)> =
            matching(&rule.middleware).map(|(file, _)| self.middleware(file)).collect();
        for (id, file) in project.files_under(&folder).filter(|(_, it)| it.role == coderec_graph::FileRole::Product) {
            let Some(below) = path::below(&file.path, &folder).filter(|it| rule.files.has(it) && !rule.except.has(it))
            else {
                continue;
            };
            let (stem, suffix) =
                match path::stem(below).rsplit_once('.').and_then(|(stem, it)| Some((stem, paths::method_in(it)?))) {
                    Some((stem, method)) if rule.method == "suffix" => (stem, Some(method)),
                    _ => (path::stem(below), None),
                };
            let names = path::parent(below)
                .split('/')
                .chain(Some(stem).filter(|it| rule.named && !it.eq_ignore_ascii_case("index")));
            let own = format!("{}/{}", rule.prefix, names.filter_map(segment).collect::<Vec<_>>().join("/"));
            let own = match &rule.directive {
                Some(directive) => {
                    let text = project.text(id);
                    let Some(groups) = text.as_ref().and_then(|it| directive.0.captures(it.raw())) else { continue };
                    let written = paths::normal(groups.name("path").map_or("", |it| it.as_str()), false);
                    if written.starts_with('/') { written } else { format!("{own}/{written}") }
                }
                None => own,
            };
            let full = paths::join(&base, &Text::new(&own.replace("//", "/")), Join::Slash);
            let exports = file.summary().into_iter().flat_map(|it| {
                it.exports.iter().map(|it| &it.name).chain(
                    it.imports
                        .iter()
                        .filter(|it| it.flags.contains(coderec_syntax::Flags::PUBLIC))
                        .flat_map(|it| &it.items)
                        .map(|it| &it.local),
                )
            });
            let handlers: Vec<(String, &str)> = match (rule.method.as_str(), rule.export.as_deref()) {
                ("exports", _) => exports
                    .filter_map(|name| Some((paths::method_in(name).filter(|it| it == name)?, name.as_str())))
                    .collect(),
                ("suffix", _) => vec![(suffix.unwrap_or_else(|| ANY.to_owned()), "default")],
                (method, Some(export)) => {
                    exports.filter(|name| *name == export).take(1).map(|_| (method.to_owned(), export)).collect()
                }
                (method, None) => vec![(method.to_owned(), "default")],
            };
            project.rest_on(id);
            for (method, export) in handlers.into_iter().filter(|_| file.language.is_none() || file.lines > 0) {
                let behind = rule
                    .behind
                    .as_ref()
                    .and_then(|suffix| self.class_behind(framework, &format!("{}{suffix}", file.path)));
                let (handler, symbol, wrappers) = behind.unwrap_or_else(|| self.exported_handler(id, export));
                let covering = middleware
                    .iter()
                    .filter(|(_, matchers)| matchers.is_empty() || matchers.iter().any(|it| matches(it, &own)));
                routes.push(Route {
                    method,
                    path: paths::finish(&full.text),
                    declared: Anchor::line(&file.path, if handler.file == file.path { handler.line } else { 1 }),
                    handler,
                    handler_name: symbol
                        .map(|it| it.qualified(project))
                        .filter(|it| it != "default")
                        .unwrap_or_default(),
                    handler_missing: false,
                    framework: framework.pack.name.clone(),
                    guards: covering.map(|(guard, _)| guard.clone()).chain(wrappers).collect(),
                    conditions: Vec::new(),
                    prefix_setting: full.setting.as_deref().map(str::to_owned),
                    is_page: rule.page,
                    symbol,
                    is_library: false,
                    branch: None,
                });
            }
        }
    }

    fn export(&mut self, file: FileId, name: &str) -> Option<Symbol> {
        match self.lookup.member(file, Target::File(file), name, Space::Value) {
            coderec_graph::Meaning::Own(Target::Decl(symbol)) => Some(symbol),
            _ => None,
        }
    }

    /// Where an export of `file` is declared, and what is wrapped around it.
    fn exported_handler(&mut self, file: FileId, export: &str) -> (Anchor, Option<Symbol>, Vec<Guard>) {
        let project = self.world.project();
        let declared = self.export(file, export).and_then(|it| Some((it, self.world.site(it)?)));
        let Some((symbol, site)) = declared.filter(|(it, _)| !it.get(project).span.range().is_empty()) else {
            return (Anchor::line(&project[file].path, 1), None, Vec::new());
        };
        let item = Item::new(self.symbol(symbol), site);
        // The framework's own wrapper only gives the handler its type.
        let wrappers =
            self.handler_of(&item, None).1.into_iter().filter(|it| !it.name.to_lowercase().ends_with("eventhandler"));
        (site.unit.anchor(symbol.get(project).span), Some(symbol), wrappers.collect())
    }

    /// The first class of `file`, with the guards on it.
    fn class_behind(&mut self, framework: &Framework, file: &str) -> Option<(Anchor, Option<Symbol>, Vec<Guard>)> {
        let file = self.world.project().id(file)?;
        let (decl, _) = self.world.summary(file)?.declared().find(|(_, it)| it.kind.is_type())?;
        let class = Symbol { file, decl };
        let guards = framework.pack.router.first().map(|router| self.class_guards(router, class, Default::default()));
        Some((self.world.site(class)?.anchor(), Some(class), guards.unwrap_or_default()))
    }

    /// The text under `key` in a config file.
    fn config_value(&mut self, file: FileId, key: &str) -> Option<Text> {
        let unit = self.world.unit(file)?;
        let value = unit
            .body
            .root()
            .walk()
            .find(|it: &Node| matches!(it.kind(), Kind::Pair | Kind::Export) && it.name() == Some(key))?
            .get(Role::Value)?;
        let at = self.top(unit);
        let item = self.item(value, at);
        let text = Some(item.as_text()).filter(|_| !matches!(item.val, Val::Bool(_)))?;
        Some(if text.is_unset() { text.derive("") } else { text })
    }

    /// A file of middleware as a guard, with the paths that its `config.matcher` limits it to.
    fn middleware(&mut self, file: FileId) -> (Guard, Vec<String>) {
        let config = self.export(file, "config").map(|it| self.symbol(it)).unwrap_or_default();
        let listed = config.entry("matcher").into_iter().flat_map(Item::each);
        let matchers =
            listed.filter_map(|it| it.val.entry("source").unwrap_or(it).val.known().map(str::to_owned)).collect();
        let name = &self.world.project()[file].path;
        (Guard { name: name.clone(), anchor: Anchor::line(name, 1), code: None }, matchers)
    }
}

/// Whether a matcher of Next.js covers a path. It knows `/a/:rest*`, and `/((?!a|b).*)` for all but some.
fn matches(matcher: &str, path: &str) -> bool {
    let path = format!("/{}", path.trim_matches('/'));
    if let Some((before, (excluded, _))) =
        matcher.split_once("((?!").and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
    {
        return path.strip_prefix(before).is_some_and(|rest| !excluded.split('|').any(|it| rest.starts_with(it)));
    }
    let (fixed, is_open) = match matcher.rsplit_once('/') {
        Some((fixed, last)) if last.ends_with(['*', '+']) || last.contains(".*") => {
            (format!("{fixed}/{}", last.split([':', '(', '*']).next().unwrap_or_default()), true)
        }
        _ => (matcher.to_owned(), false),
    };
    let fixed = paths::normal(&fixed, true);
    paths::is_below(&path, &fixed)
        && (is_open || path.matches('/').count() == fixed.matches('/').count() && (fixed != "/" || path == "/"))
}
