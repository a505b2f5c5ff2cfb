//! `Cargo.toml`, with what members inherit from their workspace.

use coderec_formats::data::Data;
use coderec_source::{Anchor, path};
use rustc_hash::FxHashMap;

use super::{Ecosystem, Group, Package, Requirement, whole_version};
use crate::Project;

const GROUPS: [(&str, Group); 3] = [
    ("dependencies", Group::Runtime),
    ("build-dependencies", Group::Build),
    ("dev-dependencies", Group::Dev),
];

pub(super) fn read(mut package: Package) -> Package {
    let data = std::mem::take(&mut package.data);
    package.describe(&data["package"]);
    Package { data, ..package }
}

/// Reads the dependencies of all Cargo packages. This needs every manifest, since members inherit
/// from their workspace.
pub(super) fn read_dependencies(project: &Project, packages: &mut [Package]) {
    let is_cargo = |package: &Package| package.ecosystem == Ecosystem::Cargo;
    let by_dir: FxHashMap<&str, &Package> = packages
        .iter()
        .filter(|package| is_cargo(package))
        .map(|package| (package.dir.as_str(), package))
        .collect();
    let read = packages
        .iter()
        .filter(|package| is_cargo(package))
        .map(|package| {
            let above = path::ancestors(&package.dir).filter_map(|dir| by_dir.get(dir).copied());
            let root = above
                .into_iter()
                .find(|root| root.data["workspace"].exists())
                .unwrap_or(package);
            (root.dir.clone(), requirements(project, package, root))
        });
    let read: Vec<_> = read.collect();
    for (package, (root, requirements)) in packages
        .iter_mut()
        .filter(|package| is_cargo(package))
        .zip(read)
    {
        package.workspace = Some(root);
        package.requirements = requirements;
    }
}

fn requirements(project: &Project, package: &Package, root: &Package) -> Vec<Requirement> {
    let mut found: Vec<Requirement> = Vec::new();
    for (table, group) in GROUPS {
        let holders = std::iter::once(&package.data)
            .chain(package.data["target"].entries().map(|(_, target)| target));
        for (key, own) in holders.flat_map(|holder| holder[table].entries()) {
            if found.iter().any(|known| known.key == key) {
                continue;
            }
            let group = if own["optional"].is_true() {
                Group::Optional
            } else {
                group
            };
            let mut requirement =
                Requirement::new(key, "", group, &project[package.manifest].path, own.line);
            let is_inherited = own["workspace"].is_true();
            let (entry, owner) = if is_inherited {
                (&root.data["workspace"]["dependencies"][key], root)
            } else {
                (own, package)
            };
            let lines = Anchor::new(
                &project[owner.manifest].path,
                entry.line,
                entry.line.max(entry["version"].line),
            );
            if is_inherited {
                requirement.inherited = entry.exists().then_some(lines);
            } else {
                requirement.declared = lines;
            }
            specify(&mut requirement, entry, &owner.dir);
            let patch = root.data["patch"]
                .entries()
                .find_map(|(_, patches)| patches[&requirement.name]["path"].text());
            requirement.local = requirement
                .local
                .take()
                .or(patch.and_then(|folder| path::join(&root.dir, folder)));
            found.push(requirement);
        }
    }
    found
}

/// Fills in the version, the real name and the local path from a dependency's entry.
fn specify(requirement: &mut Requirement, entry: &Data, dir: &str) {
    let specifier = entry
        .text()
        .or(entry["version"].text())
        .or(entry["git"].text())
        .or(entry["path"].text());
    requirement.specifier = specifier.unwrap_or("*").to_owned();
    requirement.name = entry["package"]
        .text()
        .unwrap_or(&requirement.key)
        .to_owned();
    requirement.pin = requirement
        .specifier
        .strip_prefix('=')
        .and_then(|version| whole_version(version.trim()));
    requirement.local = entry["path"]
        .text()
        .and_then(|folder| path::join(dir, folder));
}
