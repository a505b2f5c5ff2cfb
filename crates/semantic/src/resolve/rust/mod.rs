//! Rust: crates, the tree of modules that `mod` lines make, and paths through it.

mod paths;
mod targets;

use std::collections::VecDeque;

use coderec_source::path;
use coderec_syntax::{
    DeclId, DeclKind, Family, Flags, Import, ImportForm, ItemForm, Name, Summary,
};
use rustc_hash::FxHashMap;

use super::{Absences, Scope, Source, Symbol, Target, UnresolvedKind, real_path, summary};
use crate::{Ecosystem, FileId, Packages, Project};

struct Crate {
    root: FileId,
    /// The crates that it can name. One outside the repository has its package's name instead of a
    /// root.
    externs: FxHashMap<Name, Result<FileId, Name>>,
    /// In the 2015 edition the path of a `use` starts at the crate's root.
    is_2015: bool,
    /// Its `macro_rules`, which are found by name alone.
    macros: FxHashMap<Name, Vec<Symbol>>,
}

/// A file's place among the modules. A file that several crates include has its place in the first.
#[derive(Clone, Copy)]
struct Place {
    krate: usize,
    parent: Option<Scope>,
    is_test: bool,
    /// Whether its submodules stand beside it, as for `mod.rs`, and not in a folder of its name.
    owns_folder: bool,
    /// Whether `#[macro_use]` hands its macros to its parent.
    shares_macros: bool,
}

#[derive(Default)]
pub(super) struct Crates {
    crates: Vec<Crate>,
    places: FxHashMap<FileId, Place>,
    /// For each `mod x;`, its files, or else the path at which its file ought to be.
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
                let is_2015 = package.is_some_and(|it| {
                    !it.data["package"]["edition"].exists()
                        || it.data["package"]["edition"].text() == Some("2015")
                });
                this.crates.push(Crate {
                    root,
                    externs,
                    is_2015,
                    macros: FxHashMap::default(),
                });
                this.grow(project, root);
            }
        };
        // Libraries go first, so that a file which a binary includes too has its place in the
        // library.
        for package in manifests() {
            targets::library(project, package)
                .into_iter()
                .for_each(|root| add(&mut this, root, Some(package)));
        }
        for package in manifests() {
            targets::others(project, package)
                .into_iter()
                .for_each(|root| add(&mut this, root, Some(package)));
        }
        // What no `mod` line names is read as a crate of its own, the likeliest roots first.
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
            // Under a library's folder it is likelier a module that a macro declares.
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

    /// Places `root` in the last crate, with every file that its `mod` lines lead to.
    fn grow(&mut self, project: &Project, root: FileId) {
        let krate = self.crates.len() - 1;
        self.places.insert(
            root,
            Place {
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
            for (decl, it) in summary
                .declared()
                .filter(|(_, it)| it.kind == DeclKind::Macro)
            {
                self.crates[krate]
                    .macros
                    .entry(it.name.clone())
                    .or_default()
                    .push(Symbol { file, decl });
            }
            for (index, import) in summary
                .imports
                .iter()
                .enumerate()
                .filter(|(_, it)| it.form == ImportForm::Module)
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
                        Place {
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
                let expected = || candidates.into_iter().next().unwrap_or_default().0;
                self.declared.insert(
                    (file, index),
                    if files.is_empty() {
                        Err(expected())
                    } else {
                        Ok(files)
                    },
                );
            }
        }
    }

    /// The files of a `mod x;`: one for each configuration.
    pub fn module_files(&self, file: FileId, import: usize) -> &[FileId] {
        self.declared
            .get(&(file, import))
            .and_then(|files| files.as_deref().ok())
            .unwrap_or_default()
    }

    pub fn module_source(&self, absences: &Absences, file: FileId, import: usize) -> Source {
        match self.declared.get(&(file, import)) {
            Some(Ok(files)) => Source::found(Target::File(files[0])),
            Some(Err(expected)) => Source::Lost(absences.explain(expected, &[""])),
            None => Source::Lost(UnresolvedKind::Missing),
        }
    }

    pub fn is_binary_root(&self, file: FileId) -> bool {
        self.of(file).is_some_and(|krate| {
            krate.root == file && !krate.externs.values().any(|root| *root == Ok(file))
        })
    }

    /// The files that stand in for `file` under other configurations.
    pub fn twins(&self, project: &Project, file: FileId) -> Vec<FileId> {
        let Some(parent) = self.places.get(&file).and_then(|place| place.parent) else {
            return Vec::new();
        };
        let modules = summary(project, parent.file)
            .imports
            .iter()
            .enumerate()
            .filter(|(_, it)| it.form == ImportForm::Module && it.namespace == parent.inner);
        let own = modules
            .clone()
            .find(|(index, _)| self.module_files(parent.file, *index).contains(&file))
            .map(|(_, it)| &it.source);
        let same = modules
            .filter(|(_, it)| Some(&it.source) == own)
            .flat_map(|(index, _)| self.module_files(parent.file, index));
        same.copied().filter(|other| *other != file).collect()
    }

    /// The `macro_rules` of this name that is in scope in `file`: one of its own, or one that a
    /// module around it has.
    fn macro_in(&self, project: &Project, file: FileId, name: &str) -> Option<Symbol> {
        let parent = |file: &FileId| Some(self.places.get(file)?.parent?.file);
        let reach = |symbol: &Symbol| {
            std::iter::successors(Some(symbol.file), |file| {
                parent(file).filter(|_| self.places[file].shares_macros)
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

    /// The package outside the repository that `name` stands for in `file`.
    pub fn outside_package(&self, file: FileId, name: &str) -> Option<&Name> {
        self.of(file)?.externs.get(name)?.as_ref().err()
    }
}

/// Where the file of a `mod x;` may be, each with whether its own submodules would stand beside it.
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
