//! Gates on a repository's own documents and agent files.
//!
//! A gate reads, and never writes. It counts what it checked and what it could not, fails only what
//! is certainly wrong, and warns where it cannot judge. To add one, write its file under `gates`
//! and add it to [`GATES`].

mod context;
mod document;
mod exemptions;
mod gates;
mod outcome;
mod paths;
mod programs;
mod tasks;

pub use context::{Context, is_chronicle};
pub use gates::{GATES, Gate};
pub use outcome::{Exempt, Kind, Level, Outcome, Problem, Verdict};
pub use paths::Paths;
pub use tasks::Tasks;
