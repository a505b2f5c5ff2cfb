//! Resolves Python: source roots, packages with and without `__init__.py`, and re-exported names.

use coderec_source::path;
use coderec_syntax::{Flags, Import, ItemForm, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Absences, ImportSource, Scope, Search, Target, UnresolvedKind, real_path};
use crate::{Ecosystem, FileId, Package, Packages, Project};

/// The endings that turn a module's path into a file, in the order of preference.
const MODULE_SUFFIXES: [&str; 4] = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];

/// The folders from which absolute imports start.
pub(super) struct Roots {
    /// The roots of each project, by the project's folder.
    projects: FxHashMap<String, Vec<String>>,
    /// The roots of all named projects, which can import each other once they are installed.
    installed: Vec<String>,
    /// The names of declared dependencies, as imports would spell them.
    dependencies: FxHashSet<String>,
}

/// Whether `name` is in the standard library of any version from Python 3.8 to 3.14.
fn is_standard_library(name: &str) -> bool {
    name == "__future__"
        || (8..=14).any(|minor| ruff_python_stdlib::sys::is_known_standard_library(minor, name))
}

/// Reads the source roots that a `pyproject.toml` sets for its build and test tools.
fn configured_roots(package: &Package) -> impl Iterator<Item = String> {
    let tool = &package.data["tool"];
    let lists = [
        &tool["setuptools"]["packages"]["find"]["where"],
        &tool["setuptools"]["package-dir"][""],
        &tool["pytest"]["ini_options"]["pythonpath"],
        &tool["pytest"]["pythonpath"],
        &tool["maturin"]["python-source"],
        &tool["pdm"]["build"]["package-dir"],
        &tool["uv"]["build-backend"]["module-root"],
        &tool["pyright"]["extraPaths"],
    ];
    let poetry = tool["poetry"]["packages"]
        .items()
        .iter()
        .filter_map(|entry| entry["from"].text());
    let hatch = tool["hatch"]["build"]["targets"]["wheel"]["packages"]
        .texts()
        .map(path::parent);
    lists
        .into_iter()
        .flat_map(|list| list.texts())
        .chain(poetry)
        .chain(hatch)
        .filter_map(|root| path::join(&package.dir, root))
}

/// Finds the module at the path `stem`. It is a package, a file, or a folder that holds Python
/// files.
fn probe(project: &Project, stem: &str) -> Option<Target> {
    let file = |suffix: &&str| {
        let file = format!("{stem}{suffix}");
        let file = file.trim_start_matches('/');
        project
            .id(file)
            .or_else(|| project.id(&real_path(project, file)?))
    };
    MODULE_SUFFIXES
        .iter()
        .find_map(file)
        .map(Target::File)
        .or_else(|| {
            let (file, _) = project
                .files_under(stem)
                .find(|(_, file)| file.path.ends_with(".py"))?;
            Some(Target::Folder {
                file,
                length: stem.len() as u32,
            })
        })
}

/// Finds the module `name` in the package `parent`.
pub(super) fn submodule(project: &Project, parent: Target, name: &str) -> Option<Target> {
    let dir = match parent {
        Target::Folder { file, length } => &project[file].path[..length as usize],
        Target::File(file) if path::stem(&project[file].path) == "__init__" => {
            path::parent(&project[file].path)
        }
        _ => return None,
    };
    probe(project, &path::child(dir, name))
}

impl Roots {
    pub fn new(project: &Project, packages: &Packages) -> Self {
        let mut projects: FxHashMap<String, Vec<String>> = FxHashMap::default();
        let mut add = |dir: &str, configured: Vec<String>| {
            let usual = [path::child(dir, "src"), dir.to_owned()]
                .into_iter()
                .filter(|root| project.listing().has_folder(root));
            let roots = projects.entry(dir.to_owned()).or_default();
            roots.extend(
                configured
                    .into_iter()
                    .chain(usual)
                    .filter(|root| !roots.contains(root))
                    .collect::<Vec<_>>(),
            );
        };
        for package in packages.of(Ecosystem::Python) {
            add(&package.dir, configured_roots(package).collect());
        }
        let markers = project
            .files()
            .filter(|(_, file)| ["manage.py", "setup.py"].contains(&path::name(&file.path)));
        let is_project = |dir: &&str| project.id_in(dir, "__init__.py").is_none();
        for dir in markers
            .map(|(_, file)| path::parent(&file.path))
            .filter(is_project)
            .chain([""])
        {
            add(dir, Vec::new());
        }
        let published = packages
            .of(Ecosystem::Python)
            .filter(|package| package.name.is_some() && !package.is_fixture());
        let installed = published
            .flat_map(|package| projects[&package.dir].clone())
            .collect();
        let dependencies = packages
            .dependencies
            .iter()
            .filter(|dependency| dependency.ecosystem == Ecosystem::Python);
        Self {
            projects,
            installed,
            dependencies: dependencies
                .map(|dependency| dependency.name.to_lowercase().replace('-', "_"))
                .collect(),
        }
    }

    /// Lists the roots that `file` may import from, with the best first. The flag is `false` for a
    /// root that is only a guess.
    fn of<'a>(
        &'a self,
        project: &'a Project,
        file: FileId,
    ) -> impl Iterator<Item = (&'a str, bool)> {
        let dir = path::parent(&project[file].path);
        let is_package = move |dir: &str| project.id_in(dir, "__init__.py").is_some();
        let outermost = path::ancestors(dir)
            .take_while(|dir| !dir.is_empty() && !self.projects.contains_key(*dir))
            .filter(|dir| is_package(dir))
            .last();
        let is_script = project[file]
            .summary()
            .is_some_and(|summary| summary.main.is_some());
        // A script's own folder comes first on the path, and so does the folder above a package.
        let own = outermost.map_or((dir, is_script), |package| (path::parent(package), true));
        let projects = path::ancestors(dir)
            .filter_map(|dir| self.projects.get(dir))
            .flatten();
        let above = path::ancestors(dir)
            .filter(move |above| !is_package(above) || (is_script && *above == dir));
        let guesses = above.chain(self.installed.iter().map(String::as_str));
        [own]
            .into_iter()
            .chain(projects.map(|root| (root.as_str(), true)))
            .chain(guesses.map(|root| (root, false)))
    }

    /// Finds the module that `dotted` names when imported from `file`. If a module of the
    /// repository is missing, the error holds the path at which it was expected.
    pub fn locate(
        &self,
        project: &Project,
        file: FileId,
        dotted: &str,
    ) -> Result<Target, Option<String>> {
        let names = dotted.trim_start_matches('.');
        let below = names.replace('.', "/");
        // Each leading dot of a relative import goes up one folder.
        if names.len() < dotted.len() {
            let dir = path::ancestors(&project[file].path)
                .nth(dotted.len() - names.len())
                .ok_or(None)?;
            let stem = path::child(dir, &below);
            // `from . import x` names the folder, even if a file has the folder's name.
            let package = project
                .id_in(&stem, "__init__.py")
                .map(Target::File)
                .unwrap_or(Target::Folder {
                    file,
                    length: stem.len() as u32,
                });
            return if names.is_empty() {
                Ok(package)
            } else {
                probe(project, &stem).ok_or(Some(stem))
            };
        }
        let top = names.split('.').next().unwrap_or_default();
        let is_known_external =
            is_standard_library(top) || self.dependencies.contains(&top.to_lowercase());
        let mut folder = None;
        let mut expected = None;
        // A guessed root must not capture the name of a known dependency.
        for (root, _) in self
            .of(project, file)
            .filter(|(_, is_sure)| *is_sure || !is_known_external)
        {
            let stem = path::child(root, &below);
            match (
                probe(project, &path::child(root, top)),
                probe(project, &stem),
            ) {
                // A `redis.py` that imports `redis` means the library, and not itself.
                (Some(Target::File(own)), _)
                    if own == file && path::stem(&project[file].path) != "__init__" => {}
                (_, Some(found @ Target::File(_))) => return Ok(found),
                (Some(Target::File(_)), Some(found)) => return Ok(found),
                (Some(Target::File(_)), None) if !is_known_external => {
                    expected = expected.or(Some(stem))
                }
                (_, found) if !is_known_external => folder = folder.or(found),
                _ => {}
            }
        }
        match (folder, expected) {
            (Some(folder), _) => Ok(folder),
            (_, Some(stem)) => Err(Some(stem)),
            _ => Ok(Target::External),
        }
    }

    pub fn resolve(
        &self,
        project: &Project,
        absences: &Absences,
        file: FileId,
        import: &Import,
    ) -> ImportSource {
        let top = import.source.split('.').next().unwrap_or_default();
        let stem = match self.locate(project, file, &import.source) {
            Ok(Target::External) => {
                return ImportSource::External(if is_standard_library(top) {
                    "".into()
                } else {
                    top.into()
                });
            }
            // A folder that has none of the imported modules is not a package. It only shares its
            // name with an external one.
            Ok(
                folder @ Target::Folder {
                    file: inside,
                    length,
                },
            ) => {
                let is_named = |item: &&coderec_syntax::Item| item.form == ItemForm::Named;
                let mut named = import.items.iter().filter(is_named).peekable();
                match named.peek().map(|first| first.name.clone()) {
                    Some(first)
                        if !named.any(|item| submodule(project, folder, &item.name).is_some()) =>
                    {
                        match top {
                            "" => Some(path::child(
                                &project[inside].path[..length as usize],
                                &first,
                            )),
                            _ => return ImportSource::External(top.into()),
                        }
                    }
                    _ => return ImportSource::found(folder),
                }
            }
            Ok(target) => return ImportSource::found(target),
            Err(stem) => stem,
        };
        // An extension module or a protobuf stub is built from a file beside it.
        let is_compiled = |stem: &str| {
            ["pyx", "c", "cpp", "so", "proto"].iter().any(|extension| {
                project
                    .id(&format!("{}.{extension}", stem.trim_end_matches("_pb2")))
                    .is_some()
            })
        };
        ImportSource::Unresolved(
            match stem.map(|stem| (absences.explain(&stem, &MODULE_SUFFIXES[..2]), stem)) {
                Some((UnresolvedKind::Missing, stem)) if is_compiled(&stem) => {
                    UnresolvedKind::Generated
                }
                Some((kind, _)) if kind != UnresolvedKind::Missing => kind,
                _ if import.flags.contains(Flags::OPTIONAL) => UnresolvedKind::Optional,
                _ => UnresolvedKind::Missing,
            },
        )
    }
}

impl Search<'_> {
    /// Resolves a name at the top level of a module. It may be declared there, imported by name, or
    /// brought in by `import *`.
    pub(super) fn python_name(&mut self, file: FileId, name: &str) -> Option<Target> {
        self.once(Scope::top(file), name, Space::Value, false, |this| {
            let index = this.index(file);
            index
                .get(None, name)
                .find_map(|definition| this.define(file, definition, Space::Value))
                .or_else(|| {
                    // A later `import *` overrides an earlier one.
                    index.globs(None).rev().find_map(|import| {
                        let Some(Target::File(from)) = this.source(file, import).target() else {
                            return None;
                        };
                        let listed = &this.summary(from).exports;
                        let is_public = if listed.is_empty() {
                            !name.starts_with('_')
                        } else {
                            listed.iter().any(|export| export.name == name)
                        };
                        if is_public {
                            this.python_name(from, name)
                        } else {
                            None
                        }
                    })
                })
        })
    }

    pub(super) fn python_item(
        &mut self,
        file: FileId,
        import: usize,
        item: usize,
    ) -> Option<Target> {
        let module = self.source(file, import).target()?;
        let item = &self.summary(file).imports[import].items[item];
        match item.form {
            ItemForm::Named => self.member(Scope::top(file), module, &item.name, Space::Value),
            ItemForm::Root => self
                .names
                .python
                .locate(self.project, file, &item.local)
                .ok(),
            _ => Some(module),
        }
    }
}
