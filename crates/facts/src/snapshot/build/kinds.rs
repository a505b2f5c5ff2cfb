//! Which files a snapshot covers, and what kind each is.

use coderec_formats::Format;
use coderec_semantic::{File, FileRole, Graph};
use coderec_source::path;

use crate::snapshot::FileKind;

/// The folders that a build fills, beside a manifest.
pub const OUTPUTS: [&str; 4] = ["dist", "build", ".next", "out"];

/// The lock files whose extension does not say that they are.
const LOCK_FILES: [&str; 6] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "packages.lock.json",
    "go.sum",
    "gradle.lockfile",
];

const CONFIG_FILES: [&str; 4] = ["Gemfile", "Rakefile", "go.mod", "go.work"];

const CONFIG_EXTENSIONS: [&str; 19] = [
    "json",
    "jsonc",
    "json5",
    "yml",
    "yaml",
    "toml",
    "ini",
    "cfg",
    "conf",
    "xml",
    "properties",
    "env",
    "gradle",
    "kts",
    "csproj",
    "props",
    "sln",
    "gemspec",
    "tf",
];

/// A file whose name starts with one of these is a document, with any extension or none.
const DOCUMENT_NAMES: [&str; 7] = [
    "README",
    "LICENSE",
    "LICENCE",
    "CHANGELOG",
    "NOTICE",
    "AUTHORS",
    "COPYING",
];

/// Whether a file belongs in a snapshot. Lock files, the worktrees of agents and built output do
/// not.
pub(super) fn is_indexed(graph: &Graph, file: &str) -> bool {
    let name = path::name(file);
    let is_lock = LOCK_FILES.contains(&name) || matches!(path::extension(name), "lock" | "lockb");
    let is_left_out = |dir: &str| path::name(dir) == ".claude" || is_output(graph, dir);
    !is_lock && name != ".DS_Store" && !path::ancestors(file).skip(1).any(is_left_out)
}

/// Whether `dir` is where a package's build puts its output.
fn is_output(graph: &Graph, dir: &str) -> bool {
    let name = path::name(dir);
    if !OUTPUTS.contains(&name) {
        return false;
    }
    let parent = path::parent(dir);
    let mut packages = graph.packages.all.iter();
    if !parent.is_empty() && !packages.any(|package| package.dir == parent) {
        return false;
    }
    // A `build` that git tracks holds the scripts of a build, and not its output.
    if name == "build" && graph.project.listing().has_folder(dir) {
        return false;
    }
    let has_used_source = graph.project.files_under(dir).any(|(id, file)| {
        file.is_product()
            && !graph.imports.references_into(id).is_empty()
            && path::extension(&file.path) != "js"
    });
    !has_used_source
}

pub(super) fn kind(file: &File) -> FileKind {
    let extension = path::extension(&file.path);
    let name = path::name(&file.path);
    if file.role == FileRole::Test {
        FileKind::Test
    } else if file.role.is_foreign() {
        FileKind::Generated
    } else if is_config(&file.path) {
        FileKind::Config
    } else if file.language.is_some() {
        FileKind::Source
    } else if extension == "txt"
        || Format::of(&file.path).is_some_and(Format::is_document)
        || DOCUMENT_NAMES.iter().any(|start| name.starts_with(start))
    {
        FileKind::Documentation
    } else if path::is_media(&file.path) || matches!(extension, "wasm" | "po" | "mo") {
        FileKind::Asset
    } else {
        FileKind::Other
    }
}

fn is_config(file: &str) -> bool {
    let name = path::name(file);
    name.starts_with('.')
        || CONFIG_FILES.contains(&name)
        || CONFIG_EXTENSIONS.contains(&path::extension(name))
        // Such as `vite.config.ts`.
        || path::stem(name).ends_with(".config")
        || Format::of(file).is_some_and(Format::is_config)
}

/// The language or the format of a file, in lower case, as `typescript`.
pub(super) fn language(file: &File) -> Option<String> {
    if let Some(language) = file.language {
        return Some(language.name.to_lowercase());
    }
    let format = match path::extension(&file.path) {
        "md" | "mdx" | "markdown" => "markdown",
        "yml" | "yaml" => "yaml",
        own @ ("json" | "toml" | "xml" | "rst") => own,
        _ => return None,
    };
    Some(format.to_owned())
}
