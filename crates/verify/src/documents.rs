//! The files of a CID, read from disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use coderec_source::{path, text};
use rayon::prelude::*;
use serde_json::Value;

use crate::markdown::{self, Statement};

pub const JSON_FILE: &str = "cid.json";
pub const STATUS_FILE: &str = "verification_status.md";
pub const TRIAGE_FILE: &str = "triage.md";
/// The file that lists what the CID depends on, in lines of `<path>\t<digest>`.
pub const DIGESTS_FILE: &str = "sources.tsv";

/// The marks around the part of a page that shows the ledger of claims. That part is checked
/// against the ledger, and not by these gates.
pub const CLAIMS_START: &str = "<!-- claims -->";
pub const CLAIMS_END: &str = "<!-- /claims -->";

/// The page without the block between [`CLAIMS_START`] and [`CLAIMS_END`].
pub fn without_claims(page: &str) -> String {
    if let Some((before, rest)) = page.split_once(&format!("\n{CLAIMS_START}"))
        && let Some((_, after)) = rest.rsplit_once(CLAIMS_END)
    {
        return format!("{before}\n{}", after.trim_start());
    }
    page.to_owned()
}

pub(crate) const MAP_FILE: &str = "system_map.md";
pub(crate) const COHERENCE_FILE: &str = "coherence_report.md";
pub(crate) const REGISTER_FILE: &str = "decision_register.md";
pub(crate) const PAGES: [&str; 5] = [
    "README.md",
    MAP_FILE,
    COHERENCE_FILE,
    REGISTER_FILE,
    TRIAGE_FILE,
];

/// One Markdown file of the CID.
pub(crate) struct Page {
    pub name: String,
    pub text: String,
    pub statements: Vec<Statement>,
}

impl Page {
    /// Whether the page describes one module.
    pub fn is_card(&self) -> bool {
        self.name.starts_with("modules/")
    }

    /// The statements under the second-level heading `title`.
    pub fn section<'p>(&'p self, title: &'p str) -> impl Iterator<Item = &'p Statement> {
        self.statements
            .iter()
            .filter(move |statement| &*statement.section == title)
    }

    /// The value of a row of the provenance table.
    pub fn provenance(&self, field: &str) -> Option<String> {
        self.section("Provenance")
            .find(|row| row.cell("Field").as_deref() == Some(field))?
            .cell("Value")
    }

    /// `name:line`, as messages give a place in the CID.
    pub fn place(&self, statement: &Statement) -> String {
        format!("{}:{}", self.name, statement.line)
    }
}

/// A CID as it is on disk.
pub struct Documents {
    dir: PathBuf,
    pub(crate) json: Value,
    pub(crate) pages: BTreeMap<String, Page>,
    /// The cards that are marked as stale. Nothing that they say is claimed.
    pub(crate) stale: Vec<String>,
    /// The digest that each source file had when the CID was written. `None` if the list is
    /// missing.
    pub(crate) digests: Option<BTreeMap<String, String>>,
}

impl Documents {
    /// Fails only if `cid.json` cannot be read. Any other file that is missing fails a gate.
    pub fn read(dir: &Path) -> io::Result<Self> {
        let read = |name: &str| {
            text::decode(fs::read(dir.join(name))?)
                .ok_or(io::Error::from(io::ErrorKind::InvalidData))
        };
        let json: Value = serde_json::from_str(&read(JSON_FILE)?)?;
        let listed: BTreeSet<&str> = array(&json["artifacts"]["modules"])
            .iter()
            .filter_map(|module| module["card"].as_str())
            .collect();
        let files = fs::read_dir(dir.join("modules"))
            .into_iter()
            .flatten()
            .flatten();
        let files = files
            .filter_map(|file| Some(path::child("modules", file.file_name().to_str()?)))
            .filter(|name| name.ends_with(".md"));
        let stale: Vec<String> = array(&json["metadata"]["extent"]["stale"])
            .iter()
            .filter_map(|entry| entry["card"].as_str())
            .map(str::to_owned)
            .collect();
        let names: Vec<String> = PAGES
            .map(str::to_owned)
            .into_iter()
            .chain(files.filter(|name| !stale.contains(name)))
            .collect();
        let pages = names.into_par_iter().filter_map(|name| {
            let text = without_claims(&read(&name).ok()?);
            let page = Page {
                statements: markdown::parse(&text),
                name: name.clone(),
                text,
            };
            // A user's own notes beside the cards are no part of the CID.
            let is_ours = !page.is_card()
                || listed.contains(name.as_str())
                || page.provenance("Module id").is_some();
            is_ours.then_some((name, page))
        });
        let pages = pages.collect();
        let digests = read(DIGESTS_FILE).ok().map(|text| {
            text.lines()
                .filter_map(|line| line.rsplit_once('\t'))
                .map(|(file, digest)| (file.to_owned(), digest.to_owned()))
                .collect()
        });
        Ok(Self {
            dir: dir.to_owned(),
            json,
            pages,
            stale,
            digests,
        })
    }

    /// Whether the CID has a file of this name.
    pub(crate) fn has(&self, name: &str) -> bool {
        // The status page is written after the gates have run.
        name == STATUS_FILE || self.dir.join(name).is_file()
    }

    /// The statements of one page. A page that is missing has none.
    pub(crate) fn statements(&self, name: &str) -> &[Statement] {
        self.pages.get(name).map_or(&[], |page| &page.statements)
    }
}

/// The elements of a JSON array. Any other value has none.
pub(crate) fn array(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
