//! Finds the modules of which any export may be used without being named.

use coderec_packs::LinkKind;
use coderec_semantic::{EdgeKind, FileId, Lookup, Resolution, Target};
use coderec_source::path;
use coderec_syntax::{Flags, Import, ItemForm, Kind, Node, Role, Space, Visibility};
use rayon::prelude::*;

use super::{Liveness, language_of};
use crate::Facts;

/// Adds the modules that are loaded or handed around whole, and all that exposed files pass on.
pub(super) fn widen(facts: &Facts, liveness: &mut Liveness) {
    let project = facts.project();
    let mut waiting: Vec<FileId> = liveness.exposed.drain().collect();
    waiting.extend(loaded_whole(facts));
    waiting.par_extend(
        project
            .par_files()
            .filter(|(_, file)| file.is_product())
            .flat_map_iter(|(id, _)| handed_on(facts, id)),
    );

    let mut lookup = Lookup::new(facts.graph);
    while let Some(file) = waiting.pop() {
        let (Some(summary), Some(language)) = (project[file].summary(), language_of(facts, file))
        else {
            continue;
        };
        if !liveness.exposed.insert(file) {
            continue;
        }
        for import in &summary.imports {
            // Where nothing is private, a module also offers what it takes from another by a glob.
            let is_reexport = import.flags.contains(Flags::PUBLIC)
                || (language.visibility == Visibility::Convention
                    && import.items.iter().any(|item| item.form == ItemForm::Glob));
            if !is_reexport {
                continue;
            }
            for target in imported_targets(&mut lookup, file, import) {
                match target {
                    Target::File(module) => waiting.push(module),
                    Target::Decl(symbol) => {
                        liveness.exposed_symbols.insert(symbol);
                    }
                    _ => {}
                }
            }
        }
    }
}

/// What the items of an import stand for in the repository.
fn imported_targets(lookup: &mut Lookup, file: FileId, import: &Import) -> Vec<Target> {
    let Resolution::Own(module) = lookup.module(file, &import.source) else {
        return Vec::new();
    };
    let mut targets = Vec::new();
    for item in &import.items {
        if item.form != ItemForm::Named {
            targets.push(module);
            continue;
        }
        for space in [Space::Value, Space::Type] {
            if let Resolution::Own(target) = lookup.member(file, module, &item.name, space) {
                targets.push(target);
            }
        }
    }
    targets
}

/// The modules that a dynamic import, a library call or a link loads without naming a declaration.
fn loaded_whole(facts: &Facts) -> Vec<FileId> {
    let project = facts.project();
    let mut modules = Vec::new();
    for edge in &facts.graph.imports.edges {
        let is_located = edge.kind == EdgeKind::Convention
            && project[edge.from].summary().is_some_and(|summary| {
                summary
                    .imports
                    .iter()
                    .any(|import| import.line == edge.line)
            });
        if edge.kind == EdgeKind::Dynamic || is_located {
            modules.push(edge.to);
        }
    }
    for link in &facts.wiring.links {
        // An import map only says where modules are, and the imports then say what is used.
        let is_import_map = path::name(facts.path(link.from)) == "importmap.rb";
        if link.symbol.is_none()
            && link.kind != LinkKind::Route
            && project[link.from].is_product()
            && !is_import_map
        {
            modules.push(link.to);
        }
    }
    modules
}

/// The modules that `file` imports and then uses as values.
fn handed_on(facts: &Facts, file: FileId) -> Vec<FileId> {
    let mut modules = Vec::new();
    let (Some(summary), Some(language)) =
        (facts.project()[file].summary(), language_of(facts, file))
    else {
        return modules;
    };
    if !language.imports_run_modules() {
        return modules;
    }
    for import in &summary.imports {
        // A `require` that is an argument or a value binds nothing, and its module goes wherever
        // that does.
        let is_value = import.items.is_empty() && language.lists_exports();
        let edges = facts.graph.imports.from(file).iter();
        let mut targets = edges
            .filter(|edge| edge.line == import.line)
            .map(|edge| edge.to)
            .peekable();
        if targets.peek().is_some() && (is_value || escapes(facts, file, import)) {
            modules.extend(targets);
        }
    }
    // A named import from a package may be a module too.
    if language.has_dotted_modules {
        let mut lookup = Lookup::new(facts.graph);
        for used in summary.uses.iter().filter(|used| !used.path.contains('.')) {
            if let Resolution::Own(Target::File(module)) =
                lookup.name(file, None, used.line, &used.path, Space::Value)
            {
                modules.push(module);
            }
        }
    }
    modules
}

/// Whether the module that `import` binds is used other than by naming its members.
fn escapes(facts: &Facts, file: FileId, import: &Import) -> bool {
    let names: Vec<&str> = import
        .items
        .iter()
        .filter(|item| matches!(item.form, ItemForm::Whole | ItemForm::Root))
        .map(|item| item.local.as_str())
        .collect();
    if names.is_empty() {
        return false;
    }
    let Some(unit) = facts.unit(file) else {
        return false;
    };
    let is_module = |node: Node| node.kind() == Kind::Name && names.contains(&node.identifier());
    unit.body
        .root()
        .walk()
        .any(|parent| !names_members(parent) && parent.children().any(is_module))
}

/// Whether a node takes only named members from its value, by an access or by a pattern.
fn names_members(node: Node) -> bool {
    match node.kind() {
        Kind::Member => true,
        Kind::Var => node.get(Role::Target).is_some_and(|pattern| {
            pattern.kind() == Kind::Map
                && pattern.children().all(|part| part.kind() != Kind::Spread)
        }),
        _ => false,
    }
}
