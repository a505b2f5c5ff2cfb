//! Reads the window of commits, from the cache where it has them.
//!
//! Git always lists the window, and only what each commit changes is cached. So the result does not depend on
//! what was read before, whatever was rebased since.

use std::fs;
use std::io::Write;
use std::path::Path;

use coderec_source::hash::Digest;
use coderec_source::{Commit, Error, Source};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How many commits are read at most.
pub const WINDOW: usize = 2000;

/// How many commits one git process reads.
const BATCH: usize = 250;

pub(crate) fn window(source: &Source, commit: &str, most: usize, cache: Option<&Path>) -> Result<Vec<Commit>, Error> {
    let ids = source.commit_ids(commit, most)?;
    let name = format!("{}-{most}.log", Digest::of(source.root().as_os_str().as_encoded_bytes()));
    let file = cache.map(|dir| dir.join(name));
    let cached = file.as_deref().and_then(load).unwrap_or_default();
    let mut known: FxHashMap<String, Commit> = cached.into_iter().map(|it| (it.id.clone(), it)).collect();
    let missing: Vec<&str> = ids.iter().map(String::as_str).filter(|id| !known.contains_key(*id)).collect();
    let read: Vec<Vec<Commit>> = missing.par_chunks(BATCH).map(|ids| source.commits(ids)).collect::<Result<_, _>>()?;
    let is_grown = read.iter().flatten().any(|it| !it.is_root);
    known.extend(read.into_iter().flatten().map(|it| (it.id.clone(), it)));
    let commits: Vec<Commit> = ids.iter().filter_map(|id| known.remove(id)).collect();
    if let Some(file) = file.filter(|_| is_grown) {
        store(&file, &commits);
    }
    Ok(commits)
}

fn load(file: &Path) -> Option<Vec<Commit>> {
    let bytes = fs::read(file).ok()?;
    let (sum, body) = bytes.split_first_chunk()?;
    (u32::from_le_bytes(*sum) == crc32fast::hash(body)).then(|| postcard::from_bytes(body).ok())?
}

/// A failure costs only time. The end of a shallow clone is left out, since it changes when the clone is deepened.
fn store(file: &Path, commits: &[Commit]) -> Option<()> {
    let body = postcard::to_stdvec(&commits.iter().filter(|it| !it.is_root).collect::<Vec<_>>()).ok()?;
    let mut staged = tempfile::NamedTempFile::new_in(file.parent()?).ok()?;
    staged.write_all(&[&crc32fast::hash(&body).to_le_bytes()[..], &body].concat()).ok()?;
    staged.persist(file).ok().map(drop)
}
