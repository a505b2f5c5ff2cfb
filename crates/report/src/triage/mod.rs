//! `triage.md`, the one page that people edit. A rerun keeps all that they wrote.

mod read;
mod render;
mod team;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem;

use coderec_rules::findings::{Exists, Finding, Reference, Tracker, normal_id};
use coderec_source::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::read::TriageError;
use self::team::Choice;
pub use self::team::{SharedDecision, TEAM_FILE, Team};
use crate::Ratified;
use crate::document::{markdown, message};

/// What the id of a group of findings starts with.
const GROUP_PREFIX: &str = "G-";

// The headings and notes of the page, which reading must tell from what users add.
const TITLE: &str = "Triage";
const GROUPS: &str = "Groups";
const OPEN: &str = "Findings";
const HUNT: &str = "Filed by hunt";
const RESOLVED: &str = "Resolved";
const NOTES: &str = "Notes";

const GROUPS_NOTE: &str = "A decision on a group moves to each of its findings that has none.";
const RESOLVED_NOTE: &str = "These findings are gone or dropped. What was decided on them is kept, \
     and counts again if they return.";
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
            .find(|ruling| ruling.to_string().eq_ignore_ascii_case(written));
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
struct Row {
    /// The finding's title.
    finding: String,
    file: String,
    /// That of the finding when the page was written, if the CID still has it. The page does not
    /// show it.
    digest: String,
    /// The team's decision, as the row showed it.
    team_cell: String,
    decision: Option<Ruling>,
    rationale: String,
}

/// All that people have written in a `triage.md`, and what their team has committed.
#[derive(Debug, Default, PartialEq)]
pub struct Triage {
    rows: BTreeMap<String, Row>,
    /// Rows on findings that are gone, and whose id a namesake has now.
    displaced: Vec<(String, Row)>,
    /// Every line that is neither coderec's nor a row.
    notes: Vec<String>,
    team: Team,
}

impl Row {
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

/// The title of a finding as a row holds it.
fn title_cell(title: &str) -> String {
    markdown::inline(&message(title)).into()
}

impl Triage {
    fn add(&mut self, id: String, row: Row) {
        match self.rows.entry(id) {
            Entry::Occupied(taken) => self.displaced.push((taken.key().clone(), row)),
            Entry::Vacant(free) => {
                free.insert(row);
            }
        }
    }

    /// Gives each row the digest of its finding among `earlier`, the findings for which the page
    /// was written.
    pub(crate) fn recall(&mut self, earlier: &[Finding]) {
        for finding in earlier {
            if let Some(row) = self.rows.get_mut(&finding.id)
                && row.file == finding.file
            {
                row.digest = finding.tracking.digest.clone();
            }
        }
    }

    /// Joins what is written to `findings`, whose files may have moved, and to what the team has
    /// committed.
    pub fn settle(&mut self, findings: &[Finding], mut team: Team, exists: Exists) {
        let tracker = Tracker::new(findings, exists);
        team.follow(&tracker);
        self.follow(&tracker);
        // What was exported is kept in the team's file, where a later line overrules it.
        self.rows.retain(|id, row| !team.overrules(id, row));
        self.team = team;
        for id in self.decided() {
            self.spread_to_members(&id, findings);
        }
    }

    /// Files each row under the id that its finding has now.
    fn follow(&mut self, tracker: &Tracker<Finding>) {
        let mut rows: Vec<_> = mem::take(&mut self.rows)
            .into_iter()
            .chain(mem::take(&mut self.displaced))
            .map(|(id, row)| (tracker.get(row.reference(&id)), id, row))
            .collect();
        // Where two rows lead to one finding, the one that already has its id and its file chooses
        // first.
        rows.sort_by_key(|(finding, id, row)| {
            finding.map(|finding| (finding.id != *id, finding.file != row.file))
        });
        for (finding, id, mut row) in rows {
            match finding {
                Some(finding) if !self.rows.contains_key(&finding.id) => {
                    row.file = finding.file.clone();
                    row.digest = finding.tracking.digest.clone();
                    self.rows.insert(finding.id.clone(), row);
                }
                _ if tracker.is_taken(&id) => self.displaced.push((id, row)),
                _ => self.add(id, row),
            }
        }
    }

    /// If `id` is that of a group with a decision, moves that to each member which has none.
    fn spread_to_members(&mut self, id: &str, findings: &[Finding]) {
        let members: Vec<&Finding> = findings
            .iter()
            .filter(|finding| finding.is_open() && is_in_group(finding, id))
            .filter(|finding| {
                !self.rows.contains_key(&finding.id) && self.team.latest(&finding.id).is_none()
            })
            .collect();
        if members.is_empty() || self.rows[id].decision.is_none() {
            return;
        }
        if let Some(row) = self.rows.remove(id) {
            for member in members {
                self.record(member, row.decision, Some(&row.rationale));
            }
        }
    }

    /// With no `rationale`, an earlier one stays.
    fn record(&mut self, finding: &Finding, decision: Option<Ruling>, rationale: Option<&str>) {
        let team_has_decided = self
            .team
            .latest(&finding.id)
            .is_some_and(|shared| shared.decision != Ruling::Undecided);
        let row = self.rows.entry(finding.id.clone()).or_default();
        row.finding = title_cell(&finding.title);
        row.file = finding.file.clone();
        row.digest = finding.tracking.digest.clone();
        row.decision = match decision {
            Some(Ruling::Undecided) if !team_has_decided => None,
            decision => decision,
        };
        row.team_cell = self.team.cell_markdown(&finding.id);
        if let Some(rationale) = rationale {
            row.rationale = on_one_line(rationale);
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
        let named: Vec<&Finding> = findings
            .iter()
            .filter(|finding| finding.is_open() && (finding.id == id || is_in_group(finding, &id)))
            .collect();
        for finding in &named {
            self.record(finding, Some(decision), why);
        }
        named
    }

    /// The decision that counts, and its reason: the user's own, or else the team's.
    pub fn ruling(&self, id: &str) -> Option<(Ruling, &str)> {
        let (ruling, why) = if let Some(row) = self.rows.get(id)
            && let Some(decision) = row.decision
        {
            (decision, &row.rationale)
        } else {
            let shared = self.team.latest(id)?;
            (shared.decision, &shared.why)
        };
        (ruling != Ruling::Undecided).then_some((ruling, why))
    }

    /// Every decision with its reason and the finding that it is on. Of two on one finding, the
    /// later counts.
    pub fn decisions(&self) -> Vec<(Reference<'_>, Ruling, &str)> {
        let mut decisions = Vec::new();
        for shared in self.team.lines() {
            decisions.push((shared.reference(), shared.decision, shared.why.as_str()));
        }
        for (id, row) in &self.rows {
            if let Some(decision) = row.decision {
                decisions.push((row.reference(id), decision, row.rationale.as_str()));
            }
        }
        decisions
    }

    /// By the id of each finding that is decided, the decision and its redacted reason.
    pub fn rulings(&self) -> BTreeMap<&str, (Ruling, String)> {
        let mut rulings = BTreeMap::new();
        for id in self.rows.keys().map(String::as_str).chain(self.team.ids()) {
            if let Some((ruling, why)) = self.ruling(id) {
                rulings.insert(id, (ruling, redact::clean(why).into_owned()));
            }
        }
        rulings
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
        for id in decisions.ids() {
            let Some(line) = decisions.latest(id) else {
                continue;
            };
            if self.has_overtaken(id, line) {
                imported.outdated.push(id.to_owned());
                continue;
            }
            // The page sends the reason as it stands, so there an empty one is meant. Elsewhere it
            // was only left out.
            let gives_reason = !line.why.trim().is_empty() || line.replaces.is_some();
            let why = gives_reason.then_some(line.why.as_str());
            if let Some(finding) = tracker.get(line.reference()) {
                self.record(finding, Some(line.decision), why);
            } else {
                self.rows
                    .insert(id.to_owned(), line.to_row(self.team.cell_markdown(id)));
            }
            imported.recorded.push(id.to_owned());
        }
        for line in decisions.displaced() {
            self.displaced
                .retain(|(id, row)| *id != line.id || row.file != line.file);
            self.displaced
                .push((line.id.clone(), line.to_row(String::new())));
            imported
                .recorded
                .push(format!("{} in {}", line.id, line.file));
        }
        imported
    }

    /// Whether a different decision on `id` has been recorded since `line` was drafted in the page.
    fn has_overtaken(&self, id: &str, line: &SharedDecision) -> bool {
        let Some(seen) = &line.replaces else {
            return false;
        };
        let (decision, why) = self.ruling(id).unwrap_or((Ruling::Undecided, ""));
        let recorded = Choice {
            decision,
            why: redact::clean(why).into_owned(),
        };
        let wanted = Choice {
            decision: line.decision,
            why: on_one_line(&line.why),
        };
        !seen.agrees_with(&recorded) && !wanted.agrees_with(&recorded)
    }

    pub fn ratified(&self) -> Vec<Ratified> {
        self.rulings()
            .into_iter()
            .filter(|(_, (ruling, _))| *ruling == Ruling::Accept)
            .map(|(id, (_, rationale))| Ratified {
                id: id.to_owned(),
                rationale,
            })
            .collect()
    }

    /// The findings beside which something is written.
    pub fn decided(&self) -> Vec<String> {
        self.rows.keys().cloned().collect()
    }

    /// The user's decisions that the team's file lacks. `root` is taken out of their reasons.
    pub fn unshared(&self, root: &str) -> Vec<SharedDecision> {
        self.rows
            .iter()
            .filter(|(id, _)| !id.starts_with(GROUP_PREFIX))
            .filter_map(|(id, row)| SharedDecision::of(id, row, root))
            .filter(|own| match self.team.latest(&own.id) {
                Some(known) => known.decision != own.decision || known.why != own.why,
                None => own.decision != Ruling::Undecided,
            })
            .collect()
    }
}

fn is_in_group(finding: &Finding, id: &str) -> bool {
    finding.group.as_ref().is_some_and(|group| group.id == id)
}
