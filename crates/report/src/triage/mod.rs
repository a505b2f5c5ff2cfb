//! `triage.md`, the one page that people edit. A rerun keeps all that they wrote.

mod read;
mod render;
mod team;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use coderec_rules::findings::{Exists, Finding, Reference, Tracker, normal_id};
use coderec_source::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::read::TriageError;
use self::team::Choice;
pub use self::team::{SharedDecision, TEAM_FILE, Team};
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
const RESOLVED_NOTE: &str = "These findings are gone or dropped. What was decided on them is kept, and counts again if they return.";
const COLUMNS: [&str; 8] = [
    "ID",
    "Verdict",
    "Finding",
    "Where",
    "Blast radius",
    "Team",
    "Decision",
    "Rationale",
];

/// What a person decides on a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Ruling {
    Fix,
    Accept,
    Defer,
    Investigate,
    /// Takes an earlier decision back. It is recorded only where a shared decision would count
    /// otherwise.
    Undecided,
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
        let found = Self::ALL
            .into_iter()
            .chain([Self::Undecided])
            .find(|it| it.to_string().eq_ignore_ascii_case(written));
        found.ok_or_else(|| {
            format!(
                "\"{}\" is no decision; use one of FIX, ACCEPT, DEFER, INVESTIGATE, UNDECIDED",
                redact::clean(written)
            )
        })
    }
}

/// What a person wrote beside one finding. Text is kept as Markdown, as they typed it.
#[derive(Clone, Debug, Default, PartialEq)]
struct Entry {
    finding: String,
    file: String,
    /// That of the finding when the page was written, if the CID still has it. The page does not
    /// show it.
    digest: String,
    /// The team's decision, as the row showed it.
    seen: String,
    decision: Option<Ruling>,
    rationale: String,
}

/// All that people have written in a `triage.md`, and what their team has committed.
#[derive(Debug, Default, PartialEq)]
pub struct Triage {
    entries: BTreeMap<String, Entry>,
    /// Entries on findings that are gone, and whose id a namesake has now.
    displaced: Vec<(String, Entry)>,
    /// Every line that is neither coderec's nor a row.
    notes: Vec<String>,
    team: Team,
}

impl Entry {
    fn reference<'e>(&'e self, id: &'e str) -> Reference<'e> {
        Reference {
            id,
            file: &self.file,
            digest: &self.digest,
        }
    }
}

/// What became of the decisions in an imported file.
#[derive(Debug, Default)]
pub struct Imported {
    /// The ids of those that were recorded.
    pub recorded: Vec<String>,
    /// The ids of those that were made before a different decision was recorded, which stays.
    pub outdated: Vec<String>,
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Triage {
    fn add(&mut self, id: String, entry: Entry) {
        match self.entries.get(&id) {
            Some(_) => self.displaced.push((id, entry)),
            None => _ = self.entries.insert(id, entry),
        }
    }

    /// Gives each entry the digest of its finding among `earlier`, the findings for which the page
    /// was written.
    pub(crate) fn recall(&mut self, earlier: &[Finding]) {
        for finding in earlier {
            if let Some(entry) = self
                .entries
                .get_mut(&finding.id)
                .filter(|entry| entry.file == finding.file)
            {
                entry.digest = finding.tracking.digest.clone();
            }
        }
    }

    /// Joins what is written to `findings`, whose files may have moved, and to what the team has
    /// committed.
    pub fn settle(&mut self, findings: &[Finding], mut team: Team, exists: Exists) {
        let tracker = Tracker::new(findings, exists);
        team.follow(&tracker);
        let written = std::mem::take(&mut self.entries)
            .into_iter()
            .chain(std::mem::take(&mut self.displaced));
        let mut written: Vec<_> = written
            .map(|(id, entry)| (tracker.get(entry.reference(&id)), id, entry))
            .collect();
        // Where two rows lead to one finding, the one that already has its id and its file chooses
        // first.
        written.sort_by_key(|(finding, id, entry)| {
            finding.map(|finding| (finding.id != *id, finding.file != entry.file))
        });
        for (finding, id, mut entry) in written {
            match finding {
                Some(finding) if !self.entries.contains_key(&finding.id) => {
                    entry.file = finding.file.clone();
                    entry.digest = finding.tracking.digest.clone();
                    self.entries.insert(finding.id.clone(), entry);
                }
                _ if tracker.is_taken(&id) => self.displaced.push((id, entry)),
                _ => self.add(id, entry),
            }
        }
        // What was exported is kept in the team's file, where a later line overrules it.
        self.entries.retain(|id, it| !team.overrules(id, it));
        self.team = team;
        for id in self.decided() {
            let is_open = |it: &&Finding| {
                it.is_open() && it.group.as_ref().is_some_and(|group| group.id == id)
            };
            let members: Vec<&Finding> = findings
                .iter()
                .filter(is_open)
                .filter(|it| {
                    !self.entries.contains_key(&it.id) && self.team.latest(&it.id).is_none()
                })
                .collect();
            if let Some(entry) = members
                .first()
                .filter(|_| self.entries[&id].decision.is_some())
                .and_then(|_| self.entries.remove(&id))
            {
                for it in members {
                    self.write(it, entry.decision, Some(&entry.rationale));
                }
            }
        }
    }

    fn write(&mut self, finding: &Finding, decision: Option<Ruling>, rationale: Option<&str>) {
        let is_shared = self
            .team
            .latest(&finding.id)
            .is_some_and(|shared| shared.decision != Ruling::Undecided);
        let entry = self.entries.entry(finding.id.clone()).or_default();
        entry.finding = message(&finding.title);
        entry.file = finding.file.clone();
        entry.digest = finding.tracking.digest.clone();
        entry.decision = decision.filter(|decision| *decision != Ruling::Undecided || is_shared);
        entry.seen = self.team.cell(&finding.id);
        if let Some(rationale) = rationale {
            entry.rationale = on_one_line(rationale);
        }
    }

    /// Decides on the open finding or the group `id`, and gives the findings. With no `why`, an
    /// earlier reason stays.
    pub fn decide<'f>(
        &mut self,
        findings: &'f [Finding],
        id: &str,
        decision: Ruling,
        why: Option<&str>,
    ) -> Vec<&'f Finding> {
        let id = normal_id(id);
        let named = findings.iter().filter(|it| {
            it.is_open() && (it.id == id || it.group.as_ref().is_some_and(|group| group.id == id))
        });
        named
            .inspect(|it| self.write(it, Some(decision), why))
            .collect()
    }

    /// The decision that counts, and its reason: the user's own, or else the team's.
    pub fn ruling(&self, id: &str) -> Option<(Ruling, &str)> {
        let own = self
            .entries
            .get(id)
            .and_then(|it| Some((it.decision?, it.rationale.as_str())));
        let counting = own.or_else(|| {
            self.team
                .latest(id)
                .map(|it| (it.decision, it.why.as_str()))
        });
        counting.filter(|(ruling, _)| *ruling != Ruling::Undecided)
    }

    /// Every decision with its reason and the finding that it is on. Of two on one finding, the
    /// later counts.
    pub fn decisions(&self) -> Vec<(Reference<'_>, Ruling, &str)> {
        let shared = self
            .team
            .lines()
            .into_iter()
            .map(|line| (line.reference(), line.decision, line.why.as_str()));
        let own = self.entries.iter().filter_map(|(id, entry)| {
            Some((
                entry.reference(id),
                entry.decision?,
                entry.rationale.as_str(),
            ))
        });
        shared.chain(own).collect()
    }

    /// By the id of each finding that is decided, the decision and its reason.
    pub fn rulings(&self) -> BTreeMap<&str, (Ruling, String)> {
        let ids = self
            .entries
            .keys()
            .map(String::as_str)
            .chain(self.team.ids());
        ids.filter_map(|id| {
            Some((
                id,
                self.ruling(id)
                    .map(|(ruling, why)| (ruling, redact::clean(why).into_owned()))?,
            ))
        })
        .collect()
    }

    /// Takes over the latest of each of `decisions`. One whose finding is gone is kept as resolved.
    pub fn import(
        &mut self,
        findings: &[Finding],
        mut decisions: Team,
        exists: Exists,
    ) -> Imported {
        let tracker = Tracker::new(findings, exists);
        decisions.follow(&tracker);
        let mut imported = Imported::default();
        for (id, line) in decisions
            .ids()
            .filter_map(|id| Some((id, decisions.latest(id)?)))
        {
            let (decision, why) = self.ruling(id).unwrap_or((Ruling::Undecided, ""));
            let recorded = Choice {
                decision,
                why: redact::clean(why).into_owned(),
            };
            let wanted = Choice {
                decision: line.decision,
                why: on_one_line(&line.why),
            };
            if line
                .replaces
                .as_ref()
                .is_some_and(|seen| !seen.is(&recorded) && !wanted.is(&recorded))
            {
                imported.outdated.push(id.to_owned());
                continue;
            }
            // The page sends the reason as it stands, so there an empty one is meant. Elsewhere it
            // was only left out.
            let why =
                (!wanted.why.is_empty() || line.replaces.is_some()).then_some(wanted.why.as_str());
            match tracker.get(line.reference()) {
                Some(finding) => self.write(finding, Some(line.decision), why),
                None => {
                    _ = self
                        .entries
                        .insert(id.to_owned(), line.entry(self.team.cell(id)))
                }
            }
            imported.recorded.push(id.to_owned());
        }
        for line in decisions.displaced() {
            self.displaced
                .retain(|(id, entry)| (id, &entry.file) != (&line.id, &line.file));
            self.displaced
                .push((line.id.clone(), line.entry(String::new())));
            imported
                .recorded
                .push(format!("{} in {}", line.id, line.file));
        }
        imported
    }

    pub fn ratified(&self) -> Vec<Ratified> {
        let ids: BTreeSet<&str> = self
            .entries
            .keys()
            .map(String::as_str)
            .chain(self.team.ids())
            .collect();
        let accepted = ids
            .into_iter()
            .filter_map(|id| Some((id, self.ruling(id).filter(|it| it.0 == Ruling::Accept)?.1)));
        accepted
            .map(|(id, why)| Ratified {
                id: id.to_owned(),
                rationale: redact::clean(why).into_owned(),
            })
            .collect()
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
        own.filter(|it| match self.team.latest(&it.id) {
            Some(known) => (known.decision, &known.why) != (it.decision, &it.why),
            None => it.decision != Ruling::Undecided,
        })
        .collect()
    }
}
