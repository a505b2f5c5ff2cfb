//! The folder that a hunt writes to, and reads its earlier answers from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use coderec_hunt::{Answer, Finding, Verdict};
use coderec_source::{pattern, text};
use serde_json::{Value, json};

use super::{HuntFile, page};
use crate::folder::{json, replace};
use crate::markdown::MARKER;
use crate::names::word;
use crate::triage::entries;
use crate::{StoreError, sarif};

pub const FOLDER: &str = "hunt";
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
        let (parts, line) = (all.entry(name).or_default(), format!("{}\n", json!(it)));
        let part = parts.pop_if(|last| last.len() + line.len() <= SHARD_BYTES).unwrap_or_default();
        parts.push(part + &line);
    }
    let named = |(name, parts): (String, Vec<String>)| {
        (1..).zip(parts).map(move |(at, text)| {
            (format!("{SHARDS}/findings-{name}{}.jsonl", if at == 1 { String::new() } else { format!("-{at}") }), text)
        })
    };
    all.into_iter().flat_map(named).collect()
}

pub struct Folder(PathBuf);

impl Folder {
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self(dir.into())
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    fn text(&self, name: &str) -> Result<Option<String>, StoreError> {
        let unreadable = |cause: String| StoreError::Stored { path: self.0.join(name), cause };
        match fs::read(self.0.join(name)) {
            Ok(bytes) => text::decode(bytes).map(Some).ok_or_else(|| unreadable("it is not text".to_owned())),
            Err(_) if self.0.join(name).symlink_metadata().is_err() => Ok(None),
            Err(error) => Err(unreadable(error.to_string())),
        }
    }

    /// The answers that the user has given here, the latest last.
    pub fn answers(&self) -> Result<Vec<Answer>, StoreError> {
        let read = entries(&self.text(ANSWERS)?.unwrap_or_default(), "answer", true);
        read.map_err(|cause| StoreError::Triage { path: self.0.join(ANSWERS), cause })
    }

    /// Adds those of `answers` that say something new.
    pub fn record(&self, answers: &[Answer]) -> Result<(), StoreError> {
        let known = self.answers()?;
        let new = answers.iter().filter(|it| {
            known.iter().rfind(|old| old.id == it.id).is_none_or(|old| (old.answer, &old.why) != (it.answer, &it.why))
        });
        crate::folder::append(&self.0.join(ANSWERS), new.map(|it| json!(it)))
    }

    /// By id and by fingerprint, the fingerprint and the title of each finding of the last hunt.
    pub fn last_findings(&self) -> BTreeMap<String, (String, String)> {
        let last: Value =
            self.text(DATA).ok().flatten().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
        let field = |it: &Value, key: &str| it[key].as_str().unwrap_or_default().to_owned();
        let all = last["findings"].as_array().into_iter().flatten();
        all.flat_map(|it| {
            ["id", "fingerprint"].map(|key| (field(it, key), (field(it, "fingerprint"), field(it, "title"))))
        })
        .collect()
    }

    /// The findings that are filed in the CID's triage. They are derived, so a file that cannot be read has none.
    pub fn filed(&self) -> Vec<coderec_findings::Finding> {
        self.text(FILED).ok().flatten().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default()
    }

    pub fn file(&self, findings: &[coderec_findings::Finding]) -> Result<(), StoreError> {
        replace(&self.0, &[(FILED, json(&findings))])
    }

    /// Refuses to go on if a hunt would replace what someone else wrote.
    pub fn check(&self, report: &str) -> Result<(), StoreError> {
        let is_ours = |name: &str, text: &str| {
            if name == DATA { text.starts_with("{\n  \"coderec\"") } else { text.trim_end().ends_with(MARKER) }
        };
        for name in [report, crate::html::FILE, DATA] {
            if self.text(name)?.is_some_and(|text| !is_ours(name, &text)) {
                return Err(StoreError::Foreign(self.0.join(name)));
            }
        }
        Ok(())
    }

    /// Replaces the output of the last hunt. Gives the path of the report.
    pub fn write(
        &self,
        report: &str,
        file: &HuntFile,
        log: &sarif::Log,
        html: String,
        screenshot: Option<&[u8]>,
    ) -> Result<PathBuf, StoreError> {
        self.check(report)?;
        let log = json(&log.json);
        let texts = [(report, page::render(file)), (crate::html::FILE, html), ("hunt.sarif", log), (DATA, json(file))]
            .map(|(name, text)| (name.to_owned(), text));
        let mut files: Vec<(String, Vec<u8>)> = shards(&file.hunt.findings)
            .into_iter()
            .chain(texts)
            .map(|(name, text)| (name, text.into_bytes()))
            .collect();
        files.extend(screenshot.map(|it| (SCREENSHOT.to_owned(), it.to_vec())));
        let had_screenshot = self.text(report)?.is_some_and(|it| it.contains(&format!("]({SCREENSHOT})\n")));
        replace(&self.0, &files)?;
        let old = fs::read_dir(self.0.join(SHARDS))
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| format!("{SHARDS}/{}", it.file_name().to_string_lossy()));
        let old = old.filter(|it| {
            pattern!(r"/findings-(confirmed-(critical|high|medium|low)|disputed|other)(-[0-9]+)?\.jsonl$").is_match(it)
        });
        for gone in
            old.chain(had_screenshot.then(|| SCREENSHOT.to_owned())).filter(|name| files.iter().all(|it| it.0 != *name))
        {
            let _ = fs::remove_file(self.0.join(gone));
        }
        Ok(self.0.join(report))
    }
}
