//! Options that a class of the repository enforces by itself.
//!
//! A project may let each field or mutation declare what it requires, as in `permissions = [...]`,
//! and check that in a base class. No name says so. An option is a guard if, from the methods that
//! run for every request, its value flows to a test whose failure raises a refusal.

use coderec_packs::GuardKind;
use coderec_semantic::Symbol;
use coderec_semantic::value::{FunctionId, Item, Site, Val};
use coderec_source::redact;
use coderec_syntax::{Kind, Node, Role, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::access::mentions_denial;
use crate::has_word;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::guards::{guard, named};
use crate::wiring::routes::{Guard, GuardCode};

/// A check lies no more calls away from the method that a library calls.
const MAX_CALLS: usize = 5;
/// The words of a right that a stranger may have.
const OPEN_RIGHTS: &[&str] = &[
    "public",
    "anonymous",
    "guest",
    "everyone",
    "anyone",
    "allow_any",
    "none",
];

/// What a function does with the value of an option.
#[derive(Clone, Copy, Default)]
struct Outcome {
    refuses: bool,
    /// Whether its result depends on the value.
    returns: bool,
}

/// One function that is being followed.
struct Frame<'g> {
    function: Site<'g>,
    /// The variables whose values depend on the option.
    dependent: Vec<&'g str>,
    outcome: Outcome,
}

pub(super) struct Enforcement<'b, 'e, 'g> {
    builder: &'b mut RouteBuilder<'e, 'g>,
    class: Symbol,
    /// The method that does the work. What it checks depends on the request.
    skipped: Option<&'g str>,
    option: String,
    /// Whether some test reads the option under a negation.
    is_negated: bool,
    outcomes: FxHashMap<(FunctionId, Vec<&'g str>), Outcome>,
    depth: usize,
}

/// The last name of `node`, if that is a member of the receiver of `function` or of what it holds.
pub(super) fn own_member<'t>(function: Node<'t>, node: Node<'t>) -> Option<&'t str> {
    if node.kind() != Kind::Member {
        return None;
    }
    let mut root = node.get(Role::Receiver)?;
    while root.kind() == Kind::Member {
        root = root.get(Role::Receiver)?;
    }
    let receiver = function
        .get(Role::Receiver)
        .and_then(|own| own.get(Role::Target));
    let is_own = matches!(root.kind(), Kind::This | Kind::Super)
        || receiver.is_some_and(|receiver| receiver.text() == root.text());
    is_own.then(|| node.name()).flatten()
}

impl<'b, 'e, 'g> Enforcement<'b, 'e, 'g> {
    pub fn new(
        builder: &'b mut RouteBuilder<'e, 'g>,
        class: Symbol,
        skipped: Option<&'g str>,
    ) -> Self {
        Self {
            builder,
            class,
            skipped,
            option: String::new(),
            is_negated: false,
            outcomes: FxHashMap::default(),
            depth: 0,
        }
    }

    /// The guards that the methods `entries` make of `options`.
    pub fn guards(&mut self, entries: &[Symbol], options: &[Item<'g>]) -> Vec<Guard> {
        let world = self.builder.world;
        let mut guards = Vec::new();
        for option in options {
            let is_set = match &option.val {
                Val::List(items) => !items.is_empty(),
                Val::Bool(is_on) => *is_on,
                Val::Text(_) => true,
                Val::Opaque(_) | Val::Unknown | Val::Number(_) => {
                    option.site.node.kind() == Kind::Member
                }
                _ => false,
            };
            let Some(name) = option.key.as_deref().filter(|_| is_set) else {
                continue;
            };
            self.option = name.to_owned();
            self.is_negated = false;
            self.outcomes.clear();
            let mut functions = entries.iter().filter_map(|entry| world.site(*entry));
            if functions.any(|function| self.follow(function, Vec::new()).refuses) {
                guards.extend(self.guards_of(name, option));
            }
        }
        guards
    }

    fn guards_of(&self, name: &str, option: &Item<'g>) -> Vec<Guard> {
        let stated = |kind, requires| Guard {
            runs: GuardCode::Stated(kind, requires),
            ..named(name, option.site)
        };
        if let Val::Bool(_) = option.val {
            // `if not self.public and …` makes the flag an exemption.
            let kind = if self.is_negated {
                GuardKind::Unknown
            } else {
                GuardKind::Authentication
            };
            return vec![stated(kind, Vec::new())];
        }
        let mut requires = Vec::new();
        for right in option.each() {
            let node = right.site.node;
            let word = match &right.val {
                // Classes and functions decide for themselves.
                Val::Type(_) | Val::Function(_) | Val::Object(_) => None,
                _ if node.kind() == Kind::Member => node.name(),
                other => other.known(),
            };
            match word {
                Some(word) => requires.push(redact::clean(word).into_owned()),
                None => return option.each().iter().map(guard).collect(),
            }
        }
        if requires.iter().any(|right| has_word(right, OPEN_RIGHTS)) {
            return vec![stated(GuardKind::Unknown, requires)];
        }
        vec![stated(GuardKind::Permission, requires)]
    }

    fn follow(&mut self, function: Site<'g>, dependent: Vec<&'g str>) -> Outcome {
        let key = (function.key(), dependent.clone());
        if let Some(known) = self.outcomes.get(&key) {
            return *known;
        }
        if self.depth >= MAX_CALLS || !self.builder.spend() {
            return Outcome::default();
        }
        self.outcomes.insert(key.clone(), Outcome::default());
        let mut frame = Frame {
            function,
            dependent,
            outcome: Outcome::default(),
        };
        self.depth += 1;
        for body in function.node.all(Role::Body) {
            self.visit(body, &mut frame);
        }
        self.depth -= 1;
        self.outcomes.insert(key, frame.outcome);
        frame.outcome
    }

    /// Goes through the code that runs whatever the request, and tells whether the value of `node`
    /// depends on the option.
    fn visit(&mut self, node: Node<'g>, frame: &mut Frame<'g>) -> bool {
        match node.kind() {
            Kind::Name => return frame.dependent.contains(&node.text()),
            Kind::Member if self.is_read(frame.function.node, node) => return true,
            Kind::If => return self.visit_branch(node, frame),
            Kind::Call => return self.visit_call(node, frame),
            Kind::Catch => return false,
            _ => {}
        }
        let mut depends = false;
        for child in node.children() {
            if child.role() != Role::Target {
                depends |= self.visit(child, frame);
            } else if depends {
                let names = child
                    .walk()
                    .filter(|name| matches!(name.kind(), Kind::Name | Kind::Binding));
                frame.dependent.extend(
                    names
                        .filter(|_| child.kind() != Kind::Member)
                        .map(Node::text),
                );
            }
        }
        match node.kind() {
            Kind::Return => frame.outcome.returns |= depends,
            Kind::Unary if node.tag() == Tag::Not => {
                let operand = node.get(Role::Value);
                self.is_negated |=
                    operand.is_some_and(|operand| self.is_read(frame.function.node, operand));
            }
            _ => {}
        }
        depends
    }

    fn is_read(&self, function: Node<'g>, node: Node<'g>) -> bool {
        let name = own_member(function, node);
        name.is_some_and(|name| name.trim_start_matches(['_', '@']) == self.option)
    }

    fn visit_branch(&mut self, branch: Node<'g>, frame: &mut Frame<'g>) -> bool {
        let test = branch.get(Role::Cond);
        if !test.is_some_and(|test| self.visit(test, frame)) {
            return false;
        }
        let ways = || branch.all(Role::Then).chain(branch.all(Role::Else));
        let function = frame.function;
        let returns = ways().any(|way| way.children().any(|node| node.kind() == Kind::Return));
        // `if self.public: return …` lets a caller past the check that follows.
        self.is_negated |= returns && test.is_some_and(|test| self.is_read(function.node, test));
        // The refusal is in a branch of the test, or comes after a branch that returns.
        let rest = function
            .node
            .walk()
            .filter(|node| returns && node.id() >= branch.after());
        let mut refusals = ways().flat_map(Node::walk).chain(rest);
        frame.outcome.refuses |= refusals.any(|node| self.is_refusal(function.with(node)));
        frame.outcome.returns |= returns;
        for way in ways() {
            self.visit(way, frame);
        }
        true
    }

    fn visit_call(&mut self, call: Node<'g>, frame: &mut Frame<'g>) -> bool {
        let mut depends = call
            .get(Role::Callee)
            .is_some_and(|callee| self.visit(callee, frame));
        let callee = self.callee(frame.function, call);
        let parameters: Vec<&str> = callee
            .iter()
            .flat_map(|callee| callee.node.all(Role::Param))
            .filter_map(|parameter| Some(parameter.get(Role::Target)?.text()))
            .collect();
        let mut dependent = Vec::new();
        for (position, arg) in call.all(Role::Arg).enumerate() {
            let is_named = call
                .get(Role::Callee)
                .is_some_and(|callee| callee.text() == "getattr")
                && arg.string().is_some_and(|name| name == self.option);
            if is_named || self.visit(arg, frame) {
                depends = true;
                let name = arg.name().filter(|_| arg.kind() == Kind::Pair);
                dependent.extend(name.or(parameters.get(position).copied()));
            }
        }
        let is_on_receiver = call
            .get(Role::Callee)
            .and_then(|callee| own_member(frame.function.node, callee))
            .is_some();
        if let Some(callee) = callee.filter(|_| is_on_receiver || !dependent.is_empty()) {
            let outcome = self.follow(callee, dependent);
            frame.outcome.refuses |= outcome.refuses;
            depends |= outcome.returns;
        }
        depends
    }

    /// The repository's function that `call` runs, for an instance of the class.
    fn callee(&mut self, function: Site<'g>, call: Node<'g>) -> Option<Site<'g>> {
        let world = self.builder.world;
        let callee = call.get(Role::Callee)?;
        let Some(name) = own_member(function.node, callee) else {
            let bound = world.site(world.calls.callee(function.unit.id, call.id())?)?;
            return (bound.node.kind() == Kind::Function).then_some(bound);
        };
        if Some(name) == self.skipped {
            return None;
        }
        let method = match callee.get(Role::Receiver)?.kind() {
            Kind::Member => return None,
            Kind::Super => {
                let own = world.class_around(world.around(function)?)?;
                let lineage = self.builder.own_lineage(self.class).into_iter();
                let mut above = lineage.skip_while(|class| *class != own).skip(1);
                above.find_map(|class| self.builder.action(class, Some(name)))?
            }
            _ => self.builder.action(self.class, Some(name))?,
        };
        world.site(method)
    }

    fn is_refusal(&mut self, site: Site<'g>) -> bool {
        let Some(error) = site
            .node
            .get(Role::Value)
            .filter(|_| site.node.kind() == Kind::Throw)
        else {
            return false;
        };
        let class = error.get(Role::Callee).unwrap_or(error);
        let at = self.builder.beside(site);
        let name = self.builder.eval(class, at);
        let mut packs = self.builder.world.frameworks_of(site.unit);
        mentions_denial(error.text())
            || name
                .name()
                .is_some_and(|name| packs.any(|framework| framework.pack.access.refusals.has(name)))
    }

    /// Whether the methods `entries` can raise a refusal at all, where only `options` are given.
    pub fn may_refuse(&mut self, entries: &[Symbol], options: &[Item<'g>]) -> bool {
        let world = self.builder.world;
        let mut waiting: Vec<(Site, usize)> = entries
            .iter()
            .filter_map(|entry| Some((world.site(*entry)?, 0)))
            .collect();
        let mut seen = FxHashSet::default();
        while let Some((function, depth)) = waiting.pop() {
            if depth > MAX_CALLS || !seen.insert(function.key()) {
                continue;
            }
            // The branch of a test for an option that is not given is not taken.
            let mut untaken = Vec::new();
            for node in function.node.walk() {
                if untaken.iter().any(|way: &Site| way.contains(node.id())) {
                    continue;
                }
                let tested = node
                    .get(Role::Cond)
                    .and_then(|test| own_member(function.node, test));
                let is_given = |name: &str| {
                    options.iter().any(|option| {
                        option.has_key(name.trim_start_matches('_'))
                            && !matches!(&option.val, Val::List(items) if items.is_empty())
                    })
                };
                if node.kind() == Kind::If && tested.is_some_and(|name| !is_given(name)) {
                    untaken.extend(node.get(Role::Then).map(|way| function.with(way)));
                } else if node.kind() == Kind::Call {
                    waiting.extend(
                        self.callee(function, node)
                            .map(|callee| (callee, depth + 1)),
                    );
                } else if self.is_refusal(function.with(node)) {
                    return true;
                }
            }
        }
        false
    }
}
