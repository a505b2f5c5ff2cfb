//! A codemap on disk. Each file is replaced by a rename, `state.json` last, and only if it has
//! changed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use coderec_source::hash::Digest;
use coderec_source::text;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Capabilities, Codemap, FileState};

const STATE: &str = "state.json";
pub const NAMES: [&str; 5] = [
    "structure.json",
    "dependencies.json",
    "functions.json",
    "warnings.json",
    STATE,
];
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

/// A file of the earlier map.
struct Old {
    text: String,
    generated_at: Option<String>,
}

/// The earlier files and their state, or why they cannot be built on. With no map at all there is
/// no reason.
fn earlier(dir: &Path) -> Result<(Vec<Old>, Value), Option<String>> {
    #[derive(Deserialize)]
    struct Head {
        generated_at: Option<String>,
    }
    if NAMES
        .iter()
        .all(|it| dir.join(it).symlink_metadata().is_err())
    {
        return Err(None);
    }
    let read = |name: &&str| {
        let text = plain_text(&dir.join(name))
            .ok_or_else(|| format!("{name} is missing or unreadable"))?;
        match serde_json::from_str::<Head>(&text)
            .ok()
            .filter(|_| text.trim_start().starts_with('{'))
        {
            Some(Head { generated_at }) => Ok(Old { text, generated_at }),
            None if text.contains("\n<<<<<<< ") || text.starts_with("<<<<<<< ") => {
                Err(format!("{name} has a merge conflict"))
            }
            None => Err(format!("{name} is corrupt")),
        }
    };
    let all: Vec<Result<Old, String>> = NAMES.par_iter().map(read).collect();
    let all: Vec<Old> = all.into_iter().collect::<Result<_, _>>().map_err(Some)?;
    let state: Value = serde_json::from_str(&all[4].text).unwrap_or_default();
    match (
        &state["build_metadata"]["build_method"],
        &state["schema_version"],
    ) {
        (method, _) if method != METHOD => Err(Some("another tool wrote it".to_owned())),
        (_, version) if version != 2 => {
            Err(Some("it has another version of the schema".to_owned()))
        }
        _ => Ok((all, state)),
    }
}

fn plain_text(file: &Path) -> Option<String> {
    file.symlink_metadata()
        .ok()
        .filter(|it| it.is_file())
        .and_then(|_| text::decode(fs::read(file).ok()?))
}

/// Whether two JSON texts differ only in their layout, which a formatter may have changed.
fn is_same_json(one: &[u8], other: &[u8]) -> bool {
    fn tokens(text: &[u8]) -> impl Iterator<Item = &u8> {
        let mut in_string = false;
        let mut is_escaped = false;
        text.iter().filter(move |it| {
            (in_string, is_escaped) = (
                in_string != (**it == b'"' && !is_escaped),
                **it == b'\\' && !is_escaped,
            );
            in_string || !it.is_ascii_whitespace()
        })
    }
    // Most of a large file is the same up to the first change, and no string spans lines.
    let same = one
        .chunks(4096)
        .zip(other.chunks(4096))
        .take_while(|(a, b)| a == b)
        .map(|it| it.0.len())
        .sum();
    let start = memchr::memrchr(b'\n', &one[..same]).unwrap_or(0);
    tokens(&one[start..]).eq(tokens(&other[start..]))
}

fn pretty(value: &impl Serialize) -> Vec<u8> {
    let mut text = serde_json::to_vec_pretty(value).expect("every key is a string");
    text.push(b'\n');
    text
}

/// The new text of a file, unless it says what the old one does.
fn renewed(body: &impl Serialize, old: Option<&Old>, now: &str) -> Option<Vec<u8>> {
    let then = old
        .and_then(|it| it.generated_at.as_deref())
        .filter(|it| !it.is_empty());
    let mut text = pretty(&Headed {
        schema_version: 1,
        generated_at: then.unwrap_or(now),
        body,
    });
    if old.is_some_and(|it| is_same_json(it.text.as_bytes(), &text)) {
        return None;
    }
    let [then, now] = [then.unwrap_or(now), now].map(|it| format!(": {}", json!(it)));
    let start = memchr::memmem::find(&text, then.as_bytes()).expect("the time was just written");
    text.splice(start..start + then.len(), now.bytes());
    Some(text)
}

fn changes(before: &BTreeMap<String, FileState>, now: &BTreeMap<String, FileState>) -> Changes {
    let mut gone: BTreeMap<&str, VecDeque<&String>> = BTreeMap::new();
    for (path, it) in before.iter().filter(|it| !now.contains_key(it.0)) {
        gone.entry(&it.content_hash).or_default().push_back(path);
    }
    let mut changes = Changes::default();
    for (path, state) in now {
        match before.get(path) {
            Some(old) => changes
                .modified
                .extend((old.content_hash != state.content_hash).then(|| path.clone())),
            None => match gone
                .get_mut(state.content_hash.as_str())
                .and_then(VecDeque::pop_front)
            {
                Some(old) => changes.renamed.push([old.clone(), path.clone()]),
                None => changes.added.push(path.clone()),
            },
        }
    }
    changes.deleted = gone.into_values().flatten().cloned().collect();
    changes.deleted.sort();
    changes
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

fn state<'s>(
    map: &'s Codemap,
    run: &'s Run,
    changes: &Changes,
    old: Option<&'s Value>,
) -> State<'s> {
    let files = map.files.len();
    let refreshed = old.filter(|_| !changes.is_full_build);
    let files_analyzed = if changes.is_full_build {
        files
    } else {
        changes.added.len() + changes.modified.len()
    };
    State {
        cartographer_version: concat!("coderec ", env!("CARGO_PKG_VERSION")),
        created_at: old
            .and_then(|it| it["created_at"].as_str())
            .unwrap_or(run.now),
        last_full_build_at: refreshed
            .and_then(|it| it["last_full_build_at"].as_str())
            .unwrap_or(run.now),
        last_full_build_commit: refreshed
            .map_or(run.commit, |it| it["last_full_build_commit"].as_str()),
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
    let read = |name: &str| serde_json::from_str::<Value>(&plain_text(&dir.join(name))?).ok();
    let warnings = read("warnings.json").filter(|it| it["codemap_drift"].is_array())?;
    let state = read(STATE).unwrap_or_default();
    let is_current = |it: &&Value| {
        let file = it["path"].as_str().or(it["file"].as_str());
        file.is_none_or(|file| {
            map.files.get(file).is_some_and(|now| {
                state["per_file_state"][file]["content_hash"] == now.content_hash
            })
        })
    };
    Some(
        warnings["codemap_drift"]
            .as_array()?
            .iter()
            .filter(is_current)
            .cloned()
            .collect(),
    )
}

/// Moves each file that has a name of the map but is no part of one into `edited/`. Gives its old
/// and its new path.
pub fn keep_foreign_files(dir: &Path) -> Result<Vec<[PathBuf; 2]>, Unwritable> {
    let mut moved = Vec::new();
    for name in NAMES {
        let file = dir.join(name);
        let Some(text) = plain_text(&file) else {
            continue;
        };
        if text.trim().is_empty()
            || text.contains("\"schema_version\"") && text.contains("\"generated_at\"")
        {
            continue;
        }
        let folder = dir.join("edited");
        let copy = folder.join(format!("{}-{name}", &Digest::of(&text).short()[..8]));
        let is_link = || io::Error::other("it is a link");
        let made = if folder.is_symlink() {
            Err(is_link())
        } else {
            fs::create_dir_all(&folder)
        };
        made.and_then(|()| fs::rename(&file, &copy))
            .map_err(|cause| Unwritable {
                path: folder,
                cause,
            })?;
        moved.push([file, copy]);
    }
    Ok(moved)
}

pub fn write(dir: &Path, map: &Codemap, run: &Run) -> Result<Changes, Unwritable> {
    let old = earlier(dir);
    let before = old
        .as_ref()
        .ok()
        .and_then(|it| BTreeMap::deserialize(&it.1["per_file_state"]).ok());
    let mut changes = before
        .as_ref()
        .map(|it| changes(it, &map.files))
        .unwrap_or_default();
    (changes.is_full_build, changes.rebuilt_because) = (
        run.is_full || before.is_none(),
        old.as_ref().err().cloned().flatten(),
    );
    let (old, old_state) = old.unwrap_or_default();
    let mut warnings = json!(map.warnings);
    if let Some(it) = drift(dir, map) {
        warnings["codemap_drift"] = json!(it);
    }
    let text = |at| match at {
        0 => renewed(&map.structure, old.get(at), run.now),
        1 => renewed(&map.dependencies, old.get(at), run.now),
        2 => renewed(&map.functions, old.get(at), run.now),
        _ => renewed(&warnings, old.get(at), run.now),
    };
    let mut due: Vec<(&'static str, Vec<u8>)> = (0..4)
        .into_par_iter()
        .filter_map(|at| Some((NAMES[at], text(at)?)))
        .collect();
    let new = state(
        map,
        run,
        &changes,
        Some(&old_state).filter(|it| it.is_object()),
    );
    let is_same = before.as_ref() == Some(&map.files)
        && old_state["cartographer_version"] == new.cartographer_version
        && old_state["spec_config_hash"] == json!(new.spec_config_hash)
        && old_state["capabilities"] == json!(new.capabilities);
    if run.is_full || !due.is_empty() || !is_same {
        due.push((
            STATE,
            pretty(&Headed {
                schema_version: 2,
                generated_at: run.now,
                body: new,
            }),
        ));
    }
    changes.written = due.iter().map(|it| it.0).collect();
    publish(dir, &due)
        .map_err(|cause| Unwritable {
            path: dir.to_owned(),
            cause,
        })
        .map(|()| changes)
}

fn publish(dir: &Path, files: &[(&str, Vec<u8>)]) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    // A run that was killed leaves these. One that is still going is younger.
    let is_abandoned = |it: &fs::DirEntry| {
        it.file_name().to_string_lossy().starts_with(STAGED)
            && it
                .metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > Duration::from_secs(600)))
    };
    for it in fs::read_dir(dir)?.flatten().filter(is_abandoned) {
        drop(fs::remove_file(it.path()));
    }
    let stage = |(_, text): &(&str, Vec<u8>)| {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.prefix(STAGED).tempfile_in(dir)?;
        file.write_all(text).map(|()| file)
    };
    let staged: Vec<_> = files.par_iter().map(stage).collect::<io::Result<_>>()?;
    staged
        .into_iter()
        .zip(files)
        .try_for_each(|(file, (name, _))| {
            file.persist(dir.join(name))
                .map(drop)
                .map_err(|it| it.error)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_is_no_change_but_a_blank_in_a_string_is() {
        assert!(is_same_json(
            b"{\"a\\\"\": [1, 2]}",
            b"{\n\t\"a\\\"\": [\n1,\n2\n]\n}\n"
        ));
        assert!(
            !is_same_json(b"[\"a\\\" b\"]", b"[\"a\\\"b\"]") && !is_same_json(b"[1]", b"[1, 2]")
        );
    }
}
