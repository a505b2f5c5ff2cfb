//! Works with remote repositories: clones one to read it, and links to the web page of a root's
//! origin.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::hash::Digest;
use crate::{Error, Source, pattern, redact};

/// Whether `given` is the address of a git repository, and not a folder.
pub fn is_address(given: &str) -> bool {
    pattern!(r"^(https?|ssh|git|file)://|^[\w.-]+@[\w.-]+:").is_match(given)
        && !Path::new(given).exists()
}

/// Removes the password or token from an address.
fn without_credentials(address: &str) -> String {
    pattern!(r"^(https?://)[^/]*@")
        .replace(address, "$1")
        .into_owned()
}

/// Runs git for a clone or a fetch. The user's own config applies, so that their credentials do. No
/// hook runs, and LFS objects are not downloaded.
fn git(dir: &Path, args: &[&str], address: &str) -> Result<(), Error> {
    let failure = |cause: &str| Error::Clone {
        address: redact::clean(&without_credentials(address)).into_owned(),
        cause: redact::clean(&cause.replace(address, "it")).into_owned(),
    };
    let mut command = Command::new("git");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command
        .args([
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "core.fsmonitor=false",
        ])
        .args(args)
        .current_dir(dir);
    command.envs([
        ("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file"),
        ("GIT_LFS_SKIP_SMUDGE", "1"),
    ]);
    if !std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        command.env("GIT_TERMINAL_PROMPT", "0");
    }
    let output = command
        .output()
        .map_err(|cause| failure(&format!("git does not run: {cause}")))?;
    let said = String::from_utf8_lossy(&output.stderr);
    if output.status.success() {
        Ok(())
    } else {
        Err(failure(
            said.lines()
                .next()
                .unwrap_or("git failed")
                .trim_start_matches("fatal: ")
                .trim_end_matches('.'),
        ))
    }
}

/// Clones `address` below `dir`, or updates an existing clone to the last commit of the default
/// branch. Returns the clone's root, and a lock that keeps other runs from changing it meanwhile.
pub fn fetch(address: &str, dir: &Path) -> Result<(PathBuf, Option<File>), Error> {
    let plain = without_credentials(address);
    let last = plain
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .rsplit(['/', ':'])
        .next()
        .unwrap_or_default();
    let mut name = last.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "");
    if !name.starts_with(char::is_alphanumeric) {
        name = "repository".to_owned();
    }
    let home = dir.join(Digest::of(&plain).short());
    let unwritable = |cause: std::io::Error| Error::Clone {
        address: redact::clean(&plain).into_owned(),
        cause: format!("{}: {cause}", home.display()),
    };
    fs::create_dir_all(&home).map_err(unwritable)?;
    let root = home.join(&name);
    let lock = File::open(&home)
        .ok()
        .filter(|folder| folder.lock().is_ok());
    let update = || {
        git(&root, &["fetch", "--quiet", "--", address, "HEAD"], address).and_then(|()| {
            git(
                &root,
                &["checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"],
                address,
            )
        })
    };
    if !root.join(".git").is_dir() || update().is_err() {
        // The clone is moved into place only once it is complete.
        let staging = tempfile::Builder::new()
            .prefix(".")
            .tempdir_in(&home)
            .map_err(unwritable)?;
        git(
            staging.path(),
            &[
                "clone",
                "--quiet",
                "--template=",
                "--no-recurse-submodules",
                "--",
                address,
                &name,
            ],
            address,
        )?;
        git(
            &staging.path().join(&name),
            &["remote", "set-url", "origin", &plain],
            address,
        )?;
        let _ = fs::remove_dir_all(&root);
        fs::rename(staging.path().join(&name), &root).map_err(unwritable)?;
    }
    Ok((root, lock))
}

/// Returns the start of the URL at which a forge shows the files of `commit`, and the text that
/// goes between a file and its line number.
fn blob_page(remote: &str, commit: &str) -> Option<(String, &'static str)> {
    let found = pattern!(r"^(?:https://(?:[^/]*@)?([\w.-]+(?::[0-9]+)?)/|(?:ssh://)?[\w.-]+@([\w.-]+)(?::[0-9]+/|[:/]))([\w.~/-]+?)(?:\.git)?/?$").captures(remote.trim())?;
    let host = found.get(1).or(found.get(2))?.as_str();
    let forms = [
        ("github", "blob", "#L"),
        ("gitlab", "-/blob", "#L"),
        ("bitbucket.org", "src", "#lines-"),
        ("codeberg", "src/commit", "#L"),
        ("gitea", "src/commit", "#L"),
        ("forgejo", "src/commit", "#L"),
    ];
    let (_, way, line) = forms.into_iter().find(|(forge, ..)| host.contains(forge))?;
    Some((
        format!("https://{host}/{}/{way}/{commit}/", &found[3]),
        line,
    ))
}

impl Source {
    /// Returns the start of the URL of a file at `commit`, and the text that goes before a line
    /// number. Returns `None` unless `origin` is a forge that we know.
    pub fn forge(&self, commit: &str) -> Option<(String, &'static str)> {
        blob_page(self.git().ok()?.origin()?, commit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forge_is_known_by_its_remote_and_gets_no_token() {
        let page = |remote| blob_page(remote, "c0").map(|(url, _)| url);
        assert_eq!(
            page("https://me:hush@github.com/a/b.git\n").as_deref(),
            Some("https://github.com/a/b/blob/c0/")
        );
        assert_eq!(
            page("git@gitlab.example.com:a/b/c.git").as_deref(),
            Some("https://gitlab.example.com/a/b/c/-/blob/c0/")
        );
        assert_eq!(
            [
                page("javascript:alert(1)//github.com/a"),
                page("/srv/github/a"),
                page("https://example.com/a")
            ],
            [None, None, None]
        );
    }
}
