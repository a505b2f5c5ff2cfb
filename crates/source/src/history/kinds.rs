//! What kind of commit one is, by its message, and the files that fixes keep coming back to.

use std::cmp::Reverse;

use crate::{Commit, pattern};

use crate::history::Log;

/// A commit that changes more files is an import or a sweep, and no evidence for one line.
pub(crate) const MAX_FILES: usize = 60;

/// A file that has had several fixes.
#[derive(Debug)]
pub struct Hotspot<'l> {
    pub file: &'l str,
    pub commits: usize,
    /// The newest first.
    pub fixes: Vec<&'l Commit>,
}

/// Whether a person wrote `commit`, about one thing, and said more than a word of it.
pub fn is_evidence(commit: &Commit) -> bool {
    let is_merge = commit.subject.starts_with("Merge ") && commit.body.is_empty();
    let has_words = commit.subject.trim().contains(' ') || !commit.body.is_empty();
    !commit.is_root
        && !commit.is_by_bot
        && commit.changes.len() <= MAX_FILES
        && !is_merge
        && has_words
}

pub fn is_revert(commit: &Commit) -> bool {
    pattern!(r"(?i)^revert(?:ed|s|ing)?\b").is_match(&commit.subject)
}

/// Whether it corrects what the product does, and not its spelling, style, documents or tests.
pub fn is_fix(commit: &Commit) -> bool {
    let fix = pattern!(
        r"(?i-u)\b(?:(?:hot|bug)?fix(?:e[sd]|ing)?|bugs?|regression|crash(?:es)?|deadlocks?|race)\b"
    );
    let slight = pattern!(
        r"(?i-u)\b(?:typos?|spelling|grammar|lint\w*|format(?:ting)?|styl(?:e|ing)|docs?|documentation|readme|comments?|tests?|ci|warnings?|mypy|flake8|clippy|phpstan|rubocop|type (?:hints?|annotations?)|whitespace|indentation|changelog)\b"
    );
    is_evidence(commit) && fix.is_match(&commit.subject) && !slight.is_match(&commit.subject)
}

/// Whether its subject speaks of things that happen at once.
pub fn is_race_fix(commit: &Commit) -> bool {
    let race = pattern!(
        r"(?i-u)\b(?:races?|racy|deadlocks?|concurren(?:t|tly|cy)|thread[- ]?safe(?:ty)?|idempoten\w+)\b"
    );
    is_evidence(commit) && race.is_match(&commit.subject)
}

/// The subject and the body as prose, in which each paragraph and each item of a list ends a
/// sentence.
pub fn message(commit: &Commit) -> String {
    let parts = [&*commit.subject]
        .into_iter()
        .chain(pattern!(r"\n\s*\n|(?m:^\s*[-*] )").split(&commit.body));
    let mut told: Vec<String> = Vec::new();
    for part in parts
        .map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|it| !it.is_empty())
    {
        let ended = if part.ends_with(['.', '!', '?', ':', '…']) {
            part
        } else {
            part + "."
        };
        told.extend((!told.contains(&ended)).then_some(ended));
    }
    told.join(" ")
}

impl Log {
    /// Those of `files` that have had two fixes or more, the one with the most first.
    pub fn hotspots<'l>(&'l self, files: impl IntoIterator<Item = &'l str>) -> Vec<Hotspot<'l>> {
        let hotspot = |file| Hotspot {
            file,
            commits: self.of_file(file).filter(|it| !it.is_root).count(),
            fixes: self.fixes(file).collect(),
        };
        let mut all: Vec<Hotspot> = files
            .into_iter()
            .map(hotspot)
            .filter(|it| it.fixes.len() > 1)
            .collect();
        all.sort_by_key(|it| (Reverse(it.fixes.len()), it.file));
        all
    }

    /// The fixes that change `file`, the newest first.
    pub fn fixes(&self, file: &str) -> impl Iterator<Item = &Commit> + use<'_> {
        let are_fixes = self
            .are_fixes
            .get_or_init(|| self.commits.iter().map(is_fix).collect());
        let positions = self.lives.get(file).map_or(&[][..], |life| &life.commits);
        positions
            .iter()
            .filter(|at| are_fixes[**at as usize])
            .map(|at| &self.commits[*at as usize])
    }
}
