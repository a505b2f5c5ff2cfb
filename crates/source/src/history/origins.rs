//! Traces many lines back to the commits that wrote them, within a budget of files.
//!
//! One git process supplies the diffs of a file. Each line is then followed back through them by
//! its text and its neighbours, past the commits that only move or reformat it.

use std::path::PathBuf;

use crate::hash::Digest;
use crate::{Commit, Hunk, Source, stored};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::history::trace::{likeness, weighed};
use crate::history::{Log, Part};

/// How many files are traced, by default.
pub const BLAMED_FILES: usize = 50;
/// How many commits of one file are read at a time.
const BATCH: usize = 150;
/// How many commits of one file are read in all.
const MAX_COMMITS: usize = 450;
/// A line that shares less than this of its words with the line that it replaces is new.
const MIN_LIKENESS: f32 = 0.6;
/// How many lines on each side help to tell apart lines with the same text.
const NEIGHBOURS: usize = 3;

/// Traces lines through history.
pub struct Tracer<'s> {
    pub source: &'s Source,
    /// The cache's folder, which must exist.
    pub cache: Option<PathBuf>,
    /// How many files may be traced.
    pub budget: usize,
}

/// The lines of one file that are to be traced.
pub struct Wanted<'w> {
    pub file: &'w str,
    pub text: &'w str,
    pub lines: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Origins<'l> {
    /// For each file and line, the commit that introduced it and then those that changed it, oldest
    /// first.
    pub lines: FxHashMap<(String, u32), Vec<(&'l Commit, Part)>>,
    /// How many files were traced.
    pub traced: usize,
    /// The files that the budget left out.
    pub left: Vec<String>,
    /// The files whose old versions git lacks.
    pub incomplete: Vec<String>,
}

/// A commit that wrote or changed a line.
#[derive(Clone, Serialize, Deserialize)]
struct Touch {
    commit: String,
    introduces: bool,
}

/// The commits that touched each wanted line of a file, newest first.
type Trails = Vec<Vec<Touch>>;

/// The result of tracing one file.
struct TracedFile {
    cache_key: String,
    trails: Trails,
    /// Whether git had every object that was needed.
    is_complete: bool,
}

/// A line in the diff of one commit, as the index of its hunk and its index in that hunk.
type Position = (usize, usize);

/// Strips a line of everything that a formatter may change.
fn normalise(line: &str) -> String {
    line.chars()
        .filter(|c| !c.is_whitespace() && !['"', '\'', ',', ';'].contains(c))
        .collect()
}

/// A line that is being followed back through history.
struct FollowedLine {
    text: String,
    /// The normalised lines around it. This is empty if its own text is unique in the file.
    neighbours: Vec<String>,
    trail: Vec<Touch>,
}

/// Returns the normalised lines around the one numbered `at`. Very short ones, such as a closing
/// brace, are too common to identify anything and are left out.
fn neighbours<'t>(lines: impl Iterator<Item = (usize, &'t str)> + Clone, at: usize) -> Vec<String> {
    let position = lines.clone().take_while(|(number, _)| *number < at).count();
    lines
        .enumerate()
        .filter(|(own, (number, _))| *number != at && own.abs_diff(position) <= NEIGHBOURS)
        .map(|(_, (_, text))| normalise(text))
        .filter(|text| text.len() > 3)
        .collect()
}

/// Yields a hunk's lines as they were before the commit (`-`) or after it (`+`), each with its
/// index in the hunk.
fn side(hunk: &Hunk, mark: char) -> impl Iterator<Item = (usize, &str)> + Clone {
    hunk.iter()
        .enumerate()
        .filter(move |(_, line)| [mark, ' '].contains(&line.mark))
        .map(|(at, line)| (at, line.text.as_str()))
}

/// Indexes the added and removed lines of a commit by their normalised text.
fn changed_lines(hunks: &[Hunk]) -> FxHashMap<String, Vec<Position>> {
    let mut changed: FxHashMap<String, Vec<Position>> = FxHashMap::default();
    for (number, hunk) in hunks.iter().enumerate() {
        for (at, line) in hunk.iter().enumerate() {
            if line.mark != ' ' {
                changed
                    .entry(normalise(&line.text))
                    .or_default()
                    .push((number, at));
            }
        }
    }
    changed
}

impl FollowedLine {
    fn is_done(&self) -> bool {
        self.trail.last().is_some_and(|touch| touch.introduces)
    }

    /// Moves the line back to its state before `commit`, and records the commit if it wrote or
    /// changed the line.
    fn step(&mut self, commit: &str, hunks: &[Hunk], changed: &FxHashMap<String, Vec<Position>>) {
        let Some(places) = changed.get(&normalise(&self.text)) else {
            return;
        };
        let mark_at = |(hunk, at): Position| hunks[hunk][at].mark;
        let marked = |mark: char| {
            places
                .iter()
                .copied()
                .filter(move |place| mark_at(*place) == mark)
        };

        // An added line with the same text is this line only if half of the neighbours agree.
        let shared = |(hunk, at): Position| {
            neighbours(side(&hunks[hunk], '+'), at)
                .iter()
                .filter(|text| self.neighbours.contains(text))
                .count()
        };
        let is_ours = |place: &Position| shared(*place) * 2 >= self.neighbours.len();
        let Some((hunk, _)) = marked('+')
            .filter(is_ours)
            .max_by_key(|place| shared(*place))
        else {
            return;
        };

        // If the commit also removes the same text, it only reformats or moves the line.
        let mut earlier = marked('-').find(|(removed_in, _)| *removed_in == hunk);
        if earlier.is_none() && marked('-').count() >= marked('+').count() {
            earlier = marked('-').next();
        }
        if earlier.is_none() {
            // The line's earlier form is the most similar line that the hunk removes for good.
            let is_gone = |text: &str| {
                changed[&normalise(text)]
                    .iter()
                    .all(|place| mark_at(*place) == '-')
            };
            earlier = hunks[hunk]
                .iter()
                .enumerate()
                .filter(|(_, line)| line.mark == '-' && is_gone(&line.text))
                .map(|(at, line)| (likeness(&self.text, std::slice::from_ref(&line.text)), at))
                .filter(|(score, _)| *score >= MIN_LIKENESS)
                .max_by(|(left, _), (right, _)| left.total_cmp(right))
                .map(|(_, at)| (hunk, at));
            self.trail.push(Touch {
                commit: commit.to_owned(),
                introduces: earlier.is_none(),
            });
        }
        if let Some((hunk, at)) = earlier {
            self.text = hunks[hunk][at].text.clone();
            if !self.neighbours.is_empty() {
                self.neighbours = neighbours(side(&hunks[hunk], '-'), at);
            }
        }
    }
}

impl Tracer<'_> {
    /// Traces the lines of as many files as the budget allows. `wanted` must have the most
    /// important file first.
    pub fn origins<'l>(&self, log: &'l Log, wanted: &[Wanted]) -> Origins<'l> {
        let (within, beyond) = wanted.split_at(self.budget.min(wanted.len()));
        let name = format!(
            "{}.origins",
            Digest::of(self.source.root().as_os_str().as_encoded_bytes())
        );
        let file = self.cache.as_ref().map(|dir| dir.join(name));
        let cached: FxHashMap<String, Trails> =
            file.as_deref().and_then(stored::load).unwrap_or_default();
        let trace = |wanted: &Wanted| {
            let ids: Vec<&str> = log
                .of_file(wanted.file)
                .take(MAX_COMMITS)
                .map(|commit| commit.id.as_str())
                .collect();
            let inputs = (wanted.file, &ids, &wanted.lines);
            let cache_key = Digest::of(format!("{inputs:?}{}", wanted.text)).to_string();
            let (trails, is_complete) = match cached.get(&cache_key) {
                Some(trails) => (trails.clone(), true),
                None => self.follow(log, wanted, &ids),
            };
            TracedFile {
                cache_key,
                trails,
                is_complete,
            }
        };
        let traced: Vec<TracedFile> = within.par_iter().map(trace).collect();
        // An incomplete result is not cached, since a later fetch may supply the objects.
        let complete: FxHashMap<&String, &Trails> = traced
            .iter()
            .filter(|traced| traced.is_complete)
            .map(|traced| (&traced.cache_key, &traced.trails))
            .collect();
        if let Some(file) = file
            && complete.keys().any(|key| !cached.contains_key(*key))
        {
            stored::store(&file, &complete);
        }
        let left = beyond.iter().map(|wanted| wanted.file.to_owned()).collect();
        let mut origins = Origins {
            traced: within.len(),
            left,
            ..Origins::default()
        };
        for (wanted, traced) in within.iter().zip(&traced) {
            if !traced.is_complete {
                origins.incomplete.push(wanted.file.to_owned());
            }
            let commit = |touch: &Touch| {
                let part = if touch.introduces {
                    Part::Introduced
                } else {
                    Part::Changed
                };
                Some(weighed(
                    log.of_file(wanted.file)
                        .find(|commit| commit.id == touch.commit)?,
                    part,
                ))
            };
            for (line, trail) in wanted.lines.iter().zip(&traced.trails) {
                origins.lines.insert(
                    (wanted.file.to_owned(), *line),
                    trail.iter().rev().filter_map(commit).collect(),
                );
            }
        }
        origins
    }

    /// Follows the wanted lines back through the commits `ids`. Also returns whether git had every
    /// object that was needed.
    fn follow(&self, log: &Log, wanted: &Wanted, ids: &[&str]) -> (Trails, bool) {
        let lines: Vec<&str> = wanted.text.lines().collect();
        let normalised: Vec<String> = lines.iter().map(|line| normalise(line)).collect();
        let start = |line: &u32| {
            let at = (*line as usize).saturating_sub(1);
            let is_unique = normalised
                .iter()
                .filter(|other| Some(*other) == normalised.get(at))
                .count()
                == 1;
            let neighbours = if is_unique {
                Vec::new()
            } else {
                neighbours(lines.iter().copied().enumerate(), at)
            };
            FollowedLine {
                text: lines.get(at).copied().unwrap_or_default().to_owned(),
                neighbours,
                trail: Vec::new(),
            }
        };
        let mut followed: Vec<FollowedLine> = wanted.lines.iter().map(start).collect();
        let former = log.former_paths(wanted.file).iter().map(String::as_str);
        let paths: Vec<&str> = [wanted.file].into_iter().chain(former).collect();
        let mut is_complete = true;
        for batch in ids.chunks(BATCH) {
            if !is_complete || followed.iter().all(FollowedLine::is_done) {
                break;
            }
            let patches = self.source.hunks(batch, &paths);
            is_complete = patches.is_ok();
            for (commit, hunks) in patches.unwrap_or_default() {
                let changed = changed_lines(&hunks);
                for line in followed.iter_mut().filter(|line| !line.is_done()) {
                    line.step(&commit, &hunks, &changed);
                }
            }
        }
        (
            followed.into_iter().map(|line| line.trail).collect(),
            is_complete,
        )
    }
}
