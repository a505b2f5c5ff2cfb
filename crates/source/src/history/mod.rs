//! Indexes the log in one pass: each file's commits and former paths, and the files that change
//! together.
//!
//! The window is a number of commits and never a span of time, so a commit's history does not
//! depend on when it is read.

mod kinds;
mod origins;
mod read;
#[cfg(test)]
mod tests;
mod trace;

use std::path::Path;
use std::sync::OnceLock;

use crate::prose::count;
use crate::{ChangeKind, Commit, Detail, Error, Source};
use rustc_hash::FxHashMap;

pub use kinds::{Hotspot, is_evidence, is_fix, is_race_fix, is_revert, message};
pub use origins::{BLAMED_FILES, Origins, Tracer, Wanted};
pub use read::{DEPTH, WINDOW};
pub use trace::Part;

/// A commit that changes more files than this is a bulk edit, which does not show that they belong
/// together.
const MAX_FILES_TOGETHER: usize = 15;

/// A history with fewer commits than this is mostly the initial import of the code.
const MIN_COMMITS: usize = 20;

#[derive(Debug, Default)]
struct FileHistory {
    /// The positions in the log of the file's commits, newest first.
    commits: Vec<u32>,
    /// The file's earlier paths, newest first.
    former: Vec<String>,
}

/// A window of commits, indexed by file.
#[derive(Debug, Default)]
pub struct Log {
    /// The commits, newest first.
    commits: Vec<Commit>,
    /// The history of each file, by its latest path.
    file_histories: FxHashMap<String, FileHistory>,
    /// For each path that a file has left, the position of that commit and the file's present path.
    /// The path is `None` if the file was deleted.
    departures: FxHashMap<String, (u32, Option<String>)>,
    /// Why some or all of the commits could not be read.
    absence_reason: Option<String>,
    is_cut: bool,
    /// The old and the new path of each file that was renamed after the last commit.
    uncommitted: Vec<(String, String)>,
    /// For each commit, whether it is a fix.
    are_fixes: OnceLock<Vec<bool>>,
}

/// Two files that commits change together.
#[derive(Debug, PartialEq)]
pub struct Pair<'l> {
    pub files: [&'l str; 2],
    /// The commits that change both, newest first.
    pub together: Vec<&'l Commit>,
    /// How many commits change each file, leaving out bulk edits.
    pub each: [usize; 2],
}

impl Log {
    /// Reads the last `most` commits behind `commit`. `cache` must be a folder that exists.
    pub fn read(
        source: &Source,
        commit: &str,
        most: usize,
        cache: Option<&Path>,
    ) -> Result<Self, Error> {
        read::window(source, commit, most, (most, Detail::Whole), cache).map(Self::of)
    }

    /// Like [`Self::read`], for a caller that needs only times. The commits have no messages, and
    /// only exact renames are followed.
    pub fn read_bare(
        source: &Source,
        commit: &str,
        most: usize,
        cache: Option<&Path>,
    ) -> Result<Self, Error> {
        read::window(source, commit, most, (0, Detail::Bare), cache).map(Self::of)
    }

    /// Like [`Self::read`], for a caller that looks far back for reasons. Beyond the last
    /// [`WINDOW`] commits, only exact renames are followed.
    pub fn read_deep(
        source: &Source,
        commit: &str,
        most: usize,
        cache: Option<&Path>,
    ) -> Result<Self, Error> {
        let log = Self::of(read::window(
            source,
            commit,
            most,
            (WINDOW, Detail::Rough),
            cache,
        )?);
        let is_cut =
            log.commits.len() == most && log.commits.last().is_none_or(|commit| !commit.is_root);
        Ok(Self {
            absence_reason: source
                .is_shallow()
                .then(|| "the clone is shallow".to_owned()),
            is_cut,
            ..log
        })
    }

    /// Adds the renames that have happened since the last commit, each as an old and a new path.
    pub fn with_renames(mut self, renames: Vec<(String, String)>) -> Self {
        for (old, new) in &renames {
            let mut history = self.file_histories.remove(old).unwrap_or_default();
            history.former.insert(0, old.clone());
            self.file_histories.insert(new.clone(), history);
        }
        self.uncommitted = renames;
        self
    }

    /// Creates an empty log, with the reason why there is no history.
    pub fn lacking(reason: &str) -> Self {
        Self {
            absence_reason: Some(reason.to_owned()),
            ..Self::default()
        }
    }

    /// Returns the log of the last [`WINDOW`] commits, or `None` if this log is no longer than
    /// that.
    pub fn recent(&self) -> Option<Self> {
        (self.commits.len() > WINDOW).then(|| {
            Self::of(self.commits[..WINDOW].to_vec()).with_renames(self.uncommitted.clone())
        })
    }

    /// Says why the history cannot serve as evidence, or returns `None` if it can.
    pub fn absence(&self) -> Option<String> {
        let short = || format!("it has only {}", count(self.commits.len(), "commit"));
        self.absence_reason
            .clone()
            .or_else(|| (self.commits.len() < MIN_COMMITS && !self.is_cut).then(short))
    }

    /// Whether the history goes back further than [`Self::read_deep`] read it.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Indexes `commits`, which must have the newest first.
    pub fn of(commits: Vec<Commit>) -> Self {
        let mut log = Self::default();
        // This maps a path as of the current commit to the file's latest path, or to `None` if the
        // file is deleted later.
        let mut later: FxHashMap<&str, Option<&str>> = FxHashMap::default();
        let mut file_histories: FxHashMap<&str, FileHistory> = FxHashMap::default();
        for (at, commit) in (0..).zip(&commits) {
            let mut moves = Vec::new();
            for change in &commit.changes {
                let now = later
                    .get(change.path.as_str())
                    .copied()
                    .unwrap_or(Some(&change.path));
                match &change.kind {
                    ChangeKind::Deleted => moves.push((change.path.as_str(), None)),
                    ChangeKind::Renamed(old) => moves.push((old, now)),
                    _ => {}
                }
                if let Some(now) = now
                    && change.kind != ChangeKind::Deleted
                {
                    let history = file_histories.entry(now).or_default();
                    history.commits.push(at);
                    if let ChangeKind::Renamed(old) = &change.kind {
                        history.former.push(old.clone());
                    }
                }
            }
            for (old, now) in moves {
                later.insert(old, now);
                log.departures
                    .entry(old.to_owned())
                    .or_insert((at, now.map(str::to_owned)));
            }
        }
        log.file_histories = file_histories
            .into_iter()
            .map(|(file, history)| (file.to_owned(), history))
            .collect();
        Self { commits, ..log }
    }

    /// Returns the commits, newest first.
    pub fn commits(&self) -> &[Commit] {
        &self.commits
    }

    /// Yields the commits that change `file`, under this path or a former one, newest first.
    pub fn of_file(&self, file: &str) -> impl Iterator<Item = &Commit> + Clone + use<'_> {
        let positions = self
            .file_histories
            .get(file)
            .map_or(&[][..], |history| &history.commits);
        positions.iter().map(|at| &self.commits[*at as usize])
    }

    /// Returns the commits that change any of `files`, newest first.
    pub fn of_files<'f>(&self, files: impl IntoIterator<Item = &'f str>) -> Vec<&Commit> {
        let file_histories = files
            .into_iter()
            .filter_map(|file| self.file_histories.get(file));
        let mut positions: Vec<u32> = file_histories
            .flat_map(|history| history.commits.iter().copied())
            .collect();
        positions.sort_unstable();
        positions.dedup();
        positions
            .into_iter()
            .map(|at| &self.commits[at as usize])
            .collect()
    }

    /// Returns the earlier paths of `file`, newest first.
    pub fn former_paths(&self, file: &str) -> &[String] {
        self.file_histories
            .get(file)
            .map_or(&[], |history| &history.former)
    }

    /// Returns the present path of the file that was once at `path`, if it has been renamed.
    pub fn renamed<'l>(&'l self, path: &'l str) -> Option<&'l str> {
        let committed = self.departure(path).and_then(|(_, now)| now);
        let last = committed.unwrap_or(path);
        let uncommitted = self
            .uncommitted
            .iter()
            .find(|(old, _)| old == last || old == path);
        uncommitted.map(|(_, new)| new.as_str()).or(committed)
    }

    /// Returns the commit that took a file away from `path`, and the file's present path unless it
    /// was deleted.
    pub fn departure(&self, path: &str) -> Option<(&Commit, Option<&str>)> {
        self.departures
            .get(path)
            .map(|(at, now)| (&self.commits[*at as usize], now.as_deref()))
    }

    /// Finds the pairs of `wanted` files that people have changed together in at least `least`
    /// commits. They are sorted by path.
    pub fn pairs(&self, least: usize, wanted: impl Fn(&str) -> bool) -> Vec<Pair<'_>> {
        let counts = |at: &&u32| {
            let commit = &self.commits[**at as usize];
            commit.changes.len() <= MAX_FILES_TOGETHER && !commit.is_by_bot && !commit.is_root
        };
        let file_histories = self
            .file_histories
            .iter()
            .filter(|(file, history)| history.commits.len() >= least && wanted(file));
        let mut files: Vec<(&str, Vec<u32>)> = file_histories
            .map(|(file, history)| {
                (
                    file.as_str(),
                    history.commits.iter().filter(counts).copied().collect(),
                )
            })
            .collect();
        files.sort_unstable();
        let mut by_commit = vec![Vec::new(); self.commits.len()];
        let mut shared: FxHashMap<(usize, usize), Vec<&Commit>> = FxHashMap::default();
        for (second, (_, commits)) in files.iter().enumerate() {
            for at in commits.iter().map(|at| *at as usize) {
                for first in by_commit[at].iter() {
                    shared
                        .entry((*first, second))
                        .or_default()
                        .push(&self.commits[at]);
                }
                by_commit[at].push(second);
            }
        }
        let often = shared
            .into_iter()
            .filter(|(_, together)| together.len() >= least);
        let mut pairs: Vec<Pair> = often
            .map(|((a, b), together)| Pair {
                files: [a, b].map(|at| files[at].0),
                each: [a, b].map(|at| files[at].1.len()),
                together,
            })
            .collect();
        pairs.sort_unstable_by_key(|pair| pair.files);
        pairs
    }
}
