//! Finds the commits that explain one line.
//!
//! Blame alone names whoever last moved or reformatted the line. So history is also searched for
//! the line's rarest words, under the file's present and former paths, and commits are judged by
//! the shape of their diffs.

use std::collections::BTreeSet;

use crate::{ChangeKind, Commit, Error, Patch, Source};

use crate::history::Log;
use crate::history::kinds::MAX_FILES;

/// A line that shares less than this of its words with another is not an earlier form of it.
const MIN_LIKENESS: f32 = 0.45;

/// The part that a commit played in the history of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// It introduced the line, or an earlier form of it.
    Introduced,
    Changed,
    /// It changed too many files to say anything about this line.
    Bulk,
}

fn words(line: &str) -> BTreeSet<&str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect()
}

/// Returns the greatest share of words that any of `lines` has in common with `line`.
pub(crate) fn likeness(line: &str, lines: &[String]) -> f32 {
    let own = words(line);
    let with = |other: &String| {
        (own.intersection(&words(other)).count() * 2) as f32
            / (own.len() + words(other).len()).max(1) as f32
    };
    lines.iter().map(with).fold(0.0, f32::max)
}

/// Pairs a commit with its part, which becomes [`Part::Bulk`] if the commit is an import or a
/// sweep.
pub(crate) fn weighed(commit: &Commit, part: Part) -> (&Commit, Part) {
    let is_bulk = commit.is_root || commit.changes.len() > MAX_FILES;
    (commit, if is_bulk { Part::Bulk } else { part })
}

impl Log {
    /// Finds the commit that added `file`.
    pub fn first_of(&self, file: &str) -> Option<(&Commit, Part)> {
        self.of_file(file)
            .last()
            .map(|commit| weighed(commit, Part::Introduced))
    }

    /// Lists `file` and every path from which a file was renamed to it, directly or in steps.
    /// Unlike a file's own history, this includes other files that were at those paths earlier.
    fn paths_into<'l>(&'l self, file: &'l str) -> Vec<&'l str> {
        let mut paths = vec![file];
        for change in self.commits().iter().flat_map(|commit| &commit.changes) {
            if let ChangeKind::Renamed(old) = &change.kind
                && paths.contains(&&*change.path)
                && !paths.contains(&&**old)
            {
                paths.push(old);
            }
        }
        paths
    }

    /// Finds the commits behind `head` that explain line `number` of `file`, with the best first.
    /// `text` is the file as of `head`.
    pub fn trace(
        &self,
        source: &Source,
        head: &str,
        file: &str,
        text: &str,
        number: u32,
    ) -> Result<Vec<(&Commit, Part)>, Error> {
        let line = text
            .lines()
            .nth(number.saturating_sub(1) as usize)
            .unwrap_or_default()
            .trim();
        let paths = self.paths_into(file);
        let commit = |id: &str| self.commits().iter().find(|commit| commit.id == id);
        let listed = source
            .file(".git-blame-ignore-revs")
            .ok()
            .flatten()
            .unwrap_or_default();
        let ignored: Vec<&str> = listed
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .filter(|id| commit(id).is_some())
            .collect();
        let mut rare: Vec<&str> = words(line)
            .into_iter()
            .filter(|word| word.len() > 2)
            .collect();
        rare.sort_by_cached_key(|word| {
            (
                text.matches(word).count().div_ceil(2),
                std::cmp::Reverse(word.len()),
            )
        });
        let mut found: Vec<(String, Part)> = Vec::new();
        for word in rare.into_iter().take(2) {
            let patches = source.pickaxe(head, word, &paths)?;
            let with_word = |lines: &[String]| {
                lines
                    .iter()
                    .filter(|line| line.contains(word))
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let introduces = |patch: &&Patch| {
                with_word(&patch.added).len() > with_word(&patch.removed).len()
                    && likeness(line, &with_word(&patch.added)) >= MIN_LIKENESS
            };
            // The latest commit that adds the word introduced this line. The earliest may have
            // introduced a form of it that was later removed or moved.
            let arrivals = [
                patches.iter().find(introduces),
                patches.iter().rfind(introduces),
            ];
            found.extend(
                arrivals
                    .into_iter()
                    .flatten()
                    .map(|patch| (patch.commit.clone(), Part::Introduced)),
            );
        }
        let last = source.blame(head, file, number, &ignored)?;
        let is_move = likeness(line, &source.patch(&last, &paths)?.removed) >= 1.0;
        if !is_move || found.is_empty() {
            found.push((last, Part::Changed));
        }
        let mut seen = BTreeSet::new();
        let mut commits: Vec<_> = found
            .iter()
            .filter(|(id, _)| seen.insert(id) && !ignored.contains(&id.as_str()))
            .filter_map(|(id, part)| Some(weighed(commit(id)?, *part)))
            .collect();
        commits.sort_by_key(|(_, part)| *part == Part::Bulk);
        Ok(commits)
    }
}
