//! The commits that explain one line.
//!
//! Blame alone gives whoever last moved or reformatted it. So history is also searched for the
//! line's rarest words, in its file and that file's former paths, and commits are judged by the
//! shape of their diffs.

use std::collections::BTreeSet;

use crate::{ChangeKind, Commit, Error, Patch, Source};

use crate::history::Log;
use crate::history::kinds::MAX_FILES;

/// A line that shares less of its words with another is not an earlier form of it.
const MIN_LIKENESS: f32 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// It brought the line, or an earlier form of it.
    Introduced,
    Changed,
    /// It changed too many files to say anything of this line.
    Bulk,
}

fn words(line: &str) -> BTreeSet<&str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|it| !it.is_empty())
        .collect()
}

/// The greatest share of words that any of `lines` has in common with `line`.
pub(crate) fn likeness(line: &str, lines: &[String]) -> f32 {
    let own = words(line);
    let with = |other: &String| {
        (own.intersection(&words(other)).count() * 2) as f32
            / (own.len() + words(other).len()).max(1) as f32
    };
    lines.iter().map(with).fold(0.0, f32::max)
}

pub(crate) fn weighed(commit: &Commit, part: Part) -> (&Commit, Part) {
    (
        commit,
        if commit.is_root || commit.changes.len() > MAX_FILES {
            Part::Bulk
        } else {
            part
        },
    )
}

impl Log {
    /// The commit that brought `file`.
    pub fn first_of(&self, file: &str) -> Option<(&Commit, Part)> {
        self.of_file(file)
            .last()
            .map(|it| weighed(it, Part::Introduced))
    }

    /// `file`, and each path from which a file came to it or to one of these. Another file may have
    /// stood there before.
    fn paths_into<'l>(&'l self, file: &'l str) -> Vec<&'l str> {
        let mut paths = vec![file];
        for change in self.commits().iter().flat_map(|it| &it.changes) {
            if let ChangeKind::Renamed(old) = &change.kind
                && paths.contains(&&*change.path)
                && !paths.contains(&&**old)
            {
                paths.push(old);
            }
        }
        paths
    }

    /// The commits behind `head` that explain line `number` of `text`, which is `file` as `head`
    /// has it. The best comes first.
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
        let commit = |id: &str| self.commits().iter().find(|it| it.id == id);
        let listed = source
            .file(".git-blame-ignore-revs")
            .ok()
            .flatten()
            .unwrap_or_default();
        let ignored: Vec<&str> = listed
            .lines()
            .filter_map(|it| it.split_whitespace().next())
            .filter(|it| commit(it).is_some())
            .collect();
        let mut rare: Vec<&str> = words(line).into_iter().filter(|it| it.len() > 2).collect();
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
                    .filter(|it| it.contains(word))
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let brings = |it: &&Patch| {
                with_word(&it.added).len() > with_word(&it.removed).len()
                    && likeness(line, &with_word(&it.added)) >= MIN_LIKENESS
            };
            // The latest arrival is this line's. The first may be an earlier form of it, which was
            // taken out or moved.
            let arrivals = [patches.iter().find(brings), patches.iter().rfind(brings)];
            found.extend(
                arrivals
                    .into_iter()
                    .flatten()
                    .map(|it| (it.commit.clone(), Part::Introduced)),
            );
        }
        let last = source.blame(head, file, number, &ignored)?;
        let is_move = likeness(line, &source.patch(&last, &paths)?.removed) >= 1.0;
        found.extend((!is_move || found.is_empty()).then_some((last, Part::Changed)));
        let mut seen = BTreeSet::new();
        let found = found
            .iter()
            .filter(|it| seen.insert(&it.0) && !ignored.contains(&it.0.as_str()))
            .filter_map(|(id, part)| Some((commit(id)?, *part)));
        let mut all: Vec<_> = found.map(|(it, part)| weighed(it, part)).collect();
        all.sort_by_key(|it| it.1 == Part::Bulk);
        Ok(all)
    }
}
