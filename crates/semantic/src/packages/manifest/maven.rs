//! `pom.xml`, with the properties and managed versions of the parents that are in the repository.

use coderec_formats::data::Data;
use coderec_source::Anchor;
use rustc_hash::FxHashMap;

use super::{Ecosystem, Group, Package, Requirement, Written, followed, written};
use crate::Project;

fn coordinates(entry: &Data, group: Option<&str>) -> Option<String> {
    let own = entry["groupId"].text().filter(|it| !it.starts_with('$'));
    Some(format!(
        "{}:{}",
        own.or(group)?,
        entry["artifactId"].text()?
    ))
}

fn own_group(package: &Package) -> Option<&str> {
    package.data["groupId"]
        .text()
        .or(package.data["parent"]["groupId"].text())
}

pub(super) fn read_dependencies(project: &Project, packages: &mut [Package]) {
    let is_pom = |it: &Package| it.ecosystem == Ecosystem::Maven && it.data.exists();
    let poms = || packages.iter().filter(|it| is_pom(it));
    let by_name: FxHashMap<String, &Package> = poms()
        .filter_map(|it| Some((coordinates(&it.data, own_group(it))?, it)))
        .collect();
    let read: Vec<Vec<Requirement>> = poms()
        .map(|it| requirements(project, it, &by_name))
        .collect();
    for (package, requirements) in packages.iter_mut().filter(|it| is_pom(it)).zip(read) {
        package.requirements = requirements;
        package.name = package.data["artifactId"].text().map(str::to_owned);
        let description = &package.data["description"];
        package.description = description
            .text()
            .map(|text| (text.to_owned(), description.line));
    }
}

fn requirements(
    project: &Project,
    package: &Package,
    by_name: &FxHashMap<String, &Package>,
) -> Vec<Requirement> {
    let parent = |it: &&Package| {
        by_name
            .get(&coordinates(&it.data["parent"], None)?)
            .copied()
    };
    let lineage: Vec<&Package> = std::iter::successors(Some(package), parent)
        .take(16)
        .collect();
    let file = |it: &Package| project[it.manifest].path.as_str();
    let property = |name: &str| {
        lineage.iter().find_map(|it| {
            written(
                file(it),
                if name == "project.version" {
                    &it.data["version"]
                } else {
                    &it.data["properties"][name]
                },
            )
        })
    };
    let managed = |name: &str| -> Option<Written> {
        lineage.iter().find_map(|it| {
            let mut all = it.data["dependencyManagement"]["dependencies"].all("dependency");
            written(file(it), &all.find(|entry| coordinates(entry, own_group(it)).as_deref() == Some(name))?["version"])
        })
    };
    let data = &package.data;
    let outermost = lineage[lineage.len() - 1];
    let imported = data["dependencyManagement"]["dependencies"]
        .all("dependency")
        .filter(|it| it["scope"].text() == Some("import"));
    let entries = data["dependencies"]
        .all("dependency")
        .map(|it| (it, Group::Runtime));
    let entries = entries.chain(
        imported
            .chain(data.all("parent"))
            .map(|it| (it, Group::Build)),
    );
    let requirement = |(entry, group): (&Data, Group)| {
        let name = coordinates(entry, own_group(package))?;
        let group = match entry["scope"].text() {
            Some("test") => Group::Dev,
            Some("provided") => Group::Peer,
            _ if entry["optional"].is_true() => Group::Optional,
            _ => group,
        };
        let lines = entry.entries().map(|(_, it)| it.line);
        let mut it = Requirement::new(
            &name,
            entry["version"].text().unwrap_or_default(),
            group,
            file(package),
            entry.line,
        );
        it.declared = Anchor::new(file(package), entry.line, lines.max().unwrap_or(entry.line));
        it.local = by_name.get(&name).map(|other| other.dir.clone());
        // With no version here, it is one that a parent from outside manages.
        let outside = &outermost.data["parent"];
        it.inherited = (!entry["version"].exists() && outside.exists())
            .then(|| Anchor::line(file(outermost), outside.line));
        it.settle(
            written(file(package), &entry["version"])
                .or_else(|| managed(&name))
                .and_then(|it| followed(it, property)),
        );
        Some(it)
    };
    entries.filter_map(requirement).collect()
}
