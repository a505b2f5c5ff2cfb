//! The ledger of claims. Lines are only ever added to it, and each claim's grade follows from all
//! of them.

mod pages;

use std::collections::HashMap;

use coderec_source::Anchor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::pages::{PAGE, listing, patch};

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
    for (number, line) in (1..)
        .zip(text.lines())
        .filter(|(_, it)| !it.trim().is_empty())
    {
        let describe = |cause: serde_json::Error| match cause.is_eof() {
            true => "it breaks off".to_owned(),
            false => cause
                .to_string()
                .split(" at line")
                .next()
                .unwrap_or_default()
                .to_owned(),
        };
        match serde_json::from_str(line)
            .map_err(describe)
            .and_then(crate::json_lines::normalised)
        {
            Ok(entry) if is_shared && entry["type"] != "claim" && entry["type"] != "downgrade" => {}
            Ok(entry) => match serde_json::from_value(entry) {
                Ok(entry) => entries.push(entry),
                Err(cause) => faults.push((number, describe(cause))),
            },
            Err(cause) => faults.push((number, cause)),
        }
    }
    (entries, faults)
}

/// Each claim, in the order of the ledger. One that rests on a claim which the ledger lacks is
/// unverified.
pub fn graded(entries: &[Entry]) -> Vec<Graded> {
    let mut all = Vec::<Graded>::new();
    let mut places = HashMap::new();
    for entry in entries {
        if let Entry::Claim(it) = entry
            && *places.entry(it.id.as_str()).or_insert(all.len()) == all.len()
        {
            all.push(Graded {
                id: it.id.clone(),
                text: it.text.clone(),
                grade: it.grade,
                weakest_link: None,
                anchors: it.anchors.iter().map(|pin| pin.anchor.clone()).collect(),
                recorded: it.clone(),
                downgrades: Vec::new(),
            });
        }
    }
    for entry in entries {
        if let Entry::Downgrade(it) = entry
            && let Some(claim) = places
                .get(it.claim.as_str())
                .map(|at| &mut all[*at])
                .filter(|claim| !claim.downgrades.contains(it))
        {
            (claim.grade, claim.text) = (
                claim.grade.max(it.grade),
                it.text.clone().unwrap_or(claim.text.clone()),
            );
            claim.downgrades.push(it.clone());
        }
    }
    // A merge may have put the lines in any order. Grades only fall, so this ends.
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for at in 0..all.len() {
            let link = |id: &String| {
                places
                    .get(id.as_str())
                    .map_or((Grade::Unverified, id.clone()), |at| {
                        (
                            all[*at].grade,
                            all[*at].weakest_link.clone().unwrap_or(id.clone()),
                        )
                    })
            };
            if let Some((grade, id)) = all[at]
                .recorded
                .rests_on
                .iter()
                .map(link)
                .max()
                .filter(|it| it.0 > all[at].grade)
            {
                (all[at].grade, all[at].weakest_link, is_settled) = (grade, Some(id), false);
            }
        }
    }
    all
}
