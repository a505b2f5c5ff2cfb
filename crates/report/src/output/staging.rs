//! Replaces files in an output folder, all of them or none.
//!
//! New files are written in full to a staging folder inside it, and only then renamed into place.
//! So a failure leaves the earlier output whole. What a person wrote is never lost: a page of their
//! own stops the run, and a file of ours that they edited is moved aside first.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use coderec_source::Identity;
use coderec_source::hash::Digest;
use coderec_verify::{JSON_FILE, TRIAGE_FILE};

use super::json;
use super::manifest::{self, Author, Manifest};
use crate::StoreError;

const STAGING: &str = ".coderec-staging";

/// Where edited files are moved to.
const EDITED: &str = "edited";

/// Where the pages are copied to of which no digest was recorded.
const UNRECORDED: &str = "edited/earlier";

/// What a run has saved before it replaced it.
#[derive(Debug)]
pub enum Kept {
    /// A file that someone had edited, and where their version is now.
    Edited { file: PathBuf, copy: PathBuf },
    /// The folder that now holds the pages which may or may not have been edited.
    Unrecorded(PathBuf),
}

/// Files that are written but not yet in place. Dropping it discards them.
pub struct Staging {
    target: PathBuf,
    dir: PathBuf,
    /// The digest of each new file.
    files: BTreeMap<String, String>,
    manifest: Manifest,
    _lock: Option<File>,
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |cause| StoreError::Unwritable {
        path: path.to_owned(),
        cause,
    }
}

/// Who made the file `name` in `dir`, with its bytes, if it exists.
fn inspect(
    dir: &Path,
    name: &str,
    manifest: &Manifest,
) -> Result<Option<(Author, Vec<u8>)>, StoreError> {
    let path = dir.join(name);
    let Ok(found) = path.symlink_metadata() else {
        return Ok(None);
    };
    // All that people write in `triage.md` is read, and is in the new one.
    let is_merged = name == TRIAGE_FILE;
    if found.is_dir() || !found.is_file() && !is_merged {
        return Ok(Some((Author::Stranger, Vec::new())));
    }
    let bytes = fs::read(&path).map_err(|cause| StoreError::Stored {
        path,
        cause: cause.to_string(),
    })?;
    Ok(Some((
        if is_merged {
            Author::Coderec
        } else {
            manifest.author(name, &bytes)
        },
        bytes,
    )))
}

/// Fails if publishing any of `names` in `dir` would. It lets a long run stop before it starts.
pub(crate) fn require_replaceable(dir: &Path, names: &[String]) -> Result<(), StoreError> {
    let manifest = Manifest::of(dir)?;
    for name in names {
        if let Some((Author::Stranger, _)) = inspect(dir, name, &manifest)? {
            return Err(StoreError::Foreign(dir.join(name)));
        }
    }
    Ok(())
}

impl Staging {
    /// Creates the folder `target` if need be, and waits until no other run is writing to it. With
    /// an `owner`, the folder becomes that repository's once this is published.
    pub fn begin(target: &Path, owner: Option<&Identity>) -> Result<Self, StoreError> {
        fs::create_dir_all(target).map_err(unwritable(target))?;
        // Not every platform can lock a folder. There, runs do not wait for each other.
        let lock = File::open(target)
            .ok()
            .filter(|folder| folder.lock().is_ok());
        let mut manifest = Manifest::of(target)?;
        if let Some(owner) = owner {
            if manifest.key.is_empty() {
                manifest.key = Digest::of(format!(
                    "{:?}",
                    (&owner.root, &owner.root_commit, &owner.origin)
                ))
                .short();
            }
            manifest.repository = Some(owner.clone());
        }
        let dir = target.join(STAGING);
        // A run that was killed leaves its staging folder behind.
        if dir.symlink_metadata().is_ok() {
            fs::remove_dir_all(&dir).map_err(unwritable(&dir))?;
        }
        fs::create_dir(&dir).map_err(unwritable(target))?;
        Ok(Self {
            target: target.to_owned(),
            dir,
            files: BTreeMap::new(),
            manifest,
            _lock: lock,
        })
    }

    /// The folder that holds the new files until they are published.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Tells this project from others in a browser's storage.
    pub fn key(&self) -> &str {
        &self.manifest.key
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn write(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), StoreError> {
        self.files
            .insert(name.to_owned(), manifest::digest(contents.as_ref()));
        create_parent(&self.dir.join(name))?;
        fs::write(self.dir.join(name), contents).map_err(unwritable(&self.target))
    }

    /// Puts the new files in place, and deletes those of `retired` that coderec wrote and that are
    /// not among them.
    pub fn publish(mut self, retired: &[String]) -> Result<Vec<Kept>, StoreError> {
        let mut replaced = Vec::new();
        let mut deleted = Vec::new();
        let mut edited = Vec::new();
        let mut unrecorded = Vec::new();
        for name in self.files.keys().chain(
            retired
                .iter()
                .filter(|name| !self.files.contains_key(*name)),
        ) {
            let new = self.files.get(name);
            match inspect(&self.target, name, &self.manifest)? {
                Some((Author::Stranger, _)) if new.is_some() => {
                    return Err(StoreError::Foreign(self.target.join(name)));
                }
                Some((Author::Stranger, _)) => {}
                Some((_, old))
                    if new.is_some()
                        && fs::read(self.dir.join(name)).is_ok_and(|new| new == old) => {}
                Some((author, old)) => {
                    match author {
                        Author::Editor => edited.push((name.clone(), old)),
                        Author::Unknown => {
                            unrecorded.push((self.target.join(UNRECORDED).join(name), old))
                        }
                        Author::Coderec | Author::Stranger => {}
                    }
                    if new.is_some() {
                        replaced.push(name.clone())
                    } else {
                        deleted.push(name.clone())
                    }
                }
                None if new.is_some() => replaced.push(name.clone()),
                None => {}
            }
        }
        let mut kept: Vec<Kept> = edited
            .iter()
            .map(|(name, bytes)| self.keep(name, bytes))
            .collect::<Result<_, _>>()?;
        for (copy, bytes) in &unrecorded {
            create_parent(copy)?;
            fs::write(copy, bytes).map_err(unwritable(copy))?;
        }
        if !unrecorded.is_empty() {
            kept.push(Kept::Unrecorded(self.target.join(UNRECORDED)));
        }

        // A run that is killed half way leaves some old files and some new ones, and the next must
        // know both as ours.
        self.files.remove(TRIAGE_FILE);
        let mut pending = self.manifest.clone();
        for (name, digest) in &self.files {
            let known = pending.files.entry(name.clone()).or_default();
            if known.is_empty() {
                known.extend(
                    fs::read(self.target.join(name))
                        .ok()
                        .map(|old| manifest::digest(&old)),
                );
            }
            known.push(digest.clone());
        }
        if !replaced.is_empty() {
            self.write_manifest(&pending)?;
        }
        for name in &deleted {
            fs::remove_file(self.target.join(name)).map_err(unwritable(&self.target))?;
        }
        // `cid.json` goes last, so that a run that is killed half way still finds the old list of
        // cards.
        replaced.sort_by_key(|name| name == JSON_FILE);
        for name in &replaced {
            let place = self.target.join(name);
            create_parent(&place)?;
            fs::rename(self.dir.join(name), &place).map_err(unwritable(&place))?;
        }
        let mut settled = self.manifest.clone();
        settled.files.retain(|name, _| !retired.contains(name));
        settled.files.extend(
            self.files
                .iter()
                .map(|(name, digest)| (name.clone(), vec![digest.clone()])),
        );
        self.write_manifest(&settled)?;
        Ok(kept)
    }

    /// Saves someone's version of `name` under a name that no other version has.
    fn keep(&self, name: &str, bytes: &[u8]) -> Result<Kept, StoreError> {
        let copy = self.target.join(EDITED).join(format!(
            "{}-{}",
            &Digest::of(bytes).short()[..8],
            name.replace('/', "-")
        ));
        create_parent(&copy)?;
        fs::write(&copy, bytes).map_err(unwritable(&copy))?;
        Ok(Kept::Edited {
            file: self.target.join(name),
            copy,
        })
    }

    fn write_manifest(&self, manifest: &Manifest) -> Result<(), StoreError> {
        let text = json(manifest);
        let place = self.target.join(manifest::FILE);
        if fs::read(&place).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        let staged = self.dir.join(manifest::FILE);
        fs::write(&staged, text)
            .and_then(|()| fs::rename(&staged, &place))
            .map_err(unwritable(&self.target))
    }
}

fn create_parent(file: &Path) -> Result<(), StoreError> {
    file.parent().map_or(Ok(()), |dir| {
        fs::create_dir_all(dir).map_err(unwritable(dir))
    })
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.dir);
    }
}
