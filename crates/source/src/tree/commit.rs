//! The files of one commit, read from git's object store.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::exclude::IGNORE_FILE;
use super::{Listing, MAX_FILE_BYTES, Omission, Tree, too_large};
use crate::git::{self, Git};
use crate::{Error, path, text};

const LINK: &str = "120000";

pub(crate) struct CommitTree {
    listing: Listing,
    /// For each file, the store that holds it and its object id.
    objects: FxHashMap<String, (usize, String)>,
    /// One for the repository, and one for each submodule.
    stores: Vec<Mutex<Store>>,
}

impl CommitTree {
    pub fn open(git: &Git, commit: &str, accept_ignore: bool) -> Result<Self, Error> {
        let mut tree = Self { listing: Listing::default(), objects: FxHashMap::default(), stores: Vec::new() };
        tree.add(git, commit, "")?;
        let patterns = tree.object(IGNORE_FILE).ok().and_then(text::decode);
        tree.listing.exclude(patterns.as_deref(), accept_ignore)?;
        Ok(tree)
    }

    fn add(&mut self, git: &Git, commit: &str, under: &str) -> Result<(), Error> {
        let store = self.stores.len();
        let failure = |error: io::Error| Error::Git { command: "cat-file".to_owned(), message: error.to_string() };
        self.stores.push(Mutex::new(Store::start(git).map_err(failure)?));
        for (words, name) in git::fields(&git.run(&["ls-tree", "-r", "-z", commit])?).filter_map(git::entry) {
            let (Some(file), &[mode, _, object]) = (self.listing.checked_name(under, name), &words[..]) else {
                continue;
            };
            if mode == git::GITLINK {
                let submodule = git.submodule(&String::from_utf8_lossy(name));
                match submodule.filter(|submodule| submodule.commit(object).is_some()) {
                    Some(submodule) => self.add(&submodule, object, &file)?,
                    None => self.listing.omit(file, Omission::AbsentSubmodule),
                }
                continue;
            }
            self.objects.insert(file.clone(), (store, object.to_owned()));
            if mode == LINK { self.add_link(file) } else { self.listing.files.push(file) }
        }
        Ok(())
    }

    fn add_link(&mut self, link: String) {
        let text = self.object(&link).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let target = text.and_then(|text| path::join(path::parent(&link), &text));
        self.listing.omit(link.as_str(), if target.is_some() { Omission::Symlink } else { Omission::SymlinkOutside });
        self.listing.links.extend(target.map(|target| (link, target)));
    }

    fn object(&self, file: &str) -> io::Result<Vec<u8>> {
        let (store, id) = self.objects.get(file).ok_or(io::ErrorKind::NotFound)?;
        self.stores[*store].lock().unwrap_or_else(PoisonError::into_inner).read(id)
    }
}

impl Tree for CommitTree {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if self.listing.has_file(path) { self.object(path) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}

/// A running `git cat-file --batch`.
struct Store {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Store {
    fn start(git: &Git) -> io::Result<Self> {
        let mut command = git.command(&["cat-file", "--batch"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, replies })
    }

    fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other("its object is missing from the repository"))?;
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

impl Drop for Store {
    fn drop(&mut self) {
        // Waiting closes the input first, which ends the process.
        let _ = self.process.wait();
    }
}
