//! Decides whether stored output is about this repository or another.
//!
//! No single fact settles that. A folder may be renamed, a CI system puts every project at one
//! path, two projects from one template share their first commit, and a shallow clone lacks most
//! commits. If the facts leave it open, the answer is "another": a refusal only costs the user a
//! flag, whereas an inherited waiver lets a bug pass.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::git::{Git, common_dir};
use crate::hash::Digest;
use crate::{History, RunState, Source, pattern, redact};

/// How many files are sampled to identify a source that has no commit.
const SAMPLE_FILES: usize = 15;

/// The facts that are recorded about a source, so that it can be recognised later. A fact that was
/// not recorded is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    /// The real path of the root.
    pub root: String,
    /// Where the root lies in its repository.
    pub prefix: Option<String>,
    pub commit: Option<String>,
    pub root_commit: Option<String>,
    pub snapshot_hash: Option<String>,
    /// A hash of the address of the remote `origin`.
    pub origin: Option<String>,
    /// A hash of the root's identity in the file system, which survives a rename but not a copy.
    pub folder: Option<String>,
    /// The same hash for git's own folder, which differs for a new clone in the same place.
    pub git_folder: Option<String>,
    /// For a source with no commit, some of its files, each with a hash of its text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sample: BTreeMap<String, String>,
}

impl Identity {
    /// Whether the recorded path no longer leads to the same folder.
    pub fn has_moved(&self) -> bool {
        let root = Path::new(&self.root);
        !root.is_dir() || self.folder.is_some() && folder_id(root) != self.folder
    }

    /// The top of its working tree.
    fn top(&self) -> PathBuf {
        let depth = self
            .prefix
            .iter()
            .flat_map(|prefix| prefix.split_terminator('/'))
            .count();
        Path::new(&self.root)
            .ancestors()
            .nth(depth)
            .unwrap_or(Path::new(""))
            .to_owned()
    }
}

fn folder_id(dir: &Path) -> Option<String> {
    let found = dir.metadata().ok()?;
    // An inode number is soon reused, so it identifies a folder only together with its creation
    // time.
    let born = found.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    #[cfg(unix)]
    let born = (born, std::os::unix::fs::MetadataExt::ino(&found));
    Some(Digest::of(format!("{born:?}")).short())
}

/// Hashes a repository's address. The hash is the same for every spelling of the address, and does
/// not depend on any credentials in it.
fn address_id(address: &str) -> String {
    let bare = pattern!(r"^[\w+]+://([^/]*@)?|^[\w.-]+@").replace(address.trim(), "");
    let bare = pattern!(r":([0-9]+/)?").replace(&bare, "/");
    let bare = bare
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .trim_end_matches('/');
    Digest::of(bare.to_lowercase()).short()
}

fn first_commit(git: &Git) -> Option<String> {
    git.history(&git.commit("HEAD")?)?.root_commit
}

impl Source {
    pub fn identity(&self, state: &RunState, history: Option<&History>) -> Identity {
        Identity {
            root: state.sot_root.clone(),
            prefix: Some(self.prefix()),
            commit: state.commit_sha.clone(),
            root_commit: history.and_then(|history| history.root_commit.clone()),
            snapshot_hash: state.snapshot_hash.clone(),
            origin: self.git().ok().and_then(Git::origin).map(address_id),
            folder: folder_id(self.root()),
            git_folder: self.git_folder_id(),
            sample: if state.commit_sha.is_none() {
                self.sample()
            } else {
                BTreeMap::new()
            },
        }
    }

    fn git_folder_id(&self) -> Option<String> {
        folder_id(&common_dir(self.git().ok()?.top()))
    }

    fn text_id(&self, file: &str) -> Option<String> {
        Some(Digest::of(&*redact::clean_in(file, &self.file(file).ok()??)).short())
    }

    fn sample(&self) -> BTreeMap<String, String> {
        let Ok(tree) = self.working_tree() else {
            return BTreeMap::new();
        };
        let mut files: Vec<&String> = tree.listing().files().iter().collect();
        files.retain(|file| redact::clean(file) == **file);
        // Sorting by hash spreads the sample over all folders, and keeps it stable as files come
        // and go.
        files.sort_by_cached_key(|file| Digest::of(file.as_str()).short());
        files
            .into_iter()
            .filter_map(|file| Some((file.clone(), self.text_id(file)?)))
            .take(SAMPLE_FILES)
            .collect()
    }

    /// Whether `recorded`, which has the same path as this root, is this source. The path alone
    /// does not prove it, since a CI system puts every project at one path.
    fn is_in_same_place(&self, recorded: &Identity) -> bool {
        let our_origin = self.git().ok().and_then(Git::origin).map(address_id);
        let is_same_origin = recorded
            .origin
            .as_ref()
            .zip(our_origin)
            .map(|(theirs, ours)| *theirs == ours);
        let (Ok(git), Some(commit)) = (self.git(), &recorded.commit) else {
            // Where the file system cannot tell a new folder from the old one, the path is all
            // there is to go by.
            let is_same_folder =
                recorded.folder.is_none() || recorded.folder == folder_id(self.root());
            let unchanged = recorded
                .sample
                .iter()
                .filter(|(file, id)| self.text_id(file).as_ref() == Some(id));
            return is_same_origin.unwrap_or_else(|| {
                is_same_folder || 2 * unchanged.count() > recorded.sample.len()
            });
        };
        if is_same_origin == Some(false) {
            // A different origin is a change of address only in the very same checkout. Elsewhere
            // it is another project, perhaps from the same template.
            return recorded.git_folder.is_some() && recorded.git_folder == self.git_folder_id();
        }
        let has_other_start = || {
            recorded
                .root_commit
                .clone()
                .zip(first_commit(git))
                .is_some_and(|(a, b)| a != b)
        };
        git.commit(commit).is_some() || !has_other_start()
    }

    /// Whether `recorded` is this source, be it in the same place, renamed, or in another clone or
    /// worktree.
    pub fn is(&self, recorded: &Identity) -> bool {
        let recorded_root = Path::new(&recorded.root);
        if recorded_root == self.root() {
            return self.is_in_same_place(recorded);
        }
        if recorded.folder.is_some() && recorded.folder == folder_id(self.root()) {
            return true;
        }
        let has_same_name = recorded_root.file_name() == self.root().file_name();
        let (Ok(git), Some(commit)) = (self.git(), &recorded.commit) else {
            let has_same_files = || {
                recorded.snapshot_hash.is_some()
                    && self.snapshot_hash().ok() == recorded.snapshot_hash
            };
            return (has_same_name || recorded.has_moved()) && has_same_files();
        };

        let has_commit = git.commit(commit).is_some();
        let our_origin = git.origin().map(address_id);
        let is_same_origin =
            |theirs: &Option<String>| Some(theirs.as_ref()? == our_origin.as_ref()?);

        // Two folders of one monorepo are different sources.
        let is_other_folder = match &recorded.prefix {
            Some(prefix) => *prefix != self.prefix(),
            None => !has_same_name && !self.prefix().is_empty(),
        };
        if is_other_folder {
            return false;
        }
        let their_top = recorded.top();
        let their_git = if recorded.has_moved() {
            None
        } else {
            Git::discover(recorded_root).ok()
        };
        if their_git
            .as_ref()
            .is_some_and(|theirs| common_dir(theirs.top()) == common_dir(git.top()))
        {
            return true;
        }
        let their_origin = recorded
            .origin
            .clone()
            .or_else(|| their_git?.origin().map(address_id));
        let id_of = |top: &Path| Some(address_id(&top.to_string_lossy()));
        if our_origin == id_of(&their_top) || their_origin == id_of(git.top()) {
            // One was cloned from the other.
            return has_commit;
        }
        let has_same_name = their_top.file_name() == git.top().file_name();
        match is_same_origin(&their_origin) {
            Some(false) => false,
            // Two projects that were cloned from one template, and still point to it, share neither
            // the commit nor the name.
            Some(true) => has_commit || has_same_name || git.is_shallow() == Some(true),
            None if recorded.has_moved() => {
                has_commit
                    || has_same_name
                        && recorded.root_commit.is_some()
                        && recorded.root_commit == first_commit(git)
            }
            None => has_commit && has_same_name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_address_has_one_id() {
        let id = address_id("https://example.com/acme/shop");
        for address in [
            "https://ci:hush@example.com/Acme/shop.git",
            "git@example.com:acme/shop.git",
            "ssh://git@example.com:2222/acme/shop/",
        ] {
            assert_eq!(address_id(address), id, "{address}");
        }
        assert_ne!(address_id("https://example.com/acme/till"), id);
        assert_eq!(address_id("file:///srv/shop/.git"), address_id("/srv/shop"));
    }
}
