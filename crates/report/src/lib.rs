//! Renders an analysis as a Codebase Intelligence Document (CID) or as a graph, and puts a CID on disk.
//!
//! Nothing here analyses. Text from the repository reaches a page only through [`markdown`]'s escapes.

pub mod check;
mod cid;
pub mod claims;
mod folder;
pub mod graphs;
pub mod html;
pub mod hunt;
pub mod ledger;
pub mod listing;
mod markdown;
mod names;
mod pages;
pub mod sarif;
mod store;
pub mod terminal;
mod triage;

pub use cid::{
    Artifacts, CID_VERSION, Cid, Extent, Metadata, ModuleEntry, Note, NoteKind, Ratified, Settings, StaleCard,
};
pub use names::cards;
pub use pages::{Report, rules_page, stale_card, status_page};
pub use store::{Staged, Store, StoreError};
pub use triage::{Ruling, SharedDecision, TEAM_FILE, Team, Triage, TriageError, entries};
