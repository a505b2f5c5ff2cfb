//! Puts files into a folder that may hold others.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::StoreError;

pub(crate) fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

/// Writes all of `files` before any takes its place, so that a failure leaves the earlier ones whole.
pub(crate) fn replace(dir: &Path, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Result<(), StoreError> {
    let unwritable = |cause| StoreError::Unwritable { path: dir.to_owned(), cause };
    fs::create_dir_all(dir).map_err(unwritable)?;
    let staging = tempfile::Builder::new().prefix(".coderec-").tempdir_in(dir).map_err(unwritable)?;
    let staged = |at: usize| staging.path().join(at.to_string());
    files.iter().enumerate().try_for_each(|(at, (_, bytes))| fs::write(staged(at), bytes)).map_err(unwritable)?;
    for (at, (name, _)) in files.iter().enumerate() {
        let place = dir.join(name.as_ref());
        place
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::rename(staged(at), &place))
            .map_err(unwritable)?;
    }
    Ok(())
}

/// Adds lines to a file of JSON objects, and leaves all that it has as it is.
pub(crate) fn append(file: &Path, entries: impl Iterator<Item = serde_json::Value>) -> Result<(), StoreError> {
    let lines: String = entries.map(|it| format!("{it}\n")).collect();
    let add = || {
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut open = fs::OpenOptions::new().create(true).append(true).open(file)?;
        // Not every file system has locks. There, one write is still one piece.
        let _ = open.lock();
        let old = fs::read(file)?;
        if old.contains(&0) {
            return Err(io::Error::other("it is not UTF-8, so lines cannot be added to it"));
        }
        let start = if old.last().is_some_and(|it| *it != b'\n') { "\n" } else { "" };
        open.write_all(format!("{start}{lines}").as_bytes())?;
        open.sync_all()
    };
    if lines.is_empty() {
        Ok(())
    } else {
        add().map_err(|cause| StoreError::Unwritable { path: file.to_owned(), cause })
    }
}
