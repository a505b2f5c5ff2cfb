//! The history of lines: who last wrote them, and which commits add or remove some text.

use super::Git;
use crate::{Error, Source};

/// What one commit does to some files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    pub commit: String,
    /// The added lines. They are not redacted.
    pub added: Vec<String>,
    /// The removed lines. They are not redacted.
    pub removed: Vec<String>,
}

/// One line of a diff.
#[derive(Clone, Debug, PartialEq)]
pub struct DiffLine {
    /// `+` for an added line, `-` for a removed one, and a space for context.
    pub mark: char,
    /// The text of the line. It is not redacted.
    pub text: String,
}

/// A run of changed lines, with the context around them.
pub type Hunk = Vec<DiffLine>;

impl Git {
    /// Reads the hunks in `files` of each commit that the `git log` arguments `selection` choose.
    fn hunks(&self, selection: &[&str], files: &[&str]) -> Result<Vec<(String, Vec<Hunk>)>, Error> {
        let fixed = [
            "log",
            "-p",
            "-U3",
            "--root",
            "--no-merges",
            "-M",
            "-O/dev/null",
            "--format=%x01%H",
        ];
        let plain = [
            "--no-ext-diff",
            "--no-textconv",
            "--no-notes",
            "--no-color",
            "--diff-algorithm=myers",
        ];
        let output = self.run(&[&fixed, &plain[..], selection, &["--"], files].concat())?;
        Ok(super::output::hunks(&output))
    }

    fn patches(&self, selection: &[&str], files: &[&str]) -> Result<Vec<Patch>, Error> {
        let patch = |(commit, hunks): (String, Vec<Hunk>)| {
            let side = |mark| {
                hunks
                    .iter()
                    .flatten()
                    .filter(|line| line.mark == mark)
                    .map(|line| line.text.clone())
                    .collect()
            };
            Patch {
                commit,
                added: side('+'),
                removed: side('-'),
            }
        };
        Ok(self
            .hunks(selection, files)?
            .into_iter()
            .map(patch)
            .collect())
    }
}

impl Source {
    pub fn is_shallow(&self) -> bool {
        self.git().is_ok_and(|git| git.is_shallow() == Some(true))
    }

    /// Finds the commit that last changed a line of `file`, as of `commit`. The commits in
    /// `ignored` are looked past.
    pub fn blame(
        &self,
        commit: &str,
        file: &str,
        line: u32,
        ignored: &[&str],
    ) -> Result<String, Error> {
        let range = format!("-L{line},{line}");
        let ignored = ignored
            .iter()
            .map(|commit| format!("--ignore-rev={commit}"))
            .collect::<Vec<_>>();
        // Git fails if a config names a missing file in `blame.ignoreRevsFile`, so that setting is
        // turned off.
        let mut args = vec![
            "blame",
            "--porcelain",
            "--no-textconv",
            "-w",
            "--no-ignore-revs-file",
            &range,
        ];
        args.extend(
            ignored
                .iter()
                .map(String::as_str)
                .chain([commit, "--", file]),
        );
        Ok(String::from_utf8_lossy(&self.git()?.run(&args)?)
            .split(' ')
            .next()
            .unwrap_or_default()
            .to_owned())
    }

    /// Finds the commits behind `commit` that change how often `text` occurs in `files`, newest
    /// first.
    pub fn pickaxe(&self, commit: &str, text: &str, files: &[&str]) -> Result<Vec<Patch>, Error> {
        self.git()?
            .patches(&[&format!("-S{text}"), "--end-of-options", commit], files)
    }

    /// Reads what `commit` does to `files`.
    pub fn patch(&self, commit: &str, files: &[&str]) -> Result<Patch, Error> {
        Ok(self
            .git()?
            .patches(&["--no-walk", "--end-of-options", commit], files)?
            .pop()
            .unwrap_or_default())
    }

    /// Reads the hunks in `files` of each of the commits `ids`, in that order.
    pub fn hunks(&self, ids: &[&str], files: &[&str]) -> Result<Vec<(String, Vec<Hunk>)>, Error> {
        self.git()?.hunks(
            &[&["--no-walk=unsorted", "--end-of-options"], ids].concat(),
            files,
        )
    }
}
