//! `cid.json`.

use coderec_findings::{Decision, Finding};
use coderec_gates::Verification;
use coderec_graph::{Dependency, Gap};
use coderec_source::{History, LeftOut, RunState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const CID_VERSION: &str = "1.0.0";

/// The flags that decide which files are the source. `verify` uses them again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub follow_symlinks: bool,
    pub accept_ignore: bool,
}

/// A finding that was accepted in triage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ratified {
    pub id: String,
    pub rationale: String,
}

/// All that a CID says and the source's files do not: from this and those files, it can be written again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metadata {
    pub project_name: String,
    pub generated_at: String,
    /// The version and the build of coderec.
    #[serde(default)]
    pub generator: String,
    #[serde(flatten)]
    pub state: RunState,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot_date: Option<String>,
    /// Why git was not used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot_reason: Option<String>,
    /// Where the root lies in its git repository. Empty at the top.
    #[serde(default)]
    pub repository_path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    #[serde(default)]
    pub settings: Settings,
    #[serde(default)]
    pub left_out: Vec<LeftOut>,
    /// How many files `.coderecignore` removed.
    #[serde(default)]
    pub ignored_files: usize,
    #[serde(default)]
    pub ratified: Vec<Ratified>,
}

impl Metadata {
    /// Whether both are about one repository: they share their first commit, their pinned commit or their place.
    pub fn is_same_repository(&self, other: &Self) -> bool {
        match [self, other].map(|it| it.history.as_ref().and_then(|history| history.root_commit.as_ref())) {
            [Some(ours), Some(theirs)] if ours == theirs => self.repository_path == other.repository_path,
            _ => {
                self.state.sot_root == other.state.sot_root
                    || (self.state.commit_sha.is_some() && self.pin() == other.pin())
            }
        }
    }

    fn pin(&self) -> (&Option<String>, &str) {
        (&self.state.commit_sha, &self.repository_path)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ModuleEntry {
    pub module_id: String,
    pub path: String,
    pub card: String,
}

/// Paths inside the CID.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Artifacts {
    pub system_map: String,
    pub coherence_report: String,
    pub decision_register: String,
    pub modules: Vec<ModuleEntry>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Cid {
    pub cid_version: String,
    pub metadata: Metadata,
    pub artifacts: Artifacts,
    pub verification: Verification,
    pub dependencies: Vec<Dependency>,
    /// Empty: see `not_analysed`.
    pub env: Vec<serde_json::Value>,
    /// Empty: see `not_analysed`.
    pub routes: Vec<serde_json::Value>,
    pub findings: Vec<Finding>,
    pub decisions: Vec<Decision>,
    /// Files that could not be read in full.
    pub gaps: Vec<Gap>,
    /// The lists above that are empty because nothing looked for their entries.
    pub not_analysed: Vec<String>,
}

impl Cid {
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a CID has only strings for keys") + "\n"
    }
}
