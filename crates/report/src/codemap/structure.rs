//! `structure.json`: where every file is, and what it is for.

use std::collections::{BTreeMap, BTreeSet};

use coderec_assist::models::Description;
use coderec_source::path;
use coderec_source::prose::count;
use schemars::JsonSchema;
use serde::Serialize;

use coderec_facts::snapshot::{Doc, FileEntry, FileKind, Snapshot, SpecRef};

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

/// What its README or its head file says, or else what it holds.
fn purpose(dir: &str, files: &[&FileEntry]) -> String {
    let heads = ["__init__.py", "mod.rs", "lib.rs", "doc.go", "README.md"];
    let is_stated = |it: &&&FileEntry| {
        path::parent(&it.path) == dir
            && heads.contains(&path::name(&it.path))
            && it.purpose.split(' ').count() > 3
            && ![
                "Defines ",
                "Declares ",
                "Source that",
                "Belongs to",
                "Handles ",
                "A migration",
            ]
            .iter()
            .any(|start| it.purpose.starts_with(start))
    };
    let mut tags: BTreeMap<&str, usize> = BTreeMap::new();
    for tag in files.iter().flat_map(|it| &it.tags) {
        *tags.entry(tag).or_default() += 1;
    }
    let common: Vec<&str> = tags
        .into_iter()
        .filter(|(_, number)| number * 3 >= files.len())
        .map(|it| it.0)
        .collect();
    let tagged = if common.is_empty() {
        String::new()
    } else {
        format!(", many of them tagged {}", common.join(", "))
    };
    files.iter().find(is_stated).map_or_else(
        || format!("Holds {}{tagged}.", count(files.len(), "file")),
        |it| it.purpose.clone(),
    )
}

impl Structure {
    /// Adds what a model says of `file`.
    pub fn describe(&mut self, file: &str, description: Description) {
        self.files
            .entry(file.to_owned())
            .and_modify(|it| it.inferred = Some(description));
    }

    pub(super) fn of(snapshot: &Snapshot) -> Self {
        let mut below: BTreeMap<&str, Vec<&FileEntry>> = BTreeMap::new();
        for it in snapshot.files.iter() {
            path::ancestors(&it.path)
                .skip(1)
                .for_each(|dir| below.entry(dir).or_default().push(it));
        }
        let shown = |dir: &str| format!("{}/", path::shown(dir));
        let directory = |(dir, files): (&&str, &Vec<&FileEntry>)| {
            let subdirs = files
                .iter()
                .filter_map(|it| path::below(&it.path, dir)?.split_once('/'))
                .map(|it| shown(&path::child(dir, it.0)))
                .collect();
            let files_direct = files
                .iter()
                .filter(|it| path::parent(&it.path) == *dir)
                .count();
            (
                shown(dir),
                Directory {
                    purpose: purpose(dir, files),
                    files_direct,
                    files_recursive: files.len(),
                    subdirs,
                },
            )
        };
        let file = |it: &FileEntry| {
            let FileEntry {
                path,
                kind,
                language,
                lines,
                bytes,
                purpose,
                tags,
                spec_refs,
                is_entry,
                doc,
                ..
            } = it.clone();
            (
                path,
                File {
                    kind,
                    language,
                    loc: lines,
                    size_bytes: bytes,
                    purpose,
                    tags,
                    spec_refs,
                    entry_point: is_entry,
                    test_file: kind == FileKind::Test,
                    doc,
                    inferred: None,
                },
            )
        };
        Self {
            root: ".",
            languages_detected: snapshot
                .files
                .iter()
                .filter(|it| matches!(it.kind, FileKind::Source | FileKind::Test))
                .filter_map(|it| it.language.clone())
                .collect(),
            files_count: snapshot.files.len(),
            directories: below.iter().map(directory).collect(),
            files: snapshot.files.iter().map(file).collect(),
        }
    }
}
