//! Decides which folders are modules. There are six levels of evidence, and for each folder the
//! strongest that applies counts.

mod conventions;

use std::collections::BTreeMap;

use coderec_formats::Format;
use coderec_source::path;
use coderec_syntax::{Flags, ImportForm, ItemForm};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Ecosystem, FileId, Graph, Package};

/// The kind of evidence that makes a folder a module, with the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The folder has a manifest.
    Package = 1,
    /// The folder can be deployed on its own.
    DeployUnit,
    /// An index file re-exports the folder's contents.
    Barrel,
    /// A language or a framework treats the folder as a unit.
    Convention,
    /// The folder is near the top of its package.
    Domain,
    /// The folder merely holds several files.
    Folder,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Confidence {
    High,
    Medium,
    Low,
}

impl Level {
    pub fn confidence(self) -> Confidence {
        match self {
            Self::Package | Self::DeployUnit | Self::Barrel => Confidence::High,
            Self::Convention | Self::Domain => Confidence::Medium,
            Self::Folder => Confidence::Low,
        }
    }
}

/// Why a folder is a module.
#[derive(Clone, Debug)]
pub struct Boundary {
    pub level: Level,
    /// What the folder is, such as `Go package`.
    pub kind: &'static str,
    /// The file that is the evidence.
    pub marker: Option<FileId>,
}

/// Folders of build output and copied code, which are never modules. Any source in them belongs to
/// the enclosing module.
const NEVER_MODULES: [&str; 12] = [
    "dist",
    "build",
    "out",
    "coverage",
    "vendor",
    "target",
    "bin",
    "generated",
    ".next",
    ".nuxt",
    ".cache",
    "__pycache__",
];

/// The manifests of ecosystems that we do not parse. They still mark a package.
const OTHER_MANIFESTS: [(&str, &str); 4] = [
    ("pubspec.yaml", "Dart package"),
    ("Package.swift", "Swift package"),
    ("build.sbt", "sbt project"),
    ("configure.ac", "Autotools project"),
];

/// A folder with no other evidence needs this many files to be a module.
const MIN_FILES: usize = 3;

/// The product's files in one folder.
#[derive(Default)]
struct Folder {
    /// The files directly in the folder.
    own: Vec<FileId>,
    /// The number of files at any depth.
    total: usize,
}

struct BoundaryFinder<'g> {
    graph: &'g Graph,
    packages: FxHashMap<&'g str, Vec<&'g Package>>,
    /// The first Dockerfile or Procfile directly in each folder that has one.
    starters: FxHashMap<&'g str, FileId>,
    found: BTreeMap<String, Boundary>,
}

pub(super) fn find(graph: &Graph) -> BTreeMap<String, Boundary> {
    let mut folders: BTreeMap<&str, Folder> = BTreeMap::from([("", Folder::default())]);
    for (id, file) in graph.project.files().filter(|(_, file)| file.is_product()) {
        folders
            .entry(path::parent(&file.path))
            .or_default()
            .own
            .push(id);
        for dir in path::ancestors(&file.path).skip(1) {
            folders.entry(dir).or_default().total += 1;
        }
    }
    let mut finder = BoundaryFinder {
        graph,
        packages: FxHashMap::default(),
        starters: FxHashMap::default(),
        found: BTreeMap::new(),
    };
    for (id, file) in graph.project.files() {
        let dir = path::parent(&file.path);
        if folders.contains_key(dir)
            && matches!(
                Format::of(&file.path),
                Some(Format::Dockerfile | Format::Procfile)
            )
        {
            finder.starters.entry(dir).or_insert(id);
        }
    }
    for package in graph.packages.all.iter() {
        finder
            .packages
            .entry(&package.dir)
            .or_default()
            .push(package);
    }
    // The map is sorted, so a folder comes after the folders above it, whose boundaries it depends
    // on.
    for (dir, folder) in folders
        .iter()
        .filter(|(dir, _)| !NEVER_MODULES.contains(&path::name(dir)))
    {
        if let Some(boundary) = finder
            .package(dir, folder)
            .or_else(|| finder.inner(dir, folder))
        {
            finder.found.insert((*dir).to_owned(), boundary);
        }
    }
    finder.found
}

fn boundary(level: Level, kind: &'static str, marker: Option<FileId>) -> Option<Boundary> {
    Some(Boundary {
        level,
        kind,
        marker,
    })
}

impl BoundaryFinder<'_> {
    /// Finds the first of `names` in `dir`, and records that the result depends on it.
    fn file(&self, dir: &str, names: &[&str]) -> Option<FileId> {
        let found = names
            .iter()
            .find_map(|name| self.graph.project.id_in(dir, name))?;
        self.graph.project.record_dependency(found);
        Some(found)
    }

    fn package(&self, dir: &str, folder: &Folder) -> Option<Boundary> {
        let manifests = self
            .packages
            .get(dir)
            .into_iter()
            .flatten()
            .filter(|package| package.is_boundary);
        let extensions = |ecosystem| match ecosystem {
            Ecosystem::Npm => &["ts", "tsx", "js", "jsx", "mjs", "vue", "svelte"][..],
            Ecosystem::Python => &["py"],
            Ecosystem::Go => &["go"],
            Ecosystem::Cargo => &["rs"],
            Ecosystem::Maven => &["java", "kt"],
            Ecosystem::Nuget => &["cs"],
            Ecosystem::Gem => &["rb"],
            Ecosystem::Composer => &["php"],
            Ecosystem::Hex => &["ex"],
        };
        // Of several manifests, the one whose language has the most files wins.
        let density = |package: &&&Package| {
            let files = self
                .graph
                .project
                .files_under(dir)
                .filter(|(_, file)| file.is_product());
            files
                .filter(|(_, file)| {
                    extensions(package.ecosystem).contains(&path::extension(&file.path))
                })
                .count()
        };
        let other = || {
            OTHER_MANIFESTS.iter().find_map(|(name, kind)| {
                boundary(Level::Package, kind, Some(self.file(dir, &[name])?))
            })
        };
        let Some(package) = manifests.max_by_key(density) else {
            return other();
        };
        let kind = match package.ecosystem {
            Ecosystem::Npm => "npm package",
            Ecosystem::Python => "Python project",
            Ecosystem::Go => "Go module",
            Ecosystem::Cargo => "Cargo package",
            Ecosystem::Maven if package.data.exists() => "Maven project",
            Ecosystem::Maven => "Gradle project",
            Ecosystem::Nuget => ".NET project",
            Ecosystem::Gem => "Ruby project",
            Ecosystem::Composer => "Composer package",
            Ecosystem::Hex => "Mix project",
        };
        // An unparsed manifest wins if the parsed one's language has under half of the files.
        match other() {
            Some(other) if density(&package) * 2 < folder.total => Some(other),
            _ => boundary(Level::Package, kind, Some(package.manifest)),
        }
    }

    /// Tries the levels below [`Level::Package`].
    fn inner(&self, dir: &str, folder: &Folder) -> Option<Boundary> {
        let above = path::ancestors(dir)
            .skip(1)
            .find_map(|above| self.found.get_key_value(above));
        let Some((owner_dir, owner)) = above else {
            return self
                .deploy_unit(dir, folder)
                .or_else(|| self.convention(dir, folder, ""))
                .or(boundary(Level::Folder, "root folder", None));
        };
        let is_unit = |above: &&str| {
            above.is_empty()
                || self
                    .found
                    .get(*above)
                    .is_some_and(|boundary| boundary.level <= Level::DeployUnit)
        };
        let unit = path::ancestors(dir)
            .skip(1)
            .find(is_unit)
            .unwrap_or_default();
        let below = path::below(dir, unit)?;
        // A package's `src` folder is the package itself, and these two folders belong to their
        // Django app.
        let is_app_part = owner.kind == "Django app"
            && ["management", "templatetags"]
                .iter()
                .any(|part| path::is_within(dir, &path::child(owner_dir, part)));
        if (below == "src" && self.found[unit].level <= Level::DeployUnit) || is_app_part {
            return None;
        }
        let found = self
            .deploy_unit(dir, folder)
            .or_else(|| self.barrel(dir))
            .or_else(|| self.convention(dir, folder, unit));
        // A barrel or a convention covers the plain folders below it.
        let is_claimed = !owner_dir.is_empty()
            && path::below(owner_dir, unit) != Some("src")
            && matches!(owner.level, Level::Barrel | Level::Convention);
        if found.is_some()
            || is_claimed
            || below.split('/').any(|name| NEVER_MODULES.contains(&name))
        {
            return found;
        }
        // The folders that lead down to a JVM project's own package belong to the project.
        if below.starts_with("src/")
            && self.packages.get(unit).is_some_and(|all| {
                all.iter()
                    .any(|package| package.ecosystem == Ecosystem::Maven)
            })
            && !below.contains("/resources")
        {
            return None;
        }
        match below
            .strip_prefix("src/")
            .unwrap_or(below)
            .split('/')
            .count()
        {
            1 => boundary(Level::Domain, "folder", None),
            2 if folder.total >= MIN_FILES => boundary(Level::Domain, "folder", None),
            _ if folder.own.len() >= MIN_FILES => boundary(Level::Folder, "folder", None),
            _ => None,
        }
    }

    /// Recognises a deploy unit by two of three signs: a Python requirements file, a deployment
    /// descriptor, and an entry point.
    fn deploy_unit(&self, dir: &str, folder: &Folder) -> Option<Boundary> {
        let project = &self.graph.project;
        let manifest = self
            .packages
            .get(dir)
            .into_iter()
            .flatten()
            .find(|package| package.ecosystem == Ecosystem::Python)
            .map(|package| package.manifest);
        let names = [
            "serverless.yml",
            "serverless.yaml",
            "fly.toml",
            "wrangler.toml",
            "app.yaml",
        ];
        let starter = self.starters.get(dir).copied();
        let descriptor = starter
            .inspect(|id| project.record_dependency(*id))
            .or_else(|| self.file(dir, &names));
        let has_entry = folder.own.iter().any(|id| {
            project[*id]
                .summary()
                .is_some_and(|summary| summary.main.is_some())
                || ["main", "server", "app", "index", "handler", "__main__"]
                    .contains(&path::stem(&project[*id].path))
        });
        let markers = usize::from(manifest.is_some())
            + usize::from(descriptor.is_some())
            + usize::from(has_entry);
        if markers < 2 {
            return None;
        }
        boundary(Level::DeployUnit, "deploy unit", descriptor.or(manifest))
    }

    /// Recognises an index file that re-exports names from the files below it.
    fn barrel(&self, dir: &str) -> Option<Boundary> {
        let project = &self.graph.project;
        let index = self.file(
            dir,
            &[
                "index.ts",
                "index.tsx",
                "index.js",
                "index.jsx",
                "index.mjs",
                "__init__.py",
                "mod.rs",
            ],
        )?;
        let summary = project[index].summary()?;
        let is_python = path::extension(&project[index].path) == "py";
        let leads_below = |line| {
            self.graph
                .imports
                .from(index)
                .iter()
                .any(|edge| edge.line == line && path::is_within(&project[edge.to].path, dir))
        };
        let passes_on = summary
            .imports
            .iter()
            .filter(|import| import.form != ImportForm::Module && !import.is_local)
            .any(|import| {
                let is_listed =
                    |name: &str| summary.exports.iter().any(|export| export.local == name);
                // In `__init__.py`, an import that the file does not use is there to be
                // re-exported.
                let is_unused = |name: &str| {
                    is_python
                        && !summary
                            .uses
                            .iter()
                            .any(|usage| usage.path.split('.').next() == Some(name))
                };
                let is_public = import.flags.contains(Flags::PUBLIC)
                    || import.items.iter().any(|item| {
                        is_listed(&item.local)
                            || (item.form != ItemForm::Root && is_unused(&item.local))
                    });
                is_public && leads_below(import.line)
            });
        if !passes_on {
            return None;
        }
        let kind = if project[index].path.ends_with(".rs") {
            "Rust module"
        } else if let Some(app) = self.django_app(dir) {
            app.kind
        } else if is_python {
            "Python package"
        } else {
            "barrel"
        };
        boundary(Level::Barrel, kind, Some(index))
    }
}
