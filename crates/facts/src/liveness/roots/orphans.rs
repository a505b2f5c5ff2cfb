//! Files that nothing in the product leads to, but that look as if something outside it does.

use coderec_semantic::{FileId, Symbol};
use coderec_source::path;
use coderec_syntax::{DeclKind, Family, Flags, Kind, Node, Summary};
use rustc_hash::FxHashMap;

use crate::Facts;
use crate::liveness::conventions::Conventions;
use crate::liveness::{is_outermost, language_of};
use crate::words::base;

/// This many orphans of one folder that offer the same name follow a convention, however large the
/// folder is.
const SURE_CONVENTION: usize = 4;

/// Whether a file does something when it is run, rather than only offer declarations.
pub(super) fn is_program(facts: &Facts, id: FileId) -> bool {
    let file = &facts.project()[id];
    let (Some(unit), Some(summary)) = (facts.unit(id), file.summary()) else {
        return true;
    };
    let language = unit.family.spec();
    let text = unit.body.text();
    let root = unit.body.root();
    // Ambient declarations take effect without an import.
    let is_ambient = root.has(Flags::TYPE_ONLY)
        || text.contains("declare global")
        || text.contains("declare module");
    if is_ambient || text.starts_with("#!") || is_main_file(facts, id) {
        return true;
    }
    if file.is_embedded() {
        return false;
    }
    let offers_something = if language.lists_exports() {
        !summary.exports.is_empty()
            || summary
                .imports
                .iter()
                .any(|import| import.flags.contains(Flags::PUBLIC))
    } else if language.autoloads() {
        summary.decls.iter().any(|decl| decl.kind.is_type())
    } else if language.is_dynamic || language.is_nominal {
        !summary.decls.is_empty()
    } else {
        // Such a language has no statements outside its declarations.
        true
    };
    let acts = |statement: Node| {
        matches!(
            statement.kind(),
            Kind::Call | Kind::Await | Kind::Loop | Kind::With | Kind::New
        ) && !statement.text().starts_with("require")
    };
    !offers_something || (language.is_dynamic && root.children().any(acts))
}

/// Whether a file stands at the top of a package, and has a name that hosts and tools look for.
fn is_main_file(facts: &Facts, file: FileId) -> bool {
    let path = facts.path(file);
    if !Conventions::of(facts, file).lists(|rules| &rules.main_files, base(path)) {
        return false;
    }
    let mut home = path::parent(path);
    if path::name(home) == "src" {
        home = path::parent(home);
    }
    home.is_empty()
        || facts
            .graph
            .packages
            .all
            .iter()
            .any(|package| package.dir == home)
}

/// The orphans that some framework without a pack loads: those of a folder of routes or plugins,
/// those that fill their folder and offer the same, and those of one name in several folders.
pub(super) fn loaded_by_convention(facts: &Facts, orphans: &[FileId]) -> Vec<FileId> {
    let offers: Vec<Vec<&str>> = orphans
        .iter()
        .map(|file| offered_names(facts, *file))
        .collect();
    let mut sharers: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    let mut namesakes: FxHashMap<&str, usize> = FxHashMap::default();
    for (file, names) in orphans.iter().zip(&offers) {
        let path = facts.path(*file);
        for name in names {
            *sharers.entry((path::parent(path), name)).or_default() += 1;
        }
        *namesakes.entry(path::name(path)).or_default() += 1;
    }
    let mut folder_sizes: FxHashMap<&str, usize> = FxHashMap::default();
    for (_, file) in facts
        .project()
        .files()
        .filter(|(_, file)| file.is_product())
    {
        *folder_sizes.entry(path::parent(&file.path)).or_default() += 1;
    }

    let mut loaded = Vec::new();
    for (&file, names) in orphans.iter().zip(&offers) {
        let path = facts.path(file);
        let folder = path::parent(path);
        let fills_folder = names.iter().any(|name| {
            let count = sharers[&(folder, *name)];
            let is_majority = count >= 2 && count * 2 > folder_sizes[folder];
            is_majority || (count >= SURE_CONVENTION && *name != "default")
        });
        let is_repeated = namesakes[path::name(path)] >= 2
            && base(path) != "index"
            && language_of(facts, file).is_some_and(|language| language.is_dynamic);
        let is_placed = Conventions::of(facts, file).has_shape(|rules| &rules.may_load, names)
            && !has_file_routes(facts, path);
        if fills_folder || is_repeated || is_placed || registers_on_import(facts, file) {
            loaded.push(file);
        }
    }
    loaded
}

/// The names by which a loader could know a file: what it exports or declares, and their bases.
fn offered_names<'g>(facts: &Facts<'g>, id: FileId) -> Vec<&'g str> {
    let file = &facts.project()[id];
    let (Some(summary), Some(language)) = (file.summary(), language_of(facts, id)) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    if language.lists_exports() {
        if file.is_embedded() {
            return vec!["default"];
        }
        names.extend(summary.exports.iter().map(|export| export.name.as_str()));
        for class in summary
            .decls
            .iter()
            .filter(|decl| decl.kind == DeclKind::Class)
        {
            names.extend(class.bases.iter().map(|base| base.as_str()));
        }
    } else if language.is_dynamic || language.is_nominal {
        for decl in &summary.decls {
            if is_outermost(summary, decl) && decl.kind != DeclKind::Namespace {
                names.push(decl.name.as_str());
                names.extend(decl.bases.iter().map(|base| base.as_str()));
            }
        }
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// Whether a pack knows exactly which of the files around `file` its framework loads as routes.
fn has_file_routes(facts: &Facts, file: &str) -> bool {
    let mut frameworks = facts.graph.frameworks.iter();
    frameworks
        .any(|framework| !framework.pack.file_route.is_empty() && framework.root_of(file).is_some())
}

/// Whether a Python module has decorated declarations. Frameworks import such modules by
/// discovery, for the sake of what the decorators register.
fn registers_on_import(facts: &Facts, id: FileId) -> bool {
    let file = &facts.project()[id];
    let mut decls = file.summary().into_iter().flat_map(Summary::declared);
    file.family() == Some(Family::Python)
        && decls.any(|(decl, declared)| {
            declared.parent.is_none() && !facts.decorators(Symbol { file: id, decl }).is_empty()
        })
}
