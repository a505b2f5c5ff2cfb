//! The four files of a ledger. They may share a folder with a CID.

use std::path::{Path, PathBuf};

use coderec_explain::mechanisms::{Inventory, Ledger};
use coderec_source::{Identity, Redacted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page;
use crate::StoreError;
use crate::document::markdown;
use crate::output::{Kept, Staging};

const PAGE: &str = "mechanisms.md";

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

/// Gives the path of the page, and the edited files that were moved aside.
pub fn write(
    dir: &Path,
    owner: &Identity,
    ledger: &LedgerFile,
    inventory: &InventoryFile,
) -> Result<(PathBuf, Vec<Kept>), StoreError> {
    let mut staging = Staging::begin(dir, Some(owner))?;
    let ledger_page = page::build(&ledger.header, &ledger.ledger);
    let inventory_page = super::inventory::build(&ledger.header, &inventory.inventory);
    staging.write(PAGE, &markdown::page(&ledger_page))?;
    staging.write("inventory.md", &markdown::page(&inventory_page))?;
    staging.write("inventory.json", &Redacted::json(inventory))?;
    staging.write("mechanisms.json", &Redacted::json(ledger))?;
    Ok((dir.join(PAGE), staging.publish(&[])?))
}
