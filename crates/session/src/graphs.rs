//! `coderec graph`: the graphs of files, calls and modules, whole or around a target.

use std::path::Path;

use coderec_semantic::{Graph, Modules, Selection};
use coderec_source::Source;

use crate::analysis::Wired;
use crate::session::require_source;
use crate::{Around, CallGraph, Error, ImportGraph, ModuleGraph, Session, SourceOptions, places};

#[derive(Clone, Debug, Default)]
pub struct GraphOptions {
    pub source: SourceOptions,
    /// The commit to read. Defaults to the working tree, including uncommitted changes.
    pub revision: Option<String>,
    /// Limits the graph to a file, a folder, `file:line`, `file::symbol` or a bare name, and says
    /// how much around it to include.
    pub target: Option<(String, Around)>,
    /// Whether to list the unresolved call sites as well as count them.
    pub unresolved: bool,
}

impl Session {
    /// Builds the graph, resolves the target if there is one, and passes both to `draw`.
    fn with_graph<T: Send>(
        &self,
        root: &Path,
        options: &GraphOptions,
        draw: impl FnOnce(&Graph, Option<(&Selection, Around)>) -> T + Send,
    ) -> Result<T, Error> {
        self.run(|| {
            let source = Source::bind(root, options.source.clone())?;
            let tree = match &options.revision {
                Some(revision) => source.tree_at(revision)?,
                None => source.working_tree()?,
            };
            require_source(&source, &*tree)?;
            let graph = self.graph(&source, tree)?;
            let Some((target, around)) = &options.target else {
                return Ok(draw(&graph, None));
            };
            let inside = places::inside(target, source.root());
            let selection =
                Selection::of(&graph, inside.as_ref().unwrap_or(target)).map_err(|candidates| {
                    match candidates.len() {
                        0 => Error::UnknownTarget(target.clone()),
                        _ => Error::AmbiguousTarget {
                            target: target.clone(),
                            candidates,
                        },
                    }
                })?;
            Ok(draw(&graph, Some((&selection, *around))))
        })
    }

    /// Returns the graph of which files import which.
    pub fn imports(&self, root: &Path, options: &GraphOptions) -> Result<ImportGraph, Error> {
        self.with_graph(root, options, |graph, part| {
            let mut imports =
                ImportGraph::of(graph, &Wired::of(graph, &*self.listener).wiring.links);
            if let Some((selection, around)) = part {
                imports.narrow(around, |file| selection.touches(&graph.project, file));
            }
            imports
        })
    }

    /// Returns the graph of which functions call which.
    pub fn calls(&self, root: &Path, options: &GraphOptions) -> Result<CallGraph, Error> {
        self.with_graph(root, options, |graph, part| {
            let calls = Wired::of(graph, &*self.listener).calls;
            self.listener.phase("Listing calls", 0);
            CallGraph::of(graph, &calls, part, options.unresolved)
        })
    }

    /// Returns the modules and the dependencies between them.
    pub fn modules(&self, root: &Path, options: &GraphOptions) -> Result<ModuleGraph, Error> {
        self.with_graph(root, options, |graph, part| {
            let mut modules = ModuleGraph::of(graph, &Modules::draw(graph));
            if let Some((selection, around)) = part {
                modules.narrow(around, |file| selection.touches(&graph.project, file));
            }
            modules
        })
    }
}
