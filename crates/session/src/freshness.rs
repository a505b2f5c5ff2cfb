//! Keeps what a [`Workspace`] derives, in memory and in the cache, for as long as no file changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use coderec_facts::snapshot::SPEC_CONFIG;
use coderec_semantic::Graph;
use coderec_source::hash::Digest;
use coderec_source::history::Log;
use coderec_source::{IgnoreRules, Source, Stamp};

use crate::session::{Reading, require_source};
use crate::{Error, Session, Workspace, map, places};

/// Which files can change something derived. Findings are checked against the whole repository.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RestsOn {
    Root,
    Repository,
}

/// Something derived, and the state of the tree that it was derived from.
pub(crate) type Kept<T> = Option<(Stamp, Arc<T>)>;

/// Puts `new` in the place of `kept`. There is always one of the two.
pub(crate) fn renew<T>(kept: &mut Kept<T>, new: Kept<T>) -> Arc<T> {
    let current = new.or(kept.take()).expect("what does not hold is derived");
    let (_, value) = kept.insert(current);
    value.clone()
}

/// Something derived that has a file in the cache.
pub(crate) trait Cached: Sized {
    const EXTENSION: &str;

    /// What `file` holds, if it is whole and its stamp holds for `source`.
    fn load(file: &Path, source: &Source) -> Option<(Stamp, Self)>;

    /// A failure costs only time, so it has no cause.
    fn store(&self, stamp: &Stamp, file: &Path) -> Option<()>;
}

impl Session {
    /// The stamp of a tree that was listed from `began` on, of the config that `graph` was built
    /// with, and of `other_files`.
    pub(crate) fn stamp(
        &self,
        source: &Source,
        graph: &Graph,
        other_files: &[PathBuf],
        began: SystemTime,
    ) -> Stamp {
        let mut watched = Vec::new();
        if let Some(config) = &self.config {
            watched.push(places::resolved(config));
            for pack in &graph.config_files {
                watched.push(places::resolved(&config.with_file_name(pack)));
            }
        }
        watched.extend_from_slice(other_files);
        let listing = graph.project.listing();
        let ignore_rules = graph.project.ignore_rules();
        Stamp::of(source, listing, &ignore_rules, &watched, began)
    }
}

impl Workspace<'_> {
    pub(crate) fn is_current<T>(&self, kept: &Kept<T>) -> bool {
        kept.as_ref()
            .is_some_and(|(stamp, _)| stamp.holds(&self.source))
    }

    /// Derives something from the tree as it is.
    pub(crate) fn derive<T>(
        &self,
        reading: Reading,
        rests_on: RestsOn,
        from: impl FnOnce(Graph, Log) -> Result<T, Error>,
    ) -> Result<(Stamp, T), Error> {
        let began = SystemTime::now();
        let commit = self.source.commit("HEAD").ok();
        self.session.listener.phase("Listing files", 0);
        let tree = self.source.working_tree()?;
        require_source(&self.source, &*tree)?;
        let (graph, log) =
            self.session
                .graph_and_commits(&self.source, tree, None, commit.as_deref(), reading)?;

        let mut other_files = vec![self.source.root().join(map::FOLDER).join(SPEC_CONFIG)];
        if rests_on == RestsOn::Repository
            && graph.project.listing().is_partial()
            && let Some(whole) = self.source.whole()
        {
            let tree = whole.working_tree()?;
            let stamp = Stamp::of(&whole, tree.listing(), &IgnoreRules::default(), &[], began);
            other_files.extend(stamp.watched(&whole));
        }
        let stamp = self
            .session
            .stamp(&self.source, &graph, &other_files, began);
        Ok((stamp.at(commit), from(graph, log)?))
    }

    /// What must replace `kept`, which is nothing while that still holds. Otherwise it is what the
    /// cache has if that holds, or else what `from` derives.
    pub(crate) fn fresh<T: Cached>(
        &self,
        kept: &Kept<T>,
        reading: Reading,
        rests_on: RestsOn,
        from: impl FnOnce(Graph, Log) -> Result<T, Error>,
    ) -> Result<Kept<T>, Error> {
        if self.is_current(kept) {
            return Ok(None);
        }
        let file = self.cache_file(T::EXTENSION);
        if let Some(file) = &file
            && let Some((stamp, value)) = T::load(file, &self.source)
        {
            return Ok(Some((stamp, Arc::new(value))));
        }
        let (stamp, value) = self.derive(reading, rests_on, from)?;
        if let Some(file) = &file {
            value.store(&stamp, file);
        }
        Ok(Some((stamp, Arc::new(value))))
    }

    fn cache_file(&self, extension: &str) -> Option<PathBuf> {
        let config = self.session.config.as_deref().map(places::resolved);
        let key = Digest::of(format!("{:?}", (self.source.root(), &self.options, config)));
        let dir = self.session.cache_dir(&self.source)?;
        Some(dir.join(format!("{key}.{extension}")))
    }
}
