//! Stores one value in a cache file, with a checksum.
//!
//! The file is put in place by a rename, so processes need no lock. A file with a wrong checksum is
//! a miss.

use std::fs;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::atomic::{Access, PendingFile};

pub fn load<T: DeserializeOwned>(file: &Path) -> Option<T> {
    let bytes = fs::read(file).ok()?;
    let (sum, body) = bytes.split_first_chunk()?;
    if u32::from_le_bytes(*sum) != crc32fast::hash(body) {
        return None;
    }
    postcard::from_bytes(body).ok()
}

/// Writes `value` to `file`. A failure only costs time later, so its cause is not reported.
pub fn store(file: &Path, value: &impl Serialize) -> Option<()> {
    let body = postcard::to_stdvec(value).ok()?;
    let checksum = crc32fast::hash(&body).to_le_bytes();
    let pending = PendingFile::in_folder(file.parent()?, Access::Private, &[&checksum, &body]);
    pending.ok()?.commit(file).ok()
}
