//! Asks the user about the findings that only a person can settle, and keeps the answers.

use std::path::Path;

use coderec_report::hunt::Folder;
use coderec_rules::hunt::{Answer, Finding, Verdict};
use coderec_source::{Identity, Source, hash, redact, text};

use super::User;
use crate::{Error, places, stores, triage};

/// [`User::answers`] promises no more questions than this in one round.
const QUESTIONS_PER_ROUND: usize = 4;

/// Reads the answers in `file`, which is one JSON list or has an object on each line. The `last`
/// hunt translates the ids that its report shows into fingerprints.
fn read_answers(file: &Path, last: &Folder) -> Result<Vec<Answer>, Error> {
    let refuse = |cause: String| Error::Input {
        file: file.to_owned(),
        cause: redact::clean(&cause).into_owned(),
    };
    let bytes = std::fs::read(file)
        .map_err(|cause| refuse(format!("{cause}; give the file that has the answers")))?;
    let text = text::decode_exactly(&bytes)
        .map_err(|cause| refuse(format!("{cause}; save it as UTF-8")))?;
    let mut answers: Vec<Answer> = if text.trim_start().starts_with('[') {
        serde_json::from_str(&text).map_err(|cause| refuse(format!("{cause}; correct it")))?
    } else {
        coderec_report::entries(&text, "answer").map_err(|cause| refuse(cause.to_string()))?
    };
    last.place(&mut answers);
    for Answer { id, .. } in &answers {
        let is_fingerprint = hash::id_prefix(id).is_some_and(|prefix| prefix.len() <= 2);
        if !is_fingerprint {
            return Err(refuse(format!(
                "{id} is no finding of the last hunt; use the fingerprint that its report gives"
            )));
        }
    }
    Ok(answers)
}

/// Stores the answers in `file`, and returns all that count: the team's, and then the user's own.
/// The user's answers to a finding are left out once the team has adopted the last of them.
pub(super) fn known(
    source: &Source,
    owner: &Identity,
    own: &Folder,
    last: &Folder,
    file: Option<&Path>,
) -> Result<Vec<Answer>, Error> {
    // An output folder keeps its answers in `hunt/answers.jsonl`.
    if let Some(stored) = file
        .map(places::resolved)
        .filter(|file| file.ends_with("hunt/answers.jsonl"))
        && let Some(folder) = stored.ancestors().nth(2)
    {
        stores::require_own(folder, source)?;
    }
    let mut all: Vec<Answer> = triage::shared(source, "answer")?;
    let new_answers = match file {
        Some(file) => read_answers(file, last)?,
        None => Vec::new(),
    };
    own.record(owner, &new_answers)?;
    let mut mine = own.answers()?;
    let latest = mine.clone();
    mine.retain(|answer| {
        let last = latest
            .iter()
            .rfind(|last| (&last.id, &last.file) == (&answer.id, &answer.file));
        last.is_some_and(|last| !all.contains(last))
    });
    all.extend(mine);
    Ok(all)
}

/// Asks about the open findings in rounds. The answers of each round are stored at once, so that
/// none is lost if the user stops.
pub(super) fn ask(
    user: &dyn User,
    findings: &mut [Finding],
    owner: &Identity,
    own: &Folder,
) -> Result<(), Error> {
    let mut open: Vec<&mut Finding> = findings
        .iter_mut()
        .filter(|finding| finding.verdict == Verdict::Open)
        .collect();
    for round in open.chunks_mut(QUESTIONS_PER_ROUND) {
        let Some(answers) =
            user.answers(&round.iter().map(|finding| &**finding).collect::<Vec<_>>())
        else {
            break;
        };
        own.record(owner, &answers)?;
        for finding in round {
            for answer in &answers {
                if answer.id == finding.fingerprint {
                    answer.settle(finding);
                }
            }
        }
    }
    Ok(())
}
