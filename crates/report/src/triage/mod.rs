//! `triage.md`, the one page that people edit. A rerun keeps all that they wrote.

mod read;
mod render;
mod team;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use coderec_findings::Finding;
use coderec_source::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::read::TriageError;
pub use self::team::{SharedDecision, TEAM_FILE, Team, entries};
use crate::Ratified;
use crate::markdown::message;

const TITLE: &str = "Triage";
const GROUPS: &str = "Groups";
const OPEN: &str = "Findings";
const HUNT: &str = "Filed by hunt";
const RESOLVED: &str = "Resolved";
const NOTES: &str = "Notes";
const TOTALS: &str = "**Totals:**";

const INSTRUCTIONS: &str = "Type FIX, ACCEPT, DEFER or INVESTIGATE under Decision, and say why under Rationale. The next `coderec full` \
    keeps both, and enters each ACCEPT in the [decision register](decision_register.md). The [coherence report](coherence_report.md) has the evidence.";
const GROUPS_NOTE: &str = "A decision on a group moves to each of its findings that has none.";
const RESOLVED_NOTE: &str =
    "These findings are gone or dropped. What was decided on them is kept, and counts again if they return.";
const COLUMNS: [&str; 8] = ["ID", "Verdict", "Finding", "Where", "Blast radius", "Team", "Decision", "Rationale"];

/// What a person decides on a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Ruling {
    Fix,
    Accept,
    Defer,
    Investigate,
}

impl Ruling {
    const ALL: [Self; 4] = [Self::Fix, Self::Accept, Self::Defer, Self::Investigate];

    /// Whether the finding no longer fails a check.
    pub fn is_waiver(self) -> bool {
        matches!(self, Self::Accept | Self::Defer)
    }
}

impl std::fmt::Display for Ruling {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&crate::names::word(self))
    }
}

impl std::str::FromStr for Ruling {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(written));
        found.ok_or_else(|| {
            format!("\"{}\" is no decision; use one of FIX, ACCEPT, DEFER, INVESTIGATE", redact::clean(written))
        })
    }
}

/// What a person wrote beside one finding. Text is kept as Markdown, as they typed it.
#[derive(Clone, Debug, Default, PartialEq)]
struct Entry {
    finding: String,
    file: String,
    /// The team's decision, as the row showed it.
    seen: String,
    decision: Option<Ruling>,
    rationale: String,
}

/// All that people have written in a `triage.md`, and what their team has committed.
#[derive(Debug, Default, PartialEq)]
pub struct Triage {
    entries: BTreeMap<String, Entry>,
    /// Every line that is neither coderec's nor a row.
    notes: Vec<String>,
    team: Team,
}

/// An id as coderec writes it, from one in any letter case.
fn normal(id: &str) -> String {
    id.split_once('-')
        .map_or(id.to_owned(), |(prefix, hash)| format!("{}-{}", prefix.to_uppercase(), hash.to_lowercase()))
}

/// Finds the finding that an id of an earlier run stood for.
struct Heirs<'f>(HashMap<&'f str, Vec<&'f Finding>>);

impl<'f> Heirs<'f> {
    fn of(findings: &'f [Finding]) -> Self {
        let mut all: HashMap<&str, Vec<&Finding>> = HashMap::new();
        for it in findings {
            let mut ids: Vec<&String> = [&it.id, &it.plain_id].into_iter().chain(&it.placed_ids).collect();
            ids.sort_unstable();
            ids.dedup();
            ids.into_iter().for_each(|id| all.entry(id).or_default().push(it));
        }
        Self(all)
    }

    /// `file` is where the finding was, and tells namesakes apart.
    fn get(&self, id: &str, file: &str) -> Option<&'f Finding> {
        let all = self.0.get(id)?;
        let only = all.first().filter(|_| all.len() == 1);
        all.iter().find(|it| it.id == id).or(only).or_else(|| all.iter().find(|it| it.file == file)).copied()
    }
}

impl Triage {
    /// Joins what is written to `findings`, whose files may have moved, and to what the team has committed.
    pub fn settle(&mut self, findings: &[Finding], mut team: Team) {
        let heirs = Heirs::of(findings);
        team.follow(&heirs);
        for id in self.decided() {
            let heir = heirs.get(&id, &self.entries[&id].file).filter(|it| !self.entries.contains_key(&it.id));
            if let Some((heir, entry)) = heir.and_then(|it| Some((it, self.entries.remove(&id)?))) {
                self.entries.insert(heir.id.clone(), entry);
            }
        }
        // What was exported is kept in the team's file, where a later line overrules it.
        self.entries.retain(|id, it| !team.overrules(id, it));
        self.team = team;
        for id in self.decided() {
            let is_open = |it: &&Finding| it.is_open() && it.group.as_ref().is_some_and(|group| group.id == id);
            let members: Vec<&Finding> = findings
                .iter()
                .filter(is_open)
                .filter(|it| !self.entries.contains_key(&it.id) && self.team.latest(&it.id).is_none())
                .collect();
            if let Some(entry) =
                members.first().filter(|_| self.entries[&id].decision.is_some()).and_then(|_| self.entries.remove(&id))
            {
                members.into_iter().for_each(|it| self.write(it, entry.decision, Some(&entry.rationale)));
            }
        }
    }

    fn write(&mut self, finding: &Finding, decision: Option<Ruling>, rationale: Option<&str>) {
        let entry = self.entries.entry(finding.id.clone()).or_default();
        (entry.finding, entry.file, entry.decision) = (message(&finding.title), finding.file.clone(), decision);
        entry.seen = self.team.cell(&finding.id);
        if let Some(rationale) = rationale {
            entry.rationale = rationale.split_whitespace().collect::<Vec<_>>().join(" ");
        }
    }

    /// Decides on the open finding or the group `id`, and gives the findings. With no `why`, an earlier reason stays.
    pub fn decide<'f>(
        &mut self,
        findings: &'f [Finding],
        id: &str,
        decision: Ruling,
        why: Option<&str>,
    ) -> Vec<&'f Finding> {
        let id = normal(id);
        let named = findings
            .iter()
            .filter(|it| it.is_open() && (it.id == id || it.group.as_ref().is_some_and(|group| group.id == id)));
        named.inspect(|it| self.write(it, Some(decision), why)).collect()
    }

    /// The decision that counts, and its reason: the user's own, or else the team's.
    pub fn ruling(&self, id: &str) -> Option<(Ruling, &str)> {
        let own = self.entries.get(id).and_then(|it| Some((it.decision?, it.rationale.as_str())));
        own.or_else(|| self.team.latest(id).map(|it| (it.decision, it.why.as_str())))
    }

    /// By the id of each finding that is decided, the decision and its reason.
    pub fn rulings(&self) -> BTreeMap<&str, (Ruling, String)> {
        let ids = self.entries.keys().map(String::as_str).chain(self.team.ids());
        ids.filter_map(|id| Some((id, self.ruling(id).map(|(ruling, why)| (ruling, redact::clean(why).into_owned()))?)))
            .collect()
    }

    /// Takes over the latest of each of `decisions`, and gives their ids. One whose finding is gone is kept as resolved.
    pub fn import(&mut self, findings: &[Finding], mut decisions: Team) -> Vec<String> {
        decisions.follow(&Heirs::of(findings));
        for (id, it) in decisions.ids().filter_map(|id| Some((id, decisions.latest(id)?))) {
            let (why, seen) = (it.why.split_whitespace().collect::<Vec<_>>().join(" "), self.team.cell(id));
            let entry = self.entries.entry(id.to_owned()).or_insert_with(|| Entry {
                finding: message(&it.finding),
                file: it.file.clone(),
                ..Entry::default()
            });
            (entry.decision, entry.seen) = (Some(it.decision), seen);
            if !why.is_empty() {
                entry.rationale = why;
            }
        }
        decisions.ids().map(str::to_owned).collect()
    }

    pub fn ratified(&self) -> Vec<Ratified> {
        let ids: std::collections::BTreeSet<&str> =
            self.entries.keys().map(String::as_str).chain(self.team.ids()).collect();
        let accepted =
            ids.into_iter().filter_map(|id| Some((id, self.ruling(id).filter(|it| it.0 == Ruling::Accept)?.1)));
        accepted.map(|(id, why)| Ratified { id: id.to_owned(), rationale: redact::clean(why).into_owned() }).collect()
    }

    /// The findings beside which something is written.
    pub fn decided(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    /// The user's decisions that the team's file lacks. `root` is taken out of their reasons.
    pub fn unshared(&self, root: &str) -> Vec<SharedDecision> {
        let own = self
            .entries
            .iter()
            .filter(|(id, _)| !id.starts_with("G-"))
            .filter_map(|(id, it)| SharedDecision::of(id, it, root));
        own.filter(|it| {
            self.team.latest(&it.id).is_none_or(|known| (known.decision, &known.why) != (it.decision, &it.why))
        })
        .collect()
    }
}
