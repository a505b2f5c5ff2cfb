//! Runs the git program so that it writes nothing and starts nothing that a repository names.

mod lines;
mod log;
pub mod output;
mod outside;
mod status;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use lines::{Hunk, Patch};
pub use log::{Change, ChangeKind, Commit, Detail};
pub(crate) use status::Changes;

use crate::{Error, History, redact};

/// Settings through which a repository's config could start a program, cause a write, or have a file read.
const DISARMED: [(&str, &str); 12] = [
    ("diff.orderFile", "/dev/null"),
    ("mailmap.file", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.untrackedCache", "false"),
    ("core.alternateRefsCommand", ""),
    ("log.showSignature", "false"),
    ("log.mailmap", "false"),
    ("protocol.allow", "never"),
    ("status.submoduleSummary", "false"),
    ("submodule.recurse", "false"),
    ("i18n.logOutputEncoding", "UTF-8"),
];

/// The mode of a submodule in an index or a tree.
pub(crate) const GITLINK: &str = "160000";

/// One repository, seen from a folder of its working tree. Paths are relative to that folder.
#[derive(Clone, Debug)]
pub(crate) struct Git {
    top: PathBuf,
    dir: PathBuf,
    /// The filter drivers that the config defines. Every command runs with them off.
    filters: Vec<String>,
    /// The user's own values of the settings for which the repository names a file outside itself.
    restored: Vec<(String, String)>,
}

/// A path in the index.
pub(crate) struct Tracked {
    pub path: Vec<u8>,
    pub is_submodule: bool,
    /// A sparse checkout leaves it off the disk.
    pub is_sparse: bool,
}

/// The fields of output that was asked for with `-z`.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

/// Splits `<words>\t<path>`, the shape of an entry of an index or a tree.
pub(crate) fn entry(field: &[u8]) -> Option<(Vec<&str>, &[u8])> {
    let tab = memchr::memchr(b'\t', field)?;
    Some((str::from_utf8(&field[..tab]).ok()?.split_whitespace().collect(), &field[tab + 1..]))
}

impl Git {
    /// The repository that holds `dir`, or the reason why there is none to use.
    pub fn discover(dir: &Path) -> Result<Self, String> {
        let top = dir.ancestors().find(|top| top.join(".git").exists()).ok_or("the folder is in no git repository")?;
        if !outside::is_self_contained(top) {
            return Err("its git config includes a file outside the repository".to_owned());
        }
        let mut git = Self { top: top.to_owned(), dir: dir.to_owned(), filters: Vec::new(), restored: Vec::new() };
        let listed = git.command(&["config", "--list", "--show-scope", "-z"]).output();
        let listed = listed.map_err(|error| format!("the git program cannot be run ({error})"))?;
        if !listed.status.success() {
            return Err(format!("git cannot read the repository ({})", first_line(&listed.stderr)));
        }
        let (listed, mut users): (Vec<&[u8]>, Vec<(String, String)>) = (fields(&listed.stdout).collect(), Vec::new());
        for [scope, setting] in listed.as_chunks().0 {
            let (key, value) = setting.split_at(memchr::memchr(b'\n', setting).unwrap_or(setting.len()));
            if let Some(key) = key.strip_prefix(b"filter.") {
                // A driver that cannot be named cannot be switched off.
                let key = str::from_utf8(key).map_err(|_| "the git config has a filter whose name is not UTF-8")?;
                git.filters.extend(key.rsplit_once('.').map(|(driver, _)| driver.to_owned()));
            } else if let Some(key) = outside::FILE_SETTINGS.iter().find(|it| it.as_bytes() == key) {
                let value = String::from_utf8_lossy(value.get(1..).unwrap_or_default()).into_owned();
                if matches!(*scope, b"global" | b"system") {
                    users.push(((*key).to_owned(), value));
                } else if value.starts_with(['~', '%', ':']) || !outside::is_inside(&top.join(value), top) {
                    let own = users.iter().rfind(|it| it.0 == *key).cloned();
                    git.restored.push(own.unwrap_or(((*key).to_owned(), "/dev/null".to_owned())));
                }
            }
        }
        git.filters.dedup();
        Ok(git)
    }

    /// The checked-out submodule at `path`.
    pub fn submodule(&self, path: &str) -> Option<Self> {
        let dir = self.dir.join(path);
        let is_checked_out = dunce::canonicalize(&dir).is_ok_and(|real| real == dir) && dir.join(".git").exists();
        is_checked_out.then(|| Self::discover(&dir).ok())?
    }

    /// Where the folder lies in the repository, with `/` between names.
    pub fn prefix(&self) -> String {
        let names = self.dir.strip_prefix(&self.top).into_iter().flatten();
        names.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        // A hook that starts coderec passes on GIT_DIR and GIT_INDEX_FILE, which name another repository.
        let is_users = |name: &str| {
            ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"].contains(&name)
        };
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| name.starts_with("GIT_") && !is_users(name)) {
                command.env_remove(name);
            }
        }
        let filters = self.filters.iter().flat_map(|driver| {
            [("clean", ""), ("smudge", ""), ("process", ""), ("required", "false")]
                .map(|(key, value)| (format!("filter.{driver}.{key}"), value))
        });
        let restored = self.restored.iter().map(|(key, value)| (key.clone(), value.as_str()));
        let settings: Vec<_> =
            DISARMED.iter().map(|&(key, value)| (key.to_owned(), value)).chain(filters).chain(restored).collect();
        for (index, (key, value)) in settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command
            .env("GIT_CONFIG_COUNT", settings.len().to_string())
            .envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")])
            .envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_LITERAL_PATHSPECS", "1"), ("LC_ALL", "C")])
            // Into a pipe, git would write each commit with a call of its own.
            .env("GIT_FLUSH", "0")
            // Naming both keeps `core.worktree` from pointing git at another folder.
            .env("GIT_DIR", self.top.join(".git"))
            .env("GIT_WORK_TREE", &self.top)
            .current_dir(&self.dir)
            .stdin(Stdio::null())
            .arg("--no-pager")
            .args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>, Error> {
        let failure = |message| Error::Git { command: args[0].to_owned(), message };
        let output = self.command(args).output().map_err(|error| failure(error.to_string()))?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(first_line(&output.stderr))) }
    }

    fn text(&self, args: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.run(args).ok()?).trim().to_owned())
    }

    /// The full hash of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Option<String> {
        self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    /// The files under the root that differ between `HEAD` and where it left `base`.
    pub fn changed_since(&self, base: &str) -> Result<Vec<String>, Error> {
        let fork = self.text(&["merge-base", base, "HEAD"]).unwrap_or(base.to_owned());
        let options = ["-r", "-z", "--name-only", "--relative", "--no-renames", "-O/dev/null"];
        let output = self.run(&[&["diff-tree"], &options[..], &[&fork, "HEAD"]].concat())?;
        Ok(fields(&output).map(|it| String::from_utf8_lossy(it).into_owned()).collect())
    }

    pub fn tracked(&self) -> Result<Vec<Tracked>, Error> {
        let output = self.run(&["ls-files", "-z", "--stage", "-t"])?;
        let entries = fields(&output).filter_map(entry).map(|(words, path)| Tracked {
            path: path.to_vec(),
            is_submodule: words.get(1) == Some(&GITLINK),
            is_sparse: words.first() == Some(&"S"),
        });
        Ok(entries.collect())
    }

    /// Files that are neither tracked nor ignored. A nested repository is one entry that ends in `/`.
    pub fn untracked(&self) -> Result<Vec<Vec<u8>>, Error> {
        Ok(fields(&self.run(&["ls-files", "-z", "--others", "--exclude-standard"])?).map(<[u8]>::to_vec).collect())
    }

    /// The outermost ignored folders.
    pub fn ignored_folders(&self) -> Result<Vec<String>, Error> {
        let output = self.run(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        Ok(fields(&output).filter_map(|path| Some(str::from_utf8(path).ok()?.strip_suffix('/')?.to_owned())).collect())
    }

    fn is_shallow(&self) -> Option<bool> {
        Some(self.text(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// What can be said of the history behind `commit`, or nothing if objects are missing.
    pub fn history(&self, commit: &str) -> Option<History> {
        let commits = self.text(&["rev-list", "--parents", commit, "--"])?;
        let last = self.text(&["log", "-1", "--format=%cs%n%B", commit, "--"])?;
        let last = redact::clean(&last);
        let mut last = last.lines();
        let shallow = self.is_shallow()?;
        Some(History {
            commits: commits.lines().count(),
            shallow,
            root_commit: commits.lines().rfind(|line| !shallow && !line.contains(' ')).map(str::to_owned),
            last_date: last.next()?.to_owned(),
            last_subject: last.next().unwrap_or_default().to_owned(),
        })
    }
}

fn first_line(stderr: &[u8]) -> String {
    redact::clean(String::from_utf8_lossy(stderr).lines().next().unwrap_or("no message")).into_owned()
}
