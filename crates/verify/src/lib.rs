//! The gates, which read a CID's Markdown as it is on disk and check it against the source as it is
//! now.
//!
//! Paths, anchors, quotations, hashes and versions are checked from the source's bytes alone. What
//! takes analysis is compared with an [`Analysis`] that the caller hands in, and is counted apart.
//! This crate knows neither the graph, nor the code that wrote the CID, nor the cache.

mod analysis;
mod documents;
mod gate;
mod markdown;
mod sources;
mod verdict;

pub use analysis::{Analysis, ContractKind, Coverage, ModuleFacts, Quality};
pub use documents::{
    CLAIMS_END, CLAIMS_START, DIGESTS_FILE, Documents, JSON_FILE, STATUS_FILE, TRIAGE_FILE,
    without_claims,
};
pub use gate::run;
pub use markdown::MODEL_MARK;
pub use verdict::{Gate, GateStatus, Status, Verification};
