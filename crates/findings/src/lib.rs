//! What is wrong with a repository, and why it is the way it is.
//!
//! A rule argues against its own finding before it gives a verdict. Messages are plain text in which
//! names, paths and anchors are code spans; nothing here renders a document.

mod decisions;
mod finding;
#[cfg(test)]
mod fixture;
mod rules;

pub use decisions::{Confidence, Decision, Evidence, EvidenceKind, decisions};
pub use finding::{Finding, Grade, Kind, Severity, Verdict};
pub use rules::findings;
