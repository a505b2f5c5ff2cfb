//! The folder that a hunt writes to, and reads its earlier answers from.

use std::fs;
use std::path::{Path, PathBuf};

use coderec_rules::findings;
use coderec_rules::hunt::Answer;
use coderec_source::{Identity, Redacted, path, text};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{HuntFile, page, shards};
use crate::document::markdown;
use crate::json_lines::entries;
use crate::output::{self, Kept, Staging};
use crate::{Staged, StoreError, html, sarif};

const FOLDER: &str = "hunt";
pub(super) const SCREENSHOT: &str = "screenshot.png";
const DATA: &str = "hunt.json";
const ANSWERS: &str = "answers.jsonl";
const FILED: &str = "filed.json";
const SHARDS: &str = "findings";

/// What a hunt writes beside its data.
pub struct Rendered<'r> {
    pub sarif: &'r sarif::Log,
    pub html: Redacted,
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
        match fs::read(&file) {
            Ok(bytes) => text::decode_exactly(&bytes)
                .map(Some)
                .map_err(|cause| StoreError::NotText { path: file, cause }),
            Err(_) if file.symlink_metadata().is_err() => Ok(None),
            Err(error) => Err(StoreError::Stored {
                path: file,
                cause: error.to_string(),
            }),
        }
    }

    /// The value in a JSON file that a hunt derived. It can be derived again, so a file that cannot
    /// be read counts as empty.
    fn derived<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        let Ok(Some(text)) = self.text(name) else {
            return T::default();
        };
        serde_json::from_str(&text).unwrap_or_default()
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
        let new: Vec<&Answer> = answers.iter().filter(is_new).collect();
        if !new.is_empty() {
            // The hunt may yet fail, and must not leave answers in a folder that belongs to nobody.
            Staging::begin(&self.output, Some(owner))?.publish(&[])?;
        }
        output::append(&self.dir().join(ANSWERS), &new)
    }

    /// Gives each answer the fingerprint, the title and the file of the finding of the last hunt
    /// that it names, if it names one.
    pub fn place(&self, answers: &mut [Answer]) {
        let last: Value = self.derived(DATA);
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

    /// The findings that are filed in the CID's triage.
    pub fn filed(&self) -> Vec<findings::Finding> {
        self.derived(FILED)
    }

    pub fn file(
        &self,
        staged: &mut Staged,
        findings: &[findings::Finding],
    ) -> Result<(), StoreError> {
        staged.write(&self.name(FILED), &Redacted::json(&findings))
    }

    /// Refuses to go on if a hunt would replace a page that someone else wrote.
    pub fn check(&self, report: &str) -> Result<(), StoreError> {
        let pages = [report, html::FILE].map(|file| self.name(file));
        output::require_replaceable(&self.output, &pages)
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
        staging.write(&self.name(report), &markdown::page(&page::build(file)))?;
        staging.write(&self.name(html::FILE), &rendered.html)?;
        staging.write(
            &self.name("hunt.sarif"),
            &Redacted::json(&rendered.sarif.json),
        )?;
        staging.write(&self.name(DATA), &Redacted::json(file))?;
        for (name, lines) in shards::split(&file.hunt.findings) {
            staging.write(&self.shard_name(&name), &lines)?;
        }
        if let Some(screenshot) = rendered.screenshot {
            staging.write_image(&self.name(SCREENSHOT), screenshot)?;
        }
        let kept = staging.publish(&self.optional_files())?;
        Ok((self.dir().join(report), kept))
    }

    fn shard_name(&self, file: &str) -> String {
        self.name(&path::child(SHARDS, file))
    }

    /// The files of the last hunt that the next need not have.
    fn optional_files(&self) -> Vec<String> {
        #[derive(Default, serde::Deserialize)]
        struct LastHunt {
            browser: Option<serde::de::IgnoredAny>,
        }

        let mut files = Vec::new();
        if let Ok(entries) = fs::read_dir(self.dir().join(SHARDS)) {
            for entry in entries.flatten() {
                let name = entry.file_name();
                if let Some(name) = name.to_str().filter(|name| shards::is_shard(name)) {
                    files.push(self.shard_name(name));
                }
            }
        }
        // If the last hunt used no browser, an image of that name is someone's own.
        if self.derived::<LastHunt>(DATA).browser.is_some() {
            files.push(self.name(SCREENSHOT));
        }
        files
    }
}
