//! `.coderec/decisions.jsonl`: the decisions that a team has committed, one to a line. Later lines
//! win.

use std::collections::BTreeMap;

use coderec_rules::findings::{Finding, Reference, Tracker, normal_id};
use coderec_source::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Row, Ruling, TriageError, on_one_line, title_cell};
use crate::document::{Spans, markdown, text};
use crate::json_lines::objects;
use crate::spans;

pub const TEAM_FILE: &str = ".coderec/decisions.jsonl";

/// The digest of a finding is at most two short hashes with a dot between them.
const MAX_DIGEST_LENGTH: usize = 33;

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
    pub fn agrees_with(&self, other: &Self) -> bool {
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

    /// The same as a row of `triage.md`. `team_cell` is the team's decision as that row shows it.
    pub(super) fn to_row(&self, team_cell: String) -> Row {
        Row {
            finding: title_cell(&self.finding),
            file: self.file.clone(),
            digest: self.digest.clone(),
            team_cell,
            decision: Some(self.decision),
            rationale: on_one_line(&self.why),
        }
    }

    /// The decision in `row`, if it has one, with `root` taken out of its reason.
    pub(super) fn of(id: &str, row: &Row, root: &str) -> Option<Self> {
        let mut why = row.rationale.clone();
        // The root `/` would match in every path.
        if root.len() > 1 {
            why = why.replace(&format!("{root}/"), "").replace(root, ".");
        }
        Some(Self {
            id: id.to_owned(),
            decision: row.decision?,
            why: redact::clean(&why).into_owned(),
            finding: redact::clean(&row.finding).into_owned(),
            file: row.file.clone(),
            digest: row.digest.clone(),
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
                    .filter(|character| character.is_ascii_hexdigit() || *character == '.')
                    .take(MAX_DIGEST_LENGTH)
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
        for (number, decision) in all {
            let lines = match tracker.get(decision.reference()) {
                Some(finding) => self.by_id.entry(finding.id.clone()).or_default(),
                None if tracker.is_taken(&decision.id) => &mut self.displaced,
                None => self.by_id.entry(decision.id.clone()).or_default(),
            };
            lines.push((number, decision));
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
    pub(super) fn cell(&self, id: &str) -> Spans {
        let Some(latest) = self.latest(id) else {
            return Spans::new();
        };
        match latest.why.trim_end_matches([':', ' ']) {
            "" => text(latest.decision.to_string()),
            why => spans![latest.decision.to_string(), ": ", why],
        }
    }

    /// The same as it is read back from the page.
    pub(super) fn cell_markdown(&self, id: &str) -> String {
        markdown::inline(&self.cell(id)).into()
    }

    /// Whether the user's `row` repeats an earlier line, and they have not seen the latest.
    pub(super) fn overrules(&self, id: &str, row: &Row) -> bool {
        let Some((latest, earlier)) = self.by_id.get(id).and_then(|lines| lines.split_last())
        else {
            return false;
        };
        let is_repeated = |(_, shared): &Line| {
            Some(shared.decision) == row.decision && shared.why == row.rationale
        };
        earlier.iter().any(is_repeated)
            && !is_repeated(latest)
            && row.team_cell != self.cell_markdown(id)
    }
}
