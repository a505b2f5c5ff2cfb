//! Replaces files in an output folder, all of them or none.
//!
//! New files are written in full to a staging folder inside it, and only then renamed into place.
//! So a failure leaves the earlier output whole. What a person wrote is never lost: a page of their
//! own stops the run, and a file of ours that they edited is moved aside first.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use coderec_source::atomic::PendingFile;
use coderec_source::hash::Digest;
use coderec_source::{Identity, Redacted};
use coderec_verify::{JSON_FILE, TRIAGE_FILE};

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
    files: BTreeMap<String, NewFile>,
    manifest: Manifest,
    _lock: Option<File>,
}

struct NewFile {
    pending: PendingFile,
    digest: String,
}

/// What publishing does to the files that are there. Each is given by its name.
#[derive(Default)]
struct Plan {
    /// New files that differ from what is there.
    replaced: Vec<String>,
    deleted: Vec<String>,
    /// Those of both lists that someone has edited, with their present bytes.
    edited: Vec<(String, Vec<u8>)>,
    /// The same for those that someone may have edited.
    unrecorded: Vec<(String, Vec<u8>)>,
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
    let author = if is_merged {
        Author::Coderec
    } else {
        manifest.author(name, &bytes)
    };
    Ok(Some((author, bytes)))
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
                let identity = (&owner.root, &owner.root_commit, &owner.origin);
                manifest.key = Digest::of(format!("{identity:?}")).short();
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

    pub fn write(&mut self, name: &str, text: &Redacted) -> Result<(), StoreError> {
        self.write_bytes(name, text.as_bytes())
    }

    /// The redactor cannot read an image.
    pub fn write_image(&mut self, name: &str, png: &[u8]) -> Result<(), StoreError> {
        self.write_bytes(name, png)
    }

    fn write_bytes(&mut self, name: &str, contents: &[u8]) -> Result<(), StoreError> {
        // An earlier version has the same path, and deletes that when it is dropped.
        self.files.remove(name);
        let path = self.dir.join(name);
        create_parent(&path)?;
        let file = NewFile {
            pending: PendingFile::at(path, contents).map_err(unwritable(&self.target))?,
            digest: manifest::digest(contents),
        };
        self.files.insert(name.to_owned(), file);
        Ok(())
    }

    /// Puts the new files in place, and deletes those of `retired` that coderec wrote and that are
    /// not among them.
    pub fn publish(mut self, retired: &[String]) -> Result<Vec<Kept>, StoreError> {
        let mut plan = self.plan(retired)?;
        let kept = self.keep_edits(&plan)?;
        if !plan.replaced.is_empty() {
            self.write_manifest(&self.manifest_in_transit())?;
        }
        let final_manifest = self.final_manifest(retired);
        for name in &plan.deleted {
            fs::remove_file(self.target.join(name)).map_err(unwritable(&self.target))?;
        }
        // `cid.json` goes last, so that a run that is killed half way still finds the old list of
        // cards.
        plan.replaced.sort_by_key(|name| name == JSON_FILE);
        for name in &plan.replaced {
            let path = self.target.join(name);
            create_parent(&path)?;
            if let Some(file) = self.files.remove(name) {
                file.pending.commit(&path).map_err(unwritable(&path))?;
            }
        }
        self.write_manifest(&final_manifest)?;
        Ok(kept)
    }

    fn plan(&self, retired: &[String]) -> Result<Plan, StoreError> {
        let mut plan = Plan::default();
        for name in self.files.keys() {
            match inspect(&self.target, name, &self.manifest)? {
                Some((Author::Stranger, _)) => {
                    return Err(StoreError::Foreign(self.target.join(name)));
                }
                Some((_, old)) if fs::read(self.dir.join(name)).is_ok_and(|new| new == old) => {
                    continue;
                }
                Some((author, old)) => plan.save_first(name, author, old),
                None => {}
            }
            plan.replaced.push(name.clone());
        }
        for name in retired.iter().filter(|name| !self.has(name)) {
            if let Some((author, old)) = inspect(&self.target, name, &self.manifest)?
                && author != Author::Stranger
            {
                plan.save_first(name, author, old);
                plan.deleted.push(name.clone());
            }
        }
        Ok(plan)
    }

    /// Copies aside what people have or may have written in the files that are about to go.
    fn keep_edits(&self, plan: &Plan) -> Result<Vec<Kept>, StoreError> {
        let mut kept = Vec::new();
        for (name, bytes) in &plan.edited {
            // The digest gives each version a name that no other has.
            let copy_name = format!(
                "{}-{}",
                &Digest::of(bytes).short()[..8],
                name.replace('/', "-")
            );
            let copy = self.target.join(EDITED).join(copy_name);
            write_copy(&copy, bytes)?;
            let file = self.target.join(name);
            kept.push(Kept::Edited { file, copy });
        }
        for (name, bytes) in &plan.unrecorded {
            write_copy(&self.target.join(UNRECORDED).join(name), bytes)?;
        }
        if !plan.unrecorded.is_empty() {
            kept.push(Kept::Unrecorded(self.target.join(UNRECORDED)));
        }
        Ok(kept)
    }

    /// The name and the digest of each new file. `triage.md` has none, since users edit it.
    fn digests(&self) -> impl Iterator<Item = (&String, &String)> {
        self.files
            .iter()
            .filter(|(name, _)| *name != TRIAGE_FILE)
            .map(|(name, file)| (name, &file.digest))
    }

    /// A run that is killed half way leaves some old files and some new ones, and the next must
    /// know both as ours.
    fn manifest_in_transit(&self) -> Manifest {
        let mut manifest = self.manifest.clone();
        for (name, digest) in self.digests() {
            let known = manifest.files.entry(name.clone()).or_default();
            if known.is_empty()
                && let Ok(old) = fs::read(self.target.join(name))
            {
                known.push(manifest::digest(&old));
            }
            known.push(digest.clone());
        }
        manifest
    }

    fn final_manifest(&self, retired: &[String]) -> Manifest {
        let mut manifest = self.manifest.clone();
        for name in retired {
            manifest.files.remove(name);
        }
        for (name, digest) in self.digests() {
            manifest.files.insert(name.clone(), vec![digest.clone()]);
        }
        manifest
    }

    fn write_manifest(&self, manifest: &Manifest) -> Result<(), StoreError> {
        let text = Redacted::json(manifest);
        let path = self.target.join(manifest::FILE);
        if fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        PendingFile::at(self.dir.join(manifest::FILE), text.as_bytes())
            .and_then(|pending| pending.commit(&path))
            .map_err(unwritable(&self.target))
    }
}

impl Plan {
    /// Notes that the file `name`, which is about to go, must be saved if it may hold an edit.
    fn save_first(&mut self, name: &str, author: Author, bytes: Vec<u8>) {
        match author {
            Author::Editor => self.edited.push((name.to_owned(), bytes)),
            Author::Unknown => self.unrecorded.push((name.to_owned(), bytes)),
            Author::Coderec | Author::Stranger => {}
        }
    }
}

fn write_copy(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    create_parent(path)?;
    fs::write(path, bytes).map_err(unwritable(path))
}

fn create_parent(file: &Path) -> Result<(), StoreError> {
    match file.parent() {
        Some(dir) => fs::create_dir_all(dir).map_err(unwritable(dir)),
        None => Ok(()),
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The files go while the lock is still held, since the next run uses the same paths.
        self.files.clear();
        let _ = fs::remove_dir_all(&self.dir);
    }
}
