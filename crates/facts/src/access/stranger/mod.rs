//! Runs a guard or a handler as a stranger would meet it: a caller who has no credentials.
//!
//! Nothing is really run. This is an abstract interpreter over the neutral tree, in which whatever
//! is read from the request's credentials is [`Value::Missing`]. It follows control flow, which the
//! evaluator of values does not, and leaves names and constants to that.

#![expect(
    clippy::result_large_err,
    reason = "an exit is as common as a value, and little larger"
)]

mod answers;
mod callbacks;
mod calls;
mod classes;
mod collections;
mod entry;
mod expressions;
mod library;
mod lookups;
mod members;
mod names;
mod parameters;
mod paths;
mod patterns;
mod questions;
mod rights;
mod statements;
mod value;

use std::rc::Rc;

use coderec_semantic::value::{Evaluator, FunctionId, Program, Site};
use coderec_semantic::{FileId, Symbol};
use coderec_syntax::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

use self::lookups::Lookups;
pub(super) use self::paths::Lookup;
pub(super) use self::questions::Asked;
use self::value::Value;
use super::fate::{self, Duty, Fate, Refusal, Source};
use super::is_function;
use super::known::Known;
use super::vocabulary::{self, Denial};
use crate::Facts;

/// How many nodes all the runs of one guard may evaluate together.
const GUARD_FUEL: u32 = 30_000;
/// The same for a handler. Its checks come first, and there are many more handlers than guards.
const HANDLER_FUEL: u32 = 4_000;
/// How many evaluations may wait on each other, which keeps the stack within that of a thread.
const MAX_DEPTH: u32 = 200;

/// What is asked for.
#[derive(Clone, Default)]
pub(super) struct Request<'g> {
    pub method: Option<Rc<str>>,
    /// The path, or the full name of the procedure. There is none if a part of it is computed.
    pub path: Option<Rc<str>>,
    pub handler: Option<Site<'g>>,
    /// The class whose route it is for, which may have inherited the handler.
    pub controller: Option<coderec_semantic::Symbol>,
}

/// All that the runs of one guard or handler showed.
#[derive(Clone, Default)]
pub(super) struct Observed<'g> {
    pub reads_credentials: bool,
    /// Whether it looks for a token among the inputs, which may be what the request is about.
    reads_token: bool,
    pub branches_on_credentials: bool,
    /// Whether it has looked for a header or an input that a plain request lacks.
    reads_extras: bool,
    /// The first place where it takes the caller's identity.
    pub identity: Option<Site<'g>>,
    /// Whether any of it is the repository's own code.
    pub has_run_code: bool,
    /// Whether that code has a status or an error that denies access, on any way.
    pub has_denial: bool,
    /// Whether it may do something else for another endpoint.
    pub reads_endpoint: bool,
    /// Whether some way ends the request, for whatever reason.
    pub may_stop: bool,
    /// The first place where some way refuses, for whatever reason.
    pub may_refuse: Option<Site<'g>>,
    /// The first place where some way answers that the caller is not known.
    pub challenge: Option<Site<'g>>,
    /// The kind of the library's guard that it turned out to be, if that lets a stranger through.
    pub lenient: Option<coderec_packs::GuardKind>,
    pub requires: Vec<String>,
    pub lookups: Vec<Lookup<'g>>,
}

/// Why evaluation leaves a node.
enum Exit<'g> {
    Return(Value<'g>),
    Throw(Value<'g>, Site<'g>),
    Break,
    Continue,
    /// The request is handed on, or a handler has answered it.
    Pass,
    /// The request ends with an error or with an answer that denies nothing.
    Stop(Site<'g>),
    /// The request is sent elsewhere, but not to sign in.
    Redirect(Site<'g>),
    Refuse(Refusal<'g>),
    /// What a guard does here is not known.
    Unsure(Site<'g>),
    /// A way that was only being tried has come to a fork.
    Abandon,
    Exhausted,
}

type Flow<'g, T = Value<'g>> = Result<T, Exit<'g>>;

/// Where a value is kept.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Slot {
    /// By its frame and its binding.
    Variable(usize, NodeId),
    Field(usize, Rc<str>),
    /// What the code has put into the request or its context.
    Stored(Rc<str>),
}

/// One run of a function.
struct Frame<'g> {
    parent: Option<usize>,
    this: Option<Value<'g>>,
}

/// One way through the code.
#[derive(Default)]
struct Run<'g> {
    /// The ways to take at the first forks. At later ones, the test holds.
    choices: Vec<bool>,
    forks: Vec<Source>,
    /// How many forks had been taken when credentials were last found to be missing.
    tested_after: Option<usize>,
    /// Whether the last test of the running function was one of credentials.
    is_after_test: bool,
    memory: FxHashMap<Slot, Value<'g>>,
    /// What each write replaced, so that a way which was only tried can be undone.
    undo: Vec<(Slot, Option<Value<'g>>)>,
    frames: Vec<Frame<'g>>,
    objects: usize,
    /// The call that made each object which was seen to be made.
    made_at: FxHashMap<usize, Site<'g>>,
    running: Vec<FunctionId>,
    is_trying: bool,
    /// How many `try` statements with a `catch` are around the current node.
    catches: u32,
    /// The error that is being handled.
    caught: Option<Value<'g>>,
    /// A call that may check access by itself, and whose code is not known.
    unexplained: Option<Site<'g>>,
    /// The same for one that was given missing credentials, until something tests its result.
    unchecked: Option<Site<'g>>,
    /// The guard that was given a function to hand the request on to, and has not touched it yet.
    must_hand_on: Option<Site<'g>>,
    /// The functions that were made and have not been run, and that may hand the request on.
    waiting: Vec<FunctionId>,
    /// The argument of a wrapper that is the handler, to which a request is handed on.
    wrapped: Option<FunctionId>,
    depth: u32,
}

pub(super) struct Stranger<'g> {
    facts: Facts<'g>,
    pub known: Known<'g>,
    constants: Evaluator<'g, Lookups<'g>>,
    /// For each function, whether it or what it calls can deny access.
    denies: FxHashMap<FunctionId, bool>,
    /// For each function, whether its own code names credentials.
    speaks: FxHashMap<FunctionId, bool>,
    /// The overrides that the calls on each line may reach.
    overrides: Option<FxHashMap<(FileId, u32), Vec<Symbol>>>,
    /// Every function that some run has gone through.
    pub entered: FxHashSet<FunctionId>,
    request: Request<'g>,
    duty: Duty,
    /// Whether the request has no header and no input but those that every request has.
    is_plain: bool,
    /// What has been asked about the endpoint since the last guard or handler was met.
    pub asked: Asked,
    observed: Observed<'g>,
    fuel: u32,
    run: Run<'g>,
}

/// What one run starts with.
type Start<'a, 'g> = &'a dyn Fn(&mut Stranger<'g>) -> Flow<'g, ()>;

impl<'g> Stranger<'g> {
    pub fn new(facts: Facts<'g>) -> Self {
        let known = Known::of(facts.graph);
        let program = Program::whole(facts.graph, facts.units);
        Self {
            facts,
            constants: Evaluator::new(program, Lookups::of(&known)),
            known,
            denies: FxHashMap::default(),
            speaks: FxHashMap::default(),
            overrides: None,
            entered: FxHashSet::default(),
            request: Request::default(),
            duty: Duty::Guard,
            is_plain: false,
            asked: Asked::default(),
            observed: Observed::default(),
            fuel: 0,
            run: Run::default(),
        }
    }

    pub fn site(&self, (file, node): FunctionId) -> Option<Site<'g>> {
        Some(self.facts.unit(file)?.site(node))
    }

    /// Goes every way through what `start` runs. `site` stands for the whole of it.
    fn explore(
        &mut self,
        request: &Request<'g>,
        duty: Duty,
        site: Site<'g>,
        start: Start<'_, 'g>,
    ) -> (Fate<'g>, Observed<'g>) {
        self.request = request.clone();
        self.duty = duty;
        self.fuel = match duty {
            Duty::Guard => GUARD_FUEL,
            Duty::Handler => HANDLER_FUEL,
        };
        // Each piece of work gets the evaluator's whole tank too.
        self.constants.with_fuel(|_| {});
        let explored = self.explore_from(Vec::new(), start);
        let observed = std::mem::take(&mut self.observed);
        let fate = explored.unwrap_or(match observed.may_refuse {
            Some(site) => Fate::Unsure(site),
            None if duty == Duty::Guard && observed.reads_credentials => Fate::Unsure(site),
            None if vocabulary::mentions_denial(site.node.text()) => Fate::Unsure(site),
            None => Fate::Passes,
        });
        (fate, observed)
    }

    /// The fate of all ways that start with `choices`, or nothing if they are too many.
    fn explore_from(&mut self, mut choices: Vec<bool>, start: Start<'_, 'g>) -> Option<Fate<'g>> {
        let first_new = choices.len();
        self.run = Run {
            choices: choices.clone(),
            ..Run::default()
        };
        let ending = start(self);
        let mut fate = self.fate_of(ending)?;
        let forks = std::mem::take(&mut self.run.forks);
        for depth in (first_new..forks.len()).rev() {
            choices.resize(depth, true);
            let other = self.explore_from([&choices[..], &[false]].concat(), start)?;
            fate = fate::at_fork([fate, other], forks[depth], depth, self.duty);
        }
        Some(fate)
    }

    /// The fate of the way that has just been run.
    fn fate_of(&mut self, ending: Flow<'g, ()>) -> Option<Fate<'g>> {
        let tested_after = self.run.tested_after;
        let is_just_tested = tested_after == Some(self.run.forks.len());
        let failure = |site: Site<'g>| Refusal {
            denial: if !is_function(site.node) && vocabulary::asks_to_sign_in(site.node.text()) {
                Denial::Unauthenticated
            } else {
                Denial::Failure
            },
            site,
        };
        let is_handler = self.duty == Duty::Handler;
        let ending = match (ending, self.run.must_hand_on) {
            (Ok(()), Some(guard)) if self.run.waiting.is_empty() => Err(Exit::Stop(guard)),
            (ending, _) => ending,
        };
        self.observed.may_stop |= !matches!(ending, Ok(()) | Err(Exit::Pass));
        let refusal = match ending {
            Err(Exit::Exhausted | Exit::Abandon) => return None,
            Err(Exit::Unsure(site)) => return Some(Fate::Unsure(site)),
            Err(Exit::Refuse(refusal)) => refusal,
            Err(Exit::Throw(error, site)) => match error.refusal(site) {
                Some(refusal) => refusal,
                None if is_just_tested => failure(site),
                None => return Some(Fate::Stops),
            },
            Err(Exit::Stop(site) | Exit::Redirect(site)) if is_just_tested => failure(site),
            Err(Exit::Redirect(_)) if is_handler => return Some(Fate::Passes),
            Err(Exit::Stop(_) | Exit::Redirect(_)) => return Some(Fate::Stops),
            _ => {
                let doubt = self.run.unexplained.or(self.run.unchecked);
                return Some(doubt.map_or(Fate::Passes, Fate::Unsure));
            }
        };
        // After signing out or up, a handler sends anyone to sign in.
        if is_handler && refusal.denial == Denial::SignIn && !is_just_tested {
            return Some(Fate::Passes);
        }
        self.observed.may_refuse.get_or_insert(refusal.site);
        if refusal.denial == Denial::Unauthenticated {
            self.observed.challenge.get_or_insert(refusal.site);
        }
        Some(Fate::Refused {
            refusal,
            tested_after,
        })
    }

    fn spend(&mut self) -> Flow<'g, ()> {
        self.fuel = self.fuel.saturating_sub(1);
        if self.fuel == 0 || self.run.depth > MAX_DEPTH {
            return Err(Exit::Exhausted);
        }
        Ok(())
    }

    /// Takes one way of a test that cannot be decided.
    fn fork(&mut self, source: Source) -> Flow<'g, bool> {
        if self.run.is_trying {
            return Err(Exit::Abandon);
        }
        let choice = self.run.choices.get(self.run.forks.len()).copied();
        self.run.forks.push(source);
        Ok(choice.unwrap_or(true))
    }

    /// Notes that the way on was decided by the lack of credentials.
    fn note_test(&mut self) {
        self.run.tested_after = Some(self.run.forks.len());
        self.run.unchecked = None;
    }

    fn missing(&mut self) -> Value<'g> {
        self.observed.reads_credentials = true;
        Value::Missing
    }

    fn missing_token(&mut self) -> Value<'g> {
        self.observed.reads_token = true;
        Value::Missing
    }

    fn write(&mut self, slot: Slot, value: Value<'g>) {
        let replaced = self.run.memory.insert(slot.clone(), value);
        if self.run.is_trying {
            self.run.undo.push((slot, replaced));
        }
    }

    /// Does `work` and undoes it. If it ended by itself and met no fork, gives its value and what
    /// it wrote.
    fn attempt(
        &mut self,
        work: impl FnOnce(&mut Self) -> Flow<'g>,
    ) -> Option<(Value<'g>, Vec<(Slot, Value<'g>)>)> {
        let start = self.run.undo.len();
        let tested_after = self.run.tested_after;
        let must_hand_on = self.run.must_hand_on;
        let was_trying = std::mem::replace(&mut self.run.is_trying, true);
        let result = work(self);
        self.run.is_trying = was_trying;
        self.run.tested_after = tested_after;
        if result.is_err() {
            self.run.must_hand_on = must_hand_on;
        }
        let mut written: Vec<(Slot, Value)> = Vec::new();
        for (slot, replaced) in self.run.undo.split_off(start).into_iter().rev() {
            let last = match replaced {
                Some(replaced) => self.run.memory.insert(slot.clone(), replaced),
                None => self.run.memory.remove(&slot),
            };
            if written.iter().all(|(known, _)| *known != slot) {
                written.extend(last.map(|value| (slot, value)));
            }
        }
        Some((result.ok()?, written))
    }
}
