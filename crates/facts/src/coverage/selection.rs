//! The files in which witnesses count.

use coderec_semantic::{File, FileId, FileRole, Framework, Project};
use coderec_source::path;
use coderec_syntax::Import;
use rustc_hash::FxHashSet;

use super::libraries;
use super::system::System;
use crate::has_word;

/// Folders of code that only stands in for a server, or shows how to write one.
const STAND_IN_FOLDERS: [&str; 15] = [
    "sandbox",
    "mock",
    "mocks",
    "fixture",
    "fixtures",
    "stubs",
    "stories",
    "sample",
    "_examples",
    "demos",
    "benchmark",
    "spec",
    "testing",
    "testutil",
    "testutils",
];
/// Words in the names of such files.
const STAND_IN_WORDS: [&str; 5] = ["mock", "mocks", "fake", "stub", "stories"];
/// Below one of these, a folder called `tools` or `docs` is a part of a path, and holds no samples.
const ROUTE_FOLDERS: [&str; 4] = ["routes/", "pages/", "controllers/", "app/api/"];
/// These are scripts, but the packages that they describe are not.
const MANIFEST_SCRIPTS: [&str; 2] = ["setup.py", "mix.exs"];

/// The parsed files in which witnesses count, in order.
pub(super) fn parsed_files(system: &System) -> Vec<FileId> {
    let project = system.facts.project();
    // No pack reads what is named as a sample, so it is a gap if the product runs it all the same.
    let mut used_samples = FxHashSet::default();
    for edge in &system.facts.graph.imports.edges {
        if project[edge.to].is_sample() && project[edge.from].is_core() && !edge.is_auxiliary {
            used_samples.insert(edge.to);
        }
    }
    let mut files = Vec::new();
    for (id, file) in project.files() {
        let is_product =
            !is_auxiliary(project, id) || used_samples.contains(&id) && !is_stand_in(file);
        if is_product && may_have_witnesses(system, id) {
            files.push(id);
        }
    }
    files
}

fn may_have_witnesses(system: &System, id: FileId) -> bool {
    let file = &system.facts.project()[id];
    let (Some(summary), Some(family)) = (file.summary(), file.family()) else {
        return false;
    };
    // No pack reads generated code either. Most of it has no routes, and loading it all is slow.
    let is_wanted = match file.role {
        FileRole::Product => true,
        FileRole::Generated => has_word(&file.path, &["route*", "server", "api"]),
        _ => false,
    };
    let edges = system.facts.graph.imports.from(id);
    let is_stand_in = |import: &Import| {
        let members = import.items.iter();
        let members = members.map(|item| format!("{}.{}", import.source, item.name));
        let mut names = members.chain([import.source.to_string()]);
        names.any(|name| Framework::names_package(&system.catalog.stand_ins, &name))
            && !edges.iter().any(|edge| edge.line == import.line)
    };
    is_wanted
        && !family.spec().is_markup()
        && !libraries::is_copy(system, file)
        && !summary.imports.iter().any(is_stand_in)
}

/// Whether a file is a test, an example, a script or a mock.
pub(super) fn is_auxiliary(project: &Project, id: FileId) -> bool {
    let file = &project[id];
    file.role == FileRole::Test
        || file.is_sample() && is_in_sample(project, &file.path)
        || is_stand_in(file)
}

/// Whether the part of `file` that is no route or manifest says that it is a sample.
fn is_in_sample(project: &Project, file: &str) -> bool {
    let name = path::name(file);
    let end = match ROUTE_FOLDERS
        .iter()
        .filter_map(|folder| file.find(folder))
        .min()
    {
        Some(start) => start,
        None if MANIFEST_SCRIPTS.contains(&name) => file.len() - name.len(),
        None => return true,
    };
    project.is_sample(&file[..end])
}

fn is_stand_in(file: &File) -> bool {
    // The folders that spell a package of the JVM say nothing of what a file is for.
    let folders = path::parent(&file.path).split('/');
    let mut folders = folders.take_while(|name| !["java", "kotlin"].contains(name));
    folders.any(|name| STAND_IN_FOLDERS.contains(&name))
        || has_word(path::stem(&file.path), &STAND_IN_WORDS)
}
