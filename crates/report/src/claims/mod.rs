//! The ledger of claims. Lines are only ever added to it, and each claim's grade follows from all
//! of them.

mod pages;

use std::collections::HashMap;

use coderec_source::{Anchor, redact};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::pages::{PAGE, listing, patch};
use crate::json_lines;

pub const FILE: &str = "claims.jsonl";

/// The weakest is the greatest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// It was read in the source, at its anchors.
    Observed,
    /// It was concluded.
    Inferred,
    Unverified,
}

/// The lines that a claim rests on, as they were.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pin {
    #[serde(flatten)]
    pub anchor: Anchor,
    /// Of the redacted lines, without their blanks.
    pub digest: String,
    /// Their start.
    pub quote: String,
    /// A digest of the blocks that they stand in. Without it, only the lines themselves are
    /// compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// At how many other places of the file the same lines stand in the same blocks.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub twins: usize,
    /// Of the whole file, by which it is known after a rename that history does not show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_digest: Option<String>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub id: String,
    pub text: String,
    pub grade: Grade,
    pub anchors: Vec<Pin>,
    pub rests_on: Vec<String>,
    pub by: String,
    pub at: String,
}

/// A result that disagrees with a claim, with all that it takes to get it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Measurement {
    pub command: String,
    pub output: String,
    /// SHA-256 of what was measured or, if no such file was named, of the output.
    pub digest: String,
    pub tool_version: String,
    /// The operating system and the architecture.
    pub host: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Downgrade {
    pub claim: String,
    pub grade: Grade,
    /// The step that was weaker than recorded.
    pub weak_link: String,
    /// What can still be claimed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub measurement: Measurement,
    /// Whether coderec made it, since the source changed. It counts only while the source differs,
    /// and is not exported.
    #[serde(default)]
    pub automatic: bool,
    pub by: String,
    pub at: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Entry {
    Claim(Claim),
    Downgrade(Downgrade),
}

/// A claim as it stands now.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Graded {
    pub id: String,
    pub text: String,
    /// That of its weakest link.
    pub grade: Grade,
    /// The claim that gives it that grade, if that is another.
    pub weakest_link: Option<String>,
    /// Where the lines of each of its anchors are now, or where they were if they have changed.
    pub anchors: Vec<Anchor>,
    /// The claim as it was made.
    pub recorded: Claim,
    pub downgrades: Vec<Downgrade>,
}

/// The entries of a ledger's text, and the line and the cause for each line that is none. With
/// `is_shared`, the text is the team's file, which has other entries too.
pub fn parse(text: &str, is_shared: bool) -> (Vec<Entry>, Vec<(usize, String)>) {
    let mut entries = Vec::new();
    let mut faults = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if line.trim().is_empty() {
            continue;
        }
        match parse_line(line, is_shared) {
            Ok(entry) => entries.extend(entry),
            Err(cause) => faults.push((number, cause)),
        }
    }
    (entries, faults)
}

/// `None` for a line of the team's file that is about something else.
fn parse_line(line: &str, is_shared: bool) -> Result<Option<Entry>, String> {
    let object = json_lines::normalised(serde_json::from_str(line).map_err(describe)?)?;
    if is_shared && object["type"] != "claim" && object["type"] != "downgrade" {
        return Ok(None);
    }
    serde_json::from_value(object).map(Some).map_err(describe)
}

/// The cause of an error without its position, which is within one line and would mislead.
fn describe(error: serde_json::Error) -> String {
    if error.is_eof() {
        return "it breaks off".to_owned();
    }
    let message = error.to_string();
    message
        .split(" at line")
        .next()
        .unwrap_or_default()
        .to_owned()
}

impl Graded {
    fn as_recorded(claim: &Claim) -> Self {
        Self {
            id: claim.id.clone(),
            text: claim.text.clone(),
            grade: claim.grade,
            weakest_link: None,
            anchors: claim.anchors.iter().map(|pin| pin.anchor.clone()).collect(),
            recorded: claim.clone(),
            downgrades: Vec::new(),
        }
    }

    fn apply(&mut self, downgrade: &Downgrade) {
        // The team's file and the CID's own may both have the line.
        if self.downgrades.contains(downgrade) {
            return;
        }
        self.grade = self.grade.max(downgrade.grade);
        if let Some(text) = &downgrade.text {
            self.text = text.clone();
        }
        self.downgrades.push(downgrade.clone());
    }

    /// A copy for a page. A ledger may have been edited by hand, so all free text is redacted.
    fn redacted(&self) -> Self {
        let mut claim = self.clone();
        let recorded = &mut claim.recorded;
        let mut texts = vec![&mut claim.text, &mut recorded.text, &mut recorded.by];
        for downgrade in &mut claim.downgrades {
            let measurement = &mut downgrade.measurement;
            texts.extend([
                &mut downgrade.weak_link,
                &mut downgrade.by,
                &mut measurement.command,
                &mut measurement.output,
                &mut measurement.tool_version,
            ]);
        }
        for text in texts {
            *text = redact::clean(text).into_owned();
        }
        claim
    }
}

/// Each claim, in the order of the ledger. One that rests on a claim which the ledger lacks is
/// unverified.
pub fn graded(entries: &[Entry]) -> Vec<Graded> {
    let mut claims: Vec<Graded> = Vec::new();
    let mut positions: HashMap<&str, usize> = HashMap::new();
    for entry in entries {
        if let Entry::Claim(claim) = entry
            && !positions.contains_key(claim.id.as_str())
        {
            positions.insert(&claim.id, claims.len());
            claims.push(Graded::as_recorded(claim));
        }
    }
    for entry in entries {
        if let Entry::Downgrade(downgrade) = entry
            && let Some(position) = positions.get(downgrade.claim.as_str())
        {
            claims[*position].apply(downgrade);
        }
    }
    // A merge may have put the lines in any order. Grades only fall, so this ends.
    while lower_to_weakest_links(&mut claims, &positions) {}
    claims
}

/// Gives each claim the grade of the weakest that it rests on. Says whether any grade fell.
fn lower_to_weakest_links(claims: &mut [Graded], positions: &HashMap<&str, usize>) -> bool {
    let mut has_changed = false;
    for index in 0..claims.len() {
        let links =
            claims[index]
                .recorded
                .rests_on
                .iter()
                .map(|id| match positions.get(id.as_str()) {
                    Some(position) => {
                        let link = &claims[*position];
                        (link.grade, link.weakest_link.as_ref().unwrap_or(id).clone())
                    }
                    None => (Grade::Unverified, id.clone()),
                });
        if let Some((grade, id)) = links.max()
            && grade > claims[index].grade
        {
            claims[index].grade = grade;
            claims[index].weakest_link = Some(id);
            has_changed = true;
        }
    }
    has_changed
}
