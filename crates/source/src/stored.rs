//! One value in a file of the cache, behind its checksum.
//!
//! The file appears by a rename, so processes need no lock. One that does not check out is a miss.

use std::fs;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::atomic::{Access, PendingFile};

pub fn load<T: DeserializeOwned>(file: &Path) -> Option<T> {
    let bytes = fs::read(file).ok()?;
    let (sum, body) = bytes.split_first_chunk()?;
    (u32::from_le_bytes(*sum) == crc32fast::hash(body)).then(|| postcard::from_bytes(body).ok())?
}

/// A failure costs only time, so it has no cause.
pub fn store(file: &Path, value: &impl Serialize) -> Option<()> {
    let body = postcard::to_stdvec(value).ok()?;
    let checksum = crc32fast::hash(&body).to_le_bytes();
    let pending = PendingFile::in_folder(file.parent()?, Access::Private, &[&checksum, &body]);
    pending.ok()?.commit(file).ok()
}
