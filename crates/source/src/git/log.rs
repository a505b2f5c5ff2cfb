//! Commits, and the files that each one changes.

use std::ops::Range;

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

/// How much is read of a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Detail {
    Whole,
    /// Only a file that stays the same counts as renamed, which costs far less.
    Rough,
    /// The same, with no message, author or date.
    Bare,
}

impl Git {
    /// The newest `most` commits behind `commit` that are no merges and that touch the folder.
    pub fn commit_ids(&self, commit: &str, most: usize) -> Result<Vec<String>, Error> {
        let most = format!("--max-count={most}");
        let mut args = vec![
            "rev-list",
            "--no-merges",
            &most,
            "--end-of-options",
            commit,
            "--",
        ];
        args.extend((self.dir != self.top).then_some("."));
        Ok(String::from_utf8_lossy(&self.run(&args)?)
            .lines()
            .map(str::to_owned)
            .collect())
    }

    fn log(
        &self,
        detail: Detail,
        options: &[&str],
        revisions: &[&str],
    ) -> Result<Vec<Commit>, Error> {
        let fixed = [
            "log",
            "--name-status",
            "-z",
            "--root",
            "--relative",
            "-O/dev/null",
            "-l400",
        ];
        let plain = ["--no-ext-diff", "--no-textconv", "--no-notes", "--no-color"];
        let renames = if detail == Detail::Whole {
            "-M"
        } else {
            "-M100%"
        };
        let format = match detail {
            Detail::Bare => "--format=%x01%H%n%P%n%n%ct",
            _ => "--format=%x01%H%n%P%n%cs%n%ct%n%an%n%s%n%b",
        };
        let args = [
            &fixed,
            &plain[..],
            options,
            &[renames, format, "--end-of-options"],
            revisions,
        ]
        .concat();
        Ok(output::commits(&self.run(&args)?))
    }

    pub fn commits(&self, ids: &[&str], detail: Detail) -> Result<Vec<Commit>, Error> {
        let read = |detail| self.log(detail, &["--no-walk=unsorted"], &[ids, &["--"]].concat());
        // A partial clone lacks the old contents, which all but exact renames need.
        read(detail).or_else(|error| {
            if detail == Detail::Whole {
                read(Detail::Rough)
            } else {
                Err(error)
            }
        })
    }

    /// Those at `places` among [`Self::commit_ids`], in one pass.
    pub fn commits_behind(
        &self,
        commit: &str,
        places: Range<usize>,
        detail: Detail,
    ) -> Result<Vec<Commit>, Error> {
        let skip = format!("--skip={}", places.start);
        let most = format!("--max-count={}", places.len());
        let revisions = &[commit, "--", "."][..if self.dir == self.top { 2 } else { 3 }];
        self.log(
            detail,
            &["--no-merges", "--no-follow", &skip, &most],
            revisions,
        )
    }
}
