//! The branches that routers are made of, and the state of the evaluation that grows them.

use std::ops::Range;
use std::rc::Rc;

use coderec_packs::{Protocol, Step};
use coderec_semantic::value::{Closure, FunctionId, Item, PartialText, RouterKind, Site};
use coderec_semantic::{FileId, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Guard;
use super::dialects::Dialects;
use super::discovery::Discovery;
use super::guards::CONDITIONAL;
use super::options::Options;
use super::path_sets::{PathSet, ScopedGuard};
use super::programs::Programs;
use super::registries::Registries;
use crate::wiring::links::Link;
use crate::wiring::world::World;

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
pub(super) struct AddedGuard<'g> {
    pub guard: ScopedGuard<'g>,
    /// The positions of the branches that it covers.
    pub children: Range<usize>,
    /// Whether its paths start above the router's own.
    pub is_whole: bool,
    /// Whether it is for all routes of the application.
    pub is_global: bool,
}

/// A router, a group or a route. What it says holds for its own handler and for all below it.
#[derive(Clone)]
pub(super) struct Branch<'g> {
    pub kind: RouterKind<'g>,
    pub site: Site<'g>,
    /// The step that made it.
    pub step: Option<&'g Step>,
    /// The last name of that call.
    pub call: &'g str,
    /// The run that made it.
    pub run: Option<FunctionId>,
    pub is_root: bool,
    /// Any of them leads to it. With none, it adds nothing to the path.
    pub paths: Vec<PartialText>,
    /// The paths below it that do not get its own, each with the method for which that holds.
    pub spared: Vec<(PathSet, Option<String>)>,
    /// The path of the last call that gave it a route or a guard.
    pub last_path: Option<Item<'g>>,
    /// See [`Step::lead`].
    pub lead: Option<PartialText>,
    pub methods: Vec<String>,
    /// Whether `methods` are given, and no default.
    pub lists_methods: bool,
    /// What the class of its handler is given as it is made one.
    pub given: Vec<Item<'g>>,
    pub handler: Option<Handler<'g>>,
    pub guards: Vec<Guard>,
    /// The guards of its own handler alone.
    pub wrappers: Vec<Guard>,
    pub added: Vec<AddedGuard<'g>>,
    pub without: Vec<String>,
    pub conditions: Vec<String>,
    pub namespace: Option<String>,
    pub controller: Option<Symbol>,
    pub module: Option<Symbol>,
    pub resource: Option<Resource>,
    pub children: Vec<usize>,
    /// Whether it takes in something under a prefix, which may be a router that is not known.
    pub is_dangling: bool,
    /// This and the next three are as the keys of a [`Step`] say.
    pub replaces: bool,
    pub whole: bool,
    pub open: bool,
    pub slash: bool,
}

impl<'g> Branch<'g> {
    pub fn protocol(&self) -> Protocol {
        let of_step = self.step.and_then(|step| step.protocol);
        of_step.unwrap_or(self.kind.router.protocol)
    }

    /// One that says nothing yet.
    pub fn new(kind: RouterKind<'g>, site: Site<'g>) -> Self {
        Self {
            kind,
            site,
            step: None,
            call: "",
            run: None,
            is_root: false,
            paths: Vec::new(),
            spared: Vec::new(),
            last_path: None,
            lead: None,
            methods: Vec::new(),
            lists_methods: false,
            given: Vec::new(),
            handler: None,
            guards: Vec::new(),
            wrappers: Vec::new(),
            added: Vec::new(),
            without: Vec::new(),
            conditions: Vec::new(),
            namespace: None,
            controller: None,
            module: None,
            resource: None,
            children: Vec::new(),
            is_dangling: false,
            replaces: false,
            whole: false,
            open: false,
            slash: false,
        }
    }
}

/// A path for the controllers that have none.
pub(super) struct PathTemplate {
    pub path: PartialText,
    /// The branch of the call that gives it.
    pub branch: usize,
    pub area: Option<PartialText>,
    /// The value of each parameter that the path leaves out, or that a request may.
    pub defaults: Vec<(String, String)>,
}

/// Where evaluation is among runs and groups.
#[derive(Default)]
pub(super) struct Position<'g> {
    /// The function or the included file that is run although nothing was seen to call it.
    pub run: Option<FunctionId>,
    /// The groups whose blocks are running.
    pub groups: Vec<(RouterKind<'g>, usize)>,
}

/// The host of the evaluator that follows routers.
pub(super) struct Routing<'g> {
    pub world: &'g World<'g>,
    pub branches: Vec<Branch<'g>>,
    pub position: Position<'g>,
    /// The lines that make routers or lead to those that do, sorted. Code with one is *relevant*.
    pub relevant_lines: FxHashMap<FileId, Vec<u32>>,
    /// The relevant functions that were made inside others, and may never be seen to be called.
    pub inner_functions: Vec<Closure<'g>>,
    pub loaded: FxHashSet<FileId>,
    /// What another run has called. A run of its own then counts for nothing.
    pub reached: FxHashSet<FunctionId>,
    /// The branch of each function that an annotation makes a route.
    pub annotated: FxHashMap<FunctionId, Option<usize>>,
    pub templates: Vec<PathTemplate>,
    /// The branches that stand for a library's own router, where that is served.
    pub default_routers: Vec<usize>,
    /// The classes that are reached from the module of each application.
    pub modules: FxHashMap<Symbol, FxHashSet<Symbol>>,
    /// The routes that turned out to be guards of others.
    pub guarding: FxHashSet<usize>,
    /// The files that call a rewriter, each with the name of its pack.
    pub rewrites: Vec<(FileId, String)>,
    pub registries: Registries<'g>,
    pub scripts: super::scripts::Scripts<'g>,
    pub options: Options<'g>,
    pub dialects: Dialects<'g>,
    pub apis: super::apis::Apis<'g>,
    pub programs: Rc<Programs<'g>>,
    pub discovery: Discovery,
    pub links: Vec<Link>,
}

impl<'g> Routing<'g> {
    pub fn new(world: &'g World<'g>) -> Self {
        Self {
            world,
            branches: Vec::new(),
            position: Position::default(),
            relevant_lines: FxHashMap::default(),
            inner_functions: Vec::new(),
            loaded: FxHashSet::default(),
            reached: FxHashSet::default(),
            annotated: FxHashMap::default(),
            templates: Vec::new(),
            default_routers: Vec::new(),
            modules: FxHashMap::default(),
            guarding: FxHashSet::default(),
            rewrites: Vec::new(),
            registries: Registries::default(),
            scripts: super::scripts::Scripts::default(),
            options: Options::default(),
            dialects: Dialects::default(),
            apis: super::apis::Apis::default(),
            programs: Rc::new(Programs::new(world)),
            discovery: Discovery::default(),
            links: Vec::new(),
        }
    }

    pub fn is_relevant(&self, site: Site) -> bool {
        let Some(lines) = self.relevant_lines.get(&site.unit.id) else {
            return false;
        };
        let anchor = site.anchor();
        let next = lines.get(lines.partition_point(|line| *line < anchor.line));
        next.is_some_and(|line| *line <= anchor.end_line)
    }

    /// Whether a branch was made by a run of code that was later seen to be called, with its real
    /// arguments.
    pub fn is_superseded(&self, branch: usize) -> bool {
        let run = self.branches[branch].run;
        run.is_some_and(|run| self.reached.contains(&run))
    }

    /// The branches that are not superseded.
    pub fn live(&self) -> impl Iterator<Item = (usize, &Branch<'g>)> {
        let all = self.branches.iter().enumerate();
        all.filter(|(id, _)| !self.is_superseded(*id))
    }

    /// Whether a branch was made in the package of `site`.
    pub fn is_near(&self, branch: usize, site: Site) -> bool {
        let own = &self.branches[branch].site.unit.path;
        self.world.is_same_package(own, &site.unit.path)
    }

    /// The guards that `root` and the routers below it add to the whole application.
    pub fn global_guards(&self, root: usize) -> Vec<ScopedGuard<'g>> {
        let mut waiting = vec![(root, false)];
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some((id, mut is_conditional)) = waiting.pop() {
            let branch = &self.branches[id];
            is_conditional |= branch.conditions.len() > self.branches[root].conditions.len();
            for added in branch.added.iter().filter(|added| added.is_global) {
                let mut scoped = added.guard.clone();
                if is_conditional && !scoped.guard.name.ends_with(CONDITIONAL) {
                    scoped.guard.name += CONDITIONAL;
                }
                found.push(scoped);
            }
            for &child in branch.children.iter().rev() {
                if !self.is_superseded(child) && seen.insert(child) {
                    waiting.push((child, is_conditional));
                }
            }
        }
        found
    }

    /// Whether `inner` is `outer`, or lies below it.
    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        let mut waiting = vec![outer];
        let mut seen = FxHashSet::default();
        while let Some(branch) = waiting.pop() {
            if branch == inner {
                return true;
            }
            let children = self.branches[branch].children.iter();
            waiting.extend(children.filter(|child| seen.insert(**child)));
        }
        false
    }
}
