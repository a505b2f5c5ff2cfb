//! The decisions that a repository records in its own words.

mod comments;
mod records;

pub use self::comments::gives_reason;
use coderec_graph::{Graph, Modules};
use coderec_source::Anchor;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// A decision record, or a comment that gives a reason.
    Documented,
    /// A finding that a person accepted in triage.
    Ratified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EvidenceKind {
    Adr,
    /// The status line of a decision record.
    Status,
    Comment,
    Triage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub kind: EvidenceKind,
    pub text: String,
    /// Where the text stands in the source. A rationale from triage stands nowhere there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub id: String,
    pub title: String,
    pub confidence: Confidence,
    pub anchor: Anchor,
    pub evidence: Vec<Evidence>,
    /// The path of the module whose code holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
}

/// The decision records, then the comments, those that a reader needs most first.
pub fn decisions(graph: &Graph, modules: &Modules) -> Vec<Decision> {
    let mut all = records::find(graph);
    // A comment that was copied is one decision with several places.
    let mut positions: FxHashMap<String, usize> = FxHashMap::default();
    for decision in comments::find(graph, modules) {
        match positions.get(&decision.id) {
            Some(&position) => all[position].evidence.extend(decision.evidence),
            None => {
                positions.insert(decision.id.clone(), all.len());
                all.push(decision);
            }
        }
    }
    all
}
