//! The history of lines: who last wrote them, and which commits add or remove some text.

use super::Git;
use crate::{Error, Source};

/// What one commit does to some files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    pub commit: String,
    /// With their secrets.
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// A run of changed lines among their neighbours. Each has its mark, which is `+`, `-` or a space,
/// and its secrets.
pub type Hunk = Vec<(char, String)>;

impl Git {
    /// The hunks of each commit that `selection` gives, as far as they lie in `files`.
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
                    .filter(|it| it.0 == mark)
                    .map(|it| it.1.clone())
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

    /// The commit that last changed a line of `file` as `commit` has it, looking past the commits
    /// `ignored`.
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
            .map(|it| format!("--ignore-rev={it}"))
            .collect::<Vec<_>>();
        // A file that any config names in `blame.ignoreRevsFile` would end the command where it is
        // missing.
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

    /// The commits behind `commit` that change how often `text` is in `files`, the newest first.
    pub fn pickaxe(&self, commit: &str, text: &str, files: &[&str]) -> Result<Vec<Patch>, Error> {
        self.git()?
            .patches(&[&format!("-S{text}"), "--end-of-options", commit], files)
    }

    /// What `commit` does to `files`.
    pub fn patch(&self, commit: &str, files: &[&str]) -> Result<Patch, Error> {
        Ok(self
            .git()?
            .patches(&["--no-walk", "--end-of-options", commit], files)?
            .pop()
            .unwrap_or_default())
    }

    /// The hunks in `files` of each of the commits `ids`, in their order.
    pub fn hunks(&self, ids: &[&str], files: &[&str]) -> Result<Vec<(String, Vec<Hunk>)>, Error> {
        self.git()?.hunks(
            &[&["--no-walk=unsorted", "--end-of-options"], ids].concat(),
            files,
        )
    }
}
