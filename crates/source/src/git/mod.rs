//! Runs git in such a way that it writes nothing, and starts no program that a repository names.

mod config;
mod lines;
mod log;
pub mod output;
mod renames;
mod status;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use self::config::GitConfig;
pub use self::lines::{DiffLine, Hunk, Patch};
pub use self::log::{Change, ChangeKind, Commit, Detail};
pub(crate) use self::status::Changes;
use crate::{Error, History, redact};

/// The oldest git that has every option we use. The most recent of those is `rev-parse
/// --end-of-options`.
const MIN_VERSION: (u32, u32) = (2, 30);

/// The mode of a submodule in an index or a tree.
pub(crate) const GITLINK: &str = "160000";

/// One repository, seen from a folder of its working tree. Paths are relative to that folder.
#[derive(Clone, Debug)]
pub(crate) struct Git {
    top: PathBuf,
    dir: PathBuf,
    config: GitConfig,
    index: PathBuf,
}

/// A path in the index.
pub(crate) struct Tracked {
    pub path: Vec<u8>,
    pub mode: String,
    pub object: String,
    /// Whether git assumes that the file matches the index, whatever is on disk. That holds outside
    /// a sparse checkout, and for a file marked `skip-worktree` or `assume-unchanged`.
    pub is_assumed: bool,
}

/// Splits output that was requested with `-z` into its fields.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
}

/// Splits an entry of an index or a tree, which has the form `<words>\t<path>`.
pub(crate) fn entry(field: &[u8]) -> Option<(Vec<&str>, &[u8])> {
    let tab = memchr::memchr(b'\t', field)?;
    Some((
        str::from_utf8(&field[..tab])
            .ok()?
            .split_whitespace()
            .collect(),
        &field[tab + 1..],
    ))
}

/// Returns the index file of the repository at `top`.
///
/// For `git commit FILE` and `git commit -a`, git gives its hooks a temporary index with what will
/// be committed. That file is beside the usual one, which distinguishes it from the index of
/// another repository.
fn index(top: &Path) -> PathBuf {
    let own = git_dir(top);
    if let Some(given) = std::env::var_os("GIT_INDEX_FILE")
        && let Ok(given) = dunce::canonicalize(given)
        && given.parent() == dunce::canonicalize(&own).ok().as_deref()
    {
        return given;
    }
    own.join("index")
}

impl Git {
    /// Finds the repository that holds `dir`. The error says why there is none to use.
    pub fn discover(dir: &Path) -> Result<Self, String> {
        let top = dir
            .ancestors()
            .find(|top| top.join(".git").exists())
            .ok_or("the folder is in no git repository")?;
        let mut git = Self {
            top: top.to_owned(),
            dir: dir.to_owned(),
            config: GitConfig::default(),
            index: index(top),
        };
        let listed = git
            .command(&["config", "--list", "--show-scope", "-z"])
            .output();
        let listed = listed.map_err(|error| format!("the git program cannot be run ({error})"))?;
        if !listed.status.success() {
            git.require_version()?;
            return Err(format!(
                "git cannot read the repository ({})",
                first_line(&listed.stderr)
            ));
        }
        git.config = GitConfig::parse(&listed.stdout, top)?;
        Ok(git)
    }

    /// Fails if git is too old. This costs a process, so call it only after something else has
    /// failed.
    pub fn require_version(&self) -> Result<(), String> {
        let printed = self.text(&["version"]).unwrap_or_default();
        let mut numbers = printed
            .split([' ', '.'])
            .filter_map(|word| word.parse::<u32>().ok());
        match numbers.next().zip(numbers.next()) {
            Some((major, minor)) if (major, minor) < MIN_VERSION => Err(format!(
                "git is version {major}.{minor}, and coderec needs {}.{}",
                MIN_VERSION.0, MIN_VERSION.1
            )),
            _ => Ok(()),
        }
    }

    /// The same repository, seen from the top of its working tree.
    pub fn at_top(&self) -> Self {
        Self {
            dir: self.top.clone(),
            ..self.clone()
        }
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The address of the remote `origin`, with any credentials that it holds.
    pub fn origin(&self) -> Option<&str> {
        self.config.origin.as_deref()
    }

    pub fn is_sparse(&self) -> bool {
        self.config.is_sparse
    }

    /// Lists the files outside the folder that affect what git lists in it, whether or not they
    /// exist.
    pub fn steering_files(&self) -> Vec<PathBuf> {
        let own = git_dir(&self.top);
        let shared = common_dir(&self.top);
        let mut files = self.config.users_files(&self.top);
        files.extend([self.index.clone(), own.join("config.worktree")]);
        files.extend(["config", "info/exclude", "shallow"].map(|name| shared.join(name)));
        let above = self
            .dir
            .ancestors()
            .skip(1)
            .take_while(|dir| dir.starts_with(&self.top));
        files.extend(above.map(|dir| dir.join(".gitignore")));
        files
    }

    /// Opens the submodule at `path`, if it is checked out.
    pub fn submodule(&self, path: &str) -> Option<Self> {
        let dir = self.dir.join(path);
        let is_checked_out =
            dunce::canonicalize(&dir).is_ok_and(|real| real == dir) && dir.join(".git").exists();
        if is_checked_out {
            Self::discover(&dir).ok()
        } else {
            None
        }
    }

    /// The folder's path within the repository, with `/` between names.
    pub fn prefix(&self) -> String {
        let names = self.dir.strip_prefix(&self.top).into_iter().flatten();
        names
            .map(|name| name.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/")
    }

    /// Prepares a git command with the safe settings and environment.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        // A hook that starts coderec passes on GIT_DIR and GIT_INDEX_FILE, which may name another
        // repository.
        let is_users = |name: &str| {
            [
                "GIT_CONFIG_GLOBAL",
                "GIT_CONFIG_SYSTEM",
                "GIT_CONFIG_NOSYSTEM",
                "GIT_EXEC_PATH",
            ]
            .contains(&name)
        };
        for (name, _) in std::env::vars_os() {
            if name
                .to_str()
                .is_some_and(|name| name.starts_with("GIT_") && !is_users(name))
            {
                command.env_remove(name);
            }
        }
        for setting in self.config.overrides() {
            command.args(["-c", &setting]);
        }
        command
            .envs([
                ("GIT_OPTIONAL_LOCKS", "0"),
                ("GIT_NO_LAZY_FETCH", "1"),
                ("GIT_ALLOW_PROTOCOL", ""),
            ])
            .envs([
                ("GIT_TERMINAL_PROMPT", "0"),
                ("GIT_LITERAL_PATHSPECS", "1"),
                ("LC_ALL", "C"),
            ])
            // When writing to a pipe, git would otherwise flush after each commit.
            .env("GIT_FLUSH", "0")
            // Naming both keeps `core.worktree` from pointing git at another folder.
            .env("GIT_DIR", self.top.join(".git"))
            .env("GIT_WORK_TREE", &self.top)
            .env("GIT_INDEX_FILE", &self.index)
            .current_dir(&self.dir)
            .stdin(Stdio::null())
            .arg("--no-pager")
            .args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>, Error> {
        let failure = |message| Error::Git {
            command: args[0].to_owned(),
            message,
        };
        let output = self
            .command(args)
            .output()
            .map_err(|error| failure(error.to_string()))?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(failure(first_line(&output.stderr)))
        }
    }

    /// Runs a command and returns its trimmed output, or `None` if it fails.
    pub fn text(&self, args: &[&str]) -> Option<String> {
        Some(
            String::from_utf8_lossy(&self.run(args).ok()?)
                .trim()
                .to_owned(),
        )
    }

    /// The full hash of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Option<String> {
        self.text(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
    }

    pub fn tracked(&self) -> Result<Vec<Tracked>, Error> {
        self.tracked_at(&[])
    }

    /// Lists the entries of the index at or below `paths`.
    pub fn tracked_at(&self, paths: &[&str]) -> Result<Vec<Tracked>, Error> {
        let output = self.run(&[&["ls-files", "-z", "--stage", "-v", "--"], paths].concat())?;
        let mut entries = Vec::new();
        for (words, path) in fields(&output).filter_map(entry) {
            let [tag, mode, object, _stage] = words[..] else {
                continue;
            };
            entries.push(Tracked {
                path: path.to_vec(),
                mode: mode.to_owned(),
                object: object.to_owned(),
                // `S` marks skip-worktree, and a lowercase letter marks assume-unchanged.
                is_assumed: tag == "S" || tag.starts_with(char::is_lowercase),
            });
        }
        Ok(entries)
    }

    /// Lists the files that are neither tracked nor ignored. A nested repository is one entry that
    /// ends in `/`.
    pub fn untracked(&self) -> Result<Vec<Vec<u8>>, Error> {
        Ok(
            fields(&self.run(&["ls-files", "-z", "--others", "--exclude-standard"])?)
                .map(<[u8]>::to_vec)
                .collect(),
        )
    }

    /// The outermost ignored folders.
    pub fn ignored_folders(&self) -> Result<Vec<String>, Error> {
        let output = self.run(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])?;
        Ok(fields(&output)
            .filter_map(|path| Some(str::from_utf8(path).ok()?.strip_suffix('/')?.to_owned()))
            .collect())
    }

    pub fn is_shallow(&self) -> Option<bool> {
        Some(self.text(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// Summarises the history behind `commit`. Returns `None` if objects are missing.
    pub fn history(&self, commit: &str) -> Option<History> {
        let commits = self.text(&["rev-list", "--parents", commit, "--"])?;
        let last = self.text(&["log", "-1", "--format=%cs%n%B", commit, "--"])?;
        let last = redact::clean(&last);
        let mut last = last.lines();
        let shallow = self.is_shallow()?;
        Some(History {
            commits: commits.lines().count(),
            shallow,
            root_commit: commits
                .lines()
                .rfind(|line| !shallow && !line.contains(' '))
                .map(str::to_owned),
            last_date: last.next()?.to_owned(),
            last_subject: last.next().unwrap_or_default().to_owned(),
        })
    }
}

/// Reads a file in which git names another folder. Returns an empty string if `marker` is not a
/// regular file.
fn read_pointer(marker: &Path) -> String {
    if marker.is_file() {
        fs::read_to_string(marker).unwrap_or_default()
    } else {
        String::new()
    }
}

/// The folder that holds the index of the working tree at `top`. In a linked worktree or a
/// submodule, `.git` is a file that names it.
fn git_dir(top: &Path) -> PathBuf {
    let marker = top.join(".git");
    read_pointer(&marker)
        .trim()
        .strip_prefix("gitdir: ")
        .map_or(marker, |dir| top.join(dir))
}

/// The folder that all worktrees of the repository at `top` share.
pub(crate) fn common_dir(top: &Path) -> PathBuf {
    let own = git_dir(top);
    let pointer = read_pointer(&own.join("commondir"));
    let shared = own.join(pointer.trim());
    dunce::canonicalize(&shared).unwrap_or(shared)
}

fn first_line(stderr: &[u8]) -> String {
    redact::clean(
        String::from_utf8_lossy(stderr)
            .lines()
            .next()
            .unwrap_or("no message"),
    )
    .into_owned()
}
