//! What an output folder says of itself: whose it is, and what coderec wrote there.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use coderec_source::hash::Digest;
use coderec_source::{Identity, path, text};
use coderec_verify::{DIGESTS_FILE, JSON_FILE};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::is_own_page;
use crate::document::markdown::MARKER;
use crate::ledger::Header;
use crate::{Metadata, StoreError};

pub(super) const FILE: &str = ".coderec-output.json";

const SHA256_DIGITS: usize = 64;

#[derive(Clone, Default, serde::Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    pub repository: Option<Identity>,
    /// Names the project in a browser's storage. It stays the same when the repository is renamed.
    pub key: String,
    /// The digest of each file as it was written. While a run replaces a file, it has the old one
    /// and the new one.
    pub files: BTreeMap<String, Vec<String>>,
}

/// Who made the present contents of a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    Coderec,
    /// Someone has changed what coderec wrote.
    Editor,
    /// It has the look of one of our pages, but there is no record to tell whether it was edited.
    Unknown,
    /// It is a page of someone's own.
    Stranger,
}

/// Git may change the line ends of a committed copy, which is no edit.
pub(super) fn digest(bytes: &[u8]) -> String {
    if bytes.contains(&b'\r') {
        let mut without_returns = bytes.to_vec();
        without_returns.retain(|byte| *byte != b'\r');
        return Digest::of(without_returns).short();
    }
    Digest::of(bytes).short()
}

/// The value in a JSON file, if it is there and has that shape.
fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_str(&text::decode(fs::read(file).ok()?)?).ok()
}

impl Manifest {
    pub fn of(dir: &Path) -> Result<Self, StoreError> {
        let path = dir.join(FILE);
        match read(&path) {
            None if path.exists() => Err(StoreError::Stored {
                path,
                cause: "it is damaged".to_owned(),
            }),
            found => Ok(found.unwrap_or_default()),
        }
    }

    pub fn author(&self, name: &str, bytes: &[u8]) -> Author {
        let written = self.files.get(name);
        if written.is_some_and(|digests| digests.contains(&digest(bytes))) {
            return Author::Coderec;
        }
        let text = String::from_utf8_lossy(bytes);
        if ["md", "html"].contains(&path::extension(name)) && !is_own_page(&text) {
            Author::Stranger
        } else if written.is_none() && has_own_shape(name, &text) {
            if path::extension(name) == "md" {
                Author::Unknown
            } else {
                Author::Coderec
            }
        } else {
            Author::Editor
        }
    }
}

/// Whether a file that no manifest lists looks as coderec leaves it. The manifest may have been
/// left behind when the folder was copied, and the first format had none.
fn has_own_shape(name: &str, text: &str) -> bool {
    match path::extension(name) {
        "md" | "html" => text.trim_end().ends_with(MARKER),
        "sarif" => text.contains("\"name\": \"coderec\""),
        "png" => true,
        "jsonl" => text.lines().all(|line| line.contains("\"fingerprint\":")),
        _ if name == DIGESTS_FILE => text.lines().all(|line| {
            line.rsplit('\t')
                .next()
                .is_some_and(|digest| digest.len() == SHA256_DIGITS)
        }),
        _ => {
            text.trim() == "[]"
                || ["\"sot_root\":", "\"blast_radius\":"]
                    .iter()
                    .any(|key| text.contains(key))
        }
    }
}

/// The repositories that the output in `dir` is about. A folder with no manifest may have one for
/// each kind of output.
pub fn owners(dir: &Path) -> Result<Vec<Identity>, StoreError> {
    #[derive(Deserialize)]
    struct Cid {
        metadata: Metadata,
    }

    if let Some(owner) = Manifest::of(dir)?.repository {
        return Ok(vec![owner]);
    }
    let mut owners = Vec::new();
    if let Some(Cid { metadata }) = read(&dir.join(JSON_FILE)) {
        owners.push(Identity {
            root: metadata.state.sot_root,
            prefix: Some(metadata.repository_path),
            commit: metadata.state.commit_sha,
            root_commit: metadata.history.and_then(|history| history.root_commit),
            snapshot_hash: metadata.state.snapshot_hash,
            ..Identity::default()
        });
    }
    for name in [
        "hunt/hunt.json",
        "hunt.json",
        "mechanisms.json",
        "inventory.json",
    ] {
        let Some(header) = read::<Header>(&dir.join(name)) else {
            continue;
        };
        if owners.iter().all(|known| known.root != header.sot_root) {
            owners.push(Identity {
                root: header.sot_root,
                commit: header.commit_sha,
                root_commit: header.root_commit,
                ..Identity::default()
            });
        }
    }
    Ok(owners)
}
