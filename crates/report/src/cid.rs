//! `cid.json`.

use coderec_facts::{Flag, Process, Route, Store, UnknownVariable, Variable};
use coderec_rules::findings::{Decision, Finding};
use coderec_semantic::{Confidence, Dependency, Gap};
use coderec_source::{Anchor, History, LeftOut, RunState};
use coderec_verify::Verification;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const CID_VERSION: &str = "1.0.0";

/// The flags that decide which files are the source. `verify` uses them again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub follow_symlinks: bool,
    pub accept_ignore: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tracked_only: bool,
    /// The file that was given with `--config`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// The number that was given with `--blame`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blame: Option<usize>,
}

/// A card that an earlier run wrote, of a module whose sources or footprint have changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StaleCard {
    pub path: String,
    pub card: String,
    /// When it was last true.
    pub written_at: String,
}

/// How much of the repository a CID covers, if that is not all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Extent {
    /// Whether it is the system map alone.
    pub map_only: bool,
    /// The paths of the modules that have a current card, sorted.
    pub covered: Vec<String>,
    pub stale: Vec<StaleCard>,
    /// How far it can be trusted that no caller of those modules was missed, and a place that
    /// lowers that.
    pub confidence: Confidence,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lowered_at: Option<Anchor>,
    /// Whether a Low confidence was accepted.
    pub waived: bool,
    /// The findings that someone has decided on, which stay whatever their modules.
    pub decided: Vec<String>,
}

/// A finding that was accepted in triage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ratified {
    pub id: String,
    pub rationale: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NoteKind {
    Purpose,
    Assumption,
    Steelman,
}

/// What a model says of a module or a finding. It changes no verdict, and the gates pass over it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub kind: NoteKind,
    /// The module's path, or the finding's id.
    pub of: String,
    #[serde(flatten)]
    pub statement: coderec_assist::models::Statement,
}

/// All that a CID says and the source's files do not: from this and those files, it can be written
/// again.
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inferred: Vec<Note>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extent: Option<Extent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ModuleEntry {
    pub module_id: String,
    pub path: String,
    pub card: String,
    #[serde(default)]
    pub sources_hash: String,
    #[serde(default)]
    pub footprint_hash: String,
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
    pub env: Vec<Variable>,
    pub unknown_env: Vec<UnknownVariable>,
    pub flags: Vec<Flag>,
    pub routes: Vec<Route>,
    /// Routes of whose path a part is computed, or that nothing is seen to mount.
    pub unknown_routes: Vec<Route>,
    /// Routes that a library answers.
    pub library_routes: Vec<Route>,
    pub processes: Vec<Process>,
    pub stores: Vec<Store>,
    pub findings: Vec<Finding>,
    pub decisions: Vec<Decision>,
    /// Files that could not be read in full.
    pub gaps: Vec<Gap>,
    /// The lists above that are empty because nothing looked for their entries.
    pub not_analysed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<crate::claims::Graded>,
}

impl Cid {
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a CID has only strings for keys") + "\n"
    }
}
