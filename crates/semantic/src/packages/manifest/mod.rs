//! Finds and reads every manifest.

mod cargo;
mod composer;
mod go;
mod gradle;
mod maven;
mod npm;
mod nuget;
mod python;
mod scripted;

use coderec_formats::Format;
use coderec_formats::data::{self, Data};
use coderec_source::{Anchor, path};

pub(super) use self::go::workspaces as go_workspaces;
use super::{Ecosystem, Group, Package, Requirement};
use crate::{FileId, GapKind, Project};

pub(super) fn read_all(project: &Project) -> Vec<Package> {
    let mut packages: Vec<Package> = project
        .files()
        .filter_map(|(id, _)| read(project, id))
        .collect();
    npm::link_workspaces(project, &mut packages);
    cargo::read_dependencies(project, &mut packages);
    python::link_members(&mut packages);
    maven::read_dependencies(project, &mut packages);
    packages
}

fn read(project: &Project, id: FileId) -> Option<Package> {
    let file = project[id].path.as_str();
    let start = |ecosystem, data| Package {
        ecosystem,
        manifest: id,
        dir: path::parent(file).to_owned(),
        name: None,
        description: None,
        commands: Vec::new(),
        is_boundary: true,
        workspace: None,
        requirements: Vec::new(),
        data,
    };
    // A manifest that cannot be parsed still marks its folder as a package.
    let parsed = |ecosystem, parse: fn(&str) -> _| {
        start(
            ecosystem,
            project
                .read_input(id, GapKind::Manifest, parse)
                .unwrap_or_default(),
        )
    };
    let plain = |ecosystem| start(ecosystem, Data::default());
    Some(match path::name(file) {
        "package.json" => npm::read(file, parsed(Ecosystem::Npm, data::json)),
        "Cargo.toml" => cargo::read(parsed(Ecosystem::Cargo, data::toml)),
        "go.mod" => go::read(project, plain(Ecosystem::Go)),
        "pyproject.toml" => python::pyproject(file, parsed(Ecosystem::Python, data::toml)),
        "Pipfile" => python::pipfile(file, parsed(Ecosystem::Python, data::toml)),
        "setup.py" => python::setup_script(project, plain(Ecosystem::Python))?,
        "setup.cfg" => python::setup_config(project, plain(Ecosystem::Python))?,
        "pom.xml" => parsed(Ecosystem::Maven, data::xml),
        "build.gradle" | "build.gradle.kts" => gradle::read(project, plain(Ecosystem::Maven)),
        "composer.json" => composer::read(file, parsed(Ecosystem::Composer, data::json)),
        "Gemfile" => scripted::gems(project, plain(Ecosystem::Gem)),
        "mix.exs" => scripted::mix(project, plain(Ecosystem::Hex)),
        _ if path::extension(file) == "gemspec" => scripted::gems(project, plain(Ecosystem::Gem)),
        _ if path::extension(file) == "csproj" => {
            nuget::read(project, parsed(Ecosystem::Nuget, data::xml))
        }
        _ if Format::Requirements.matches(file) => {
            python::requirements(project, plain(Ecosystem::Python))
        }
        _ => return None,
    })
}

impl Package {
    /// Takes the name and the description from a table that has them under those keys.
    fn describe(&mut self, table: &Data) {
        self.name = self.name.take().or(table["name"].text().map(str::to_owned));
        let description = table["description"]
            .text()
            .filter(|text| !text.trim().is_empty());
        self.description = self
            .description
            .take()
            .or(description.map(|text| (text.to_owned(), table["description"].line)));
    }
}

impl Requirement {
    fn new(name: &str, specifier: &str, group: Group, file: &str, line: u32) -> Self {
        Self {
            key: name.to_owned(),
            name: name.to_owned(),
            specifier: specifier.to_owned(),
            group,
            declared: Anchor::line(file, line),
            inherited: None,
            pin: None,
            local: None,
        }
    }
}

/// A chain of variables is followed no further than this, which also ends a cycle.
const MAX_VARIABLE_HOPS: usize = 8;

/// A value in a manifest, and the line that it is written on.
struct Written {
    value: String,
    anchor: Anchor,
}

impl Written {
    fn new(value: &str, file: &str, line: u32) -> Self {
        Self {
            value: value.to_owned(),
            anchor: Anchor::line(file, line),
        }
    }
}

fn written(file: &str, data: &Data) -> Option<Written> {
    Some(Written::new(data.text()?, file, data.line))
}

/// Replaces a value that is just a variable, such as `${name}`, by its definition. Returns `None`
/// if the variable is not defined, or is only part of the value.
fn expand_variable(
    mut current: Written,
    variable: impl Fn(&str) -> Option<Written>,
) -> Option<Written> {
    for _ in 0..MAX_VARIABLE_HOPS {
        let Some(name) = current.value.strip_prefix('$') else {
            return (!current.value.contains('$')).then_some(current);
        };
        current = variable(name.trim_matches(['{', '}', '(', ')']))?;
    }
    None
}

impl Requirement {
    /// Sets the version of a Maven or NuGet dependency. There, a version that is not a range is the
    /// one that gets installed.
    fn set_version(&mut self, version: Option<Written>) {
        let Some(Written {
            value: version,
            anchor: at,
        }) = version
        else {
            return;
        };
        let exact = version
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .unwrap_or(&version);
        let is_exact =
            exact.starts_with(|c: char| c.is_ascii_digit()) && !exact.contains([',', '*', '+']);
        self.pin = is_exact.then(|| exact.to_owned());
        self.specifier = version;
        let is_own = at.file == self.declared.file
            && (self.declared.line..=self.declared.end_line).contains(&at.line);
        self.inherited = (!is_own).then_some(at);
    }
}

/// Returns `text` if it is a complete version, such as `1.2.3` or `1.2.3-rc.1`.
fn whole_version(text: &str) -> Option<String> {
    let numbers = text.split(['-', '+']).next()?.split('.');
    let is_whole =
        numbers.clone().count() == 3 && numbers.into_iter().all(|part| part.parse::<u64>().is_ok());
    (is_whole && !text.contains(' ')).then(|| text.to_owned())
}
