//! Resolves Go: modules, workspaces, and the single scope that the files of a package share.

use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Import, ItemForm, Name};
use rustc_hash::FxHashMap;

use super::{Absences, ImportSource, Search, Symbol, Target};
use crate::{Ecosystem, FileId, Gap, GapKind, Project};

/// The files of one folder that have the same `package` line.
struct GoPackage {
    name: Name,
    files: Vec<FileId>,
    /// A name has several declarations where files are built for different platforms.
    names: FxHashMap<Name, Vec<Symbol>>,
}

pub(super) struct Packages {
    packages: Vec<GoPackage>,
    /// The index in `packages` of each file's package.
    of_file: FxHashMap<FileId, u32>,
    /// The package that importing each folder refers to.
    of_folder: FxHashMap<String, u32>,
    /// By the folder of each module, the module paths that it can import, longest first. A module
    /// that is in this repository comes with its folder.
    modules: FxHashMap<String, Vec<(String, Option<String>)>>,
}

fn is_test(project: &Project, file: FileId) -> bool {
    project[file].path.ends_with("_test.go")
}

impl Packages {
    pub fn new(project: &Project, manifests: &crate::Packages) -> Self {
        let mut this = Self {
            packages: Vec::new(),
            of_file: FxHashMap::default(),
            of_folder: FxHashMap::default(),
            modules: FxHashMap::default(),
        };
        let mut by_name: FxHashMap<(&str, Name), u32> = FxHashMap::default();
        for (file, summary) in project.summaries(Family::Go) {
            let name = summary.package.clone().unwrap_or_default();
            let index = *by_name
                .entry((path::parent(&project[file].path), name.clone()))
                .or_insert(this.packages.len() as u32);
            if index as usize == this.packages.len() {
                this.packages.push(GoPackage {
                    name,
                    files: Vec::new(),
                    names: FxHashMap::default(),
                });
            }
            let package = &mut this.packages[index as usize];
            package.files.push(file);
            for (decl, declared) in summary.declared().filter(|(_, declared)| {
                declared.parent.is_none()
                    && (declared.kind != DeclKind::Function || declared.subject.is_none())
            }) {
                package
                    .names
                    .entry(declared.name.clone())
                    .or_default()
                    .push(Symbol { file, decl });
            }
            this.of_file.insert(file, index);
        }
        // A folder may also hold an external test package, and `main` packages of generators that
        // are never built with it. An import refers to neither.
        let rank = |index: u32| {
            let package = &this.packages[index as usize];
            (
                !package.name.ends_with("_test"),
                package.name != "main",
                package.files.len(),
                index,
            )
        };
        for ((dir, _), index) in by_name {
            let best = this.of_folder.entry(dir.to_owned()).or_insert(index);
            *best = std::cmp::max_by_key(*best, index, |index| rank(*index));
        }
        let local_module = |dir: &String| {
            Some((
                manifests
                    .of(Ecosystem::Go)
                    .find(|manifest| manifest.dir == *dir)?
                    .name
                    .clone()?,
                Some(dir.clone()),
            ))
        };
        for module in manifests.of(Ecosystem::Go) {
            let joined = manifests
                .go_workspaces
                .iter()
                .filter(|(_, dirs)| dirs.contains(&module.dir))
                .flat_map(|(_, dirs)| dirs);
            let here = [&module.dir]
                .into_iter()
                .chain(joined)
                .filter_map(local_module);
            let mut known: Vec<_> = here
                .chain(
                    module
                        .requirements
                        .iter()
                        .map(|requirement| (requirement.key.clone(), requirement.local.clone())),
                )
                .collect();
            // An import belongs to the longest module path that is a prefix of it.
            known.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
            this.modules.insert(module.dir.clone(), known);
        }
        let is_stray = |file: &FileId| {
            project[*file].is_product() && this.modules_of(project, *file).is_none()
        };
        if let Some(file) = project
            .summaries(Family::Go)
            .map(|(file, _)| file)
            .find(is_stray)
        {
            let cause =
                "no go.mod in the root names its module, so its imports count as outside packages"
                    .to_owned();
            project.report(Gap {
                kind: GapKind::Config,
                file: project[file].path.clone(),
                line: None,
                cause,
            });
        }
        this
    }

    fn modules_of(
        &self,
        project: &Project,
        file: FileId,
    ) -> Option<&Vec<(String, Option<String>)>> {
        path::ancestors(&project[file].path).find_map(|dir| self.modules.get(dir))
    }

    pub fn resolve(
        &self,
        project: &Project,
        absences: &Absences,
        file: FileId,
        import: &Import,
    ) -> ImportSource {
        let mut known = self.modules_of(project, file).into_iter().flatten();
        match known.find_map(|(name, dir)| Some((name, dir, path::below(&import.source, name)?))) {
            Some((_, Some(dir), below)) => {
                let dir = path::child(dir, below);
                let found = self
                    .of_folder
                    .get(&dir)
                    .map(|package| ImportSource::found(Target::Package(*package)));
                found.unwrap_or_else(|| {
                    // Go imports a folder, so ask about any file that could be in it.
                    ImportSource::Unresolved(absences.explain(&dir, &["/file.go", "/file.pb.go"]))
                })
            }
            Some((name, None, _)) => ImportSource::External(name.as_str().into()),
            // Only the standard library has no dot in the first element of its paths.
            None if import
                .source
                .split('/')
                .next()
                .is_some_and(|host| host.contains('.')) =>
            {
                ImportSource::External(import.source.clone())
            }
            None => ImportSource::External(Name::default()),
        }
    }

    /// Returns the declarations of `name` in `package` that are compiled together with the file
    /// `from`. Those in test files count only for other tests of the same folder.
    pub fn declarations<'a>(
        &'a self,
        package: u32,
        name: &str,
        project: &'a Project,
        from: FileId,
    ) -> impl Iterator<Item = Symbol> + use<'a> {
        let all = self.packages[package as usize]
            .names
            .get(name)
            .into_iter()
            .flatten()
            .copied();
        let beside = move |file: FileId| {
            is_test(project, from)
                && path::parent(&project[file].path) == path::parent(&project[from].path)
        };
        all.filter(move |symbol| !is_test(project, symbol.file) || beside(symbol.file))
    }

    pub fn of_file(&self, file: FileId) -> Option<u32> {
        self.of_file.get(&file).copied()
    }

    /// Picks a file to represent `package` when an import uses none of its declarations.
    pub fn any_file(&self, project: &Project, package: u32) -> Option<FileId> {
        self.packages[package as usize]
            .files
            .iter()
            .copied()
            .min_by_key(|file| is_test(project, *file))
    }
}

impl Search<'_> {
    /// Finds the import of `file` that binds `name`.
    pub(super) fn go_import(&self, file: FileId, name: &str) -> Option<usize> {
        (0..self.summary(file).imports.len()).find(|&import| {
            let statement = &self.summary(file).imports[import];
            statement.items.iter().any(|item| {
                match (
                    item.form,
                    item.local.as_str(),
                    self.source(file, import).target(),
                ) {
                    (ItemForm::Glob, ..) => false,
                    (_, "", Some(Target::Package(package))) => {
                        self.names.go.packages[package as usize].name == name
                    }
                    (_, "", _) => path::name(&statement.source) == name,
                    (_, local, _) => local == name,
                }
            })
        })
    }

    /// Lists the packages in which a bare name in `file` is looked up: its own, and then those that
    /// it imports with a dot. Each of the latter comes with the index of its import.
    pub(super) fn go_scopes(&self, file: FileId) -> Vec<(u32, Option<usize>)> {
        let dotted = self.index(file).globs(None).filter_map(|import| {
            match self.source(file, import).target()? {
                Target::Package(package) => Some((package, Some(import))),
                _ => None,
            }
        });
        self.names
            .go
            .of_file(file)
            .map(|own| (own, None))
            .into_iter()
            .chain(dotted)
            .collect()
    }

    pub(super) fn go_name(&mut self, file: FileId, name: &str) -> Option<Target> {
        if let Some(import) = self.go_import(file, name) {
            return self.source(file, import).target();
        }
        let own = self
            .index(file)
            .decls(None, name)
            .map(|decl| Symbol { file, decl });
        let others = self.go_scopes(file).into_iter().flat_map(|(package, _)| {
            self.names
                .go
                .declarations(package, name, self.project, file)
        });
        own.chain(others).next().map(Target::Decl)
    }
}
