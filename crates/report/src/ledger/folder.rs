//! The four files of a ledger. They may share a folder with a CID.

use std::fs;
use std::path::{Path, PathBuf};

use coderec_mechanisms::{Inventory, Ledger};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{inventory, page};
use crate::StoreError;
use crate::folder::{json, replace};
use crate::markdown::MARKER;

/// What both JSON files start with.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Header {
    /// The version and the build of coderec.
    pub coderec: String,
    pub project_name: String,
    pub sot_root: String,
    pub commit_sha: Option<String>,
    /// The first commit, by which another clone of the repository is known.
    pub root_commit: Option<String>,
    pub is_dirty: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LedgerFile {
    #[serde(flatten)]
    pub header: Header,
    #[serde(flatten)]
    pub ledger: Ledger,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct InventoryFile {
    #[serde(flatten)]
    pub header: Header,
    #[serde(flatten)]
    pub inventory: Inventory,
}

/// Replaces only what coderec wrote of the same repository. Gives the path of the page.
pub fn write(dir: &Path, ledger: &LedgerFile, listed: &InventoryFile) -> Result<PathBuf, StoreError> {
    let header = &ledger.header;
    let files = [
        ("mechanisms.md", page::render(header, &ledger.ledger)),
        ("inventory.md", inventory::render(header, &listed.inventory)),
        ("inventory.json", json(listed)),
        ("mechanisms.json", json(ledger)),
    ];
    for path in files.iter().map(|it| dir.join(it.0)).filter(|it| it.symlink_metadata().is_ok()) {
        let text = fs::read_to_string(&path).ok().filter(|_| !path.is_symlink()).unwrap_or_default();
        match serde_json::from_str::<Header>(&text) {
            Ok(other)
                if other.sot_root != header.sot_root
                    && (other.root_commit.is_none() || other.root_commit != header.root_commit) =>
            {
                return Err(StoreError::OtherLedger { path, other: other.sot_root });
            }
            // What follows the marker was added by someone.
            Err(_) if !text.trim_end().ends_with(MARKER) => return Err(StoreError::Foreign(path)),
            _ => {}
        }
    }
    replace(dir, &files)?;
    Ok(dir.join(files[0].0))
}
