//! Detects whether anything under a root has changed, from file metadata alone.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::git::Git;
use crate::{IgnoreRules, Listing, Source, path};

/// At most this many folders that have no listed file are watched for a new one.
const MAX_IDLE_FOLDERS: usize = 2000;

/// The coarsest step in which a file system records times, and a safe bound for those that keep
/// fractions of a second.
const COARSE_TIME_STEP: Duration = Duration::from_secs(2);
const FINE_TIME_STEP: Duration = Duration::from_millis(20);

/// A time this far in the future comes from a wrong clock, and not from a write that is under way.
const FAR_FUTURE: Duration = Duration::from_secs(3600);

/// A checksum of the metadata of every file that a result depends on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The watched files, and the folders in which a new one may appear.
    paths: Vec<String>,
    commit: Option<String>,
    /// The checksum. It is `None` if a file changed so recently that a further change could get the
    /// same timestamp.
    sum: Option<u64>,
}

fn since_epoch(found: &Metadata) -> Duration {
    found
        .modified()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
        .unwrap_or_default()
}

fn signature(found: &Metadata) -> u64 {
    let mut hasher = DefaultHasher::new();
    (found.len(), since_epoch(found)).hash(&mut hasher);
    // A program can set the modification time back, but not the change time.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (found.ctime(), found.ctime_nsec(), found.ino()).hash(&mut hasher);
    }
    hasher.finish()
}

/// Hashes the names in the root. Its own time cannot be used, since that changes when the first
/// codemap is written.
fn signature_of_names(root: &Path) -> u64 {
    let entries = fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name() != ".codemap");
    let mut hasher = DefaultHasher::new();
    entries
        .map(|entry| {
            (
                entry.file_name(),
                entry.file_type().is_ok_and(|kind| kind.is_symlink()),
            )
        })
        .collect::<BTreeSet<_>>()
        .hash(&mut hasher);
    hasher.finish()
}

impl Stamp {
    /// Returns a number that changes whenever `file` does, or `None` if it does not exist.
    pub fn of_file(file: &Path) -> Option<u64> {
        fs::symlink_metadata(file)
            .ok()
            .map(|metadata| signature(&metadata))
    }

    /// Stamps the files of `listing`, which was started at the time `began` and made with the rules
    /// `ignored`. `others` are further files that the caller depends on.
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
            .flat_map(|file| path::ancestors(file).skip(1))
            .map(str::to_owned)
            .collect();
        // A new file may also appear in a folder that has none yet.
        let mut waiting: Vec<String> = folders.iter().cloned().collect();
        let most = folders.len() + MAX_IDLE_FOLDERS;
        while let Some(dir) = waiting.pop()
            && folders.len() < most
        {
            let inside = fs::read_dir(source.root().join(&dir))
                .into_iter()
                .flatten()
                .flatten()
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let names = inside
                .filter_map(|entry| entry.file_name().into_string().ok())
                .filter(|name| ![".git", ".codemap", "node_modules"].contains(&name.as_str()));
            let unseen: Vec<String> = names
                .map(|name| path::child(&dir, &name))
                .filter(|name| !folders.contains(name) && !ignored.is_ignored(name, true))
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
            let step = if changed.subsec_nanos() == 0 {
                COARSE_TIME_STEP
            } else {
                FINE_TIME_STEP
            };
            changed + step < began || changed > began + FAR_FUTURE
        };
        Self {
            sum: Self::sum(source.root(), &paths, is_settled),
            commit: None,
            paths,
        }
    }

    /// Yields the watched files and folders as absolute paths. Another stamp can take them as its
    /// `others`.
    pub fn watched(&self, source: &Source) -> impl Iterator<Item = PathBuf> {
        self.paths.iter().map(|path| source.root().join(path))
    }

    /// Records the commit at which the tree was listed.
    pub fn at(self, commit: Option<String>) -> Self {
        Self { commit, ..self }
    }

    fn sum(
        root: &Path,
        paths: &[String],
        is_settled: impl Fn(&Metadata) -> bool + Sync,
    ) -> Option<u64> {
        let of_path = |(at, path): (usize, &String)| match fs::metadata(root.join(path)) {
            Ok(found) if path.is_empty() => is_settled(&found).then(|| signature_of_names(root)),
            Ok(found) => is_settled(&found).then(|| signature(&found).rotate_left(at as u32)),
            Err(_) => Some(0),
        };
        paths
            .par_iter()
            .enumerate()
            .map(of_path)
            .try_reduce(|| 0, |a, b| Some(a.wrapping_add(b)))
    }

    /// Whether the tree and its commit are certain to be unchanged.
    pub fn holds(&self, source: &Source) -> bool {
        let (sum, commit) = rayon::join(
            || Self::sum(source.root(), &self.paths, |_| true),
            || source.commit("HEAD").ok(),
        );
        self.sum.is_some() && self.sum == sum && self.commit == commit
    }
}

impl Source {
    /// Lists the files below `dir`, including ignored ones, with their modification times in
    /// seconds since 1970. It stops after about `most` files.
    pub fn times_under(&self, dir: &str, most: usize) -> Vec<(String, u64)> {
        let is_real =
            fs::symlink_metadata(self.root().join(dir)).is_ok_and(|metadata| metadata.is_dir());
        if !is_real {
            return Vec::new();
        }
        let mut waiting = vec![dir.to_owned()];
        let mut all = Vec::new();
        while let Some(dir) = waiting.pop()
            && all.len() < most
        {
            for entry in fs::read_dir(self.root().join(&dir))
                .into_iter()
                .flatten()
                .flatten()
            {
                match (
                    entry
                        .file_name()
                        .to_str()
                        .map(|name| path::child(&dir, name)),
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
            .map(|metadata| since_epoch(&metadata).as_secs())
    }
}
