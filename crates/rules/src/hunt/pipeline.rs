//! The steps of a hunt, in order.

use std::collections::BTreeSet;

use coderec_assist::browser::Inspection;
use coderec_assist::models::Models;
use coderec_facts::Facts;
use coderec_semantic::{File, FileId, Graph, Progress};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::code::Repo;
use crate::findings::{self, Reference, Severity};
use crate::hunt::model_finders::ModelFinders;
use crate::hunt::recorded::{Recorded, Triaged};
use crate::hunt::skeptic::Skeptic;
use crate::hunt::{
    Answer, Finder, Finding, Grade, Layer, fingerprint, judges, merge, rule_finder, runtime,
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
    /// The files to search, sorted.
    pub files: Vec<FileId>,
    /// What a change has brought about, by [`Hunter::run_rules`] in other files and by
    /// [`Hunter::run_change_rules`].
    pub broken: Vec<Finding>,
    /// With none, every rule runs, and each file's code chooses its model finders.
    pub layers: Vec<Layer>,
    /// The time of the run, as it goes into ids.
    pub stamp: String,
    /// What `coderec findings` reports.
    pub coherence: &'a [findings::Finding],
    /// The files that are stale copies of others.
    pub stale: BTreeSet<String>,
    /// Of two decisions or two answers on one finding, the later counts.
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

/// Searches one tree. It builds the tables that the rules share once, for all of its runs.
pub struct Hunter<'g> {
    repo: Repo<'g>,
}

/// A finding that the skeptic has seen.
struct Examined {
    finding: Finding,
    /// Whether the matter is settled, so that no judge needs to hear it.
    is_closed: bool,
}

impl<'g> Hunter<'g> {
    pub fn new(facts: Facts<'g>) -> Self {
        Self {
            repo: Repo::with_vocabulary(facts),
        }
    }

    /// What the rules alone find in `files`, which are sorted, before anything is verified.
    pub fn run_rules(&self, files: &[FileId], coherence: &[findings::Finding]) -> Vec<Finding> {
        let mut found = rule_finder::find(&self.repo, files, coherence);
        fingerprint::make_unique(&mut found);
        found
    }

    /// The same for the rules that compare the tree with the graph from `before` a change.
    pub fn run_change_rules(&self, before: &Graph, files: &[FileId]) -> Vec<Finding> {
        rule_finder::find_in_change(&self.repo, before, files)
    }

    /// Finds bugs by all means that the request allows, and verifies each.
    pub fn hunt(&self, request: &Request, models: &Models, progress: &dyn Progress) -> Hunt {
        let repo = &self.repo;
        let has_models = !models.names().is_empty();
        let mut hunt = Hunt::default();

        progress.phase("Running the rules", 0);
        let mut found = self.find_without_models(request);
        if has_models {
            progress.phase("Asking the finders", 0);
            let mut finders = ModelFinders::new(repo, request, models);
            add_or_corroborate(&mut found, finders.find());
            let swept = finders.sweep(&found);
            add_or_corroborate(&mut found, swept);
            hunt.discarded = finders.discarded;
        }
        fingerprint::make_unique(&mut found);

        let recorded = Recorded::of(repo.project, request, &found);
        let mut examined = examine(&Skeptic::new(repo, request, &recorded), found);
        if has_models {
            progress.phase("Asking the judges", 0);
            let heard = examined
                .iter_mut()
                .filter(|examined| examined.needs_judge());
            let mut heard: Vec<&mut Finding> =
                heard.map(|examined| &mut examined.finding).collect();
            judges::judge(repo, models, &mut heard);
        }

        hunt.deferred = recorded.deferred();
        for Examined {
            mut finding,
            is_closed,
        } in examined
        {
            merge::apply_judgements(&mut finding);
            let is_decided = finding.grade == Grade::Observed
                || !finding.judgements.is_empty()
                || recorded.answers.contains_key(&finding.fingerprint);
            let is_from_rule = finding.found_by[0] == rule_finder::NAME;
            if is_decided || is_closed && !is_from_rule {
                finding.id = format!("HNT-{}-{:03}", request.stamp, hunt.findings.len() + 1);
                hunt.findings.push(finding);
            } else if !is_from_rule {
                hunt.unjudged += 1;
            } else if !is_closed {
                hunt.candidates.push(finding);
            }
        }
        hunt
    }

    /// What the rules and the browser have found, in the layers that were asked for.
    fn find_without_models(&self, request: &Request) -> Vec<Finding> {
        let mut found = rule_finder::find(&self.repo, &request.files, request.coherence);
        found.extend(request.broken.iter().cloned());
        for finding in &mut found {
            finding.out_of_scope = !request.wants(finding.category);
        }
        found.retain(|finding| {
            !finding.out_of_scope
                || finding.severity == Severity::Critical && finding.is_confirmed()
        });
        if let Some(page) = request.browser {
            let has_blocked = !page.load.blocked.is_empty();
            found.extend(
                page.faults
                    .iter()
                    .map(|fault| runtime::finding(fault, has_blocked)),
            );
        }
        found
    }
}

impl Examined {
    /// A judge could change little about what a rule decides and calls low.
    fn needs_judge(&self) -> bool {
        !self.is_closed
            && (self.finding.grade == Grade::Inferred || self.finding.severity != Severity::Low)
    }
}

/// Puts each finding before the skeptic, and then sorts them, the gravest first.
fn examine(skeptic: &Skeptic, found: Vec<Finding>) -> Vec<Examined> {
    let mut examined: Vec<Examined> = found
        .into_par_iter()
        .map(|mut finding| {
            let is_closed = skeptic.examine(&mut finding);
            Examined { finding, is_closed }
        })
        .collect();
    examined.sort_by_cached_key(|Examined { finding, .. }| {
        (
            finding.severity,
            finding.file.clone(),
            finding.line,
            finding.rule.clone(),
            finding.fingerprint.clone(),
        )
    });
    examined
}

/// Adds what models found. One at a line that has a finding already corroborates that.
fn add_or_corroborate(found: &mut Vec<Finding>, mut more: Vec<Finding>) {
    let mut by_place: FxHashMap<_, usize> = found.iter().map(Finding::anchor).zip(0..).collect();
    // Of several at one line, the surest and gravest gives the wording.
    more.sort_by_key(|finding| (finding.is_question, finding.severity));
    for finding in more {
        let Some(&index) = by_place.get(&finding.anchor()) else {
            by_place.insert(finding.anchor(), found.len());
            found.push(finding);
            continue;
        };
        let found_by = &mut found[index].found_by;
        if !found_by.contains(&finding.found_by[0]) {
            found_by.extend(finding.found_by);
        }
    }
}
