//! `.coderec/decisions.jsonl`: the decisions that a team has committed, one to a line. Later lines win.

use std::collections::BTreeMap;

use coderec_source::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Entry, Heirs, Ruling, TriageError, normal};
use crate::markdown::text;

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
}

impl SharedDecision {
    pub(super) fn of(id: &str, entry: &Entry, root: &str) -> Option<Self> {
        let why = entry.rationale.replace(&format!("{root}/"), "");
        Some(Self {
            id: id.to_owned(),
            decision: entry.decision?,
            why: redact::clean(&if root.len() > 1 { why.replace(root, ".") } else { entry.rationale.clone() })
                .into_owned(),
            finding: redact::clean(&entry.finding).into_owned(),
            file: entry.file.clone(),
        })
    }
}

/// The object on each line that is not blank.
fn objects(text: &str) -> Result<Vec<(usize, Value)>, TriageError> {
    let read = |(line, written): (usize, &str)| {
        let fault = |cause: &str| TriageError { line, cause: cause.to_owned() };
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|it| written.starts_with(it)) {
            return Err(fault("a merge conflict; keep the lines of both sides"));
        }
        let entry = serde_json::from_str(written).ok().filter(Value::is_object);
        Ok((line, entry.ok_or_else(|| fault("it is no JSON object; correct it, or take it out"))?))
    };
    (1..).zip(text.lines()).filter(|(_, it)| !it.trim().is_empty()).map(read).collect()
}

/// The lines whose `type` is `kind`. With `is_default`, those that have none too.
pub fn entries<T: serde::de::DeserializeOwned>(
    text: &str,
    kind: &str,
    is_default: bool,
) -> Result<Vec<T>, TriageError> {
    let wanted = objects(text)?.into_iter().filter(|(_, it)| it["type"] == kind || is_default && it["type"].is_null());
    let read = |(line, entry)| {
        serde_json::from_value(entry)
            .map_err(|cause| TriageError { line, cause: format!("{}; correct it", redact::clean(&cause.to_string())) })
    };
    wanted.map(read).collect()
}

/// For each finding its decisions, the latest last.
#[derive(Debug, Default, PartialEq)]
pub struct Team(BTreeMap<String, Vec<(usize, SharedDecision)>>);

impl Team {
    /// Lines of another `type` are left to whatever reads those.
    pub fn parse(text: &str) -> Result<Self, TriageError> {
        let mut team = Self::default();
        for (line, entry) in objects(text)? {
            let fault = |cause: &str| TriageError { line, cause: cause.to_owned() };
            let field = |key: &str| redact::clean(entry[key].as_str().unwrap_or_default()).into_owned();
            if !["", "decision"].contains(&field("type").as_str()) {
                continue;
            }
            let id = Some(normal(field("id").trim()))
                .filter(|it| !it.is_empty())
                .ok_or_else(|| fault("a decision needs an `id`; correct it, or take it out"))?;
            let decision = field("decision").trim().parse().map_err(|cause: String| fault(&cause))?;
            let shared = SharedDecision {
                id: id.clone(),
                decision,
                why: field("why"),
                finding: field("finding"),
                file: field("file"),
            };
            team.0.entry(id).or_default().push((line, shared));
        }
        Ok(team)
    }

    /// Files each decision under the id that its finding has now.
    pub(super) fn follow(&mut self, heirs: &Heirs) {
        let mut all: Vec<_> = std::mem::take(&mut self.0).into_values().flatten().collect();
        all.sort_by_key(|(line, _)| *line);
        for (line, it) in all {
            let id = heirs.get(&it.id, &it.file).map_or(&it.id, |heir| &heir.id);
            self.0.entry(id.clone()).or_default().push((line, it));
        }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(super) fn latest(&self, id: &str) -> Option<&SharedDecision> {
        self.0.get(id)?.last().map(|(_, it)| it)
    }

    /// The latest decision, as a row of `triage.md` shows it.
    pub(super) fn cell(&self, id: &str) -> String {
        self.latest(id)
            .map(|it| format!("{}: {}", it.decision, text(&it.why)).trim_end_matches([':', ' ']).to_owned())
            .unwrap_or_default()
    }

    /// Whether the user's `entry` is an earlier line, and they have not seen the latest.
    pub(super) fn overrules(&self, id: &str, entry: &Entry) -> bool {
        let is_it =
            |(_, it): &(usize, SharedDecision)| Some(it.decision) == entry.decision && it.why == entry.rationale;
        let Some((latest, earlier)) = self.0.get(id).and_then(|it| it.split_last()) else { return false };
        earlier.iter().any(is_it) && !is_it(latest) && entry.seen != self.cell(id)
    }
}
