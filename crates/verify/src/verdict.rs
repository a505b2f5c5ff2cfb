//! The outcome of the gates, and the precedence of statuses.

use coderec_source::StaleReason;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Of two statuses, the greater wins.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    #[default]
    Valid,
    Degraded,
    Stale,
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum GateStatus {
    Pass,
    Fail,
    Warn,
    /// It checked nothing.
    Unverifiable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    pub gate: u8,
    pub name: String,
    pub status: GateStatus,
    /// The sum of the two counts below.
    pub checked: usize,
    /// Claims that were checked from bytes alone.
    pub against_source: usize,
    /// Claims that were compared with an analysis.
    pub rederived: usize,
    pub not_checked: usize,
    /// The status that this gate alone would give the CID.
    pub effect: Status,
    /// Every failure, then every warning and note.
    pub details: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verification {
    pub status: Status,
    /// What the gates alone give, whatever the state of the tree.
    pub gate_status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stale_reason: Option<StaleReason>,
    /// The files of the CID that no longer say what the source would give.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale_documents: Vec<String>,
    /// If it is stale, the files of the source that were changed, added or removed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_files: Vec<String>,
    /// A sentence for each recorded claim whose source has changed. The next `full` downgrades it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_claims: Vec<String>,
    pub gates: Vec<Gate>,
}

impl Verification {
    /// Sets the status: a dirty tree caps it at DEGRADED, and staleness beats all but INVALID.
    pub fn settle(&mut self, was_dirty: bool, stale_reason: Option<StaleReason>) {
        let dirty = if was_dirty {
            Status::Degraded
        } else {
            Status::Valid
        };
        self.stale_reason = stale_reason;
        self.status = self
            .gate_status
            .max(dirty)
            .max(stale_reason.map_or(Status::Valid, |_| Status::Stale));
    }
}

#[cfg(test)]
mod tests {
    use super::Status::{Degraded, Invalid, Stale, Valid};
    use super::*;

    #[test]
    fn statuses_have_their_precedence() {
        let moved = Some(StaleReason::HeadMoved);
        for (gate_status, was_dirty, stale, status) in [
            (Valid, false, None, Valid),
            (Valid, true, None, Degraded),
            (Degraded, true, moved, Stale),
            (Invalid, true, moved, Invalid),
        ] {
            let mut verification = Verification {
                gate_status,
                ..Verification::default()
            };
            verification.settle(was_dirty, stale);
            assert_eq!(
                (verification.status, verification.gate_status),
                (status, gate_status)
            );
        }
    }
}
