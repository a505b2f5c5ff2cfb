//! Writes to an output folder, which may hold files that are not ours.

mod manifest;
mod staging;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use coderec_source::Redacted;
use coderec_source::text::Decoded;
use serde::Serialize;

pub use self::manifest::owners;
pub(crate) use self::staging::require_replaceable;
pub use self::staging::{Kept, Staging};
use crate::StoreError;
use crate::document::markdown::MARKER;

/// Whether `text` is that of a page which coderec wrote, edited since or not.
pub fn is_own_page(text: &str) -> bool {
    text.contains(MARKER)
}

/// One line of JSON for each of `entries`.
pub fn json_lines(entries: impl IntoIterator<Item: Serialize>) -> Redacted {
    let mut lines = Redacted::new();
    for entry in entries {
        lines.push(&Redacted::compact_json(&entry));
        lines.push_literal("\n");
    }
    lines
}

/// Adds lines to a file of JSON objects, and leaves all that it has as it is.
pub(crate) fn append(path: &Path, entries: &[impl Serialize]) -> Result<(), StoreError> {
    if entries.is_empty() {
        return Ok(());
    }
    append_lines(path, &json_lines(entries)).map_err(|cause| StoreError::Unwritable {
        path: path.to_owned(),
        cause,
    })
}

fn append_lines(path: &Path, lines: &Redacted) -> io::Result<()> {
    if let Some(dir) = path.parent() {
        fs::create_dir_all(dir)?;
    }
    let mut file = fs::OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)?;
    // Not every file system has locks. There, one write is still one piece.
    let _ = file.lock();
    let old = fs::read(path)?;
    let decoded = Decoded::of(&old)?;
    if !decoded.is_utf8() {
        return Err(io::Error::other(
            "it is not UTF-8, so lines cannot be added to it",
        ));
    }
    decoded.exact()?;
    let ends_mid_line = old.last().is_some_and(|byte| *byte != b'\n');
    let start = if ends_mid_line { "\n" } else { "" };
    file.write_all(format!("{start}{lines}").as_bytes())?;
    file.sync_all()
}
