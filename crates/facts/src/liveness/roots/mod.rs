//! Where execution may start.

mod orphans;

use coderec_packs::EntryKind;
use coderec_semantic::{FileId, FileRole, Symbol};
use coderec_source::path;
use coderec_syntax::{CompilationUnit, Family, Flags, ItemForm, LanguageSpec, Role, Summary};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conventions::{Conventions, decorator_path};
use super::lookups::{self, Lookups};
use super::{Audience, Lineage, Liveness, Reach, is_outermost, language_of, npm};
use crate::Facts;

/// With more dead files than this, and more than live ones, the entry points of a package are in doubt.
const MAX_BELIEVABLE_DEAD_FILES: usize = 8;

/// The entry points that are known or may be.
#[derive(Default)]
pub(super) struct Roots {
    /// Those that are only run.
    run: Vec<FileId>,
    /// Those of which whatever loads them may also use any export.
    pub exposed: Vec<FileId>,
}

impl Roots {
    /// Both kinds, sorted and without `tests`.
    pub fn all(&self, tests: &FxHashSet<FileId>) -> Vec<FileId> {
        let mut all: Vec<FileId> = self.run.iter().chain(&self.exposed).copied().collect();
        all.retain(|file| !tests.contains(file));
        all.sort_unstable();
        all.dedup();
        all
    }
}

/// How a file may come to run, if nothing in the repository leads to it.
enum Start {
    Run,
    Exposed,
}

/// Tests, and the stories that show components.
pub(super) fn tests(facts: &Facts) -> FxHashSet<FileId> {
    let mut tests = FxHashSet::default();
    for (id, file) in facts.project().files() {
        let is_story = || {
            let mut frameworks = facts.graph.frameworks.iter();
            frameworks
                .any(|framework| framework.has_file(&framework.pack.liveness.tests, &file.path))
        };
        if file.role == FileRole::Test || is_story() {
            tests.insert(id);
        }
    }
    for entry in &facts.wiring.registered {
        if entry.kind == EntryKind::Test && entry.line == 1 {
            tests.insert(entry.file);
        }
    }
    tests
}

pub(super) fn of_product(facts: &Facts, lookups: &Lookups, liveness: &Liveness) -> Roots {
    let project = facts.project();
    let is_orphan = |file: FileId| {
        liveness
            .users(file)
            .iter()
            .all(|user| liveness.tests.contains(user))
    };
    let mut roots = wired(facts);
    roots.exposed.extend(npm::entries(facts));

    let starts: Vec<(FileId, Option<Start>)> = project
        .par_files()
        .filter(|(id, _)| !liveness.tests.contains(id))
        .map(|(id, _)| (id, start_of(facts, lookups, liveness, id)))
        .collect();
    let known: FxHashSet<FileId> = roots.run.iter().chain(&roots.exposed).copied().collect();
    let mut orphans = Vec::new();
    for (file, start) in starts {
        match start {
            Some(Start::Exposed) => roots.exposed.push(file),
            Some(Start::Run) => roots.run.push(file),
            None if !is_orphan(file) => {}
            None if orphans::is_program(facts, file) => roots.run.push(file),
            None if !known.contains(&file) => orphans.push(file),
            None => {}
        }
    }
    roots
        .exposed
        .extend(orphans::loaded_by_convention(facts, &orphans));
    for folder in self_listing_folders(facts) {
        let files = project.files_under(folder).map(|(id, _)| id);
        roots.exposed.extend(files.filter(|file| is_orphan(*file)));
    }
    // Whatever runs a script that nothing imports is the only one who could want its exports.
    let scripts = roots
        .run
        .iter()
        .filter(|file| lists_exports(facts, **file) && is_orphan(**file));
    roots.exposed.extend(scripts);
    roots
}

fn lists_exports(facts: &Facts, file: FileId) -> bool {
    language_of(facts, file).is_some_and(LanguageSpec::lists_exports)
}

/// The files that declare endpoints, that processes run, and that the packs know as entries.
fn wired(facts: &Facts) -> Roots {
    let project = facts.project();
    let mut roots = Roots::default();
    for route in facts.wiring.routes.all() {
        roots.run.extend(project.id(&route.declared.file));
    }
    for process in &facts.wiring.processes {
        roots.run.extend(
            process
                .program
                .as_ref()
                .and_then(|program| project.id(program)),
        );
    }
    for entry in &facts.wiring.registered {
        let is_whole_file =
            entry.symbol.is_none() && entry.line == 1 && entry.kind != EntryKind::Component;
        if is_whole_file || (lists_exports(facts, entry.file) && entry.kind != EntryKind::Start) {
            roots.exposed.push(entry.file);
        } else {
            roots.run.push(entry.file);
        }
    }
    roots
}

/// Whether a file is an entry point by its own path or content.
fn start_of(facts: &Facts, lookups: &Lookups, liveness: &Liveness, id: FileId) -> Option<Start> {
    let file = &facts.project()[id];
    // What cannot be analysed, or is not ours to judge, may do anything.
    let (Some(summary), Some(language)) = (file.summary(), language_of(facts, id)) else {
        return Some(Start::Exposed);
    };
    if !file.is_core() || language.unit == CompilationUnit::Linked || summary.error_line.is_some() {
        return Some(Start::Exposed);
    }
    if is_loaded_by_tool(facts, id, summary, language) || is_plugin(facts, id, summary, language) {
        return Some(Start::Exposed);
    }
    // In a tree of modules, only the `main` of the root starts a program.
    let has_main = summary.main.is_some()
        && (language.unit != CompilationUnit::ModuleTree || facts.graph.names.is_binary_root(id));
    let is_run = has_main
        || liveness.audience(id) == Audience::World
        || is_found_by_scan(facts, lookups, id, summary, language);
    is_run.then_some(Start::Run)
}

/// Whether a file's path says that a tool, a browser or a router picks it up.
fn is_loaded_by_tool(
    facts: &Facts,
    file: FileId,
    summary: &Summary,
    language: &LanguageSpec,
) -> bool {
    let conventions = Conventions::of(facts, file);
    let mut exports: Vec<&str> = summary
        .exports
        .iter()
        .map(|export| export.name.as_str())
        .collect();
    for import in summary
        .imports
        .iter()
        .filter(|import| import.flags.contains(Flags::PUBLIC))
    {
        exports.extend(import.items.iter().map(|item| item.local.as_str()));
    }
    conventions.has_path(|rules| &rules.loads)
        || (!language.folders_spell_packages
            && conventions.has_folder(|rules| &rules.loaded_folders))
        || conventions.has_shape(|rules| &rules.modules, &exports)
}

/// Whether a file is in a `main` package that has no `main`, from which a host takes symbols by
/// name.
fn is_plugin(facts: &Facts, file: FileId, summary: &Summary, language: &LanguageSpec) -> bool {
    if language.unit != CompilationUnit::Folder || summary.package.as_deref() != Some("main") {
        return false;
    }
    let mut package = facts.project().files_under(path::parent(facts.path(file)));
    !package.any(|(_, sibling)| {
        sibling
            .summary()
            .is_some_and(|summary| summary.main.is_some())
    })
}

/// Whether a framework, or its own package, may find a file by scanning for it.
fn is_found_by_scan(
    facts: &Facts,
    lookups: &Lookups,
    file: FileId,
    summary: &Summary,
    language: &LanguageSpec,
) -> bool {
    let conventions = Conventions::of(facts, file);
    if conventions.has_path(|rules| &rules.scans) {
        return true;
    }
    if let Some(name) = language.package_initializer {
        let initializer = facts.project().id_in(path::parent(facts.path(file)), name);
        return initializer.is_some_and(|initializer| lookups.finds_files(initializer));
    }
    if !language.is_nominal {
        return false;
    }
    let Some(unit) = facts.unit(file) else {
        return false;
    };
    if language.family == Family::Elixir {
        // What `use` expands to may register the module, and a protocol finds its implementations.
        let mut items = summary.imports.iter().flat_map(|import| &import.items);
        return items.any(|item| item.form == ItemForm::Macros)
            || unit.body.text().contains("defimpl");
    }
    let is_annotated = unit.body.root().walk().any(|node| {
        node.role() == Role::Decorator
            && !conventions.has_resolved(
                |rules| &rules.compiler_annotations,
                &decorator_path(node),
                None,
                unit.line(node.span()),
            )
    });
    is_annotated
        || summary.declared().any(|(id, decl)| {
            is_outermost(summary, decl)
                && !decl.bases.is_empty()
                && !Lineage::of(facts, Symbol { file, decl: id })
                    .outside
                    .is_empty()
        })
}

/// The folders in which a file lists what lies beside it.
fn self_listing_folders<'g>(facts: &Facts<'g>) -> Vec<&'g str> {
    facts
        .project()
        .par_files()
        // Near the root, such a listing is for assets or for the build.
        .filter(|(_, file)| file.is_product() && path::parent(&file.path).contains('/'))
        .filter(|(id, _)| {
            facts
                .unit(*id)
                .is_some_and(|unit| lookups::lists_own_folder(facts, unit))
        })
        .map(|(_, file)| path::parent(&file.path))
        .collect()
}

/// The unreached files of each package of which so much is unreached that its entry points must be
/// unknown.
pub(super) fn of_unknown_programs(facts: &Facts, liveness: &Liveness) -> Vec<FileId> {
    let homes: FxHashSet<&str> = facts
        .graph
        .packages
        .all
        .iter()
        .map(|package| package.dir.as_str())
        .collect();
    let mut packages: FxHashMap<_, (usize, Vec<FileId>)> = FxHashMap::default();
    for (id, file) in facts.project().files() {
        if !file.is_product() || file.lines == 0 || liveness.tests.contains(&id) {
            continue;
        }
        let home = path::ancestors(&file.path).find(|folder| homes.contains(folder));
        let (live, dead) = packages.entry((home, file.family())).or_default();
        if liveness.reach(id) == Reach::Product {
            *live += 1;
        } else {
            dead.push(id);
        }
    }
    packages
        .into_values()
        .filter(|(live, dead)| *live == 0 || dead.len() > MAX_BELIEVABLE_DEAD_FILES.max(*live))
        .flat_map(|(_, dead)| dead)
        .collect()
}
