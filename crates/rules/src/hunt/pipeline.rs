//! The steps of a hunt, in order.

use std::collections::BTreeSet;

use crate::findings::{Reference, Severity, Tracking};
use coderec_assist::browser::Inspection;
use coderec_assist::models::Models;
use coderec_facts::Facts;
use coderec_semantic::{File, FileId, Graph, Progress};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::code::Repo;
use crate::hunt::model_finders::ModelFinders;
use crate::hunt::recorded::{Recorded, Triaged};
use crate::hunt::skeptic::Skeptic;
use crate::hunt::{
    Answer, Finder, Finding, Grade, Layer, Ruling, Verdict, judges, merge, runtime, statics,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SignalStatus {
    Passed,
    Failed,
    TimedOut,
    NotStarted,
    NotApproved,
}

/// One of the project's own commands, and how it fared.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Signal {
    /// `test` or `lint`.
    pub name: String,
    pub command: String,
    /// The file that names it.
    pub from: String,
    pub status: SignalStatus,
    /// The end of what it wrote, redacted.
    pub output: String,
}

#[derive(Default)]
pub struct Request<'a> {
    /// Sorted.
    pub files: Vec<FileId>,
    /// What a change has brought about, by [`run_rules`] in other files and by
    /// [`run_change_rules`].
    pub broken: Vec<Finding>,
    /// With none, every rule runs, and each file's code chooses its model finders.
    pub layers: Vec<Layer>,
    /// The time of the run, as it goes into ids.
    pub stamp: String,
    pub coherence: &'a [crate::findings::Finding],
    /// The files that are stale copies of others.
    pub stale: BTreeSet<String>,
    /// Of two on one finding the later counts, here and in the next.
    pub decisions: Vec<(Reference<'a>, Triaged<'a>)>,
    pub answers: &'a [Answer],
    pub signals: &'a [Signal],
    pub browser: Option<&'a Inspection>,
}

impl Request<'_> {
    pub fn wants(&self, finder: Finder) -> bool {
        self.layers.is_empty() || self.layers.contains(&finder.layer())
    }

    pub(crate) fn is_read_by_models(&self, file: &File) -> bool {
        file.is_source() && !file.role.is_foreign() && !self.stale.contains(&file.path)
    }
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Hunt {
    /// In the order of their ids: the gravest first, as they stood before the judges.
    pub findings: Vec<Finding>,
    /// What a rule suspects, and no judge has heard.
    #[serde(skip)]
    pub candidates: Vec<Finding>,
    /// The fingerprints that were deferred in triage, which fail no check.
    #[serde(skip)]
    pub deferred: Vec<String>,
    /// How many findings of models cited something that is not there.
    pub discarded: usize,
    /// How many findings of models were left out, since no judge gave a verdict that holds.
    pub unjudged: usize,
}

/// Adds what models found. One at a line that has a finding already corroborates that.
fn merge_into(all: &mut Vec<Finding>, mut more: Vec<Finding>) {
    let mut places: FxHashMap<_, usize> = all
        .iter()
        .enumerate()
        .map(|(at, it)| (it.anchor(), at))
        .collect();
    more.sort_by_key(|it| (it.is_question, it.severity));
    for finding in more {
        match places
            .get(&finding.anchor())
            .map(|at| &mut all[*at].found_by)
        {
            Some(found_by) if found_by.contains(&finding.found_by[0]) => {}
            Some(found_by) => found_by.extend(finding.found_by),
            None => {
                places.insert(finding.anchor(), all.len());
                all.push(finding);
            }
        }
    }
}

/// Lines that read the same in one function are told apart by their order.
fn tell_apart(all: &mut [Finding]) {
    all.sort_by(|a, b| (&a.fingerprint, a.line).cmp(&(&b.fingerprint, b.line)));
    for (order, finding) in all
        .chunk_by_mut(|a, b| a.fingerprint == b.fingerprint)
        .flat_map(|it| it.iter_mut().enumerate().skip(1))
    {
        for id in finding
            .tracking
            .aliases
            .iter_mut()
            .chain([&mut finding.fingerprint])
        {
            *id = crate::findings::id("H", &[id, &order.to_string()]);
        }
    }
    Tracking::clear_shared_digests(all.iter_mut().map(|finding| &mut finding.tracking));
}

fn decide(finding: &mut Finding) {
    let (Some(a), Some(b)) = (finding.judgements.first(), finding.judgements.last()) else {
        return;
    };
    let breaks_decision = [a, b].iter().any(|it| {
        it.breaks_decision && matches!(it.verdict, Ruling::Documented | Ruling::Answered)
    });
    let (verdict, how) = merge::outcome(a.verdict, b.verdict, breaks_decision);
    let by = match finding.judgements.len() {
        1 => " (single judge)",
        _ if a.verdict == b.verdict => " (corroborated by both judges)",
        _ => "",
    };
    let lowered = [a, b]
        .into_iter()
        .filter(|it| it.verdict == Ruling::Overstated && verdict == Verdict::Confirmed)
        .map(|it| it.severity);
    finding.severity = lowered.max().unwrap_or(finding.severity);
    finding.settle(verdict, format!("{how}{by}."));
}

/// What the rules alone find in `files`, which are sorted, before anything is verified.
pub fn run_rules(
    facts: Facts,
    files: &[FileId],
    coherence: &[crate::findings::Finding],
) -> Vec<Finding> {
    let mut all = statics::find(&Repo::with_vocabulary(facts), files, coherence);
    tell_apart(&mut all);
    all
}

/// The same for the rules that compare the tree with the graph from `before` a change.
pub fn run_change_rules(facts: Facts, before: &Graph, files: &[FileId]) -> Vec<Finding> {
    statics::find_in_change(&Repo::of(facts), before, files)
}

pub fn hunt(facts: Facts, request: &Request, models: &Models, progress: &dyn Progress) -> Hunt {
    progress.phase("Running the rules", 0);
    let repo = Repo::with_vocabulary(facts);
    let mut hunt = Hunt::default();
    let mut all = statics::find(&repo, &request.files, request.coherence);
    all.extend(request.broken.iter().cloned());
    all.retain(|it| {
        request.wants(it.category) || it.severity == Severity::Critical && it.is_confirmed()
    });
    for it in all.iter_mut() {
        it.out_of_scope = !request.wants(it.category);
    }
    all.extend(request.browser.iter().flat_map(|seen| {
        seen.faults
            .iter()
            .map(|it| runtime::finding(it, !seen.load.blocked.is_empty()))
    }));
    let has_models = !models.names().is_empty();
    if has_models {
        progress.phase("Asking the finders", 0);
        let mut finders = ModelFinders::new(&repo, request, models);
        merge_into(&mut all, finders.find());
        let swept = finders.sweep(&all);
        merge_into(&mut all, swept);
        hunt.discarded = finders.discarded;
    }
    tell_apart(&mut all);

    let recorded = Recorded::of(repo.project, request, &all);
    let deferred = recorded
        .decisions
        .iter()
        .filter(|(_, decision)| **decision == Triaged::Deferred);
    hunt.deferred = deferred
        .map(|(fingerprint, _)| fingerprint.clone())
        .collect();
    let skeptic = Skeptic::new(&repo, request, &recorded);
    let is_undecided = |it: &Finding| it.grade == Grade::Inferred;
    let closed: Vec<bool> = all.par_iter_mut().map(|it| skeptic.examine(it)).collect();
    let mut all: Vec<(Finding, bool)> = all.into_iter().zip(closed).collect();
    all.sort_by_cached_key(|(it, _)| {
        (
            it.severity,
            it.file.clone(),
            it.line,
            it.rule.clone(),
            it.fingerprint.clone(),
        )
    });
    if has_models {
        progress.phase("Asking the judges", 0);
        // A judge could change little about what a rule decides and calls low.
        let heard = all.iter_mut().filter(|(it, is_closed)| {
            !is_closed && (is_undecided(it) || it.severity < Severity::Low)
        });
        judges::judge(
            &repo,
            models,
            &mut heard.map(|it| &mut it.0).collect::<Vec<_>>(),
        );
    }
    for (mut finding, is_closed) in all {
        decide(&mut finding);
        let is_answered = recorded.answers.contains_key(&finding.fingerprint);
        match (
            is_undecided(&finding) && finding.judgements.is_empty() && !is_answered,
            finding.found_by[0] == "rules",
        ) {
            (true, true) if is_closed => {}
            (true, true) => hunt.candidates.push(finding),
            (true, false) if !is_closed => hunt.unjudged += 1,
            _ => hunt.findings.push(Finding {
                id: format!("HNT-{}-{:03}", request.stamp, hunt.findings.len() + 1),
                ..finding
            }),
        }
    }
    hunt
}
