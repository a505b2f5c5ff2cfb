//! The branches that routers are made of, and the state of the machine that grows them.

use std::ops::Range;

use coderec_packs::Step;
use coderec_semantic::{FileId, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Guard;
use super::guards::CONDITIONAL;
use super::reach::{Cover, Reach};
use crate::wiring::eval::{Closure, FunctionId, Item, Text};
use crate::wiring::rules::Make;
use crate::wiring::units::Site;

/// What stands for the prefix of a router that nothing is seen to mount.
pub(super) const UNMOUNTED: &str = "prefix";

#[derive(Clone)]
pub(super) enum Handler<'g> {
    Function(Site<'g>),
    /// A class, and the action of it if one is named.
    Class(Symbol, Option<String>),
    /// The same by its written name, which the namespaces above complete. An empty name is that of
    /// the group's class.
    Named(String, Option<String>),
    /// A class that the repository should have, and lacks.
    Missing(String),
    Library(String),
    Unknown,
}

/// Which of a router's actions a branch stands for.
#[derive(Clone, Default)]
pub(super) struct Resource {
    pub only: Option<Vec<String>>,
    pub except: Vec<String>,
    /// A singleton has none.
    pub parameter: Option<String>,
    pub noun: Option<String>,
    pub is_shallow: bool,
}

/// A guard that was added to a router, for some of its branches and for the paths below one.
#[derive(Clone)]
pub(super) struct Added<'g> {
    pub cover: Cover<'g>,
    pub covers: Range<usize>,
    /// Whether its paths start above the router's own.
    pub is_whole: bool,
    /// Whether it is for all routes of the application.
    pub is_global: bool,
}

/// A router, a group or a route. What it says holds for its own handler and for all below it.
#[derive(Clone)]
pub(super) struct Branch<'g> {
    pub make: Make<'g>,
    pub site: Site<'g>,
    /// The step that made it.
    pub step: Option<&'g Step>,
    /// The last name of that call.
    pub call: &'g str,
    /// The run that made it.
    pub run: Option<FunctionId>,
    pub is_root: bool,
    /// Any of them leads to it. With none, it adds nothing to the path.
    pub paths: Vec<Text>,
    /// The paths below it that do not get its own, each with the method for which that holds.
    pub spared: Vec<(Reach, Option<String>)>,
    /// The path of the last call that gave it a route or a guard.
    pub last_path: Option<Item<'g>>,
    /// As the key of a step says.
    pub lead: Option<Text>,
    pub methods: Vec<String>,
    /// Whether `methods` are given, and no default.
    pub lists_methods: bool,
    /// What the class of its handler is given as it is made one.
    pub given: Vec<Item<'g>>,
    pub handler: Option<Handler<'g>>,
    pub guards: Vec<Guard>,
    /// The guards of its own handler alone.
    pub wrappers: Vec<Guard>,
    pub added: Vec<Added<'g>>,
    pub without: Vec<String>,
    pub conditions: Vec<String>,
    pub namespace: Option<String>,
    pub controller: Option<Symbol>,
    pub module: Option<Symbol>,
    pub resource: Option<Resource>,
    pub children: Vec<usize>,
    /// Whether it takes in something under a prefix, which may be a router that is not known.
    pub is_dangling: bool,
    /// As the keys of a step say.
    pub replaces: bool,
    pub whole: bool,
    pub open: bool,
    pub slash: bool,
}

/// A path for the controllers that have none.
pub(super) struct Template {
    pub path: Text,
    /// The branch of the call that gives it.
    pub branch: usize,
    pub area: Option<Text>,
}

/// Where the machine is among runs and groups.
#[derive(Default)]
pub(crate) struct Place<'g> {
    /// The function or the included file that is run although nothing was seen to call it.
    pub(super) run: Option<FunctionId>,
    /// The groups whose blocks are running.
    pub(super) groups: Vec<(Make<'g>, usize)>,
}

#[derive(Default)]
pub(crate) struct Routing<'g> {
    pub(super) branches: Vec<Branch<'g>>,
    pub place: Place<'g>,
    /// The lines that make routers or lead to those that do, sorted.
    pub(super) hot: FxHashMap<FileId, Vec<u32>>,
    /// The hot functions that were made inside others, and may never be seen to be called.
    pub made: Vec<Closure<'g>>,
    pub(super) loaded: FxHashSet<FileId>,
    /// What another run has called. A run of its own then counts for nothing.
    pub(super) reached: FxHashSet<FunctionId>,
    /// The branch of each function that an annotation makes a route.
    pub(super) annotated: FxHashMap<FunctionId, Option<usize>>,
    /// The templates for controllers that have none.
    pub(super) templates: Vec<Template>,
    /// The classes that are reached from the module of each application.
    pub(super) modules: FxHashMap<Symbol, FxHashSet<Symbol>>,
    /// The routes that turned out to be guards of others.
    pub(super) guarding: FxHashSet<usize>,
    /// The files that each call a rewriter of a pack.
    pub(super) rewrites: Vec<(FileId, String)>,
}

impl<'g> Routing<'g> {
    pub fn is_hot(&self, site: Site) -> bool {
        self.hot.get(&site.unit.id).is_some_and(|lines| {
            let anchor = site.anchor();
            lines
                .get(lines.partition_point(|line| *line < anchor.line))
                .is_some_and(|line| *line <= anchor.end_line)
        })
    }

    pub fn is_in_group(&self) -> bool {
        !self.place.groups.is_empty()
    }

    pub(super) fn is_void(&self, branch: usize) -> bool {
        self.branches[branch]
            .run
            .is_some_and(|run| self.reached.contains(&run))
    }

    /// The guards that `root` and the routers below it add to the whole application.
    pub(super) fn global_guards(&self, root: usize) -> Vec<Cover<'g>> {
        let mut waiting = vec![(root, false)];
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some((id, is_conditional)) = waiting.pop() {
            let branch = &self.branches[id];
            let is_conditional =
                is_conditional || branch.conditions.len() > self.branches[root].conditions.len();
            for mut cover in branch
                .added
                .iter()
                .filter(|it| it.is_global)
                .map(|it| it.cover.clone())
            {
                if is_conditional && !cover.guard.name.ends_with(CONDITIONAL) {
                    cover.guard.name += CONDITIONAL;
                }
                found.push(cover);
            }
            let children = branch
                .children
                .iter()
                .rev()
                .filter(|it| !self.is_void(**it) && seen.insert(**it));
            waiting.extend(children.map(|it| (*it, is_conditional)));
        }
        found
    }

    /// Whether `inner` is `outer`, or lies below it.
    pub(super) fn holds(&self, outer: usize, inner: usize) -> bool {
        let mut waiting = vec![outer];
        let mut seen = FxHashSet::default();
        while let Some(branch) = waiting.pop().filter(|_| !seen.contains(&inner)) {
            waiting.extend(
                self.branches[branch]
                    .children
                    .iter()
                    .filter(|child| seen.insert(**child)),
            );
        }
        outer == inner || seen.contains(&inner)
    }
}
