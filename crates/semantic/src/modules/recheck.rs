//! The gate on boundaries: tests each one against the files and the imports, which did not draw it.

use coderec_source::path;

use super::{Level, ModuleId, Modules};
use crate::Graph;

/// The boundaries that fail, each with the reason.
///
/// One that rests on a folder's name or size alone fails if merging it into the module around it is
/// plainly better: none of its files imports another, the two import each other, and nothing else
/// uses it.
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
