//! The threads and the cache that every command shares.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use coderec_assist::models::Models;
use coderec_packs::CONFIG_FILE;
use coderec_semantic::{Cache, Graph, Progress};
use coderec_source::history::{BLAMED_FILES, DEPTH, Log, Tracer, WINDOW};
use coderec_source::{Language, Source, Tree};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{BUILD, Error, config, places};

/// Hears how a run is going, and what it wants to warn of.
pub trait Listener: Progress + Send {
    fn warn(&self, message: &str);
}

/// Hears nothing.
impl Listener for () {
    fn warn(&self, _: &str) {}
}

#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    /// With `None`, one for each core.
    pub threads: Option<usize>,
    pub no_cache: bool,
    /// With `None`, `coderec.toml` at the source root, if there is one.
    pub config: Option<PathBuf>,
}

/// How many commits to read, and for what.
#[derive(Clone, Copy)]
pub(crate) enum Reading {
    Last(usize),
    /// For reasons, which may lie far back.
    Deep(usize),
    /// For their times alone.
    Bare(usize),
}

impl Reading {
    pub const REASONS: Self = Self::Deep(DEPTH);
}

#[derive(Clone)]
pub struct Session {
    pool: Arc<ThreadPool>,
    pub(crate) models: Arc<Models>,
    no_cache: bool,
    /// How many files may be blamed, if that was said.
    pub(crate) blame: Option<usize>,
    /// Whether an output folder is taken over although it was written for another repository.
    pub(crate) adopts: bool,
    pub(crate) config: Option<PathBuf>,
    pub(crate) listener: Arc<dyn Listener>,
}

impl Session {
    pub fn new(options: SessionOptions, listener: Arc<dyn Listener>) -> Result<Self, Error> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(options.threads.unwrap_or(0))
            .stack_size(coderec_syntax::STACK_BYTES)
            .build()?;
        Ok(Self {
            pool: pool.into(),
            models: Arc::default(),
            no_cache: options.no_cache,
            blame: None,
            adopts: false,
            config: options.config,
            listener,
        })
    }

    /// The same, with another budget for the files whose lines are traced through history.
    pub fn blaming(self, files: Option<usize>) -> Self {
        Self {
            blame: files,
            ..self
        }
    }

    /// The same, taking over the output folder whoever it was written for.
    pub fn adopting(self, adopts: bool) -> Self {
        Self { adopts, ..self }
    }

    /// The same, with models for what is written of `root`.
    pub fn with_models(self, root: &Path, options: crate::ModelOptions) -> Result<Self, Error> {
        let cache = places::cache_folder().map(|it| it.join("answers"));
        let cache = cache.filter(|it| {
            !self.no_cache && !places::resolved(it).starts_with(places::resolved(root))
        });
        Ok(Self {
            models: Models::new(options, cache)?.into(),
            ..self
        })
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    /// Runs `ask` if there are models. It fails while tasks are only collected, so that nothing is
    /// written without their answers.
    pub(crate) fn consult(&self, ask: impl FnOnce(&Models)) -> Result<(), Error> {
        if !self.models.names().is_empty() {
            self.listener.phase("Asking the model", 0);
            ask(&self.models);
        }
        if self.models.is_waiting() {
            Err(Error::Waiting)
        } else {
            Ok(())
        }
    }

    /// `budget` is `None` for the default.
    pub(crate) fn tracer<'s>(
        &self,
        source: &'s Source,
        graph: &Graph,
        budget: Option<usize>,
    ) -> Tracer<'s> {
        Tracer {
            source,
            cache: graph.project.cache_dir().map(Path::to_owned),
            budget: budget.unwrap_or(BLAMED_FILES),
        }
    }

    /// Runs `work` on the session's threads, which have the stack that deep trees need.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// The cache or, with its folder, why it cannot be used.
    fn open_cache(&self, source: &Source) -> Option<Result<Cache, (PathBuf, String)>> {
        let dir = places::cache_folder().filter(|_| !self.no_cache)?;
        if places::resolved(&dir.join("lowered")).starts_with(source.root()) {
            return Some(Err((dir, "it is inside the source root".to_owned())));
        }
        Some(Cache::open(&dir, BUILD).map_err(|error| (dir, error.to_string())))
    }

    pub(crate) fn cache(&self, source: &Source) -> Option<Cache> {
        let warn = |(dir, cause): &(PathBuf, String)| {
            self.listener.warn(&format!(
                "not using the cache in {}: {cause}; set CODEREC_CACHE_DIR to another folder",
                dir.display()
            ))
        };
        self.open_cache(source)?.inspect_err(warn).ok()
    }

    /// Its folder, with no warning.
    pub(crate) fn cache_dir(&self, source: &Source) -> Option<PathBuf> {
        Some(self.open_cache(source)?.ok()?.dir().to_owned())
    }

    /// The graph of `tree`, and the history behind `commit`.
    pub(crate) fn graph_and_log(
        &self,
        source: &Source,
        tree: Arc<dyn Tree>,
        recorded: Option<&str>,
        commit: Option<&str>,
    ) -> Result<(Graph, Log), Error> {
        self.graph_and_commits(source, tree, recorded, commit, Reading::Last(WINDOW))
    }

    /// The same for another window.
    pub(crate) fn graph_and_commits(
        &self,
        source: &Source,
        tree: Arc<dyn Tree>,
        recorded: Option<&str>,
        commit: Option<&str>,
        reading: Reading,
    ) -> Result<(Graph, Log), Error> {
        let cache = self.cache(source);
        let dir = cache.as_ref().map(|it| it.dir().to_owned());
        let read = || match (commit, reading) {
            (None, _) => Ok(Log::lacking(
                source.snapshot_reason().unwrap_or("there is no commit"),
            )),
            (Some(commit), Reading::Last(most)) => Log::read(source, commit, most, dir.as_deref()),
            (Some(commit), Reading::Bare(most)) => {
                Log::read_bare(source, commit, most, dir.as_deref())
            }
            (Some(commit), Reading::Deep(most)) => {
                Log::read_deep(source, commit, most, dir.as_deref())
            }
        };
        // A file that has been moved keeps its history, and with it its decisions, before the move
        // is committed.
        let renames = || match (commit, reading) {
            (None, _) | (_, Reading::Bare(_)) => Vec::new(),
            (Some(commit), _) => tree.renamed_since(commit),
        };
        let (graph, log) = rayon::join(
            || self.cached_graph(tree.clone(), recorded, cache),
            || read().map(|log| log.with_renames(renames())),
        );
        let warn = |error: &coderec_source::Error| {
            self.listener
                .warn(&format!("going on without the history: {error}"))
        };
        Ok((
            graph?,
            log.inspect_err(warn)
                .unwrap_or_else(|_| Log::lacking("git cannot read it")),
        ))
    }

    pub(crate) fn graph(&self, source: &Source, tree: Arc<dyn Tree>) -> Result<Graph, Error> {
        self.cached_graph(tree, None, self.cache(source))
    }

    /// `recorded` is the config file of an earlier run, for a session that has none of its own.
    fn cached_graph(
        &self,
        tree: Arc<dyn Tree>,
        recorded: Option<&str>,
        cache: Option<Cache>,
    ) -> Result<Graph, Error> {
        let (mut config, digest) =
            config::load(self.config.as_deref().or(recorded.map(Path::new)), &*tree)?;
        coderec_explain::mechanisms::check(&config.packs)?;
        config.policy.is_inside = digest.is_none();
        let inside: Vec<String> = config
            .files
            .iter()
            .cloned()
            .chain([CONFIG_FILE.to_owned()])
            .filter(|_| digest.is_none())
            .collect();
        let mut graph = Graph::configured(tree, config, cache, &*self.listener);
        for file in inside.iter().filter_map(|file| graph.project.id(file)) {
            graph.project.record_dependency(file);
        }
        graph.project.config_digest = digest;
        Ok(graph)
    }
}

pub(crate) fn require_source(source: &Source, tree: &dyn Tree) -> Result<(), Error> {
    let has_source = tree
        .listing()
        .files()
        .iter()
        .any(|file| Language::is_source(file));
    if has_source {
        Ok(())
    } else {
        Err(Error::NoSource(source.root().to_owned()))
    }
}
