//! What runs before the routes that the places of files declare: files of middleware, and layouts.

use coderec_packs::{FileRoute, GuardKind, Names};
use coderec_semantic::value::{Invocation, Item, Site, Val};
use coderec_semantic::{FileId, Resolution, Target};
use coderec_source::{Anchor, path};
use coderec_syntax::{Kind, Role, Space};

use super::builder::RouteBuilder;
use super::guards::{CONDITIONAL, MAX_NAME, guard, named};
use super::{Guard, GuardCode, paths};

/// Middleware is looked for this many calls deep.
const MAX_WRAPPERS: u8 = 4;

pub(super) struct Middleware {
    pub guards: Vec<Guard>,
    /// The paths that its `config.matcher` limits it to. With none, it covers all.
    matchers: Vec<String>,
}

impl Middleware {
    pub fn covers(&self, path: &str) -> bool {
        self.matchers.is_empty() || self.matchers.iter().any(|matcher| matches(matcher, path))
    }
}

fn unread(name: &str, site: Site) -> Guard {
    Guard {
        runs: GuardCode::Stated(GuardKind::Unknown, Vec::new()),
        ..named(name, site)
    }
}

/// Adds the guards that `item` is made of. A function in a library's wrapper runs after it.
fn add_parts(rule: &FileRoute, item: &Item, depth: u8, guards: &mut Vec<Guard>) {
    let Some(made) = item.val.as_opaque().filter(|_| depth > 0) else {
        return guards.push(guard(item));
    };
    let is_sequence = made.args.is_some() && rule.sequences.has(&made.name);
    if !is_sequence {
        let mut calls = item.val.chain().filter_map(Val::as_opaque);
        let decider = calls.find_map(|call| {
            let call = Invocation {
                site: call.site,
                method: "",
                receiver: None,
                types: Vec::new(),
                args: call.args.clone()?,
            };
            Some((call.site.key(), call.one(&rule.decider)?.clone()))
        });
        let name = made.site.node.get(Role::Callee).unwrap_or(made.site.node);
        let name = made.site.with(name).brief(MAX_NAME);
        guards.push(match decider {
            // Where the result of the call wraps a function, the decision may be left to that.
            Some((call, decider)) => match &decider.val {
                Val::Function(function) if made.args.is_none() || call == made.site.key() => {
                    Guard {
                        runs: GuardCode::Predicate(function.site.key()),
                        ..named(&name, decider.site)
                    }
                }
                _ => unread(&name, decider.site),
            },
            // A member that is taken by a pattern has no expression of its own.
            None if made.site.node.kind() == Kind::Pair => Guard {
                runs: GuardCode::Library(made.name.to_string()),
                ..named(Names::last(&made.name), made.site)
            },
            None => named(&name, made.site),
        });
    }
    for inner in made.arguments() {
        let is_wrapped = inner.val.as_function().is_some() && made.from.as_function().is_none();
        if is_sequence || is_wrapped {
            add_parts(rule, inner, depth - 1, guards);
        }
    }
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn middleware(&mut self, rule: &FileRoute, file: FileId) -> Middleware {
        let path = &self.world.project[file].path;
        let mut guards = Vec::new();
        // Its function is the default export, or has the file's name.
        let named_export = rule.middleware_export.as_deref();
        for export in [named_export.unwrap_or(path::stem(path)), "default"] {
            if guards.is_empty() {
                guards = self.exported_guards(rule, file, export);
            }
        }
        if guards.is_empty() {
            let runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
            guards.push(Guard::at(path.clone(), Anchor::line(path, 1), runs));
        }

        let config = self
            .export(file, "config")
            .map(|config| self.symbol(config));
        let config = config.unwrap_or_default();
        let listed = config.entry("matcher").into_iter().flat_map(Item::each);
        let sources = listed.map(|matcher| matcher.val.entry("source").unwrap_or(matcher));
        let matchers = sources.map(|source| source.val.known().map(str::to_owned));
        let matchers = matchers.collect::<Option<Vec<String>>>();
        if matchers.is_none() {
            for guard in &mut guards {
                guard.name += CONDITIONAL;
            }
        }
        Middleware {
            guards,
            matchers: matchers.unwrap_or_default(),
        }
    }

    /// The guards that an export of `file` is made of. Each is named after the file.
    pub fn exported_guards(&mut self, rule: &FileRoute, file: FileId, export: &str) -> Vec<Guard> {
        let path = &self.world.project[file].path;
        let mut guards = Vec::new();
        match self.look_up(file, Target::File(file), export, Space::Value) {
            Resolution::External(name) => {
                let runs = GuardCode::Library(name.clone());
                guards.push(Guard::at(name, Anchor::line(path, 1), runs));
            }
            Resolution::Own(Target::Decl(symbol)) => {
                if let Some(site) = self.world.site(symbol) {
                    add_parts(
                        rule,
                        &Item::new(self.symbol(symbol), site),
                        MAX_WRAPPERS,
                        &mut guards,
                    );
                }
            }
            _ => {}
        }
        let is_function = |guard: &Guard| matches!(guard.runs, GuardCode::Function(_));
        let is_only_function = guards.iter().filter(|guard| is_function(guard)).count() == 1;
        for guard in &mut guards {
            guard.code = None;
            guard.name = if is_function(guard) && is_only_function {
                path.clone()
            } else {
                format!("{path}: {}", guard.name)
            };
        }
        guards
    }

    /// What runs before the page in `file` alone: the layouts from `folder` down to it, and what it
    /// declares itself.
    pub fn page_guards(&mut self, rule: &FileRoute, folder: &str, file: FileId) -> Vec<Guard> {
        let project = self.world.project;
        let mut guards = Vec::new();
        if let Some((names, export)) = &rule.layouts {
            let page = &project[file].path;
            let mut layouts = Vec::new();
            for (id, other) in project.files_under(folder) {
                if path::is_within(page, path::parent(&other.path))
                    && names.has(path::name(&other.path))
                {
                    layouts.push((other.path.matches('/').count(), id));
                }
            }
            layouts.sort_unstable();
            for (_, layout) in layouts {
                guards.extend(self.exported_guards(rule, layout, export));
            }
        }
        if let Some(export) = &rule.guard_export {
            guards.extend(self.exported_guards(rule, file, export));
        }
        if let Some(key) = rule.guard_option.as_deref()
            && let Some(unit) = self.world.unit(file)
        {
            let pairs = unit
                .body
                .root()
                .walk()
                .filter(|node| node.kind() == Kind::Pair);
            for pair in pairs.filter(|pair| pair.name() == Some(key)) {
                let site = unit.site(pair.id());
                guards.push(unread(&site.brief(MAX_NAME), site));
            }
        }
        guards
    }
}

/// Whether a matcher of Next.js covers a path. It knows `/a/:rest*`, and `/((?!a|b).*)` for all but
/// some.
fn matches(matcher: &str, path: &str) -> bool {
    let path = format!("/{}", path.trim_matches('/'));
    if let Some((before, lookahead)) = matcher.split_once("((?!")
        && let Some((excluded, _)) = lookahead.split_once(')')
    {
        let is_excluded = |rest: &str| excluded.split('|').any(|start| rest.starts_with(start));
        return path
            .strip_prefix(before)
            .is_some_and(|rest| !is_excluded(rest));
    }
    if let Some((head, last)) = matcher.rsplit_once('/')
        && (last.ends_with(['*', '+']) || last.contains(".*"))
    {
        let fixed = last.split([':', '(', '*']).next().unwrap_or_default();
        return paths::is_below(&path, &paths::normal(&format!("{head}/{fixed}"), true));
    }
    let exact = paths::normal(matcher, true);
    paths::is_below(&path, &exact)
        && path.matches('/').count() == exact.matches('/').count()
        && (exact != "/" || path == "/")
}
