//! Classifies commits by their messages, and finds the files that fixes keep returning to.

use std::cmp::Reverse;

use crate::{Commit, pattern};

use crate::history::Log;

/// A commit that changes more files than this is an import or a sweep, and says nothing about any
/// one line.
pub(crate) const MAX_FILES: usize = 60;

/// A file that has had several fixes.
#[derive(Debug)]
pub struct Hotspot<'l> {
    pub file: &'l str,
    pub commits: usize,
    /// The fixes, newest first.
    pub fixes: Vec<&'l Commit>,
}

/// Whether a person wrote `commit`, about one thing, and described it in more than one word.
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

/// Whether a commit corrects what the product does, rather than its spelling, style, documents or
/// tests.
pub fn is_fix(commit: &Commit) -> bool {
    let fix = pattern!(
        r"(?i-u)\b(?:(?:hot|bug)?fix(?:e[sd]|ing)?|bugs?|regression|crash(?:es)?|deadlocks?|race)\b"
    );
    let slight = pattern!(
        r"(?i-u)\b(?:typos?|spelling|grammar|lint\w*|format(?:ting)?|styl(?:e|ing)|docs?|documentation|readme|comments?|tests?|ci|warnings?|mypy|flake8|clippy|phpstan|rubocop|type (?:hints?|annotations?)|whitespace|indentation|changelog)\b"
    );
    is_evidence(commit) && fix.is_match(&commit.subject) && !slight.is_match(&commit.subject)
}

/// Whether a commit's subject mentions concurrency.
pub fn is_race_fix(commit: &Commit) -> bool {
    let race = pattern!(
        r"(?i-u)\b(?:races?|racy|deadlocks?|concurren(?:t|tly|cy)|thread[- ]?safe(?:ty)?|idempoten\w+)\b"
    );
    is_evidence(commit) && race.is_match(&commit.subject)
}

/// Returns the subject and the body as prose, in which each paragraph and list item ends a
/// sentence.
pub fn message(commit: &Commit) -> String {
    let parts = [&*commit.subject]
        .into_iter()
        .chain(pattern!(r"\n\s*\n|(?m:^\s*[-*] )").split(&commit.body));
    let mut sentences: Vec<String> = Vec::new();
    for part in parts
        .map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|part| !part.is_empty())
    {
        let ended = if part.ends_with(['.', '!', '?', ':', '…']) {
            part
        } else {
            part + "."
        };
        // A squashed commit often repeats its subject in its body.
        if !sentences.contains(&ended) {
            sentences.push(ended);
        }
    }
    sentences.join(" ")
}

impl Log {
    /// Returns those of `files` that have had at least two fixes, with the most fixed first.
    pub fn hotspots<'l>(&'l self, files: impl IntoIterator<Item = &'l str>) -> Vec<Hotspot<'l>> {
        let hotspot = |file| Hotspot {
            file,
            commits: self.of_file(file).filter(|commit| !commit.is_root).count(),
            fixes: self.fixes(file).collect(),
        };
        let mut all: Vec<Hotspot> = files
            .into_iter()
            .map(hotspot)
            .filter(|hotspot| hotspot.fixes.len() > 1)
            .collect();
        all.sort_by_key(|hotspot| (Reverse(hotspot.fixes.len()), hotspot.file));
        all
    }

    /// Yields the fixes that change `file`, newest first.
    pub fn fixes(&self, file: &str) -> impl Iterator<Item = &Commit> + use<'_> {
        let are_fixes = self
            .are_fixes
            .get_or_init(|| self.commits.iter().map(is_fix).collect());
        let positions = self
            .file_histories
            .get(file)
            .map_or(&[][..], |history| &history.commits);
        positions
            .iter()
            .filter(|at| are_fixes[**at as usize])
            .map(|at| &self.commits[*at as usize])
    }
}
