//! The crates of a Cargo package, and the crates that they can name.

use coderec_source::path;
use coderec_syntax::Name;
use rustc_hash::FxHashMap;

use crate::{Ecosystem, FileId, Package, Packages, Project};

/// Returns the root file of the package's library.
pub(super) fn library(project: &Project, package: &Package) -> Option<FileId> {
    project.id(&path::join(
        &package.dir,
        package.data["lib"]["path"].text().unwrap_or("src/lib.rs"),
    )?)
}

/// Returns the root files of the binaries, the build script, the tests, the examples and the
/// benchmarks.
pub(super) fn others(project: &Project, package: &Package) -> Vec<FileId> {
    let listed = ["bin", "test", "example", "bench"]
        .into_iter()
        .flat_map(|kind| package.data[kind].items());
    let named = listed
        .filter_map(|target| target["path"].text())
        .chain(package.data["package"]["build"].text());
    let named = named
        .chain(["src/main.rs", "build.rs"])
        .filter_map(|file| project.id(&path::join(&package.dir, file)?));
    let mut roots: Vec<FileId> = named.collect();
    for folder in
        ["src/bin", "tests", "examples", "benches"].map(|folder| path::child(&package.dir, folder))
    {
        let is_root = |file: &str| match path::name(file) {
            "main.rs" if path::parent(path::parent(file)) == folder => true,
            name => name.ends_with(".rs") && path::parent(file) == folder,
        };
        roots.extend(
            project
                .files_under(&folder)
                .filter(|(_, file)| is_root(&file.path))
                .map(|(id, _)| id),
        );
    }
    roots
}

fn library_name(package: &Package) -> Option<&str> {
    package.data["lib"]["name"]
        .text()
        .or(package.name.as_deref())
}

/// Maps each crate name that `package` can use to its root file, or to the name of an external
/// package.
pub(super) fn externs(
    project: &Project,
    packages: &Packages,
    package: &Package,
) -> FxHashMap<Name, Result<FileId, Name>> {
    let dependencies = package.requirements.iter().map(|requirement| {
        let local = requirement.local.as_ref().and_then(|dir| {
            packages
                .of(Ecosystem::Cargo)
                .find(|other| other.dir == *dir)
        });
        // A renamed dependency goes by its key, whatever its library is called.
        let name = match local.and_then(library_name) {
            Some(name) if requirement.key == requirement.name => name,
            _ => &requirement.key,
        };
        (
            name,
            local
                .and_then(|other| library(project, other))
                .ok_or_else(|| requirement.name.as_str().into()),
        )
    });
    let own = library_name(package).zip(library(project, package).map(Ok));
    own.into_iter()
        .chain(dependencies)
        .map(|(name, root)| (name.replace('-', "_").into(), root))
        .collect()
}
