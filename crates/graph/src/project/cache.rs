//! Lowered files on disk, by content hash, dialect and extractor version.
//!
//! An entry is two sections, the summary and then the tree, so that the first can be read alone.
//! Each has its length and checksum in front. An entry appears by a rename, so processes share the
//! cache with no lock, and one that does not check out is a miss.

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
        let is_idle = |entry: &fs::DirEntry| {
            entry.metadata().and_then(|it| it.modified()).is_ok_and(|at| at.elapsed().is_ok_and(|age| age > MAX_IDLE))
        };
        for other in fs::read_dir(&versions)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| it.file_name() != version && is_idle(it))
        {
            let _ = fs::remove_dir_all(other.path());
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
    pub(super) fn store(&self, digest: Digest, dialect: Dialect, summary: &Summary, tree: &Tree) -> Option<()> {
        let bytes = write_section(write_section(Vec::new(), summary)?, tree)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.dir).ok()?;
        file.write_all(&bytes).ok()?;
        file.persist(self.entry(digest, dialect)).ok().map(drop)
    }
}

fn write_section(mut bytes: Vec<u8>, value: &impl Serialize) -> Option<Vec<u8>> {
    let section = postcard::to_stdvec(value).ok()?;
    bytes.extend(u32::try_from(section.len()).ok()?.to_le_bytes());
    bytes.extend(crc32fast::hash(&section).to_le_bytes());
    bytes.extend(section);
    Some(bytes)
}

fn read_header(file: &mut File) -> Option<(u32, u32)> {
    let mut header = [[0; 4]; 2];
    file.read_exact(header.as_flattened_mut()).ok()?;
    Some((u32::from_le_bytes(header[0]), u32::from_le_bytes(header[1])))
}

fn read_section<T: DeserializeOwned>(file: &mut File) -> Option<T> {
    let (length, checksum) = read_header(file)?;
    let mut section = Vec::with_capacity((length as usize).min(1 << 20));
    file.take(length.into()).read_to_end(&mut section).ok()?;
    (crc32fast::hash(&section) == checksum).then(|| postcard::from_bytes(&section).ok())?
}
