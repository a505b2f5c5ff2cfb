//! From a tree of files to a graph: manifests and lock files, resolved imports and names, and modules.
//!
//! [`Graph::build`] does all that every command needs. [`Calls`], [`Modules`] and [`outline`] build on it.
//! Nothing here knows a parser's types, and nothing here fails: what cannot be read is a [`Gap`].

mod calls;
mod data;
mod modules;
pub mod outline;
mod packages;
mod project;
mod resolve;
mod selection;
#[cfg(test)]
mod tests;
mod types;
mod value;

use std::sync::Arc;

use coderec_source::Tree;

pub use calls::{Call, Calls, Obstacle, UnresolvedCall, Via};
pub use modules::{Area, Boundary, Confidence, Level, Link, Module, ModuleId, Modules};
pub use packages::{Dependency, Ecosystem, Group, Package, Packages, Pinning};
pub use project::{Body, Cache, File, FileId, FileRole, Gap, GapKind, Progress, Project, Text};
pub use resolve::{Edge, EdgeKind, External, Imports, Names, Reference, Symbol, Target, Unresolved, UnresolvedKind};
pub use selection::Selection;
pub use value::{Value, Values};

/// Everything that is known of a tree once its imports are resolved.
pub struct Graph {
    pub project: Project,
    pub packages: Packages,
    pub names: Names,
    pub imports: Imports,
}

impl Graph {
    /// Call it on threads with [`coderec_syntax::STACK_BYTES`] of stack.
    pub fn build(tree: Arc<dyn Tree>, cache: Option<Cache>, progress: &dyn Progress) -> Self {
        let mut project = Project::load(tree, cache, progress);
        progress.phase("Resolving imports", 0);
        let packages = Packages::read(&project);
        let names = Names::build(&project, &packages);
        project.mark_tests(names.test_files());
        let imports = Imports::build(&project, &names);
        Self { project, packages, names, imports }
    }

    /// An evaluator of constants that follows them across files.
    pub fn values(&self) -> Values<'_> {
        Values::new(&self.project, Some(&self.names))
    }
}

/// The items of `sorted` whose key is `wanted`.
fn run_of<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.partition_point(|item| key(item) == wanted)]
}
