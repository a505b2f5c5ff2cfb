//! Reads Gradle's build scripts as text, for coordinates in strings and entries of the version
//! catalog.

use std::sync::LazyLock;

use coderec_formats::data::{self, Data};
use coderec_source::path;
use regex::Regex;

use super::{Group, Package, Requirement, Written, expand_variable, written};
use crate::{GapKind, Project};

/// Matches a configuration such as `implementation`, followed by coordinates or by an entry of the
/// catalog.
static DEPENDENCY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"^\s*"?(\w+)"?[ (]+(?:\w*[pP]latform\()?(?:["']([\w.-]+:[\w.-]+)(?::([^"':@]+))?[^"']*["']|libs\.([\w.]+))"#;
    Regex::new(pattern).expect("a valid pattern")
});
/// Matches the assignment of a version to a variable or a property.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(?:ext\.|val |def )?([\w.]+)\s*=\s*["']?([\w.+-]+)["']?\s*$"#)
        .expect("a valid pattern")
});

fn group_of(configuration: &str) -> Option<Group> {
    let name = configuration.to_ascii_lowercase();
    let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    let group = if ends(&["implementation", "api", "runtimeonly", "compile"]) {
        Group::Runtime
    } else if ends(&["compileonly"]) {
        Group::Peer
    } else if ends(&["classpath", "kapt", "ksp", "annotationprocessor"]) {
        Group::Build
    } else if ends(&["developmentonly"]) {
        Group::Dev
    } else {
        return None;
    };
    Some(if name.contains("test") {
        Group::Dev
    } else {
        group
    })
}

pub(super) fn read(project: &Project, mut package: Package) -> Package {
    let above = |name: &'static str| {
        path::ancestors(&package.dir).filter_map(move |dir| project.id_in(dir, name))
    };
    let text = |id| {
        project
            .read_input(id, GapKind::Manifest, |text| Ok(text.to_owned()))
            .unwrap_or_default()
    };
    let holders = [package.manifest]
        .into_iter()
        .chain(above("build.gradle"))
        .chain(above("gradle.properties"));
    let holders: Vec<(&str, String)> = holders
        .map(|id| (project[id].path.as_str(), text(id)))
        .collect();
    let variable = |name: &str| {
        let lines = holders.iter().flat_map(|(file, text)| {
            (1..)
                .zip(text.lines())
                .map(move |(line, text)| (file, line, text))
        });
        lines
            .filter(|(.., text)| text.contains(name))
            .find_map(|(file, line, text)| {
                VARIABLE
                    .captures(text)
                    .filter(|found| &found[1] == name)
                    .map(|found| Written::new(&found[2], file, line))
            })
    };
    let catalog = above("gradle/libs.versions.toml").next();
    let catalog = catalog.and_then(|id| {
        Some((
            project[id].path.as_str(),
            project.read_input(id, GapKind::Manifest, data::toml)?,
        ))
    });
    let (file, script) = &holders[0];
    let mut requirements = Vec::new();
    for (line, found) in (1..)
        .zip(script.lines())
        .filter_map(|(line, text)| Some((line, DEPENDENCY.captures(text)?)))
    {
        let own = found.get(2).map(|name| {
            (
                name.as_str().to_owned(),
                found
                    .get(3)
                    .map(|version| Written::new(version.as_str(), file, line)),
            )
        });
        let listed = || {
            catalog
                .as_ref()
                .and_then(|(file, data)| library(file, data, found.get(4)?.as_str()))
        };
        if let (Some(group), Some((name, version))) = (group_of(&found[1]), own.or_else(listed)) {
            let mut requirement = Requirement::new(
                &name,
                version.as_ref().map_or("", |version| &version.value),
                group,
                file,
                line,
            );
            requirement.set_version(version.and_then(|version| expand_variable(version, variable)));
            requirements.push(requirement);
        }
    }
    package.requirements = requirements;
    package
}

/// Returns the name and the version of the catalog entry that a script refers to as
/// `libs.<accessor>`.
fn library(file: &str, catalog: &Data, accessor: &str) -> Option<(String, Option<Written>)> {
    let (_, entry) = catalog["libraries"]
        .entries()
        .find(|(key, _)| key.replace(['-', '_'], ".") == accessor)?;
    if let Some((name, version)) = entry
        .text()
        .and_then(|text| text.rsplit_once(':'))
        .filter(|(name, _)| name.contains(':'))
    {
        return Some((
            name.to_owned(),
            Some(Written::new(version, file, entry.line)),
        ));
    }
    let parted = || {
        Some(format!(
            "{}:{}",
            entry["group"].text()?,
            entry["name"].text()?
        ))
    };
    let version = entry["version"]["ref"]
        .text()
        .map_or(&entry["version"], |name| &catalog["versions"][name]);
    Some((
        entry["module"]
            .text()
            .or(entry.text())
            .map(str::to_owned)
            .or_else(parted)?,
        written(file, version),
    ))
}
