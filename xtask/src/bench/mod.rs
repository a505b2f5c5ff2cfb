//! Runs coderec and CodeGraph in turns on a copy of each repository, so that a ratio holds whatever
//! the machine.

mod tables;

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;

use crate::cost::Cost;
use crate::{Result, build, output};

/// Keeps CodeGraph off the network, and from leaving a daemon whose work would not be measured.
const PEER_SETTINGS: [(&str, &str); 6] = [
    ("DO_NOT_TRACK", "1"),
    ("CODEGRAPH_TELEMETRY", "0"),
    ("CODEGRAPH_NO_UPDATE_CHECK", "1"),
    ("CODEGRAPH_NO_DOWNLOAD", "1"),
    ("CODEGRAPH_NO_DAEMON", "1"),
    ("CODEGRAPH_NO_INSTALL_REFRESH", "1"),
];

#[derive(Args)]
pub struct Bench {
    /// Git repositories; they are copied, and not changed
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
    /// CodeGraph's program; docs/performance.md says how to get it. Without it, there are no ratios
    #[arg(long, value_name = "FILE")]
    codegraph: Option<PathBuf>,
    /// A build of coderec [default: build this one]
    #[arg(long, value_name = "FILE")]
    coderec: Option<PathBuf>,
    /// How often to take each measure; the median counts
    #[arg(long, value_name = "N", default_value = "3")]
    runs: std::num::NonZeroUsize,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum Work {
    ColdMap,
    OnOneThread,
    SameMap,
    EditedMap,
    ColdFull,
    PeerIndex,
    PeerSame,
    PeerEdited,
    Hashing,
    GitLog,
}

type Costs = BTreeMap<Work, Cost>;

/// A copy of a repository, and a home folder for each program.
struct Sandbox {
    scratch: tempfile::TempDir,
    root: PathBuf,
}

impl Sandbox {
    fn of(repository: &Path) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let root = scratch.path().join("source");
        output(
            Command::new("cp")
                .arg("-a")
                .arg(fs::canonicalize(repository)?)
                .arg(&root),
        )?;
        if !root.join(".git").is_dir() {
            return Err(format!(
                "{} has no .git folder of its own; give a clone",
                repository.display()
            )
            .into());
        }
        Ok(Self { scratch, root })
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        let home = self.scratch.path().join("home");
        command
            .args(args)
            .current_dir(&self.root)
            .env("HOME", &home)
            .env("CODEREC_CACHE_DIR", home);
        command
    }

    /// Deletes what any program has stored, so that the next run is cold.
    fn reset(&self) -> Result<()> {
        for name in ["home", "cid"] {
            let _ = fs::remove_dir_all(self.scratch.path().join(name));
        }
        fs::create_dir(self.scratch.path().join("home"))?;
        output(&mut self.command("git", &["checkout", "-q", "."]))?;
        output(&mut self.command("git", &["clean", "-qfdx"]))?;
        // A program may distrust a file that is as new as its own record of it.
        std::thread::sleep(std::time::Duration::from_millis(2500));
        Ok(())
    }

    /// Puts a line at the top of the source file of median size.
    fn edit(&self, files: &str) -> Result<()> {
        let candidate = |file: &str| {
            let comment = crate::comment(file)?;
            let path = self.root.join(file);
            Some((path.metadata().ok()?.len(), path, comment))
        };
        let mut all: Vec<_> = files
            .lines()
            .filter(|file| !file.contains("test"))
            .filter_map(candidate)
            .collect();
        all.sort();
        let (_, path, comment) = all
            .get(all.len() / 2)
            .ok_or("there is no source file to edit")?;
        let before = fs::read(path)?;
        let mut file = OpenOptions::new().write(true).open(path)?;
        Ok(file.write_all(&[format!("{comment} edited\n").as_bytes(), &before].concat())?)
    }
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let coderec = fs::canonicalize(self.coderec.clone().map_or_else(build, Ok)?)?;
        let peer = self.codegraph.as_ref().map(fs::canonicalize).transpose()?;
        let mut all = Vec::new();
        for repository in &self.repositories {
            let name = fs::canonicalize(repository)?
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            eprintln!("measuring {name}");
            let copy = Sandbox::of(repository)?;
            let runs = (0..self.runs.get()).map(|_| once(&copy, &coderec, peer.as_deref()));
            let runs = runs.collect::<Result<Vec<Costs>>>()?;
            let median = |work: &Work| {
                (
                    *work,
                    Cost::median(runs.iter().map(|run| &run[work]).collect()),
                )
            };
            all.push((name, runs[0].keys().map(median).collect()));
        }
        print!("{}", tables::of(&all));
        Ok(())
    }
}

/// Takes each measure once.
fn once(copy: &Sandbox, coderec: &Path, peer: Option<&Path>) -> Result<Costs> {
    let files = output(&mut copy.command("git", &["ls-files"]))?;
    let mut costs = Costs::new();
    let mut measure = |work, mut command: Command| -> Result<()> {
        costs.insert(work, Cost::of(&mut command)?);
        Ok(())
    };
    let ours = |args: &[&str]| copy.command(coderec, &[args, &["--quiet", "--timings"]].concat());

    copy.reset()?;
    measure(
        Work::Hashing,
        copy.command(
            "sh",
            &[
                "-c",
                "git ls-files -z | xargs -0 git hash-object --no-filters -- || true",
            ],
        ),
    )?;
    measure(
        Work::GitLog,
        copy.command("git", &["log", "--name-status", "--no-renames"]),
    )?;
    measure(Work::ColdFull, ours(&["full", ".", "--out", "../cid"]))?;
    copy.reset()?;
    measure(Work::OnOneThread, ours(&["map", "--threads", "1"]))?;
    copy.reset()?;
    measure(Work::ColdMap, ours(&["map"]))?;
    measure(Work::SameMap, ours(&["map"]))?;
    copy.edit(&files)?;
    measure(Work::EditedMap, ours(&["map"]))?;

    if let Some(peer) = peer {
        let theirs = |args: &[&str]| {
            let mut command = copy.command(peer, args);
            command.envs(PEER_SETTINGS);
            command
        };
        copy.reset()?;
        measure(Work::PeerIndex, theirs(&["init", "-y", "."]))?;
        measure(Work::PeerSame, theirs(&["sync", "."]))?;
        copy.edit(&files)?;
        measure(Work::PeerEdited, theirs(&["sync", "."]))?;
    }
    Ok(costs)
}
