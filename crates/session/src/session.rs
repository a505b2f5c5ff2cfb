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

/// Receives the progress of a run and its warnings.
pub trait Listener: Progress + Send {
    fn warn(&self, message: &str);
}

/// Ignores everything.
impl Listener for () {
    fn warn(&self, _: &str) {}
}

#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    /// The number of worker threads. Defaults to one for each core.
    pub threads: Option<usize>,
    pub no_cache: bool,
    /// The config file. Defaults to `coderec.toml` at the source root, if there is one.
    pub config: Option<PathBuf>,
}

/// How much history to read. Each variant holds the greatest number of commits.
#[derive(Clone, Copy)]
pub(crate) enum Reading {
    /// The recent commits, with their messages and changes.
    Last(usize),
    /// A longer history, to find the reasons for code that was written long ago.
    Deep(usize),
    /// Only when each file was changed.
    Bare(usize),
}

impl Reading {
    /// The history that is searched for the reasons behind code.
    pub const REASONS: Self = Self::Deep(DEPTH);
}

/// The entry point of the library. Each command is a method of a session.
#[derive(Clone)]
pub struct Session {
    pool: Arc<ThreadPool>,
    pub(crate) models: Arc<Models>,
    no_cache: bool,
    /// How many files may be blamed, or `None` for the default.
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

    /// Sets how many files may have their lines traced through history.
    pub fn blaming(self, files: Option<usize>) -> Self {
        Self {
            blame: files,
            ..self
        }
    }

    /// Sets whether to take over an output folder that was written for another repository.
    pub fn adopting(self, adopts: bool) -> Self {
        Self { adopts, ..self }
    }

    /// Sets the models to consult about the repository at `root`.
    pub fn with_models(self, root: &Path, options: crate::ModelOptions) -> Result<Self, Error> {
        let cache = places::cache_folder().map(|dir| dir.join("answers"));
        let cache = cache.filter(|dir| {
            !self.no_cache && !places::resolved(dir).starts_with(places::resolved(root))
        });
        Ok(Self {
            models: Models::new(options, cache)?.into(),
            ..self
        })
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    /// Runs `ask` if any model is configured. Fails if tasks have been queued for someone to
    /// answer, so that nothing is written without their answers.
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

    /// Creates a tracer that blames at most `budget` files, or the default number.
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

    /// Opens the cache. Returns `None` if caching is off, and the folder with a reason if it cannot
    /// be used.
    fn open_cache(&self, source: &Source) -> Option<Result<Cache, (PathBuf, String)>> {
        if self.no_cache {
            return None;
        }
        let dir = places::cache_folder()?;
        if places::resolved(&dir.join("lowered")).starts_with(source.root()) {
            return Some(Err((dir, "it is inside the source root".to_owned())));
        }
        Some(Cache::open(&dir, BUILD).map_err(|error| (dir, error.to_string())))
    }

    /// Opens the cache, and warns if it cannot be used.
    pub(crate) fn cache(&self, source: &Source) -> Option<Cache> {
        let warn = |(dir, cause): &(PathBuf, String)| {
            self.listener.warn(&format!(
                "not using the cache in {}: {cause}; set CODEREC_CACHE_DIR to another folder",
                dir.display()
            ))
        };
        self.open_cache(source)?.inspect_err(warn).ok()
    }

    /// Returns the cache's folder if it can be used, and does not warn otherwise.
    pub(crate) fn cache_dir(&self, source: &Source) -> Option<PathBuf> {
        Some(self.open_cache(source)?.ok()?.dir().to_owned())
    }

    /// Builds the graph of `tree` and reads the recent history behind `commit`.
    pub(crate) fn graph_and_log(
        &self,
        source: &Source,
        tree: Arc<dyn Tree>,
        recorded: Option<&str>,
        commit: Option<&str>,
    ) -> Result<(Graph, Log), Error> {
        self.graph_and_commits(source, tree, recorded, commit, Reading::Last(WINDOW))
    }

    /// Builds the graph of `tree` and, in parallel, reads as much history as `reading` says.
    pub(crate) fn graph_and_commits(
        &self,
        source: &Source,
        tree: Arc<dyn Tree>,
        recorded: Option<&str>,
        commit: Option<&str>,
        reading: Reading,
    ) -> Result<(Graph, Log), Error> {
        let cache = self.cache(source);
        let dir = cache.as_ref().map(|cache| cache.dir().to_owned());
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
        let graph = graph?;
        let log = log.unwrap_or_else(|error| {
            self.listener
                .warn(&format!("going on without the history: {error}"));
            Log::lacking("git cannot read it")
        });
        Ok((graph, log))
    }

    pub(crate) fn graph(&self, source: &Source, tree: Arc<dyn Tree>) -> Result<Graph, Error> {
        self.cached_graph(tree, None, self.cache(source))
    }

    /// Loads the config and builds the graph. `recorded` is the config file of an earlier run,
    /// which is used if the session has none of its own.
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
        // A config inside the tree is tracked by its files, and one outside by its digest.
        let mut inside = Vec::new();
        if config.policy.is_inside {
            inside.extend(config.files.iter().cloned());
            inside.push(CONFIG_FILE.to_owned());
        }
        let mut graph = Graph::configured(tree, config, cache, &*self.listener);
        for file in inside.iter().filter_map(|file| graph.project.id(file)) {
            graph.project.record_dependency(file);
        }
        graph.project.config_digest = digest;
        Ok(graph)
    }
}

/// Refuses a tree that has no source files, which usually means that the wrong folder was given.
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
