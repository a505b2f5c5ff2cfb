//! Says what a codebase is, how it hangs together, why, and what is wrong with it.
//!
//! This is the API under the command line: start a [`Session`], then call [`Session::full`],
//! [`Session::scope`], [`Session::cartography`], [`Session::gc`], [`Session::verify`],
//! [`Session::findings`], [`Session::triage`], [`Session::decide`], [`Session::export`],
//! [`Session::mechanisms`], [`Session::hunt`], [`Session::check`], [`Session::add_claim`],
//! [`Session::map`], [`Session::imports`], [`Session::calls`] or [`Session::modules`]. For queries,
//! [`Session::open`] gives a [`Workspace`].

mod agent;
mod analysis;
mod check;
mod claim_ledger;
mod config;
mod error;
mod examine;
mod facts;
mod findings;
mod freshness;
mod full;
mod graphs;
mod hunt;
mod inferred;
mod map;
mod mechanisms;
mod outcome;
mod places;
mod scope;
mod session;
mod stores;
mod triage;
mod unchanged;
mod unread;
mod verify;
mod watch;
mod why;
mod workspace;

pub use agent::{AgentSession, Job, JobState};
pub use check::Checked;
pub use claim_ledger::{NewClaim, NewDowngrade};
pub use coderec_assist::models::{Models, Options as ModelOptions};
pub use coderec_facts::{Access, Protocol};
pub use coderec_query::{
    EndpointFilter, EndpointList, FindKind, Found as Matches, Impact, Shown, Walk,
};
pub use coderec_report::graphs::{
    Around, CallGraph, Direction, ImportGraph, ModuleGraph, Printable,
};
pub use coderec_report::{
    Cid, Metadata, Ruling, SharedDecision, claims, ledger, listing, openapi, rules_page, sarif,
    terminal,
};
pub use coderec_rules::findings::{Finding, Severity};
pub use coderec_rules::hunt::{Answer, Layer, Reply};
pub use coderec_semantic::Progress;
pub use coderec_source::{Mode, Options as SourceOptions};
pub use coderec_verify::{Status, Verification};
pub use error::Error;
pub use findings::{FindingsOptions, Found};
pub use full::{FullOptions, Written};
pub use graphs::GraphOptions;
pub use hunt::{HuntOptions, Hunted, User};
pub use map::{MapOptions, Mapped};
pub use mechanisms::{Mechanisms, MechanismsOptions};
pub use outcome::Outcome;
pub use scope::{GcOptions, ScopeOptions};
pub use session::{Listener, Session, SessionOptions};
pub use triage::{Export, TriageOptions};
pub use unread::{Answered, Unread};
pub use verify::{Verified, VerifyOptions};
pub use why::{Clue, ClueKind, Why};
pub use workspace::Workspace;

/// The version, and a hash of the code that it was built from.
pub const BUILD: &str = env!("CODEREC_BUILD");
