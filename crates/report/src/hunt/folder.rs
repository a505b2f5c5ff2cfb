//! The folder that a hunt writes to, and reads its earlier answers from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use coderec_rules::hunt::{Answer, Finding, Verdict};
use coderec_source::{Identity, path, pattern, text};
use serde_json::{Value, json};

use super::{HuntFile, page};
use crate::json_lines::entries;
use crate::names::word;
use crate::output::{self, Kept, Staging, json};
use crate::{Staged, StoreError, sarif};

const FOLDER: &str = "hunt";
pub(super) const SCREENSHOT: &str = "screenshot.png";
const DATA: &str = "hunt.json";
const ANSWERS: &str = "answers.jsonl";
const FILED: &str = "filed.json";
const SHARDS: &str = "findings";
const SHARD_BYTES: usize = 100_000;

/// The findings by what is to be done with them, one to a line.
fn shards(findings: &[Finding]) -> Vec<(String, String)> {
    let mut all: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for it in findings {
        let name = match it.verdict {
            Verdict::Confirmed => format!("confirmed-{}", word(it.severity)),
            Verdict::Disputed => "disputed".to_owned(),
            _ => "other".to_owned(),
        };
        let parts = all.entry(name).or_default();
        let line = format!("{}\n", json!(it));
        let part = parts
            .pop_if(|last| last.len() + line.len() <= SHARD_BYTES)
            .unwrap_or_default();
        parts.push(part + &line);
    }
    let named = |(name, parts): (String, Vec<String>)| {
        (1..).zip(parts).map(move |(at, text)| {
            (
                format!(
                    "{SHARDS}/findings-{name}{}.jsonl",
                    if at == 1 {
                        String::new()
                    } else {
                        format!("-{at}")
                    }
                ),
                text,
            )
        })
    };
    all.into_iter().flat_map(named).collect()
}

/// What a hunt writes beside its data.
pub struct Rendered<'r> {
    pub sarif: &'r sarif::Log,
    pub html: String,
    pub screenshot: Option<&'r [u8]>,
}

pub struct Folder {
    /// The output folder, whose manifest lists the files.
    output: PathBuf,
    /// Where they are in it.
    prefix: &'static str,
}

impl Folder {
    /// A folder that gets the files of a hunt directly.
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self {
            output: dir.into(),
            prefix: "",
        }
    }

    /// The folder `hunt` of an output folder.
    pub(crate) fn inside(output: &Path) -> Self {
        Self {
            output: output.to_owned(),
            prefix: FOLDER,
        }
    }

    pub fn dir(&self) -> PathBuf {
        self.output.join(self.prefix)
    }

    fn name(&self, file: &str) -> String {
        path::child(self.prefix, file)
    }

    fn text(&self, name: &str) -> Result<Option<String>, StoreError> {
        let file = self.dir().join(name);
        let unreadable = |cause: String| StoreError::Stored {
            path: file.clone(),
            cause,
        };
        match fs::read(&file) {
            Ok(bytes) => text::decode_exactly(&bytes)
                .map(Some)
                .map_err(|cause| StoreError::NotText { path: file, cause }),
            Err(_) if file.symlink_metadata().is_err() => Ok(None),
            Err(error) => Err(unreadable(error.to_string())),
        }
    }

    /// The answers that the user has given here, the latest last.
    pub fn answers(&self) -> Result<Vec<Answer>, StoreError> {
        let read = entries(&self.text(ANSWERS)?.unwrap_or_default(), "answer");
        read.map_err(|cause| StoreError::Triage {
            path: self.dir().join(ANSWERS),
            cause,
        })
    }

    /// Adds those of `answers` that say something new. They are about the repository `owner`.
    pub fn record(&self, owner: &Identity, answers: &[Answer]) -> Result<(), StoreError> {
        let known = self.answers()?;
        let is_new = |answer: &&Answer| {
            let latest = known
                .iter()
                .rfind(|old| (&old.id, &old.file) == (&answer.id, &answer.file));
            latest.is_none_or(|old| (old.answer, &old.why) != (answer.answer, &answer.why))
        };
        let new: Vec<Value> = answers
            .iter()
            .filter(is_new)
            .map(|answer| json!(answer))
            .collect();
        if !new.is_empty() {
            // The hunt may yet fail, and must not leave answers in a folder that belongs to nobody.
            Staging::begin(&self.output, Some(owner))?.publish(&[])?;
        }
        output::append(&self.dir().join(ANSWERS), new.into_iter())
    }

    /// Gives each answer the fingerprint, the title and the file of the finding of the last hunt
    /// that it names, if it names one.
    pub fn place(&self, answers: &mut [Answer]) {
        let last: Value = self
            .text(DATA)
            .ok()
            .flatten()
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let findings = || {
            ["findings", "candidates"]
                .into_iter()
                .filter_map(|key| last[key].as_array())
                .flatten()
        };
        for answer in answers
            .iter_mut()
            .filter(|answer| !answer.id.trim().is_empty())
        {
            let is_named = |finding: &&Value| {
                ["id", "fingerprint"]
                    .iter()
                    .any(|key| text(&finding[key]).eq_ignore_ascii_case(answer.id.trim()))
            };
            if let Some(finding) = findings().find(is_named) {
                answer.id = text(&finding["fingerprint"]);
                answer.question = text(&finding["title"]);
                answer.file = text(&finding["file"]);
                answer.digest = text(&finding["tracking"]["digest"]);
            }
        }
    }

    /// The findings that are filed in the CID's triage. They are derived, so a file that cannot be
    /// read has none.
    pub fn filed(&self) -> Vec<coderec_rules::findings::Finding> {
        self.text(FILED)
            .ok()
            .flatten()
            .and_then(|it| serde_json::from_str(&it).ok())
            .unwrap_or_default()
    }

    pub fn file(
        &self,
        staged: &mut Staged,
        findings: &[coderec_rules::findings::Finding],
    ) -> Result<(), StoreError> {
        staged.write(&self.name(FILED), &json(&findings))
    }

    /// Refuses to go on if a hunt would replace a page that someone else wrote.
    pub fn check(&self, report: &str) -> Result<(), StoreError> {
        output::require_replaceable(
            &self.output,
            &[report, crate::html::FILE].map(|file| self.name(file)),
        )
    }

    /// Replaces the output of the last hunt. Gives the path of the report, and the edited files
    /// that were moved aside.
    pub fn write(
        &self,
        owner: &Identity,
        report: &str,
        file: &HuntFile,
        rendered: Rendered,
    ) -> Result<(PathBuf, Vec<Kept>), StoreError> {
        let mut staging = Staging::begin(&self.output, Some(owner))?;
        staging.write(&self.name(report), page::render(file))?;
        staging.write(&self.name(crate::html::FILE), rendered.html)?;
        staging.write(&self.name("hunt.sarif"), json(&rendered.sarif.json))?;
        staging.write(&self.name(DATA), json(file))?;
        for (name, lines) in shards(&file.hunt.findings) {
            staging.write(&self.name(&name), lines)?;
        }
        if let Some(screenshot) = rendered.screenshot {
            staging.write(&self.name(SCREENSHOT), screenshot)?;
        }
        Ok((
            self.dir().join(report),
            staging.publish(&self.optional_files(report)?)?,
        ))
    }

    /// The files of the last hunt that the next need not have.
    fn optional_files(&self, report: &str) -> Result<Vec<String>, StoreError> {
        let shard = pattern!(
            r"^findings-(confirmed-(critical|high|medium|low)|disputed|other)(-[0-9]+)?\.jsonl$"
        );
        let present = fs::read_dir(self.dir().join(SHARDS))
            .into_iter()
            .flatten()
            .flatten();
        let names = present.filter_map(|entry| entry.file_name().into_string().ok());
        let mut files: Vec<String> = names
            .filter(|name| shard.is_match(name))
            .map(|name| self.name(&format!("{SHARDS}/{name}")))
            .collect();
        if self
            .text(report)?
            .is_some_and(|page| page.contains(&format!("]({SCREENSHOT})\n")))
        {
            files.push(self.name(SCREENSHOT));
        }
        Ok(files)
    }
}
