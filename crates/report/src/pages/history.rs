//! What the log says of a module, for its briefing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coderec_semantic::Module;
use coderec_source::Commit;
use coderec_source::history::{is_race_fix, is_revert};
use coderec_source::prose::{code, count, cut, some_of, thousands};

use super::Report;
use crate::markdown::{said, text};

const BUSIEST_FILES: usize = 3;
const MAIN_AUTHORS: usize = 2;

pub(super) fn of_module(report: &Report, module: &Module) -> Vec<String> {
    let Some(log) = report.log.filter(|it| it.absence().is_none()) else {
        return Vec::new();
    };
    let files = || {
        module
            .files
            .iter()
            .map(|it| &report.graph.project[*it])
            .filter(|it| it.is_product())
            .map(|it| it.path.as_str())
    };
    // The first commit of a clone adds every file, and says nothing of any.
    let commits: Vec<_> = log
        .of_files(files())
        .into_iter()
        .filter(|it| !it.is_root)
        .collect();
    let Some(last) = commits.first() else {
        return Vec::new();
    };
    let quoted = |it: &Commit| said(&cut(&it.subject, 100), &it.id, &it.date);
    let of = if log.is_cut() { "the last" } else { "all" };
    let total = count(log.commits().len(), "commit");
    let mut lines = vec![format!(
        "Changed by {} of {of} {total}; last by {}",
        thousands(commits.len()),
        quoted(last)
    )];

    let mut authors: BTreeMap<&str, usize> = BTreeMap::new();
    for it in commits.iter().filter(|it| !it.is_by_bot) {
        *authors.entry(&it.author).or_default() += 1;
    }
    let mut authors: Vec<(&str, usize)> = authors.into_iter().collect();
    authors.sort_by_key(|it| Reverse(it.1));
    let shares = authors
        .iter()
        .map(|(name, own)| format!("{} ({}%)", text(name), own * 100 / commits.len()));
    lines.extend(
        (!authors.is_empty()).then(|| format!("Authors: {}.", some_of(shares, MAIN_AUTHORS))),
    );

    let mut churn: Vec<(usize, &str)> = files()
        .map(|it| (log.of_file(it).filter(|it| !it.is_root).count(), it))
        .filter(|it| it.0 > 1)
        .collect();
    churn.sort_unstable_by_key(|(commits, file)| (Reverse(*commits), *file));
    let busiest: Vec<String> = churn
        .iter()
        .take(BUSIEST_FILES)
        .map(|(commits, file)| format!("{} ({commits})", code(file)))
        .collect();
    lines.extend(
        (busiest.len() > 1).then(|| format!("Changed most often: {}.", busiest.join(", "))),
    );
    let hot = log
        .hotspots(files())
        .into_iter()
        .take(BUSIEST_FILES)
        .map(|it| format!("{} ({})", code(it.file), it.fixes.len()));
    let hot = some_of(hot, BUSIEST_FILES);
    lines.extend((!hot.is_empty()).then(|| format!("Fixed most often: {hot}.")));

    let kinds = [
        (
            is_race_fix as fn(&Commit) -> bool,
            "About races, deadlocks or concurrency",
        ),
        (is_revert, "Reverts"),
    ];
    for (is_one, label) in kinds {
        let all: Vec<&&Commit> = commits.iter().filter(|it| is_one(it)).collect();
        lines.extend(all.first().map(|it| {
            format!(
                "{label}: {}; the last is {}",
                count(all.len(), "commit"),
                quoted(it)
            )
        }));
    }
    lines
}
