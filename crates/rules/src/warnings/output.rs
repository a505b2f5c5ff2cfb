//! Built output that is older than its source.
//!
//! This is no rule. A rule sees only the listed files, so that its result can be cached, and this
//! reads the times of files that git ignores.

use std::collections::BTreeSet;

use coderec_facts::Reach;
use coderec_facts::snapshot::{FileEntry, FileKind, OUTPUTS, Snapshot};
use coderec_source::{Source, path};

use super::{Level, StaleOutput};

/// No more files of one folder are looked at, which bounds the cost of a huge build.
const MAX_OUTPUT_FILES: usize = 20_000;

/// A checkout writes its files over some seconds, in any order.
const SLACK_SECONDS: u64 = 5;

/// The manifests of the tools that build into one of [`OUTPUTS`].
const MANIFESTS: [&str; 5] = [
    "package.json",
    "pyproject.toml",
    "setup.py",
    "build.gradle",
    "build.gradle.kts",
];

/// The folders of output beside a manifest, or at the root, whose newest file is older than the
/// newest source beside them.
pub fn stale_output(snapshot: &Snapshot, source: &Source) -> Vec<StaleOutput> {
    let packages = packages(snapshot);
    let mut warnings = Vec::new();
    for &package in &packages {
        let is_built_here = |file: &FileEntry| {
            file.kind == FileKind::Source
                && file.is_parsed
                && file.reach == Reach::Product
                && path::ancestors(&file.path).find(|dir| packages.contains(dir)) == Some(package)
                && !file.is_sample
        };
        for name in OUTPUTS {
            warnings.extend(stale_folder(
                snapshot,
                source,
                &path::child(package, name),
                is_built_here,
            ));
        }
    }
    warnings
}

fn stale_folder(
    snapshot: &Snapshot,
    source: &Source,
    dir: &str,
    is_built_here: impl Fn(&FileEntry) -> bool,
) -> Option<StaleOutput> {
    let built = built_files(source, dir);
    let newest @ (_, built_at) = built.iter().max_by_key(|(_, time)| *time)?;
    // A folder whose files are in the snapshot is source, whatever it is called.
    if snapshot
        .files
        .iter()
        .any(|file| path::is_within(&file.path, dir))
    {
        return None;
    }
    let sources = snapshot.files.iter().filter(|file| is_built_here(file));
    let (changed_at, changed) = sources
        .filter_map(|file| Some((source.time_of(&file.path)?, &file.path)))
        .max()?;
    if changed_at <= built_at + SLACK_SECONDS {
        return None;
    }
    let counterpart = built
        .iter()
        .find(|(file, _)| path::stem(file) == path::stem(changed));
    let (compiled_path, compiled_mtime) = counterpart.unwrap_or(newest).clone();
    Some(StaleOutput {
        compiled_path,
        source_path: changed.clone(),
        compiled_mtime,
        source_mtime: changed_at,
        severity: Level::Medium,
        concern: format!(
            "All of {dir}/ is older than {changed}, so what runs from it lacks that change."
        ),
        suggested_action: "Build again.".to_owned(),
    })
}

/// The folders of the packages, and the root.
fn packages(snapshot: &Snapshot) -> BTreeSet<&str> {
    let manifests = snapshot
        .files
        .iter()
        .filter(|file| MANIFESTS.contains(&path::name(&file.path)));
    manifests
        .map(|file| path::parent(&file.path))
        .chain([""])
        .collect()
}

/// Every folder that [`stale_output`] looks into.
pub fn output_folders(snapshot: &Snapshot) -> Vec<String> {
    packages(snapshot)
        .iter()
        .flat_map(|package| OUTPUTS.map(|name| path::child(package, name)))
        .collect()
}

/// The files in one of those folders, with their times.
pub fn built_files(source: &Source, dir: &str) -> Vec<(String, u64)> {
    source.times_under(dir, MAX_OUTPUT_FILES)
}
