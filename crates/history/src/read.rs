//! Reads the window of commits, from the cache where it has them.
//!
//! Git always lists the window, and only what each commit changes is cached. So the result does not depend on
//! what was read before, whatever was rebased since.

use std::path::Path;

use coderec_source::hash::Digest;
use coderec_source::{Commit, Error, Source, stored};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How many commits an analysis reads.
pub const WINDOW: usize = 2000;

/// How many commits one git process reads.
const BATCH: usize = 250;

pub(crate) fn window(source: &Source, commit: &str, most: usize, cache: Option<&Path>) -> Result<Vec<Commit>, Error> {
    let ids = source.commit_ids(commit, most)?;
    let name = format!("{}-{most}.log", Digest::of(source.root().as_os_str().as_encoded_bytes()));
    let file = cache.map(|dir| dir.join(name));
    let cached: Vec<Commit> = file.as_deref().and_then(stored::load).unwrap_or_default();
    let mut known: FxHashMap<String, Commit> = cached.into_iter().map(|it| (it.id.clone(), it)).collect();
    let missing: Vec<&str> = ids.iter().map(String::as_str).filter(|id| !known.contains_key(*id)).collect();
    let read: Vec<Vec<Commit>> = missing.par_chunks(BATCH).map(|ids| source.commits(ids)).collect::<Result<_, _>>()?;
    let is_grown = read.iter().flatten().any(|it| !it.is_root);
    known.extend(read.into_iter().flatten().map(|it| (it.id.clone(), it)));
    let commits: Vec<Commit> = ids.iter().filter_map(|id| known.remove(id)).collect();
    if let Some(file) = file.filter(|_| is_grown) {
        // The end of a shallow clone is left out, since it changes when the clone is deepened.
        stored::store(&file, &commits.iter().filter(|it| !it.is_root).collect::<Vec<_>>());
    }
    Ok(commits)
}
