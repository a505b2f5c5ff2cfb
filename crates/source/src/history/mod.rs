//! One pass over the log: each file's commits and former paths, and the files that change together.
//!
//! The window counts commits and never seconds, so one commit always has the same history.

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

/// A commit that changes more files is a bulk edit, and ties none of them to another.
const MAX_FILES_TOGETHER: usize = 15;

/// A shorter history is mostly the import of the code.
const MIN_COMMITS: usize = 20;

#[derive(Debug, Default)]
struct Life {
    /// Positions in the log, the newest first.
    commits: Vec<u32>,
    /// The newest first.
    former: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Log {
    /// The newest first.
    commits: Vec<Commit>,
    /// By the last path of each file.
    lives: FxHashMap<String, Life>,
    /// For a path that a file left: the commit, and where that file is now unless it was deleted.
    left: FxHashMap<String, (u32, Option<String>)>,
    /// Why no commits could be read, or not the first ones.
    lack: Option<String>,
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
    /// The newest first.
    pub together: Vec<&'l Commit>,
    /// How many commits change each, bulk edits aside.
    pub each: [usize; 2],
}

impl Log {
    /// Reads the last `most` commits behind `commit`. `cache` is a folder that exists.
    pub fn read(
        source: &Source,
        commit: &str,
        most: usize,
        cache: Option<&Path>,
    ) -> Result<Self, Error> {
        read::window(source, commit, most, (most, Detail::Whole), cache).map(Self::of)
    }

    /// The same for a reader of times alone. Its commits have no messages, and it follows only
    /// exact renames.
    pub fn read_bare(
        source: &Source,
        commit: &str,
        most: usize,
        cache: Option<&Path>,
    ) -> Result<Self, Error> {
        read::window(source, commit, most, (0, Detail::Bare), cache).map(Self::of)
    }

    /// The same for a reader of reasons. Beyond the last [`WINDOW`] commits, it follows only exact
    /// renames.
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
        let is_cut = log.commits.len() == most && log.commits.last().is_none_or(|it| !it.is_root);
        Ok(Self {
            lack: source
                .is_shallow()
                .then(|| "the clone is shallow".to_owned()),
            is_cut,
            ..log
        })
    }

    /// The same log, in which each file of `renames` has moved from its old path to its new one
    /// after the last commit.
    pub fn with_renames(mut self, renames: Vec<(String, String)>) -> Self {
        for (old, new) in &renames {
            let mut life = self.lives.remove(old).unwrap_or_default();
            life.former.insert(0, old.clone());
            self.lives.insert(new.clone(), life);
        }
        self.uncommitted = renames;
        self
    }

    /// No commits, for `reason`.
    pub fn lacking(reason: &str) -> Self {
        Self {
            lack: Some(reason.to_owned()),
            ..Self::default()
        }
    }

    /// The log of the last [`WINDOW`] commits, if this one has more.
    pub fn recent(&self) -> Option<Self> {
        (self.commits.len() > WINDOW).then(|| {
            Self::of(self.commits[..WINDOW].to_vec()).with_renames(self.uncommitted.clone())
        })
    }

    /// Why the history is no evidence of any reason, if it is none.
    pub fn absence(&self) -> Option<String> {
        let short = || format!("it has only {}", count(self.commits.len(), "commit"));
        self.lack
            .clone()
            .or_else(|| (self.commits.len() < MIN_COMMITS && !self.is_cut).then(short))
    }

    /// Whether the history goes back further than [`Self::read_deep`] read it.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// `commits` has the newest first.
    pub fn of(commits: Vec<Commit>) -> Self {
        let mut log = Self::default();
        // What a path of the commit at hand is called in the end. Nothing, if that file is deleted
        // later.
        let mut later: FxHashMap<&str, Option<&str>> = FxHashMap::default();
        let mut lives: FxHashMap<&str, Life> = FxHashMap::default();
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
                if let Some(now) = now.filter(|_| change.kind != ChangeKind::Deleted) {
                    let life = lives.entry(now).or_default();
                    life.commits.push(at);
                    if let ChangeKind::Renamed(old) = &change.kind {
                        life.former.push(old.clone());
                    }
                }
            }
            for (old, now) in moves {
                later.insert(old, now);
                log.left
                    .entry(old.to_owned())
                    .or_insert((at, now.map(str::to_owned)));
            }
        }
        log.lives = lives
            .into_iter()
            .map(|(file, life)| (file.to_owned(), life))
            .collect();
        Self { commits, ..log }
    }

    /// The newest first.
    pub fn commits(&self) -> &[Commit] {
        &self.commits
    }

    /// The commits that change `file`, under this path or a former one, the newest first.
    pub fn of_file(&self, file: &str) -> impl Iterator<Item = &Commit> + Clone + use<'_> {
        let positions = self.lives.get(file).map_or(&[][..], |life| &life.commits);
        positions.iter().map(|at| &self.commits[*at as usize])
    }

    /// The commits that change any of `files`, the newest first.
    pub fn of_files<'f>(&self, files: impl IntoIterator<Item = &'f str>) -> Vec<&Commit> {
        let lives = files.into_iter().filter_map(|file| self.lives.get(file));
        let mut positions: Vec<u32> = lives
            .flat_map(|life| life.commits.iter().copied())
            .collect();
        positions.sort_unstable();
        positions.dedup();
        positions
            .into_iter()
            .map(|at| &self.commits[at as usize])
            .collect()
    }

    /// The newest first.
    pub fn former_paths(&self, file: &str) -> &[String] {
        self.lives.get(file).map_or(&[], |life| &life.former)
    }

    /// Where the file that was once at `path` is now, if it has been renamed.
    pub fn renamed<'l>(&'l self, path: &'l str) -> Option<&'l str> {
        let committed = self.departure(path).and_then(|(_, now)| now);
        let last = committed.unwrap_or(path);
        let uncommitted = self
            .uncommitted
            .iter()
            .find(|(old, _)| old == last || old == path);
        uncommitted.map(|(_, new)| new.as_str()).or(committed)
    }

    /// The commit that took a file away from `path`, and where that file is now unless it was
    /// deleted.
    pub fn departure(&self, path: &str) -> Option<(&Commit, Option<&str>)> {
        self.left
            .get(path)
            .map(|(at, now)| (&self.commits[*at as usize], now.as_deref()))
    }

    /// The pairs of `wanted` files that at least `least` commits of people change together, in the
    /// order of paths.
    pub fn pairs(&self, least: usize, wanted: impl Fn(&str) -> bool) -> Vec<Pair<'_>> {
        let counts = |at: &&u32| {
            let commit = &self.commits[**at as usize];
            commit.changes.len() <= MAX_FILES_TOGETHER && !commit.is_by_bot && !commit.is_root
        };
        let lives = self
            .lives
            .iter()
            .filter(|(file, life)| life.commits.len() >= least && wanted(file));
        let mut files: Vec<(&str, Vec<u32>)> = lives
            .map(|(file, life)| {
                (
                    file.as_str(),
                    life.commits.iter().filter(counts).copied().collect(),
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
