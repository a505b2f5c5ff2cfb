//! A codemap on disk. Each file is replaced by a rename, `state.json` last, and only if it has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use coderec_source::text;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::documents::{Capabilities, Codemap, FileState};

const STATE: &str = "state.json";
const NAMES: [&str; 5] = ["structure.json", "dependencies.json", "functions.json", "warnings.json", STATE];
const METHOD: &str = "coderec";

/// What the names of files start with until they are in place.
const STAGED: &str = ".coderec-staged-";

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}; give another folder with --out", .path.display())]
pub struct Unwritable {
    path: PathBuf,
    cause: io::Error,
}

/// What a run knows beside the map itself.
pub struct Run<'r> {
    pub now: &'r str,
    pub commit: Option<&'r str>,
    pub spec_config_hash: Option<String>,
    /// Whether to disregard the earlier map.
    pub is_full: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Changes {
    /// Whether there was no earlier map to go on from.
    pub is_full_build: bool,
    /// Why the earlier map was not used, if there was one.
    pub rebuilt_because: Option<String>,
    pub added: Vec<String>,
    pub modified: Vec<String>,
    pub deleted: Vec<String>,
    /// Each as its old path and its new one.
    pub renamed: Vec<[String; 2]>,
    /// The files of the map that were written.
    pub written: Vec<&'static str>,
}

/// The earlier files, or why they cannot be built on. With no map at all there is no reason.
fn earlier(dir: &Path) -> Result<Vec<Value>, Option<String>> {
    if NAMES.iter().all(|it| dir.join(it).symlink_metadata().is_err()) {
        return Err(None);
    }
    let read = |name: &&str| {
        let is_plain = dir.join(name).symlink_metadata().is_ok_and(|it| it.is_file());
        let text = is_plain
            .then(|| text::decode(fs::read(dir.join(name)).ok()?))
            .flatten()
            .ok_or_else(|| format!("{name} is missing or unreadable"))?;
        let cause = if text.contains("\n<<<<<<< ") || text.starts_with("<<<<<<< ") {
            "has a merge conflict"
        } else {
            "is corrupt"
        };
        serde_json::from_str(&text).ok().filter(Value::is_object).ok_or_else(|| format!("{name} {cause}"))
    };
    let all: Vec<Result<Value, String>> = NAMES.par_iter().map(read).collect();
    let all: Vec<Value> = all.into_iter().collect::<Result<_, _>>().map_err(Some)?;
    match (&all[4]["build_metadata"]["build_method"], &all[4]["schema_version"]) {
        (method, _) if method != METHOD => Err(Some("another tool wrote it".to_owned())),
        (_, version) if version != 2 => Err(Some("it has another version of the schema".to_owned())),
        _ => Ok(all),
    }
}

fn changes(before: &BTreeMap<String, FileState>, now: &BTreeMap<String, FileState>) -> Changes {
    let mut deleted: Vec<&String> = before.keys().filter(|it| !now.contains_key(*it)).collect();
    let mut changes = Changes::default();
    for (path, state) in now {
        match (before.get(path), deleted.iter().position(|it| before[*it].content_hash == state.content_hash)) {
            (Some(old), _) => changes.modified.extend((old.content_hash != state.content_hash).then(|| path.clone())),
            (None, Some(at)) => changes.renamed.push([deleted.remove(at).clone(), path.clone()]),
            (None, None) => changes.added.push(path.clone()),
        }
    }
    Changes { deleted: deleted.into_iter().cloned().collect(), ..changes }
}

/// A file of a codemap.
#[derive(Serialize, JsonSchema)]
pub struct Headed<'h, T> {
    schema_version: u32,
    generated_at: &'h str,
    #[serde(flatten)]
    body: T,
}

#[derive(Serialize, JsonSchema)]
struct BuildMetadata<'m> {
    files_processed: usize,
    /// How many were new or had changed, and how many were not.
    files_analyzed: usize,
    files_reused: usize,
    languages_detected: &'m BTreeSet<String>,
    build_method: &'m str,
    stages_run: &'m [&'m str],
}

/// `state.json`.
#[derive(Serialize, JsonSchema)]
pub struct State<'s> {
    cartographer_version: &'s str,
    created_at: &'s str,
    last_full_build_at: &'s str,
    last_full_build_commit: Option<&'s str>,
    last_refresh_at: &'s str,
    last_refresh_commit: Option<&'s str>,
    spec_config_hash: Option<&'s str>,
    build_metadata: BuildMetadata<'s>,
    capabilities: &'s Capabilities,
    per_file_state: &'s BTreeMap<String, FileState>,
}

fn state<'s>(map: &'s Codemap, run: &'s Run, changes: &Changes, old: Option<&'s Value>) -> State<'s> {
    let (files, refreshed) = (map.files.len(), old.filter(|_| !changes.is_full_build));
    let files_analyzed = if changes.is_full_build { files } else { changes.added.len() + changes.modified.len() };
    State {
        cartographer_version: concat!("coderec ", env!("CARGO_PKG_VERSION")),
        created_at: old.and_then(|it| it["created_at"].as_str()).unwrap_or(run.now),
        last_full_build_at: refreshed.and_then(|it| it["last_full_build_at"].as_str()).unwrap_or(run.now),
        last_full_build_commit: refreshed.map_or(run.commit, |it| it["last_full_build_commit"].as_str()),
        last_refresh_at: run.now,
        last_refresh_commit: run.commit,
        spec_config_hash: run.spec_config_hash.as_deref(),
        build_metadata: BuildMetadata {
            files_processed: files,
            files_analyzed,
            files_reused: files - files_analyzed,
            languages_detected: &map.structure.languages_detected,
            build_method: METHOD,
            stages_run: map.stages,
        },
        capabilities: &map.capabilities,
        per_file_state: &map.files,
    }
}

/// The entries of `codemap_drift`, which another tool appends, whose files are as they were.
fn drift(dir: &Path, map: &Codemap) -> Option<Vec<Value>> {
    let read = |name: &str| serde_json::from_str::<Value>(&text::decode(fs::read(dir.join(name)).ok()?)?).ok();
    let (warnings, state) = (read("warnings.json")?, read(STATE).unwrap_or_default());
    let is_current = |it: &&Value| {
        let file = it["path"].as_str().or(it["file"].as_str());
        file.is_none_or(|file| {
            map.files.get(file).is_some_and(|now| state["per_file_state"][file]["content_hash"] == now.content_hash)
        })
    };
    Some(warnings["codemap_drift"].as_array()?.iter().filter(is_current).cloned().collect())
}

pub fn write(dir: &Path, map: &Codemap, run: &Run) -> Result<Changes, Unwritable> {
    let old = earlier(dir);
    let before = old.as_ref().ok().and_then(|it| serde_json::from_value(it[4]["per_file_state"].clone()).ok());
    let mut changes = before.as_ref().map(|it| changes(it, &map.files)).unwrap_or_default();
    (changes.is_full_build, changes.rebuilt_because) =
        (run.is_full || before.is_none(), old.as_ref().err().cloned().flatten());
    let old = old.unwrap_or_default();
    let mut warnings = json!(map.warnings);
    drift(dir, map).into_iter().for_each(|it| warnings["codemap_drift"] = json!(it));
    let bodies = [json!(map.structure), json!(map.dependencies), json!(map.functions), warnings];
    let mut due: Vec<(&'static str, Value)> = Vec::new();
    for (at, body) in bodies.into_iter().enumerate() {
        let generated_at = old.get(at).and_then(|it| it["generated_at"].as_str()).unwrap_or(run.now);
        let mut new = json!(Headed { schema_version: 1, generated_at, body });
        if old.get(at) != Some(&new) {
            new["generated_at"] = json!(run.now);
            due.push((NAMES[at], new));
        }
    }
    let new = json!(Headed { schema_version: 2, generated_at: run.now, body: state(map, run, &changes, old.get(4)) });
    let is_same = |key: &str| old.get(4).is_some_and(|it| it[key] == new[key]);
    if run.is_full
        || !due.is_empty()
        || !["cartographer_version", "spec_config_hash", "capabilities", "per_file_state"].into_iter().all(is_same)
    {
        due.push((STATE, new));
    }
    changes.written = due.iter().map(|it| it.0).collect();
    publish(dir, &due).map_err(|cause| Unwritable { path: dir.to_owned(), cause }).map(|()| changes)
}

fn publish(dir: &Path, files: &[(&str, Value)]) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    // A run that was killed leaves these. One that is still going is younger.
    let is_abandoned = |it: &fs::DirEntry| {
        it.file_name().to_string_lossy().starts_with(STAGED)
            && it
                .metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > Duration::from_secs(600)))
    };
    fs::read_dir(dir)?.flatten().filter(is_abandoned).for_each(|it| drop(fs::remove_file(it.path())));
    let texts: Vec<Vec<u8>> =
        files.par_iter().map(|(_, it)| serde_json::to_vec_pretty(it)).collect::<Result<_, _>>()?;
    let stage = |text: &Vec<u8>| {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.prefix(STAGED).tempfile_in(dir)?;
        file.write_all(text).and_then(|()| file.write_all(b"\n")).map(|()| file)
    };
    let staged: Vec<_> = texts.iter().map(stage).collect::<io::Result<_>>()?;
    staged
        .into_iter()
        .zip(files)
        .try_for_each(|(file, (name, _))| file.persist(dir.join(name)).map(drop).map_err(|it| it.error))
}
