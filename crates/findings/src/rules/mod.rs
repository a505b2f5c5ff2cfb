//! The rules, one to a file. To add one, write its file and add it to [`RULES`].

mod load_order;
mod module_cycle;
mod package_cycle;
mod stale_lock;
mod version_conflict;

use std::collections::VecDeque;
use std::hash::Hash;

use coderec_graph::is_auxiliary;
use coderec_graph::{Edge, Graph, ModuleId, Modules};
use coderec_source::Anchor;
use coderec_source::prose::code;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::finding::id;
use crate::{Finding, Grade, Kind, Severity, Verdict};

const RULES: [Rule; 5] =
    [load_order::RULE, module_cycle::RULE, package_cycle::RULE, stale_lock::RULE, version_conflict::RULE];

const NO_IMPACT: &str = "None found.";

struct Rule {
    name: &'static str,
    kind: Kind,
    check: fn(&Context) -> Vec<Draft>,
}

struct Context<'g> {
    graph: &'g Graph,
    modules: &'g Modules,
}

impl Context<'_> {
    fn anchor(&self, edge: &Edge) -> Anchor {
        Anchor::line(&self.graph.project[edge.from].path, edge.line)
    }
}

/// The outcome of arguing against a finding.
struct Judgement {
    verdict: Verdict,
    severity: Severity,
    steelman: String,
    impact: String,
}

impl Judgement {
    fn confirmed(severity: Severity, steelman: String, impact: String) -> Self {
        Self { verdict: Verdict::Confirmed, severity, steelman, impact }
    }

    fn downgraded(steelman: String, impact: impl Into<String>) -> Self {
        Self { verdict: Verdict::Downgraded, severity: Severity::Low, steelman, impact: impact.into() }
    }

    /// Lowers the verdict by one step, for a reason that holds whatever the rule.
    fn excuse(&mut self, reason: String) {
        let steelman = format!("{reason} {}", self.steelman);
        *self = match self.verdict {
            Verdict::Confirmed => Self::downgraded(steelman, self.impact.clone()),
            _ => Self::dropped(steelman),
        };
    }

    fn dropped(steelman: String) -> Self {
        Self { verdict: Verdict::Dropped, severity: Severity::Low, steelman, impact: NO_IMPACT.to_owned() }
    }
}

/// A finding as its rule gives it.
struct Draft {
    /// What it is about, with no line or count in it. The id is made from this.
    subject: String,
    title: String,
    /// The first is where it is reported.
    anchors: Vec<Anchor>,
    evidence: Vec<String>,
    judgement: Judgement,
    modules: Vec<ModuleId>,
    blast_radius: usize,
}

/// Every finding, the one of most consequence first.
pub fn findings(graph: &Graph, modules: &Modules) -> Vec<Finding> {
    let context = Context { graph, modules };
    let finish = |rule: &Rule, mut draft: Draft| {
        if draft.anchors.iter().all(|anchor| is_auxiliary(&anchor.file)) {
            draft.judgement.excuse(format!(
                "{} is an example or a script, and no part of the product.",
                code(&draft.anchors.first()?.file)
            ));
        }
        let mut anchors = draft.anchors.into_iter();
        let Anchor { file, line, .. } = anchors.next()?;
        let Judgement { verdict, severity, steelman, impact } = draft.judgement;
        draft.modules.sort_unstable();
        draft.modules.dedup();
        let prefix = match rule.kind {
            Kind::Coupling => "IC",
            Kind::VersionConflict => "VC",
        };
        Some(Finding {
            id: id(prefix, &[rule.name, &draft.subject]),
            kind: rule.kind,
            rule: rule.name.to_owned(),
            severity,
            grade: Grade::Structural,
            verdict,
            title: draft.title,
            file,
            line,
            symbol: None,
            related: anchors.collect(),
            evidence: draft.evidence,
            steelman,
            impact,
            modules: draft.modules.iter().map(|id| modules[*id].path().to_owned()).collect(),
            blast_radius: draft.blast_radius,
        })
    };
    let mut all: Vec<Finding> = RULES
        .iter()
        .flat_map(|rule| (rule.check)(&context).into_iter().filter_map(move |draft| finish(rule, draft)))
        .collect();
    all.sort_by_cached_key(|it| (it.verdict, it.severity, std::cmp::Reverse(it.blast_radius), it.id.clone()));
    all
}

/// Each set of nodes that all reach each other, sorted.
fn cycles<N: Copy + Ord + Hash>(edges: impl Iterator<Item = (N, N)>) -> Vec<Vec<N>> {
    let graph: DiGraphMap<N, (), FxBuildHasher> = edges.collect();
    let mut cycles: Vec<Vec<N>> = kosaraju_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1).collect();
    cycles.iter_mut().for_each(|nodes| nodes.sort_unstable());
    cycles
}

/// The shortest run of steps from `start` to `goal`. `steps` gives each way on from a node, and where it leads.
fn shortest_path<N: Copy + Eq + Hash, S: Copy, I: Iterator<Item = (S, N)>>(
    start: N,
    goal: N,
    steps: impl Fn(N) -> I,
) -> Option<Vec<S>> {
    let mut reached: FxHashMap<N, (S, N)> = FxHashMap::default();
    let mut waiting = VecDeque::from([start]);
    while !reached.contains_key(&goal) {
        let node = waiting.pop_front()?;
        for (step, next) in steps(node).filter(|(_, next)| *next != start) {
            reached.entry(next).or_insert_with(|| {
                waiting.push_back(next);
                (step, node)
            });
        }
    }
    let mut path: Vec<S> =
        std::iter::successors(reached.get(&goal), |(_, before)| reached.get(before)).map(|(step, _)| *step).collect();
    path.reverse();
    Some(path)
}
