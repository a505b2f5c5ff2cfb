//! What the log says of a module, for its briefing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_semantic::Module;
use coderec_source::Commit;
use coderec_source::history::{Log, is_race_fix, is_revert};
use coderec_source::prose::{count, cut, thousands};

use super::Report;
use crate::document::{Spans, code, join, some_of};
use crate::phrases::commit_quote;
use crate::spans;

const MAX_FILES: usize = 3;
const MAX_AUTHORS: usize = 2;
const MAX_SUBJECT_BYTES: usize = 100;

pub(super) fn of_module(report: &Report, module: &Module) -> Vec<Spans> {
    let Some(log) = report.log.filter(|log| log.absence().is_none()) else {
        return Vec::new();
    };
    let files: Vec<&str> = module
        .files
        .iter()
        .map(|id| &report.graph.project[*id])
        .filter(|file| file.is_product())
        .map(|file| file.path.as_str())
        .collect();
    let mut commits = log.of_files(files.iter().copied());
    // The first commit of a clone adds every file, and says nothing of any.
    commits.retain(|commit| !commit.is_root);
    let Some(last) = commits.first() else {
        return Vec::new();
    };

    let share = format!(
        "Changed by {} of {} {}; last by ",
        thousands(commits.len()),
        if log.is_cut() { "the last" } else { "all" },
        count(log.commits().len(), "commit"),
    );
    let mut lines = vec![spans![share, subject(last)]];
    lines.extend(authors(&commits));
    lines.extend(most_changed(log, &files));
    lines.extend(most_fixed(log, &files));
    lines.extend(of_kind(
        "About races, deadlocks or concurrency",
        is_race_fix,
        &commits,
    ));
    lines.extend(of_kind("Reverts", is_revert, &commits));
    lines
}

fn subject(commit: &Commit) -> Spans {
    commit_quote(
        &cut(&commit.subject, MAX_SUBJECT_BYTES),
        &commit.id,
        &commit.date,
    )
}

fn authors(commits: &[&Commit]) -> Option<Spans> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for commit in commits.iter().filter(|commit| !commit.is_by_bot) {
        *counts.entry(&commit.author).or_default() += 1;
    }
    if counts.is_empty() {
        return None;
    }
    let mut counts: Vec<(&str, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|(_, number)| Reverse(*number));
    let shares = counts
        .into_iter()
        .map(|(author, number)| spans![author, format!(" ({}%)", number * 100 / commits.len())]);
    Some(spans!["Authors: ", some_of(shares, MAX_AUTHORS), "."])
}

fn file_with_count(file: &str, number: usize) -> Spans {
    spans![code(file), format!(" ({number})")]
}

fn most_changed(log: &Log, files: &[&str]) -> Option<Spans> {
    let mut churn = Vec::new();
    for file in files {
        let changes = log.of_file(file).filter(|commit| !commit.is_root).count();
        if changes > 1 {
            churn.push((Reverse(changes), *file));
        }
    }
    if churn.len() < 2 {
        return None;
    }
    churn.sort_unstable();
    let busiest = churn
        .into_iter()
        .take(MAX_FILES)
        .map(|(Reverse(changes), file)| file_with_count(file, changes));
    Some(spans!["Changed most often: ", join(busiest, ", "), "."])
}

fn most_fixed(log: &Log, files: &[&str]) -> Option<Spans> {
    let hotspots = log.hotspots(files.iter().copied());
    if hotspots.is_empty() {
        return None;
    }
    let hottest = hotspots
        .iter()
        .take(MAX_FILES)
        .map(|hotspot| file_with_count(hotspot.file, hotspot.fixes.len()));
    Some(spans!["Fixed most often: ", join(hottest, ", "), "."])
}

/// How many of `commits` are of one kind, and the last of them.
fn of_kind(label: &str, is_of_kind: fn(&Commit) -> bool, commits: &[&Commit]) -> Option<Spans> {
    let mut matching = commits.iter().filter(|commit| is_of_kind(commit));
    let last = matching.next()?;
    let number = count(1 + matching.count(), "commit");
    Some(spans![
        format!("{label}: {number}; the last is "),
        subject(last)
    ])
}
