//! The main write path: from a request, through the calls that lead there, to a write of the most
//! used model.

use std::collections::BTreeSet;

use coderec_facts::{Facts, Mark, snake_case};
use coderec_packs::{EntryKind, MarkKind, Protocol};
use coderec_semantic::{Call, FileId, Symbol, Via, run_of};
use coderec_source::Anchor;
use coderec_syntax::DeclKind;
use rustc_hash::FxHashMap;

use crate::outline::models::{self, Stored, subject_name, subject_noun};

/// A longer path is too long to read.
const MAX_CALLS: usize = 4;
const MAX_WRITES: usize = 4;
const WRITING_METHODS: [&str; 4] = ["POST", "PUT", "PATCH", "ANY"];

/// Every application has these, and none is about them.
const INCIDENTAL_NOUNS: [&str; 12] = [
    "user", "session", "account", "token", "profile", "role", "setting", "log", "activity", "key",
    "member", "app",
];

// The factors of a path's score.
const INCIDENTAL_FACTOR: f64 = 0.15;
/// To delete a thing shows little of it, and to create one shows all.
const DELETION_FACTOR: f64 = 0.2;
const CREATION_FACTOR: f64 = 1.3;
/// Of two paths to one write, the shorter is better.
const CALL_FACTOR: f64 = 0.95;
/// A write that needs a transaction matters.
const TRANSACTION_FACTOR: f64 = 1.5;
/// For a start that is named after what it writes, and again for one that is no mere update.
const TYPICAL_START_FACTOR: f64 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind {
    /// An endpoint, or an operation of an API.
    Start,
    Call,
    Transaction,
    Lock,
    Write,
    Callback,
    Enqueue,
}

#[derive(Debug)]
pub struct Step {
    pub kind: StepKind,
    /// The route, the function, the model or the job.
    pub name: String,
    pub anchor: Anchor,
}

/// The lines of a function or a handler.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Body {
    file: FileId,
    first_line: u32,
    last_line: u32,
}

impl Body {
    fn has_line(self, line: u32) -> bool {
        (self.first_line..=self.last_line).contains(&line)
    }
}

/// A handler at which a path may start.
struct Start {
    step: Step,
    body: Body,
    /// How many paths of routes lead to it.
    routes: usize,
}

/// A chain of calls from a body to a write.
#[derive(Clone)]
struct Chain<'a> {
    score: f64,
    calls: Vec<(Symbol, Body)>,
    write: &'a Mark,
}

struct Finder<'a> {
    facts: Facts<'a>,
    /// In the order of their files and lines.
    calls: Vec<&'a Call>,
    nouns: FxHashMap<String, Stored>,
    /// The best chain from each body, at each depth.
    chains: FxHashMap<(Body, usize), Option<Chain<'a>>>,
}

pub(crate) fn find(facts: Facts) -> Vec<Step> {
    let mut finder = Finder {
        facts,
        calls: followed_calls(facts),
        nouns: models::by_noun(facts),
        chains: FxHashMap::default(),
    };
    let mut best: Option<(f64, Start, Chain)> = None;
    for start in finder.starts() {
        let Some(chain) = finder.best_chain(start.body, 0) else {
            continue;
        };
        let score = finder.score(&start, &chain);
        if best.as_ref().is_none_or(|(known, ..)| score > *known) {
            best = Some((score, start, chain));
        }
    }
    best.map(|(_, start, chain)| finder.steps(start, &chain))
        .unwrap_or_default()
}

/// The product's calls of functions. An override or a match by name counts only where it is the
/// only one.
fn followed_calls<'a>(facts: Facts<'a>) -> Vec<&'a Call> {
    let is_candidate = |call: &&Call| {
        !call.is_auxiliary
            && matches!(
                call.via,
                Via::Binding | Via::Possible | Via::Override | Via::Name
            )
            && call.callee.get(facts.project()).kind == DeclKind::Function
    };
    let mut calls: Vec<&Call> = facts
        .calls
        .bound
        .iter()
        .chain(&facts.calls.dispatched)
        .filter(is_candidate)
        .collect();
    calls.sort_by_key(|call| (call.from, call.line, call.callee));
    let mut followed = Vec::new();
    for on_line in calls.chunk_by(|a, b| a.from == b.from && a.line == b.line) {
        for call in on_line {
            if call.via <= Via::Possible
                || on_line.iter().filter(|rival| rival.via == call.via).count() == 1
            {
                followed.push(*call);
            }
        }
    }
    followed
}

impl<'a> Finder<'a> {
    fn body(&self, symbol: Symbol) -> Option<Body> {
        let project = self.facts.project();
        if !project[symbol.file].is_product() {
            return None;
        }
        let anchor = self
            .facts
            .unit(symbol.file)?
            .anchor(symbol.get(project).span);
        Some(Body {
            file: symbol.file,
            first_line: anchor.line,
            last_line: anchor.end_line,
        })
    }

    fn marks(&self, body: Body, kind: MarkKind) -> impl Iterator<Item = &'a Mark> + use<'a> {
        let marks = self.facts.marks(body.file).iter();
        // The path goes into a wrapper by its call, and finds the write there.
        let marks = marks.filter(|mark| mark.kind != MarkKind::Write || mark.through.is_empty());
        marks.filter(move |mark| mark.kind == kind && body.has_line(mark.line))
    }

    fn starts(&self) -> Vec<Start> {
        let project = self.facts.project();
        let wiring = self.facts.wiring;
        let mut starts: Vec<Start> = Vec::new();
        // A command or a consumer is the main way in only where no request comes.
        let is_server = wiring
            .routes
            .own()
            .any(|route| route.protocol.takes_requests());
        for route in wiring.routes.own() {
            let may_write = match route.protocol {
                Protocol::Http => WRITING_METHODS.contains(&route.method.as_str()),
                Protocol::Graphql => route.path.starts_with("Mutation."),
                Protocol::Grpc | Protocol::Trpc | Protocol::Websocket => true,
                Protocol::Queue | Protocol::Cli => !is_server,
                Protocol::Page => false,
            };
            if route.handler_missing || !may_write {
                continue;
            }
            let Some(file) = project.id(&route.handler.file) else {
                continue;
            };
            let body = Body {
                file,
                first_line: route.handler.line,
                last_line: route.handler.end_line,
            };
            if let Some(known) = starts.iter_mut().find(|start| start.body == body) {
                if !known.step.name.ends_with(&route.path) {
                    known.routes += 1;
                }
                continue;
            }
            let name = match route.method.as_str() {
                "ANY" => route.path.clone(),
                _ => route.name(),
            };
            let step = Step {
                kind: StepKind::Start,
                name,
                anchor: self.facts.at(file, route.handler.line),
            };
            starts.push(Start {
                step,
                body,
                routes: 1,
            });
        }
        for entry in &wiring.registered {
            if entry.kind == EntryKind::Operation
                && let Some(symbol) = entry.symbol
                && let Some(body) = self.body(symbol)
                && starts.iter().all(|start| start.body != body)
            {
                let step = Step {
                    kind: StepKind::Start,
                    name: symbol.qualified(project),
                    anchor: self.facts.at(entry.file, entry.line),
                };
                starts.push(Start {
                    step,
                    body,
                    routes: 1,
                });
            }
        }
        starts.retain(|start| !project[start.body.file].is_sample());
        starts
    }

    /// How much one write says about the system.
    fn weight(&self, write: &Mark) -> f64 {
        let noun = subject_noun(self.facts, write).unwrap_or_default();
        let uses = self.nouns.get(&noun).map_or(0, |stored| stored.uses);
        let mut weight = 1.0 + uses as f64;
        let verb = write.call.to_lowercase();
        let has_any = |words: [&str; 3]| words.iter().any(|word| verb.contains(word));
        if has_any(["delete", "destroy", "remove"]) {
            weight *= DELETION_FACTOR;
        } else if has_any(["create", "insert", "add"]) {
            weight *= CREATION_FACTOR;
        }
        if noun
            .rsplit('_')
            .next()
            .is_some_and(|last| INCIDENTAL_NOUNS.contains(&last))
        {
            weight *= INCIDENTAL_FACTOR;
        }
        weight
    }

    fn best_chain(&mut self, body: Body, depth: usize) -> Option<Chain<'a>> {
        if let Some(known) = self.chains.get(&(body, depth)) {
            return known.clone();
        }
        // A function that writes several things is the centre of something.
        let subjects: BTreeSet<_> = self
            .marks(body, MarkKind::Write)
            .map(|write| &write.subject)
            .collect();
        let breadth = (subjects.len().min(MAX_WRITES) as f64).powf(0.25);
        let mut chains: Vec<Chain> = self
            .marks(body, MarkKind::Write)
            .map(|write| Chain {
                score: self.weight(write) * breadth,
                calls: Vec::new(),
                write,
            })
            .collect();
        if depth < MAX_CALLS {
            let calls = run_of(&self.calls, body.file, |call| call.from).iter();
            let callees: Vec<Symbol> = calls
                .filter(|call| body.has_line(call.line))
                .map(|call| call.callee)
                .collect();
            for callee in callees {
                chains.extend(self.chain_through(body, callee, depth));
            }
        }
        // Of equals the first wins, and `max_by` takes the last.
        let mut best = chains
            .into_iter()
            .rev()
            .max_by(|a, b| a.score.total_cmp(&b.score));
        if let Some(chain) = &mut best
            && self.marks(body, MarkKind::Transaction).next().is_some()
        {
            chain.score *= TRANSACTION_FACTOR;
        }
        self.chains.insert((body, depth), best.clone());
        best
    }

    /// The best chain that goes on through `callee`, unless it comes back to `caller`.
    fn chain_through(&mut self, caller: Body, callee: Symbol, depth: usize) -> Option<Chain<'a>> {
        let body = self.body(callee).filter(|body| *body != caller)?;
        let mut chain = self.best_chain(body, depth + 1)?;
        if chain.calls.iter().any(|(_, later)| *later == caller) {
            return None;
        }
        chain.score *= CALL_FACTOR;
        chain.calls.insert(0, (callee, body));
        Some(chain)
    }

    fn score(&self, start: &Start, chain: &Chain) -> f64 {
        let name = &start.step.name;
        let mut score = chain.score * (start.routes as f64).sqrt();
        // Without its last `y`, a noun is also in its plural.
        let is_named_after_write = subject_noun(self.facts, chain.write)
            .is_some_and(|noun| snake_case(name).contains(noun.trim_end_matches('y')));
        if is_named_after_write {
            score *= TYPICAL_START_FACTOR;
        }
        if !name.starts_with("PUT") && !name.starts_with("PATCH") {
            score *= TYPICAL_START_FACTOR;
        }
        score
    }

    /// The name of the model that a mark is about.
    fn model(&self, mark: &Mark) -> Option<&String> {
        self.nouns
            .get(&subject_noun(self.facts, mark)?)?
            .model
            .as_ref()
    }

    fn step(&self, kind: StepKind, mark: &Mark) -> Step {
        let name = match (kind, self.model(mark)) {
            (StepKind::Callback, _) => mark.call.clone(),
            (StepKind::Write, Some(model)) => model.clone(),
            _ => subject_name(self.facts, mark).unwrap_or_default(),
        };
        Step {
            kind,
            name,
            anchor: self.facts.at(mark.file, mark.line),
        }
    }

    fn steps(&self, start: Start, chain: &Chain) -> Vec<Step> {
        let mut steps = vec![start.step];
        let mut bodies = vec![start.body];
        let mut last = start.body;
        for &(callee, body) in &chain.calls {
            self.add_protections(&mut steps, last, u32::MAX);
            steps.push(Step {
                kind: StepKind::Call,
                name: callee.qualified(self.facts.project()),
                anchor: self.facts.declared_at(callee),
            });
            bodies.push(body);
            last = body;
        }
        self.add_protections(&mut steps, last, chain.write.line);

        let later_writes = self
            .marks(last, MarkKind::Write)
            .filter(|write| write.line > chain.write.line && self.model(write).is_some());
        for write in [chain.write]
            .into_iter()
            .chain(later_writes)
            .take(MAX_WRITES)
        {
            let step = self.step(StepKind::Write, write);
            if !steps
                .iter()
                .any(|known| known.kind == step.kind && known.name == step.name)
            {
                steps.push(step);
            }
        }
        if let Some(callback) = self.callback(chain.write) {
            steps.push(self.step(StepKind::Callback, callback));
        }
        if let Some(enqueue) = bodies
            .iter()
            .find_map(|body| self.marks(*body, MarkKind::Enqueue).next())
        {
            steps.push(self.step(StepKind::Enqueue, enqueue));
        }
        steps
    }

    /// Adds the transaction and the lock that `body` takes by `last_line`, unless the path has them.
    fn add_protections(&self, steps: &mut Vec<Step>, body: Body, last_line: u32) {
        for (mark_kind, kind) in [
            (MarkKind::Transaction, StepKind::Transaction),
            (MarkKind::Lock, StepKind::Lock),
        ] {
            if steps.iter().all(|step| step.kind != kind)
                && let Some(mark) = self
                    .marks(body, mark_kind)
                    .find(|mark| mark.line <= last_line)
            {
                steps.push(self.step(kind, mark));
            }
        }
    }

    /// The last callback of the model that `write` sets off.
    fn callback(&self, write: &Mark) -> Option<&'a Mark> {
        let noun = subject_noun(self.facts, write);
        self.facts.wiring.marks.iter().rfind(|mark| {
            mark.kind == MarkKind::Callback
                && subject_noun(self.facts, mark) == noun
                && (!mark.call.contains("create") || write.call.contains("create"))
        })
    }
}
