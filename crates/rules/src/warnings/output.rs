//! Built output that is older than its source.

use std::collections::BTreeSet;

use coderec_facts::Reach;
use coderec_source::{Source, path};

use super::{Level, StaleOutput};
use coderec_facts::snapshot::OUTPUTS;
use coderec_facts::snapshot::{FileKind, Snapshot};

const MAX_OUTPUT_FILES: usize = 20_000;

/// A checkout writes its files over some seconds, in any order.
const SLACK_SECONDS: u64 = 5;

/// The folders of output beside a manifest, or at the root, whose newest file is older than the
/// newest source beside them.
pub fn stale_output(snapshot: &Snapshot, source: &Source) -> Vec<StaleOutput> {
    let homes = homes(snapshot);
    let warning = |(home, dir): (&str, String)| {
        let built = Some(built_files(source, &dir)).filter(|it| {
            !it.is_empty()
                && !snapshot
                    .files
                    .iter()
                    .any(|it| path::is_within(&it.path, &dir))
        })?;
        let newest = built.iter().max_by_key(|it| it.1)?;
        let is_own = |file: &str| {
            path::ancestors(file).find(|dir| homes.contains(dir)) == Some(home)
                && !coderec_semantic::is_sample_or_script(file)
        };
        let sources = snapshot.files.iter().filter(|it| {
            it.kind == FileKind::Source
                && it.is_parsed
                && it.reach == Reach::Product
                && is_own(&it.path)
        });
        let (changed, file) = sources
            .filter_map(|it| Some((source.time_of(&it.path)?, &it.path)))
            .max()
            .filter(|it| it.0 > newest.1 + SLACK_SECONDS)?;
        let compiled = built
            .iter()
            .find(|it| path::stem(&it.0) == path::stem(file))
            .unwrap_or(newest);
        Some(StaleOutput {
            compiled_path: compiled.0.clone(),
            source_path: file.clone(),
            compiled_mtime: compiled.1,
            source_mtime: changed,
            severity: Level::Medium,
            concern: format!(
                "All of {dir}/ is older than {file}, so what runs from it lacks that change."
            ),
            suggested_action: "Build again.".to_owned(),
        })
    };
    homes
        .iter()
        .flat_map(|home| OUTPUTS.map(|name| (*home, path::child(home, name))))
        .filter_map(warning)
        .collect()
}

/// The folders of the packages.
fn homes(snapshot: &Snapshot) -> BTreeSet<&str> {
    let manifests = [
        "package.json",
        "pyproject.toml",
        "setup.py",
        "build.gradle",
        "build.gradle.kts",
    ];
    snapshot
        .files
        .iter()
        .filter(|it| manifests.contains(&path::name(&it.path)))
        .map(|it| path::parent(&it.path))
        .chain([""])
        .collect()
}

/// Every folder that [`stale_output`] looks into.
pub fn output_folders(snapshot: &Snapshot) -> Vec<String> {
    homes(snapshot)
        .iter()
        .flat_map(|home| OUTPUTS.map(|name| path::child(home, name)))
        .collect()
}

/// The files in one of them, with their times.
pub fn built_files(source: &Source, dir: &str) -> Vec<(String, u64)> {
    source.times_under(dir, MAX_OUTPUT_FILES)
}
