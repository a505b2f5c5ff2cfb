//! `.csproj`, with the properties and central package versions of the folders above it.

use coderec_formats::data::{self, Data};
use coderec_source::{Anchor, path};

use super::{Group, Package, Requirement, expand_variable, written};
use crate::{GapKind, Project};

fn items<'d>(data: &'d Data, name: &'d str) -> impl Iterator<Item = &'d Data> {
    data.all("ItemGroup").flat_map(move |group| group.all(name))
}

pub(super) fn read(project: &Project, mut package: Package) -> Package {
    let file = project[package.manifest].path.as_str();
    let shared = ["Directory.Packages.props", "Directory.Build.props"]
        .into_iter()
        .filter_map(|name| {
            let id = path::ancestors(&package.dir).find_map(|dir| project.id_in(dir, name))?;
            Some((
                project[id].path.as_str(),
                project.read_input(id, GapKind::Manifest, data::xml)?,
            ))
        });
    let shared: Vec<(&str, Data)> = shared.collect();
    let all = || {
        [(file, &package.data)]
            .into_iter()
            .chain(shared.iter().map(|(file, data)| (*file, data)))
    };
    let property = |name: &str| {
        all().find_map(|(file, data)| {
            data.all("PropertyGroup")
                .find_map(|group| written(file, &group[name]))
        })
    };
    let central = |name: &str| {
        let is_named = |entry: &&Data| {
            entry["Include"]
                .text()
                .is_some_and(|included| included.eq_ignore_ascii_case(name))
        };
        all().find_map(|(file, data)| {
            written(
                file,
                &items(data, "PackageVersion").find(is_named)?["Version"],
            )
        })
    };
    let requirement = |entry: &Data| {
        let name = entry["Include"].text()?;
        let is_private = entry["PrivateAssets"]
            .text()
            .is_some_and(|assets| assets.eq_ignore_ascii_case("all"));
        let own =
            written(file, &entry["VersionOverride"]).or_else(|| written(file, &entry["Version"]));
        let group = if is_private {
            Group::Build
        } else {
            Group::Runtime
        };
        let mut requirement = Requirement::new(
            name,
            own.as_ref().map_or("", |version| &version.value),
            group,
            file,
            entry.line,
        );
        requirement.declared = Anchor::new(
            file,
            entry.line,
            own.as_ref()
                .map_or(entry["Include"].line, |version| version.anchor.line),
        );
        requirement.set_version(
            own.or_else(|| central(name))
                .and_then(|version| expand_variable(version, property)),
        );
        Some(requirement)
    };
    let requirements = items(&package.data, "PackageReference")
        .filter_map(requirement)
        .collect();
    let description = property("Description")
        .filter(|description| description.anchor.file == file)
        .map(|description| (description.value, description.anchor.line));
    package.requirements = requirements;
    package.description = description;
    package.name = Some(path::stem(file).to_owned());
    package
}
