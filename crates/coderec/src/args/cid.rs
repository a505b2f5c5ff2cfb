//! The flags of the commands that write or verify a CID.

use std::path::PathBuf;

use clap::Args;
use coderec_session::{FullOptions, MechanismsOptions, ScopeOptions};

use super::{FindingsFormat, Source};
use crate::models::ModelArgs;

#[derive(Debug, Args)]
pub struct Full {
    /// The source root; the same as --sot. For `full`, also the address of a git repository
    #[arg(conflicts_with = "sot")]
    pub dir: Option<PathBuf>,
    /// Take over an output folder that was written for another repository, with its decisions,
    /// claims and answers
    #[arg(long)]
    pub adopt: bool,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Args)]
pub struct Scope {
    /// Files or folders, from the source root or absolute inside it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// How many steps of neighbours to take, in both directions
    #[arg(long, value_name = "N", default_value = "1")]
    depth: usize,
    /// Go on although the scope and its neighbours are over half of all modules
    #[arg(long)]
    force_scope: bool,
    /// Accept that reflection may hide callers, which otherwise makes the CID DEGRADED
    #[arg(long)]
    waive_low_confidence: bool,
    #[command(flatten)]
    pub writing: Writing,
}

impl Scope {
    pub fn options(&self) -> ScopeOptions {
        ScopeOptions {
            paths: self.paths.clone(),
            depth: self.depth,
            force: self.force_scope,
            waive_low_confidence: self.waive_low_confidence,
        }
    }
}

#[derive(Debug, Args)]
pub struct Gc {
    /// Delete the stale cards that were last true at least this many days ago; 0 deletes all
    #[arg(long, value_name = "N")]
    pub stale_days: u32,
    /// The CID's folder [default: ./CID, or else the one for this root in your data directory]
    #[arg(long, value_name = "DIR")]
    pub cid: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Writing {
    /// Where to write the CID, outside the root [default: ./CID or, from inside the root, your data
    /// directory]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Go on although the tree has uncommitted changes; the CID is then at best DEGRADED
    #[arg(long)]
    pub allow_dirty: bool,
    #[command(flatten)]
    pub source: Source,
    /// Exit with 1 on DEGRADED too
    #[arg(long)]
    pub strict: bool,
    /// Open report.html in your browser
    #[arg(long)]
    pub open: bool,
    /// In how many files to trace lines through history for their reasons [default: 50]
    #[arg(long, value_name = "N")]
    pub blame: Option<usize>,
    #[command(flatten)]
    pub models: ModelArgs,
}

#[derive(Debug, Args)]
pub struct Mechanisms {
    /// The source root; the same as --sot
    #[arg(conflicts_with = "sot")]
    pub dir: Option<PathBuf>,
    /// Where to write the ledger, outside the root [default: where a CID would go]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Give candidate verdicts for a rewrite: `elixir`, or the file of another knowledge base
    #[arg(long, value_name = "TARGET")]
    target: Option<String>,
    /// Look only at this file or folder; may be repeated
    #[arg(long, value_name = "PATH")]
    scope: Vec<String>,
    /// Search at most this many files, those with the most fixes first
    #[arg(long, value_name = "N")]
    max_files: Option<usize>,
    /// Search at most this many bytes
    #[arg(long, value_name = "N")]
    max_bytes: Option<u64>,
    /// Keep at most this many mechanisms, the riskiest first
    #[arg(long, value_name = "N")]
    max_rows: Option<usize>,
    /// How many commits to read [default: 10000]
    #[arg(long, value_name = "N")]
    history_depth: Option<usize>,
    /// In how many files to trace lines through history for their reasons [default: 50]
    #[arg(long, value_name = "N")]
    pub blame: Option<usize>,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    pub models: ModelArgs,
}

impl Mechanisms {
    pub fn options(&self) -> MechanismsOptions {
        let Self {
            max_files,
            max_bytes,
            max_rows,
            history_depth,
            ..
        } = *self;
        let source = self.source.options();
        let out = self.out.clone();
        let target = self.target.clone();
        let scope = self.scope.clone();
        MechanismsOptions {
            source,
            out,
            target,
            scope,
            max_files,
            max_bytes,
            max_rows,
            history_depth,
        }
    }
}

impl Writing {
    pub fn options(&self) -> FullOptions {
        FullOptions {
            source: self.source.options(),
            allow_dirty: self.allow_dirty,
            out: self.out.clone(),
        }
    }
}

#[derive(Debug, Args)]
pub struct Verify {
    /// The CID's folder [default: ./CID, or else the one for this root in your data directory]
    #[arg(long, value_name = "DIR")]
    pub cid: Option<PathBuf>,
    /// Record the outcome in the CID
    #[arg(long)]
    pub write: bool,
    /// Leave out the files that git does not track
    #[arg(long)]
    pub tracked_only: bool,
    #[arg(long, value_enum, default_value_t = FindingsFormat::Text)]
    pub format: FindingsFormat,
    /// Exit with 1 on DEGRADED too
    #[arg(long)]
    pub strict: bool,
}
