//! Runs the rules of `hunt`, and turns their diagnostics into its findings.

use coderec_semantic::{FileId, Graph};
use rayon::prelude::*;

use crate::code::Repo;
use crate::diagnostic::{Diagnostic, Severity};
use crate::hunt::finding::Message;
use crate::hunt::{Finding, Grade, Verdict, fingerprint};
use crate::runner::{self, Fired};
use crate::{Output, RULES, Rule, findings};

/// What a finding of a rule has in `found_by`.
pub(crate) const NAME: &str = "rules";

/// What the rules find in `files`, which are sorted, with what `hunt` takes over from `coherence`.
/// A finding that is not confirmed is a candidate.
pub(crate) fn find(repo: &Repo, files: &[FileId], coherence: &[findings::Finding]) -> Vec<Finding> {
    let mut all = to_findings(repo, runner::on_files(repo, files, &bug_rules()));
    all.extend(
        coherence
            .iter()
            .filter_map(|original| adopted(repo, original, files)),
    );
    all
}

/// What the rules that compare two states find in `files`, given the graph from `before` a change.
pub(crate) fn find_in_change(repo: &Repo, before: &Graph, files: &[FileId]) -> Vec<Finding> {
    to_findings(
        repo,
        runner::on_change(before, repo.facts.graph, files, &bug_rules()),
    )
}

fn bug_rules() -> Vec<&'static Rule> {
    RULES
        .iter()
        .filter(|rule| matches!(rule.output, Output::Bug(_)))
        .collect()
}

fn to_findings(repo: &Repo, fired: Vec<Fired>) -> Vec<Finding> {
    fired
        .into_par_iter()
        .filter_map(|(rule, diagnostic)| to_finding(repo, rule, diagnostic))
        .collect()
}

fn to_finding(repo: &Repo, rule: &Rule, diagnostic: Diagnostic) -> Option<Finding> {
    let bug = rule.in_hunt()?;
    let at = diagnostic.anchor().clone();
    let severity = diagnostic.judgement.severity.unwrap_or(bug.severity);
    let message = Message {
        title: diagnostic.title,
        impact: diagnostic.judgement.impact,
        fix: diagnostic.fix,
    };
    let mut finding = Finding::new(rule.name, bug.finder, severity, NAME, message);
    finding.related = diagnostic.anchors;
    finding.related.retain(|anchor| *anchor != at);
    if !diagnostic.is_speculative {
        finding.grade = Grade::Observed;
        finding.settle(
            Verdict::Confirmed,
            "A rule decides it, and the mechanical checks found nothing against it.",
        );
    }
    fingerprint::placed(
        repo,
        finding,
        repo.project.id(&at.file)?,
        at.line,
        rule.name,
    )
}

/// A finding of `coderec findings` as a bug, if `hunt` reports its rule too.
fn adopted(repo: &Repo, original: &findings::Finding, files: &[FileId]) -> Option<Finding> {
    let rule = Rule::named(&original.rule)?;
    let adoption = rule.adoption?;
    let is_in_scope = files
        .binary_search(&repo.project.id(&original.file)?)
        .is_ok();
    let is_confirmed = original.verdict == findings::Verdict::Confirmed;
    let is_worth_judging =
        adoption.is_candidate && original.is_open() && original.severity != Severity::Low;
    if !is_in_scope || !is_confirmed && !is_worth_judging {
        return None;
    }
    let diagnostic = Diagnostic::bug(
        original.anchor(),
        &original.title,
        &original.impact,
        adoption.fix,
    )
    .related(original.related.clone())
    .at(original.severity.max(adoption.bug.severity))
    .speculative_if(adoption.is_candidate);
    // It has one id everywhere, so that one decision counts for both commands.
    Some(Finding {
        fingerprint: original.id.clone(),
        tracking: original.tracking.clone(),
        ..to_finding(repo, rule, diagnostic)?
    })
}
