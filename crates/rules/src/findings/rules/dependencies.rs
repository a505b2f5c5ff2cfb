//! What the rules for the versions of dependencies share.

use coderec_semantic::{Dependency, ModuleId};

use super::prelude::*;

/// The folder of the innermost package around `file`, as a dependency names it.
pub(super) fn workspace_of<'g>(context: &Context<'g>, file: FileId) -> &'g str {
    let packages = context.graph.packages.all.iter();
    let innermost = packages
        .map(|package| package.dir.as_str())
        .filter(|folder| path::is_within(context.path(file), folder))
        .max_by_key(|folder| folder.len());
    path::shown(innermost.unwrap_or_default())
}

/// The product's files that import `dependency` under its own manifest.
pub(super) fn importers(context: &Context, dependency: &Dependency) -> Vec<FileId> {
    let folder = match dependency.workspace.as_str() {
        "." => "",
        folder => folder,
    };
    let imports_it = |file: FileId| {
        let mut externals = context.graph.imports.externals_of(file).iter();
        externals.any(|import| !import.is_auxiliary && dependency.is_imported_as(&import.package))
    };
    let files = context.project().files_under(folder).map(|(id, _)| id);
    files
        .filter(|file| imports_it(*file) && workspace_of(context, *file) == dependency.workspace)
        .collect()
}

/// The module that is the package which has `dependency`.
pub(super) fn dependent_module(context: &Context, dependency: &Dependency) -> Option<ModuleId> {
    let mut modules = context.modules.all();
    let (id, _) = modules.find(|(_, module)| module.path() == dependency.workspace)?;
    Some(id)
}
