//! Binds the folder to analyse, and lists, reads, decodes and hashes its files.
//!
//! Nothing else in coderec touches the analysed tree, and nothing here writes to it or runs a
//! program that it names. Text that goes to any output passes through [`redact`].

mod anchor;
pub mod atomic;
mod base;
mod binding;
mod copy;
mod error;
mod git;
pub mod hash;
pub mod history;
mod identity;
mod ignored;
mod language;
pub mod path;
pub mod pattern;
pub mod prose;
pub mod records;
pub mod redact;
pub mod remote;
mod stamp;
mod state;
pub mod stored;
pub mod text;
mod tree;

pub use anchor::Anchor;
pub use base::Base;
pub use binding::{Options, Source};
pub use error::Error;
pub use git::{Change, ChangeKind, Commit, Detail, DiffLine, Hunk, Patch, output as git_output};
pub use identity::Identity;
pub use ignored::IgnoreRules;
pub use language::Language;
pub use redact::Redacted;
pub use stamp::Stamp;
pub use state::{History, Mode, RunState, StaleReason};
pub use tree::{LeftOut, Listing, MAX_FILE_BYTES, MemoryTree, Omission, Tree};
