//! Runs the rules of `hunt`, and turns their diagnostics into its findings.

use crate::findings::{Finding as Coherence, Severity, Tracking};
use coderec_facts::Unit;
use coderec_semantic::{FileId, Graph};
use coderec_source::prose::{cut, flat_code};
use coderec_source::redact;
use coderec_syntax::{Kind, Node, Role};
use rayon::prelude::*;

use crate::code::Repo;
use crate::diagnostic::Diagnostic;
use crate::hunt::{Finding, Grade, Verdict};
use crate::runner::{self, Fired};
use crate::{Output, RULES, Rule};

/// Puts `finding` at a line: gives it its evidence, and the fingerprint that `key` and that line
/// make.
pub(crate) fn place(
    repo: &Repo,
    finding: &mut Finding,
    file: FileId,
    line: u32,
    key: &str,
) -> Option<()> {
    let path = &repo.project[file].path;
    let summary = repo.project[file].summary();
    let (text, around) = match repo.unit(file).zip(summary) {
        Some((unit, summary)) => {
            let start = unit.span_of(line)?;
            let length = unit.body.text()[start.start as usize..]
                .lines()
                .next()?
                .len() as u32;
            let names = summary
                .outward(summary.around(start))
                .map(|it| summary.decl(it).name.as_str());
            (
                unit.excerpt(coderec_syntax::Span::new(start.start, start.start + length)),
                names.collect::<Vec<_>>().join("."),
            )
        }
        None => (
            redact::lines_in(path, &repo.project.tree().read_text(path).ok()?, line, line)?,
            String::new(),
        ),
    };
    (finding.file, finding.line, finding.evidence) =
        (Some(path.clone()), Some(line), cut(text.trim(), 240));
    let code = flat_code(&text);
    let fingerprint_in = |path: &String| crate::findings::id("H", &[key, path, &around, &code]);
    let former_files = repo.facts.log.former_paths(path);
    finding.fingerprint = fingerprint_in(path);
    finding.tracking = Tracking {
        aliases: former_files.iter().map(fingerprint_in).collect(),
        former_files: former_files.to_vec(),
        digest: Tracking::digest(repo.project, file, line, &[key, &around]),
        is_project_wide: false,
    };
    if let Some(label) = repo.unit(file).and_then(|unit| closure_label(unit, line)) {
        finding.tracking.set_closure(&label);
    }
    Some(())
}

/// What names the closures around a line: each call that takes one after a string, as
/// `get '/orders'`.
fn closure_label(unit: &Unit, line: u32) -> Option<String> {
    let start = unit.span_of(line)?;
    let around: Vec<Node> = unit.body.root().path_to(start).collect();
    let mut labels = Vec::new();
    for call in around.iter().filter(|node| node.kind() == Kind::Call) {
        let is_in_closure = around
            .iter()
            .any(|node| node.kind() == Kind::Lambda && node.id() > call.id());
        if let (Some(callee), Some(name)) = (call.get(Role::Callee), call.get(Role::Arg))
            && is_in_closure
            && name.kind() == Kind::Str
            && name.span().end <= start.start
        {
            let name = unit.excerpt(name.span());
            labels.push(format!(
                "{} {}",
                callee.name().unwrap_or(callee.text()),
                name.trim_matches(['"', '\'', '`'])
            ));
        }
    }
    (!labels.is_empty()).then(|| labels.join("\n"))
}

fn finding(repo: &Repo, rule: &Rule, diagnostic: Diagnostic) -> Option<Finding> {
    let bug = rule.in_hunt()?;
    let at = diagnostic.anchor().clone();
    let mut finding = Finding::new(
        rule.name,
        bug.finder,
        diagnostic.judgement.severity.unwrap_or(bug.severity),
        "rules",
        [
            diagnostic.title,
            diagnostic.judgement.impact,
            diagnostic.fix,
        ],
    );
    place(
        repo,
        &mut finding,
        repo.project.id(&at.file)?,
        at.line,
        rule.name,
    )?;
    finding.related = diagnostic.anchors;
    finding.related.retain(|anchor| *anchor != at);
    if !diagnostic.is_speculative {
        finding.grade = Grade::Observed;
        finding.settle(
            Verdict::Confirmed,
            "A rule decides it, and the mechanical checks found nothing against it.",
        );
    }
    Some(finding)
}

/// A finding of `coderec findings` as a bug, if `hunt` reports its rule too.
fn adopted(repo: &Repo, original: &Coherence, files: &[FileId]) -> Option<Finding> {
    let rule = Rule::named(&original.rule)?;
    let adoption = rule.adoption?;
    files
        .binary_search(&repo.project.id(&original.file)?)
        .ok()?;
    let is_confirmed = original.verdict == crate::findings::Verdict::Confirmed;
    let is_worth_judging =
        adoption.is_candidate && original.is_open() && original.severity < Severity::Low;
    if !is_confirmed && !is_worth_judging {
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
        ..finding(repo, rule, diagnostic)?
    })
}

fn own_rules() -> Vec<&'static Rule> {
    RULES
        .iter()
        .filter(|rule| matches!(rule.output, Output::Bug(_)))
        .collect()
}

fn findings(repo: &Repo, fired: Vec<Fired>) -> Vec<Finding> {
    fired
        .into_par_iter()
        .filter_map(|(rule, diagnostic)| finding(repo, rule, diagnostic))
        .collect()
}

/// `files` are sorted. A finding that is not confirmed is a candidate.
pub(crate) fn find(repo: &Repo, files: &[FileId], coherence: &[Coherence]) -> Vec<Finding> {
    let mut all = findings(repo, runner::on_files(repo, files, &own_rules()));
    all.extend(
        coherence
            .iter()
            .filter_map(|original| adopted(repo, original, files)),
    );
    all
}

/// What the rules that compare two states find in `files`, given the graph from `before` a change.
pub(crate) fn find_in_change(repo: &Repo, before: &Graph, files: &[FileId]) -> Vec<Finding> {
    findings(
        repo,
        runner::on_change(before, repo.facts.graph, files, &own_rules()),
    )
}
