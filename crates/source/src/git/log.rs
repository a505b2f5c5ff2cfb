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
    /// Renamed from this path.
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
    /// Whether it has no parent, or is where a shallow clone ends. Such a commit adds every file.
    pub is_root: bool,
    pub is_by_bot: bool,
    /// The commit date, such as `2026-01-31`.
    pub date: String,
    /// The commit time, in seconds since 1970.
    pub time: i64,
    /// The first line of the message, redacted.
    pub subject: String,
    /// The start of the rest of the message, redacted and without trailers.
    pub body: String,
    /// The author's name, redacted.
    pub author: String,
    pub changes: Vec<Change>,
}

/// How much of a commit is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Detail {
    /// The message and the changes, with renames detected by similarity.
    Whole,
    /// Like `Whole`, but only an unchanged file counts as renamed, which costs far less.
    Rough,
    /// Like `Rough`, but without the message, the author or the date.
    Bare,
}

impl Git {
    /// Lists the newest `most` commits behind `commit` that touch the folder, leaving out merges.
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
        if self.dir != self.top {
            args.push(".");
        }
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
        // A partial clone lacks the old contents that inexact renames need, so fall back to exact
        // ones.
        read(detail).or_else(|error| {
            if detail == Detail::Whole {
                read(Detail::Rough)
            } else {
                Err(error)
            }
        })
    }

    /// Reads the commits at the positions `places` of [`Self::commit_ids`], in one pass.
    pub fn commits_behind(
        &self,
        commit: &str,
        places: Range<usize>,
        detail: Detail,
    ) -> Result<Vec<Commit>, Error> {
        let skip = format!("--skip={}", places.start);
        let most = format!("--max-count={}", places.len());
        let revisions: &[&str] = if self.dir == self.top {
            &[commit, "--"]
        } else {
            &[commit, "--", "."]
        };
        self.log(
            detail,
            &["--no-merges", "--no-follow", &skip, &most],
            revisions,
        )
    }
}
