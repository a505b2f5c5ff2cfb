//! The decisions that a repository records in its own words, and those that its history and its
//! patterns show.

mod comments;
mod commits;
mod contradictions;
mod designs;
mod patterns;
mod reasons;
mod records;

use coderec_semantic::{Graph, Modules};
use coderec_source::Anchor;
use coderec_source::history::Log;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::commits::{MODULE_WINDOW, rationale};
pub use self::reasons::gives_reason;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Confidence {
    /// A decision record, or a design document, a comment or a commit that gives a reason.
    Documented,
    /// A finding that a person accepted in triage.
    Ratified,
    /// A pattern in three files or more.
    InferredHigh,
    /// A commit shows the choice, and gives no reason.
    InferredLow,
    /// The sources disagree.
    Contradicted,
    /// No comment or commit gives a reason.
    Unknown,
    /// No comment gives a reason, and there is no history to ask.
    NoHistory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EvidenceKind {
    Adr,
    /// The status line of a decision record.
    Status,
    Comment,
    Triage,
    /// A design document.
    Doc,
    Commit,
    /// A place in the code. Its text is no quotation.
    Pattern,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub kind: EvidenceKind,
    pub text: String,
    /// Where the text stands in the source. A rationale from triage stands nowhere there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// The commit whose message has the text, and its date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

impl Evidence {
    pub fn new(kind: EvidenceKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            anchor: None,
            commit: None,
            date: None,
        }
    }

    pub fn at(kind: EvidenceKind, text: impl Into<String>, anchor: Anchor) -> Self {
        Self {
            anchor: Some(anchor),
            ..Self::new(kind, text)
        }
    }

    pub fn of_commit(text: &str, commit: &str, date: &str) -> Self {
        Self {
            commit: Some(commit.to_owned()),
            date: Some(date.to_owned()),
            ..Self::new(EvidenceKind::Commit, text)
        }
    }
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

/// All of [`decisions`], and those of design documents, `mechanisms`, commits and patterns.
pub fn register(
    graph: &Graph,
    modules: &Modules,
    log: &Log,
    mechanisms: Vec<Decision>,
) -> Vec<Decision> {
    let (mut all, committed) = rayon::join(
        || decisions(graph, modules),
        || commits::find(graph, modules, log),
    );
    // A commit that explains a mechanism is told once, with that mechanism.
    let mut told_commits = FxHashSet::default();
    for decision in designs::find(graph)
        .into_iter()
        .chain(mechanisms)
        .chain(committed)
    {
        let commit = decision
            .evidence
            .first()
            .and_then(|first| first.commit.clone());
        let is_repeated = decision.confidence == Confidence::Documented
            && commit.is_some_and(|commit| !told_commits.insert(commit));
        if !is_repeated {
            all.push(decision);
        }
    }
    all.extend(patterns::find(graph, modules));
    contradictions::mark(graph, log, &mut all);
    let mut ids = FxHashSet::default();
    all.retain(|decision| ids.insert(decision.id.clone()));
    all
}
