//! The state of an evaluation, and its bounds.

use std::rc::Rc;

use coderec_syntax::{DeclId, Node, NodeId, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Ancestor;
use super::{FunctionId, Host, Input, Item, Program, Site, Unit, Val};
use crate::{FileId, Lookup, Resolution, Symbol};

/// How many nodes one piece of work may evaluate.
const FUEL: u32 = 1_000_000;
/// How many evaluations may wait on each other, which keeps the stack within that of a thread.
const MAX_DEPTH: u32 = 400;

/// Where evaluation stands.
#[derive(Clone, Copy)]
pub struct Cursor<'g> {
    pub unit: &'g Unit,
    pub frame: usize,
    /// The declaration in which names are looked up.
    pub inner: Option<DeclId>,
}

impl<'g> Cursor<'g> {
    pub fn site(self, node: Node<'g>) -> Site<'g> {
        Site {
            unit: self.unit,
            node,
        }
    }
}

/// The variables of one run of a function, or of a file's top level.
#[derive(Default)]
pub(super) struct Frame<'g> {
    pub parent: Option<usize>,
    /// By their bindings, each with the id of the condition under which it was last set.
    pub variables: FxHashMap<NodeId, (Val<'g>, u32)>,
    pub this: Option<Val<'g>>,
    /// The declarations that were evaluated before their turn, because their value was needed.
    pub early: FxHashSet<NodeId>,
}

/// An instance of a class of the repository.
pub struct Object<'g> {
    pub class: Symbol,
    pub fields: Vec<(Rc<str>, Val<'g>)>,
    /// What the host made of the call that initialised its external base class.
    pub base: Option<Val<'g>>,
    /// The parameter or the receiver that it stands for.
    pub(super) input: Option<Rc<Input>>,
}

/// One way of a branch that is being taken.
#[derive(Clone)]
pub struct Condition<'g> {
    pub(super) id: u32,
    /// The test, and whether this is the way on which it holds. A loop has none, and nor has a
    /// function that may or may not run.
    pub test: Option<(Site<'g>, bool)>,
    /// The setting that decides it, and whether that setting's default leads this way.
    pub(super) default: Option<(Rc<str>, bool)>,
}

pub struct Evaluator<'g, H> {
    pub program: Program<'g>,
    pub host: H,
    /// There is none if the program is a single file.
    pub(super) lookup: Option<Lookup<'g>>,
    pub(super) frames: Vec<Frame<'g>>,
    top_frames: FxHashMap<FileId, usize>,
    pub objects: Vec<Object<'g>>,
    /// For each class, the one object that stands for any of its instances.
    pub(super) typical: FxHashMap<Symbol, usize>,
    pub(super) names: FxHashMap<(FileId, Option<DeclId>, &'g str, Space), Resolution>,
    /// The values of fields and exports. One that is being evaluated is unknown meanwhile.
    pub(super) constants: FxHashMap<Symbol, Val<'g>>,
    pub(super) lineages: FxHashMap<Symbol, Rc<[Ancestor]>>,
    /// The calls that are being followed, the outermost first.
    pub stack: Vec<Site<'g>>,
    /// The functions whose bodies are being evaluated, the outermost first.
    pub running: Vec<FunctionId>,
    pub conditions: Vec<Condition<'g>>,
    pub(super) last_condition: u32,
    /// What the running function has returned so far.
    pub(super) returned: Vec<Val<'g>>,
    /// What the decorator that is being evaluated stands on.
    pub decorated: Option<Item<'g>>,
    /// Whether evaluation started inside a function, so that local variables must be evaluated when
    /// they are read.
    pub(super) is_lazy: bool,
    /// How many loops around the current node are being unrolled.
    pub(super) unrolled: u8,
    fuel: u32,
    depth: u32,
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    pub fn new(program: Program<'g>, host: H) -> Self {
        Self {
            program,
            host,
            lookup: program.graph().map(Lookup::new),
            frames: Vec::new(),
            top_frames: FxHashMap::default(),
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
            is_lazy: false,
            unrolled: 0,
            fuel: FUEL,
            depth: 0,
        }
    }

    /// Does a piece of work with a full tank of fuel, and tells whether that was enough.
    pub fn with_fuel(&mut self, work: impl FnOnce(&mut Self)) -> bool {
        self.fuel = FUEL;
        work(self);
        std::mem::replace(&mut self.fuel, FUEL) > 0
    }

    /// Takes one step's fuel, and tells whether there was any.
    pub fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// Ends the piece of work that is being done.
    pub fn exhaust(&mut self) {
        self.fuel = 0;
    }

    pub(super) fn new_frame(&mut self, parent: Option<usize>, this: Option<Val<'g>>) -> usize {
        self.frames.push(Frame {
            parent,
            this,
            ..Frame::default()
        });
        self.frames.len() - 1
    }

    /// `frame`, and then each frame around it.
    pub(super) fn frames_from(&self, frame: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(frame), |inner| self.frames[*inner].parent)
    }

    /// The top level of a file.
    pub fn top(&mut self, unit: &'g Unit) -> Cursor<'g> {
        let frame = match self.top_frames.get(&unit.id) {
            Some(frame) => *frame,
            None => {
                let frame = self.new_frame(None, None);
                self.top_frames.insert(unit.id, frame);
                frame
            }
        };
        Cursor {
            unit,
            frame,
            inner: None,
        }
    }

    /// The top level of a file, as if nothing had been evaluated there.
    pub fn fresh_top(&mut self, unit: &'g Unit) -> Cursor<'g> {
        self.top_frames.remove(&unit.id);
        self.top(unit)
    }

    /// The top level of a node's file, with the names that are visible at the node.
    pub fn beside(&mut self, site: Site<'g>) -> Cursor<'g> {
        Cursor {
            inner: self.program.around(site).map(|symbol| symbol.decl),
            ..self.top(site.unit)
        }
    }

    /// Does `work` on `unit` as if no call and no branch had led to it.
    pub fn apart<T>(&mut self, unit: &Unit, work: impl FnOnce(&mut Self) -> T) -> T {
        let stack = std::mem::take(&mut self.stack);
        let conditions = std::mem::take(&mut self.conditions);
        let returned = std::mem::take(&mut self.returned);
        let decorated = self.decorated.take();
        let suspended = self.host.suspend(unit);
        let result = work(self);
        self.host.resume(suspended);
        self.stack = stack;
        self.conditions = conditions;
        self.returned = returned;
        self.decorated = decorated;
        result
    }

    pub fn eval(&mut self, node: Node<'g>, at: Cursor<'g>) -> Val<'g> {
        if !self.spend() || self.depth >= MAX_DEPTH {
            return Val::Unknown;
        }
        self.depth += 1;
        let val = self.statement(node, at);
        self.depth -= 1;
        val
    }

    /// The value of a child that may be absent.
    pub(super) fn eval_optional(&mut self, node: Option<Node<'g>>, at: Cursor<'g>) -> Val<'g> {
        match node {
            Some(node) => self.eval(node, at),
            None => Val::Unknown,
        }
    }

    pub fn item(&mut self, node: Node<'g>, at: Cursor<'g>) -> Item<'g> {
        Item::new(self.eval(node, at), at.site(node))
    }
}
