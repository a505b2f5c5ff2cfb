//! Checks each boundary against the imports, which played no part in drawing it.

use coderec_source::path;

use super::{Level, ModuleId, Modules};
use crate::Graph;

/// Returns the boundaries that fail the check, each with the reason.
///
/// A boundary that rests only on a folder's name or size fails if the folder plainly belongs to the
/// module around it: none of its files imports another, the two modules import each other, and
/// nothing else uses it.
pub(super) fn doubts(graph: &Graph, modules: &Modules) -> Vec<(ModuleId, String)> {
    let mut users = vec![Vec::new(); modules.all.len()];
    for link in modules.links.iter() {
        users[link.to.index()].push(link.from);
    }
    let doubt = |(id, module): (ModuleId, &super::Module)| {
        let [user] = users[id.index()][..] else {
            return None;
        };
        let is_guess = matches!(module.boundary.level, Level::Domain | Level::Folder);
        let is_part = !module.dir.is_empty()
            && path::is_within(&module.dir, &modules[user].dir)
            && modules.link(id, user).is_some();
        let mut edges = module
            .files
            .iter()
            .flat_map(|file| graph.imports.from(*file))
            .filter(|edge| !edge.is_auxiliary);
        let holds_together =
            module.files.len() == 1 || edges.any(|edge| modules.of(edge.to) == Some(id));
        let reason = format!(
            "its files do not import each other, and only {} uses it, which it imports in turn",
            modules[user].path()
        );
        (is_guess && is_part && !holds_together).then_some((id, reason))
    };
    modules.all().filter_map(doubt).collect()
}
