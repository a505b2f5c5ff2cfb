//! The commits behind many lines at once, within a budget of files.
//!
//! One git process gives the diffs of a file. Each line is then followed back through them by its
//! text and its neighbours, past the commits that only move or reformat it.

use std::path::PathBuf;

use crate::hash::Digest;
use crate::{Commit, Hunk, Source, stored};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::history::trace::{likeness, weighed};
use crate::history::{Log, Part};

/// How many files are traced, by default.
pub const BLAMED_FILES: usize = 50;
/// How many commits of one file are read at a time, and at most.
const BATCH: usize = 150;
const MAX_COMMITS: usize = 450;
/// A line that shares less of its words with the one that it replaces is a new line.
const MIN_LIKENESS: f32 = 0.6;
const NEIGHBOURS: usize = 3;

pub struct Tracer<'s> {
    pub source: &'s Source,
    /// A folder that exists.
    pub cache: Option<PathBuf>,
    /// How many files may be traced.
    pub budget: usize,
}

/// Some lines of a file.
pub struct Wanted<'w> {
    pub file: &'w str,
    pub text: &'w str,
    pub lines: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Origins<'l> {
    /// By file and line: the commit that introduced it, and then those that changed it, the oldest
    /// first.
    pub lines: FxHashMap<(String, u32), Vec<(&'l Commit, Part)>>,
    pub traced: usize,
    /// The files that the budget left out.
    pub left: Vec<String>,
    /// The files for whose old versions git lacks the objects.
    pub incomplete: Vec<String>,
}

/// The commits of each line, the newest first, each with whether it introduced the line.
type Trails = Vec<Vec<(String, bool)>>;

/// A line without what a formatter changes.
fn bare(line: &str) -> String {
    line.chars()
        .filter(|c| !c.is_whitespace() && !['"', '\'', ',', ';'].contains(c))
        .collect()
}

/// A line on its way back through history.
struct Followed {
    text: String,
    /// Empty if no other line of the file has its text.
    neighbours: Vec<String>,
    trail: Vec<(String, bool)>,
}

fn neighbours<'t>(lines: impl Iterator<Item = (usize, &'t str)> + Clone, at: usize) -> Vec<String> {
    let position = lines.clone().take_while(|it| it.0 < at).count();
    let near = lines
        .enumerate()
        .filter(|(own, it)| it.0 != at && own.abs_diff(position) <= NEIGHBOURS);
    near.map(|(_, it)| bare(it.1))
        .filter(|it| it.len() > 3)
        .collect()
}

/// The lines of a hunk before or after it, each with its position in the hunk.
fn side(hunk: &Hunk, mark: char) -> impl Iterator<Item = (usize, &str)> + Clone {
    hunk.iter()
        .enumerate()
        .filter(move |(_, it)| [mark, ' '].contains(&it.0))
        .map(|(at, it)| (at, it.1.as_str()))
}

impl Followed {
    fn is_done(&self) -> bool {
        self.trail.last().is_some_and(|it| it.1)
    }

    /// Steps behind one commit. `changed` has its added and removed lines by their bare text, as
    /// hunk and position.
    fn step(
        &mut self,
        commit: &str,
        hunks: &[Hunk],
        changed: &FxHashMap<String, Vec<(usize, usize)>>,
    ) {
        let Some(places) = changed.get(&bare(&self.text)) else {
            return;
        };
        let with = |mark: char| {
            places
                .iter()
                .copied()
                .filter(move |(hunk, at)| hunks[*hunk][*at].0 == mark)
        };
        let shared = |(hunk, at): (usize, usize)| {
            neighbours(side(&hunks[hunk], '+'), at)
                .iter()
                .filter(|it| self.neighbours.contains(it))
                .count()
        };
        let is_ours = |place: &(usize, usize)| shared(*place) * 2 >= self.neighbours.len();
        let Some((hunk, _)) = with('+').filter(is_ours).max_by_key(|it| shared(*it)) else {
            return;
        };
        let is_moved = with('-').count() >= with('+').count();
        let same = with('-')
            .find(|it| it.0 == hunk)
            .or(with('-').next().filter(|_| is_moved));
        let removed = hunks[hunk].iter().enumerate().filter(|(_, it)| it.0 == '-');
        let alike = removed
            .filter(|(_, it)| {
                changed[&bare(&it.1)]
                    .iter()
                    .all(|(hunk, at)| hunks[*hunk][*at].0 == '-')
            })
            .map(|(at, it)| (likeness(&self.text, std::slice::from_ref(&it.1)), at));
        let alike = alike
            .filter(|it| it.0 >= MIN_LIKENESS)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|it| (hunk, it.1));
        self.trail
            .extend(same.is_none().then(|| (commit.to_owned(), alike.is_none())));
        if let Some((hunk, at)) = same.or(alike) {
            self.text = hunks[hunk][at].1.clone();
            if !self.neighbours.is_empty() {
                self.neighbours = neighbours(side(&hunks[hunk], '-'), at);
            }
        }
    }
}

impl Tracer<'_> {
    /// `wanted` has the file that matters most first.
    pub fn origins<'l>(&self, log: &'l Log, wanted: &[Wanted]) -> Origins<'l> {
        let (within, beyond) = wanted.split_at(self.budget.min(wanted.len()));
        let name = format!(
            "{}.origins",
            Digest::of(self.source.root().as_os_str().as_encoded_bytes())
        );
        let file = self.cache.as_ref().map(|dir| dir.join(name));
        let cached: FxHashMap<String, Trails> =
            file.as_deref().and_then(stored::load).unwrap_or_default();
        let trace = |it: &Wanted| {
            let ids: Vec<&str> = log
                .of_file(it.file)
                .take(MAX_COMMITS)
                .map(|commit| commit.id.as_str())
                .collect();
            let key =
                Digest::of(format!("{:?}{}", (it.file, &ids, &it.lines), it.text)).to_string();
            let found = cached.get(&key).map_or_else(
                || self.follow(log, it, &ids),
                |trails| (trails.clone(), true),
            );
            (key, found)
        };
        let found: Vec<(String, (Trails, bool))> = within.par_iter().map(trace).collect();
        let whole: FxHashMap<&String, &Trails> = found
            .iter()
            .filter(|it| it.1.1)
            .map(|it| (&it.0, &it.1.0))
            .collect();
        if let Some(file) = file.filter(|_| whole.keys().any(|key| !cached.contains_key(*key))) {
            stored::store(&file, &whole);
        }
        let left = beyond.iter().map(|it| it.file.to_owned()).collect();
        let mut origins = Origins {
            traced: within.len(),
            left,
            ..Origins::default()
        };
        for (it, (_, (trails, is_whole))) in within.iter().zip(&found) {
            origins
                .incomplete
                .extend((!is_whole).then(|| it.file.to_owned()));
            let commit = |(id, is_first): &(String, bool)| {
                let part = if *is_first {
                    Part::Introduced
                } else {
                    Part::Changed
                };
                Some(weighed(
                    log.of_file(it.file).find(|commit| commit.id == *id)?,
                    part,
                ))
            };
            for (line, trail) in it.lines.iter().zip(trails) {
                origins.lines.insert(
                    (it.file.to_owned(), *line),
                    trail.iter().rev().filter_map(commit).collect(),
                );
            }
        }
        origins
    }

    /// Also gives whether git had every object that it needed.
    fn follow(&self, log: &Log, wanted: &Wanted, ids: &[&str]) -> (Trails, bool) {
        let lines: Vec<&str> = wanted.text.lines().collect();
        let bared: Vec<String> = lines.iter().map(|it| bare(it)).collect();
        let start = |line: &u32| {
            let at = (*line as usize).saturating_sub(1);
            let is_unique = bared.iter().filter(|it| Some(*it) == bared.get(at)).count() == 1;
            let neighbours = if is_unique {
                Vec::new()
            } else {
                neighbours(lines.iter().copied().enumerate(), at)
            };
            Followed {
                text: lines.get(at).copied().unwrap_or_default().to_owned(),
                neighbours,
                trail: Vec::new(),
            }
        };
        let mut all: Vec<Followed> = wanted.lines.iter().map(start).collect();
        let former = log.former_paths(wanted.file).iter().map(String::as_str);
        let (paths, mut is_whole): (Vec<&str>, _) =
            ([wanted.file].into_iter().chain(former).collect(), true);
        for batch in ids.chunks(BATCH) {
            if !is_whole || all.iter().all(Followed::is_done) {
                break;
            }
            let patches = self.source.hunks(batch, &paths);
            is_whole = patches.is_ok();
            for (commit, hunks) in patches.unwrap_or_default() {
                let mut changed: FxHashMap<String, Vec<(usize, usize)>> = FxHashMap::default();
                for (number, hunk) in hunks.iter().enumerate() {
                    let lines = hunk.iter().enumerate().filter(|(_, it)| it.0 != ' ');
                    for (at, it) in lines {
                        changed.entry(bare(&it.1)).or_default().push((number, at));
                    }
                }
                for it in all.iter_mut().filter(|it| !it.is_done()) {
                    it.step(&commit, &hunks, &changed);
                }
            }
        }
        (all.into_iter().map(|it| it.trail).collect(), is_whole)
    }
}
