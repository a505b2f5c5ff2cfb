//! Writes to an output folder, which may hold files that are not ours.

mod manifest;
mod staging;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use coderec_source::text::Decoded;

pub use self::manifest::owners;
pub(crate) use self::staging::require_replaceable;
pub use self::staging::{Kept, Staging};
use crate::StoreError;

pub(crate) fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

/// Adds lines to a file of JSON objects, and leaves all that it has as it is.
pub(crate) fn append(
    file: &Path,
    entries: impl Iterator<Item = serde_json::Value>,
) -> Result<(), StoreError> {
    let lines: String = entries.map(|it| format!("{it}\n")).collect();
    let add = || {
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut open = fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(file)?;
        // Not every file system has locks. There, one write is still one piece.
        let _ = open.lock();
        let old = fs::read(file)?;
        let decoded = Decoded::of(&old)?;
        if !decoded.is_utf8() {
            return Err(io::Error::other(
                "it is not UTF-8, so lines cannot be added to it",
            ));
        }
        decoded.exact()?;
        let start = if old.last().is_some_and(|it| *it != b'\n') {
            "\n"
        } else {
            ""
        };
        open.write_all(format!("{start}{lines}").as_bytes())?;
        open.sync_all()
    };
    if lines.is_empty() {
        Ok(())
    } else {
        add().map_err(|cause| StoreError::Unwritable {
            path: file.to_owned(),
            cause,
        })
    }
}
