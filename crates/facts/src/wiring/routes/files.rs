//! Routes that the places of files declare.

use coderec_packs::{FileRoute, Join};
use coderec_semantic::{File, FileId, Framework, Symbol, Target, is_sample_or_script};
use coderec_source::{Anchor, path};
use coderec_syntax::{Flags, Kind, Node, Role, Space};

use super::paths::{self, ANY};
use super::{Guard, Route};
use crate::wiring::eval::{Item, Machine, Text, Val};

/// A part of a file's path as a part of a route. A group in parentheses adds none.
fn segment(name: &str) -> Option<String> {
    let parts = name.split(['[', ']']).filter(|it| !it.is_empty());
    let parameter = |part: &str| {
        format!(
            "{{{}}}",
            part.trim_start_matches('.')
                .split('=')
                .next()
                .unwrap_or_default()
        )
    };
    let written = parts.map(|part| {
        if name.contains(&format!("[{part}]")) {
            parameter(part)
        } else {
            part.to_owned()
        }
    });
    (!name.starts_with('(') || !name.ends_with(')')).then(|| written.collect())
}

/// A file's path with one plain extension, if it has one of `endings`.
fn plain_name(file: &str, endings: Option<&[&str]>, modes: &[String]) -> Option<String> {
    let (stem, extension) = file.rsplit_once('.')?;
    let stem = match endings {
        Some(endings) => endings
            .iter()
            .filter_map(|it| file.strip_suffix(it)?.strip_suffix('.'))
            .min_by_key(|it| it.len())?,
        None => stem,
    };
    let stem = modes
        .iter()
        .find_map(|it| stem.strip_suffix(it)?.strip_suffix('.'))
        .unwrap_or(stem);
    Some(format!("{stem}.{extension}"))
}

/// The names that a file exports, its own and those of others.
fn exports(file: &File) -> impl Iterator<Item = &str> {
    file.summary().into_iter().flat_map(|it| {
        let passed_on = it
            .imports
            .iter()
            .filter(|it| it.flags.contains(Flags::PUBLIC))
            .flat_map(|it| &it.items);
        it.exports
            .iter()
            .map(|it| it.name.as_str())
            .chain(passed_on.map(|it| it.local.as_str()))
    })
}

impl<'g> Machine<'g> {
    pub(super) fn file_routes(&mut self) -> Vec<Route> {
        let world = self.world;
        let mut routes = Vec::new();
        for framework in &world.graph.frameworks {
            for rule in &framework.pack.file_route {
                let packages = world
                    .graph
                    .packages
                    .all
                    .iter()
                    .filter(|it| rule.packages && !it.is_fixture())
                    .map(|it| &it.dir);
                let roots: std::collections::BTreeSet<&String> =
                    framework.roots.iter().chain(packages).collect();
                for root in roots
                    .into_iter()
                    .filter(|root| !is_sample_or_script(&path::child(root, "file")))
                {
                    self.folder_routes(framework, root, rule, &mut routes);
                }
            }
        }
        // A page and the function that loads its data are one route, which the second handles.
        routes.reverse();
        routes.sort_by_cached_key(|it| {
            (
                it.path.clone(),
                it.method.clone(),
                path::parent(&it.declared.file).to_owned(),
            )
        });
        routes.dedup_by(|a, b| {
            (&a.path, &a.method, path::parent(&a.declared.file))
                == (&b.path, &b.method, path::parent(&b.declared.file))
        });
        routes
    }

    fn folder_routes(
        &mut self,
        framework: &Framework,
        root: &str,
        rule: &FileRoute,
        routes: &mut Vec<Route>,
    ) {
        let project = self.world.project();
        let Some(folder) = rule
            .folders
            .iter()
            .map(|it| path::child(root, it))
            .find(|it| project.listing().has_folder(it))
        else {
            return;
        };
        let own_files = || {
            project
                .files_under(root)
                .filter(|(_, it)| framework.root_of(&it.path) == Some(root))
        };
        let config = rule
            .base
            .as_ref()
            .map(|(globs, _)| own_files().filter(|(_, it)| framework.has_file(globs, &it.path)));
        let config: Vec<FileId> = config.into_iter().flatten().map(|(id, _)| id).collect();
        let [base, endings] = [
            rule.base.as_ref().map(|(_, key)| key),
            rule.extensions.as_ref(),
        ]
        .map(|key| {
            config
                .iter()
                .find_map(|file| self.config_value(*file, key?))
        });
        let base = base
            .map(|it| it.as_text())
            .map(|it| if it.is_unset() { it.derive("") } else { it })
            .unwrap_or_default();
        let listed = endings.as_ref().and_then(|it| {
            it.each()
                .iter()
                .map(|it| it.val.known())
                .collect::<Option<Vec<_>>>()
        });
        // With endings that are computed, no file is sure to be a route.
        let base = match rule
            .extensions
            .as_ref()
            .filter(|_| endings.is_some() && listed.is_none())
        {
            Some(key) => base.join(&Text::new("/")).join(&Text::hole(key)),
            None => base,
        };
        let is_middleware = |file: &File| {
            plain_name(&file.path, listed.as_deref(), &[])
                .is_some_and(|it| framework.has_file(&rule.middleware, &it))
                && rule
                    .middleware_export
                    .as_ref()
                    .is_none_or(|wanted| exports(file).any(|it| it == wanted))
        };
        let middleware: Vec<(Guard, Vec<String>)> = own_files()
            .filter(|(_, it)| !rule.middleware.is_empty() && is_middleware(it))
            .map(|(file, _)| self.middleware(file))
            .collect();
        for (id, file) in project
            .files_under(&folder)
            .filter(|(_, it)| it.role == coderec_semantic::FileRole::Product)
        {
            let below = path::below(&file.path, &folder)
                .and_then(|it| plain_name(it, listed.as_deref(), &rule.modes));
            let Some(below) = below
                .as_deref()
                .filter(|it| rule.files.has(it) && !rule.except.has(it))
            else {
                continue;
            };
            let (stem, suffix) = match path::stem(below)
                .rsplit_once('.')
                .and_then(|(stem, it)| Some((stem, paths::method_in(it)?)))
            {
                Some((stem, method)) if rule.method == "suffix" => (stem, Some(method)),
                _ => (path::stem(below), None),
            };
            let names = path::parent(below)
                .split('/')
                .chain(Some(stem).filter(|it| rule.named && !it.eq_ignore_ascii_case("index")));
            let own = format!(
                "{}/{}",
                rule.prefix,
                names.filter_map(segment).collect::<Vec<_>>().join("/")
            );
            let own = match &rule.directive {
                Some(directive) => {
                    let text = project.text(id);
                    let Some(groups) = text.as_ref().and_then(|it| directive.0.captures(it.raw()))
                    else {
                        continue;
                    };
                    let written =
                        paths::normal(groups.name("path").map_or("", |it| it.as_str()), false);
                    if written.starts_with('/') {
                        written
                    } else {
                        format!("{own}/{written}")
                    }
                }
                None => self.own_path(id, rule).unwrap_or(own),
            };
            let full = paths::join(&base, &Text::new(&own.replace("//", "/")), Join::Slash);
            let handlers: Vec<(String, &str)> = match (rule.method.as_str(), rule.export.as_deref())
            {
                ("exports", _) => exports(file)
                    .filter_map(|name| {
                        Some((paths::method_in(name).filter(|it| it == name)?, name))
                    })
                    .collect(),
                ("suffix", _) => vec![(suffix.unwrap_or_else(|| ANY.to_owned()), "default")],
                (method, Some(export)) => exports(file)
                    .filter(|name| *name == export)
                    .take(1)
                    .map(|_| (method.to_owned(), export))
                    .collect(),
                (method, None) => vec![(method.to_owned(), "default")],
            };
            project.record_dependency(id);
            for (method, export) in handlers
                .into_iter()
                .filter(|_| file.language.is_none() || file.lines > 0)
            {
                let behind = rule.behind.as_ref().and_then(|suffix| {
                    self.class_behind(framework, &format!("{}{suffix}", file.path))
                });
                let (handler, symbol, wrappers) =
                    behind.unwrap_or_else(|| self.exported_handler(id, export));
                let covering = middleware.iter().filter(|(_, matchers)| {
                    matchers.is_empty() || matchers.iter().any(|it| matches(it, &own))
                });
                routes.push(Route {
                    method,
                    path: paths::finish(&full.text),
                    declared: Anchor::line(
                        &file.path,
                        if handler.file == file.path {
                            handler.line
                        } else {
                            1
                        },
                    ),
                    handler,
                    handler_name: symbol
                        .map(|it| it.qualified(project))
                        .filter(|it| it != "default")
                        .unwrap_or_default(),
                    handler_missing: false,
                    framework: framework.pack.name.clone(),
                    guards: covering
                        .map(|(guard, _)| guard.clone())
                        .chain(wrappers)
                        .collect(),
                    conditions: Vec::new(),
                    prefix_setting: full.setting.as_deref().map(str::to_owned),
                    is_page: rule.page,
                    symbol,
                    closure: None,
                    is_library: false,
                    branch: None,
                });
            }
        }
    }

    fn export(&mut self, file: FileId, name: &str) -> Option<Symbol> {
        match self
            .lookup
            .member(file, Target::File(file), name, Space::Value)
        {
            coderec_semantic::Resolution::Own(Target::Decl(symbol)) => Some(symbol),
            _ => None,
        }
    }

    /// Where an export of `file` is declared, and what is wrapped around it.
    fn exported_handler(
        &mut self,
        file: FileId,
        export: &str,
    ) -> (Anchor, Option<Symbol>, Vec<Guard>) {
        let project = self.world.project();
        let declared = self
            .export(file, export)
            .and_then(|it| Some((it, self.world.site(it)?)));
        let Some((symbol, site)) =
            declared.filter(|(it, _)| !it.get(project).span.range().is_empty())
        else {
            return (Anchor::line(&project[file].path, 1), None, Vec::new());
        };
        let item = Item::new(self.symbol(symbol), site);
        // The framework's own wrapper only gives the handler its type.
        let wrappers = self
            .handler_of(&item, None)
            .1
            .into_iter()
            .filter(|it| !it.name.to_lowercase().ends_with("eventhandler"));
        (
            site.unit.anchor(symbol.get(project).span),
            Some(symbol),
            wrappers.collect(),
        )
    }

    /// The first class of `file`, with the guards on it.
    fn class_behind(
        &mut self,
        framework: &Framework,
        file: &str,
    ) -> Option<(Anchor, Option<Symbol>, Vec<Guard>)> {
        let file = self.world.project().id(file)?;
        let (decl, _) = self
            .world
            .summary(file)?
            .declared()
            .find(|(_, it)| it.kind.is_type())?;
        let class = Symbol { file, decl };
        let guards = framework
            .pack
            .router
            .first()
            .map(|router| self.class_guards(router, class, Default::default()));
        Some((
            self.world.site(class)?.anchor(),
            Some(class),
            guards.unwrap_or_default(),
        ))
    }

    /// The first value under `key` in a config file that is no switch, as that of a rule inside the
    /// file may be.
    fn config_value(&mut self, file: FileId, key: &str) -> Option<Item<'g>> {
        let unit = self.world.unit(file)?;
        let at = self.top(unit);
        let has_key =
            |it: &Node| matches!(it.kind(), Kind::Pair | Kind::Export) && it.name() == Some(key);
        let values = unit
            .body
            .root()
            .walk()
            .filter(has_key)
            .filter_map(|it| it.get(Role::Value));
        values
            .map(|it| self.item(it, at))
            .find(|it| !matches!(it.val, Val::Bool(_)))
    }

    /// The path that a call in `file` gives it. One that is not from the top is not known.
    fn own_path(&mut self, file: FileId, rule: &FileRoute) -> Option<String> {
        let (names, selector) = rule.own_path.as_ref()?;
        let unit = self.world.unit(file)?;
        let is_it = |it: &Node| {
            it.kind() == Kind::Call && it.get(Role::Callee).is_some_and(|it| names.has(it.text()))
        };
        let node = unit.body.root().walk().find(is_it)?;
        let at = self.top(unit);
        let written = self.parts(node, at).1.one(selector)?.as_text().text;
        Some(if written.starts_with('/') {
            paths::normal(&written, true)
        } else {
            Text::hole("path").text.to_string()
        })
    }

    /// A file of middleware as a guard, with the paths that its `config.matcher` limits it to.
    fn middleware(&mut self, file: FileId) -> (Guard, Vec<String>) {
        let config = self
            .export(file, "config")
            .map(|it| self.symbol(it))
            .unwrap_or_default();
        let listed = config.entry("matcher").into_iter().flat_map(Item::each);
        let matchers = listed
            .filter_map(|it| {
                it.val
                    .entry("source")
                    .unwrap_or(it)
                    .val
                    .known()
                    .map(str::to_owned)
            })
            .collect();
        let name = &self.world.project()[file].path;
        (
            Guard {
                name: name.clone(),
                anchor: Anchor::line(name, 1),
                code: None,
            },
            matchers,
        )
    }
}

/// Whether a matcher of Next.js covers a path. It knows `/a/:rest*`, and `/((?!a|b).*)` for all but
/// some.
fn matches(matcher: &str, path: &str) -> bool {
    let path = format!("/{}", path.trim_matches('/'));
    if let Some((before, (excluded, _))) = matcher
        .split_once("((?!")
        .and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
    {
        return path
            .strip_prefix(before)
            .is_some_and(|rest| !excluded.split('|').any(|it| rest.starts_with(it)));
    }
    let (fixed, is_open) = match matcher.rsplit_once('/') {
        Some((fixed, last)) if last.ends_with(['*', '+']) || last.contains(".*") => (
            format!(
                "{fixed}/{}",
                last.split([':', '(', '*']).next().unwrap_or_default()
            ),
            true,
        ),
        _ => (matcher.to_owned(), false),
    };
    let fixed = paths::normal(&fixed, true);
    paths::is_below(&path, &fixed)
        && (is_open
            || path.matches('/').count() == fixed.matches('/').count()
                && (fixed != "/" || path == "/"))
}
