//! Runs other programs under a time limit, and leaves none of them running.
//!
//! On Unix each program leads a process group, which is ended whole: when its handle is dropped,
//! and when coderec is interrupted. A process that leaves its group is out of reach.

mod lookup;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

pub use lookup::find;

/// How much of the end of each output is kept.
const KEPT_BYTES: u64 = 4 << 20;
/// A program that writes more than this is ended.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
/// The status by which shells report an interrupt: 128 plus the number of `SIGINT`.
const EXIT_INTERRUPTED: i32 = 130;

/// The process groups to end, and the folders to delete, if coderec is interrupted.
struct Cleanup {
    groups: Vec<u32>,
    folders: Vec<PathBuf>,
}

/// Locks the list. The first call installs the handler of interrupts.
fn cleanup() -> MutexGuard<'static, Cleanup> {
    static CLEANUP: Mutex<Cleanup> = Mutex::new(Cleanup {
        groups: Vec::new(),
        folders: Vec::new(),
    });
    static HANDLER: Once = Once::new();
    // A host program that has a handler of its own keeps it.
    HANDLER.call_once(|| {
        let _ = ctrlc::try_set_handler(|| {
            let pending = CLEANUP.lock().unwrap_or_else(PoisonError::into_inner);
            pending.groups.iter().copied().for_each(end_group);
            for folder in pending.folders.iter() {
                let _ = std::fs::remove_dir_all(folder);
            }
            std::process::exit(EXIT_INTERRUPTED);
        });
    });
    CLEANUP.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn end_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(pid) = Pid::from_raw(leader as i32) {
        let _ = kill_process_group(pid, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn end_group(leader: u32) {
    let _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &leader.to_string()])
        .output();
}

/// An empty private folder, which is deleted when it is dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let dir = tempfile::Builder::new().prefix("coderec-").tempdir()?;
        cleanup().folders.push(dir.path().to_owned());
        Ok(Self(dir))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        cleanup().folders.retain(|folder| folder != self.path());
    }
}

/// A program that runs until it is dropped.
pub struct Running(Child);

impl Running {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        // The lock is held across the spawn, so that an interrupt cannot miss the new process.
        let mut pending = cleanup();
        let child = command.spawn()?;
        pending.groups.push(child.id());
        Ok(Self(child))
    }

    /// How it ended, if it has.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        end_group(self.0.id());
        let _ = self.0.wait();
        cleanup().groups.retain(|group| *group != self.0.id());
    }
}

pub struct Outcome {
    /// `None` if it was ended for taking too long, or for writing too much.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

/// The last [`KEPT_BYTES`] of an output, where a program puts its result or its error.
fn read_tail(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(KEPT_BYTES)))?;
    file.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Runs `command` with `input` on its standard input, for at most `limit`.
pub fn run(command: &mut Command, input: &str, limit: Duration) -> io::Result<Outcome> {
    // Files, unlike pipes, cannot fill up, and cannot be held open by a child that lingers.
    let mut stdin = tempfile::tempfile()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let began = Instant::now();
    let mut running = Running::start(
        command
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?),
    )?;
    let status = loop {
        let status = running.status()?;
        if status.is_some()
            || began.elapsed() > limit
            || stdout.metadata()?.len() + stderr.metadata()?.len() > MAX_OUTPUT_BYTES
        {
            break status;
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    drop(running);
    Ok(Outcome {
        status,
        stdout: read_tail(stdout)?,
        stderr: read_tail(stderr)?,
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Outcome {
        run(Command::new("sh").args(["-c", script]), "in", limit).unwrap()
    }

    /// A process that was killed may wait a moment to be reaped, or for good where nothing reaps
    /// orphans.
    fn is_gone(pid: &str) -> bool {
        let state = || {
            Command::new("ps")
                .args(["-o", "stat=", "-p", pid.trim()])
                .output()
                .unwrap()
                .stdout
        };
        (0..200).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            state().first().is_none_or(|code| *code == b'Z')
        })
    }

    #[test]
    fn a_program_gets_its_input_and_gives_its_status() {
        let outcome = shell("cat; echo no >&2; exit 3", Duration::from_secs(60));
        assert_eq!(
            (
                outcome.status.unwrap().code(),
                &*outcome.stdout,
                &*outcome.stderr
            ),
            (Some(3), "in", "no\n")
        );
    }

    #[test]
    fn what_a_program_started_is_ended_with_it() {
        let finished = shell("sleep 600 & echo $!", Duration::from_secs(60));
        let stalled = shell("sleep 600 & echo $!; wait", Duration::from_secs(1));
        assert!(finished.status.is_some() && stalled.status.is_none());
        assert!(is_gone(&finished.stdout) && is_gone(&stalled.stdout));
    }
}
