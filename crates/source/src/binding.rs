//! Binds a root as the source of truth, records its state, and checks that state again later.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Detail;
use crate::git::{Changes, Git};
use crate::tree::{CommitTree, WorkingTree};
use crate::{Error, Tree};

/// What pins the source: a commit, or a hash of the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Git,
    Snapshot,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// With `None`, git where it can be used and a snapshot elsewhere.
    pub mode: Option<Mode>,
    /// Read what a symbolic link names, if that lies inside the root.
    pub follow_symlinks: bool,
    /// Let `.coderecignore` remove more than half of the source files.
    pub accept_ignore: bool,
    /// Leave out the files that git does not track.
    pub tracked_only: bool,
    /// Why `mode` is a snapshot, if an earlier run found a reason. Reading the source again must
    /// give the same words.
    pub snapshot_reason: Option<String>,
    /// Read from git's index the files that a sparse checkout leaves off the disk.
    pub fills_sparse: bool,
}

impl Options {
    fn reason_for_snapshot(&self) -> String {
        self.snapshot_reason
            .clone()
            .unwrap_or("a snapshot was asked for".to_owned())
    }
}

/// How the source differs from the state that was recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum StaleReason {
    HeadMoved,
    ContentChanged,
    TreeDirtied,
    DirtyContentChanged,
}

/// The commits behind the pinned one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct History {
    pub commits: usize,
    pub shallow: bool,
    /// The first commit, which tells one repository from another. A shallow clone has none.
    pub root_commit: Option<String>,
    pub last_date: String,
    pub last_subject: String,
}

/// The state of the source at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunState {
    pub sot_root: String,
    pub sot_mode: Mode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit_sha: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot_hash: Option<String>,
    pub dirty_at_start: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dirty_summary: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dirty_fingerprint_start: Option<String>,
}

impl RunState {
    /// How `now` differs from this state, if it does.
    pub fn change_to(&self, now: &Self) -> Option<StaleReason> {
        if self.sot_mode != now.sot_mode || self.snapshot_hash != now.snapshot_hash {
            Some(StaleReason::ContentChanged)
        } else if self.commit_sha != now.commit_sha {
            Some(StaleReason::HeadMoved)
        } else if self.dirty_fingerprint_start == now.dirty_fingerprint_start {
            None
        } else {
            Some(if self.dirty_at_start {
                StaleReason::DirtyContentChanged
            } else {
                StaleReason::TreeDirtied
            })
        }
    }

    /// Refuses a tree with uncommitted changes.
    pub fn require_clean(&self) -> Result<(), Error> {
        self.dirty_summary
            .clone()
            .map_or(Ok(()), |summary| Err(Error::Dirty(summary)))
    }
}

/// A bound source root.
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
                    unborn =
                        std::mem::replace(&mut git, Err("the repository has no commits".to_owned()))
                            .ok()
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

    /// The same root, read in another way. Git is used only if it was before.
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

    /// The whole of the repository that this source is a part of: from its top, and with what a
    /// sparse checkout leaves out.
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

    /// The repository that lists the files, unless a walk of the folder does.
    pub(crate) fn listing_git(&self) -> Option<&Git> {
        self.git
            .as_ref()
            .ok()
            .or(self.unborn.as_ref().filter(|_| self.options.tracked_only))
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

    /// Where the root lies in its repository: empty at the top, and for a snapshot.
    pub fn prefix(&self) -> String {
        self.listing_git().map(Git::prefix).unwrap_or_default()
    }

    /// The files on disk now.
    pub fn working_tree(&self) -> Result<Arc<dyn Tree>, Error> {
        Ok(Arc::new(WorkingTree::open(
            &self.root,
            self.listing_git(),
            &self.options,
        )?))
    }

    /// The files of the commit that `revision` names.
    pub fn tree_at(&self, revision: &str) -> Result<Arc<dyn Tree>, Error> {
        Ok(Arc::new(CommitTree::open(
            self.git()?,
            &self.commit(revision)?,
            self.options.accept_ignore,
        )?))
    }

    /// Measures the state now. Take it before the tree is read and again after, and compare the
    /// two.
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

    /// The text of one file, listed or not, if it exists. A link is not followed.
    pub fn file(&self, name: &str) -> std::io::Result<Option<String>> {
        Ok(self.decoded_file(name)?.map(|decoded| decoded.text))
    }

    /// The same, but malformed bytes are an error.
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
            && file
                .metadata()
                .is_ok_and(|it| it.is_file() && it.len() <= crate::MAX_FILE_BYTES);
        let text = if is_plain {
            crate::text::Decoded::of(&std::fs::read(&file)?).ok()
        } else {
            None
        };
        text.map(Some)
            .ok_or_else(|| std::io::Error::other("it is a link, or no text file"))
    }

    /// The text of one file as the working tree gives it, without listing that tree.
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
                .is_ok_and(|found| found.iter().any(|it| it.is_assumed))
        };
        crate::path::join("", name)
            .is_some_and(|inside| self.root.join(inside).symlink_metadata().is_ok())
            || self.listing_git().is_some_and(is_assumed)
    }

    /// The full hash of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String, Error> {
        self.git()?
            .commit(revision)
            .ok_or_else(|| Error::UnknownRevision(revision.to_owned()))
    }

    /// The hashes of the newest `most` commits behind `commit` that change something under the
    /// root, without merges.
    pub fn commit_ids(&self, commit: &str, most: usize) -> Result<Vec<String>, Error> {
        self.git()?.commit_ids(commit, most)
    }

    /// What the commits `ids` change under the root.
    pub fn commits(&self, ids: &[&str]) -> Result<Vec<crate::Commit>, Error> {
        self.commits_with(ids, Detail::Whole)
    }

    pub fn commits_with(&self, ids: &[&str], detail: Detail) -> Result<Vec<crate::Commit>, Error> {
        self.git()?.commits(ids, detail)
    }

    /// Those at `places` among [`Self::commit_ids`], in one pass. It fails if an object that it
    /// needs is missing.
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

    /// The history behind `state`. A snapshot has none, nor has a repository that lacks its
    /// commits.
    pub fn history(&self, state: &RunState) -> Option<History> {
        self.git.as_ref().ok()?.history(state.commit_sha.as_ref()?)
    }
}

/// Whether `HEAD` names a commit. It fails with the reason if the repository is of no use for this
/// folder.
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
