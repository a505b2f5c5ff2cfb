//! Gates on a repository's own documents and agent files.
//!
//! A gate reads, and never writes. It counts what it checked and what it could not, fails only what
//! is certainly wrong, and warns where it cannot judge.

mod context;
mod document;
mod exemptions;
pub(crate) mod gates;
mod outcome;
mod paths;
mod programs;
mod run;
mod tasks;

pub use context::{Context, is_chronicle};
pub(crate) use outcome::Look;
pub use outcome::{Exempt, Kind, Level, Outcome, Problem, Verdict};
pub use paths::Paths;
pub use run::{gates, run};
pub use tasks::Tasks;
