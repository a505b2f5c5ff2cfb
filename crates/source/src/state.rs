//! The recorded state of a source, which shows later whether the source has changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;

/// What pins the source: a commit, or a hash of the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Git,
    Snapshot,
}

/// How the source differs from the state that was recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum StaleReason {
    HeadMoved,
    ContentChanged,
    TreeDirtied,
    DirtyContentChanged,
}

/// The commits behind the pinned one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct History {
    pub commits: usize,
    pub shallow: bool,
    /// The first commit, which tells one repository from another. A shallow clone has none.
    pub root_commit: Option<String>,
    pub last_date: String,
    pub last_subject: String,
}

/// The state of the source at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunState {
    pub sot_root: String,
    pub sot_mode: Mode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit_sha: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot_hash: Option<String>,
    pub dirty_at_start: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dirty_summary: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dirty_fingerprint_start: Option<String>,
}

impl RunState {
    /// Says how `now` differs from this state, or returns `None` if it does not.
    pub fn change_to(&self, now: &Self) -> Option<StaleReason> {
        if self.sot_mode != now.sot_mode || self.snapshot_hash != now.snapshot_hash {
            Some(StaleReason::ContentChanged)
        } else if self.commit_sha != now.commit_sha {
            Some(StaleReason::HeadMoved)
        } else if self.dirty_fingerprint_start == now.dirty_fingerprint_start {
            None
        } else {
            let stale_reason = if self.dirty_at_start {
                StaleReason::DirtyContentChanged
            } else {
                StaleReason::TreeDirtied
            };
            Some(stale_reason)
        }
    }

    /// Refuses a tree with uncommitted changes.
    pub fn require_clean(&self) -> Result<(), Error> {
        match &self.dirty_summary {
            Some(summary) => Err(Error::Dirty(summary.clone())),
            None => Ok(()),
        }
    }
}
