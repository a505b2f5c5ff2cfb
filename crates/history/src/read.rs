//! Reads the window of commits, from the cache where it has them.
//!
//! Git lists the window anew for each head, and only what each commit changes is kept across heads. So the result does
//! not depend on what was read before, whatever was rebased since.

use std::path::Path;

use coderec_source::hash::Digest;
use coderec_source::{Commit, Error, Source, stored};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How many commits the rules that look for findings read.
pub const WINDOW: usize = 2000;

/// How many commits are read for reasons, by default.
pub const DEPTH: usize = 10_000;

/// How many commits one git process reads.
const BATCH: usize = 500;

/// The head, and its commits. With each, whether only exact renames were looked for.
type Cached = (String, Vec<(Commit, bool)>);

/// The last `most` commits behind `head`. Beyond the first `close`, only a file that stays the same counts as renamed.
pub(crate) fn window(
    source: &Source,
    head: &str,
    most: usize,
    close: usize,
    cache: Option<&Path>,
) -> Result<Vec<Commit>, Error> {
    let name = format!("{}-{most}-{close}.log", Digest::of(source.root().as_os_str().as_encoded_bytes()));
    let file = cache.map(|dir| dir.join(name));
    let (earlier, cached): Cached = file.as_deref().and_then(stored::load).unwrap_or_default();
    if earlier == head {
        return Ok(cached.into_iter().map(|it| it.0).collect());
    }
    let ids = source.commit_ids(head, most)?;
    let mut known: FxHashMap<(String, bool), Commit> =
        cached.into_iter().map(|(it, is_rough)| ((it.id.clone(), is_rough), it)).collect();
    let keys: Vec<(String, bool)> = ids.into_iter().enumerate().map(|(at, id)| (id, at >= close)).collect();
    let missing: Vec<&(String, bool)> = keys.iter().filter(|key| !known.contains_key(key)).collect();
    let batches: Vec<_> = missing.chunk_by(|a, b| a.1 == b.1).flat_map(|it| it.chunks(BATCH)).collect();
    let read = |batch: &&[&(String, bool)]| {
        let (ids, is_rough): (Vec<&str>, _) = (batch.iter().map(|it| it.0.as_str()).collect(), batch[0].1);
        let commits = if is_rough { source.commits_roughly(&ids) } else { source.commits(&ids) };
        Ok(commits?.into_iter().map(|it| ((it.id.clone(), is_rough), it)).collect::<Vec<_>>())
    };
    known.extend(batches.par_iter().map(read).collect::<Result<Vec<_>, Error>>()?.into_iter().flatten());
    let commits: Vec<(Commit, bool)> = keys.iter().filter_map(|key| Some((known.remove(key)?, key.1))).collect();
    if let Some(file) = file {
        // The end of a shallow clone changes when the clone is deepened, and so does the list.
        let is_shallow = source.is_shallow();
        let kept: Vec<_> = commits.iter().filter(|it| !(is_shallow && it.0.is_root)).collect();
        stored::store(&file, &(if is_shallow { "" } else { head }, kept));
    }
    Ok(commits.into_iter().map(|it| it.0).collect())
}
