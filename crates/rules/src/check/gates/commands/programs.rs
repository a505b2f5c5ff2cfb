//! The programs that a repository builds, and the file in which each starts.

use coderec_semantic::{Ecosystem, FileId, Graph, Package, Project};
use coderec_source::path;
use rustc_hash::FxHashMap;

pub(super) struct Program {
    pub entry: FileId,
    pub ecosystem: Ecosystem,
}

pub(super) fn by_name(graph: &Graph) -> FxHashMap<String, Program> {
    let project = &graph.project;
    let mut programs = FxHashMap::default();
    for package in &graph.packages.all {
        let ecosystem = package.ecosystem;
        let found = match ecosystem {
            Ecosystem::Cargo => cargo_binaries(project, package),
            Ecosystem::Go => go_commands(project, package),
            _ => installed_commands(project, package),
        };
        for (name, entry) in found {
            programs.insert(name.to_owned(), Program { entry, ecosystem });
        }
    }
    programs
}

/// The file of the dotted Python module `name` below `dir`. `package_file` stands for a package.
pub(super) fn module_file(
    project: &Project,
    dir: &str,
    name: &str,
    package_file: &str,
) -> Option<FileId> {
    let module = name.replace('.', "/");
    ["", "src"].into_iter().find_map(|root| {
        let module = path::join(&path::child(dir, root), &module)?;
        let package = project.id_in(&module, package_file);
        package.or_else(|| project.id(&format!("{module}.py")))
    })
}

/// The file directly in `folder` that has the `main` function.
pub(super) fn main_file(project: &Project, folder: &str) -> Option<FileId> {
    let mut files = project.files_under(folder);
    let (id, _) = files.find(|(_, file)| {
        let has_main = file.summary().is_some_and(|summary| summary.main.is_some());
        has_main && path::parent(&file.path) == folder
    })?;
    Some(id)
}

/// The `bin` of a `package.json`, and the `scripts` of a `pyproject.toml`.
fn installed_commands<'p>(project: &Project, package: &'p Package) -> Vec<(&'p str, FileId)> {
    let mut found = Vec::new();
    for (name, target, _) in &package.commands {
        // The `start` script of npm is among the commands, and is not installed.
        if package.ecosystem == Ecosystem::Npm && name == "start" {
            continue;
        }
        let file = path::join(&package.dir, target).and_then(|file| project.id(&file));
        let module = target.split(':').next().unwrap_or_default();
        if let Some(entry) =
            file.or_else(|| module_file(project, &package.dir, module, "__init__.py"))
        {
            found.push((name.as_str(), entry));
        }
    }
    found
}

/// The `[[bin]]` targets of a crate, and those that Cargo finds by their places.
fn cargo_binaries<'p>(project: &'p Project, package: &'p Package) -> Vec<(&'p str, FileId)> {
    const DEFAULT: &str = "src/main.rs";
    let file = |written: &str| project.id(&path::join(&package.dir, written)?);
    let mut found = Vec::new();
    for target in package.data["bin"].items() {
        let entry = file(target["path"].text().unwrap_or(DEFAULT));
        found.extend(target["name"].text().zip(entry));
    }
    if !package.data["bin"].exists() {
        found.extend(package.name.as_deref().zip(file(DEFAULT)));
    }
    let folder = path::child(&package.dir, "src/bin");
    for (id, source) in project.files_under(&folder) {
        let inside = path::below(&source.path, &folder).unwrap_or_default();
        let name = inside
            .strip_suffix("/main.rs")
            .or(inside.strip_suffix(".rs"));
        if let Some(name) = name.filter(|name| !name.contains('/')) {
            found.push((name, id));
        }
    }
    found
}

/// The main package at the root of a module, and those in a folder `cmd`. One elsewhere is more
/// often a sample or a generator, whose name may be any word.
fn go_commands<'p>(project: &'p Project, package: &'p Package) -> Vec<(&'p str, FileId)> {
    let is_major_version = |name: &str| {
        let number = name.strip_prefix('v');
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let module = package.name.as_deref().unwrap_or_default();
    let last_name = module.rsplit('/').find(|name| !is_major_version(name));
    // The module `miniflux.app` is the program `miniflux`.
    let root_name = last_name.and_then(|name| name.split('.').next());
    let mut found = Vec::from_iter(root_name.zip(main_file(project, &package.dir)));
    for (id, file) in project.files_under(&package.dir) {
        let folder = path::parent(&file.path);
        let has_main = file.summary().is_some_and(|summary| summary.main.is_some());
        if has_main && path::name(path::parent(folder)) == "cmd" {
            found.push((path::name(folder), id));
        }
    }
    found
}
