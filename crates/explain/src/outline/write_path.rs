//! The main write path: from a request, through the calls that lead there, to a write of the most
//! used model.

use coderec_facts::{Mark, Subject, singular, snake_case};
use coderec_packs::{EntryKind, MarkKind};
use coderec_semantic::{Call, FileId, Symbol, Via, is_sample_or_script, run_of};
use coderec_source::Anchor;
use coderec_syntax::DeclKind;
use rustc_hash::FxHashMap;

use coderec_facts::Facts;

const MAX_CALLS: usize = 4;
/// Every application has these, and none is about them.
const INCIDENTAL: [&str; 12] = [
    "user", "session", "account", "token", "profile", "role", "setting", "log", "activity", "key",
    "member", "app",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind {
    /// A route, or an operation of an API.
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

/// How many of the product's files use a declaration, by name or by convention.
pub(crate) fn users(facts: Facts, symbol: Symbol) -> usize {
    let named = facts
        .graph
        .imports
        .references_to(symbol)
        .iter()
        .filter(|it| !it.is_auxiliary)
        .count();
    named
        + facts
            .wiring
            .links
            .iter()
            .filter(|it| it.symbol == Some(symbol))
            .count()
}

/// What a mark is about, as it is shown.
pub(crate) fn subject_name(facts: Facts, mark: &Mark) -> Option<String> {
    Some(match mark.subject.as_ref()? {
        Subject::Declared(symbol) => {
            coderec_source::redact::clean(&symbol.get(&facts.graph.project).name).into_owned()
        }
        Subject::Text(name) | Subject::Table(name) | Subject::Named(name) => name.clone(),
    })
}

/// The form in which a model, its table and a variable that holds one are equal.
pub(crate) fn noun(name: &str) -> String {
    singular(&snake_case(name))
}

/// A run of lines that calls and writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Body(FileId, u32, u32);

/// The best way from a body to a write.
#[derive(Clone)]
struct Way<'a> {
    score: f64,
    calls: Vec<(Symbol, Body)>,
    write: &'a Mark,
}

struct Finder<'a> {
    facts: Facts<'a>,
    /// In the order of their files and lines.
    calls: Vec<&'a Call>,
    /// How much each noun is used, and its name as a model.
    nouns: FxHashMap<String, (usize, Option<String>)>,
    ways: FxHashMap<(Body, usize), Option<Way<'a>>>,
}

impl<'a> Finder<'a> {
    fn body(&self, symbol: Symbol) -> Option<Body> {
        let project = &self.facts.graph.project;
        let anchor = self
            .facts
            .units
            .get(project, symbol.file)
            .filter(|_| project[symbol.file].is_product())?
            .anchor(symbol.get(project).span);
        Some(Body(symbol.file, anchor.line, anchor.end_line))
    }

    fn marks(
        &self,
        Body(file, first, last): Body,
        kind: MarkKind,
    ) -> impl Iterator<Item = &'a Mark> + use<'a> {
        self.facts
            .marks(file)
            .iter()
            .filter(move |it| it.kind == kind && (first..=last).contains(&it.line))
    }

    fn weight(&self, mark: &Mark) -> f64 {
        let noun = subject_name(self.facts, mark)
            .map(|it| noun(&it))
            .unwrap_or_default();
        let uses = self.nouns.get(&noun).map_or(0, |it| it.0) as f64;
        let verb = mark.call.to_lowercase();
        let by_verb = match () {
            () if ["delete", "destroy", "remove"]
                .iter()
                .any(|it| verb.contains(it)) =>
            {
                0.2
            }
            () if ["create", "insert", "add"]
                .iter()
                .any(|it| verb.contains(it)) =>
            {
                1.3
            }
            () => 1.0,
        };
        (1.0 + uses)
            * by_verb
            * if INCIDENTAL
                .iter()
                .any(|it| noun.rsplit('_').next() == Some(it))
            {
                0.15
            } else {
                1.0
            }
    }

    fn way(&mut self, body: Body, depth: usize) -> Option<Way<'a>> {
        if let Some(known) = self.ways.get(&(body, depth)) {
            return known.clone();
        }
        let mut ways: Vec<Way> = self
            .marks(body, MarkKind::Write)
            .map(|write| Way {
                score: self.weight(write),
                calls: Vec::new(),
                write,
            })
            .collect();
        // A function that writes several things is the centre of something.
        let written: std::collections::BTreeSet<_> =
            ways.iter().map(|it| &it.write.subject).collect();
        let breadth = (written.len().min(4) as f64).powf(0.25);
        for it in ways.iter_mut() {
            it.score *= breadth;
        }
        let calls = run_of(&self.calls, body.0, |it| it.from)
            .iter()
            .filter(|it| depth < MAX_CALLS && (body.1..=body.2).contains(&it.line));
        for callee in calls.map(|it| it.callee).collect::<Vec<_>>() {
            let Some(inner) = self.body(callee).filter(|it| *it != body) else {
                continue;
            };
            let onward = self
                .way(inner, depth + 1)
                .filter(|it| !it.calls.iter().any(|(_, later)| *later == body));
            ways.extend(onward.map(|it| Way {
                score: it.score * 0.95,
                calls: [vec![(callee, inner)], it.calls].concat(),
                ..it
            }));
        }
        let is_guarded = self.marks(body, MarkKind::Transaction).next().is_some();
        let best = ways
            .into_iter()
            .rev()
            .max_by(|a, b| a.score.total_cmp(&b.score));
        let best = best.map(|it| Way {
            score: it.score * if is_guarded { 1.5 } else { 1.0 },
            ..it
        });
        self.ways.insert((body, depth), best.clone());
        best
    }

    fn step(&self, kind: StepKind, mark: &Mark) -> Step {
        let written = subject_name(self.facts, mark).unwrap_or_default();
        let name = self
            .nouns
            .get(&noun(&written))
            .and_then(|it| it.1.clone())
            .filter(|_| kind == StepKind::Write)
            .unwrap_or(written);
        let name = if kind == StepKind::Callback {
            mark.call.clone()
        } else {
            name
        };
        Step {
            kind,
            name,
            anchor: Anchor::line(&self.facts.graph.project[mark.file].path, mark.line),
        }
    }

    /// Each start with its body, and how many routes share that.
    fn starts(&self) -> Vec<(Step, Body, usize)> {
        let Facts { graph, wiring, .. } = self.facts;
        let mut starts: Vec<(Step, Body, usize)> = Vec::new();
        let routes = wiring.routes.known.iter().chain(&wiring.routes.unknown);
        for route in routes.filter(|it| {
            ["POST", "PUT", "PATCH", "ANY"].contains(&it.method.as_str()) && !it.handler_missing
        }) {
            let Some(body) = graph
                .project
                .id(&route.handler.file)
                .map(|file| Body(file, route.handler.line, route.handler.end_line))
            else {
                continue;
            };
            let name = if route.method == "ANY" {
                route.path.clone()
            } else {
                format!("{} {}", route.method, route.path)
            };
            match starts.iter_mut().find(|it| it.1 == body) {
                Some((step, _, routes)) => {
                    *routes += usize::from(!step.name.ends_with(&route.path))
                }
                None => starts.push((
                    Step {
                        kind: StepKind::Start,
                        name,
                        anchor: Anchor::line(&route.handler.file, route.handler.line),
                    },
                    body,
                    1,
                )),
            }
        }
        for entry in wiring
            .registered
            .iter()
            .filter(|it| it.kind == EntryKind::Operation)
        {
            let Some((symbol, body)) = entry.symbol.and_then(|it| Some((it, self.body(it)?)))
            else {
                continue;
            };
            let anchor = Anchor::line(&graph.project[entry.file].path, entry.line);
            starts.push((
                Step {
                    kind: StepKind::Start,
                    name: symbol.qualified(&graph.project),
                    anchor,
                },
                body,
                1,
            ));
        }
        starts.retain(|(step, ..)| !is_sample_or_script(&step.anchor.file));
        starts
    }
}

fn nouns(facts: Facts) -> FxHashMap<String, (usize, Option<String>)> {
    let (project, mut nouns) = (
        &facts.graph.project,
        FxHashMap::<String, (usize, Option<String>)>::default(),
    );
    let touched = facts
        .wiring
        .marks
        .iter()
        .filter(|it| matches!(it.kind, MarkKind::Read | MarkKind::Write));
    let declared = touched.clone().filter_map(|it| {
        if let Some(Subject::Declared(symbol)) = it.subject {
            Some(symbol)
        } else {
            None
        }
    });
    let registered = facts
        .wiring
        .registered
        .iter()
        .filter(|it| it.kind == EntryKind::Model)
        .filter_map(|it| it.symbol);
    let models: std::collections::BTreeSet<Symbol> = registered.chain(declared).collect();
    for model in models {
        let name = coderec_source::redact::clean(&model.get(project).name);
        let entry = nouns.entry(noun(&name)).or_default();
        *entry = (entry.0.max(users(facts, model)), Some(name.into_owned()));
    }
    for name in touched.filter_map(|it| subject_name(facts, it)) {
        nouns.entry(noun(&name)).or_default().0 += 1;
    }
    nouns
}

pub(crate) fn find(facts: Facts) -> Vec<Step> {
    let project = &facts.graph.project;
    let is_followed = |it: &&Call| {
        !it.is_auxiliary
            && matches!(
                it.via,
                Via::Binding | Via::Possible | Via::Override | Via::Name
            )
            && it.callee.get(project).kind == DeclKind::Function
    };
    let mut calls: Vec<&Call> = facts
        .calls
        .bound
        .iter()
        .chain(&facts.calls.dispatched)
        .filter(is_followed)
        .collect();
    // An override or a match by name counts only where it is the one.
    calls.sort_by_key(|it| (it.from, it.line, it.callee));
    let rivals = |it: &Call| {
        run_of(&calls, (it.from, it.line), |other| (other.from, other.line))
            .iter()
            .filter(|other| other.via == it.via)
            .count()
    };
    let is_sure = |it: &&Call| it.via <= Via::Possible || rivals(it) == 1;
    let calls = calls.iter().copied().filter(is_sure).collect();
    let mut finder = Finder {
        facts,
        calls,
        nouns: nouns(facts),
        ways: FxHashMap::default(),
    };
    let scored = finder
        .starts()
        .into_iter()
        .filter_map(|(step, body, routes)| {
            let way = finder.way(body, 0)?;
            // A route that is named after what it writes is about that.
            let is_named = subject_name(facts, way.write)
                .is_some_and(|it| snake_case(&step.name).contains(noun(&it).trim_end_matches('y')));
            let bonus = [
                is_named,
                !step.name.starts_with("PUT") && !step.name.starts_with("PATCH"),
            ]
            .map(|it| if it { 1.2 } else { 1.0 });
            Some((
                way.score * (routes as f64).sqrt() * bonus[0] * bonus[1],
                step,
                body,
                way,
            ))
        });
    let scored: Vec<_> = scored.collect();
    let Some((_, start, body, way)) = scored.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0))
    else {
        return Vec::new();
    };
    let (mut steps, bodies): (Vec<Step>, Vec<Body>) = (
        vec![start],
        [body]
            .into_iter()
            .chain(way.calls.iter().map(|it| it.1))
            .collect(),
    );
    for (at, body) in bodies.iter().enumerate() {
        if let Some((callee, _)) = at.checked_sub(1).map(|at| way.calls[at]) {
            steps.push(Step {
                kind: StepKind::Call,
                name: callee.qualified(project),
                anchor: Anchor::line(&project[callee.file].path, callee.get(project).line),
            });
        }
        for (mark, step) in [
            (MarkKind::Transaction, StepKind::Transaction),
            (MarkKind::Lock, StepKind::Lock),
        ] {
            let before = finder
                .marks(*body, mark)
                .find(|it| at + 1 < bodies.len() || it.line <= way.write.line);
            steps.extend(
                before
                    .filter(|_| !steps.iter().any(|it| it.kind == step))
                    .map(|it| finder.step(step, it)),
            );
        }
    }
    let written = subject_name(facts, way.write).map(|it| noun(&it));
    let others = finder
        .marks(bodies[bodies.len() - 1], MarkKind::Write)
        .filter(|it| it.line > way.write.line);
    for write in [way.write]
        .into_iter()
        .chain(others.filter(|it| {
            subject_name(facts, it).is_some_and(|it| {
                finder
                    .nouns
                    .get(&noun(&it))
                    .is_some_and(|it| it.1.is_some())
            })
        }))
        .take(4)
    {
        let step = finder.step(StepKind::Write, write);
        steps.extend(
            (!steps
                .iter()
                .any(|it| it.kind == StepKind::Write && it.name == step.name))
            .then_some(step),
        );
    }
    let callbacks = facts.wiring.marks.iter().filter(|it| {
        it.kind == MarkKind::Callback && subject_name(facts, it).map(|it| noun(&it)) == written
    });
    let callbacks =
        callbacks.filter(|it| !it.call.contains("create") || way.write.call.contains("create"));
    steps.extend(
        callbacks
            .rev()
            .take(1)
            .map(|it| finder.step(StepKind::Callback, it)),
    );
    steps.extend(
        bodies
            .iter()
            .flat_map(|body| finder.marks(*body, MarkKind::Enqueue))
            .take(1)
            .map(|it| finder.step(StepKind::Enqueue, it)),
    );
    steps
}
