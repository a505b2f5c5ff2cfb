//! Edges that a framework makes from strings and types: dotted paths, templates, associations,
//! globs and registrations.

use coderec_packs::{EntryKind, Globs, LinkKind};
use coderec_semantic::value::{HOLE, Invocation, Item, Site, Unit, Val};
use coderec_semantic::{FileId, Graph, Symbol, Target};
use coderec_source::path;
use coderec_syntax::{DeclId, DeclKind, pascal_case};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::wiring::inflect::singular;
use crate::wiring::routes::Routes;
use crate::wiring::scan::{Scanner, Scans};
use crate::wiring::world::World;

/// A glob that matches more files than this says nothing of any one.
const MAX_MATCHES: usize = 2000;
/// A longer string is no dotted path and no name of a template.
const MAX_NAME: usize = 200;

type LinkRule = coderec_packs::Link;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: FileId,
    pub line: u32,
    pub to: FileId,
    pub kind: LinkKind,
    /// The declaration that it names.
    pub symbol: Option<Symbol>,
    /// The declaration that it stands in.
    pub caller: Option<DeclId>,
}

/// A link to a model that is known by its name, until all models have been found.
pub(crate) struct Association {
    class: String,
    line: u32,
    owner: Option<DeclId>,
}

impl<'g> Scanner<'_, 'g> {
    fn push_link(&mut self, kind: LinkKind, site: Site<'g>, to: FileId, symbol: Option<Symbol>) {
        let caller = self.world.around(site).map(|symbol| symbol.decl);
        self.found().links.push(Link {
            from: site.unit.id,
            line: site.line(),
            to,
            kind,
            symbol,
            caller,
        });
    }

    pub fn link(&mut self, rule: &LinkRule, call: &Invocation<'g>) {
        let Some(to) = call.one(&rule.to) else { return };
        match (rule.kind, &to.val) {
            (LinkKind::Registration, Val::Type(class)) => {
                if let Some(interface) = call.one(&rule.from).and_then(|from| from.val.as_type()) {
                    self.link_implementation(interface, *class);
                }
            }
            (LinkKind::Association, Val::Text(name)) if call.named("polymorphic").is_none() => {
                let last = name.text.rsplit(['.', ':']).next().unwrap_or_default();
                let class = if last.starts_with(char::is_lowercase) {
                    pascal_case(&singular(last))
                } else {
                    last.to_owned()
                };
                let association = Association {
                    class,
                    line: to.site.line(),
                    owner: self.world.around(call.site).map(|owner| owner.decl),
                };
                self.found().associations.push(association);
            }
            (LinkKind::Template, Val::Text(name)) if name.is_known() && rule.dots => {
                self.link_template(rule, &name.text.replace('.', "/"), call.site);
            }
            (LinkKind::Template, Val::Text(name)) if name.is_known() => {
                self.link_template(rule, &name.text, call.site);
            }
            (LinkKind::Dotted, Val::Text(name)) => self.link_dotted(&name.text, to.site),
            (LinkKind::Glob, _) => {
                for glob in to.each() {
                    self.link_glob(glob, rule.recursive);
                }
            }
            _ => {}
        }
    }

    /// Applies the `rules` that need no call to a string.
    pub fn link_string(
        &mut self,
        rules: &[&LinkRule],
        text: &str,
        site: Site<'g>,
        is_returned: bool,
    ) {
        if text.len() > MAX_NAME || text.contains(char::is_whitespace) {
            return;
        }
        for rule in rules {
            // A bare word names a template only as what a handler returns.
            let may_be_template = text.contains(['.', '/']) || is_returned && !rule.needs_path;
            match rule.kind {
                LinkKind::Dotted if text.contains('.') => self.link_dotted(text, site),
                LinkKind::Template if may_be_template => self.link_template(rule, text, site),
                _ => {}
            }
        }
    }

    /// Links the interfaces of a component to it, if a pack says that a container does.
    pub fn link_interfaces(&mut self, class: Symbol, site: Site<'g>) {
        let world = self.world;
        let mut rules = world
            .frameworks_of(site.unit)
            .flat_map(|framework| &framework.pack.link);
        if class.get(world.project).kind.is_type()
            && rules.any(|rule| rule.kind == LinkKind::Registration && rule.call.is_empty())
        {
            for base in self.own_lineage(class) {
                if base.get(world.project).kind == DeclKind::Interface {
                    self.link_implementation(base, class);
                }
            }
        }
    }

    /// Whoever asks for the interface gets the class, so the edge starts at the interface.
    fn link_implementation(&mut self, interface: Symbol, class: Symbol) {
        let line = interface.get(self.world.project).line;
        self.found().links.push(Link {
            from: interface.file,
            line,
            to: class.file,
            kind: LinkKind::Registration,
            symbol: None,
            caller: None,
        });
    }

    fn link_dotted(&mut self, dotted: &str, site: Site<'g>) {
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && part.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        if !dotted.split(['.', ':']).all(is_name) {
            return;
        }
        match self.dotted(site.unit.id, dotted) {
            Some(Target::File(file)) => self.push_link(LinkKind::Dotted, site, file, None),
            Some(Target::Decl(symbol)) => {
                self.push_link(LinkKind::Dotted, site, symbol.file, Some(symbol));
            }
            _ => {}
        }
    }

    fn link_template(&mut self, rule: &LinkRule, name: &str, site: Site<'g>) {
        if let Some(file) = template(self.world, rule, name, site.unit) {
            self.world.project.record_dependency(file);
            self.push_link(LinkKind::Template, site, file, None);
        }
    }

    fn link_glob(&mut self, item: &Item<'g>, is_folder: bool) {
        // `Rails.root.join("lib/*.rb")` and `"#{Rails.root}/lib/*.rb"` start at some folder above.
        let last = match &item.val {
            Val::Opaque(call) => call.arguments().last(),
            _ => Some(item),
        };
        let Some(Val::Text(text)) = last.map(|last| &last.val) else {
            return;
        };
        let mut written = text
            .text
            .rsplit(HOLE[1])
            .next()
            .unwrap_or_default()
            .to_owned();
        if is_folder {
            written += "/**/*";
        }
        let glob = written.trim_start_matches('/');
        let fixed = &glob[..glob.find(['*', '{']).unwrap_or(0)];
        let Some((folder, _)) = fixed.rsplit_once('/') else {
            return;
        };
        let project = self.world.project;
        let searched = if written.starts_with('.') {
            1
        } else {
            usize::MAX
        };
        let starts = path::ancestors(path::parent(&item.site.unit.path)).take(searched);
        let mut dirs = starts.filter_map(|start| path::join(start, folder));
        let dir = dirs.find(|dir| project.listing().has_folder(dir));
        let (Some(dir), Some(globs)) = (dir, Globs::of(&glob[folder.len() + 1..])) else {
            return;
        };
        let files = project.files_under(&dir).filter(|(_, file)| {
            file.is_source() && path::below(&file.path, &dir).is_some_and(|path| globs.has(path))
        });
        for (file, _) in files.take(MAX_MATCHES) {
            self.push_link(LinkKind::Glob, item.site, file, None);
        }
    }
}

/// The folder, below one of the rule's, in which the file `from` finds the template `name`.
fn template_folder(rule: &LinkRule, name: &str, from: &str) -> String {
    if name.contains('/') {
        return path::parent(name).to_owned();
    }
    if let Some(controller) = path::stem(from).strip_suffix("_controller")
        && let Some((_, below)) = from.split_once("controllers/")
    {
        return path::child(path::parent(below), controller);
    }
    let mut folders = rule.folders.iter();
    match folders.find_map(|folder| from.split_once(&format!("{folder}/"))) {
        Some((_, below)) if rule.relative => path::parent(below).to_owned(),
        _ => String::new(),
    }
}

/// The template `name` in the nearest of the rule's folders. A partial has a `_` before its name.
fn template(world: &World, rule: &LinkRule, name: &str, from: &Unit) -> Option<FileId> {
    let name = name.trim_start_matches('/');
    let base = path::name(name);
    let partial = format!("_{base}");
    let keys = [base.split('.').next()?, &partial];
    let candidates = keys.into_iter().filter_map(|key| world.templates.get(key));
    let inner = template_folder(rule, name, &from.path);
    let fits = |file: &FileId| {
        let path = &world.project[*file].path;
        let is_named = |stem: &str| {
            let rest = path::name(path).strip_prefix(stem);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let Some(root) = path::parent(path).strip_suffix(inner.as_str()) else {
            return false;
        };
        let root_name = path::name(root.trim_end_matches('/'));
        (is_named(base) || is_named(&partial))
            && (inner.is_empty() || root.ends_with('/'))
            && rule.folders.iter().any(|folder| folder == root_name)
    };
    let shared_folders = |file: &FileId| {
        let parts = world.project[*file]
            .path
            .split('/')
            .zip(from.path.split('/'));
        parts.take_while(|(one, other)| one == other).count()
    };
    let fitting = candidates.flatten().copied().filter(fits);
    fitting.rev().max_by_key(shared_folders)
}

/// The files below the folders in which some pack looks for templates, by their names up to the
/// first dot.
pub(crate) fn templates(graph: &Graph) -> FxHashMap<&str, Vec<FileId>> {
    let rules = graph
        .frameworks
        .iter()
        .flat_map(|framework| &framework.pack.link);
    let folders: FxHashSet<&str> = rules
        .flat_map(|rule| &rule.folders)
        .map(String::as_str)
        .collect();
    let mut templates: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
    for (id, file) in graph.project.files() {
        if path::parent(&file.path)
            .split('/')
            .any(|name| folders.contains(name))
        {
            let stem = path::name(&file.path).split('.').next().unwrap_or_default();
            templates.entry(stem).or_default().push(id);
        }
    }
    templates
}

pub(crate) fn gather(world: &World, scans: &Scans, routes: &Routes) -> Vec<Link> {
    let mut models: FxHashMap<&str, Vec<Symbol>> = FxHashMap::default();
    for entry in scans.iter().flat_map(|(_, found)| &found.registered) {
        if let (EntryKind::Model, Some(class)) = (entry.kind, entry.symbol) {
            let decl = class.get(world.project);
            let namesakes = models.entry(&decl.name).or_default();
            if decl.kind.is_type() && !namesakes.contains(&class) {
                namesakes.push(class);
            }
        }
    }
    let mut links = routes.links.clone();
    for (file, found) in scans {
        links.extend_from_slice(&found.links);
        for association in &found.associations {
            if let Some(&[class]) = models.get(association.class.as_str()).map(Vec::as_slice) {
                links.push(Link {
                    from: *file,
                    line: association.line,
                    to: class.file,
                    kind: LinkKind::Association,
                    symbol: Some(class),
                    caller: association.owner,
                });
            }
        }
    }
    links.retain(|link| link.from != link.to);
    links.sort_unstable();
    links.dedup();
    links
}
