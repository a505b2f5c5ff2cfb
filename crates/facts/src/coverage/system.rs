//! What kind of thing a repository is: which packages it has, and whether it is a service, a
//! tool or a library.

use coderec_packs::{Catalog, Protocol, Surface, catalog};
use coderec_semantic::{Ecosystem, File, FileId, FileRole, Framework, Package};
use coderec_source::path;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::libraries::{self, LibraryUse};
use super::selection::{self, is_auxiliary};
use crate::{Facts, Process, Route, Unit};

/// A server has a command or two as well, to start it and to migrate its data.
const MIN_TOOL_COMMANDS: usize = 4;
/// A `package.json` with one of these keys is written for others to install.
const NPM_PUBLISHING_KEYS: [&str; 7] = [
    "exports",
    "files",
    "types",
    "module",
    "bin",
    "peerDependencies",
    "publishConfig",
];

pub(super) struct System<'g> {
    pub facts: Facts<'g>,
    pub catalog: &'static Catalog,
    /// The parsed files in which witnesses count, in order.
    pub files: Vec<FileId>,
    /// In the order of their files.
    pub uses: Vec<LibraryUse>,
    /// Whether something here is started, so that it is not only a library.
    pub is_application: bool,
    homes: FxHashSet<&'g str>,
    /// The folders of the packages that are written for others to install.
    published: FxHashSet<&'g str>,
}

impl<'g> System<'g> {
    pub fn of(facts: Facts<'g>) -> Self {
        let mut system = Self {
            facts,
            catalog: catalog(),
            files: Vec::new(),
            uses: Vec::new(),
            is_application: false,
            homes: FxHashSet::default(),
            published: FxHashSet::default(),
        };
        for package in system.packages() {
            if package.is_boundary {
                system.homes.insert(&package.dir);
            }
            if is_published(facts, package) {
                system.published.insert(&package.dir);
            }
        }
        system.files = selection::parsed_files(&system);
        system.is_application = system.published.is_empty() || system.has_start();
        system.uses = libraries::uses(&system);
        system
    }

    /// The packages of the product.
    pub fn packages(&self) -> impl Iterator<Item = &'g Package> + use<'g> {
        let project = self.facts.project();
        let packages = self.facts.graph.packages.all.iter();
        packages.filter(|package| !package.is_fixture() && !is_auxiliary(project, package.manifest))
    }

    /// The folder of the innermost package around `file`, or else the root.
    pub fn home(&self, file: &str) -> &'g str {
        let home = path::ancestors(file).find_map(|dir| self.homes.get(dir));
        home.copied().unwrap_or_default()
    }

    /// Whether `file` is in a language that is compiled, with the other packages of its program.
    pub fn is_compiled(&self, file: &str) -> bool {
        let project = self.facts.project();
        let family = project.id(file).and_then(|id| project[id].family());
        family.is_some_and(|family| !family.is_dynamic())
    }

    pub fn is_published(&self, home: &str) -> bool {
        self.published.contains(home)
    }

    /// Whether some file says how it is run. A library's `start` script only serves its authors.
    pub fn is_deployed(&self) -> bool {
        self.facts.wiring.processes.iter().any(|process| {
            let file = &process.anchor.file;
            path::name(file) != "package.json" || !self.is_published(self.home(file))
        })
    }

    /// Whether it takes requests or messages, or is deployed as more than a package's script.
    pub fn is_service(&self) -> bool {
        let wiring = self.facts.wiring;
        let is_served =
            |route: &Route| route.protocol.takes_requests() || route.protocol == Protocol::Queue;
        let is_deployment = |process: &Process| path::name(&process.anchor.file) != "package.json";
        self.is_application
            && !self.is_tool()
            && (wiring.processes.iter().any(is_deployment) || wiring.routes.all().any(is_served))
    }

    /// Whether people run it by its commands, and nothing keeps it running. A Dockerfile may only
    /// ship it.
    pub fn is_tool(&self) -> bool {
        let wiring = self.facts.wiring;
        let commands = wiring
            .routes
            .all()
            .filter(|route| route.protocol == Protocol::Cli);
        commands.count() >= MIN_TOOL_COMMANDS
            && !wiring
                .routes
                .all()
                .any(|route| route.protocol.takes_requests())
            && wiring
                .processes
                .iter()
                .all(|process| process.source == "Dockerfile")
    }

    /// Whether it is the source of a web framework of the catalogue.
    pub fn is_framework(&self) -> bool {
        let is_catalogued = |package: &Package| {
            let groups = self.catalog.group.iter().filter(|group| {
                (group.surface, group.protocol) == (Surface::Endpoints, Protocol::Http)
                    && group.language.ecosystem() == Some(package.ecosystem)
            });
            let name = package.name.as_deref().unwrap_or_default();
            let mut libraries = groups.flat_map(|group| &group.libraries);
            libraries.any(|library| Framework::names_package(&library.packages, name))
        };
        // Some frameworks are copied whole, with their manifest, to start an application.
        !self.has_entry_file("")
            && self
                .packages()
                .any(|package| self.is_published(&package.dir) && is_catalogued(package))
    }

    /// What `find` gives for each file in which witnesses count, in order.
    pub fn in_units<T: Send>(&self, find: impl Fn(&'g Unit) -> Vec<T> + Sync + Send) -> Vec<T> {
        let units = self.files.par_iter().filter_map(|id| self.facts.unit(*id));
        units.flat_map_iter(find).collect()
    }

    /// The files of the product that are not parsed, whatever their format.
    pub fn other_files(&self) -> impl Iterator<Item = (FileId, &'g File)> + use<'g> {
        let project = self.facts.project();
        project.files().filter(|(id, file)| {
            file.summary().is_none()
                && matches!(file.role, FileRole::Product | FileRole::Generated)
                && !is_auxiliary(project, *id)
        })
    }

    /// The text of any file, on which the analysis then rests.
    pub fn read(&self, file: FileId) -> Option<String> {
        self.facts.project().record_dependency(file);
        self.facts.read(file)
    }

    fn has_entry_file(&self, dir: &str) -> bool {
        let mut names = self.catalog.entry_files.iter();
        names.any(|name| has_file(self.facts, dir, name))
    }

    fn has_start(&self) -> bool {
        let project = self.facts.project();
        let has_main = |id: &FileId| {
            project[*id]
                .summary()
                .is_some_and(|file| file.main.is_some())
        };
        let has_program =
            |package: &Package| package.commands.iter().any(|(name, ..)| name != "start");
        self.is_deployed()
            || self.files.iter().any(has_main)
            || self
                .packages()
                .any(|package| has_program(package) || self.has_entry_file(&package.dir))
    }
}

/// Whether `dir` has the file `name`, on which the analysis then rests.
fn has_file(facts: Facts, dir: &str, name: &str) -> bool {
    let Some(file) = facts.project().id_in(dir, name) else {
        return false;
    };
    facts.project().record_dependency(file);
    true
}

/// Whether the manifest is written for others to install the package.
fn is_published(facts: Facts, package: &Package) -> bool {
    let manifest = facts.path(package.manifest);
    let data = &package.data;
    let says = |words: &[&str]| {
        let text = facts.read(package.manifest).unwrap_or_default();
        words.iter().any(|word| text.contains(word))
    };
    match package.ecosystem {
        Ecosystem::Npm => {
            !data["private"].is_true() && NPM_PUBLISHING_KEYS.iter().any(|key| data[key].exists())
        }
        Ecosystem::Python => path::stem(manifest) == "setup" || data["build-system"].exists(),
        Ecosystem::Gem => path::extension(manifest) == "gemspec",
        Ecosystem::Composer => package.name.is_some() && data["type"].text() != Some("project"),
        Ecosystem::Maven => says(&["<scm>", "<distributionManagement>", "publish"]),
        Ecosystem::Nuget => says(&["<PackageId>", "<PackageTags>", "<Description>"]),
        Ecosystem::Hex => says(&["package:"]),
        // Any module or crate can be installed, but nobody offers one without a word about it.
        Ecosystem::Go | Ecosystem::Cargo => {
            let mut folders = path::ancestors(&package.dir);
            folders.any(|dir| has_file(facts, dir, "README.md"))
        }
    }
}
