//! What the search for mechanisms did and did not investigate.

use coderec_explain::mechanisms::Coverage;
use coderec_source::prose::{count, thousands};

use super::page::{MAX_LISTED_FILES, NOTHING};
use crate::document::{Spans, Table, code, join, message, some_of, text};
use crate::{row, spans};

fn has_history(coverage: &Coverage) -> bool {
    coverage.history == "present"
}

/// What was not investigated, in a few words each.
pub(super) fn gaps(coverage: &Coverage) -> Vec<String> {
    let mut gaps = Vec::new();
    if !has_history(coverage) {
        gaps.push(format!("history: {}", coverage.history));
    }
    if coverage.is_history_cut {
        gaps.push(format!("commits beyond the last {}", coverage.commits));
    }
    for (files, reason) in [
        (coverage.out_of_scope, "outside the scope"),
        (coverage.unparsed.len(), "not parsed"),
        (
            coverage.missing_objects.len(),
            "without old versions in git",
        ),
    ] {
        if files > 0 {
            gaps.push(format!("{} {reason}", count(files, "file")));
        }
    }
    for (flag, files) in &coverage.frontier {
        gaps.push(format!("{} beyond {flag}", count(files.len(), "file")));
    }
    if !coverage.generic_only.is_empty() {
        gaps.push(format!(
            "only generic probes for {}",
            coverage.generic_only.join(", ")
        ));
    }
    gaps
}

pub(super) fn table(coverage: &Coverage) -> Table {
    let mut table = Table::new(["Area", "Investigated", "Not investigated (why)"]);
    let mut add = |area: &str, investigated: String, gaps: Vec<Spans>| {
        table.push(row![area, investigated, join(gaps, "; ").or(NOTHING)]);
    };
    let files = format!(
        "{}, {} bytes",
        count(coverage.files, "file"),
        thousands(coverage.bytes as usize)
    );
    add("Files", files, file_gaps(coverage));

    let probes = format!(
        "All twelve categories, by shapes, the application's own wrappers and these packs: {}",
        coverage.packs.join(", ")
    );
    add("Probes", probes, probe_gaps(coverage));

    let history = if has_history(coverage) {
        let blamed = count(coverage.blamed_files, "file");
        format!(
            "{}; lines blamed in {blamed}",
            count(coverage.commits, "commit")
        )
    } else {
        format!("history: {}", coverage.history)
    };
    add("History", history, history_gaps(coverage));
    add(
        "Rows",
        "The riskiest first".to_owned(),
        Vec::from_iter(beyond(coverage, "--max-rows")),
    );
    add(
        "Consumers",
        "Routes, calls and imports in this repository".to_owned(),
        vec![text("Other repositories, and calls by a computed name")],
    );
    table
}

fn file_gaps(coverage: &Coverage) -> Vec<Spans> {
    let mut gaps = Vec::new();
    if coverage.out_of_scope > 0 {
        gaps.push(spans![
            count(coverage.out_of_scope, "file"),
            " (outside the scope)"
        ]);
    }
    gaps.extend(beyond(coverage, "--max-files"));
    gaps.extend(beyond(coverage, "--max-bytes"));
    gaps.extend(skipped(&coverage.unparsed, text("not parsed")));
    gaps.push(text(
        "tests, examples, scripts and generated code (not the application)",
    ));
    gaps
}

fn probe_gaps(coverage: &Coverage) -> Vec<Spans> {
    let mut gaps = Vec::new();
    if !coverage.generic_only.is_empty() {
        gaps.push(spans![
            "The libraries of ",
            coverage.generic_only.join(", "),
            " (no pack)"
        ]);
    }
    gaps.push(text(
        "mechanisms that only a name or a convention of this application shows",
    ));
    gaps
}

fn history_gaps(coverage: &Coverage) -> Vec<Spans> {
    let mut gaps = Vec::new();
    if !has_history(coverage) {
        gaps.push(text("Hotspots, fixes and the commits behind lines"));
    }
    if coverage.is_history_cut {
        gaps.push(message("Older commits (the frontier of `--history-depth`)"));
    }
    gaps.extend(beyond(coverage, "--blame"));
    gaps.extend(skipped(
        &coverage.missing_objects,
        text("git lacks their old versions"),
    ));
    gaps
}

/// The files that the budget which `flag` sets did not reach, if there are any.
fn beyond(coverage: &Coverage, flag: &str) -> Option<Spans> {
    skipped(
        coverage.frontier.get(flag)?,
        spans!["the frontier of ", code(flag)],
    )
}

fn skipped(files: &[String], reason: Spans) -> Option<Spans> {
    if files.is_empty() {
        return None;
    }
    let paths = some_of(files.iter().map(code), MAX_LISTED_FILES);
    Some(spans![
        count(files.len(), "file"),
        " (",
        reason,
        "): ",
        paths
    ])
}
