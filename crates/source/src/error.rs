//! Why a source could not be bound.

use std::io;
use std::path::PathBuf;

/// Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the source root {} does not exist; give the folder that holds the code", .0.display())]
    MissingRoot(PathBuf),
    #[error("the source root {} is not a folder; give the folder that holds the code", .0.display())]
    NotAFolder(PathBuf),
    #[error("cannot read {}: {cause}; check its permissions", .path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("the working tree has uncommitted changes ({0}); commit them, or pass --allow-dirty")]
    Dirty(String),
    #[error("git mode is not possible: {0}; use --sot-mode snapshot")]
    NoGit(String),
    #[error("`git {command}` failed: {message}; repair the repository, or use --sot-mode snapshot")]
    Git { command: String, message: String },
    #[error("{0} names no commit of this repository; give a branch, a tag or a commit hash")]
    UnknownRevision(String),
    #[error(
        "the clone is shallow, and does not show where this branch left {0}; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
    )]
    NoMergeBase(String),
    #[error(
        "what is new cannot be known, since this partial clone lacks {files} as of commit {short}; fetch them with `git diff --stat {short}`",
        short = &.commit[..12]
    )]
    MissingObjects { commit: String, files: String },
    #[error(
        "what is new cannot be known, since the submodule {submodule} lacks its state as of commit {short}; fetch its history",
        short = &.commit[..12]
    )]
    MissingSubmodule { commit: String, submodule: String },
    #[error(
        "what the change does cannot be known, since it touches {0}, outside the sparse checkout; use `git sparse-checkout add`, or give one folder with --sot"
    )]
    SparseChange(String),
    #[error(
        "the answer cannot be known, since this clone has not fetched {0}; use `git sparse-checkout disable`"
    )]
    SparseAndPartial(String),
    #[error(
        "what the change does cannot be known, since it moves files such as {0} into this folder; run coderec from a folder that holds both places"
    )]
    MovedRoot(String),
    #[error(
        ".coderecignore removes {removed} of {total} source files; narrow it, or pass --accept-ignore"
    )]
    IgnoresTooMuch { removed: usize, total: usize },
    #[error(
        "the source has {found} files, and the limit is {most}; give a folder of it, or narrow it in .coderecignore"
    )]
    TooManyFiles { found: usize, most: usize },
    #[error(".coderecignore:{line}: {message}; correct or remove that pattern")]
    BadIgnore { line: usize, message: String },
    #[error(
        "cannot clone {address}: {cause}; check the address and your access, or clone it yourself and give the folder"
    )]
    Clone { address: String, cause: String },
}
