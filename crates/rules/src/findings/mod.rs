//! What is wrong with a repository, and why it is the way it is.
//!
//! A rule argues against its own finding before it gives a verdict. Messages are plain text in
//! which names, paths and anchors are code spans; nothing here renders a document.

mod boundary;
mod catalogs;
mod config_files;
pub(crate) mod context;
mod copies;
mod cycles;
mod decisions;
pub(crate) mod exemptions;
mod finding;
mod finish;
#[cfg(test)]
pub(crate) mod fixture;
mod ids;
mod libraries;
mod lookups;
mod rank;
pub(crate) mod rules;
mod run;
mod suppressions;
mod tracking;

pub use crate::diagnostic::{Severity, Verdict};
pub use decisions::{
    Confidence, Decision, Evidence, EvidenceKind, MODULE_WINDOW, decisions, gives_reason,
    rationale, register,
};
pub use finding::{Excuse, Finding, Grade, Group, Kind, heading, id, rows};
pub use run::{examine, examine_part, findings};
pub use suppressions::{Suppressed, suppressions};
pub use tracking::{Exists, Reference, Tracked, Tracker, Tracking, normal_id};
