//! The six levels at which a folder can be a module. For each folder, the first that fits counts.

use std::collections::BTreeMap;

use coderec_formats::Format;
use coderec_source::path;
use coderec_syntax::{Flags, ImportForm, ItemForm};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Ecosystem, FileId, Graph, Package};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Package = 1,
    DeployUnit,
    Barrel,
    Convention,
    Domain,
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
    /// What it is, such as `Go package`.
    pub kind: &'static str,
    /// The file that shows it.
    pub marker: Option<FileId>,
}

/// Folders that are never modules. Source in them belongs to the module around them.
const NEVER: [&str; 12] = [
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

/// Manifests of ecosystems that are not read further.
const OTHER_MANIFESTS: [(&str, &str); 4] = [
    ("pubspec.yaml", "Dart package"),
    ("Package.swift", "Swift package"),
    ("build.sbt", "sbt project"),
    ("configure.ac", "Autotools project"),
];

/// The product's files in one folder.
#[derive(Default)]
struct Folder {
    own: Vec<FileId>,
    /// How many there are at any depth.
    total: usize,
}

struct Finder<'g> {
    graph: &'g Graph,
    packages: FxHashMap<&'g str, Vec<&'g Package>>,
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
    let mut finder = Finder {
        graph,
        packages: FxHashMap::default(),
        found: BTreeMap::new(),
    };
    for package in graph.packages.all.iter() {
        finder
            .packages
            .entry(&package.dir)
            .or_default()
            .push(package);
    }
    // A folder comes after the folders above it, whose boundaries it may depend on.
    for (dir, folder) in folders
        .iter()
        .filter(|(dir, _)| !NEVER.contains(&path::name(dir)))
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

impl Finder<'_> {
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
        // Of several manifests, the one whose language most of the files are in.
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
        other()
            .filter(|_| density(&package) * 2 < folder.total)
            .or(boundary(Level::Package, kind, Some(package.manifest)))
    }

    /// Levels 2 to 6.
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
                    .is_some_and(|it| it.level <= Level::DeployUnit)
        };
        let unit = path::ancestors(dir)
            .skip(1)
            .find(is_unit)
            .unwrap_or_default();
        let below = path::below(dir, unit)?;
        // A package's `src` is the package, and these folders are parts of a Django app.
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
        // A barrel or a convention says what all below it is for.
        let is_claimed = !owner_dir.is_empty()
            && path::below(owner_dir, unit) != Some("src")
            && matches!(owner.level, Level::Barrel | Level::Convention);
        if found.is_some() || is_claimed || below.split('/').any(|name| NEVER.contains(&name)) {
            return found;
        }
        // The folders down to a JVM project's own package are the project.
        if below.starts_with("src/")
            && self
                .packages
                .get(unit)
                .is_some_and(|all| all.iter().any(|it| it.ecosystem == Ecosystem::Maven))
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
            2 if folder.total >= 3 => boundary(Level::Domain, "folder", None),
            _ if folder.own.len() >= 3 => boundary(Level::Folder, "folder", None),
            _ => None,
        }
    }

    /// Two of three: a list of requirements, a way to deploy, an entry point.
    fn deploy_unit(&self, dir: &str, folder: &Folder) -> Option<Boundary> {
        let project = &self.graph.project;
        let manifest = self
            .packages
            .get(dir)
            .into_iter()
            .flatten()
            .find(|it| it.ecosystem == Ecosystem::Python)
            .map(|it| it.manifest);
        let names = [
            "serverless.yml",
            "serverless.yaml",
            "fly.toml",
            "wrangler.toml",
            "app.yaml",
        ];
        let starts_program = |file: &str| {
            path::parent(file) == dir
                && matches!(
                    Format::of(file),
                    Some(Format::Dockerfile | Format::Procfile)
                )
        };
        let starter = project
            .files_under(dir)
            .find(|(_, file)| starts_program(&file.path))
            .map(|(id, _)| id);
        let descriptor = starter
            .inspect(|id| project.record_dependency(*id))
            .or_else(|| self.file(dir, &names));
        let has_entry = folder.own.iter().any(|id| {
            project[*id].summary().is_some_and(|it| it.main.is_some())
                || ["main", "server", "app", "index", "handler", "__main__"]
                    .contains(&path::stem(&project[*id].path))
        });
        let markers = usize::from(manifest.is_some())
            + usize::from(descriptor.is_some())
            + usize::from(has_entry);
        boundary(Level::DeployUnit, "deploy unit", descriptor.or(manifest)).filter(|_| markers >= 2)
    }

    /// An index file that passes on names from the files below it.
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
            .filter(|it| it.form != ImportForm::Module && !it.is_local)
            .any(|import| {
                let is_listed =
                    |name: &str| summary.exports.iter().any(|export| export.local == name);
                let is_unused = |name: &str| {
                    is_python
                        && !summary
                            .uses
                            .iter()
                            .any(|it| it.path.split('.').next() == Some(name))
                };
                let is_public = import.flags.contains(Flags::PUBLIC)
                    || import.items.iter().any(|item| {
                        is_listed(&item.local)
                            || (item.form != ItemForm::Root && is_unused(&item.local))
                    });
                is_public && leads_below(import.line)
            });
        let kind = self.django_app(dir).map_or(
            if is_python {
                "Python package"
            } else {
                "barrel"
            },
            |app| app.kind,
        );
        boundary(
            Level::Barrel,
            if project[index].path.ends_with(".rs") {
                "Rust module"
            } else {
                kind
            },
            Some(index),
        )
        .filter(|_| passes_on)
    }

    fn django_app(&self, dir: &str) -> Option<Boundary> {
        let project = &self.graph.project;
        let parts = [
            "models.py",
            "models/__init__.py",
            "views.py",
            "urls.py",
            "apps.py",
            "admin.py",
            "migrations/__init__.py",
        ];
        let present: Vec<FileId> = parts
            .iter()
            .filter_map(|part| project.id_in(dir, part))
            .collect();
        let uses_django = |file: &FileId| {
            self.graph
                .imports
                .externals_of(*file)
                .iter()
                .any(|it| it.package == "django")
        };
        boundary(Level::Convention, "Django app", present.first().copied())
            .filter(|_| present.len() >= 2 && present.iter().any(uses_django))
    }

    fn convention(&self, dir: &str, folder: &Folder, unit: &str) -> Option<Boundary> {
        let project = &self.graph.project;
        let own = |extension| {
            folder
                .own
                .iter()
                .copied()
                .find(|id| path::extension(&project[*id].path) == extension)
        };
        let found = |kind, marker: Option<FileId>| boundary(Level::Convention, kind, Some(marker?));
        let rust = || {
            self.file(dir, &["mod.rs", "lib.rs"]).or_else(|| {
                project
                    .id(&format!("{dir}.rs"))
                    .filter(|_| folder.own.len() >= 3 && own("rs").is_some())
            })
        };
        (self.django_app(dir))
            .or_else(|| found("Go package", own("go")))
            .or_else(|| found("Rust module", rust()))
            .or_else(|| found("Python package", self.file(dir, &["__init__.py"])))
            .or_else(|| {
                found(
                    "JVM package",
                    own("java")
                        .or(own("kt"))
                        .filter(|file| self.is_past_prefix(*file, unit)),
                )
            })
            .or_else(|| self.web_folder(dir, unit))
            .or_else(|| self.autoloaded_folder(dir, unit))
    }

    /// Whether a JVM file lies below the package that all of its project shares. That package is
    /// the project itself.
    fn is_past_prefix(&self, file: FileId, unit: &str) -> bool {
        let project = &self.graph.project;
        let Some(own) = project[file].summary().and_then(|it| it.package.as_deref()) else {
            return false;
        };
        let mut packages = project
            .files_under(unit)
            .filter(|(_, it)| it.is_product())
            .filter_map(|(_, it)| it.summary()?.package.as_deref());
        packages.any(|other| {
            other
                .strip_prefix(own)
                .is_none_or(|rest| !rest.is_empty() && !rest.starts_with('.'))
        })
    }

    /// The folders that Rails loads from, and those at the top of a namespace that Composer maps.
    fn autoloaded_folder(&self, dir: &str, unit: &str) -> Option<Boundary> {
        let above = path::below(path::parent(dir), unit)?;
        self.packages.get(unit)?.iter().find_map(|package| {
            let mut mapped = package.data["autoload"]["psr-4"]
                .entries()
                .flat_map(|(_, folders)| folders.texts());
            let kind = match package.ecosystem {
                Ecosystem::Gem
                    if above == "app" && !["javascript", "assets"].contains(&path::name(dir)) =>
                {
                    "Rails folder"
                }
                Ecosystem::Composer
                    if mapped.any(|folder| folder.trim_end_matches('/') == above) =>
                {
                    "PHP namespace"
                }
                _ => return None,
            };
            boundary(Level::Convention, kind, Some(package.manifest))
        })
    }

    /// The folders that Next.js and Express give a meaning.
    fn web_folder(&self, dir: &str, unit: &str) -> Option<Boundary> {
        let package = self
            .packages
            .get(unit)?
            .iter()
            .find(|package| package.ecosystem == Ecosystem::Npm)?;
        let needs = |name| package.requirements.iter().any(|it| it.name == name);
        let below = path::below(dir, unit)?;
        let kind = match below
            .strip_prefix("src/")
            .unwrap_or(below)
            .split('/')
            .collect::<Vec<_>>()[..]
        {
            ["app" | "pages"] if needs("next") => "Next.js router",
            ["api"] | ["app" | "pages", "api"] if needs("next") => "Next.js API",
            ["app" | "pages", "api", _] if needs("next") => "Next.js API resource",
            ["app", group] if needs("next") && group.starts_with('(') => "Next.js route group",
            ["routes" | "middleware" | "middlewares" | "models" | "controllers"]
                if needs("express") =>
            {
                "Express folder"
            }
            _ => return None,
        };
        boundary(Level::Convention, kind, Some(package.manifest))
    }
}
