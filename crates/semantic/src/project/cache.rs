//! Lowered files on disk, by content hash, dialect and extractor version.
//!
//! An entry is the summary and then, for a file whose tree is likely to be asked for, the tree.
//! Each has its length and checksum in front, and one that does not check out is a miss. All who
//! write an entry write the same bytes, so processes share the cache with no lock.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use coderec_source::hash::Digest;
use coderec_syntax::{Dialect, Summary, Tree};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The entries of another version are deleted once none has been added for this long.
const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 3600);

/// A section starts with its length and its checksum.
const HEADER_BYTES: usize = 8;
/// The length in a torn header may be anything, so no more than this is allocated on its word.
const MAX_RESERVED_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub struct Cache {
    dir: PathBuf,
}

impl Cache {
    /// Opens the cache under `dir`, creating it so that only its user can read it.
    ///
    /// `version` must differ whenever the code that lowers or summarises does.
    pub fn open(dir: &Path, version: &str) -> io::Result<Self> {
        let versions = dir.join("lowered");
        for other in fs::read_dir(&versions).into_iter().flatten().flatten() {
            if other.file_name() != version && is_idle(&other) {
                // A failure costs only space, and another process may be deleting it too.
                let _ = fs::remove_dir_all(other.path());
            }
        }
        let dir = versions.join(version);
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&dir)?;
        Ok(Self { dir })
    }

    /// The folder of this version's entries, where others may keep theirs.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    fn entry(&self, digest: Digest, dialect: Dialect) -> PathBuf {
        self.dir.join(format!("{digest}.{dialect:?}"))
    }

    pub(super) fn summary(&self, digest: Digest, dialect: Dialect) -> Option<Summary> {
        read_section(&mut File::open(self.entry(digest, dialect)).ok()?)
    }

    pub(super) fn tree(&self, digest: Digest, dialect: Dialect) -> Option<Tree> {
        let mut file = File::open(self.entry(digest, dialect)).ok()?;
        let (length, _) = read_header(&mut file)?;
        file.seek_relative(length.into()).ok()?;
        read_section(&mut file)
    }

    /// A failure to store costs only time, so it is not reported.
    pub(super) fn store(
        &self,
        digest: Digest,
        dialect: Dialect,
        summary: &Summary,
        tree: Option<&Tree>,
    ) -> Option<()> {
        let mut bytes = write_section(Vec::new(), summary)?;
        if let Some(tree) = tree {
            bytes = write_section(bytes, tree)?;
        }
        let mut file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.entry(digest, dialect))
            .ok()?;
        file.write_all(&bytes).ok()
    }
}

fn is_idle(entry: &fs::DirEntry) -> bool {
    let modified = entry.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_IDLE))
}

fn write_section(mut bytes: Vec<u8>, value: &impl Serialize) -> Option<Vec<u8>> {
    let start = bytes.len() + HEADER_BYTES;
    bytes.resize(start, 0);
    let mut bytes = postcard::to_extend(value, bytes).ok()?;
    let header = [
        u32::try_from(bytes.len() - start).ok()?,
        crc32fast::hash(&bytes[start..]),
    ];
    bytes[start - HEADER_BYTES..start].copy_from_slice(header.map(u32::to_le_bytes).as_flattened());
    Some(bytes)
}

fn read_header(file: &mut File) -> Option<(u32, u32)> {
    let mut header = [[0; 4]; 2];
    file.read_exact(header.as_flattened_mut()).ok()?;
    Some((u32::from_le_bytes(header[0]), u32::from_le_bytes(header[1])))
}

fn read_section<T: DeserializeOwned>(file: &mut File) -> Option<T> {
    let (length, checksum) = read_header(file)?;
    let mut section = Vec::with_capacity((length as usize).min(MAX_RESERVED_BYTES));
    file.take(length.into()).read_to_end(&mut section).ok()?;
    if crc32fast::hash(&section) != checksum {
        return None;
    }
    postcard::from_bytes(&section).ok()
}
