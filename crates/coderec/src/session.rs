//! The threads and the cache that every command shares, and the commands that only print.

use std::path::Path;
use std::sync::Arc;

use coderec_graph::{Cache, Graph, Modules, Progress};
use coderec_source::{Language, Source, Tree};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{BUILD, Error, ImportGraph, ModuleGraph, SourceOptions, places};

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
}

pub struct Session {
    pool: ThreadPool,
    no_cache: bool,
    pub(crate) listener: Arc<dyn Listener>,
}

impl Session {
    pub fn new(options: SessionOptions, listener: Arc<dyn Listener>) -> Result<Self, Error> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(options.threads.unwrap_or(0))
            .stack_size(coderec_syntax::STACK_BYTES)
            .build()?;
        Ok(Self { pool, no_cache: options.no_cache, listener })
    }

    /// Runs `work` on the session's threads, which have the stack that deep trees need.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    fn cache(&self, source: &Source) -> Option<Cache> {
        let dir = places::cache_folder().filter(|_| !self.no_cache)?;
        let is_inside = places::resolved(&dir.join("lowered")).starts_with(source.root());
        let opened = if is_inside {
            Err("it is inside the source root".to_owned())
        } else {
            Cache::open(&dir, BUILD).map_err(|error| error.to_string())
        };
        let warn = |cause: &String| {
            self.listener.warn(&format!(
                "not using the cache in {}: {cause}; set CODEREC_CACHE_DIR to another folder",
                dir.display()
            ))
        };
        opened.inspect_err(warn).ok()
    }

    pub(crate) fn graph(&self, source: &Source, tree: Arc<dyn Tree>) -> Graph {
        Graph::build(tree, self.cache(source), &*self.listener)
    }

    /// The graph of the working tree as it is, clean or not, or of the commit that `revision` names.
    fn graph_at(&self, root: &Path, options: SourceOptions, revision: Option<&str>) -> Result<Graph, Error> {
        let source = Source::bind(root, options)?;
        let tree = revision.map_or_else(|| source.working_tree(), |revision| source.tree_at(revision))?;
        require_source(&source, &*tree)?;
        Ok(self.graph(&source, tree))
    }

    /// Which files import which.
    pub fn imports(&self, root: &Path, options: SourceOptions, revision: Option<&str>) -> Result<ImportGraph, Error> {
        self.run(|| Ok(ImportGraph::of(&self.graph_at(root, options, revision)?)))
    }

    /// The modules, and which depend on which.
    pub fn modules(&self, root: &Path, options: SourceOptions, revision: Option<&str>) -> Result<ModuleGraph, Error> {
        self.run(|| self.graph_at(root, options, revision).map(|graph| ModuleGraph::of(&graph, &Modules::draw(&graph))))
    }
}

pub(crate) fn require_source(source: &Source, tree: &dyn Tree) -> Result<(), Error> {
    let has_source = tree.listing().files().iter().any(|file| Language::is_source(file));
    if has_source { Ok(()) } else { Err(Error::NoSource(source.root().to_owned())) }
}
