//! `pom.xml`, with the properties and managed versions of the parents that are in the repository.

use coderec_formats::data::Data;
use coderec_source::Anchor;
use rustc_hash::FxHashMap;

use super::{Ecosystem, Group, Package, Requirement, Written, expand_variable, written};
use crate::Project;

/// A chain of parent poms is followed no further than this, which also ends a cycle.
const MAX_PARENTS: usize = 16;

/// Returns `group:artifact` for an element. `group` is used if its own is missing or a variable.
fn coordinates(entry: &Data, group: Option<&str>) -> Option<String> {
    let own = entry["groupId"]
        .text()
        .filter(|group| !group.starts_with('$'));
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
    let is_pom = |pom: &Package| pom.ecosystem == Ecosystem::Maven && pom.data.exists();
    let poms = || packages.iter().filter(|pom| is_pom(pom));
    let by_name: FxHashMap<String, &Package> = poms()
        .filter_map(|pom| Some((coordinates(&pom.data, own_group(pom))?, pom)))
        .collect();
    let read: Vec<Vec<Requirement>> = poms()
        .map(|pom| requirements(project, pom, &by_name))
        .collect();
    for (package, requirements) in packages.iter_mut().filter(|pom| is_pom(pom)).zip(read) {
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
    let parent = |child: &&Package| {
        by_name
            .get(&coordinates(&child.data["parent"], None)?)
            .copied()
    };
    let lineage: Vec<&Package> = std::iter::successors(Some(package), parent)
        .take(MAX_PARENTS)
        .collect();
    let file = |pom: &Package| project[pom.manifest].path.as_str();
    let property = |name: &str| {
        lineage.iter().find_map(|pom| {
            written(
                file(pom),
                if name == "project.version" {
                    &pom.data["version"]
                } else {
                    &pom.data["properties"][name]
                },
            )
        })
    };
    let managed = |name: &str| -> Option<Written> {
        lineage.iter().find_map(|pom| {
            let mut managed = pom.data["dependencyManagement"]["dependencies"].all("dependency");
            let is_named =
                |entry: &&Data| coordinates(entry, own_group(pom)).as_deref() == Some(name);
            written(file(pom), &managed.find(is_named)?["version"])
        })
    };
    let data = &package.data;
    let outermost = lineage[lineage.len() - 1];
    let imported = data["dependencyManagement"]["dependencies"]
        .all("dependency")
        .filter(|entry| entry["scope"].text() == Some("import"));
    let entries = data["dependencies"]
        .all("dependency")
        .map(|entry| (entry, Group::Runtime));
    let entries = entries.chain(
        imported
            .chain(data.all("parent"))
            .map(|entry| (entry, Group::Build)),
    );
    let requirement = |(entry, group): (&Data, Group)| {
        let name = coordinates(entry, own_group(package))?;
        let group = match entry["scope"].text() {
            Some("test") => Group::Dev,
            Some("provided") => Group::Peer,
            _ if entry["optional"].is_true() => Group::Optional,
            _ => group,
        };
        let lines = entry.entries().map(|(_, field)| field.line);
        let mut requirement = Requirement::new(
            &name,
            entry["version"].text().unwrap_or_default(),
            group,
            file(package),
            entry.line,
        );
        requirement.declared =
            Anchor::new(file(package), entry.line, lines.max().unwrap_or(entry.line));
        requirement.local = by_name.get(&name).map(|other| other.dir.clone());
        // Without a version of its own, it is managed by an external parent, unless `set_version` finds
        // it below.
        let outside = &outermost.data["parent"];
        requirement.inherited = (!entry["version"].exists() && outside.exists())
            .then(|| Anchor::line(file(outermost), outside.line));
        requirement.set_version(
            written(file(package), &entry["version"])
                .or_else(|| managed(&name))
                .and_then(|version| expand_variable(version, property)),
        );
        Some(requirement)
    };
    entries.filter_map(requirement).collect()
}
