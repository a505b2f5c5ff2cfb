//! Where programs start: `main` functions, scripts that guard on `__main__`, and commands in
//! manifests.

use coderec_semantic::{File, FileId, Graph};
use coderec_source::{Anchor, path, redact};
use coderec_syntax::CompilationUnit;

#[derive(Debug)]
pub struct EntryPoint {
    pub file: FileId,
    pub anchor: Anchor,
    /// The name of a manifest's command, and what it runs.
    pub command: Option<(String, String)>,
    /// Whether it is an example, a build step or a maintenance script.
    pub is_sample_or_script: bool,
}

/// The product's own come first, and of those the ones nearest to the root.
pub(crate) fn find(graph: &Graph) -> Vec<EntryPoint> {
    let project = &graph.project;
    let entry_point = |file: FileId, line, command| EntryPoint {
        file,
        anchor: Anchor::line(&project[file].path, line),
        command,
        is_sample_or_script: project[file].is_sample(),
    };
    let mut entries = Vec::new();
    for (id, file) in project.files().filter(|(_, file)| file.is_product()) {
        if let Some(line) = start_line(graph, id, file) {
            entries.push(entry_point(id, line, None));
        }
    }
    for package in graph
        .packages
        .all
        .iter()
        .filter(|package| !package.is_fixture())
    {
        for (name, run, line) in &package.commands {
            let command = (
                redact::clean(name).into_owned(),
                redact::clean(run).into_owned(),
            );
            entries.push(entry_point(package.manifest, *line, Some(command)));
        }
    }
    entries.sort_by_key(|entry| {
        (
            entry.is_sample_or_script,
            entry.anchor.file.matches('/').count(),
        )
    });
    entries
}

/// The line from which a file runs as a program.
fn start_line(graph: &Graph, id: FileId, file: &File) -> Option<u32> {
    // In a tree of modules, any module may have a function called `main`.
    if file.family()?.spec().unit == CompilationUnit::ModuleTree && !graph.names.is_binary_root(id)
    {
        return None;
    }
    match file.summary()?.main {
        None if path::name(&file.path) == "__main__.py" && file.lines > 0 => Some(1),
        line => line,
    }
}
