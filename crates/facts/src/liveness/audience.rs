//! Tells a library's public API, which strangers may use, from an application's insides.
//!
//! Each package ecosystem has its own signs of a package that is published.

use coderec_packs::{EntryKind, Protocol};
use coderec_semantic::{Ecosystem, FileId, Package};
use coderec_source::path;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::conventions::Conventions;
use super::file_graph::FileGraph;
use super::language_of;
use crate::Facts;
use crate::words::Words;

/// Holds the properties that the .NET projects below it share.
const SHARED_PROPERTIES: &str = "Directory.Build.props";

/// Who can use what a file makes public.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Repository,
    /// It is no API, but a stranger can import it all the same.
    Trespassers,
    World,
}

pub(super) fn ecosystem_of(facts: &Facts, file: FileId) -> Option<Ecosystem> {
    language_of(facts, file)?.ecosystem
}

/// For each file, who can use it.
pub(super) fn of_files(facts: &Facts) -> Vec<Audience> {
    let signs = Signs::of(facts);
    // A list of Python requirements in a folder of its own is no package.
    let packages: Vec<(&Package, bool)> = facts
        .graph
        .packages
        .all
        .par_iter()
        .filter(|package| package.is_boundary || package.ecosystem != Ecosystem::Python)
        .map(|package| (package, signs.is_library(package)))
        .collect();
    let started: FxHashSet<_> = signs
        .starts
        .iter()
        .map(|id| facts.project()[*id].family())
        .collect();
    let audience_of = |file: FileId| {
        let Some(language) = language_of(facts, file) else {
            return Audience::Repository;
        };
        let nearest = packages
            .iter()
            .filter(|(package, _)| {
                Some(package.ecosystem) == language.ecosystem
                    && path::is_within(facts.path(file), &package.dir)
            })
            .max_by_key(|(package, is_library)| (package.dir.len(), *is_library));
        match nearest {
            Some((package, true)) => within_library(facts, package, file),
            Some((_, false)) => Audience::Repository,
            // With no manifest, compiled code that never starts can only be a library.
            None if language.is_dynamic || started.contains(&Some(language.family)) => {
                Audience::Repository
            }
            None => Audience::World,
        }
    };
    facts
        .project()
        .par_files()
        .map(|(id, _)| audience_of(id))
        .collect()
}

/// Who can use a file of a package that is published.
fn within_library(facts: &Facts, package: &Package, file: FileId) -> Audience {
    let mut names = path::below(facts.path(file), &package.dir)
        .unwrap_or_default()
        .split('/');
    let is_private = match package.ecosystem {
        Ecosystem::Npm => package.data["exports"].exists(),
        Ecosystem::Python => names.any(|name| name.starts_with('_') && !name.starts_with("__")),
        Ecosystem::Go => {
            let summary = facts.project()[file].summary();
            names.any(|name| name == "internal")
                || summary.is_some_and(|summary| summary.package.as_deref() == Some("main"))
        }
        _ => false,
    };
    match package.ecosystem {
        _ if is_private => Audience::Repository,
        // Their API is what the entry point leads to, and not every file that makes something
        // public.
        Ecosystem::Npm | Ecosystem::Cargo => Audience::Trespassers,
        _ => Audience::World,
    }
}

/// What tells a library from an application.
struct Signs<'s> {
    facts: &'s Facts<'s>,
    /// The files in which a program of the product starts, or a server takes requests.
    starts: Vec<FileId>,
    /// The words of the manifests, some of which are programs.
    words: Words,
    has_shared_licence: bool,
}

impl<'s> Signs<'s> {
    fn of(facts: &'s Facts<'s>) -> Self {
        let project = facts.project();
        let mut starts = Vec::new();
        let mut shared = Vec::new();
        for (id, file) in project.files() {
            // Any module of a dynamic language may have a branch for being run, as a demonstration.
            let is_compiled = language_of(facts, id).is_some_and(|language| !language.is_dynamic);
            if is_compiled && file.summary().is_some_and(|summary| summary.main.is_some()) {
                starts.push(id);
            }
            if file.path.ends_with(SHARED_PROPERTIES) {
                shared.push(id);
            }
        }
        for entry in &facts.wiring.registered {
            if entry.kind == EntryKind::Start {
                starts.push(entry.file);
            }
        }
        for route in facts.wiring.routes.own() {
            // A library may have a command or a consumer, and is a library all the same.
            if route.is_computed() || matches!(route.protocol, Protocol::Cli | Protocol::Queue) {
                continue;
            }
            starts.extend(project.id(&route.declared.file));
            // A schema alone starts nothing: its clients have it too.
            if route.protocol != Protocol::Http && route.symbol.is_some() {
                starts.extend(project.id(&route.handler.file));
            }
        }
        starts.retain(|file| project[*file].is_core());

        let mut manifests: Vec<FileId> = facts
            .graph
            .packages
            .all
            .iter()
            .map(|package| package.manifest)
            .collect();
        manifests.extend(&shared);
        let words = Words::of_files(facts, &manifests);
        let has_shared_licence = shared
            .iter()
            .any(|file| words.has("PackageLicenseExpression", *file));
        Self {
            facts,
            starts,
            words,
            has_shared_licence,
        }
    }

    /// The package, and those of its ecosystem whose folders hold it.
    fn with_parents(&self, package: &Package) -> impl Iterator<Item = &Package> {
        self.facts.graph.packages.all.iter().filter(|other| {
            other.ecosystem == package.ecosystem && path::is_within(&package.dir, &other.dir)
        })
    }

    /// Whether the manifest of the package, or of one around it, has any of `words`.
    fn says(&self, package: &Package, words: &[&str]) -> bool {
        self.with_parents(package).any(|outer| {
            words
                .iter()
                .any(|word| self.words.has(word, outer.manifest))
        })
    }

    fn starts_in(&self, ecosystem: Ecosystem) -> impl Iterator<Item = FileId> {
        let starts = self.starts.iter().copied();
        starts.filter(move |file| ecosystem_of(self.facts, *file) == Some(ecosystem))
    }

    /// Whether a package is made to be installed by others.
    fn is_library(&self, package: &Package) -> bool {
        const MAVEN_PUBLISHING: [&str; 6] = [
            "maven-publish",
            "distributionManagement",
            "maven-gpg-plugin",
            "publishing",
            "mavenPublishing",
            "maven-source-plugin",
        ];
        let data = &package.data;
        let has_start = self.starts_in(package.ecosystem).next().is_some();
        match package.ecosystem {
            Ecosystem::Npm => {
                let has_entry = ["main", "module", "exports", "types"]
                    .iter()
                    .any(|key| data[key].exists());
                has_entry && data["name"].exists() && !data["private"].is_true()
            }
            Ecosystem::Python => self.is_python_library(package),
            Ecosystem::Go => true,
            Ecosystem::Cargo => self.is_published_crate(package),
            Ecosystem::Maven => !has_start || self.says(package, &MAVEN_PUBLISHING),
            Ecosystem::Nuget => {
                !has_start
                    || self.has_shared_licence
                    || self.says(
                        package,
                        &["PackageId", "GeneratePackageOnBuild", "PackageTags"],
                    )
            }
            Ecosystem::Gem => self.facts.graph.packages.all.iter().any(|other| {
                other.dir == package.dir && self.facts.path(other.manifest).ends_with(".gemspec")
            }),
            Ecosystem::Composer => match data["type"].text() {
                Some(kind) => kind != "project",
                None => data["name"].exists() && !has_start,
            },
            Ecosystem::Hex => {
                let is_program = has_start || self.says(package, &["escript", "releases"]);
                !is_program || self.says(package, &["package"])
            }
        }
    }

    fn is_python_library(&self, package: &Package) -> bool {
        let facts = self.facts;
        let project = facts.project();
        let is_packaged = package.name.is_some()
            || path::name(facts.path(package.manifest)).starts_with("setup.");
        let has_start = self
            .starts_in(package.ecosystem)
            .any(|file| path::is_within(facts.path(file), &package.dir));
        // A library may have routes too, but it lists classifiers and has no `manage.py`.
        let is_served = has_start
            && (project.id_in(&package.dir, "manage.py").is_some()
                || !self.says(package, &["classifiers"]));
        if !is_packaged || is_served || self.says(package, &["package-mode"]) {
            return false;
        }
        let mut is_command = !package.commands.is_empty();
        let mut offers_names = false;
        for (id, file) in project.files_under(&package.dir) {
            is_command |= file.path.ends_with("/__main__.py");
            let is_top_package = path::name(&file.path) == "__init__.py"
                && project
                    .id_in(path::parent(path::parent(&file.path)), "__init__.py")
                    .is_none();
            offers_names |=
                is_top_package && file.is_core() && !facts.graph.imports.from(id).is_empty();
        }
        !is_command || offers_names || self.says(package, &["Libraries"])
    }

    fn is_published_crate(&self, package: &Package) -> bool {
        let forbids_publishing = |outer: &Package| {
            let own = &outer.data["package"]["publish"];
            let inherited = &outer.data["workspace"]["package"]["publish"];
            [own, inherited].iter().any(|publish| {
                publish.exists() && publish.entries().next().is_none() && !publish.is_true()
            })
        };
        let library = &package.data["lib"];
        let has_library = library.exists()
            || self
                .facts
                .project()
                .id_in(&package.dir, "src/lib.rs")
                .is_some();
        // A crate of another type is built for other languages to load.
        has_library
            && (library["crate-type"].exists()
                || !self.with_parents(package).any(forbids_publishing))
    }
}

/// Every Go module can be imported. But a package that the module's own program builds in is part
/// of that program, unless its folder says otherwise.
pub(super) fn narrow_to_programs(facts: &Facts, graph: &FileGraph, audience: &mut [Audience]) {
    let is_go = |file: FileId| ecosystem_of(facts, file) == Some(Ecosystem::Go);
    let is_program_of = |module: &Package, file: &str| {
        // A module whose name has no host cannot be fetched.
        let is_local = module.name.as_ref().is_some_and(|name| !name.contains('.'));
        module.ecosystem == Ecosystem::Go
            && (module.dir == path::parent(file)
                || (is_local && path::is_within(file, &module.dir)))
    };
    let mut waiting = Vec::new();
    for (id, file) in facts.project().files() {
        if is_go(id)
            && file.summary().is_some_and(|summary| summary.main.is_some())
            && facts
                .graph
                .packages
                .all
                .iter()
                .any(|module| is_program_of(module, &file.path))
        {
            waiting.push(id);
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(file) = waiting.pop() {
        if !seen.insert(file) {
            continue;
        }
        waiting.extend(graph.used_by(file));
        if is_go(file)
            && audience[file.index()] == Audience::World
            && !Conventions::of(facts, file).has_folder(|rules| &rules.public_folders)
        {
            audience[file.index()] = Audience::Trespassers;
        }
    }
}
