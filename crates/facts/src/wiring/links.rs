//! Edges that a framework makes from strings and types: dotted paths, templates, associations,
//! globs and registrations.

use coderec_packs::{EntryKind, Globs, LinkKind};
use coderec_semantic::{FileId, Symbol, Target};
use coderec_source::path;
use coderec_syntax::{DeclId, Family, Kind, Role, pascal_case};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::wiring::eval::{Call, HOLE, Item, Machine, Val, World};
use crate::wiring::inflect::singular;
use crate::wiring::routes::Routes;
use crate::wiring::scan::Found;
use crate::wiring::units::{Site, Unit};

/// A glob that matches more files than this says nothing of any one.
const MAX_MATCHES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: FileId,
    pub line: u32,
    pub to: FileId,
    pub kind: LinkKind,
    /// The declaration that it names, and the one that it stands in.
    pub symbol: Option<Symbol>,
    pub caller: Option<DeclId>,
}

impl<'g> Machine<'g> {
    fn push_link(&mut self, kind: LinkKind, site: Site<'g>, to: FileId, symbol: Option<Symbol>) {
        let caller = self.world.around(site).map(|it| it.decl);
        self.found.links.push(Link {
            from: site.unit.id,
            line: site.line(),
            to,
            kind,
            symbol,
            caller,
        });
    }

    pub(crate) fn link(&mut self, rule: &coderec_packs::Link, call: &Call<'g>) {
        let Some(to) = call.one(&rule.to) else { return };
        match (rule.kind, &to.val) {
            (LinkKind::Registration, Val::Type(class)) => {
                if let Some(Item {
                    val: Val::Type(interface),
                    ..
                }) = call.one(&rule.from)
                {
                    self.found
                        .links
                        .push(registration(self.world, *interface, *class));
                }
            }
            (LinkKind::Association, Val::Text(name))
                if !call
                    .args
                    .iter()
                    .any(|it| it.key.as_deref() == Some("polymorphic")) =>
            {
                let last = name.text.rsplit(['.', ':']).next().unwrap_or_default();
                let class = if last.starts_with(char::is_lowercase) {
                    pascal_case(&singular(last))
                } else {
                    last.to_owned()
                };
                self.found
                    .associations
                    .push((class, to.site.line(), self.world.around(call.site)));
            }
            (LinkKind::Template, Val::Text(name)) if name.is_known() => {
                let name = if rule.dots {
                    name.text.replace('.', "/")
                } else {
                    name.text.to_string()
                };
                self.link_template(&rule.folders, &name, call.site);
            }
            (LinkKind::Dotted, Val::Text(name)) => self.link_dotted(&name.text, to.site),
            (LinkKind::Glob, _) => to
                .each()
                .iter()
                .for_each(|it| self.link_glob(it, call.method == "context")),
            _ => {}
        }
    }

    /// Looks at each string of a file, for what it names and for SQL, addresses and stores.
    pub(crate) fn survey_strings(&mut self, unit: &'g Unit) {
        let packs = self
            .world
            .graph
            .frameworks
            .iter()
            .filter(|it| it.speaks(Some(unit.family)));
        let rules: Vec<_> = packs
            .flat_map(|it| &it.pack.link)
            .filter(|it| it.call.is_empty())
            .collect();
        let mut returned = None;
        for node in unit.body.root().walk() {
            returned = if node.kind() == Kind::Return {
                node.get(Role::Value).map(|it| it.id())
            } else {
                returned
            };
            let is_string = matches!(node.kind(), Kind::Str | Kind::Text)
                && !matches!(node.role(), Role::Doc | Role::Source);
            let Some(text) = node.string().filter(|_| is_string) else {
                continue;
            };
            let site = Site { unit, node };
            self.mark_sql(site, &text);
            self.note_store(&text, site);
            if text.len() > 200 || text.contains(char::is_whitespace) {
                continue;
            }
            for rule in &rules {
                // A bare word names a template only as what a handler returns.
                let may_be_template = text.contains(['.', '/'])
                    || unit.family != Family::Python && returned == Some(node.id());
                match rule.kind {
                    LinkKind::Dotted if text.contains('.') => self.link_dotted(&text, site),
                    LinkKind::Template if may_be_template => {
                        self.link_template(&rule.folders, &text, site)
                    }
                    _ => {}
                }
            }
        }
    }

    fn link_dotted(&mut self, dotted: &str, site: Site<'g>) {
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && part.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        match dotted
            .split(['.', ':'])
            .all(is_name)
            .then(|| self.lookup.dotted(site.unit.id, dotted))
            .flatten()
        {
            Some(Target::File(file)) => self.push_link(LinkKind::Dotted, site, file, None),
            Some(Target::Decl(symbol)) => {
                self.push_link(LinkKind::Dotted, site, symbol.file, Some(symbol))
            }
            _ => {}
        }
    }

    fn link_template(&mut self, folders: &[String], name: &str, site: Site<'g>) {
        if let Some(file) = template(self.world, folders, name, site.unit) {
            self.world.project().record_dependency(file);
            self.push_link(LinkKind::Template, site, file, None);
        }
    }

    fn link_glob(&mut self, item: &Item<'g>, is_folder: bool) {
        // `Rails.root.join("lib/*.rb")` and `"#{Rails.root}/lib/*.rb"` start at some folder above.
        let last = if let Val::CallResult(made) = &item.val {
            made.args.as_deref().and_then(<[_]>::last)
        } else {
            Some(item)
        };
        let Some(Val::Text(text)) = last.map(|it| &it.val) else {
            return;
        };
        let tail = text.text.rsplit(HOLE[1]).next().unwrap_or_default();
        let written = if is_folder {
            format!("{tail}/**/*")
        } else {
            tail.to_owned()
        };
        let project = self.world.project();
        let here = path::parent(&item.site.unit.path);
        let starts: Vec<&str> = if written.starts_with('.') {
            vec![here]
        } else {
            path::ancestors(here).collect()
        };
        let (fixed, _) = written.trim_start_matches('/').split_at(
            written
                .trim_start_matches('/')
                .find(['*', '{'])
                .unwrap_or(0),
        );
        let folder = path::parent(fixed);
        let rest = &written.trim_start_matches('/')[fixed.rfind('/').map_or(0, |at| at + 1)..];
        let dir = starts
            .iter()
            .filter_map(|start| path::join(start, folder))
            .find(|dir| project.listing().has_folder(dir));
        let Some((dir, globs)) = dir.filter(|_| !folder.is_empty()).zip(Globs::of(rest)) else {
            return;
        };
        let files = project.files_under(&dir).filter(|(_, it)| {
            it.is_source() && path::below(&it.path, &dir).is_some_and(|it| globs.has(it))
        });
        for (file, _) in files.take(MAX_MATCHES) {
            self.push_link(LinkKind::Glob, item.site, file, None);
        }
    }
}

/// The template `name` in the nearest of the folders called one of `folders`. A partial has a `_`
/// before its name.
fn template(world: &World, folders: &[String], name: &str, from: &Unit) -> Option<FileId> {
    let project = world.project();
    let name = name.trim_start_matches('/');
    let own = path::stem(&from.path)
        .strip_suffix("_controller")
        .filter(|_| !name.contains('/'));
    let own = own.and_then(|own| {
        Some(path::child(
            path::parent(from.path.split_once("controllers/")?.1),
            own,
        ))
    });
    let beside = folders
        .iter()
        .find_map(|it| from.path.split_once(&format!("{it}/")))
        .filter(|_| !name.contains('/') && from.family == Family::Ruby);
    let inner = own
        .or(beside.map(|(_, below)| path::parent(below).to_owned()))
        .unwrap_or_else(|| path::parent(name).to_owned());
    let base = path::name(name);
    let partial = format!("_{}", path::name(name));
    let candidates = world
        .templates
        .get(base.split('.').next()?)
        .into_iter()
        .chain(world.templates.get(partial.as_str()))
        .flatten();
    let fitting = candidates.filter(|file| {
        let dir = path::parent(&project[**file].path);
        let file_name = path::name(&project[**file].path);
        let is_named = [base, &partial].iter().any(|it| {
            file_name
                .strip_prefix(it)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        let root = dir
            .strip_suffix(inner.as_str())
            .filter(|root| inner.is_empty() || root.ends_with('/'));
        is_named
            && root.is_some_and(|root| {
                folders
                    .iter()
                    .any(|it| it == path::name(root.trim_end_matches('/')))
            })
    });
    let shared = |file: &&FileId| {
        project[**file]
            .path
            .split('/')
            .zip(from.path.split('/'))
            .take_while(|(a, b)| a == b)
            .count()
    };
    fitting.rev().max_by_key(shared).copied()
}

/// The files below the folders in which some pack looks for templates, by their names up to the
/// first dot.
pub(crate) fn templates(graph: &coderec_semantic::Graph) -> FxHashMap<&str, Vec<FileId>> {
    let folders: FxHashSet<&str> = graph
        .frameworks
        .iter()
        .flat_map(|it| &it.pack.link)
        .flat_map(|it| &it.folders)
        .map(String::as_str)
        .collect();
    let mut all: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
    for (id, file) in graph.project.files().filter(|(_, it)| {
        path::parent(&it.path)
            .split('/')
            .any(|name| folders.contains(name))
    }) {
        all.entry(path::name(&file.path).split('.').next().unwrap_or_default())
            .or_default()
            .push(id);
    }
    all
}

/// Whoever asks for the interface gets the class, so the edge starts at the interface.
fn registration(world: &World, interface: Symbol, class: Symbol) -> Link {
    let line = interface.get(world.project()).line;
    Link {
        from: interface.file,
        line,
        to: class.file,
        kind: LinkKind::Registration,
        symbol: None,
        caller: None,
    }
}

pub(crate) fn gather(world: &World, found: &[Found], routes: &Routes) -> Vec<Link> {
    let project = world.project();
    let wrappers = FxHashSet::default();
    let mut machine = Machine::new(world, &wrappers);
    let mut links: Vec<Link> = found
        .iter()
        .flat_map(|it| it.links.iter().copied())
        .chain(routes.links.iter().copied())
        .collect();
    let mut models: FxHashMap<&str, Vec<Symbol>> = FxHashMap::default();
    for entry in found.iter().flat_map(|it| &it.registered) {
        match (
            entry.kind,
            entry.symbol.filter(|it| it.get(project).kind.is_type()),
        ) {
            (EntryKind::Model, Some(class)) => models
                .entry(
                    project[class.file]
                        .summary()
                        .map_or("", |it| &it.decl(class.decl).name),
                )
                .or_default()
                .push(class),
            (EntryKind::Component, Some(class))
                if matches!(
                    project[class.file].family(),
                    Some(Family::Java | Family::Kotlin)
                ) =>
            {
                let interfaces = machine
                    .own_lineage(class)
                    .into_iter()
                    .filter(|it| it.get(project).kind == coderec_syntax::DeclKind::Interface);
                links.extend(interfaces.map(|it| registration(world, it, class)));
            }
            _ => {}
        }
    }
    for (from, (name, line, owner)) in found.iter().flat_map(|it| {
        it.associations
            .iter()
            .filter_map(|one| Some((it.file?, one)))
    }) {
        let mut classes = models.get(name.as_str()).cloned().unwrap_or_default();
        classes.dedup();
        if let [class] = classes[..] {
            let caller = owner.map(|it| it.decl);
            links.push(Link {
                from,
                line: *line,
                to: class.file,
                kind: LinkKind::Association,
                symbol: Some(class),
                caller,
            });
        }
    }
    links.retain(|it| it.from != it.to);
    links.sort_unstable();
    links.dedup();
    links
}
