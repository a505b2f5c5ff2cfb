//! Turns a rule's diagnostic into a finding, after the doubts that apply to every rule.

use coderec_formats::Format;
use coderec_semantic::ModuleId;
use coderec_source::prose::code;
use coderec_source::{Anchor, Omission, path, redact};
use rustc_hash::FxHashSet;

use crate::Rule;
use crate::diagnostic::Diagnostic;
use crate::findings::boundary::boundary;
use crate::findings::context::{Context, folder_of};
use crate::findings::{Finding, Grade, Group, Kind, Severity, Verdict, exemptions, ids};

/// A finding keeps this many related places, so that a common fault does not swell the report.
const MAX_RELATED: usize = 20;

/// Gives `None` if the diagnostic is only about generated or vendored code.
pub(super) fn finish(
    context: &Context,
    rule: &Rule,
    mut diagnostic: Diagnostic,
) -> Option<Finding> {
    let kind = rule.kind()?;
    let project = context.project();
    let mut seen = FxHashSet::default();
    diagnostic
        .anchors
        .retain(|anchor| seen.insert(anchor.to_string()));
    let at = diagnostic.anchors.first()?.clone();

    // A rule of the user's own config says itself which files it is for.
    if diagnostic.own_rule.is_none() {
        let anchors = &diagnostic.anchors;
        if anchors.iter().all(|anchor| is_foreign(context, anchor)) {
            return None;
        }
        downgrade_if_in_sample(context, rule, &mut diagnostic);
    }
    if kind == Kind::DeadCode {
        downgrade_if_in_copied_project(context, &mut diagnostic);
        if rule.claims_absence {
            downgrade_if_submodule_is_absent(context, &mut diagnostic);
        }
    }
    let (grade, verdict) = if diagnostic.is_speculative {
        let verdict = diagnostic.judgement.verdict.max(Verdict::Downgraded);
        (Grade::Speculative, verdict)
    } else {
        (Grade::Structural, diagnostic.judgement.verdict)
    };

    let modules = module_paths(context, &diagnostic);
    let blast_radius = blast_radius(&diagnostic);
    diagnostic.anchors.truncate(MAX_RELATED + 1);
    for anchor in &diagnostic.anchors {
        if let Some(file) = project.id(&anchor.file) {
            project.record_dependency(file);
        }
    }

    let rule_name = diagnostic.own_rule.as_deref().unwrap_or(rule.name);
    let identity = ids::Identity {
        kind,
        rule: rule_name,
        subject: &redact::clean(&diagnostic.subject),
    };
    Some(Finding {
        id: identity.id(),
        tracking: identity.tracking(context, &at, rule.is_project_wide),
        kind,
        rule: rule_name.to_owned(),
        severity: diagnostic.judgement.severity.unwrap_or(Severity::Low),
        grade,
        verdict,
        title: diagnostic.title,
        symbol: diagnostic
            .symbol
            .map(|symbol| redact::clean(&symbol).into_owned()),
        boundary: boundary(context, &diagnostic.anchors),
        related: diagnostic.anchors.split_off(1),
        evidence: diagnostic.evidence,
        steelman: diagnostic.judgement.steelman,
        impact: diagnostic.judgement.impact,
        modules,
        blast_radius,
        // A group's id depends on the verdict, which an exemption may still change.
        group: diagnostic.group.map(|of| Group {
            id: String::new(),
            of,
        }),
        exemption: None,
        file: at.file,
        line: at.line,
    })
}

fn is_foreign(context: &Context, anchor: &Anchor) -> bool {
    let file = context.project().id(&anchor.file);
    file.is_some_and(|file| context.file(file).role.is_foreign())
}

fn downgrade_if_in_sample(context: &Context, rule: &Rule, diagnostic: &mut Diagnostic) {
    let is_in_sample = |anchor: &Anchor| {
        let Some(id) = context.project().id(&anchor.file) else {
            return false;
        };
        let file = context.file(id);
        file.is_sample()
            && !Format::Workflow.matches(&file.path)
            && (file.is_source() || !rule.reads_docs)
    };
    if rule.name != exemptions::RULE.name && diagnostic.anchors.iter().all(is_in_sample) {
        let file = code(&diagnostic.anchor().file);
        let reason = format!("{file} is an example or a script, and no part of the product.");
        diagnostic.judgement.downgrade(reason);
    }
}

fn downgrade_if_in_copied_project(context: &Context, diagnostic: &mut Diagnostic) {
    if diagnostic.judgement.verdict != Verdict::Confirmed {
        return;
    }
    let Some(licence) = foreign_licence(context, &diagnostic.anchor().file) else {
        return;
    };
    diagnostic.judgement.downgrade(format!(
        "{} marks a copy of another project, which may be kept whole.",
        code(licence)
    ));
    diagnostic.group = Some(format!(
        "unused parts of the copied project in {}",
        folder_of(licence)
    ));
}

/// The licence of a folder around `file` that holds none of the repository's own packages.
fn foreign_licence<'g>(context: &Context<'g>, file: &str) -> Option<&'g str> {
    let packages = &context.graph.packages.all;
    // A licence at the root or one level below it is the repository's own.
    let folders = path::ancestors(file).skip(1);
    for folder in folders.filter(|folder| folder.contains('/')) {
        if let Some(licence) = context.licences.get(folder)
            && !packages
                .iter()
                .any(|package| path::is_within(&package.dir, folder))
        {
            return Some(licence);
        }
    }
    None
}

fn downgrade_if_submodule_is_absent(context: &Context, diagnostic: &mut Diagnostic) {
    let left_out = context.project().listing().left_out();
    let absent = left_out
        .iter()
        .find(|entry| entry.reason == Omission::AbsentSubmodule);
    if let Some(submodule) = absent
        && diagnostic.judgement.verdict == Verdict::Confirmed
    {
        diagnostic.judgement.downgrade(format!(
            "The submodule {} is not checked out, and may use it.",
            code(&submodule.path)
        ));
    }
}

/// The modules that the diagnostic names, or else those of its anchors.
fn module_paths(context: &Context, diagnostic: &Diagnostic) -> Vec<String> {
    let mut modules: Vec<ModuleId> = diagnostic.modules.clone();
    if modules.is_empty() {
        let anchors = diagnostic.anchors.iter();
        modules = anchors
            .filter_map(|anchor| context.modules.of(context.project().id(&anchor.file)?))
            .collect();
    }
    modules.sort_unstable();
    modules.dedup();
    modules
        .into_iter()
        .map(|module| context.modules[module].path().to_owned())
        .collect()
}

/// The number of files that the diagnostic gives, or else the number among its anchors.
fn blast_radius(diagnostic: &Diagnostic) -> usize {
    if diagnostic.blast_radius > 0 {
        return diagnostic.blast_radius;
    }
    let files = diagnostic.anchors.iter().map(|anchor| &anchor.file);
    files.collect::<FxHashSet<_>>().len()
}
