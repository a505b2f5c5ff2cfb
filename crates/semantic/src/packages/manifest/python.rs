//! `pyproject.toml`, `Pipfile`, `setup.py`, `setup.cfg` and requirements files.

use coderec_formats::data::Data;
use coderec_formats::ini::{self, Continuation};
use coderec_formats::requirements;
use coderec_source::path;
use coderec_syntax::{Kind, Role};
use rustc_hash::FxHashMap;

use super::{Ecosystem, Group, Package, Requirement};
use crate::value::ConfigScript;
use crate::{GapKind, Project, Value};

/// Parses a requirement in the form of PEP 508, such as `requests>=2`.
fn requirement(text: &str, group: Group, file: &str, line: u32) -> Option<Requirement> {
    Some(declared(
        &requirements::Requirement::parse(text)?,
        group,
        file,
        line,
    ))
}

fn declared(
    written: &requirements::Requirement,
    group: Group,
    file: &str,
    line: u32,
) -> Requirement {
    let specifier = if written.specifier.is_empty() {
        "*"
    } else {
        &written.specifier
    };
    let mut found = Requirement::new(&written.name, specifier, group, file, line);
    found.pin = specifier.strip_prefix("==").and_then(exact);
    found
}

fn exact(version: &str) -> Option<String> {
    let version = version.trim_start_matches('=').trim();
    (version.starts_with(|c: char| c.is_ascii_digit()) && !version.contains(['*', ',', ' ', '|']))
        .then(|| version.to_owned())
}

/// Reads a table of Poetry or Pipenv, in which a bare version is exact.
fn table(data: &Data, group: Group, file: &str, dir: &str) -> Vec<Requirement> {
    let entries = data
        .entries()
        .filter(|(name, _)| *name != "python")
        .map(|(name, entry)| {
            let specifier = entry
                .text()
                .or(entry["version"].text())
                .or(entry["git"].text())
                .unwrap_or("*");
            let group = if entry["optional"].is_true() {
                Group::Optional
            } else {
                group
            };
            let mut found = Requirement::new(name, specifier, group, file, entry.line);
            found.declared.end_line = entry.line.max(entry["version"].line);
            found.pin = exact(specifier);
            found.local = entry["path"]
                .text()
                .and_then(|folder| path::join(dir, folder));
            found
        });
    entries.collect()
}

pub(super) fn pyproject(file: &str, mut package: Package) -> Package {
    let data = std::mem::take(&mut package.data);
    let project = &data["project"];
    let poetry = &data["tool"]["poetry"];
    let groups = |table, group| Data::entries(table).map(move |(_, list)| (list, group));
    let lists = [
        (&project["dependencies"], Group::Runtime),
        (&data["tool"]["uv"]["dev-dependencies"], Group::Dev),
    ]
    .into_iter();
    let lists = lists
        .chain(groups(&project["optional-dependencies"], Group::Optional))
        .chain(groups(&data["dependency-groups"], Group::Dev));
    for (list, group) in lists.chain(groups(&data["tool"]["pdm"]["dev-dependencies"], Group::Dev)) {
        package.requirements.extend(
            list.items()
                .iter()
                .filter_map(|item| requirement(item.text()?, group, file, item.line)),
        );
    }
    let tables = [
        (&poetry["dependencies"], Group::Runtime),
        (&poetry["dev-dependencies"], Group::Dev),
    ]
    .into_iter();
    for (data, group) in tables.chain(
        poetry["group"]
            .entries()
            .map(|(_, group)| (&group["dependencies"], Group::Dev)),
    ) {
        package
            .requirements
            .extend(table(data, group, file, &package.dir));
    }
    for (name, source) in data["tool"]["uv"]["sources"].entries() {
        for requirement in package.requirements.iter_mut().filter(|requirement| {
            Ecosystem::Python.key(&requirement.name) == Ecosystem::Python.key(name)
        }) {
            requirement.local = source["path"]
                .text()
                .and_then(|folder| path::join(&package.dir, folder));
        }
    }
    for table in [project, poetry] {
        package.describe(table);
        let scripts = table["scripts"]
            .entries()
            .chain(table["gui-scripts"].entries());
        package.commands.extend(
            scripts.filter_map(|(name, run)| {
                Some((name.to_owned(), run.text()?.to_owned(), run.line))
            }),
        );
    }
    Package { data, ..package }
}

pub(super) fn pipfile(file: &str, mut package: Package) -> Package {
    let tables = [("packages", Group::Runtime), ("dev-packages", Group::Dev)];
    package.requirements = tables
        .into_iter()
        .flat_map(|(key, group)| table(&package.data[key], group, file, &package.dir))
        .collect();
    package
}

/// Reads the constant arguments of the call to `setup`. The script is never run.
pub(super) fn setup_script(project: &Project, mut package: Package) -> Option<Package> {
    let id = package.manifest;
    let script = ConfigScript::load(project, id)?;
    let body = &script.unit.body;
    let is_setup = |name: Vec<&str>| name == ["setup"] || name == ["setuptools", "setup"];
    let mut calls = body.root().walk().filter(|node| node.kind() == Kind::Call);
    let call = calls.find(|call| {
        call.get(Role::Callee)
            .and_then(|name| name.path())
            .is_some_and(is_setup)
    })?;
    let argument = |name| {
        call.all(Role::Arg)
            .find(|argument| argument.name() == Some(name))
            .and_then(|argument| argument.get(Role::Value))
    };
    let value = |name| argument(name).map_or(Value::Unknown, |node| script.value_of(node.id()));
    package.name = value("name").text().map(str::to_owned);
    let text = project.text(id)?;
    for wanted in value("install_requires")
        .items()
        .iter()
        .filter_map(Value::text)
    {
        let written = body
            .root()
            .walk()
            .find(|node| node.string().is_some_and(|text| text == wanted));
        let line = written.map(|node| text.anchor(node.span()).line);
        package.requirements.extend(
            line.and_then(|line| requirement(wanted, Group::Runtime, &project[id].path, line)),
        );
    }
    Some(package)
}

pub(super) fn setup_config(project: &Project, mut package: Package) -> Option<Package> {
    let text = project.read_input(package.manifest, GapKind::Manifest, |text| {
        Ok(text.to_owned())
    })?;
    let file = &project[package.manifest].path;
    for entry in ini::parse(&text, Continuation::Indent) {
        match (entry.section, entry.key) {
            ("metadata", "name") => package.name = Some(entry.value()),
            ("options", "install_requires") => {
                for (line, written) in entry.lines {
                    let (code, _) = requirements::split_comment(written);
                    package
                        .requirements
                        .extend(requirement(code, Group::Runtime, file, line));
                }
            }
            _ => {}
        }
    }
    // A `setup.cfg` that only configures tools is not a manifest.
    package.name.is_some().then_some(package)
}

pub(super) fn requirements(project: &Project, mut package: Package) -> Package {
    let file = &project[package.manifest].path;
    let is_dev = ["dev", "test", "lint", "doc", "local", "ci", "typing"]
        .iter()
        .any(|word| path::stem(file).contains(word));
    let group = if is_dev { Group::Dev } else { Group::Runtime };
    let parsed = project.read_input(package.manifest, GapKind::Manifest, |text| {
        Ok(requirements::parse(text))
    });
    for entry in project.salvage(package.manifest, parsed.unwrap_or_default()) {
        let group = if entry.is_transitive() {
            Group::Indirect
        } else {
            group
        };
        let mut found = declared(&entry.requirement, group, file, entry.line);
        found.declared.end_line = entry.end_line;
        package.requirements.push(found);
    }
    // The files in a `requirements` folder belong to the project above it.
    if path::name(&package.dir) == "requirements" {
        package.dir = path::parent(&package.dir).to_owned();
    }
    Package {
        is_boundary: false,
        ..package
    }
}

/// Marks the requirements that name another project of this repository.
pub(super) fn link_members(packages: &mut [Package]) {
    let is_python = |package: &Package| package.ecosystem == Ecosystem::Python;
    let named = packages
        .iter()
        .filter(|package| is_python(package) && !package.is_fixture());
    let dirs: FxHashMap<String, String> = named
        .filter_map(|package| {
            Some((
                Ecosystem::Python.key(package.name.as_ref()?),
                package.dir.clone(),
            ))
        })
        .collect();
    for requirement in packages
        .iter_mut()
        .filter(|package| is_python(package))
        .flat_map(|package| &mut package.requirements)
    {
        requirement.local = requirement
            .local
            .take()
            .or(dirs.get(&Ecosystem::Python.key(&requirement.name)).cloned());
    }
}
