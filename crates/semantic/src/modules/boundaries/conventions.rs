//! Recognises the folders that a language or a framework treats as a unit.

use coderec_source::path;

use super::{Boundary, BoundaryFinder, Folder, Level, MIN_FILES, boundary};
use crate::{Ecosystem, FileId};

impl BoundaryFinder<'_> {
    pub(super) fn django_app(&self, dir: &str) -> Option<Boundary> {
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
                .any(|external| external.package == "django")
        };
        if present.len() < 2 || !present.iter().any(uses_django) {
            return None;
        }
        boundary(Level::Convention, "Django app", Some(present[0]))
    }

    /// Tries each convention on `dir`. `unit` is the package or the deploy unit around it.
    pub(super) fn convention(&self, dir: &str, folder: &Folder, unit: &str) -> Option<Boundary> {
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
            if let Some(file) = self.file(dir, &["mod.rs", "lib.rs"]) {
                return Some(file);
            }
            let beside = project.id(&format!("{dir}.rs"))?;
            (folder.own.len() >= MIN_FILES && own("rs").is_some()).then_some(beside)
        };
        self.django_app(dir)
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

    /// Whether a JVM file is below the package that its whole project shares. That shared package
    /// stands for the project itself.
    fn is_past_prefix(&self, file: FileId, unit: &str) -> bool {
        let project = &self.graph.project;
        let Some(own) = project[file]
            .summary()
            .and_then(|summary| summary.package.as_deref())
        else {
            return false;
        };
        let mut packages = project
            .files_under(unit)
            .filter(|(_, file)| file.is_product())
            .filter_map(|(_, file)| file.summary()?.package.as_deref());
        packages.any(|other| {
            other
                .strip_prefix(own)
                .is_none_or(|rest| !rest.is_empty() && !rest.starts_with('.'))
        })
    }

    /// Recognises the folders that Rails loads from, and the top folders of a namespace that
    /// Composer maps.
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

    /// Recognises the folders that have a meaning in Next.js and Express.
    fn web_folder(&self, dir: &str, unit: &str) -> Option<Boundary> {
        let package = self
            .packages
            .get(unit)?
            .iter()
            .find(|package| package.ecosystem == Ecosystem::Npm)?;
        let needs = |name| {
            package
                .requirements
                .iter()
                .any(|requirement| requirement.name == name)
        };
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
