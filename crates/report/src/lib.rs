//! Renders an analysis as a Codebase Intelligence Document (CID) or as a graph, and puts a CID on
//! disk.
//!
//! Nothing here analyses. Text from the repository reaches a page only through [`markdown`]'s
//! escapes.

pub mod check;
mod cid;
pub mod claims;
pub mod codemap;
pub mod graphs;
pub mod html;
pub mod hunt;
mod json_lines;
pub mod ledger;
pub mod listing;
mod markdown;
mod names;
mod output;
mod pages;
pub mod sarif;
mod store;
pub mod terminal;
mod triage;

pub use cid::{
    Artifacts, CID_VERSION, Cid, Extent, Metadata, ModuleEntry, Note, NoteKind, Ratified, Settings,
    StaleCard,
};
pub use json_lines::entries;
pub use names::cards;
pub use output::{Kept, owners};
pub use pages::{Report, rules_page, stale_card, status_page};
pub use store::{Staged, Store, StoreError};
pub use triage::{Imported, Ruling, SharedDecision, TEAM_FILE, Team, Triage, TriageError};
