//! Commits, and the files that each one changes.

use serde::{Deserialize, Serialize};

use super::{Git, output};
use crate::Error;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    /// With the path that it had.
    Renamed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub kind: ChangeKind,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// Whether it has no parent, or is where a shallow clone ends. It then adds every file.
    pub is_root: bool,
    pub is_by_bot: bool,
    /// As `2026-01-31`.
    pub date: String,
    /// The same, in seconds since 1970.
    pub time: i64,
    /// Redacted.
    pub subject: String,
    /// The start of the rest of its message, without trailers. Redacted, as is the next.
    pub body: String,
    pub author: String,
    pub changes: Vec<Change>,
}

const BARE: &str = "--format=%x01%H%n%P%n%n%ct";

impl Git {
    /// The newest `most` commits behind `commit` that are no merges and that touch the folder.
    pub fn commit_ids(&self, commit: &str, most: usize) -> Result<Vec<String>, Error> {
        let most = format!("--max-count={most}");
        let mut args = vec!["rev-list", "--no-merges", &most, "--end-of-options", commit, "--"];
        args.extend((self.dir != self.top).then_some("."));
        Ok(String::from_utf8_lossy(&self.run(&args)?).lines().map(str::to_owned).collect())
    }

    fn log(&self, options: &[&str], revisions: &[&str]) -> Result<Vec<Commit>, Error> {
        let fixed = ["log", "--name-status", "-z", "--root", "--relative", "-O/dev/null", "-l400"];
        let plain = ["--no-ext-diff", "--no-textconv", "--no-notes", "--no-color"];
        Ok(output::commits(&self.run(&[&fixed, &plain[..], options, &["--end-of-options"], revisions].concat())?))
    }

    /// With `is_exact`, a file counts as renamed only if its content stays the same, which costs far less.
    pub fn commits(&self, ids: &[&str], is_exact: bool) -> Result<Vec<Commit>, Error> {
        let format = "--format=%x01%H%n%P%n%cs%n%ct%n%an%n%s%n%b";
        let read = |renames: &str| self.log(&["--no-walk=unsorted", renames, format], &[ids, &["--"]].concat());
        // A partial clone lacks the old contents, which all but exact renames need.
        let alike = if is_exact { None } else { read("-M").ok() };
        alike.map_or_else(|| read("-M100%"), Ok)
    }

    /// The commits `ids`, with only their times and their changes.
    pub fn bare_commits(&self, ids: &[&str]) -> Result<Vec<Commit>, Error> {
        self.log(&["--no-walk=unsorted", "-M100%", BARE], &[ids, &["--"]].concat())
    }

    /// The same for those of [`Self::commit_ids`], in one pass.
    pub fn bare_log(&self, commit: &str, most: usize) -> Result<Vec<Commit>, Error> {
        let revisions = [commit, "--", "."];
        let options = ["--no-merges", "--no-follow", &format!("--max-count={most}"), "-M100%", BARE];
        self.log(&options, &revisions[..if self.dir == self.top { 2 } else { 3 }])
    }
}
