//! What the log says of a module, for its briefing.

use std::cmp::Reverse;

use coderec_graph::Module;
use coderec_source::prose::{code, count, cut, thousands};

use super::Report;
use crate::markdown::text;

const BUSIEST_FILES: usize = 3;

pub(super) fn of_module(report: &Report, module: &Module) -> Vec<String> {
    let Some(log) = report.log else { return Vec::new() };
    let files = || {
        module.files.iter().map(|it| &report.graph.project[*it]).filter(|it| it.is_product()).map(|it| it.path.as_str())
    };
    // The first commit of a clone adds every file, and says nothing of any.
    let commits: Vec<_> = log.of_files(files()).into_iter().filter(|it| !it.is_root).collect();
    let Some(last) = commits.first() else { return Vec::new() };
    let mut churn: Vec<(usize, &str)> =
        files().map(|it| (log.of_file(it).filter(|it| !it.is_root).count(), it)).filter(|it| it.0 > 1).collect();
    churn.sort_unstable_by_key(|(commits, file)| (Reverse(*commits), *file));
    let busiest: Vec<String> =
        churn.iter().take(BUSIEST_FILES).map(|(commits, file)| format!("{} ({commits})", code(file))).collect();
    let latest = format!(
        "Changed by {} of the last {}; most recently on {}, in {}: {}",
        thousands(commits.len()),
        count(log.commits().len(), "commit"),
        last.date,
        code(last.id.get(..8).unwrap_or_default()),
        text(&cut(&last.subject, 100))
    );
    [latest]
        .into_iter()
        .chain((busiest.len() > 1).then(|| format!("Changed most often: {}.", busiest.join(", "))))
        .collect()
}
