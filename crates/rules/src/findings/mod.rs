//! What is wrong with a repository, and why it is the way it is.
//!
//! A rule argues against its own finding before it gives a verdict. Messages are plain text in
//! which names, paths and anchors are code spans; nothing here renders a document.

mod context;
mod copies;
mod cycles;
mod decisions;
mod draft;
mod exemptions;
mod finding;
#[cfg(test)]
mod fixture;
mod keys;
mod rules;
mod run;
mod tracking;

pub use decisions::{
    Confidence, Decision, Evidence, EvidenceKind, MODULE_WINDOW, decisions, gives_reason,
    rationale, register,
};
pub use exemptions::{Suppressed, suppressions};
pub use finding::{Excuse, Finding, Grade, Group, Kind, Severity, Verdict, heading, id, rows};
pub use rules::{RULES, Rule};
pub use run::{examine, examine_part, findings};
pub use tracking::{Exists, Reference, Tracked, Tracker, Tracking, normal_id};
