//! The packages of a repository, and the versions of what they depend on.

mod lock;
mod manifest;
#[cfg(test)]
mod tests;
mod versions;

use coderec_formats::data::Data;
use coderec_source::{Anchor, path};
pub use coderec_syntax::Ecosystem;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::lock::LockContents;
use crate::project::is_test_folder;
use crate::{FileId, Project};

/// What a dependency is needed for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Runtime,
    Optional,
    Peer,
    Build,
    Dev,
    /// Needed only by another dependency.
    Indirect,
}

/// Where a dependency's version comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pinning {
    /// A lock file.
    Locked,
    /// An exact version in the manifest.
    Pinned,
    /// Nowhere: the manifest allows a range.
    Ranged,
    /// The workspace's manifest, a parent's or a catalog, with no lock file.
    Inherited,
}

/// A dependency of one package on a package outside the repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Dependency {
    /// Its real name, even if it is installed under another.
    pub name: String,
    pub version: Option<String>,
    pub specifier: String,
    pub lock_file: Option<String>,
    /// The folder of the package that depends on it. The root is `.`.
    pub workspace: String,
    pub ecosystem: Ecosystem,
    pub group: Group,
    pub state: Pinning,
    /// The name that the code imports it by, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// The exact version that the manifest asks for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pin: Option<String>,
    pub declared: Anchor,
    /// The lines that hold its name and version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Anchor>,
}

impl Dependency {
    /// Whether `package`, as an import names it, is this dependency.
    pub fn is_imported_as(&self, package: &str) -> bool {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        match self.ecosystem {
            Ecosystem::Maven => {
                return self
                    .name
                    .split(':')
                    .next()
                    .is_some_and(|group| package.starts_with(group));
            }
            Ecosystem::Nuget => {
                return package
                    .strip_prefix(&self.name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            }
            Ecosystem::Composer | Ecosystem::Hex => {
                return self
                    .name
                    .split('/')
                    .any(|part| plain(part) == plain(package));
            }
            _ => {}
        }
        // Cargo's imports are recorded under the real name, even if the crate is renamed.
        let name = match &self.alias {
            Some(alias) if self.ecosystem != Ecosystem::Cargo => alias,
            _ => &self.name,
        };
        let key = self.ecosystem.key(name);
        let imported = self.ecosystem.key(package);
        if key == imported {
            return true;
        }
        // Python packages such as `python-dotenv` and `PyYAML` are imported without their prefix.
        let bare = ["python-", "py"]
            .iter()
            .find_map(|prefix| key.strip_prefix(prefix));
        self.ecosystem == Ecosystem::Python && bare == Some(&imported)
    }
}

/// One dependency as a manifest declares it.
#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    /// The name that it is installed under.
    pub key: String,
    pub name: String,
    pub specifier: String,
    pub group: Group,
    pub declared: Anchor,
    /// Where the specifier is written, if it is inherited.
    pub inherited: Option<Anchor>,
    /// The exact version, if the specifier allows only one.
    pub pin: Option<String>,
    /// The folder in this repository that provides it, if it is not external.
    pub local: Option<String>,
}

/// A package, as one manifest describes it.
#[derive(Debug)]
pub struct Package {
    pub ecosystem: Ecosystem,
    pub manifest: FileId,
    pub dir: String,
    pub name: Option<String>,
    /// Its description, and the line that has it.
    pub description: Option<(String, u32)>,
    /// The programs that it installs or starts, each with its name, its command and its line.
    pub commands: Vec<(String, String, u32)>,
    /// Whether the manifest makes its folder a package. A requirements file does not.
    pub is_boundary: bool,
    /// The folder of the workspace that it is a member of.
    pub(crate) workspace: Option<String>,
    pub(crate) requirements: Vec<Requirement>,
    /// The parsed manifest. It is empty for a format that is not data, such as `go.mod`.
    pub data: Data,
}

impl Package {
    /// Returns the namespace of a .NET project's top folder.
    pub(crate) fn root_namespace(&self) -> &str {
        let mut groups = self.data.all("PropertyGroup");
        groups
            .find_map(|group| group["RootNamespace"].text())
            .or(self.name.as_deref())
            .unwrap_or_default()
    }

    /// Whether the package is inside a folder of tests, and so is test data.
    pub fn is_fixture(&self) -> bool {
        path::parent(&self.dir).split('/').any(is_test_folder)
    }
}

#[derive(Debug)]
pub struct Packages {
    /// The packages, sorted by the paths of their manifests.
    pub all: Vec<Package>,
    pub dependencies: Vec<Dependency>,
    locks: FxHashMap<String, LockContents>,
    /// The folders that `go.work` files join, by the folder of each such file.
    pub(crate) go_workspaces: Vec<(String, Vec<String>)>,
}

impl Packages {
    pub(crate) fn read(project: &Project) -> Self {
        let all = manifest::read_all(project);
        let (dependencies, locks) = versions::dependencies(project, &all);
        Self {
            all,
            dependencies,
            locks,
            go_workspaces: manifest::go_workspaces(project),
        }
    }

    /// The contents of the lock file at `path`, which a [`Dependency::lock_file`] names.
    pub fn lock(&self, path: &str) -> Option<&LockContents> {
        self.locks.get(path)
    }

    /// The folder of the innermost package around `file`.
    pub fn home_of<'f>(&self, file: &'f str) -> Option<&'f str> {
        coderec_source::path::ancestors(file).find(|dir| {
            self.all
                .iter()
                .any(|package| package.is_boundary && package.dir == *dir)
        })
    }

    /// Finds the entry that forces a version of `name` on a whole workspace.
    pub fn override_of(&self, project: &Project, name: &str) -> Option<Anchor> {
        self.all.iter().find_map(|package| {
            let data = &package.data;
            let tables = [
                &data["resolutions"],
                &data["overrides"],
                &data["pnpm"]["overrides"],
            ]
            .into_iter()
            .flat_map(Data::entries);
            let lists = data["tool"]["uv"]["override-dependencies"]
                .items()
                .iter()
                .filter_map(|entry| Some((entry.text()?, entry)));
            let (_, entry) = tables
                .chain(lists)
                .find(|(pattern, _)| pattern.contains(name))?;
            Some(Anchor::line(&project[package.manifest].path, entry.line))
        })
    }

    pub(crate) fn of(&self, ecosystem: Ecosystem) -> impl Iterator<Item = &Package> + Clone {
        self.all
            .iter()
            .filter(move |package| package.ecosystem == ecosystem)
    }
}
