//! Replaces a file so that a reader sees its old contents or its new ones, and never a part.
//!
//! The contents are first written in full under another name on the same file system, and then
//! renamed. To replace several files together, write them all before committing any.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What the name of a file starts with until it is committed.
const PENDING_PREFIX: &str = ".coderec-staged-";

/// A pending file of this age was left by a run that was killed. A running one commits in seconds.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Who may read a new file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Only its owner. The cache holds parts of the source that are not redacted.
    Private,
    /// Whoever the umask allows, as for any file that the user creates.
    Default,
}

/// Contents that are on disk but not yet in place. Dropping it deletes them.
pub struct PendingFile {
    /// `None` once it is committed.
    path: Option<PathBuf>,
}

impl PendingFile {
    /// Writes `parts` under a name of its own in `dir`, so that processes need no lock.
    pub fn in_folder(dir: &Path, access: Access, parts: &[&[u8]]) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PENDING_PREFIX);
        if access == Access::Default {
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let (mut file, path) = builder.tempfile_in(dir)?.keep()?;
        let pending = Self { path: Some(path) };
        for part in parts {
            file.write_all(part)?;
        }
        Ok(pending)
    }

    /// Writes `contents` to `path`, where they can be read before they are committed. The caller
    /// must be the only one to use that path.
    pub fn at(path: PathBuf, contents: &[u8]) -> io::Result<Self> {
        let written = fs::write(&path, contents);
        let pending = Self { path: Some(path) };
        written.map(|()| pending)
    }

    /// Puts the contents in the place of `target`. A link there is replaced, and not followed.
    pub fn commit(mut self, target: &Path) -> io::Result<()> {
        if let Some(path) = &self.path {
            fs::rename(path, target)?;
        }
        self.path = None;
        Ok(())
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            // If this fails, `remove_abandoned` finds the file later.
            let _ = fs::remove_file(path);
        }
    }
}

/// Deletes the pending files in `dir` that killed runs have left behind.
pub fn remove_abandoned(dir: &Path) -> io::Result<()> {
    for entry in fs::read_dir(dir)?.flatten() {
        if !entry
            .file_name()
            .to_string_lossy()
            .starts_with(PENDING_PREFIX)
        {
            continue;
        }
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        let age = modified.ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > ABANDONED_AFTER) {
            // Another run may have deleted it first.
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_commit_changes_the_target() {
        let dir = tempfile::tempdir().unwrap();
        let target = dir.path().join("a.json");
        fs::write(&target, "old").unwrap();
        let write = || PendingFile::in_folder(dir.path(), Access::Default, &[b"n", b"ew"]).unwrap();

        drop(write());
        assert_eq!(fs::read_to_string(&target).unwrap(), "old");
        write().commit(&target).unwrap();
        assert_eq!(fs::read_to_string(&target).unwrap(), "new");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }
}
