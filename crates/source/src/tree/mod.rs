//! The one interface through which every file of the source is listed and read.

mod commit;
mod exclude;
mod objects;
mod working;

use std::collections::BTreeMap;
use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use commit::CommitTree;
pub(crate) use exclude::{CID_MARKERS, is_own_output};
pub(crate) use working::WorkingTree;

use crate::{path, redact, text};

/// A file larger than this is not read.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// A working tree or a commit.
pub trait Tree: Send + Sync {
    fn listing(&self) -> &Listing;

    /// Reads a listed file. Any other path is `NotFound`.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Reads a listed file, and decodes it as [`text::decode`] does.
    fn read_text(&self, path: &str) -> io::Result<String> {
        Ok(text::Decoded::of(&self.read(path)?)?.text)
    }

    /// Lists the files that could not be read so far, because the clone lacks their objects.
    fn missing(&self) -> Vec<String> {
        Vec::new()
    }

    /// The old and the new path of each file that has been renamed since `commit`. Only a working
    /// tree has any.
    fn renamed_since(&self, _commit: &str) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// Why a path is not part of the source.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Omission {
    NestedRepository,
    NestedWorktree,
    AbsentSubmodule,
    Sparse,
    Symlink,
    SymlinkOutside,
    SymlinkBroken,
    SpecialFile,
    BadName,
    Unreadable,
    ToolFolder,
    ThirdParty,
    CidCopy,
}

impl Omission {
    pub fn describe(self) -> &'static str {
        match self {
            Self::NestedRepository => "a separate clone",
            Self::NestedWorktree => "a nested worktree",
            Self::AbsentSubmodule => "a submodule that is not checked out",
            Self::Sparse => "not in the sparse checkout",
            Self::Symlink => "a symbolic link, not followed",
            Self::SymlinkOutside => "a symbolic link that leaves the root",
            Self::SymlinkBroken => "a symbolic link that is broken or loops",
            Self::SpecialFile => "not a regular file",
            Self::BadName => "a name that cannot be shown safely",
            Self::Unreadable => "unreadable",
            Self::ToolFolder => "build output or a cache",
            Self::ThirdParty => "installed third-party code",
            Self::CidCopy => "a copy of a CID",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub path: String,
    pub reason: Omission,
}

/// What a tree holds, and what was left out of it.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The regular files, in byte order.
    files: Vec<String>,
    /// Files that exist but are not to be read, sorted. An import may still name one.
    hidden: Vec<String>,
    /// Symbolic links whose target is inside the root, with that target.
    links: BTreeMap<String, String>,
    left_out: Vec<LeftOut>,
    /// How many files `.coderecignore` removed.
    ignored: usize,
    is_partial: bool,
}

fn under<'a>(sorted: &'a [String], dir: &str) -> &'a [String] {
    if dir.is_empty() {
        return sorted;
    }
    let prefix = format!("{dir}/");
    let rest = &sorted[sorted.partition_point(|file| *file < prefix)..];
    &rest[..rest.partition_point(|file| file.starts_with(&prefix))]
}

impl Listing {
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// The position of a file in [`Self::files`].
    pub fn position(&self, path: &str) -> Option<usize> {
        self.files
            .binary_search_by(|file| file.as_str().cmp(path))
            .ok()
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.position(path).is_some()
    }

    /// The files at any depth below `dir`.
    pub fn files_under(&self, dir: &str) -> &[String] {
        under(&self.files, dir)
    }

    pub fn has_folder(&self, dir: &str) -> bool {
        !self.files_under(dir).is_empty()
    }

    /// The files that exist but are kept out by `.coderecignore`, by a sparse checkout, or by being
    /// third-party code.
    pub fn hidden(&self) -> &[String] {
        &self.hidden
    }

    /// Symbolic links whose target is inside the root, with that target.
    pub fn links(&self) -> &BTreeMap<String, String> {
        &self.links
    }

    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    /// How many files `.coderecignore` removed.
    pub fn ignored(&self) -> usize {
        self.ignored
    }

    /// Whether the repository has more than this listing, because the root is one of its folders or
    /// the checkout is sparse. What seems unused or missing here may then be used or present
    /// elsewhere.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Whether a sparse checkout leaves out `file`, or a folder above it.
    pub fn is_sparse(&self, file: &str) -> bool {
        path::ancestors(file).any(|path| {
            let found = self.left_out.binary_search_by(|left| {
                (left.path.as_str(), left.reason).cmp(&(path, Omission::Sparse))
            });
            found.is_ok()
        })
    }

    /// Converts a file's name to text. If it cannot be shown unchanged, it is recorded as left out
    /// and `None` is returned.
    fn checked_name(&mut self, under: &str, name: &[u8]) -> Option<String> {
        let text = path::child(under, &String::from_utf8_lossy(name));
        let shown = redact::clean(&text).replace(['\n', '\t'], "\u{fffd}");
        let stays_inside = text
            .split('/')
            .all(|name| !matches!(name, "" | "." | ".." | ".git"));
        if str::from_utf8(name).is_ok() && shown == text && stays_inside {
            return Some(text);
        }
        self.omit(shown, Omission::BadName);
        None
    }

    fn omit(&mut self, path: impl Into<String>, reason: Omission) {
        self.left_out.push(LeftOut {
            path: path.into(),
            reason,
        });
    }

    fn sort(&mut self) {
        for list in [&mut self.files, &mut self.hidden] {
            list.sort_unstable();
            list.dedup();
        }
        self.left_out.sort_unstable();
        self.left_out.dedup();
    }
}

fn too_large() -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("larger than {} MB", MAX_FILE_BYTES >> 20),
    )
}

/// A tree held in memory, for callers that have the files at hand.
#[derive(Debug)]
pub struct MemoryTree {
    listing: Listing,
    contents: BTreeMap<String, Vec<u8>>,
}

impl MemoryTree {
    pub fn new<P: Into<String>, B: Into<Vec<u8>>>(files: impl IntoIterator<Item = (P, B)>) -> Self {
        let contents: BTreeMap<_, _> = files
            .into_iter()
            .map(|(path, bytes)| (path.into(), bytes.into()))
            .collect();
        Self {
            listing: Listing {
                files: contents.keys().cloned().collect(),
                ..Listing::default()
            },
            contents,
        }
    }

    /// Reads a txtar archive: each file starts after a line `-- path --`. What precedes the first
    /// is skipped.
    pub fn from_txtar(archive: &str) -> Self {
        let mut files: Vec<(&str, String)> = Vec::new();
        for line in archive.split_inclusive('\n') {
            match (
                line.strip_prefix("-- ")
                    .and_then(|rest| rest.strip_suffix(" --\n")),
                files.last_mut(),
            ) {
                (Some(path), _) => files.push((path, String::new())),
                (None, Some((_, text))) => text.push_str(line),
                (None, None) => {}
            }
        }
        Self::new(files)
    }
}

impl Tree for MemoryTree {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.contents
            .get(path)
            .cloned()
            .ok_or(io::ErrorKind::NotFound.into())
    }
}
