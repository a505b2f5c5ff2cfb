//! Turns an analysis into output: a Codebase Intelligence Document (CID), the other reports, the
//! codemap and graphs. It also keeps the files that users edit.
//!
//! Nothing here analyses. Every page is built as a [`document`], and every writer takes only
//! [`Redacted`](coderec_source::Redacted) text.

pub mod check;
mod cid;
pub mod claims;
pub mod codemap;
pub mod document;
pub mod graphs;
pub mod html;
pub mod hunt;
mod json_lines;
pub mod ledger;
pub mod listing;
mod names;
pub mod openapi;
mod output;
mod pages;
mod phrases;
pub mod sarif;
mod store;
pub mod terminal;
mod triage;

pub use cid::{
    Artifacts, CID_VERSION, Cid, Extent, FIRST_SCREEN_FILE, Metadata, ModuleEntry, Note, NoteKind,
    Ratified, Settings, StaleCard,
};
pub use json_lines::entries;
pub use names::cards;
pub use output::{Kept, is_own_page, json_lines, owners};
pub use pages::{CidPages, Report, rules_page, stale_card, status_page};
pub use store::{Staged, Store, StoreError};
pub use triage::{Imported, Ruling, SharedDecision, TEAM_FILE, Team, Triage, TriageError};
