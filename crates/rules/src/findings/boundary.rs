//! Says which runtime or deploy boundary the fix for a finding would cross.

use coderec_formats::Format;
use coderec_semantic::{FileId, FileRole};
use coderec_source::Anchor;
use coderec_source::prose::code;

use crate::findings::context::Context;

/// A sentence on the boundary that a change at `anchors` would cross, if there is one.
pub(super) fn boundary(context: &Context, anchors: &[Anchor]) -> Option<String> {
    let files: Vec<FileId> = anchors
        .iter()
        .filter_map(|anchor| context.project().id(&anchor.file))
        .collect();
    files
        .iter()
        .find_map(|file| in_one_file(context, *file))
        .or_else(|| between_files(context, &files))
}

/// Says so if a change to `file` has effects outside the source.
fn in_one_file(context: &Context, id: FileId) -> Option<String> {
    use Format::{Compose, Dockerfile, Dotenv, Procfile, Workflow};

    let file = context.file(id);
    let packages = &context.graph.packages.all;
    let consequence = if file.role == FileRole::Migration || file.path.contains("migrations/") {
        "has run on databases that exist"
    } else if let Some(Dockerfile | Procfile | Compose | Dotenv | Workflow) = Format::of(&file.path)
    {
        "shapes how the program is built or deployed"
    } else if packages.iter().any(|package| package.manifest == id) {
        "decides what every install gets"
    } else {
        return None;
    };
    Some(format!("{} {consequence}.", code(&file.path)))
}

/// Says so if the product's sources among `files` are in several languages or packages.
fn between_files(context: &Context, files: &[FileId]) -> Option<String> {
    let packages = &context.graph.packages;
    let mut sources = files
        .iter()
        .map(|file| context.file(*file))
        .filter(|file| file.is_product());
    let first = sources.next()?;
    for other in sources {
        let parts = if other.family() != first.family() {
            "languages"
        } else if packages.home_of(&other.path) != packages.home_of(&first.path) {
            "packages"
        } else {
            continue;
        };
        return Some(format!(
            "{} and {} are in different {parts}.",
            code(&first.path),
            code(&other.path)
        ));
    }
    None
}
