//! Reads files from git's object store.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{MAX_FILE_BYTES, too_large};
use crate::git::Git;

/// The mode of a symbolic link in an index or a tree.
pub(super) const LINK: &str = "120000";

/// Files whose contents are objects of a repository or of its submodules.
#[derive(Default)]
pub(super) struct Objects {
    /// For each file, the index of its store and its object id.
    ids: FxHashMap<String, (usize, String)>,
    /// Each repository, and its reader once a file has been asked for.
    stores: Vec<(Git, Mutex<Option<CatFile>>)>,
    /// The files that were asked for, and that the clone lacks.
    missing: Mutex<BTreeSet<String>>,
}

impl Objects {
    /// Adds a repository, and returns the index by which its files refer to it.
    pub fn add_store(&mut self, git: &Git) -> usize {
        self.stores.push((git.clone(), Mutex::default()));
        self.stores.len() - 1
    }

    pub fn insert(&mut self, file: String, store: usize, id: &str) {
        self.ids.insert(file, (store, id.to_owned()));
    }

    pub fn has(&self, file: &str) -> bool {
        self.ids.contains_key(file)
    }

    pub fn read(&self, file: &str) -> io::Result<Vec<u8>> {
        let (store, id) = self.ids.get(file).ok_or(io::ErrorKind::NotFound)?;
        let (git, reader) = &self.stores[*store];
        let mut reader = reader.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = match &mut *reader {
            Some(running) => running.read(id),
            None => CatFile::start(git).and_then(|started| reader.insert(started).read(id)),
        };
        if outcome
            .as_ref()
            .is_err_and(|error| error.kind() != io::ErrorKind::FileTooLarge)
        {
            // Some versions of git exit when a partial clone lacks an object, so the next file gets
            // a new process.
            *reader = None;
            self.missing
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(file.to_owned());
        }
        outcome
    }

    pub fn missing(&self) -> Vec<String> {
        self.missing
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .cloned()
            .collect()
    }
}

/// A running `git cat-file --batch`.
struct CatFile {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl CatFile {
    fn start(git: &Git) -> io::Result<Self> {
        let mut command = git.command(&["cat-file", "--batch"]);
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, replies })
    }

    fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.process
            .stdin
            .as_mut()
            .ok_or(io::ErrorKind::BrokenPipe)?
            .write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<u64>().ok());
        let size =
            size.ok_or_else(|| io::Error::other("its object is missing from the repository"))?;
        // The contents are followed by a newline, which is read and then dropped.
        let mut reply = (&mut self.replies).take(size + 1);
        if size > MAX_FILE_BYTES {
            io::copy(&mut reply, &mut io::sink())?;
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        reply.read_to_end(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        // Waiting closes the input first, which ends the process.
        let _ = self.process.wait();
    }
}
