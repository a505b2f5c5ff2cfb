//! The answers that people give, and the asking.

use std::path::Path;

use coderec_report::hunt::Folder;
use coderec_rules::hunt::{Answer, Finding, Verdict};
use coderec_source::{Identity, Source, pattern, redact, text};

use super::User;
use crate::{Error, places, stores, triage};

const AT_A_TIME: usize = 4;

/// The answers in `file`, which is one JSON list or has an object on each line, by the fingerprints
/// of the `last` hunt.
fn given(file: &Path, last: &Folder) -> Result<Vec<Answer>, Error> {
    let refuse = |cause: String| Error::Input {
        file: file.to_owned(),
        cause: redact::clean(&cause).into_owned(),
    };
    let bytes = std::fs::read(file)
        .map_err(|cause| refuse(format!("{cause}; give the file that has the answers")))?;
    let text = text::decode_exactly(&bytes)
        .map_err(|cause| refuse(format!("{cause}; save it as UTF-8")))?;
    let mut answers: Vec<Answer> =
        match text.trim_start().starts_with('[') {
            true => serde_json::from_str(&text)
                .map_err(|cause| refuse(format!("{cause}; correct it")))?,
            false => coderec_report::entries(&text, "answer")
                .map_err(|cause| refuse(cause.to_string()))?,
        };
    last.place(&mut answers);
    match answers
        .iter()
        .find(|answer| !pattern!(r"^[A-Z]{1,2}-[0-9a-f]{8}$").is_match(&answer.id))
    {
        Some(Answer { id, .. }) => Err(refuse(format!(
            "{id} is no finding of the last hunt; use the fingerprint that its report gives"
        ))),
        None => Ok(answers),
    }
}

/// Stores the answers in `file`, and gives all that count. The team's come last for a finding on
/// which it has heard the user's.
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
    own.record(
        owner,
        &file
            .map(|it| given(it, last))
            .transpose()?
            .unwrap_or_default(),
    )?;
    let mut mine = own.answers()?;
    let latest = mine.clone();
    mine.retain(|it| {
        let last = latest
            .iter()
            .rfind(|last| (&last.id, &last.file) == (&it.id, &it.file));
        last.is_some_and(|last| !all.contains(last))
    });
    all.extend(mine);
    Ok(all)
}

/// Each answer is stored as soon as its round is over.
pub(super) fn ask(
    user: &dyn User,
    findings: &mut [Finding],
    owner: &Identity,
    own: &Folder,
) -> Result<(), Error> {
    let mut open: Vec<&mut Finding> = findings
        .iter_mut()
        .filter(|it| it.verdict == Verdict::Open)
        .collect();
    for round in open.chunks_mut(AT_A_TIME) {
        let Some(answers) = user.answers(&round.iter().map(|it| &**it).collect::<Vec<_>>()) else {
            break;
        };
        own.record(owner, &answers)?;
        for finding in round {
            for it in answers
                .iter()
                .filter(|it| it.id == finding.fingerprint)
                .collect::<Vec<_>>()
            {
                it.settle(finding);
            }
        }
    }
    Ok(())
}
