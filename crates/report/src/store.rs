//! The folder of a CID on disk.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use coderec_rules::findings::Finding;
use coderec_source::{Identity, Redacted, text};
use coderec_verify::{JSON_FILE, TRIAGE_FILE, Verification};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::claims::{self, Graded};
use crate::output::{self, Kept, Staging, is_own_page};
use crate::{Artifacts, Metadata, ModuleEntry, Triage, TriageError, html};

const CARDS: &str = "modules";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot write to {}: {cause}; give another folder with --out", .path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("cannot read {}: {cause}; restore it, or delete it and run `coderec full`", .path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("cannot read {}: {cause}; restore it, or move it away", .path.display())]
    Stored { path: PathBuf, cause: String },
    #[error("cannot read {}: {cause}; save it as UTF-8, then run again. Nothing was overwritten", .path.display())]
    NotText { path: PathBuf, cause: text::NotText },
    #[error("{} was not written by coderec and would be replaced; move it, or give another folder with --out", .0.display())]
    Foreign(PathBuf),
    #[error("{} has the format {version}, which this coderec does not know; upgrade coderec", .path.display())]
    Newer { path: PathBuf, version: String },
    #[error("{}, {cause}, then run again. Nothing was overwritten", .path.display())]
    Triage { path: PathBuf, cause: TriageError },
    #[error("{} was edited during the run; run again. Nothing was overwritten", .0.display())]
    EditedMeanwhile(PathBuf),
}

/// The parts of an earlier `cid.json` that a later run needs.
#[derive(Deserialize)]
struct EarlierCid {
    metadata: Metadata,
    artifacts: Artifacts,
}

impl EarlierCid {
    /// The paths of its cards, both current and stale.
    fn into_cards(self) -> Vec<String> {
        let mut cards: Vec<String> = self
            .artifacts
            .modules
            .into_iter()
            .map(|module| module.card)
            .collect();
        if let Some(extent) = self.metadata.extent {
            cards.extend(extent.stale.into_iter().map(|stale| stale.card));
        }
        // The list comes from a file, which must not be able to name a path elsewhere for deletion.
        cards.retain(|name| is_card(name));
        cards
    }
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
        let unreadable = |cause: String| StoreError::Unreadable {
            path: self.dir.join(name),
            cause,
        };
        match fs::read(self.dir.join(name)) {
            Ok(bytes) => match text::decode_exactly(&bytes) {
                Ok(text) => Ok(Some(text)),
                // Nobody edits this one, so it is damaged, and not saved in another encoding.
                Err(cause) if name == JSON_FILE => Err(unreadable(cause.to_string())),
                Err(cause) => Err(StoreError::NotText {
                    path: self.dir.join(name),
                    cause,
                }),
            },
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Ok(None)
            }
            Err(error) => Err(unreadable(error.to_string())),
        }
    }

    fn malformed(&self, error: serde_json::Error) -> StoreError {
        StoreError::Unreadable {
            path: self.dir.join(JSON_FILE),
            cause: error.to_string(),
        }
    }

    /// `cid.json` as a `T`, if it is there.
    fn json<T: DeserializeOwned>(&self) -> Result<Option<T>, StoreError> {
        let Some(text) = self.text(JSON_FILE)? else {
            return Ok(None);
        };
        serde_json::from_str(&text)
            .map(Some)
            .map_err(|error| self.malformed(error))
    }

    fn earlier(&self) -> Result<Option<EarlierCid>, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            cid_version: Option<String>,
        }

        let Some(text) = self.text(JSON_FILE)? else {
            return Ok(None);
        };
        // A later format need not have the fields of this one, so its version is read first.
        if let Ok(Versioned {
            cid_version: Some(version),
        }) = serde_json::from_str(&text)
            && !version.starts_with("1.")
        {
            let path = self.dir.join(JSON_FILE);
            return Err(StoreError::Newer { path, version });
        }
        serde_json::from_str(&text)
            .map(Some)
            .map_err(|error| self.malformed(error))
    }

    /// The metadata of the CID that is there, if one is.
    pub fn metadata(&self) -> Result<Option<Metadata>, StoreError> {
        Ok(self.earlier()?.map(|earlier| earlier.metadata))
    }

    /// The current cards of the CID that is there.
    pub fn cards(&self) -> Result<Vec<ModuleEntry>, StoreError> {
        Ok(self
            .earlier()?
            .map(|earlier| earlier.artifacts.modules)
            .unwrap_or_default())
    }

    /// The text of a card, if `name` is that of one and it is there.
    pub fn card(&self, name: &str) -> Option<String> {
        if !is_card(name) {
            return None;
        }
        self.text(name).ok()?.filter(|text| is_own_page(text))
    }

    /// The findings of the CID that is there.
    pub fn findings(&self) -> Result<Vec<Finding>, StoreError> {
        #[derive(Default, Deserialize)]
        struct Findings {
            findings: Vec<Finding>,
        }
        Ok(self.json::<Findings>()?.unwrap_or_default().findings)
    }

    /// The folder of its hunts.
    pub fn hunt(&self) -> crate::hunt::Folder {
        crate::hunt::Folder::inside(&self.dir)
    }

    pub fn add_claims(&self, entries: &[claims::Entry]) -> Result<(), StoreError> {
        output::append(&self.dir.join(claims::FILE), entries)
    }

    pub fn triage(&self) -> Result<Triage, StoreError> {
        let text = self.text(TRIAGE_FILE)?.unwrap_or_default();
        let mut triage = Triage::parse(&text).map_err(|cause| StoreError::Triage {
            path: self.dir.join(TRIAGE_FILE),
            cause,
        })?;
        if !triage.decided().is_empty() {
            triage.recall(&[self.findings()?, self.hunt().filed()].concat());
        }
        Ok(triage)
    }

    /// Creates the folder if need be, waits until no other run is writing to it, and starts on new
    /// files. With an `owner`, the folder becomes that repository's.
    pub fn stage(&self, owner: Option<&Identity>) -> Result<Staged<'_>, StoreError> {
        let cards = self.dir.join(CARDS);
        if cards.is_symlink() || cards.is_file() {
            return Err(StoreError::Foreign(cards));
        }
        let files = Staging::begin(&self.dir, owner)?;
        Ok(Staged {
            store: self,
            files,
            triage: self.text(TRIAGE_FILE).ok().flatten(),
        })
    }
}

/// Files of a CID that are written but not yet in place. Dropping it discards them.
pub struct Staged<'s> {
    store: &'s Store,
    files: Staging,
    /// The text of `triage.md` when staging began.
    triage: Option<String>,
}

impl Staged<'_> {
    pub fn dir(&self) -> &Path {
        self.files.dir()
    }

    /// Tells this project from others in a browser's storage.
    pub fn key(&self) -> &str {
        self.files.key()
    }

    pub fn write(&mut self, name: &str, text: &Redacted) -> Result<(), StoreError> {
        self.files.write(name, text)
    }

    pub fn write_all(&mut self, files: &BTreeMap<String, Redacted>) -> Result<(), StoreError> {
        for (name, text) in files {
            self.write(name, text)?;
        }
        Ok(())
    }

    /// Writes the earlier `cid.json` and page again with another verification.
    pub fn record(&mut self, verification: &Verification) -> Result<(), StoreError> {
        self.amend_json("verification", verification)?;
        self.amend_page(html::Part::verification(verification))
    }

    /// Writes the earlier `cid.json` and page again with other claims.
    pub fn record_claims(&mut self, claims: &[Graded]) -> Result<(), StoreError> {
        self.amend_json("claims", &claims)?;
        self.amend_page(html::Part::claims(claims))
    }

    fn amend_json(&mut self, field: &str, value: &impl serde::Serialize) -> Result<(), StoreError> {
        let mut json: serde_json::Value = self.store.json()?.unwrap_or_default();
        json[field] = serde_json::json!(value);
        self.write(JSON_FILE, &Redacted::json(&json))
    }

    fn amend_page(&mut self, part: html::Part) -> Result<(), StoreError> {
        if let Some(page) = self.store.text(html::FILE)?
            && is_own_page(&page)
            && let Some(amended) = part.replace_in(page)
        {
            self.write(html::FILE, &amended)?;
        }
        Ok(())
    }

    /// Writes the decisions on `findings` into a CID that is there.
    pub fn decide(&mut self, triage: &Triage, findings: &[Finding]) -> Result<(), StoreError> {
        self.write(TRIAGE_FILE, &triage.render(findings))?;
        self.amend_page(html::Part::decisions(triage))
    }

    /// Puts the files in place. With `is_whole`, they are all of the CID, and cards that it no
    /// longer has are deleted.
    pub fn publish(self, is_whole: bool) -> Result<Vec<Kept>, StoreError> {
        let store = self.store;
        if (is_whole || self.files.has(TRIAGE_FILE)) && store.text(TRIAGE_FILE)? != self.triage {
            return Err(StoreError::EditedMeanwhile(store.dir.join(TRIAGE_FILE)));
        }
        let mut old_cards = Vec::new();
        if is_whole {
            if let Some(earlier) = store.earlier()? {
                old_cards = earlier.into_cards();
            }
            let cards = store.dir.join(CARDS);
            fs::create_dir_all(&cards)
                .map_err(|cause| StoreError::Unwritable { path: cards, cause })?;
        }
        self.files.publish(&old_cards)
    }
}

fn is_card(name: &str) -> bool {
    name.strip_prefix("modules/")
        .is_some_and(|file| file.ends_with(".md") && !file.contains(['/', '\\']))
}
