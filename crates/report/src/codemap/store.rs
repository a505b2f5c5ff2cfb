//! A codemap on disk. A file is replaced only if it has changed, and `state.json` goes last.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use coderec_source::atomic::{self, Access, PendingFile};
use coderec_source::hash::Digest;
use coderec_source::{Redacted, text};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Codemap;
use super::state::BUILD_METHOD;
pub use super::state::{Changes, State};

const STRUCTURE: &str = "structure.json";
const DEPENDENCIES: &str = "dependencies.json";
const FUNCTIONS: &str = "functions.json";
const WARNINGS: &str = "warnings.json";
const STATE: &str = "state.json";
pub const NAMES: [&str; 5] = [STRUCTURE, DEPENDENCIES, FUNCTIONS, WARNINGS, STATE];

const STATE_SCHEMA_VERSION: u32 = 2;
/// That of the other four files.
const SCHEMA_VERSION: u32 = 1;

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

/// A file of a codemap.
#[derive(Serialize, JsonSchema)]
pub struct Headed<'h, T> {
    schema_version: u32,
    generated_at: &'h str,
    #[serde(flatten)]
    body: T,
}

/// A file of the earlier map.
struct OldFile {
    text: String,
    generated_at: Option<String>,
}

impl OldFile {
    /// The error says why the map cannot be built on.
    fn read(dir: &Path, name: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Head {
            generated_at: Option<String>,
        }

        let Some(text) = read_plain_file(&dir.join(name)) else {
            return Err(format!("{name} is missing or unreadable"));
        };
        // A list would also be read as a `Head`.
        let is_object = text.trim_start().starts_with('{');
        match serde_json::from_str(&text) {
            Ok(Head { generated_at }) if is_object => Ok(Self { text, generated_at }),
            _ if text.contains("\n<<<<<<< ") || text.starts_with("<<<<<<< ") => {
                Err(format!("{name} has a merge conflict"))
            }
            _ => Err(format!("{name} is corrupt")),
        }
    }
}

/// The map that is on disk. It is empty if there is none to build on.
#[derive(Default)]
struct OldMap {
    files: BTreeMap<&'static str, OldFile>,
    state: Value,
}

impl OldMap {
    /// The error says why the map that is there cannot be built on.
    fn read(dir: &Path) -> Result<Self, String> {
        if NAMES
            .iter()
            .all(|name| dir.join(name).symlink_metadata().is_err())
        {
            return Ok(Self::default());
        }
        let read: Vec<_> = NAMES
            .par_iter()
            .map(|name| OldFile::read(dir, name))
            .collect();
        let mut files = BTreeMap::new();
        for (name, file) in NAMES.into_iter().zip(read) {
            files.insert(name, file?);
        }
        let state: Value = serde_json::from_str(&files[STATE].text).unwrap_or_default();
        if state["build_metadata"]["build_method"] != BUILD_METHOD {
            return Err("another tool wrote it".to_owned());
        }
        if state["schema_version"] != STATE_SCHEMA_VERSION {
            return Err("it has another version of the schema".to_owned());
        }
        Ok(Self { files, state })
    }

    /// The new text of the file `name`, unless it says what the old one does.
    fn renew(&self, name: &str, body: &impl Serialize, now: &str) -> Option<Redacted> {
        let old = self.files.get(name);
        // The text is written with the old time, so that the time alone makes no difference.
        let old_time = old.and_then(|old| old.generated_at.as_deref());
        let time = old_time.filter(|time| !time.is_empty()).unwrap_or(now);
        let mut text = Redacted::json(&Headed {
            schema_version: SCHEMA_VERSION,
            generated_at: time,
            body,
        });
        if old.is_some_and(|old| is_same_json(old.text.as_bytes(), text.as_bytes())) {
            return None;
        }
        let key = "\"generated_at\": ";
        let start = text.find(key).expect("the time was just written") + key.len();
        let end = start + Redacted::compact_json(&time).len();
        text.replace_range(start..end, &Redacted::compact_json(&now));
        Some(text)
    }
}

/// The text of a file. A link is not followed.
fn read_plain_file(path: &Path) -> Option<String> {
    if !path.symlink_metadata().ok()?.is_file() {
        return None;
    }
    text::decode(fs::read(path).ok()?)
}

/// The bytes of JSON without the white space between its tokens.
fn significant_bytes(json: &[u8]) -> impl Iterator<Item = u8> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    json.iter().copied().filter(move |&byte| {
        if byte == b'"' && !is_escaped {
            is_in_string = !is_in_string;
        }
        is_escaped = byte == b'\\' && !is_escaped;
        is_in_string || !byte.is_ascii_whitespace()
    })
}

/// Whether two JSON texts differ only in their layout, which a formatter may have changed.
fn is_same_json(one: &[u8], other: &[u8]) -> bool {
    const CHUNK_BYTES: usize = 4096;
    // Most of a large file is the same up to the first change, and no string spans lines.
    let same_bytes = one
        .chunks(CHUNK_BYTES)
        .zip(other.chunks(CHUNK_BYTES))
        .take_while(|(a, b)| a == b)
        .map(|(chunk, _)| chunk.len())
        .sum();
    let start = memchr::memrchr(b'\n', &one[..same_bytes]).unwrap_or(0);
    significant_bytes(&one[start..]).eq(significant_bytes(&other[start..]))
}

/// The entries of `codemap_drift`, which another tool appends, whose files are as they were.
fn current_drift(dir: &Path, map: &Codemap) -> Option<Vec<Value>> {
    let read = |name: &str| serde_json::from_str::<Value>(&read_plain_file(&dir.join(name))?).ok();
    let mut entries = read(WARNINGS)?["codemap_drift"].as_array()?.clone();
    let state = read(STATE).unwrap_or_default();
    entries.retain(|entry| {
        let Some(file) = entry["path"].as_str().or(entry["file"].as_str()) else {
            return true;
        };
        let old_hash = &state["per_file_state"][file]["content_hash"];
        map.files
            .get(file)
            .is_some_and(|new| *old_hash == new.content_hash)
    });
    Some(entries)
}

/// Moves each file that has a name of the map but is no part of one into `edited/`. Gives its old
/// and its new path.
pub fn keep_foreign_files(dir: &Path) -> Result<Vec<[PathBuf; 2]>, Unwritable> {
    let mut moved = Vec::new();
    for name in NAMES {
        let file = dir.join(name);
        let Some(text) = read_plain_file(&file) else {
            continue;
        };
        let has_head = text.contains("\"schema_version\"") && text.contains("\"generated_at\"");
        if has_head || text.trim().is_empty() {
            continue;
        }
        let folder = dir.join("edited");
        let copy = folder.join(format!("{}-{name}", &Digest::of(&text).short()[..8]));
        let move_file = || {
            if folder.is_symlink() {
                return Err(io::Error::other("it is a link"));
            }
            fs::create_dir_all(&folder)?;
            fs::rename(&file, &copy)
        };
        if let Err(cause) = move_file() {
            return Err(Unwritable {
                path: folder,
                cause,
            });
        }
        moved.push([file, copy]);
    }
    Ok(moved)
}

pub fn write(dir: &Path, map: &Codemap, run: &Run) -> Result<Changes, Unwritable> {
    let (old, rebuilt_because) = match OldMap::read(dir) {
        Ok(old) => (old, None),
        Err(cause) => (OldMap::default(), Some(cause)),
    };
    let old_files = BTreeMap::deserialize(&old.state["per_file_state"]).ok();
    let mut changes = match &old_files {
        Some(old_files) => Changes::between(old_files, &map.files),
        None => Changes::default(),
    };
    changes.is_full_build = run.is_full || old_files.is_none();
    changes.rebuilt_because = rebuilt_because;

    let mut warnings = json!(map.warnings);
    if let Some(drift) = current_drift(dir, map) {
        warnings["codemap_drift"] = Value::Array(drift);
    }
    let renew = |name| match name {
        STRUCTURE => old.renew(name, &map.structure, run.now),
        DEPENDENCIES => old.renew(name, &map.dependencies, run.now),
        FUNCTIONS => old.renew(name, &map.functions, run.now),
        _ => old.renew(name, &warnings, run.now),
    };
    let mut due: Vec<(&'static str, Redacted)> = [STRUCTURE, DEPENDENCIES, FUNCTIONS, WARNINGS]
        .into_par_iter()
        .filter_map(|name| Some((name, renew(name)?)))
        .collect();

    let state = State::new(map, run, &changes, &old.state);
    let is_state_current =
        old_files.as_ref() == Some(&map.files) && state.has_settings_of(&old.state);
    if run.is_full || !due.is_empty() || !is_state_current {
        let file = Headed {
            schema_version: STATE_SCHEMA_VERSION,
            generated_at: run.now,
            body: state,
        };
        due.push((STATE, Redacted::json(&file)));
    }
    publish(dir, &due).map_err(|cause| Unwritable {
        path: dir.to_owned(),
        cause,
    })?;
    changes.written = due.into_iter().map(|(name, _)| name).collect();
    Ok(changes)
}

fn publish(dir: &Path, files: &[(&str, Redacted)]) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    atomic::remove_abandoned(dir)?;
    let pending: Vec<PendingFile> = files
        .par_iter()
        .map(|(_, text)| PendingFile::in_folder(dir, Access::Default, &[text.as_bytes()]))
        .collect::<io::Result<_>>()?;
    for (file, (name, _)) in pending.into_iter().zip(files) {
        file.commit(&dir.join(name))?;
    }
    Ok(())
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
        assert!(!is_same_json(b"[\"a\\\" b\"]", b"[\"a\\\"b\"]"));
        assert!(!is_same_json(b"[1]", b"[1, 2]"));
    }
}
