//! An abstract interpreter over the neutral tree. It takes both ways of every branch, and follows
//! only the calls that matter.
//!
//! It runs in one of two ways. A *scan* goes once through every function of a file, with unknown
//! arguments, and records what the packs' rules match. *Routing* follows routers from where they
//! are made, across calls and files.

mod calls;
mod expressions;
mod library;
mod names;
mod records;
mod statements;
mod types;
mod value;

use std::rc::Rc;

use coderec_semantic::{Calls, FileId, Gap, GapKind, Graph, Lookup, Project, Symbol};
use coderec_source::path;
use coderec_syntax::{DeclId, Node, NodeId, Summary};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::expressions::word;
pub(crate) use self::types::Base;
pub(crate) use self::value::{Call, CallResult, Closure, HOLE, Item, Text, UNKNOWN, Val};
use crate::wiring::routes::Routing;
use crate::wiring::rules::Rules;
use crate::wiring::scan::Found;
use crate::wiring::units::{Site, Unit, Units};

/// How many nodes one file, or one function that nothing calls, may cost.
const FUEL: u32 = 1_000_000;
/// How many evaluations may wait on each other.
const MAX_DEPTH: u32 = 400;

/// A function, by its file and its node.
pub(crate) type FunctionId = (FileId, NodeId);

/// What all machines share.
pub(crate) struct World<'g> {
    pub graph: &'g Graph,
    pub calls: &'g Calls,
    pub units: &'g Units,
    pub rules: Rules<'g>,
    /// What the call graph binds on each line of the product.
    pub bound: FxHashMap<(FileId, u32), Vec<Symbol>>,
    pub templates: FxHashMap<&'g str, Vec<FileId>>,
}

impl<'g> World<'g> {
    pub fn new(graph: &'g Graph, calls: &'g Calls, units: &'g Units) -> Self {
        let mut bound: FxHashMap<_, Vec<Symbol>> = FxHashMap::default();
        for call in calls.bound.iter().filter(|it| !it.is_auxiliary) {
            bound
                .entry((call.from, call.line))
                .or_default()
                .push(call.callee);
        }
        Self {
            graph,
            calls,
            units,
            rules: Rules::of(graph),
            bound,
            templates: crate::wiring::links::templates(graph),
        }
    }

    pub fn project(&self) -> &'g Project {
        &self.graph.project
    }

    pub fn unit(&self, file: FileId) -> Option<&'g Unit> {
        self.units.get(self.project(), file)
    }

    pub fn summary(&self, file: FileId) -> Option<&'g Summary> {
        self.project()[file].summary()
    }

    pub fn is_same_package(&self, one: &str, other: &str) -> bool {
        let position = |dir: &str| {
            self.graph
                .packages
                .all
                .iter()
                .position(|it| it.dir == dir && it.is_boundary)
        };
        path::ancestors(one).find_map(position) == path::ancestors(other).find_map(position)
    }

    /// The node that declares `symbol`.
    pub fn site(&self, symbol: Symbol) -> Option<Site<'g>> {
        let unit = self.unit(symbol.file)?;
        Some(Site {
            unit,
            node: unit.body.node(symbol.get(self.project()).node),
        })
    }

    /// The innermost declaration around a node.
    pub fn around(&self, site: Site) -> Option<Symbol> {
        Some(Symbol {
            file: site.unit.id,
            decl: self.summary(site.unit.id)?.around(site.node.span())?,
        })
    }
}

/// Where evaluation stands.
#[derive(Clone, Copy)]
pub(crate) struct At<'g> {
    pub unit: &'g Unit,
    pub frame: usize,
    /// The declaration in which names are looked up.
    pub inner: Option<DeclId>,
}

impl<'g> At<'g> {
    pub fn site(self, node: Node<'g>) -> Site<'g> {
        Site {
            unit: self.unit,
            node,
        }
    }
}

#[derive(Default)]
struct Frame<'g> {
    parent: Option<usize>,
    /// By their bindings, each with the condition under which it was last set.
    variables: FxHashMap<NodeId, (Val<'g>, u32)>,
    this: Option<Val<'g>>,
    /// The declarations of a file's top level that were evaluated before their turn.
    early: FxHashSet<NodeId>,
}

pub(crate) struct Object<'g> {
    pub class: Symbol,
    pub fields: Vec<(Rc<str>, Val<'g>)>,
}

/// One way of a branch that is being taken.
#[derive(Clone)]
pub(crate) struct Condition<'g> {
    id: u32,
    /// The test, and whether this is the way on which it holds. A loop or a function that may run
    /// has none.
    pub test: Option<(Site<'g>, bool)>,
    /// The setting that decides it, and whether its default leads this way.
    default: Option<(Rc<str>, bool)>,
}

pub(crate) struct Machine<'g> {
    pub world: &'g World<'g>,
    pub lookup: Lookup<'g>,
    frames: Vec<Frame<'g>>,
    tops: FxHashMap<FileId, usize>,
    pub objects: Vec<Object<'g>>,
    /// The one object that stands for any of a type.
    typical: FxHashMap<Symbol, usize>,
    names: FxHashMap<(FileId, Option<DeclId>, &'g str, bool), coderec_semantic::Resolution>,
    /// The values of fields and exports. One that is being evaluated is unknown meanwhile.
    constants: FxHashMap<Symbol, Val<'g>>,
    lineages: FxHashMap<Symbol, Rc<[Base]>>,
    /// The calls that are being followed, and the functions that are running, the outermost first.
    pub stack: Vec<Site<'g>>,
    pub running: Vec<FunctionId>,
    pub conditions: Vec<Condition<'g>>,
    last_condition: u32,
    returned: Vec<Val<'g>>,
    /// What the decorator that is being evaluated stands on.
    pub decorated: Option<Item<'g>>,
    /// The file that is being scanned. There is none while a value of another file is worked out.
    pub scanning: Option<FileId>,
    pub found: Found,
    /// The functions that read a variable whose name they are given.
    pub wrappers: &'g FxHashSet<FunctionId>,
    pub routing: Option<Routing<'g>>,
    fuel: u32,
    depth: u32,
    unrolled: u8,
}

impl<'g> Machine<'g> {
    pub fn new(world: &'g World<'g>, wrappers: &'g FxHashSet<FunctionId>) -> Self {
        Self {
            world,
            lookup: Lookup::new(world.graph),
            frames: Vec::new(),
            tops: FxHashMap::default(),
            objects: Vec::new(),
            typical: FxHashMap::default(),
            names: FxHashMap::default(),
            constants: FxHashMap::default(),
            lineages: FxHashMap::default(),
            stack: Vec::new(),
            running: Vec::new(),
            conditions: Vec::new(),
            last_condition: 0,
            returned: Vec::new(),
            decorated: None,
            scanning: None,
            found: Found::default(),
            wrappers,
            routing: None,
            fuel: FUEL,
            depth: 0,
            unrolled: 0,
        }
    }

    /// Does a piece of work on `unit` with a full tank. If that runs dry, the file has a gap.
    pub fn fuelled(&mut self, unit: &Unit, work: impl FnOnce(&mut Self)) {
        self.fuel = FUEL;
        work(self);
        if self.fuel == 0 {
            let cause = "too much to evaluate, so it may have more routes and variables".to_owned();
            self.world.project().report(Gap {
                kind: GapKind::Wiring,
                file: unit.path.clone(),
                line: None,
                cause,
            });
        }
        self.fuel = FUEL;
    }

    /// Takes one step's fuel, if there is any.
    pub fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// Ends the piece of work that is being done.
    pub fn exhaust(&mut self) {
        self.fuel = 0;
    }

    fn frame(&mut self, parent: Option<usize>, this: Option<Val<'g>>) -> usize {
        self.frames.push(Frame {
            parent,
            this,
            ..Frame::default()
        });
        self.frames.len() - 1
    }

    fn frames_from(&self, frame: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(frame), |it| self.frames[*it].parent)
    }

    /// The top level of a file.
    pub fn top(&mut self, unit: &'g Unit) -> At<'g> {
        let frame = self
            .tops
            .get(&unit.id)
            .copied()
            .unwrap_or_else(|| self.frame(None, None));
        self.tops.insert(unit.id, frame);
        At {
            unit,
            frame,
            inner: None,
        }
    }

    /// The same, as if nothing had been evaluated there.
    pub fn fresh_top(&mut self, unit: &'g Unit) -> At<'g> {
        self.tops.remove(&unit.id);
        self.top(unit)
    }

    /// The top level of a node's file, with the names that are seen at the node.
    pub fn beside(&mut self, site: Site<'g>) -> At<'g> {
        At {
            inner: self.world.around(site).map(|it| it.decl),
            ..self.top(site.unit)
        }
    }

    /// Does `work` on `unit` as if no call and no branch had led to it.
    pub fn apart<T>(&mut self, unit: &Unit, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (
            std::mem::take(&mut self.stack),
            std::mem::take(&mut self.conditions),
            self.scanning,
        );
        let returned = std::mem::take(&mut self.returned);
        let decorated = self.decorated.take();
        self.scanning = self.scanning.filter(|file| *file == unit.id);
        let place = self
            .routing
            .as_mut()
            .map(|it| std::mem::take(&mut it.place));
        let result = work(self);
        for (routing, place) in self.routing.iter_mut().zip(place) {
            routing.place = place;
        }
        (
            (self.stack, self.conditions, self.scanning),
            self.returned,
            self.decorated,
        ) = (saved, returned, decorated);
        result
    }

    /// Whether this is the code of the scanned file, met in its turn and not through a call.
    pub fn is_surveying(&self) -> bool {
        self.scanning.is_some() && self.stack.is_empty()
    }

    pub fn eval(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        if !self.spend() || self.depth >= MAX_DEPTH {
            return Val::Unknown;
        }
        self.depth += 1;
        let val = self.statement(node, at);
        self.depth -= 1;
        val
    }

    pub fn item(&mut self, node: Node<'g>, at: At<'g>) -> Item<'g> {
        Item::new(self.eval(node, at), at.site(node))
    }
}
