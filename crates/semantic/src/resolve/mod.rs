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
mod search;
mod source;
#[cfg(test)]
mod tests;

use coderec_source::path;
use coderec_syntax::{Decl, DeclId, DeclKind, Family, Import, Name, Space, Summary};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::imports::{Edge, EdgeKind, External, Imports, Reference, Unresolved};
use self::index::{Definition, FileIndex};
pub use self::lookup::{Lookup, Resolution};
pub(crate) use self::search::{Scope, Search};
pub use self::source::UnresolvedKind;
use self::source::{Absences, ImportSource};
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

/// What a name resolves to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Decl(Symbol),
    /// A module that is a file.
    File(FileId),
    /// A Python package with no `__init__.py`. Its path is the first `length` bytes of the path of
    /// `file`, which keeps this type `Copy`.
    Folder {
        file: FileId,
        length: u32,
    },
    /// A Go package, by its index.
    Package(u32),
    /// A namespace that spans files, by the index of its node.
    Namespace(u32),
    /// Something outside the repository.
    External,
}

impl Target {
    /// Returns the declaration, if the target is one.
    pub(crate) fn symbol(self) -> Option<Symbol> {
        match self {
            Self::Decl(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Returns the file that is the target, or that declares it.
    pub(crate) fn file(self) -> Option<FileId> {
        match self {
            Self::File(file) | Self::Decl(Symbol { file, .. }) => Some(file),
            _ => None,
        }
    }
}

/// Follows the symbolic link in the path `file`. Returns `None` if the path has none.
fn real_path(project: &Project, file: &str) -> Option<String> {
    let links = project.listing().links();
    let (link, target) = path::ancestors(file).find_map(|dir| links.get_key_value(dir))?;
    Some(path::child(target, path::below(file, link)?))
}

/// Returns the summary of `file`, or an empty one if the file was not parsed.
fn summary(project: &Project, file: FileId) -> &Summary {
    static EMPTY: std::sync::LazyLock<Summary> = std::sync::LazyLock::new(Summary::default);
    project[file].summary().unwrap_or(&EMPTY)
}

/// The indexes that resolve every name in a repository. They are built once, and read through
/// [`Lookup`].
pub struct Names {
    /// The names of each file, indexed by `FileId`.
    indexes: Vec<FileIndex>,
    /// What each import resolves to, indexed by file and then by import. The entry of a Rust `use`
    /// is a placeholder, since its path is looked up on demand.
    sources: Vec<Vec<ImportSource>>,
    python: python::Roots,
    go: go::Packages,
    rust: rust::Crates,
    nominal: nominal::Namespaces,
    auto_imports: script::AutoImports,
    attached: Attached,
}

/// The members that are declared outside the body of their type, by name and then by type. These
/// are Go's methods, the items of Rust's `impl` blocks, and what JavaScript assigns to a function
/// or its prototype.
type Attached = FxHashMap<Name, FxHashMap<Symbol, Vec<Symbol>>>;

impl Names {
    pub(crate) fn build(project: &Project, packages: &Packages, frameworks: &[Framework]) -> Self {
        let absences = Absences::new(project);
        let script = script::Resolver::new(project, packages, &absences);
        let python = python::Roots::new(project, packages);
        let go = go::Packages::new(project, packages);
        let rust = rust::Crates::new(project, packages);
        let nominal = nominal::Namespaces::new(project, packages);
        let files = nominal::FileResolver::new(project, &absences);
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

    /// Finds the owner of each member that is declared outside its type. This resolves names, so it
    /// runs after everything else is built.
    fn attach(&self, project: &Project) -> Attached {
        let mut attached = Attached::default();
        for (file, summary) in [Family::Go, Family::Rust, Family::Script]
            .into_iter()
            .flat_map(|family| project.summaries(family))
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

    /// Returns the type that a Go method or an `impl` block belongs to, or that an alias refers to.
    pub fn subject(&self, project: &Project, symbol: Symbol) -> Option<Symbol> {
        let decl = symbol.get(project);
        // The subject of a namespace is a qualifier or a folder, and not a type.
        if decl.kind == DeclKind::Namespace {
            return None;
        }
        let path: Vec<&str> = decl.subject.as_ref()?.split('.').collect();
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

    /// Resolves `path` at the top level of `file`.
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

    /// Lists the files that are only compiled for tests, whatever their names.
    pub(crate) fn test_files(&self) -> impl Iterator<Item = FileId> {
        self.rust.test_files()
    }
}
