//! `.coderec/decisions.jsonl`: the decisions that a team has committed, one to a line. Later lines
//! win.

use std::collections::BTreeMap;

use coderec_rules::findings::{Finding, Reference, Tracker, normal_id};
use coderec_source::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Entry, Ruling, TriageError, on_one_line};
use crate::json_lines::objects;
use crate::markdown::{message, text};

pub const TEAM_FILE: &str = ".coderec/decisions.jsonl";

/// One line of the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename = "decision")]
pub struct SharedDecision {
    pub id: String,
    pub decision: Ruling,
    pub why: String,
    /// The finding's title and file when it was decided on.
    pub finding: String,
    pub file: String,
    /// That of the finding, by which it is known after a rename that history does not show.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub digest: String,
    /// In a line that the page exported, what was recorded when the decision was made.
    #[serde(skip)]
    pub(super) replaces: Option<Choice>,
}

/// A decision and its reason.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(super) struct Choice {
    pub decision: Ruling,
    pub why: String,
}

impl Choice {
    /// A reason with no decision makes no difference.
    pub fn is(&self, other: &Self) -> bool {
        self.decision == other.decision
            && (self.why == other.why || self.decision == Ruling::Undecided)
    }
}

impl SharedDecision {
    pub(super) fn reference(&self) -> Reference<'_> {
        Reference {
            id: &self.id,
            file: &self.file,
            digest: &self.digest,
        }
    }

    /// The same as a row of `triage.md`. `seen` is the team's decision as that row shows it.
    pub(super) fn entry(&self, seen: String) -> Entry {
        Entry {
            finding: message(&self.finding),
            file: self.file.clone(),
            digest: self.digest.clone(),
            seen,
            decision: Some(self.decision),
            rationale: on_one_line(&self.why),
        }
    }

    pub(super) fn of(id: &str, entry: &Entry, root: &str) -> Option<Self> {
        let why = entry.rationale.replace(&format!("{root}/"), "");
        Some(Self {
            id: id.to_owned(),
            decision: entry.decision?,
            why: redact::clean(&if root.len() > 1 {
                why.replace(root, ".")
            } else {
                entry.rationale.clone()
            })
            .into_owned(),
            finding: redact::clean(&entry.finding).into_owned(),
            file: entry.file.clone(),
            digest: entry.digest.clone(),
            replaces: None,
        })
    }
}

/// A decision, after the number of its line.
type Line = (usize, SharedDecision);

#[derive(Debug, Default, PartialEq)]
pub struct Team {
    /// For each finding its decisions, the latest last.
    by_id: BTreeMap<String, Vec<Line>>,
    /// Decisions on findings that are gone, and whose id a namesake has now.
    displaced: Vec<Line>,
}

impl Team {
    /// Lines of another `type` are left to whatever reads those.
    pub fn parse(text: &str) -> Result<Self, TriageError> {
        let mut team = Self::default();
        for (line, entry) in objects(text, "decision")? {
            let fault = |cause: &str| TriageError {
                line,
                cause: cause.to_owned(),
            };
            let written = |key: &str| entry[key].as_str().unwrap_or_default().trim();
            let cleaned = |key: &str| redact::clean(written(key)).into_owned();
            let id = normal_id(&cleaned("id"));
            if id.is_empty() {
                return Err(fault(
                    "a decision needs an `id`; correct it, or take it out",
                ));
            }
            let shared = SharedDecision {
                id: id.clone(),
                decision: written("decision")
                    .parse()
                    .map_err(|cause: String| fault(&cause))?,
                why: cleaned("why"),
                finding: cleaned("finding"),
                file: cleaned("file").trim_start_matches("./").replace('\\', "/"),
                digest: written("digest")
                    .chars()
                    .filter(|c| c.is_ascii_hexdigit() || *c == '.')
                    .take(33)
                    .collect(),
                replaces: serde_json::from_value(entry["replaces"].clone()).ok(),
            };
            team.by_id.entry(id).or_default().push((line, shared));
        }
        Ok(team)
    }

    /// Files each decision under the id that its finding has now.
    pub(super) fn follow(&mut self, tracker: &Tracker<Finding>) {
        let mut all: Vec<Line> = std::mem::take(&mut self.by_id)
            .into_values()
            .flatten()
            .collect();
        all.sort_by_key(|(number, _)| *number);
        for line in all {
            match tracker.get(line.1.reference()) {
                Some(finding) => self.by_id.entry(finding.id.clone()).or_default().push(line),
                None if tracker.is_taken(&line.1.id) => self.displaced.push(line),
                None => self.by_id.entry(line.1.id.clone()).or_default().push(line),
            }
        }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.by_id.keys().map(String::as_str)
    }

    /// The decisions that may count, in the order of the file.
    pub(super) fn lines(&self) -> Vec<&SharedDecision> {
        let mut all: Vec<&Line> = self.by_id.values().flatten().collect();
        all.sort_by_key(|(number, _)| *number);
        all.into_iter().map(|(_, decision)| decision).collect()
    }

    pub(super) fn displaced(&self) -> impl Iterator<Item = &SharedDecision> {
        self.displaced.iter().map(|(_, decision)| decision)
    }

    pub(super) fn latest(&self, id: &str) -> Option<&SharedDecision> {
        self.by_id.get(id)?.last().map(|(_, decision)| decision)
    }

    /// The latest decision, as a row of `triage.md` shows it.
    pub(super) fn cell(&self, id: &str) -> String {
        self.latest(id)
            .map(|it| {
                format!("{}: {}", it.decision, text(&it.why))
                    .trim_end_matches([':', ' '])
                    .to_owned()
            })
            .unwrap_or_default()
    }

    /// Whether the user's `entry` is an earlier line, and they have not seen the latest.
    pub(super) fn overrules(&self, id: &str, entry: &Entry) -> bool {
        let is_it =
            |(_, it): &Line| Some(it.decision) == entry.decision && it.why == entry.rationale;
        let Some((latest, earlier)) = self.by_id.get(id).and_then(|it| it.split_last()) else {
            return false;
        };
        earlier.iter().any(is_it) && !is_it(latest) && entry.seen != self.cell(id)
    }
}
