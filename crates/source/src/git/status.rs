//! What differs between a working tree and its last commit.

use std::collections::BTreeMap;
use std::fs::{self, File};

use super::{GITLINK, Git, fields};
use crate::hash::Digest;
use crate::tree::is_own_output;
use crate::{Error, path, redact};

#[derive(Debug)]
struct UncommittedChange {
    /// Git's two letters for the index and the working tree, then the modes and the staged object.
    state: String,
    content: Option<Digest>,
}

/// The staged, unstaged and untracked changes under the root, submodules included.
#[derive(Debug, Default)]
pub(crate) struct Changes(BTreeMap<String, UncommittedChange>);

impl Changes {
    /// Collects the changes. With `tracked_only`, untracked files do not count.
    pub fn of(git: &Git, tracked_only: bool) -> Result<Self, Error> {
        let mut changes = Self::default();
        changes.add(git, "", tracked_only)?;
        let copies: Vec<String> = changes
            .0
            .keys()
            .filter_map(|file| cid_copy_around(git, file))
            .collect();
        changes.0.retain(|file, _| {
            !is_own_output(file) && !copies.iter().any(|copy| path::is_within(file, copy))
        });
        Ok(changes)
    }

    fn add(&mut self, git: &Git, under: &str, tracked_only: bool) -> Result<(), Error> {
        let untracked = if tracked_only {
            "--untracked-files=no"
        } else {
            "--untracked-files=all"
        };
        // Git would enter submodules with their own filters enabled. So it is told to compare only
        // their commits, and we enter them ourselves below.
        let options = [
            "--porcelain=v2",
            "-z",
            "--no-renames",
            untracked,
            "--ignore-submodules=dirty",
        ];
        let output = git.run(&[&["status"], &options[..], &["--", "."]].concat())?;
        let prefix = git.prefix();
        for (words, file) in super::output::status(&output) {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            let Some(file) = path::below(&file, &prefix) else {
                continue;
            };
            let content = match words[..] {
                [_, _, _, _, _, GITLINK, ..] => git
                    .submodule(file)
                    .and_then(|git| git.commit("HEAD"))
                    .map(Digest::of),
                _ => content(git, file),
            };
            if let ["1", ".M", _, _, staged_mode, mode, _, object] = words[..]
                && staged_mode == mode
                && is_only_filtered(git, file, object, content)
            {
                continue;
            }
            let state = words
                .get(1..)
                .filter(|rest| !rest.is_empty())
                .map_or("??".to_owned(), |rest| rest.join(" "));
            self.0.insert(
                path::child(under, file),
                UncommittedChange { state, content },
            );
        }
        for tracked in git
            .tracked()?
            .iter()
            .filter(|tracked| tracked.mode == GITLINK)
        {
            let name = String::from_utf8_lossy(&tracked.path);
            if let Some(submodule) = git.submodule(&name) {
                self.add(&submodule, &path::child(under, &name), tracked_only)?;
            }
        }
        Ok(())
    }

    pub fn paths(self) -> impl Iterator<Item = String> {
        self.0.into_keys()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Describes the changes in one line, with the count of each kind and the first paths.
    pub fn summary(&self) -> String {
        let mut counts = BTreeMap::new();
        for change in self.0.values() {
            let kind = match change.state.get(..2).unwrap_or_default() {
                "??" => "untracked",
                letters if letters.contains('U') => "unmerged",
                letters if letters.contains('D') => "deleted",
                letters if letters.contains('A') => "added",
                _ => "modified",
            };
            *counts.entry(kind).or_insert(0) += 1;
        }
        let counts: Vec<String> = counts
            .iter()
            .map(|(kind, count)| format!("{count} {kind}"))
            .collect();
        const SHOWN_PATHS: usize = 3;
        let mut first: Vec<&str> = self
            .0
            .keys()
            .take(SHOWN_PATHS)
            .map(String::as_str)
            .collect();
        if self.0.len() > SHOWN_PATHS {
            first.push("…");
        }
        redact::clean(&format!("{}: {}", counts.join(", "), first.join(", ")))
            .replace('\n', "\u{fffd}")
    }

    /// A hash that differs whenever any staged, unstaged or untracked content does.
    pub fn fingerprint(&self) -> String {
        let of = |change: &UncommittedChange| {
            Digest::of(format!(
                "{} {}",
                change.state,
                change.content.unwrap_or_default()
            ))
        };
        Digest::of_files(
            self.0
                .iter()
                .map(|(file, change)| (file.as_str(), of(change))),
        )
        .to_string()
    }
}

fn content(git: &Git, file: &str) -> Option<Digest> {
    let file = git.dir.join(file);
    let kind = fs::symlink_metadata(&file).ok()?.file_type();
    if kind.is_symlink() {
        return Some(Digest::of(
            fs::read_link(file).ok()?.as_os_str().as_encoded_bytes(),
        ));
    }
    if !kind.is_file() {
        return None;
    }
    Digest::of_reader(File::open(file).ok()?).ok()
}

/// Whether `file` seems modified only because its filter was not run.
///
/// An LFS pointer holds the hash of the real content, which settles it. For any other filter, the
/// size that the index recorded at checkout is all that can be compared without running it.
fn is_only_filtered(git: &Git, file: &str, object: &str, content: Option<Digest>) -> bool {
    if git.config.filters.is_empty() {
        return false;
    }
    let attribute = git
        .run(&["check-attr", "-z", "filter", "--", file])
        .unwrap_or_default();
    if !fields(&attribute).nth(2).is_some_and(|driver| {
        git.config
            .filters
            .iter()
            .any(|known| known.as_bytes() == driver)
    }) {
        return false;
    }
    let Ok(stored) = git.run(&["cat-file", "blob", object]) else {
        return false;
    };
    if stored.starts_with(b"version https://git-lfs") {
        return content.is_some_and(|hash| {
            String::from_utf8_lossy(&stored).contains(&format!("oid sha256:{hash}"))
        });
    }
    let Ok(size) = fs::metadata(git.dir.join(file)).map(|file| file.len()) else {
        return false;
    };
    let recorded = git
        .text(&["ls-files", "--debug", "--", file])
        .unwrap_or_default();
    // If the filter kept the size, it may have changed nothing, and then the difference is a real
    // edit.
    stored.len() as u64 != size && recorded.contains(&format!("size: {size}\t"))
}

/// Returns the folder of a copied CID, if `file` is one of that CID's own files.
fn cid_copy_around(git: &Git, file: &str) -> Option<String> {
    let holds = |dir: &str| {
        crate::tree::CID_MARKERS
            .iter()
            .all(|name| git.dir.join(dir).join(name).is_file())
    };
    path::ancestors(path::parent(file))
        .take(2)
        .find(|dir| !dir.is_empty() && holds(dir))
        .map(str::to_owned)
}
