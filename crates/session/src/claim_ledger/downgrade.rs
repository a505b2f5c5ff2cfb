//! Lowers the grade of a claim that a measurement disagrees with.

use std::fs::File;
use std::path::{Path, PathBuf};

use coderec_report::claims::{Downgrade, Entry, Grade, Graded};
use coderec_source::hash::Digest;
use coderec_source::prose;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{DEFAULT_AUTHOR, find_claim, measurement, portable, require_text};
use crate::{Error, Session, TriageOptions, full};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct NewDowngrade {
    /// The id of the claim that the measurement disagrees with.
    pub id: String,
    /// By default unverified.
    pub to: Option<Grade>,
    /// The step that was only assumed, in words, or the id of a claim that this one rests on.
    pub weak_link: String,
    /// The command as it was run. coderec does not run it.
    pub command: String,
    pub output: String,
    pub tool_version: String,
    /// The file that was measured, whose digest is kept.
    #[serde(skip)]
    pub artifact: Option<PathBuf>,
    /// What can still be claimed.
    pub text: Option<String>,
    pub by: Option<String>,
}

/// Refuses a `grade` that would not lower `claim`. An unverified claim can go no lower, but may
/// still collect further measurements.
fn require_lower(claim: &Graded, grade: Grade) -> Result<(), Error> {
    // Grades are ordered from the strongest to the weakest.
    let present = claim
        .downgrades
        .iter()
        .map(|downgrade| downgrade.grade)
        .fold(claim.recorded.grade, Grade::max);
    if grade > present || grade == Grade::Unverified {
        return Ok(());
    }
    Err(Error::Claim(format!(
        "{} is no stronger than that now; give a lower grade, or add a new claim to raise it",
        claim.id
    )))
}

/// Whether `claim` is `basis` or rests on it, directly or through other claims.
fn rests_on(claims: &[Graded], claim: &Graded, basis: &Graded) -> bool {
    let mut reached = vec![claim];
    let mut next = 0;
    while let Some(&current) = reached.get(next) {
        if current.id == basis.id {
            return true;
        }
        for id in &current.recorded.rests_on {
            if let Ok(found) = find_claim(claims, id)
                && reached.iter().all(|known| known.id != found.id)
            {
                reached.push(found);
            }
        }
        next += 1;
    }
    false
}

/// Returns the claim that `weak_link` names, or `None` if it describes the weak step in words.
fn linked_claim<'c>(
    claims: &'c [Graded],
    claim: &Graded,
    weak_link: &str,
) -> Result<Option<&'c Graded>, Error> {
    // The user may write an id in any case.
    let id = weak_link.trim().to_ascii_lowercase().replace("cl-", "CL-");
    if coderec_source::hash::id_prefix(&id) != Some("CL") {
        return Ok(None);
    }
    let link = find_claim(claims, weak_link)?;
    if !rests_on(claims, claim, link) {
        return Err(Error::Claim(format!(
            "{} does not rest on {}; name one of its links, or the weak step in words",
            claim.id, link.id
        )));
    }
    Ok(Some(link))
}

fn artifact_digest(file: &Path) -> Result<Digest, Error> {
    File::open(file)
        .and_then(Digest::of_reader)
        .map_err(|cause| Error::Input {
            file: file.to_owned(),
            cause: format!("{cause}; give the file that was measured"),
        })
}

impl Session {
    /// Records a measurement that disagrees with a claim, and lowers that claim and every claim
    /// that rests on it.
    pub fn downgrade(
        &self,
        options: &TriageOptions,
        new: &NewDowngrade,
    ) -> Result<Vec<Graded>, Error> {
        self.append(options, |source, _, claims| {
            let claim = find_claim(claims, &new.id)?;
            let grade = new.to.unwrap_or(Grade::Unverified);
            require_lower(claim, grade)?;
            let link = linked_claim(claims, claim, &new.weak_link)?;

            let required = |what: &str, given: &str| {
                require_text(what, prose::flat_code(&portable(given, source)))
            };
            let measurement = measurement(
                required("the command", &new.command)?,
                &portable(&new.output, source),
                new.artifact.as_deref().map(artifact_digest).transpose()?,
                required("the tool's version", &new.tool_version)?,
            );
            let weak_link = required("the weak link", &new.weak_link)?;
            let text = new
                .text
                .as_deref()
                .map(|text| required("the new claim", text))
                .transpose()?;
            let downgrade = Downgrade {
                claim: claim.id.clone(),
                grade,
                weak_link,
                text,
                measurement,
                automatic: false,
                by: portable(new.by.as_deref().unwrap_or(DEFAULT_AUTHOR), source),
                at: full::now()?,
            };
            let mut entries = vec![Entry::Downgrade(downgrade.clone())];
            // The claim that is named as the weak link falls too.
            if let Some(link) = link
                && link.id != claim.id
            {
                entries.push(Entry::Downgrade(Downgrade {
                    claim: link.id.clone(),
                    text: None,
                    weak_link: format!("This one, as a measurement of {} showed.", claim.id),
                    ..downgrade
                }));
            }
            Ok(entries)
        })
    }
}
