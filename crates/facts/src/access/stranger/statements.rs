//! Blocks, branches, loops and errors.

use coderec_semantic::value::Site;
use coderec_syntax::{Kind, Node, Role, Tag};

use super::value::Value;
use super::{Exit, Flow, Slot, Stranger};
use crate::access::fate::{Duty, Refusal, Source};
use crate::access::vocabulary::{self, Denial};

/// A loop over a longer list is run once, with an item that is not known.
const MAX_TURNS: usize = 200;

impl<'g> Stranger<'g> {
    pub(super) fn eval(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        self.spend()?;
        if self.run.wrapped == Some(site.key()) {
            return Ok(Value::Given);
        }
        self.run.depth += 1;
        let result = self.statement(site, frame);
        self.run.depth -= 1;
        if matches!(result, Ok(Value::Missing))
            && self.observed.identity.is_none()
            && reads_identity(site.node)
        {
            self.observed.identity = Some(site);
        }
        result
    }

    /// The value of the child that has `role`, or null if there is none.
    pub(super) fn eval_child(&mut self, site: Site<'g>, role: Role, frame: usize) -> Flow<'g> {
        match site.node.get(role) {
            Some(child) => self.eval(site.with(child), frame),
            None => Ok(Value::Null),
        }
    }

    fn statement(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let node = site.node;
        match node.kind() {
            Kind::Block | Kind::File | Kind::With | Kind::Labeled => {
                self.sequence(site, node.children(), frame)
            }
            Kind::Var | Kind::Assign => self.assignment(site, frame),
            Kind::If => self.branch(site, frame),
            Kind::Switch => self.switch(site, frame),
            Kind::Loop => self.repeat(site, frame),
            Kind::Try => self.attempt_and_catch(site, frame),
            Kind::Return => {
                let mut values = self.entries(site, node.all(Role::Value), frame)?;
                Err(Exit::Return(match values.len() {
                    0 => Value::Null,
                    1 => values.remove(0).value,
                    _ => Value::List(values.into()),
                }))
            }
            Kind::Throw => {
                let error = match node.get(Role::Value) {
                    Some(error) => self.eval(site.with(error), frame)?,
                    None => self.run.caught.clone().unwrap_or(Value::Failure),
                };
                Err(Exit::Throw(self.as_error(error, site), site))
            }
            // An assertion states what its author takes for granted, and guards nothing.
            Kind::Assert => Ok(Value::Null),
            Kind::Break => Err(Exit::Break),
            Kind::Continue => Err(Exit::Continue),
            Kind::Opaque if vocabulary::aborts(node.text()) => Err(Exit::Stop(site)),
            Kind::Class
            | Kind::Impl
            | Kind::Alias
            | Kind::Defer
            | Kind::Spawn
            | Kind::Type
            | Kind::Element => Ok(Value::UNKNOWN),
            _ => self.expression(site, frame),
        }
    }

    /// Runs `statements`, and gives the value of the last if that is a result.
    pub(super) fn sequence(
        &mut self,
        site: Site<'g>,
        statements: impl Iterator<Item = Node<'g>>,
        frame: usize,
    ) -> Flow<'g> {
        let mut result = Value::Null;
        for statement in statements {
            result = self.eval(site.with(statement), frame)?;
            let is_result = matches!(statement.role(), Role::Value | Role::Body)
                || matches!(statement.kind(), Kind::Try | Kind::Block)
                    && statement.after() == site.node.after();
            if !is_result {
                let is_kept = matches!(statement.kind(), Kind::Var | Kind::Assign | Kind::Function);
                if !is_kept {
                    self.discard(result)?;
                }
                result = Value::Null;
            }
        }
        Ok(result)
    }

    /// Takes the effect of a value that a statement drops.
    fn discard(&mut self, value: Value<'g>) -> Flow<'g, ()> {
        match self.force(value)? {
            Value::Refusal(refusal) => Err(Exit::Refuse(refusal)),
            _ => Ok(()),
        }
    }

    /// What is thrown, as a refusal or else as a failure.
    pub(super) fn as_error(&mut self, error: Value<'g>, site: Site<'g>) -> Value<'g> {
        let refusal = match &error {
            Value::Class(class) | Value::Object(class, _) => self
                .denial_of_class(*class)
                .map(|denial| Refusal { denial, site }),
            Value::Library(name, _)
                if self
                    .known
                    .lists(site.unit.family, |rules| &rules.refusals, name) =>
            {
                Some(Refusal {
                    denial: Denial::Unauthenticated,
                    site,
                })
            }
            other => other.refusal(site),
        };
        refusal.map_or(Value::Failure, Value::Denied)
    }

    /// Which way a test goes, at a fork if it cannot be decided.
    pub(super) fn decide(&mut self, test: &Value<'g>) -> Flow<'g, bool> {
        // An error says nothing of credentials where none have been read.
        let is_test = test.is_about_credentials()
            && (self.observed.reads_credentials || self.observed.reads_token);
        self.run.is_after_test = is_test;
        self.observed.branches_on_credentials |= is_test;
        match test.truth() {
            Ok(holds) => {
                if is_test {
                    self.note_test();
                }
                Ok(holds)
            }
            Err(source) => self.fork(source),
        }
    }

    fn branch(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        for init in site.node.all(Role::Init) {
            self.eval(site.with(init), frame)?;
        }
        let test = self.eval_child(site, Role::Cond, frame)?;
        let test = self.force(test)?;
        if let Err(source) = test.truth()
            && let Some(value) = self.merge_ways(site, source, frame)
        {
            return Ok(value);
        }
        let tested_before = self.run.tested_after;
        let role = if self.decide(&test)? {
            Role::Then
        } else {
            Role::Else
        };
        let value = self.eval_child(site, role, frame)?;
        if !test.is_about_credentials() {
            return Ok(value);
        }
        // A test after which both ways go on is not why anything later happens.
        let jumps = |node: Node| {
            matches!(
                node.kind(),
                Kind::Return | Kind::Throw | Kind::Break | Kind::Continue
            )
        };
        if !site.node.walk().any(jumps) && value.refusal(site).is_none() && !value.has_failure() {
            self.run.tested_after = tested_before;
        }
        Ok(match value {
            Value::Bool(holds) => Value::Tested(holds),
            Value::Null => Value::Missing,
            other => other,
        })
    }

    /// Takes both ways of a branch at once, if neither does more than set variables. Most branches
    /// are such, and a fork for each would double the runs.
    fn merge_ways(&mut self, site: Site<'g>, source: Source, frame: usize) -> Option<Value<'g>> {
        let (then, then_writes) = self.attempt(|this| this.eval_child(site, Role::Then, frame))?;
        let (otherwise, else_writes) =
            self.attempt(|this| this.eval_child(site, Role::Else, frame))?;
        let value = then.merge(otherwise, source)?;
        self.merge_writes(then_writes, else_writes, source)?;
        Some(value)
    }

    /// Writes what holds after either of two ways. If they must stay apart, it writes nothing.
    pub(super) fn merge_writes(
        &mut self,
        first: Vec<(Slot, Value<'g>)>,
        second: Vec<(Slot, Value<'g>)>,
        source: Source,
    ) -> Option<()> {
        let after = |writes: &[(Slot, Value<'g>)], slot: &Slot| {
            let written = writes.iter().find(|(known, _)| known == slot);
            written
                .map(|(_, value)| value)
                .or(self.run.memory.get(slot))
                .cloned()
        };
        let mut merged = Vec::new();
        for (slot, _) in first.iter().chain(&second) {
            let value = match (after(&first, slot), after(&second, slot)) {
                (Some(left), Some(right)) => left.merge(right, source)?,
                (Some(Value::Missing), None) | (None, Some(Value::Missing)) => Value::Missing,
                (Some(only), None) | (None, Some(only)) => {
                    Value::Unknown(source.max(only.source()))
                }
                (None, None) => continue,
            };
            merged.push((slot.clone(), value));
        }
        for (slot, value) in merged {
            self.write(slot, value);
        }
        Some(())
    }

    fn switch(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let node = site.node;
        for init in node.all(Role::Init) {
            self.eval(site.with(init), frame)?;
        }
        let subject = match node.get(Role::Value) {
            Some(subject) => Some(self.eval(site.with(subject), frame)?),
            None => None,
        };
        let cases: Vec<Node> = node
            .children()
            .filter(|child| child.kind() == Kind::Case)
            .collect();
        let mut chosen = None;
        for (position, case) in cases.iter().enumerate() {
            // A match covers every value, so its last case needs no test.
            let is_last = node.tag() == Tag::Match
                && position + 1 == cases.len()
                && case.get(Role::Target).is_some();
            if let Some(test) = self.case_test(site.with(*case), subject.as_ref(), frame)?
                && (is_last && test.truth().is_err() || self.decide(&test)?)
            {
                chosen = Some(position);
                break;
            }
        }
        let is_default = |case: &Node| case.children().all(|part| part.role() == Role::Body);
        let Some(chosen) = chosen.or_else(|| cases.iter().position(is_default)) else {
            return Ok(Value::Null);
        };
        let count = if node.tag() == Tag::FallThrough {
            cases.len()
        } else {
            1
        };
        let mut result = Value::Null;
        for case in cases[chosen..].iter().take(count) {
            let statements: Vec<Node> = case.all(Role::Body).collect();
            for (position, statement) in statements.iter().enumerate() {
                result = match self.eval(site.with(*statement), frame) {
                    Err(Exit::Break) if node.tag() != Tag::Match => return Ok(Value::Null),
                    other => other?,
                };
                if position + 1 < statements.len()
                    && !matches!(statement.kind(), Kind::Var | Kind::Assign)
                {
                    self.discard(std::mem::replace(&mut result, Value::Null))?;
                }
            }
        }
        Ok(result)
    }

    /// Whether a case is taken. The default case has no test.
    fn case_test(
        &mut self,
        case: Site<'g>,
        subject: Option<&Value<'g>>,
        frame: usize,
    ) -> Flow<'g, Option<Value<'g>>> {
        let mut test: Option<Value> = None;
        for part in case.node.children() {
            let site = case.with(part);
            let fits = match (part.role(), subject) {
                (Role::Target, Some(subject)) => {
                    self.match_pattern(site, subject.clone(), frame)?
                }
                (Role::Value, Some(subject)) => {
                    let value = self.eval(site, frame)?;
                    self.compare(subject, &value)
                }
                (Role::Value, None) => self.eval(site, frame)?,
                (Role::Cond, _) => {
                    let condition = self.eval(site, frame)?;
                    test = Some(match test {
                        Some(test) => super::expressions::combine(test, condition, false),
                        None => condition,
                    });
                    continue;
                }
                _ => continue,
            };
            test = Some(match test {
                Some(test) => super::expressions::combine(test, fits, true),
                None => fits,
            });
        }
        Ok(test)
    }

    fn repeat(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        for init in site.node.all(Role::Init) {
            self.eval(site.with(init), frame)?;
        }
        let collection = match site.node.get(Role::Value) {
            Some(value) => self.eval(site.with(value), frame)?,
            None => Value::UNKNOWN,
        };
        let turn = |this: &mut Self, item: Value<'g>| {
            if let Some(target) = site.node.all(Role::Target).last() {
                this.bind(site.with(target), item, frame)?;
            }
            match this.eval_child(site, Role::Body, frame) {
                Ok(_) | Err(Exit::Continue) => Ok(Value::Bool(true)),
                Err(Exit::Break) => Ok(Value::Bool(false)),
                Err(exit) => Err(exit),
            }
        };
        match &collection {
            Value::Missing | Value::Null => {}
            Value::List(entries) if entries.len() <= MAX_TURNS => {
                for entry in entries.iter() {
                    if turn(self, entry.value.clone())?.truth() == Ok(false) {
                        break;
                    }
                }
            }
            _ => {
                let source = collection.source();
                let tried = self.attempt(|this| turn(this, Value::Unknown(source)));
                let merged =
                    tried.and_then(|(_, writes)| self.merge_writes(writes, Vec::new(), source));
                if merged.is_none() && self.fork(source)? {
                    turn(self, Value::Unknown(source))?;
                }
            }
        }
        Ok(Value::Null)
    }

    /// The catch that takes `error`. One whose class is not known may go to any of several.
    fn chosen_catch(
        &mut self,
        catches: &[Node<'g>],
        error: &Value<'g>,
    ) -> Flow<'g, Option<Node<'g>>> {
        let mut candidates = catches
            .iter()
            .filter(|catch| may_catch(**catch, error))
            .peekable();
        let is_open = matches!(error, Value::Failure) && self.duty == Duty::Guard;
        while let Some(catch) = candidates.next() {
            if !is_open || candidates.peek().is_none() {
                return Ok(Some(*catch));
            }
            // The choice of a catch does not come between a test of credentials and its outcome.
            let is_just_tested = self.run.tested_after == Some(self.run.forks.len());
            let is_taken = self.fork(Source::Mixed)?;
            if is_just_tested {
                self.note_test();
            }
            if is_taken {
                return Ok(Some(*catch));
            }
        }
        Ok(None)
    }

    fn attempt_and_catch(&mut self, site: Site<'g>, frame: usize) -> Flow<'g> {
        let node = site.node;
        let catches: Vec<Node> = node
            .children()
            .filter(|child| child.kind() == Kind::Catch)
            .collect();
        let has_catch = u32::from(!catches.is_empty());
        self.run.catches += has_catch;
        let mut result = self.eval_child(site, Role::Body, frame);
        self.run.catches -= has_catch;
        match &result {
            Err(Exit::Throw(error, _)) => {
                let error = error.clone();
                if let Some(catch) = self.chosen_catch(&catches, &error)? {
                    if let Some(target) = catch.get(Role::Target) {
                        self.bind(site.with(target), error.clone(), frame)?;
                    }
                    self.run.caught = Some(error);
                    result = self.eval_child(site.with(catch), Role::Body, frame);
                }
            }
            Ok(_) => {
                // The cases of Elixir's `with` are for a pattern that has failed.
                let otherwise = node
                    .get(Role::Else)
                    .filter(|block| block.children().all(|child| child.kind() != Kind::Case));
                if let Some(block) = otherwise {
                    result = self.eval(site.with(block), frame);
                }
            }
            Err(_) => {}
        }
        result
    }
}

/// Whether a catch is taken for `error`. One for some kinds of errors takes a refusal only if it
/// names one, or all errors.
fn may_catch(catch: Node, error: &Value) -> bool {
    const ALL_ERRORS: [&str; 5] = [
        "Exception",
        "BaseException",
        "Throwable",
        "StandardError",
        "RuntimeException",
    ];
    let mut types = catch.all(Role::Type).map(Node::text).peekable();
    matches!(error, Value::Failure)
        || types.peek().is_none()
        || types.any(|name| {
            ALL_ERRORS.contains(&name.trim_start_matches('\\'))
                || vocabulary::denial_of_name(name).is_some()
                || vocabulary::speaks_of_access(name)
                || crate::has_word(name, &["http", "api"])
        })
}

/// Whether an expression is named for the caller, as `request.user` and `c.Get("user")` are.
fn reads_identity(node: Node) -> bool {
    let is_read = matches!(
        node.kind(),
        Kind::Name | Kind::Member | Kind::Index | Kind::Call
    );
    is_read && !node.has(coderec_syntax::Flags::OPTIONAL) && vocabulary::names_identity(node.text())
}
