//! Renders an analysis as a Codebase Intelligence Document (CID) or as a graph, and puts a CID on disk.
//!
//! Nothing here analyses. Text from the repository reaches a page only through [`markdown`]'s escapes.

mod cid;
pub mod graphs;
mod markdown;
mod names;
mod pages;
mod store;
pub mod terminal;
mod triage;

pub use cid::{Artifacts, CID_VERSION, Cid, Extent, Metadata, ModuleEntry, Ratified, Settings, StaleCard};
pub use names::cards;
pub use pages::{Report, stale_card, status_page};
pub use store::{Staged, Store, StoreError};
pub use triage::{Triage, TriageError};
