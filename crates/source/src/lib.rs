//! The source of truth: binds a root, then lists, reads, decodes and hashes its files.
//!
//! Nothing else in coderec touches the analysed tree, and nothing here writes to it or runs a
//! program that it names. Text that leaves for any output passes through [`redact`].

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
pub mod redact;
pub mod remote;
mod stamp;
pub mod stored;
pub mod text;
mod tree;

pub use anchor::Anchor;
pub use base::Base;
pub use binding::{History, Mode, Options, RunState, Source, StaleReason};
pub use error::Error;
pub use git::{Change, ChangeKind, Commit, Detail, Hunk, Patch, output as git_output};
pub use identity::Identity;
pub use ignored::IgnoreRules;
pub use language::Language;
pub use redact::Redacted;
pub use stamp::Stamp;
pub use tree::{LeftOut, Listing, MAX_FILE_BYTES, MemoryTree, Omission, Tree};
