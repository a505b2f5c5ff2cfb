//! One finding, as `cid.json` has it.

use coderec_source::Anchor;
use coderec_source::hash::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Coupling,
    VersionConflict,
}

/// The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
}

/// What the evidence rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Grade {
    /// The graph, a manifest, or absence from a closed set.
    Structural,
    /// Names and conventions.
    Speculative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// The steelman fails, and the cost is concrete.
    Confirmed,
    /// True, but partly excused or unlikely to hurt.
    Downgraded,
    /// The steelman holds.
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// Comes from what the finding is about, so it survives edits.
    pub id: String,
    pub kind: Kind,
    pub rule: String,
    pub severity: Severity,
    pub grade: Grade,
    pub verdict: Verdict,
    pub title: String,
    pub file: String,
    pub line: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// The most telling first.
    pub related: Vec<Anchor>,
    /// What was seen, one fact to an entry.
    pub evidence: Vec<String>,
    /// The best case for leaving it as it is.
    pub steelman: String,
    /// A concrete failure, or "None found."
    pub impact: String,
    /// The paths of the modules that it touches.
    pub modules: Vec<String>,
    /// How many source files it touches.
    pub blast_radius: usize,
}

impl Finding {
    pub fn anchor(&self) -> Anchor {
        Anchor::line(&self.file, self.line)
    }

    /// Whether a person is asked to decide on it.
    pub fn is_open(&self) -> bool {
        self.verdict != Verdict::Dropped
    }
}

/// An id made of `prefix` and a hash of `parts`.
pub(crate) fn id(prefix: &str, parts: &[&str]) -> String {
    format!("{prefix}-{}", &Digest::of(parts.join("\n")).short()[..8])
}
