//! Python: source roots, packages with and without `__init__.py`, and names that modules pass on.

use coderec_source::path;
use coderec_syntax::{Flags, Import, ItemForm, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Absences, Scope, Search, Source, Target, UnresolvedKind, real_path};
use crate::{Ecosystem, FileId, Package, Packages, Project};

const SUFFIXES: [&str; 4] = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];

/// The folders from which absolute imports start.
pub(super) struct Roots {
    /// For each project's folder, the roots that it sets up.
    projects: FxHashMap<String, Vec<String>>,
    /// The roots of all projects, which reach each other once they are installed.
    installed: Vec<String>,
    /// The names of declared dependencies, as imports would spell them.
    outside: FxHashSet<String>,
}

fn is_standard(name: &str) -> bool {
    name == "__future__"
        || (8..=14).any(|minor| ruff_python_stdlib::sys::is_known_standard_library(minor, name))
}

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

/// The module at `stem`: a package, a file, or a folder that holds Python files.
fn probe(project: &Project, stem: &str) -> Option<Target> {
    let file = |suffix: &&str| {
        let file = format!("{stem}{suffix}");
        let file = file.trim_start_matches('/');
        project
            .id(file)
            .or_else(|| project.id(&real_path(project, file)?))
    };
    SUFFIXES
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

/// The module `name` in the package `parent`.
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
        let outside = packages
            .dependencies
            .iter()
            .filter(|it| it.ecosystem == Ecosystem::Python);
        Self {
            projects,
            installed,
            outside: outside
                .map(|it| it.name.to_lowercase().replace('-', "_"))
                .collect(),
        }
    }

    /// The roots that `file` may import from, best first, each with whether it is more than a
    /// guess.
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

    /// The module that `dotted` names from `file`, or else the path at which it ought to be.
    pub fn locate(
        &self,
        project: &Project,
        file: FileId,
        dotted: &str,
    ) -> Result<Target, Option<String>> {
        let names = dotted.trim_start_matches('.');
        let below = names.replace('.', "/");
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
        let is_known_outside = is_standard(top) || self.outside.contains(&top.to_lowercase());
        let mut folder = None;
        let mut expected = None;
        for (root, _) in self
            .of(project, file)
            .filter(|(_, is_sure)| *is_sure || !is_known_outside)
        {
            let stem = path::child(root, &below);
            match (
                probe(project, &path::child(root, top)),
                probe(project, &stem),
            ) {
                (Some(Target::File(own)), _)
                    if own == file && path::stem(&project[file].path) != "__init__" => {}
                (_, Some(found @ Target::File(_))) => return Ok(found),
                (Some(Target::File(_)), Some(found)) => return Ok(found),
                (Some(Target::File(_)), None) if !is_known_outside => {
                    expected = expected.or(Some(stem))
                }
                (_, found) => folder = folder.or(found.filter(|_| !is_known_outside)),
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
    ) -> Source {
        let top = import.source.split('.').next().unwrap_or_default();
        let stem = match self.locate(project, file, &import.source) {
            Ok(Target::External) => {
                return Source::External(if is_standard(top) {
                    "".into()
                } else {
                    top.into()
                });
            }
            // A folder with none of the wanted modules is no package: it only shares the name of
            // one outside.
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
                            _ => return Source::External(top.into()),
                        }
                    }
                    _ => return Source::found(folder),
                }
            }
            Ok(target) => return Source::found(target),
            Err(stem) => stem,
        };
        let is_compiled = |stem: &str| {
            ["pyx", "c", "cpp", "so", "proto"].iter().any(|it| {
                project
                    .id(&format!("{}.{it}", stem.trim_end_matches("_pb2")))
                    .is_some()
            })
        };
        Source::Lost(
            match stem.map(|stem| (absences.explain(&stem, &SUFFIXES[..2]), stem)) {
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
    /// A name at the top level of a module: its own, an imported one, or one that a star brings.
    pub(super) fn python_name(&mut self, file: FileId, name: &str) -> Option<Target> {
        self.once(Scope::top(file), name, Space::Value, false, |this| {
            let index = this.index(file);
            index
                .get(None, name)
                .find_map(|it| this.define(file, it, Space::Value))
                .or_else(|| {
                    index.globs(None).rev().find_map(|import| {
                        let Some(Target::File(from)) = this.source(file, import).target() else {
                            return None;
                        };
                        let listed = &this.summary(from).exports;
                        let is_public = if listed.is_empty() {
                            !name.starts_with('_')
                        } else {
                            listed.iter().any(|it| it.name == name)
                        };
                        is_public.then(|| this.python_name(from, name))?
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
