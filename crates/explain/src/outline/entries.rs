//! Where programs start: `main` functions, scripts that guard on `__main__`, and commands in
//! manifests.

use coderec_source::{Anchor, path, redact};
use coderec_syntax::Family;

use coderec_semantic::{FileId, Graph, is_sample_or_script};

#[derive(Debug)]
pub struct EntryPoint {
    pub file: FileId,
    pub anchor: Anchor,
    /// The name of a manifest's command, and what it runs.
    pub command: Option<(String, String)>,
    /// Whether it is an example, a build step or a maintenance script.
    pub is_sample_or_script: bool,
}

/// The product's own come first.
pub(crate) fn find(graph: &Graph) -> Vec<EntryPoint> {
    let project = &graph.project;
    let entry = |file: FileId, line, command| EntryPoint {
        file,
        anchor: Anchor::line(&project[file].path, line),
        command,
        is_sample_or_script: is_sample_or_script(&project[file].path),
    };
    let commands = graph
        .packages
        .all
        .iter()
        .filter(|package| !package.is_fixture())
        .flat_map(|package| {
            let clean = |text: &String| redact::clean(text).into_owned();
            package.commands.iter().map(move |(name, run, line)| {
                entry(package.manifest, *line, Some((clean(name), clean(run))))
            })
        });
    let mains = project
        .files()
        .filter(|(_, file)| file.is_product())
        .filter_map(|(id, file)| {
            let line = file
                .summary()?
                .main
                .or((path::name(&file.path) == "__main__.py" && file.lines > 0).then_some(1))?;
            // A Rust module may have a function called `main` too.
            (file.family() != Some(Family::Rust) || graph.names.is_binary_root(id))
                .then(|| entry(id, line, None))
        });
    let mut entries: Vec<EntryPoint> = mains.chain(commands).collect();
    entries.sort_by_key(|it| (it.is_sample_or_script, it.anchor.file.matches('/').count()));
    entries
}
