//! The flags of `findings` and `triage`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use coderec_session::{FindingsOptions, Ruling, Severity};

use super::Source;

#[derive(Debug, Args)]
pub struct Stored {
    /// The CID's folder [default: ./CID, or else the one for this root in your data directory]
    #[arg(long, value_name = "DIR")]
    pub cid: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Findings {
    /// The source root; the same as --sot
    #[arg(conflicts_with = "sot")]
    pub dir: Option<PathBuf>,
    /// Report only the findings that are new since the branch left REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Exit with 1 if a finding is at least this grave, and neither accepted nor deferred
    #[arg(long, value_name = "SEVERITY", ignore_case = true)]
    fail_on: Option<Gravity>,
    #[arg(long, value_enum, default_value_t = FindingsFormat::Text)]
    pub format: FindingsFormat,
    /// List every finding of a group, each with its evidence and its steelman
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    stored: Stored,
    #[command(flatten)]
    source: Source,
}

impl Findings {
    pub fn options(&self) -> FindingsOptions {
        FindingsOptions {
            source: self.source.options(),
            since: self.since.clone(),
            cid: self.stored.cid.clone(),
        }
    }

    pub fn fail_on(&self) -> Option<Severity> {
        self.fail_on.map(Severity::from)
    }
}

impl From<Gravity> for Severity {
    fn from(gravity: Gravity) -> Self {
        match gravity {
            Gravity::Critical => Self::Critical,
            Gravity::High => Self::High,
            Gravity::Medium => Self::Medium,
            Gravity::Low => Self::Low,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Gravity {
    Critical,
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum FindingsFormat {
    Text,
    Json,
    Sarif,
}

#[derive(Debug, Args)]
pub struct Triage {
    /// The id of a finding or of a group
    #[arg(requires = "decision")]
    pub id: Option<String>,
    /// FIX, ACCEPT, DEFER or INVESTIGATE, in any letter case; UNDECIDED takes a decision back
    pub decision: Option<Ruling>,
    /// The reason [default: the one that is there]
    #[arg(long, value_name = "TEXT", requires = "id", allow_hyphen_values = true)]
    pub why: Option<String>,
    /// Record the decisions that report.html exported to this file
    #[arg(long, value_name = "FILE", conflicts_with = "id")]
    pub import: Option<PathBuf>,
    #[command(flatten)]
    pub stored: Stored,
}
