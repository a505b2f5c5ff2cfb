//! Resolves Rust: crates, the module tree that `mod` lines build, and paths through that tree.

mod paths;
mod targets;

use std::collections::VecDeque;

use coderec_source::path;
use coderec_syntax::{
    DeclId, DeclKind, Family, Flags, Import, ImportForm, ItemForm, Name, Summary,
};
use rustc_hash::FxHashMap;

use super::{Absences, ImportSource, Scope, Symbol, Target, UnresolvedKind, real_path, summary};
use crate::{Ecosystem, FileId, Packages, Project};

struct Crate {
    root: FileId,
    /// The crates that this one can name. A crate of the repository is `Ok` with its root file, and
    /// an external one is `Err` with its package's name.
    externs: FxHashMap<Name, Result<FileId, Name>>,
    /// In the 2015 edition the path of a `use` starts at the crate's root.
    is_2015: bool,
    /// The crate's `macro_rules` macros, which are found by name and not by path.
    macros: FxHashMap<Name, Vec<Symbol>>,
}

/// Where a file is in the module tree. A file that several crates include belongs to the first.
#[derive(Clone, Copy)]
struct ModuleFile {
    krate: usize,
    parent: Option<Scope>,
    is_test: bool,
    /// Whether its submodules are beside it, as for `mod.rs`, rather than in a folder with its
    /// name.
    owns_folder: bool,
    /// Whether `#[macro_use]` hands its macros to its parent.
    shares_macros: bool,
}

#[derive(Default)]
pub(super) struct Crates {
    crates: Vec<Crate>,
    places: FxHashMap<FileId, ModuleFile>,
    /// For each `mod x;`, by file and import, the module's files or else the path at which one was
    /// expected.
    declared: FxHashMap<(FileId, usize), Result<Vec<FileId>, String>>,
}

impl Crates {
    pub fn new(project: &Project, packages: &Packages) -> Self {
        let mut this = Self::default();
        let manifests = || {
            packages
                .of(Ecosystem::Cargo)
                .filter(|package| package.name.is_some())
        };
        let add = |this: &mut Self, root, package: Option<&crate::Package>| {
            if !this.places.contains_key(&root) {
                let externs = package
                    .map(|package| targets::externs(project, packages, package))
                    .unwrap_or_default();
                // Cargo assumes the 2015 edition when the manifest names none.
                let is_2015 = package.is_some_and(|package| {
                    !package.data["package"]["edition"].exists()
                        || package.data["package"]["edition"].text() == Some("2015")
                });
                this.crates.push(Crate {
                    root,
                    externs,
                    is_2015,
                    macros: FxHashMap::default(),
                });
                this.add_module_tree(project, root);
            }
        };
        // Libraries go first, so that a file which a binary also includes belongs to the library.
        for package in manifests() {
            if let Some(root) = targets::library(project, package) {
                add(&mut this, root, Some(package));
            }
        }
        for package in manifests() {
            for root in targets::others(project, package) {
                add(&mut this, root, Some(package));
            }
        }
        // A file that no `mod` line names is read as a crate of its own. The likeliest roots go
        // first, so that they can claim the others.
        let mut strays: Vec<FileId> = project
            .summaries(Family::Rust)
            .map(|(file, _)| file)
            .collect();
        strays.sort_by_key(|file| {
            (
                project[*file].path.matches('/').count(),
                !["lib", "main", "mod"].contains(&path::stem(&project[*file].path)),
            )
        });
        for file in strays {
            let owner = manifests()
                .filter(|package| path::is_within(&project[file].path, &package.dir))
                .max_by_key(|package| package.dir.len());
            let is_new = !this.places.contains_key(&file);
            add(&mut this, file, owner);
            // A stray file in a library's folder is more likely a module that a macro declares.
            let library = owner.and_then(|package| targets::library(project, package));
            let library = library.filter(|root| {
                is_new && path::is_within(&project[file].path, path::parent(&project[*root].path))
            });
            if let (Some(root), Some(krate)) = (library, this.crates.last_mut()) {
                krate.root = root;
            }
        }
        this
    }

    /// Adds `root` to the last crate, along with every file that its `mod` lines lead to.
    fn add_module_tree(&mut self, project: &Project, root: FileId) {
        let krate = self.crates.len() - 1;
        self.places.insert(
            root,
            ModuleFile {
                krate,
                parent: None,
                is_test: false,
                owns_folder: true,
                shares_macros: false,
            },
        );
        let mut waiting = VecDeque::from([root]);
        while let Some(file) = waiting.pop_front() {
            let place = self.places[&file];
            let summary = summary(project, file);
            for (decl, declared) in summary
                .declared()
                .filter(|(_, declared)| declared.kind == DeclKind::Macro)
            {
                self.crates[krate]
                    .macros
                    .entry(declared.name.clone())
                    .or_default()
                    .push(Symbol { file, decl });
            }
            for (index, import) in summary
                .imports
                .iter()
                .enumerate()
                .filter(|(_, import)| import.form == ImportForm::Module)
            {
                let candidates =
                    module_paths(&project[file].path, place.owns_folder, summary, import);
                let mut files = Vec::new();
                for (candidate, owns_folder) in &candidates {
                    let Some(child) = project
                        .id(candidate)
                        .or_else(|| project.id(&real_path(project, candidate)?))
                    else {
                        continue;
                    };
                    files.push(child);
                    self.places.entry(child).or_insert_with(|| {
                        waiting.push_back(child);
                        let is_test =
                            place.is_test || summary.is_test || import.flags.contains(Flags::TEST);
                        ModuleFile {
                            krate,
                            parent: Some(Scope {
                                file,
                                inner: import.namespace,
                            }),
                            is_test,
                            owns_folder: *owns_folder,
                            shares_macros: import
                                .items
                                .iter()
                                .any(|item| item.form == ItemForm::Macros),
                        }
                    });
                }
                let found = if files.is_empty() {
                    let (expected, _) = candidates.into_iter().next().unwrap_or_default();
                    Err(expected)
                } else {
                    Ok(files)
                };
                self.declared.insert((file, index), found);
            }
        }
    }

    /// Returns the files of a `mod x;`. There are several if `cfg_attr` sets a path for each
    /// platform.
    pub fn module_files(&self, file: FileId, import: usize) -> &[FileId] {
        self.declared
            .get(&(file, import))
            .and_then(|files| files.as_deref().ok())
            .unwrap_or_default()
    }

    pub fn module_source(&self, absences: &Absences, file: FileId, import: usize) -> ImportSource {
        match self.declared.get(&(file, import)) {
            Some(Ok(files)) => ImportSource::found(Target::File(files[0])),
            Some(Err(expected)) => ImportSource::Unresolved(absences.explain(expected, &[""])),
            None => ImportSource::Unresolved(UnresolvedKind::Missing),
        }
    }

    pub fn is_binary_root(&self, file: FileId) -> bool {
        self.of(file).is_some_and(|krate| {
            krate.root == file && !krate.externs.values().any(|root| *root == Ok(file))
        })
    }

    /// Returns the files that take the place of `file` under other `cfg` settings.
    pub fn cfg_alternatives(&self, project: &Project, file: FileId) -> Vec<FileId> {
        let Some(parent) = self.places.get(&file).and_then(|place| place.parent) else {
            return Vec::new();
        };
        let modules = summary(project, parent.file)
            .imports
            .iter()
            .enumerate()
            .filter(|(_, import)| {
                import.form == ImportForm::Module && import.namespace == parent.inner
            });
        let own = modules
            .clone()
            .find(|(index, _)| self.module_files(parent.file, *index).contains(&file))
            .map(|(_, import)| &import.source);
        let same = modules
            .filter(|(_, import)| Some(&import.source) == own)
            .flat_map(|(index, _)| self.module_files(parent.file, index));
        same.copied().filter(|other| *other != file).collect()
    }

    /// Finds the `macro_rules` macro called `name` that is in scope in `file`. It is defined there
    /// or in an enclosing module.
    fn macro_in(&self, project: &Project, file: FileId, name: &str) -> Option<Symbol> {
        let parent = |file: &FileId| Some(self.places.get(file)?.parent?.file);
        // `#[macro_use]` carries a macro up to the parent module, and so on while each has it.
        let reach = |symbol: &Symbol| {
            std::iter::successors(Some(symbol.file), |file| {
                if self.places.get(file)?.shares_macros {
                    parent(file)
                } else {
                    None
                }
            })
            .last()
        };
        let all = self.of(file)?.macros.get(name)?;
        let is_top = |symbol: &&Symbol| symbol.get(project).parent.is_none();
        let around = || {
            std::iter::successors(Some(file), parent).find_map(|outer| {
                all.iter()
                    .filter(is_top)
                    .find(|symbol| reach(symbol) == Some(outer))
            })
        };
        all.iter()
            .find(|symbol| symbol.file == file)
            .or_else(around)
            .copied()
    }

    pub fn test_files(&self) -> impl Iterator<Item = FileId> {
        self.places
            .iter()
            .filter(|(_, place)| place.is_test)
            .map(|(file, _)| *file)
    }

    fn of(&self, file: FileId) -> Option<&Crate> {
        Some(&self.crates[self.places.get(&file)?.krate])
    }

    /// Returns the external package that `name` refers to in `file`.
    pub fn external_package(&self, file: FileId, name: &str) -> Option<&Name> {
        self.of(file)?.externs.get(name)?.as_ref().err()
    }
}

/// Lists the paths at which the file of a `mod x;` may be. The flag says whether that file's own
/// submodules would be beside it.
fn module_paths(
    file: &str,
    owns_folder: bool,
    summary: &Summary,
    import: &Import,
) -> Vec<(String, bool)> {
    let beside = path::parent(file);
    let mut inline: Vec<DeclId> =
        std::iter::successors(import.namespace, |id| summary.decl(*id).parent).collect();
    inline.reverse();
    let own = if owns_folder {
        beside.to_owned()
    } else {
        path::child(beside, path::stem(file))
    };
    let dir = inline.iter().enumerate().try_fold(own, |dir, (depth, id)| {
        match &summary.decl(*id).subject {
            Some(folder) => path::join(if depth == 0 { beside } else { &dir }, folder),
            None => Some(path::child(&dir, &summary.decl(*id).name)),
        }
    });
    let Some(dir) = dir else { return Vec::new() };
    let named = import
        .paths
        .iter()
        .filter_map(|(named, _)| path::join(if inline.is_empty() { beside } else { &dir }, named));
    let mut paths: Vec<_> = named.map(|named| (named, true)).collect();
    if !import.paths.iter().any(|(_, always)| *always) {
        let stem = path::child(&dir, &import.source);
        paths.extend([
            (format!("{stem}.rs"), false),
            (format!("{stem}/mod.rs"), true),
        ]);
    }
    paths
}
