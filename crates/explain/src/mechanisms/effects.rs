//! The places that effects give: calls, annotations, base classes and options, and the calls of the
//! application's own wrappers that lead to them.

use coderec_facts::{Effect, Facts, ProbeId};
use coderec_packs::Per;
use coderec_semantic::FileId;
use coderec_semantic::value::Site;
use coderec_syntax::{DeclId, Kind as Syntax, Node, NodeId, Role, Span};
use rustc_hash::FxHashMap;

use crate::mechanisms::file::Place;
use crate::mechanisms::places::Search;
use crate::mechanisms::selection::is_source;

/// The result of an update is tested in its own statement, or in one of the next two.
const TESTING_STATEMENTS: usize = 3;

/// A use of a primitive, as one probe matches it.
type Primitive = (ProbeId, (FileId, NodeId));

/// For each primitive, the lines that have its effect by calling a wrapper.
pub(crate) struct WrapperCalls(FxHashMap<Primitive, Vec<(FileId, u32)>>);

impl WrapperCalls {
    pub fn of(facts: Facts) -> Self {
        let mut calls: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for effect in &facts.wiring.mechanisms {
            if !effect.through.is_empty()
                && is_source(facts.graph, &facts.graph.project[effect.file])
            {
                let lines = calls.entry((effect.kind, effect.primitive())).or_default();
                lines.push((effect.file, effect.line));
            }
        }
        Self(calls)
    }

    pub fn leading_to(&self, effect: &Effect<ProbeId>) -> Vec<(FileId, u32)> {
        let lines = self.0.get(&(effect.kind, effect.primitive()));
        lines.cloned().unwrap_or_default()
    }
}

impl<'p> Search<'_, 'p> {
    /// The places that a use of a primitive is.
    pub fn of_effect(&self, effect: &Effect<ProbeId>) -> Vec<Place<'p>> {
        let Some(unit) = self.file.unit() else {
            return Vec::new();
        };
        let probe = self.active.probe;
        let site = unit.site(effect.node);
        match site.node.kind() {
            Syntax::Class if probe.admits(site.node.text()) => {
                let class = effect
                    .inside
                    .and_then(|class| self.file.declared(self.active.kind, class));
                Vec::from_iter(class.map(|place| self.claim(place)))
            }
            Syntax::Class => Vec::new(),
            _ if !probe.admits_call(site.node.text()) || probe.tested && !is_tested(site) => {
                Vec::new()
            }
            Syntax::Pair if self.file.is_auxiliary(effect.span.start) => Vec::new(),
            Syntax::Pair => vec![self.place(effect.span, None)],
            _ => self.of_call(effect, site.node),
        }
    }

    fn of_call(&self, effect: &Effect<ProbeId>, call: Node) -> Vec<Place<'p>> {
        let per = self.active.probe.per;
        let names_code = self.active.kind.names_code();
        // A chain of calls may start many lines before the one that matters.
        let method = call
            .get(Role::Callee)
            .filter(|callee| callee.kind() == Syntax::Member);
        let name = method.and_then(|method| method.get(Role::Name));
        let span = Span::new(name.unwrap_or(call).span().start, call.span().end);
        let mut place = self.place(span, None);
        if let Some(annotated) = effect
            .inside
            .filter(|decl| self.is_annotation_of(call, *decl))
        {
            if per == Per::Subject {
                place.subject = Some(effect.call.clone());
                place.names_code = false;
            } else if per == Per::Site && names_code {
                place.definition = Some(self.file.symbol(annotated));
            }
            return vec![place];
        }
        if names_code || per == Per::Subject {
            let subjects = subject_nodes(call)
                .into_iter()
                .filter_map(|node| self.file.named(node));
            let places: Vec<Place> = subjects
                .map(|subject| self.place(span, Some(subject)))
                .collect();
            if !places.is_empty() {
                return places;
            }
        }
        if per == Per::Subject {
            place.per = Per::Site;
        }
        vec![place]
    }

    fn is_annotation_of(&self, call: Node, decl: DeclId) -> bool {
        let Some(summary) = self.file.summary else {
            return false;
        };
        let decorators = call.at(summary.decl(decl).node).all(Role::Decorator);
        let mut values = decorators.filter_map(|decorator| decorator.get(Role::Value));
        values.any(|value| value.id() == call.id())
    }
}

/// The arguments that say what a call is about: the first or, where methods are named by symbols,
/// each symbol.
fn subject_nodes(call: Node<'_>) -> Vec<Node<'_>> {
    let is_symbol = |node: &Node| node.text().starts_with(':');
    let arguments = call.all(Role::TypeArg).chain(call.all(Role::Arg));
    let leading =
        arguments.take_while(|node| !matches!(node.kind(), Syntax::Number | Syntax::Pair));
    if call.get(Role::Arg).is_some_and(|first| is_symbol(&first)) {
        leading.filter(is_symbol).collect()
    } else {
        leading.take(1).collect()
    }
}

/// Whether the result of a call decides a branch: in its test, or by way of a variable.
fn is_tested(call: Site) -> bool {
    let path = call.path_from_root();
    let Some(depth) = path
        .iter()
        .rposition(|outer| outer.node.kind() == Syntax::Block)
    else {
        return false;
    };
    let [block, statement, part, ..] = path[depth..] else {
        return false;
    };
    if path[depth..]
        .iter()
        .any(|outer| outer.node.kind() == Syntax::Lambda)
    {
        return false;
    }
    let is_result =
        |node: Node| statement.node.get(Role::Target).map(Node::text) == Some(node.text());
    let tests_result = |branch: Node| match (statement.node.kind(), part.node.role()) {
        (Syntax::If, Role::Cond) => true,
        (Syntax::Assign | Syntax::Var, Role::Value) => branch
            .get(Role::Cond)
            .is_some_and(|test| test.walk().any(is_result)),
        _ => false,
    };
    let following = block
        .node
        .children()
        .skip_while(|earlier| earlier.id() != statement.node.id());
    let mut following = following.take(TESTING_STATEMENTS);
    following.any(|node| node.kind() == Syntax::If && tests_result(node) && !only_logs(node))
}

/// A count that is only logged decides nothing.
fn only_logs(branch: Node) -> bool {
    let is_logging = |statement: Node| {
        let path = statement
            .get(Role::Callee)
            .and_then(Node::path)
            .unwrap_or_default();
        path.first()
            .is_some_and(|receiver| receiver.contains("log"))
    };
    let then = branch.get(Role::Then);
    branch.get(Role::Else).is_none() && then.is_some_and(|then| then.children().all(is_logging))
}
