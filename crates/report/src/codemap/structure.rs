//! `structure.json`: where every file is, and what it is for.

use std::collections::{BTreeMap, BTreeSet};

use coderec_assist::models::Description;
use coderec_facts::snapshot::{Doc, FileEntry, FileKind, Snapshot, SpecRef};
use coderec_source::path;
use coderec_source::prose::count;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Default, Serialize, JsonSchema)]
struct Directory {
    purpose: String,
    files_direct: usize,
    files_recursive: usize,
    subdirs: BTreeSet<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct File {
    kind: FileKind,
    language: Option<String>,
    loc: u32,
    size_bytes: usize,
    purpose: String,
    tags: Vec<String>,
    spec_refs: Vec<SpecRef>,
    entry_point: bool,
    test_file: bool,
    #[serde(flatten)]
    doc: Option<Doc>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inferred: Option<Description>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Structure {
    root: &'static str,
    pub languages_detected: BTreeSet<String>,
    pub files_count: usize,
    directories: BTreeMap<String, Directory>,
    files: BTreeMap<String, File>,
}

/// The files whose purpose is that of their folder.
const HEAD_FILES: [&str; 5] = ["__init__.py", "mod.rs", "lib.rs", "doc.go", "README.md"];

/// How the purposes begin that coderec derives for a file which states none.
const DERIVED_PURPOSES: [&str; 6] = [
    "Defines ",
    "Declares ",
    "Source that",
    "Belongs to",
    "Handles ",
    "A migration",
];

/// A shorter purpose is only a title.
const MIN_PURPOSE_WORDS: usize = 4;

fn states_purpose_of(dir: &str, file: &FileEntry) -> bool {
    path::parent(&file.path) == dir
        && HEAD_FILES.contains(&path::name(&file.path))
        && file.purpose.split(' ').count() >= MIN_PURPOSE_WORDS
        && !DERIVED_PURPOSES
            .iter()
            .any(|start| file.purpose.starts_with(start))
}

/// What its README or its head file says, or else what it holds.
fn folder_purpose(dir: &str, files: &[&FileEntry]) -> String {
    if let Some(head) = files.iter().find(|file| states_purpose_of(dir, file)) {
        return head.purpose.clone();
    }
    let mut tag_counts: BTreeMap<&str, usize> = BTreeMap::new();
    for tag in files.iter().flat_map(|file| &file.tags) {
        *tag_counts.entry(tag).or_default() += 1;
    }
    // A tag is common if a third of the files have it.
    tag_counts.retain(|_, number| *number * 3 >= files.len());
    let common: Vec<&str> = tag_counts.into_keys().collect();
    let size = count(files.len(), "file");
    if common.is_empty() {
        format!("Holds {size}.")
    } else {
        format!("Holds {size}, many of them tagged {}.", common.join(", "))
    }
}

fn folder_key(dir: &str) -> String {
    format!("{}/", path::shown(dir))
}

impl Directory {
    /// `files` are all those below `dir`, at any depth.
    fn of(dir: &str, files: &[&FileEntry]) -> Self {
        let mut children = BTreeSet::new();
        let mut files_direct = 0;
        for relative in files.iter().filter_map(|file| path::below(&file.path, dir)) {
            match relative.split_once('/') {
                Some((child, _)) => {
                    children.insert(child);
                }
                None => files_direct += 1,
            }
        }
        Self {
            purpose: folder_purpose(dir, files),
            files_direct,
            files_recursive: files.len(),
            subdirs: children
                .into_iter()
                .map(|child| folder_key(&path::child(dir, child)))
                .collect(),
        }
    }
}

impl File {
    fn of(file: &FileEntry) -> Self {
        Self {
            kind: file.kind,
            language: file.language.clone(),
            loc: file.lines,
            size_bytes: file.bytes,
            purpose: file.purpose.clone(),
            tags: file.tags.clone(),
            spec_refs: file.spec_refs.clone(),
            entry_point: file.is_entry,
            test_file: file.kind == FileKind::Test,
            doc: file.doc.clone(),
            inferred: None,
        }
    }
}

impl Structure {
    /// Adds what a model says of the file at `path`.
    pub fn describe(&mut self, path: &str, description: Description) {
        if let Some(file) = self.files.get_mut(path) {
            file.inferred = Some(description);
        }
    }

    pub(super) fn of(snapshot: &Snapshot) -> Self {
        let mut files_below: BTreeMap<&str, Vec<&FileEntry>> = BTreeMap::new();
        for file in &snapshot.files {
            for dir in path::ancestors(&file.path).skip(1) {
                files_below.entry(dir).or_default().push(file);
            }
        }
        Self {
            root: ".",
            languages_detected: snapshot
                .files
                .iter()
                .filter(|file| matches!(file.kind, FileKind::Source | FileKind::Test))
                .filter_map(|file| file.language.clone())
                .collect(),
            files_count: snapshot.files.len(),
            directories: files_below
                .iter()
                .map(|(dir, files)| (folder_key(dir), Directory::of(dir, files)))
                .collect(),
            files: snapshot
                .files
                .iter()
                .map(|file| (file.path.clone(), File::of(file)))
                .collect(),
        }
    }
}
