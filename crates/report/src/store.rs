//! The folder of a CID on disk.
//!
//! A new CID is written in full to a staging folder inside it, and only then renamed into place, file by
//! file. So a failure leaves the earlier CID whole, and files that coderec did not write stay where they are.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use coderec_findings::Finding;
use coderec_gates::{DIGESTS_FILE, JSON_FILE, TRIAGE_FILE, Verification};
use coderec_source::text;
use serde::Deserialize;

use crate::markdown::MARKER;
use crate::{Artifacts, Metadata, ModuleEntry, Triage, TriageError, html};

const STAGING: &str = ".coderec-staging";
const CARDS: &str = "modules";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot write to {}: {cause}; give another folder with --out", .path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("cannot read {}: {cause}; restore it, or delete it and run `coderec full`", .path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("cannot read {}: {cause}; restore it, or move it away", .path.display())]
    Stored { path: PathBuf, cause: String },
    #[error("{} was not written by coderec and would be replaced; move it, or give another folder with --out", .0.display())]
    Foreign(PathBuf),
    #[error("{} is the ledger of another repository, {other}; give another folder with --out", .path.display())]
    OtherLedger { path: PathBuf, other: String },
    #[error("{} has the format {version}, which this coderec does not know; upgrade coderec", .path.display())]
    Newer { path: PathBuf, version: String },
    #[error("{}, {cause}, then run again. Nothing was overwritten", .path.display())]
    Triage { path: PathBuf, cause: TriageError },
    #[error("{} was edited during the run; run again. Nothing was overwritten", .0.display())]
    EditedMeanwhile(PathBuf),
}

/// The parts of an earlier `cid.json` that a later run needs.
#[derive(Deserialize)]
struct Earlier {
    metadata: Metadata,
    artifacts: Artifacts,
}

pub struct Store {
    dir: PathBuf,
}

impl Store {
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into() }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The text of one of its files, if that is there.
    pub fn text(&self, name: &str) -> Result<Option<String>, StoreError> {
        let unreadable = |cause: String| StoreError::Unreadable { path: self.dir.join(name), cause };
        match fs::read(self.dir.join(name)) {
            Ok(bytes) => text::decode(bytes).map(Some).ok_or_else(|| unreadable("it is not text".to_owned())),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(unreadable(error.to_string())),
        }
    }

    fn malformed(&self, error: serde_json::Error) -> StoreError {
        StoreError::Unreadable { path: self.dir.join(JSON_FILE), cause: error.to_string() }
    }

    fn json(&self) -> Result<Option<serde_json::Value>, StoreError> {
        self.text(JSON_FILE)?.map(|text| serde_json::from_str(&text).map_err(|error| self.malformed(error))).transpose()
    }

    fn earlier(&self) -> Result<Option<Earlier>, StoreError> {
        let Some(json) = self.json()? else { return Ok(None) };
        match json["cid_version"].as_str().filter(|version| !version.starts_with("1.")) {
            Some(version) => Err(StoreError::Newer { path: self.dir.join(JSON_FILE), version: version.to_owned() }),
            None => Earlier::deserialize(&json).map(Some).map_err(|error| self.malformed(error)),
        }
    }

    /// The metadata of the CID that is there, if one is.
    pub fn metadata(&self) -> Result<Option<Metadata>, StoreError> {
        Ok(self.earlier()?.map(|earlier| earlier.metadata))
    }

    /// The current cards of the CID that is there.
    pub fn cards(&self) -> Result<Vec<ModuleEntry>, StoreError> {
        Ok(self.earlier()?.map(|earlier| earlier.artifacts.modules).unwrap_or_default())
    }

    /// The text of a card, if `name` is that of one and it is there.
    pub fn card(&self, name: &str) -> Option<String> {
        let is_card = name.strip_prefix("modules/").is_some_and(|file| !file.contains(['/', '\\']));
        is_card.then(|| self.text(name).ok()?)?.filter(|text| text.contains(MARKER))
    }

    /// The findings of the CID that is there.
    pub fn findings(&self) -> Result<Vec<Finding>, StoreError> {
        #[derive(serde::Deserialize)]
        struct Findings {
            findings: Vec<Finding>,
        }
        let read = self.text(JSON_FILE)?.map(|text| serde_json::from_str::<Findings>(&text)).transpose();
        let read =
            read.map_err(|error| StoreError::Unreadable { path: self.dir.join(JSON_FILE), cause: error.to_string() })?;
        Ok(read.map(|it| it.findings).unwrap_or_default())
    }

    /// The folder of its hunts.
    pub fn hunt(&self) -> crate::hunt::Folder {
        crate::hunt::Folder::at(self.dir.join(crate::hunt::FOLDER))
    }

    pub fn add_claims(&self, entries: &[crate::claims::Entry]) -> Result<(), StoreError> {
        crate::folder::append(&self.dir.join(crate::claims::FILE), entries.iter().map(|it| serde_json::json!(it)))
    }

    pub fn triage(&self) -> Result<Triage, StoreError> {
        let text = self.text(TRIAGE_FILE)?.unwrap_or_default();
        Triage::parse(&text).map_err(|cause| StoreError::Triage { path: self.dir.join(TRIAGE_FILE), cause })
    }

    /// Creates the folder if need be, waits until no other run is writing to it, and starts a new CID.
    pub fn stage(&self) -> Result<Staged<'_>, StoreError> {
        let (cards, dir) = (self.dir.join(CARDS), self.dir.join(STAGING));
        if cards.is_symlink() || cards.is_file() {
            return Err(StoreError::Foreign(cards));
        }
        fs::create_dir_all(&self.dir).map_err(unwritable(&self.dir))?;
        // Not every platform can lock a folder. There, runs do not wait for each other.
        let lock = File::open(&self.dir).ok().filter(|folder| folder.lock().is_ok());
        // A run that was killed leaves its staging folder behind.
        if dir.symlink_metadata().is_ok() {
            fs::remove_dir_all(&dir).map_err(unwritable(&dir))?;
        }
        fs::create_dir_all(dir.join(CARDS)).map_err(unwritable(&self.dir))?;
        Ok(Staged { store: self, dir, names: Vec::new(), triage: self.text(TRIAGE_FILE).ok().flatten(), _lock: lock })
    }
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |cause| StoreError::Unwritable { path: path.to_owned(), cause }
}

/// Files that are written but not yet in place. Dropping it discards them.
pub struct Staged<'s> {
    store: &'s Store,
    dir: PathBuf,
    names: Vec<String>,
    /// The text of `triage.md` when staging began.
    triage: Option<String>,
    _lock: Option<File>,
}

impl Staged<'_> {
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn write(&mut self, name: &str, text: &str) -> Result<(), StoreError> {
        self.names.push(name.to_owned());
        fs::write(self.dir.join(name), text).map_err(unwritable(&self.store.dir))
    }

    pub fn write_all(&mut self, documents: &BTreeMap<String, String>) -> Result<(), StoreError> {
        documents.iter().try_for_each(|(name, text)| self.write(name, text))
    }

    /// Writes the earlier `cid.json` again with another verification, and all else as it is.
    pub fn record(&mut self, verification: &Verification) -> Result<(), StoreError> {
        self.amend("verification", verification)
    }

    /// The same for any one field.
    pub fn amend(&mut self, field: &str, value: &impl serde::Serialize) -> Result<(), StoreError> {
        let mut json = self.store.json()?.unwrap_or_default();
        json[field] = serde_json::json!(value);
        self.write(JSON_FILE, &format!("{json:#}\n"))?;
        self.amend_page(field, value)
    }

    fn amend_page(&mut self, part: &str, value: &impl serde::Serialize) -> Result<(), StoreError> {
        let page = self.store.text(html::FILE)?.filter(|it| it.contains(MARKER));
        page.and_then(|it| html::amended(&it, part, value)).map_or(Ok(()), |it| self.write(html::FILE, &it))
    }

    /// Writes the decisions on `findings` into a CID that is there.
    pub fn decide(&mut self, triage: &Triage, findings: &[Finding]) -> Result<(), StoreError> {
        self.write(TRIAGE_FILE, &triage.render(findings))?;
        self.amend_page("decisions", &triage.rulings())
    }

    /// Puts the files in place. With `is_whole`, they are all of the CID, and cards that it no longer has are deleted.
    pub fn publish(mut self, is_whole: bool) -> Result<(), StoreError> {
        let (store, earlier) = (self.store, self.store.earlier()?);
        let stale =
            earlier.iter().flat_map(|it| &it.metadata.extent).flat_map(|it| &it.stale).map(|it| it.card.as_str());
        let listed: Vec<&str> =
            earlier.iter().flat_map(|it| &it.artifacts.modules).map(|it| it.card.as_str()).chain(stale).collect();
        let is_marked = |name: &str| store.text(name).is_ok_and(|text| text.is_some_and(|text| text.contains(MARKER)));
        let is_ours = |name: &str| match name.starts_with(CARDS) {
            true => listed.contains(&name) || is_marked(name),
            // An earlier CID need not have had these, so a file of the name may be the user's.
            false if name == crate::claims::PAGE || name == html::FILE => is_marked(name),
            false => {
                earlier.is_some()
                    || is_marked(name)
                    || name == TRIAGE_FILE
                    || (name == DIGESTS_FILE && is_marked("README.md"))
            }
        };
        // `cid.json` goes last, so that a run that is killed half way still finds the old list of cards.
        self.names.sort_by_cached_key(|name| (name == JSON_FILE, name.clone()));
        self.names.dedup();
        if let Some(name) = self.names.iter().find(|name| {
            store.dir.join(name).is_dir() || (store.dir.join(name).symlink_metadata().is_ok() && !is_ours(name))
        }) {
            return Err(StoreError::Foreign(store.dir.join(name)));
        }
        if (is_whole || self.names.iter().any(|it| it == TRIAGE_FILE)) && store.text(TRIAGE_FILE)? != self.triage {
            return Err(StoreError::EditedMeanwhile(store.dir.join(TRIAGE_FILE)));
        }
        fs::create_dir_all(store.dir.join(CARDS)).map_err(unwritable(&store.dir))?;
        let present = fs::read_dir(store.dir.join(CARDS)).map_err(unwritable(&store.dir))?.flatten();
        let present: Vec<String> =
            present.map(|file| format!("{CARDS}/{}", file.file_name().to_string_lossy())).collect();
        for gone in
            present.iter().filter(|name| is_whole && listed.contains(&name.as_str()) && !self.names.contains(name))
        {
            fs::remove_file(store.dir.join(gone)).map_err(unwritable(&store.dir))?;
        }
        for name in &self.names {
            let (new, old) = (self.dir.join(name), store.dir.join(name));
            if fs::read(&old).ok() != Some(fs::read(&new).map_err(unwritable(&new))?) {
                fs::rename(&new, &old).map_err(unwritable(&old))?;
            }
        }
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.dir);
    }
}
