//! One finding, as `cid.json` has it.

use std::collections::HashMap;

use coderec_source::Anchor;
use coderec_source::hash::Digest;
use coderec_source::prose::thousands;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::findings::{Severity, Tracked, Tracking, Verdict};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Contradiction,
    DeadCode,
    Coupling,
    Invariant,
    TypeGap,
    Duplication,
    VersionConflict,
}

impl Kind {
    /// What the ids of its findings start with.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Contradiction => "C",
            Self::DeadCode => "D",
            Self::Coupling => "IC",
            Self::Invariant => "UI",
            Self::TypeGap => "TG",
            Self::Duplication => "DU",
            Self::VersionConflict => "VC",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Contradiction => "Contradictions",
            Self::DeadCode => "Dead code",
            Self::Coupling => "Implicit coupling",
            Self::Invariant => "Undocumented invariants",
            Self::TypeGap => "Type gaps",
            Self::Duplication => "Duplication",
            Self::VersionConflict => "Version conflicts",
        }
    }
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
    /// The runtime or deploy boundary that a fix would cross, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boundary: Option<String>,
    /// The cause that it shares with other findings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// Why the repository wants it dropped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exemption: Option<Excuse>,
    #[serde(default)]
    pub tracking: Tracking,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Group {
    pub id: String,
    /// What its findings are, in the plural and with no number before it.
    pub of: String,
}

/// An exemption in the config, or a suppression in a comment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Excuse {
    pub reason: String,
    /// It has none if the config lies outside the source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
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

impl Tracked for Finding {
    fn stable_id(&self) -> &str {
        &self.id
    }

    fn file(&self) -> &str {
        &self.file
    }

    fn tracking(&self) -> &Tracking {
        &self.tracking
    }

    fn involves(&self, file: &str) -> bool {
        self.related.iter().any(|anchor| anchor.file == file)
    }
}

/// An id made of `prefix` and a hash of `parts`. Decisions are stored under such ids, so this must
/// not change.
pub fn id(prefix: &str, parts: &[&str]) -> String {
    format!("{prefix}-{}", &Digest::of(parts.join("\n")).short()[..8])
}

/// Arranges `findings` as a reader sees them: those of one group share a row, which stands in the
/// place of the first.
pub fn rows<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Vec<&'f Finding>> {
    let mut rows = Vec::<Vec<&Finding>>::new();
    let mut row_of_group = HashMap::new();
    for finding in findings {
        let index = match &finding.group {
            Some(group) => *row_of_group.entry(&group.id).or_insert(rows.len()),
            None => rows.len(),
        };
        match rows.get_mut(index) {
            Some(row) => row.push(finding),
            None => rows.push(vec![finding]),
        }
    }
    rows
}

/// The title and the id of one of [`rows`].
pub fn heading<'f>(row: &[&'f Finding]) -> (String, &'f str) {
    match &row[0].group {
        Some(group) if row.len() > 1 => {
            (format!("{} {}", thousands(row.len()), group.of), &group.id)
        }
        _ => (row[0].title.clone(), &row[0].id),
    }
}
