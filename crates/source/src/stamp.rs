//! Tells whether anything under a root has changed, from what the file system says of its files and
//! without reading them.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::git::Git;
use crate::{IgnoreRules, Listing, Source, path};

/// So many folders that hold no listed file are watched for one.
const MAX_IDLE_FOLDERS: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// Files, and the folders in which a new one may appear.
    paths: Vec<String>,
    commit: Option<String>,
    /// It has none if a file changed so lately that a further change could get the same time.
    sum: Option<u64>,
}

fn since_epoch(found: &Metadata) -> Duration {
    found
        .modified()
        .ok()
        .and_then(|it| it.duration_since(UNIX_EPOCH).ok())
        .unwrap_or_default()
}

fn sign(found: &Metadata) -> u64 {
    let mut hasher = DefaultHasher::new();
    (found.len(), since_epoch(found)).hash(&mut hasher);
    // A program can set the time of a write back, but not this one.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (found.ctime(), found.ctime_nsec(), found.ino()).hash(&mut hasher);
    }
    hasher.finish()
}

/// The root goes by the names in it, since its own time changes when the first codemap is written.
fn sign_names(root: &Path) -> u64 {
    let entries = fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|it| it.file_name() != ".codemap");
    let mut hasher = DefaultHasher::new();
    entries
        .map(|it| {
            (
                it.file_name(),
                it.file_type().is_ok_and(|it| it.is_symlink()),
            )
        })
        .collect::<BTreeSet<_>>()
        .hash(&mut hasher);
    hasher.finish()
}

impl Stamp {
    /// A number that changes when `file` does, if it exists.
    pub fn of_file(file: &Path) -> Option<u64> {
        fs::symlink_metadata(file).ok().map(|it| sign(&it))
    }

    /// `began` is when the listing was started. `ignored` are its rules, and `others` further files
    /// that the caller rests on.
    pub fn of(
        source: &Source,
        listing: &Listing,
        ignored: &IgnoreRules,
        others: &[PathBuf],
        began: SystemTime,
    ) -> Self {
        let mut folders: BTreeSet<String> = listing
            .files()
            .iter()
            .flat_map(|it| path::ancestors(it).skip(1))
            .map(str::to_owned)
            .collect();
        let (mut waiting, most): (Vec<String>, _) = (
            folders.iter().cloned().collect(),
            folders.len() + MAX_IDLE_FOLDERS,
        );
        while let Some(dir) = waiting.pop().filter(|_| folders.len() < most) {
            let inside = fs::read_dir(source.root().join(&dir))
                .into_iter()
                .flatten()
                .flatten()
                .filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
            let names = inside
                .filter_map(|it| it.file_name().into_string().ok())
                .filter(|it| ![".git", ".codemap", "node_modules"].contains(&it.as_str()));
            let unseen: Vec<String> = names
                .map(|it| path::child(&dir, &it))
                .filter(|it| !folders.contains(it) && !ignored.is_ignored(it, true))
                .collect();
            folders.extend(unseen.iter().cloned());
            waiting.extend(unseen);
        }
        // A `.gitignore` that ignores itself is not listed, and still counts.
        let ignore_files: Vec<String> = folders
            .iter()
            .map(|dir| path::child(dir, ".gitignore"))
            .filter(|file| !listing.has_file(file) && source.root().join(file).exists())
            .collect();
        let steering = source
            .listing_git()
            .map(Git::steering_files)
            .unwrap_or_default();
        let others = steering
            .iter()
            .chain(others)
            .map(|file| file.to_string_lossy().into_owned());
        let paths: Vec<String> = listing
            .files()
            .iter()
            .cloned()
            .chain(folders)
            .chain(ignore_files)
            .chain(others)
            .collect();
        let began = began.duration_since(UNIX_EPOCH).unwrap_or_default();
        let is_settled = |found: &Metadata| {
            let changed = since_epoch(found);
            // A file system that keeps no fractions may keep only every other second.
            let grain = Duration::from_millis(if changed.subsec_nanos() == 0 {
                2000
            } else {
                20
            });
            changed + grain < began || changed > began + Duration::from_secs(3600)
        };
        Self {
            sum: Self::sum(source.root(), &paths, is_settled),
            commit: None,
            paths,
        }
    }

    /// The files and folders that it watches, as absolute paths. Another stamp can take them as its
    /// `others`.
    pub fn watched(&self, source: &Source) -> impl Iterator<Item = PathBuf> {
        self.paths.iter().map(|path| source.root().join(path))
    }

    /// The same, for a tree that was listed at `commit`.
    pub fn at(self, commit: Option<String>) -> Self {
        Self { commit, ..self }
    }

    fn sum(
        root: &Path,
        paths: &[String],
        is_settled: impl Fn(&Metadata) -> bool + Sync,
    ) -> Option<u64> {
        let of_path = |(at, path): (usize, &String)| match fs::metadata(root.join(path)) {
            Ok(found) if path.is_empty() => is_settled(&found).then(|| sign_names(root)),
            Ok(found) => is_settled(&found).then(|| sign(&found).rotate_left(at as u32)),
            Err(_) => Some(0),
        };
        paths
            .par_iter()
            .enumerate()
            .map(of_path)
            .try_reduce(|| 0, |a, b| Some(a.wrapping_add(b)))
    }

    /// Whether the tree and its commit are sure to be as they were.
    pub fn holds(&self, source: &Source) -> bool {
        let (sum, commit) = rayon::join(
            || Self::sum(source.root(), &self.paths, |_| true),
            || source.commit("HEAD").ok(),
        );
        self.sum.is_some() && self.sum == sum && self.commit == commit
    }
}

impl Source {
    /// When each file below `dir` was last written, in seconds since 1970, ignored files too. It
    /// gives up after `most`.
    pub fn times_under(&self, dir: &str, most: usize) -> Vec<(String, u64)> {
        let is_real = fs::symlink_metadata(self.root().join(dir)).is_ok_and(|it| it.is_dir());
        let mut waiting = Vec::from_iter(is_real.then(|| dir.to_owned()));
        let mut all = Vec::new();
        while let Some(dir) = waiting.pop().filter(|_| all.len() < most) {
            for entry in fs::read_dir(self.root().join(&dir))
                .into_iter()
                .flatten()
                .flatten()
            {
                match (
                    entry.file_name().to_str().map(|it| path::child(&dir, it)),
                    entry.metadata(),
                ) {
                    (Some(name), Ok(found)) if found.is_dir() => waiting.push(name),
                    (Some(name), Ok(found)) if found.is_file() => {
                        all.push((name, since_epoch(&found).as_secs()))
                    }
                    _ => {}
                }
            }
        }
        all.sort_unstable();
        all
    }

    /// When `file` was last written, in seconds since 1970.
    pub fn time_of(&self, file: &str) -> Option<u64> {
        fs::symlink_metadata(self.root().join(file))
            .ok()
            .map(|it| since_epoch(&it).as_secs())
    }
}
