//! Finds and reads every manifest.

mod cargo;
mod go;
mod npm;
mod python;

use coderec_source::{Anchor, path};

pub(super) use self::go::workspaces as go_workspaces;
use super::{Ecosystem, Group, Package, Requirement};
use crate::data::{self, Data};
use crate::{FileId, GapKind, Project};

pub(super) fn read_all(project: &Project) -> Vec<Package> {
    let mut packages: Vec<Package> = project.files().filter_map(|(id, _)| read(project, id)).collect();
    npm::link_workspaces(project, &mut packages);
    cargo::read_dependencies(project, &mut packages);
    python::link_members(&mut packages);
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
    // A manifest that cannot be read still marks a package.
    let parsed = |ecosystem, parse: fn(&str) -> _| {
        start(ecosystem, project.read_input(id, GapKind::Manifest, parse).unwrap_or_default())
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
        _ if python::is_requirements(file) => python::requirements(project, plain(Ecosystem::Python)),
        _ => return None,
    })
}

impl Package {
    /// Takes the name and the description from a table that has them under those keys.
    fn describe(&mut self, table: &Data) {
        self.name = self.name.take().or(table["name"].text().map(str::to_owned));
        let description = table["description"].text().filter(|text| !text.trim().is_empty());
        self.description =
            self.description.take().or(description.map(|text| (text.to_owned(), table["description"].line)));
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

/// `text` if it is a whole version such as `1.2.3` or `1.2.3-rc.1`.
fn whole_version(text: &str) -> Option<String> {
    let numbers = text.split(['-', '+']).next()?.split('.');
    let is_whole = numbers.clone().count() == 3 && numbers.into_iter().all(|part| part.parse::<u64>().is_ok());
    (is_whole && !text.contains(' ')).then(|| text.to_owned())
}
