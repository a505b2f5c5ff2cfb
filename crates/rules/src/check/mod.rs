//! Gates on a repository's own documents and agent files.
//!
//! A gate reads, and never writes. It counts what it checked and what it could not, fails only what
//! is certainly wrong, and warns where it cannot judge.

mod context;
mod document;
mod exemptions;
pub(crate) mod gates;
mod mentions;
mod outcome;
mod paths;
mod run;
mod tasks;
mod tools;
mod wording;

pub use context::Context;
pub(crate) use outcome::Look;
pub use outcome::{Exempt, Kind, Level, Outcome, Problem, Verdict};
pub use paths::Paths;
pub use run::{gates, run};
pub use tasks::Tasks;
pub use tools::{Invocation, Tools};
pub use wording::is_chronicle;
