//! Finds the commit that a change is compared with.

use std::sync::Arc;

use crate::git::{Changes, Git, fields};
use crate::tree::CommitTree;
use crate::{Error, MemoryTree, Omission, Source, Tree, path, prose};

/// Where the main branch usually is, in the order in which we look.
const MAIN_BRANCHES: [&str; 5] = [
    "origin/HEAD",
    "main",
    "master",
    "origin/main",
    "origin/master",
];

/// The state from which the work in the tree started.
pub struct Base {
    /// The commit, or `None` in a repository that has none yet, where everything is new.
    pub commit: Option<String>,
    /// The files of that commit, without those that a sparse checkout leaves out now.
    pub tree: Arc<dyn Tree>,
}

impl Base {
    /// Fails if the clone lacks any file that was read from [`Self::tree`]. Call this after
    /// analysing the tree, because whatever the missing files held would wrongly seem to be new.
    pub fn require_complete(&self) -> Result<(), Error> {
        let missing = self.tree.missing();
        match &self.commit {
            Some(commit) if !missing.is_empty() => Err(Error::MissingObjects {
                commit: commit.clone(),
                files: prose::some_of(missing, 3),
            }),
            _ => Ok(()),
        }
    }
}

impl Source {
    /// Finds the commit at which the current branch left `revision`, which defaults to the main
    /// branch and may be written `BASE` or `BASE...`. What `revision` has gained since then is not
    /// part of the change.
    ///
    /// `now` is the working tree.
    pub fn base(&self, revision: Option<&str>, now: &dyn Tree) -> Result<Base, Error> {
        let revision =
            revision.map(|written| written.trim_end_matches("...HEAD").trim_end_matches("..."));
        if self.is_unborn() && revision.is_none_or(|name| name == "HEAD") {
            return Ok(Base {
                commit: None,
                tree: Arc::new(MemoryTree::new::<String, String>([])),
            });
        }
        let git = self.git()?;
        let named = match revision {
            Some(name) => name,
            None => MAIN_BRANCHES
                .into_iter()
                .find(|name| git.commit(name).is_some())
                .unwrap_or("main"),
        };
        let commit = merge_base(git, named, &self.commit(named)?)?;
        let mut tree = CommitTree::open(git, &commit, self.options.accept_ignore)?;

        // In each of the following cases, the comparison would give a wrong answer.
        if tree.listing().files().is_empty()
            && let Some(moved) = moved_in(git, &commit)
        {
            return Err(Error::MovedRoot(moved));
        }
        let absent_then = tree
            .listing()
            .left_out()
            .iter()
            .filter(|left| left.reason == Omission::AbsentSubmodule);
        if let Some(submodule) = absent_then
            .map(|left| &left.path)
            .find(|path| now.listing().has_folder(path))
        {
            return Err(Error::MissingSubmodule {
                commit,
                submodule: submodule.clone(),
            });
        }
        if now
            .listing()
            .left_out()
            .iter()
            .any(|left| left.reason == Omission::Sparse)
        {
            let mut unseen = committed_since(git, &commit)?;
            unseen.retain(|file| now.listing().is_sparse(file));
            if !unseen.is_empty() {
                return Err(Error::SparseChange(prose::some_of(unseen, 3)));
            }
            tree.hide(|file| now.listing().is_sparse(file));
        }
        Ok(Base {
            commit: Some(commit),
            tree: Arc::new(tree),
        })
    }

    /// Lists the paths that differ between `base` and the working tree `now`, committed or not.
    pub fn changed_since(&self, base: &Base, now: &dyn Tree) -> Result<Vec<String>, Error> {
        let Some(commit) = &base.commit else {
            return Ok(now.listing().files().to_vec());
        };
        let git = self.git()?;
        let mut changed = committed_since(git, commit)?;
        changed.extend(Changes::of(git, self.options.tracked_only)?.paths());
        Ok(changed)
    }
}

/// Finds the last commit that `HEAD` shares with `commit`, which the user called `named`.
fn merge_base(git: &Git, named: &str, commit: &str) -> Result<String, Error> {
    // During a merge, the tree already holds the work of both sides.
    let merging = git.commit("MERGE_HEAD");
    let mut args = vec!["merge-base", commit, "HEAD"];
    args.extend(merging.as_deref());
    if let Some(found) = git.text(&args) {
        return Ok(found);
    }
    // A shallow clone hides the parents of its last commit, but the commit object still names them.
    // When a forge checks out a pull request as a merge, the base is one of them.
    let head = git
        .text(&["cat-file", "commit", "HEAD"])
        .unwrap_or_default();
    let is_parent = head
        .lines()
        .take_while(|line| !line.is_empty())
        .any(|line| line == format!("parent {commit}"));
    if git.is_shallow() == Some(true) && !is_parent {
        return Err(Error::NoMergeBase(named.to_owned()));
    }
    // Otherwise the two histories are unrelated, and the commit itself is all that there is to
    // compare with.
    Ok(commit.to_owned())
}

/// Finds a file that was moved under the root from elsewhere in the repository since `commit`.
fn moved_in(git: &Git, commit: &str) -> Option<String> {
    let prefix = git.prefix();
    if prefix.is_empty() {
        return None;
    }
    // Exact renames are found by their ids, with no need for blobs that a partial clone may lack.
    let args = [
        "diff-index",
        "--cached",
        "-z",
        "-M100%",
        "--diff-filter=R",
        "--name-status",
        "-O/dev/null",
        commit,
    ];
    let output = git.at_top().run(&args).ok()?;
    let words: Vec<_> = fields(&output).map(String::from_utf8_lossy).collect();
    words
        .chunks_exact(3)
        .find_map(|rename| Some(path::below(&rename[2], &prefix)?.to_owned()))
}

/// Lists the files under the root that differ between `commit` and `HEAD`.
fn committed_since(git: &Git, commit: &str) -> Result<Vec<String>, Error> {
    let args = [
        "diff-tree",
        "-r",
        "-z",
        "--name-only",
        "--relative",
        "--no-renames",
        "-O/dev/null",
        commit,
        "HEAD",
    ];
    Ok(fields(&git.run(&args)?)
        .map(|file| String::from_utf8_lossy(file).into_owned())
        .collect())
}
