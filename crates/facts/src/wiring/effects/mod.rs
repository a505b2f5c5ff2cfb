//! What the product's code does: it reads a variable, sends a request, writes a model, takes a lock.
//!
//! A pack describes only a library's *primitives*, and the scan notes each use of one. A function
//! is a *wrapper* of an effect if it leaves the effect's subject to its caller, or if it runs its
//! caller's code under the effect. The effect is then a part of the function's *summary*, stated in
//! terms of its parameters and its receiver. Each call of the function completes the summary, and
//! has the effect too. That may make the caller a wrapper in its turn.

mod apply;
mod literals;
mod primitives;
mod subject;
mod summary;
mod template;

use coderec_packs::{Extent, MarkKind, Probe};
use coderec_semantic::value::Input;
use coderec_semantic::{FileId, Graph, Symbol};
use coderec_syntax::{DeclId, NodeId, Span};

pub(crate) use self::apply::Applications;
use self::summary::Summaries;
pub(crate) use self::summary::higher_order;
use self::template::Template;
use crate::wiring::scan::{self, Scans};
use crate::wiring::world::World;

/// An effect is carried through this many wrappers. Each costs a pass over the callers of the last,
/// and this bounds recursion too.
const MAX_WRAPPERS: usize = 5;

/// Something that a piece of code does. `K` says what.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect<K> {
    pub kind: K,
    pub file: FileId,
    /// The call, the annotation, the class or the option. For text that a pattern found, the
    /// string or the file.
    pub node: NodeId,
    pub span: Span,
    pub line: u32,
    /// The declaration that it stands in, or on.
    pub inside: Option<DeclId>,
    /// The last name of the primitive, such as `post` or `save`.
    pub call: String,
    pub subject: Option<Subject>,
    /// The way from here to the primitive, whose own site is the last. It is empty at a primitive.
    pub through: Vec<Hop>,
    pub grade: EffectGrade,
}

/// An effect of one of the kinds that packs call marks.
pub type Mark = Effect<MarkKind>;

/// A wrapper that an effect came through, and the place in it that has the effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hop {
    /// The function or, if that has no name, the declaration around it.
    pub wrapper: Option<Symbol>,
    pub file: FileId,
    pub node: NodeId,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EffectGrade {
    /// Resolved names lead all the way to the primitive.
    Observed,
    /// It rests on a method's name, on text, on the order of statements or on an override.
    Inferred,
}

/// The model, job, event, address, flag or variable that an effect is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Declared(Symbol),
    /// A string. What is computed stands between `‹` and `›`.
    Text(String),
    /// A table that SQL names.
    Table(String),
    /// The last name of an expression whose value is unknown.
    Named(String),
}

/// A probe, by the positions of its pack in [`Graph::frameworks`] and of itself in that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProbeId {
    pub framework: usize,
    pub probe: usize,
}

impl ProbeId {
    pub fn get(self, graph: &Graph) -> &Probe {
        &graph.frameworks[self.framework].pack.mechanism[self.probe]
    }
}

impl<K> Effect<K> {
    /// The file and the node of the primitive.
    pub fn primitive(&self) -> (FileId, NodeId) {
        let last = self.through.last();
        last.map_or((self.file, self.node), |hop| (hop.file, hop.node))
    }

    fn of_kind<L>(self, kind: L) -> Effect<L> {
        Effect {
            kind,
            file: self.file,
            node: self.node,
            span: self.span,
            line: self.line,
            inside: self.inside,
            call: self.call,
            subject: self.subject,
            through: self.through,
            grade: self.grade,
        }
    }
}

/// The read of an environment variable.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct VariableRead {
    /// It may have holes.
    pub name: String,
    pub default: Option<String>,
    pub is_required: bool,
    /// Whether only a name in capitals is a variable.
    needs_capitals: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Primitive {
    Mark(MarkKind),
    Mechanism(ProbeId),
    Variable(VariableRead),
}

impl Primitive {
    fn extent(&self, graph: &Graph) -> Extent {
        match self {
            Self::Mark(MarkKind::Transaction | MarkKind::Lock) => Extent::Held,
            Self::Mechanism(id) => id.get(graph).extent(),
            Self::Mark(_) | Self::Variable(_) => Extent::Call,
        }
    }
}

/// An effect, with what of it depends on the inputs of the functions around it.
#[derive(Clone, PartialEq)]
struct OpenEffect {
    effect: Effect<Primitive>,
    subject: Option<Template>,
    /// For a variable, its default.
    default: Option<Template>,
    /// The parameters that are passed on to it, any of which may be a function that it runs.
    passed: Vec<Input>,
    /// Whether it says anything by itself. If not, it only waits for a caller to complete it.
    is_reported: bool,
}

/// What a pass over one file learns of its effects, and of how its functions treat their inputs.
#[derive(Default)]
pub(crate) struct FileEffects {
    effects: Vec<OpenEffect>,
    /// The calls of a function's parameter, each with that function.
    callbacks: Vec<(NodeId, NodeId)>,
    /// The functions whose result is that of a call or is an inner function, each with that node.
    results: Vec<(NodeId, NodeId)>,
    /// The functions whose result is the value of a variable, each with the name of that.
    returned_variables: Vec<(NodeId, String)>,
}

/// All effects of the product, each list in the order of files and places.
#[derive(Default)]
pub(crate) struct Effects {
    pub marks: Vec<Mark>,
    pub mechanisms: Vec<Effect<ProbeId>>,
    pub variables: Vec<Effect<VariableRead>>,
}

/// Takes the effects out of `scans`, and adds those that they give to the callers of wrappers.
pub(crate) fn propagate(world: &World, scans: &mut Scans) -> Effects {
    let mut newest: Vec<(FileId, FileEffects)> = scans
        .iter_mut()
        .map(|(file, found)| (*file, std::mem::take(&mut found.effects)))
        .collect();
    let mut all = Vec::new();
    for level in 0..=MAX_WRAPPERS {
        let mut summaries = Summaries::default();
        if level < MAX_WRAPPERS {
            summaries = summary::summarise(world, &newest);
        }
        let found = newest.drain(..).flat_map(|(_, found)| found.effects);
        all.extend(
            found
                .filter(|open| open.is_reported)
                .map(|open| open.effect),
        );
        if summaries.is_empty() {
            break;
        }
        let applications = Applications::of(world, summaries, scans);
        let callers = scan::evaluate(world, &applications.files(), Some(&applications));
        newest.extend(
            callers
                .into_iter()
                .map(|(file, found)| (file, found.effects)),
        );
    }
    let mut effects = Effects::default();
    for effect in all {
        match effect.kind.clone() {
            Primitive::Mark(kind) => effects.marks.push(effect.of_kind(kind)),
            Primitive::Mechanism(id) => effects.mechanisms.push(effect.of_kind(id)),
            Primitive::Variable(read) => effects.variables.push(effect.of_kind(read)),
        }
    }
    sort(&mut effects.marks);
    sort(&mut effects.mechanisms);
    effects.variables.sort_by_key(|read| (read.file, read.line));
    effects
}

/// Of the effects that say the same of one place, keeps that with the shortest way.
fn sort<K: Ord + Copy>(effects: &mut Vec<Effect<K>>) {
    effects.sort_by_key(|effect| (effect.file, effect.span, effect.kind));
    let mut kept: Vec<Effect<K>> = Vec::with_capacity(effects.len());
    for effect in effects.drain(..) {
        let place = (effect.file, effect.span, effect.kind);
        let rivals = kept.iter().rev();
        let mut rivals = rivals.take_while(|rival| (rival.file, rival.span, rival.kind) == place);
        let is_same = |rival: &Effect<K>| {
            rival.subject == effect.subject && rival.primitive() == effect.primitive()
        };
        if !rivals.any(is_same) {
            kept.push(effect);
        }
    }
    *effects = kept;
}
