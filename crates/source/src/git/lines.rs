//! The history of lines: who last wrote them, and which commits add or remove some text.

use super::Git;
use crate::{Error, Source, redact};

/// What one commit does to some files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    pub commit: String,
    /// With their secrets.
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl Git {
    fn patches(&self, selection: &[&str], files: &[&str]) -> Result<Vec<Patch>, Error> {
        let fixed = [
            "log",
            "-p",
            "-U0",
            "--root",
            "--no-merges",
            "--no-ext-diff",
            "--no-textconv",
            "--no-notes",
            "--no-color",
            "-M",
            "-O/dev/null",
            "--format=%x01%H",
        ];
        let output = self.run(&[&fixed, selection, &["--"], files].concat())?;
        let read = |text: &str| {
            let side = |mark: char, header: &str| {
                text.lines()
                    .filter(|it| !it.starts_with(header))
                    .filter_map(|it| it.strip_prefix(mark))
                    .map(str::to_owned)
                    .collect()
            };
            Some(Patch {
                commit: text.lines().next()?.to_owned(),
                added: side('+', "+++ "),
                removed: side('-', "--- "),
            })
        };
        Ok(format!("\n{}", String::from_utf8_lossy(&output)).split("\n\u{1}").skip(1).filter_map(read).collect())
    }
}

impl Source {
    pub fn is_shallow(&self) -> bool {
        self.git().is_ok_and(|git| git.is_shallow() == Some(true))
    }

    /// The commit that last changed a line of `file` as `commit` has it, looking past the commits `ignored`.
    pub fn blame(&self, commit: &str, file: &str, line: u32, ignored: &[&str]) -> Result<String, Error> {
        let (range, ignored) =
            (format!("-L{line},{line}"), ignored.iter().map(|it| format!("--ignore-rev={it}")).collect::<Vec<_>>());
        // The empty name clears any file that the repository's config names.
        let mut args = vec!["blame", "--porcelain", "--no-textconv", "-w", "--ignore-revs-file=", &range];
        args.extend(ignored.iter().map(String::as_str).chain([commit, "--", file]));
        Ok(String::from_utf8_lossy(&self.git()?.run(&args)?).split(' ').next().unwrap_or_default().to_owned())
    }

    /// The commits behind `commit` that change how often `text` is in `files`, the newest first.
    pub fn pickaxe(&self, commit: &str, text: &str, files: &[&str]) -> Result<Vec<Patch>, Error> {
        self.git()?.patches(&[&format!("-S{text}"), "--end-of-options", commit], files)
    }

    /// What `commit` does to `files`.
    pub fn patch(&self, commit: &str, files: &[&str]) -> Result<Patch, Error> {
        Ok(self.git()?.patches(&["--no-walk", "--end-of-options", commit], files)?.pop().unwrap_or_default())
    }

    /// The whole message of `commit`, redacted.
    pub fn message(&self, commit: &str) -> Result<String, Error> {
        let output = self.git()?.run(&["log", "-1", "--no-notes", "--format=%B", "--end-of-options", commit, "--"])?;
        Ok(redact::clean(&String::from_utf8_lossy(&output)).into_owned())
    }
}
