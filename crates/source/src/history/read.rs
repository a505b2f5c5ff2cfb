//! Reads the window of commits, from the cache where it has them.
//!
//! Git lists the window anew for each head, and only what each commit changes is kept across heads.
//! So the result does not depend on what was read before, whatever was rebased since.

use std::path::Path;

use crate::hash::Digest;
use crate::{Commit, Detail, Error, Source, stored};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How many commits the rules that look for findings read.
pub const WINDOW: usize = 2000;

/// How many commits are read for reasons, by default.
pub const DEPTH: usize = 10_000;

/// How many commits one git process reads.
const BATCH: usize = 500;

/// The head, and its commits.
type Cached = (String, Vec<(Commit, Detail)>);

/// The last `most` commits behind `head`: the first `close` of them whole, and the others with the
/// detail `far`.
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
        return Ok(cached.into_iter().map(|it| it.0).collect());
    }
    let commits = match cached
        .is_empty()
        .then(|| walked(source, head, most, (close, far)))
    {
        Some(Ok(commits)) => commits,
        _ => {
            let ids = source.commit_ids(head, most)?.into_iter().enumerate();
            completed(
                source,
                ids.map(|(at, id)| (id, if at < close { Detail::Whole } else { far }))
                    .collect(),
                cached,
            )?
        }
    };
    if let Some(file) = file {
        // The end of a shallow clone changes when the clone is deepened, and so does the list.
        let is_shallow = source.is_shallow();
        let kept: Vec<_> = commits
            .iter()
            .filter(|it| !(is_shallow && it.0.is_root))
            .collect();
        stored::store(&file, &(if is_shallow { "" } else { head }, kept));
    }
    Ok(commits.into_iter().map(|it| it.0).collect())
}

/// With nothing cached, a walk for each detail spares git the listing.
fn walked(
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
                    .map(|it| (it, detail)),
            );
        }
    }
    Ok(all)
}

/// The commits of `keys`, of which git reads those that are not `cached`.
fn completed(
    source: &Source,
    keys: Vec<(String, Detail)>,
    cached: Vec<(Commit, Detail)>,
) -> Result<Vec<(Commit, Detail)>, Error> {
    let mut known: FxHashMap<(String, Detail), Commit> = cached
        .into_iter()
        .map(|(it, detail)| ((it.id.clone(), detail), it))
        .collect();
    let missing: Vec<&(String, Detail)> =
        keys.iter().filter(|key| !known.contains_key(key)).collect();
    let batches: Vec<_> = missing
        .chunk_by(|a, b| a.1 == b.1)
        .flat_map(|it| it.chunks(BATCH))
        .collect();
    let read = |batch: &&[&(String, Detail)]| {
        let (ids, detail): (Vec<&str>, _) =
            (batch.iter().map(|it| it.0.as_str()).collect(), batch[0].1);
        Ok(source
            .commits_with(&ids, detail)?
            .into_iter()
            .map(|it| ((it.id.clone(), detail), it))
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
