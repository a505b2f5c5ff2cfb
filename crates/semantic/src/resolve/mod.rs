//! Resolves imports as each toolchain would, and follows names through them to their declarations.

mod go;
mod imports;
mod index;
mod lookup;
mod members;
mod nominal;
mod python;
mod rust;
mod script;
#[cfg(test)]
mod tests;

use coderec_source::{IgnoreRules, path};
use coderec_syntax::{Decl, DeclId, DeclKind, Family, Import, Name, Space, Summary, Use};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::imports::{Edge, EdgeKind, External, Imports, Reference, Unresolved};
use self::index::{Definition, FileIndex};
pub use self::lookup::{Lookup, Resolution};
use crate::{FileId, Framework, Packages, Project};

/// A declaration in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub file: FileId,
    pub decl: DeclId,
}

impl Symbol {
    pub fn get(self, project: &Project) -> &Decl {
        summary(project, self.file).decl(self.decl)
    }
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Decl(Symbol),
    /// A module that is a file.
    File(FileId),
    /// A Python package with no `__init__.py`: the first `length` bytes of the path of `file`.
    Folder {
        file: FileId,
        length: u32,
    },
    /// A Go package, by its position among them.
    Package(u32),
    /// A namespace that spans files, by its position among them.
    Namespace(u32),
    /// Something outside the repository.
    External,
}

/// Why an import leads to no file, though it does not name an outside package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum UnresolvedKind {
    /// It names a path or a module of this repository that is not there.
    Missing,
    /// It has the form of an alias, and no config makes it a file.
    Alias,
    /// It names a file that git ignores, which a build would write.
    Generated,
    /// It names a file that exists but is left out of the source.
    Excluded,
    /// It is missing, and the code expects that it may be.
    Optional,
}

impl UnresolvedKind {
    /// Whether it may hide a true edge between two files of the source.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Missing | Self::Alias)
    }
}

/// What the source of an import names.
#[derive(Clone, Debug, PartialEq)]
enum Source {
    Found {
        target: Target,
        by_alias: bool,
    },
    /// A package by its name, or with no name a part of the language.
    External(Name),
    Lost(UnresolvedKind),
}

impl Source {
    fn found(target: Target) -> Self {
        Self::Found {
            target,
            by_alias: false,
        }
    }

    fn target(&self) -> Option<Target> {
        match self {
            Self::Found { target, .. } => Some(*target),
            Self::External(_) => Some(Target::External),
            Self::Lost(_) => None,
        }
    }
}

/// Explains paths that an import names and the listing lacks.
struct Absences<'p> {
    project: &'p Project,
    ignored: IgnoreRules,
}

impl<'p> Absences<'p> {
    fn new(project: &'p Project) -> Self {
        Self {
            project,
            ignored: project.ignore_rules(),
        }
    }

    /// Why nothing is found at `stem`, with any of `suffixes`.
    fn explain(&self, stem: &str, suffixes: &[&str]) -> UnresolvedKind {
        let listing = self.project.listing();
        let candidates: Vec<String> = suffixes
            .iter()
            .map(|suffix| format!("{stem}{suffix}"))
            .collect();
        let is_left_out = |file: &String| {
            listing
                .left_out()
                .iter()
                .any(|left| path::is_within(file, &left.path))
        };
        if candidates
            .iter()
            .any(|file| self.ignored.is_ignored(file, false))
        {
            UnresolvedKind::Generated
        } else if candidates
            .iter()
            .any(|file| listing.hidden().binary_search(file).is_ok() || is_left_out(file))
        {
            UnresolvedKind::Excluded
        } else {
            UnresolvedKind::Missing
        }
    }
}

/// The file or folder that `file` is once the symbolic links on its way are followed.
fn real_path(project: &Project, file: &str) -> Option<String> {
    let links = project.listing().links();
    let (link, target) = path::ancestors(file).find_map(|dir| links.get_key_value(dir))?;
    Some(path::child(target, path::below(file, link)?))
}

fn summary(project: &Project, file: FileId) -> &Summary {
    static EMPTY: std::sync::LazyLock<Summary> = std::sync::LazyLock::new(Summary::default);
    project[file].summary().unwrap_or(&EMPTY)
}

/// The names of a repository.
pub struct Names {
    /// By file.
    indexes: Vec<FileIndex>,
    /// By file, then by import. A Rust `use` has none that counts: its path is looked up when it is
    /// needed.
    sources: Vec<Vec<Source>>,
    python: python::Roots,
    go: go::Packages,
    rust: rust::Crates,
    nominal: nominal::Namespaces,
    auto_imports: script::AutoImports,
    attached: Attached,
}

/// Members that are declared outside their type, by their name and then their type: Go's methods,
/// the items of Rust's `impl` blocks, and what a script assigns to a function or its prototype.
type Attached = FxHashMap<Name, FxHashMap<Symbol, Vec<Symbol>>>;

impl Names {
    pub(crate) fn build(project: &Project, packages: &Packages, frameworks: &[Framework]) -> Self {
        let absences = Absences::new(project);
        let script = script::Resolver::new(project, packages, &absences);
        let python = python::Roots::new(project, packages);
        let go = go::Packages::new(project, packages);
        let rust = rust::Crates::new(project, packages);
        let nominal = nominal::Namespaces::new(project, packages);
        let files = nominal::Files::new(project, &absences);
        let source = |file: FileId, index: usize, import: &Import| match project[file].family() {
            Some(Family::Script) => script.resolve(file, import),
            Some(Family::Python) => python.resolve(project, &absences, file, import),
            Some(Family::Go) => go.resolve(project, &absences, file, import),
            Some(Family::Rust) | None => rust.module_source(&absences, file, index),
            Some(family) => files.resolve(file, family, import),
        };
        let of_file = |(id, _)| {
            let imports = summary(project, id).imports.iter().enumerate();
            (
                FileIndex::of(summary(project, id), project[id].family()),
                imports
                    .map(|(index, import)| source(id, index, import))
                    .collect(),
            )
        };
        let (indexes, sources) = project.par_files().map(of_file).unzip();
        let auto_imports = script::AutoImports::new(project, frameworks);
        let mut names = Self {
            indexes,
            sources,
            python,
            go,
            rust,
            nominal,
            auto_imports,
            attached: FxHashMap::default(),
        };
        names.attached = names.attach(project);
        names
    }

    fn attach(&self, project: &Project) -> Attached {
        let mut attached = Attached::default();
        for (file, summary) in [Family::Go, Family::Rust, Family::Script]
            .into_iter()
            .flat_map(|it| project.summaries(it))
        {
            for (id, decl) in summary
                .declared()
                .filter(|(_, decl)| decl.kind == DeclKind::Impl || decl.is_attached())
            {
                let Some(owner) = self.subject(project, Symbol { file, decl: id }) else {
                    continue;
                };
                let own = decl.is_attached().then_some((id, decl));
                for (member, decl) in summary.members(id).chain(own) {
                    attached
                        .entry(decl.name.clone())
                        .or_default()
                        .entry(owner)
                        .or_default()
                        .push(Symbol { file, decl: member });
                }
            }
        }
        attached
    }

    /// The type that a Go method or an `impl` block is for, or that an alias stands for.
    pub fn subject(&self, project: &Project, symbol: Symbol) -> Option<Symbol> {
        let decl = symbol.get(project);
        let path: Vec<&str> = decl
            .subject
            .as_ref()
            .filter(|_| decl.kind != DeclKind::Namespace)?
            .split('.')
            .collect();
        let mut search = Search::new(self, project);
        match search.path(
            Scope {
                file: symbol.file,
                inner: decl.parent,
            },
            None,
            &path,
            Space::Type,
        ) {
            Some((Target::Decl(found), length)) if length == path.len() && found != symbol => {
                Some(found)
            }
            _ => None,
        }
    }

    /// What `path` stands for at the top level of `file`.
    pub fn resolve(
        &self,
        project: &Project,
        file: FileId,
        path: &[&str],
        space: Space,
    ) -> Option<Target> {
        let (target, length) =
            Search::new(self, project).path(Scope::top(file), None, path, space)?;
        (length == path.len() || target == Target::External).then_some(target)
    }

    pub fn is_binary_root(&self, file: FileId) -> bool {
        self.rust.is_binary_root(file)
    }

    /// The files that are compiled for tests alone, whatever their names.
    pub(crate) fn test_files(&self) -> impl Iterator<Item = FileId> {
        self.rust.test_files()
    }
}

/// The top level of a file, or the inside of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    pub file: FileId,
    pub inner: Option<DeclId>,
}

impl Scope {
    pub fn top(file: FileId) -> Self {
        Self { file, inner: None }
    }
}

/// Lookups, with the memory that ends cycles and saves repeats. Each language adds its rules in its
/// own file.
pub(crate) struct Search<'g> {
    names: &'g Names,
    project: &'g Project,
    /// Each question that was asked. One that is still being answered has no answer yet.
    asked: FxHashMap<Question, Option<Target>>,
    /// The questions that found nothing while another was being answered.
    unanswered: Vec<Question>,
    depth: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    scope: Scope,
    name: Name,
    space: Space,
    /// Whether only what other modules may see counts.
    is_outside: bool,
}

/// No chain of re-exports is followed further.
const MAX_CHAIN: u32 = 200;

impl<'g> Search<'g> {
    pub fn new(names: &'g Names, project: &'g Project) -> Self {
        Self {
            names,
            project,
            asked: FxHashMap::default(),
            unanswered: Vec::new(),
            depth: 0,
        }
    }

    pub fn summary(&self, file: FileId) -> &'g Summary {
        summary(self.project, file)
    }

    pub fn index(&self, file: FileId) -> &'g FileIndex {
        &self.names.indexes[file.index()]
    }

    fn source(&self, file: FileId, import: usize) -> &'g Source {
        &self.names.sources[file.index()][import]
    }

    /// Answers a question once. While `answer` runs, the same question finds nothing, which ends a
    /// cycle.
    fn once(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
        is_outside: bool,
        answer: impl FnOnce(&mut Self) -> Option<Target>,
    ) -> Option<Target> {
        let question = || Question {
            scope,
            name: name.into(),
            space,
            is_outside,
        };
        if let Some(known) = self.asked.get(&question()) {
            return *known;
        }
        if self.depth >= MAX_CHAIN {
            return None;
        }
        self.asked.insert(question(), None);
        self.depth += 1;
        let found = answer(self);
        self.depth -= 1;
        self.asked.insert(question(), found);
        if self.depth == 0 {
            // What found nothing on the way may have done so only because of a cycle.
            for question in self.unanswered.drain(..) {
                let _ = self.asked.remove(&question);
            }
        } else if found.is_none() {
            self.unanswered.push(question());
        }
        found
    }

    fn use_(&mut self, file: FileId, it: &Use) -> Option<(Target, usize)> {
        let path: Vec<&str> = it.path.split('.').collect();
        self.path(
            Scope {
                file,
                inner: it.namespace,
            },
            it.import.map(|index| index as usize),
            &path,
            it.space,
        )
    }

    /// Follows `path` as far as it leads. Gives the last target, and how many names led to it.
    pub fn path(
        &mut self,
        scope: Scope,
        import: Option<usize>,
        path: &[&str],
        space: Space,
    ) -> Option<(Target, usize)> {
        let space_at = |at: usize| {
            if at + 1 == path.len() {
                space
            } else {
                Space::Type
            }
        };
        let first = *path.first()?;
        let mut target = match import {
            Some(import) => {
                let item = self.summary(scope.file).imports[import]
                    .items
                    .iter()
                    .position(|item| item.local == first)?;
                self.item(scope.file, import, item, space_at(0))?
            }
            None => self.first(scope, first, space_at(0))?,
        };
        for (at, name) in path.iter().enumerate().skip(1) {
            match self.member(scope, target, name, space_at(at)) {
                Some(Target::External) => return Some((Target::External, at + 1)),
                Some(member) => target = member,
                None => return Some((target, at)),
            }
        }
        Some((target, path.len()))
    }

    /// What the first name of a path stands for in `scope`.
    pub fn first(&mut self, scope: Scope, name: &str, space: Space) -> Option<Target> {
        match self.project[scope.file].family()? {
            Family::Script => self
                .script_local(scope, name, space)
                .or_else(|| self.auto_imported(scope.file, name, space)),
            Family::Python => self.python_name(scope.file, name),
            Family::Go => self.go_name(scope.file, name),
            Family::Rust => self.rust_first(scope, name, space),
            Family::Template => self.template_name(scope.file, name),
            _ => self.nominal_first(scope, name, space),
        }
    }

    /// What an item of an import stands for.
    fn item(&mut self, file: FileId, import: usize, item: usize, space: Space) -> Option<Target> {
        match self.project[file].family()? {
            Family::Script => self.script_item(file, import, item, space),
            Family::Python => self.python_item(file, import, item),
            Family::Go => self.source(file, import).target(),
            Family::Rust => self.rust_import(file, import, space),
            _ => None,
        }
    }

    fn define(&mut self, file: FileId, definition: Definition, space: Space) -> Option<Target> {
        match definition {
            Definition::Decl(decl) => Some(Target::Decl(Symbol { file, decl })),
            Definition::Item { import, item } => {
                self.item(file, import as usize, item as usize, space)
            }
        }
    }

    /// The member `name` of `target`, as seen from the scope `from`.
    pub fn member(
        &mut self,
        from: Scope,
        target: Target,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        match target {
            Target::External => Some(Target::External),
            Target::Package(package) => self
                .names
                .go
                .declarations(package, name, self.project, from.file)
                .next()
                .map(Target::Decl),
            Target::Folder { .. } => python::submodule(self.project, target, name),
            Target::Namespace(_) => self.nominal_member(from, target, name, space),
            Target::Decl(symbol) if self.family(symbol.file).is_nominal() => {
                self.nominal_member(from, target, name, space)
            }
            Target::File(file) => match self.project[file].family()? {
                Family::Script => self.script_export(file, name, space),
                Family::Python => self
                    .python_name(file, name)
                    .or_else(|| python::submodule(self.project, target, name)),
                Family::Rust => self.rust_member(Scope::top(file), name, space),
                _ => None,
            },
            Target::Decl(symbol) => {
                let inside = Scope {
                    file: symbol.file,
                    inner: Some(symbol.decl),
                };
                if symbol.get(self.project).kind == DeclKind::Namespace
                    && self.project[symbol.file].family() == Some(Family::Rust)
                {
                    return self.rust_member(inside, name, space);
                }
                self.once(inside, name, space, true, |this| {
                    this.type_member(from, symbol, name, space)
                })
            }
        }
    }

    fn type_member(
        &mut self,
        from: Scope,
        symbol: Symbol,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let is_rust = self.project[symbol.file].family() == Some(Family::Rust);
        let own = self
            .index(symbol.file)
            .decls(Some(symbol.decl), name)
            .map(|decl| Symbol {
                file: symbol.file,
                decl,
            });
        let attached = self.attached(symbol, name).iter().copied();
        // A path never names a field in Rust, and a method of the same name is common.
        if let Some(found) = own
            .chain(attached)
            .find(|it| !is_rust || it.get(self.project).kind != DeclKind::Field)
        {
            return Some(Target::Decl(found));
        }
        let decl = symbol.get(self.project);
        let aliased = decl
            .subject
            .as_ref()
            .filter(|_| decl.kind == DeclKind::Alias)?;
        let (target, _) = self.path(
            Scope {
                file: symbol.file,
                inner: decl.parent,
            },
            None,
            &aliased.split('.').collect::<Vec<_>>(),
            Space::Type,
        )?;
        self.member(from, target, name, space)
            .filter(|member| *member != Target::External)
    }
}
