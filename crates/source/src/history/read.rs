//! Reads a window of commits, using the cache where it can.
//!
//! Git lists the window afresh for each head, and only the contents of each commit are reused
//! across heads. The result therefore does not depend on what was read before, even after a rebase.

use std::path::Path;

use crate::hash::Digest;
use crate::{Commit, Detail, Error, Source, stored};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How many commits the rules that look for findings read.
pub const WINDOW: usize = 2000;

/// How many commits are searched for reasons, by default.
pub const DEPTH: usize = 10_000;

/// How many commits one git process reads.
const BATCH: usize = 500;

/// The head that was last read, and the commits behind it.
type Cached = (String, Vec<(Commit, Detail)>);

/// Reads the last `most` commits behind `head`. The first `close` of them are read whole, and the
/// others with the detail `far`.
pub(crate) fn window(
    source: &Source,
    head: &str,
    most: usize,
    (close, far): (usize, Detail),
    cache: Option<&Path>,
) -> Result<Vec<Commit>, Error> {
    let name = format!(
        "{}-{most}-{close}-{far:?}.log",
        Digest::of(source.root().as_os_str().as_encoded_bytes())
    );
    let file = cache.map(|dir| dir.join(name));
    let (earlier, cached): Cached = file.as_deref().and_then(stored::load).unwrap_or_default();
    if earlier == head {
        return Ok(cached.into_iter().map(|(commit, _)| commit).collect());
    }
    // If the single pass fails, as it does in a partial clone, fall back to reading by id.
    let commits = if cached.is_empty()
        && let Ok(commits) = read_uncached(source, head, most, (close, far))
    {
        commits
    } else {
        let ids = source.commit_ids(head, most)?.into_iter().enumerate();
        let keys = ids
            .map(|(at, id)| (id, if at < close { Detail::Whole } else { far }))
            .collect();
        read_missing(source, keys, cached)?
    };
    if let Some(file) = file {
        // Deepening a shallow clone changes its oldest commit and lengthens the list, so neither is
        // cached.
        let is_shallow = source.is_shallow();
        let kept: Vec<_> = commits
            .iter()
            .filter(|(commit, _)| !(is_shallow && commit.is_root))
            .collect();
        stored::store(&file, &(if is_shallow { "" } else { head }, kept));
    }
    Ok(commits.into_iter().map(|(commit, _)| commit).collect())
}

/// Reads the window with one `git log` for each level of detail, which saves listing the ids first.
fn read_uncached(
    source: &Source,
    head: &str,
    most: usize,
    (close, far): (usize, Detail),
) -> Result<Vec<(Commit, Detail)>, Error> {
    let mut all = Vec::new();
    for (places, detail) in [(0..close.min(most), Detail::Whole), (close..most, far)] {
        if !places.is_empty() && all.len() == places.start {
            all.extend(
                source
                    .commits_behind(head, places, detail)?
                    .into_iter()
                    .map(|commit| (commit, detail)),
            );
        }
    }
    Ok(all)
}

/// Returns the commits of `keys`, and asks git only for those that are not in `cached`.
fn read_missing(
    source: &Source,
    keys: Vec<(String, Detail)>,
    cached: Vec<(Commit, Detail)>,
) -> Result<Vec<(Commit, Detail)>, Error> {
    let mut known: FxHashMap<(String, Detail), Commit> = cached
        .into_iter()
        .map(|(commit, detail)| ((commit.id.clone(), detail), commit))
        .collect();
    let missing: Vec<&(String, Detail)> =
        keys.iter().filter(|key| !known.contains_key(key)).collect();
    let batches: Vec<_> = missing
        .chunk_by(|(_, left), (_, right)| left == right)
        .flat_map(|run| run.chunks(BATCH))
        .collect();
    let read = |batch: &&[&(String, Detail)]| {
        let ids: Vec<&str> = batch.iter().map(|(id, _)| id.as_str()).collect();
        let (_, detail) = *batch[0];
        Ok(source
            .commits_with(&ids, detail)?
            .into_iter()
            .map(|commit| ((commit.id.clone(), detail), commit))
            .collect::<Vec<_>>())
    };
    known.extend(
        batches
            .par_iter()
            .map(read)
            .collect::<Result<Vec<_>, Error>>()?
            .into_iter()
            .flatten(),
    );
    Ok(keys
        .iter()
        .filter_map(|key| Some((known.remove(key)?, key.1)))
        .collect())
}
