//! `cid.json`.

use coderec_explain::outline::Outline;
use coderec_facts::{
    AllowList, Coverage, DefaultAccess, Endpoint, Facts, Flag, Process, Route, Store,
    UnknownVariable, Variable,
};
use coderec_rules::findings::{self, Decision, Evidence, EvidenceKind, Finding};
use coderec_semantic::{Confidence, Dependency, Gap};
use coderec_source::{Anchor, History, LeftOut, Redacted, RunState};
use coderec_verify::Verification;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const CID_VERSION: &str = "1.0.0";

pub const FIRST_SCREEN_FILE: &str = "README.md";
pub(crate) const MAP_FILE: &str = "system_map.md";
pub(crate) const COHERENCE_FILE: &str = "coherence_report.md";
pub(crate) const REGISTER_FILE: &str = "decision_register.md";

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

impl Ratified {
    /// Its entry in the decision register, if its finding is among `findings` and still open.
    fn decision(&self, findings: &[Finding]) -> Option<Decision> {
        let finding = findings
            .iter()
            .find(|finding| finding.id == self.id && finding.is_open())?;
        Some(Decision {
            id: format!("DEC-{}", self.id.rsplit('-').next()?),
            title: finding.title.clone(),
            confidence: findings::Confidence::Ratified,
            anchor: finding.anchor(),
            evidence: vec![Evidence::new(EvidenceKind::Triage, &self.rationale)],
            module: None,
        })
    }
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

impl Metadata {
    /// Whether the CID is the system map alone.
    pub fn is_map_only(&self) -> bool {
        self.extent.as_ref().is_some_and(|extent| extent.map_only)
    }

    /// Whether the module at `path` has a current card.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let Some(extent) = &self.extent else {
            return true;
        };
        extent
            .covered
            .binary_search_by(|covered| covered.as_str().cmp(path))
            .is_ok()
    }

    fn covers_finding(&self, finding: &Finding) -> bool {
        let Some(extent) = &self.extent else {
            return true;
        };
        !extent.map_only
            && (finding.modules.is_empty()
                || finding.modules.iter().any(|path| self.covers(path))
                || extent.decided.contains(&finding.id))
    }

    fn covers_decision(&self, decision: &Decision) -> bool {
        !self.is_map_only()
            && decision
                .module
                .as_deref()
                .is_none_or(|path| self.covers(path))
    }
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
    /// Every way into the system, in any protocol, with who may use it.
    pub endpoints: Vec<Endpoint>,
    /// What a new endpoint gets unless it asks for something else.
    pub default_access: Vec<DefaultAccess>,
    pub allow_lists: Vec<AllowList>,
    /// The HTTP routes among the endpoints. Their `guards` are all that runs before the handler.
    pub routes: Vec<Route>,
    /// Routes of whose path a part is computed, or that nothing is seen to mount.
    pub unknown_routes: Vec<Route>,
    /// Routes that a library answers.
    pub library_routes: Vec<Route>,
    pub processes: Vec<Process>,
    pub stores: Vec<Store>,
    pub findings: Vec<Finding>,
    pub decisions: Vec<Decision>,
    /// What the source shows to be there, and the lists above leave out.
    pub coverage: Coverage,
    /// Files that could not be read in full.
    pub gaps: Vec<Gap>,
    /// The lists above that are empty because nothing looked for their entries.
    pub not_analysed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<crate::claims::Graded>,
}

impl Cid {
    /// Takes the part of an analysis that `metadata` covers. `cards` has, for each module, the path
    /// of its card if it has a current one.
    pub(crate) fn new(
        facts: Facts,
        outline: &Outline,
        cards: &[Option<String>],
        findings: &[Finding],
        decisions: &[Decision],
        metadata: Metadata,
    ) -> Self {
        let mut modules = Vec::new();
        for ((id, module), card) in facts.modules.all().zip(cards) {
            if let Some(card) = card {
                modules.push(ModuleEntry {
                    module_id: module.id(),
                    path: module.path().to_owned(),
                    card: card.clone(),
                    sources_hash: outline.card(id).sources_hash.to_string(),
                    footprint_hash: outline.card(id).footprint_hash.to_string(),
                });
            }
        }
        let findings: Vec<Finding> = findings
            .iter()
            .filter(|finding| metadata.covers_finding(finding))
            .cloned()
            .collect();
        let mut decisions: Vec<Decision> = decisions
            .iter()
            .filter(|decision| metadata.covers_decision(decision))
            .cloned()
            .collect();
        decisions.extend(
            metadata
                .ratified
                .iter()
                .filter_map(|ratified| ratified.decision(&findings)),
        );
        let mut not_analysed = Vec::new();
        if metadata.is_map_only() {
            not_analysed = vec!["findings".to_owned(), "decisions".to_owned()];
        }
        let wiring = facts.wiring;
        Self {
            cid_version: CID_VERSION.to_owned(),
            metadata,
            artifacts: Artifacts {
                system_map: MAP_FILE.to_owned(),
                coherence_report: COHERENCE_FILE.to_owned(),
                decision_register: REGISTER_FILE.to_owned(),
                modules,
            },
            verification: Verification::default(),
            dependencies: facts.graph.packages.dependencies.clone(),
            env: wiring.env.variables.clone(),
            unknown_env: wiring.env.unknown.clone(),
            flags: wiring.env.flags.clone(),
            endpoints: facts.endpoints().endpoints.clone(),
            default_access: facts.endpoints().defaults.clone(),
            allow_lists: facts.endpoints().allow_lists.clone(),
            routes: wiring.routes.known.clone(),
            unknown_routes: wiring.routes.unknown.clone(),
            library_routes: wiring.routes.library.clone(),
            processes: wiring.processes.clone(),
            stores: wiring.stores.clone(),
            findings,
            decisions,
            coverage: facts.coverage().clone(),
            gaps: facts.graph.project.gaps(),
            not_analysed,
            claims: Vec::new(),
        }
    }

    pub fn to_json(&self) -> Redacted {
        Redacted::json(self)
    }
}
