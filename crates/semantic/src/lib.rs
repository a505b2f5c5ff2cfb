//! From a tree of files to a graph: manifests and lock files, resolved imports and names, and
//! modules.
//!
//! [`Graph::build`] does all that every command needs. [`Calls`], [`Occurrences`] and [`Modules`]
//! build on it. Nothing here knows a parser's types, and nothing here fails: what cannot be read is
//! a [`Gap`].

mod calls;
mod frameworks;
mod modules;
mod naming;
mod occurrences;
mod packages;
mod project;
mod resolve;
mod selection;
#[cfg(test)]
mod tests;
mod types;
pub mod value;

use std::cmp::Ordering::{Greater, Less};
use std::sync::{Arc, OnceLock};

use coderec_packs::{Config, Policy};
use coderec_source::Tree;

pub use calls::{Call, CallTarget, Calls, Obstacle, UnresolvedCall, Via};
pub use frameworks::Framework;
pub use modules::{Area, Boundary, Confidence, Level, Link, Module, ModuleId, Modules};
pub use naming::TypedName;
pub use occurrences::{Occurrence, Occurrences, Referent, UnresolvedField};
pub use packages::{Dependency, Ecosystem, Group, LockContents, Package, Packages, Pinning};
pub use project::{
    Body, Cache, File, FileId, FileRole, Gap, GapKind, Progress, Project, Quote, Text, is_licence,
};
pub use resolve::{
    Edge, EdgeKind, External, Imports, Lookup, Names, Reference, Resolution, Symbol, Target,
    Unresolved, UnresolvedKind,
};
pub use selection::Selection;
pub use types::Ancestors;
pub use value::{Value, value_of};

/// Everything that is known of a tree once its imports are resolved.
pub struct Graph {
    pub project: Project,
    pub packages: Packages,
    /// The packs that apply.
    pub frameworks: Vec<Framework>,
    pub names: Names,
    pub imports: Imports,
    /// What the config says about findings.
    pub policy: Policy,
    /// The files of packs that the config names, from its own folder.
    pub config_files: Vec<String>,
    extensions: OnceLock<types::Extensions>,
}

impl Graph {
    /// Call it on threads with [`coderec_syntax::STACK_BYTES`] of stack.
    pub fn build(tree: Arc<dyn Tree>, cache: Option<Cache>, progress: &dyn Progress) -> Self {
        Self::configured(tree, Config::default(), cache, progress)
    }

    /// The same, with other packs than those that are built in.
    pub fn configured(
        tree: Arc<dyn Tree>,
        config: Config,
        cache: Option<Cache>,
        progress: &dyn Progress,
    ) -> Self {
        let mut project = Project::load(tree, cache, progress);
        progress.phase("Resolving imports", 0);
        let packages = Packages::read(&project);
        let frameworks = frameworks::find(&project, &packages, config.packs);
        let names = Names::build(&project, &packages, &frameworks);
        project.mark_tests(names.test_files());
        let imports = Imports::build(&project, &names);
        Self {
            project,
            packages,
            frameworks,
            names,
            imports,
            policy: config.policy,
            config_files: config.files,
            extensions: OnceLock::new(),
        }
    }

    /// The members that are declared away from their types, found when they are first asked for.
    pub(crate) fn extensions(&self) -> &types::Extensions {
        self.extensions.get_or_init(|| types::Extensions::of(self))
    }
}

/// The items of `sorted` whose key is `wanted`.
pub fn run_of<'s, T, K: Ord>(sorted: &'s [T], wanted: K, key: impl Fn(&'s T) -> K) -> &'s [T] {
    let boundary = |is_before: &dyn Fn(K) -> bool| {
        sorted
            .binary_search_by(|item| if is_before(key(item)) { Less } else { Greater })
            .unwrap_or_else(|at| at)
    };
    &sorted[boundary(&|it| it < wanted)..boundary(&|it| it <= wanted)]
}
