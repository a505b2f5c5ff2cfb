//! Binds a folder as the source to analyse, and gives access to its files and commits.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use crate::Detail;
use crate::git::{Changes, Git};
use crate::state::{History, Mode, RunState};
use crate::tree::{CommitTree, WorkingTree};
use crate::{Error, Tree};

/// How a source is read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Defaults to git where it can be used, and to a snapshot elsewhere.
    pub mode: Option<Mode>,
    /// Whether to read the target of a symbolic link, if that is inside the root.
    pub follow_symlinks: bool,
    /// Whether `.coderecignore` may remove more than half of the source files.
    pub accept_ignore: bool,
    /// Whether to leave out the files that git does not track.
    pub tracked_only: bool,
    /// The reason that an earlier run recorded for using a snapshot. It is passed on so that
    /// reading the source again produces the same text.
    pub snapshot_reason: Option<String>,
    /// Whether to read from git's index the files that a sparse checkout leaves off the disk.
    pub fills_sparse: bool,
}

impl Options {
    fn reason_for_snapshot(&self) -> String {
        self.snapshot_reason
            .clone()
            .unwrap_or("a snapshot was asked for".to_owned())
    }
}

/// A folder to analyse, with its git repository if that can be used.
#[derive(Debug)]
pub struct Source {
    root: PathBuf,
    /// The repository, or the reason why this is a snapshot.
    git: Result<Git, String>,
    /// A repository that has no commit yet. It cannot pin the source, but its index says what is
    /// tracked.
    unborn: Option<Git>,
    pub(crate) options: Options,
}

impl Source {
    /// Checks that `root` is a readable folder, and decides whether to read it through git.
    pub fn bind(root: &Path, options: Options) -> Result<Self, Error> {
        let unreadable = |cause| Error::Unreadable {
            path: root.to_owned(),
            cause,
        };
        let real = dunce::canonicalize(root).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                Error::MissingRoot(root.to_owned())
            }
            _ => unreadable(cause),
        })?;
        if !real.is_dir() {
            return Err(Error::NotAFolder(root.to_owned()));
        }
        fs::read_dir(&real).map_err(unreadable)?;
        let mut git = match options.mode {
            Some(Mode::Snapshot) => Err(options.reason_for_snapshot()),
            _ => Git::discover(&real),
        };
        let mut unborn = None;
        if let Ok(found) = &git {
            match has_commits(found) {
                Ok(true) => {}
                Ok(false) => {
                    unborn = git.ok();
                    git = Err("the repository has no commits".to_owned());
                }
                Err(reason) => git = Err(reason),
            }
        }
        if let (Some(Mode::Git), Err(reason)) = (options.mode, &git) {
            return Err(Error::NoGit(reason.clone()));
        }
        Ok(Self {
            root: real,
            git,
            unborn,
            options,
        })
    }

    /// Returns the same root with other options. Git is used only if it was used before.
    pub fn with_options(self, options: Options) -> Self {
        match options.mode {
            Some(Mode::Snapshot) => Self {
                root: self.root,
                git: Err(options.reason_for_snapshot()),
                unborn: None,
                options,
            },
            _ => Self { options, ..self },
        }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Returns the whole repository that this source is part of, starting at its top and including
    /// what a sparse checkout leaves out.
    pub fn whole(&self) -> Option<Self> {
        let git = self.listing_git()?.at_top();
        let options = Options {
            accept_ignore: true,
            fills_sparse: true,
            ..self.options.clone()
        };
        Some(Self {
            root: git.top().to_owned(),
            git: Ok(git),
            unborn: None,
            options,
        })
    }

    pub(crate) fn is_unborn(&self) -> bool {
        self.unborn.is_some()
    }

    /// Returns the repository that lists the files, or `None` if the folder is walked instead.
    pub(crate) fn listing_git(&self) -> Option<&Git> {
        match &self.git {
            Ok(git) => Some(git),
            Err(_) if self.options.tracked_only => self.unborn.as_ref(),
            Err(_) => None,
        }
    }

    /// Whether `dir` is in a git repository, usable or not.
    pub fn is_in_repository(dir: &Path) -> bool {
        dir.ancestors().any(|top| top.join(".git").exists())
    }

    /// The real path of the root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Why git is not used, if it is not.
    pub fn snapshot_reason(&self) -> Option<&str> {
        self.git.as_ref().err().map(String::as_str)
    }

    /// The root's path within its repository. It is empty at the top, and for a snapshot.
    pub fn prefix(&self) -> String {
        self.listing_git().map(Git::prefix).unwrap_or_default()
    }

    /// Lists the files that are on disk now.
    pub fn working_tree(&self) -> Result<Arc<dyn Tree>, Error> {
        Ok(Arc::new(WorkingTree::open(
            &self.root,
            self.listing_git(),
            &self.options,
        )?))
    }

    /// Lists the files of the commit that `revision` names.
    pub fn tree_at(&self, revision: &str) -> Result<Arc<dyn Tree>, Error> {
        Ok(Arc::new(CommitTree::open(
            self.git()?,
            &self.commit(revision)?,
            self.options.accept_ignore,
        )?))
    }

    /// Measures the present state. Call this before reading the tree and again afterwards, and
    /// compare the two to detect a change during the run.
    pub fn state(&self) -> Result<RunState, Error> {
        let (sot_mode, commit_sha, snapshot_hash, changes) = match &self.git {
            Ok(git) => (
                Mode::Git,
                git.commit("HEAD"),
                None,
                Some(Changes::of(git, self.options.tracked_only)?),
            ),
            Err(_) => (Mode::Snapshot, None, Some(self.snapshot_hash()?), None),
        };
        let changes = changes.filter(|changes| !changes.is_empty());
        Ok(RunState {
            sot_root: self.root.to_string_lossy().into_owned(),
            sot_mode,
            commit_sha,
            snapshot_hash,
            dirty_at_start: changes.is_some(),
            dirty_summary: changes.as_ref().map(Changes::summary),
            dirty_fingerprint_start: changes.as_ref().map(Changes::fingerprint),
        })
    }

    pub(crate) fn snapshot_hash(&self) -> Result<String, Error> {
        Ok(WorkingTree::open(&self.root, self.listing_git(), &self.options)?.snapshot_hash())
    }

    /// Reads one file, whether or not it is listed. Returns `None` if it does not exist. A symbolic
    /// link is an error, since it could lead anywhere.
    pub fn file(&self, name: &str) -> std::io::Result<Option<String>> {
        Ok(self.decoded_file(name)?.map(|decoded| decoded.text))
    }

    /// Like [`Self::file`], but malformed bytes are an error.
    pub fn exact_file(&self, name: &str) -> std::io::Result<Option<String>> {
        Ok(self
            .decoded_file(name)?
            .map(crate::text::Decoded::exact)
            .transpose()?)
    }

    fn decoded_file(&self, name: &str) -> std::io::Result<Option<crate::text::Decoded>> {
        let file = self.root.join(name);
        if file.symlink_metadata().is_err() {
            return Ok(None);
        }
        let is_plain = dunce::canonicalize(&file)? == file
            && file.metadata().is_ok_and(|metadata| {
                metadata.is_file() && metadata.len() <= crate::MAX_FILE_BYTES
            });
        let text = if is_plain {
            crate::text::Decoded::of(&std::fs::read(&file)?).ok()
        } else {
            None
        };
        text.map(Some)
            .ok_or_else(|| std::io::Error::other("it is a link, or no text file"))
    }

    /// Reads one file as the working tree would, without the cost of listing that tree.
    pub fn listed_text(&self, name: &str) -> Option<String> {
        if let Some(git) = self.listing_git()
            && let [tracked] = &git.tracked_at(&[name]).ok()?[..]
            && tracked.is_assumed
        {
            return crate::text::decode(git.run(&["cat-file", "blob", &tracked.object]).ok()?);
        }
        self.file(name).ok()?
    }

    /// Whether the repository has a file at `name`, on the disk or outside a sparse checkout.
    pub fn has_file(&self, name: &str) -> bool {
        let is_assumed = |git: &Git| {
            git.tracked_at(&[name])
                .is_ok_and(|found| found.iter().any(|tracked| tracked.is_assumed))
        };
        crate::path::join("", name)
            .is_some_and(|inside| self.root.join(inside).symlink_metadata().is_ok())
            || self.listing_git().is_some_and(is_assumed)
    }

    /// Returns the full hash of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String, Error> {
        self.git()?
            .commit(revision)
            .ok_or_else(|| Error::UnknownRevision(revision.to_owned()))
    }

    /// Lists the newest `most` commits behind `commit` that change something under the root,
    /// leaving out merges.
    pub fn commit_ids(&self, commit: &str, most: usize) -> Result<Vec<String>, Error> {
        self.git()?.commit_ids(commit, most)
    }

    /// Reads the commits `ids`, with their changes under the root.
    pub fn commits(&self, ids: &[&str]) -> Result<Vec<crate::Commit>, Error> {
        self.commits_with(ids, Detail::Whole)
    }

    pub fn commits_with(&self, ids: &[&str], detail: Detail) -> Result<Vec<crate::Commit>, Error> {
        self.git()?.commits(ids, detail)
    }

    /// Reads the commits at the positions `places` of [`Self::commit_ids`], in one pass. Fails if
    /// the clone lacks an object that is needed.
    pub fn commits_behind(
        &self,
        commit: &str,
        places: std::ops::Range<usize>,
        detail: Detail,
    ) -> Result<Vec<crate::Commit>, Error> {
        self.git()?.commits_behind(commit, places, detail)
    }

    pub(crate) fn git(&self) -> Result<&Git, Error> {
        self.git
            .as_ref()
            .map_err(|reason| Error::NoGit(reason.clone()))
    }

    /// Summarises the history behind `state`. Returns `None` for a snapshot, or if commits are
    /// missing.
    pub fn history(&self, state: &RunState) -> Option<History> {
        self.git.as_ref().ok()?.history(state.commit_sha.as_ref()?)
    }
}

/// Whether `HEAD` names a commit. If the repository cannot be used for this folder, the error says
/// why.
fn has_commits(git: &Git) -> Result<bool, String> {
    if git.commit("HEAD").is_none() {
        git.require_version()?;
        git.run(&["rev-parse", "--git-dir"])
            .map_err(|_| "git cannot read the repository")?;
        return Ok(false);
    }
    if !git.prefix().is_empty() && git.tracked().is_ok_and(|tracked| tracked.is_empty()) {
        return Err("git tracks nothing in this folder".to_owned());
    }
    Ok(true)
}
