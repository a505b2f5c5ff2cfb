//! Applies the exemptions in the config and the suppressions in comments. Each needs a reason, and
//! one that does nothing is a finding itself.

use std::collections::BTreeSet;

use coderec_facts::words::Place;
use coderec_packs::Suppression;
use coderec_semantic::{FileId, FileRole};
use coderec_source::prose::{code, cut};
use coderec_source::{Anchor, redact};

use crate::diagnostic::{Diagnostic, Judgement};
use crate::findings::context::{Context, shown};
use crate::findings::rules::co_change;
use crate::findings::{Excuse, Finding, Kind, Suppressed, Tracked, Verdict, suppressions};
use crate::rule::{Check, Rule};

/// Its check finds nothing, since [`apply`] can only run once all other rules have.
pub(crate) const RULE: Rule = Rule::finding(
    "idle-exemption",
    Kind::Contradiction,
    Check::Repository(|_| Vec::new()),
)
.finds(
    "An exemption or a suppression that matches no finding, or a suppression that gives no \
     reason.",
)
.spares(
    "An exemption in a config outside the source, and one for a rule that needs history when \
     there is none.",
);

/// A reason is cut to this many bytes, since the report repeats it for each finding.
const MAX_REASON_BYTES: usize = 400;

/// Drops what is exempt, and gives a diagnostic for each exemption that does nothing.
pub(crate) fn apply(context: &Context, findings: &mut [Finding]) -> Vec<Diagnostic> {
    let mut idle = apply_config(context, findings);
    for file in files_with_suppressions(context) {
        let text = context.text(file);
        let unit = if context.file(file).is_source() {
            context.unit(file)
        } else {
            None
        };
        for suppression in suppressions(&text, unit) {
            idle.extend(apply_comment(context, file, &suppression, findings));
        }
    }
    idle
}

fn apply_config(context: &Context, findings: &mut [Finding]) -> Vec<Diagnostic> {
    let policy = &context.graph.policy;
    let mut idle = Vec::new();
    for (exemption, line) in &policy.exemptions {
        let excuse = Excuse {
            reason: tidy_reason(&exemption.reason),
            anchor: policy.is_inside.then(|| Anchor::line(&policy.file, *line)),
        };
        let is_used = drop_matching(findings, &excuse, |finding| {
            let symbol = finding.symbol.as_deref();
            exemption.is_for(&finding.rule, &finding.ids(), &finding.file, symbol)
        });
        let rule = exemption.rule.as_deref();
        let is_for_other_run = rule.is_some_and(|rule| has_not_run(context, rule))
            || exemption.id.as_deref().is_some_and(is_id_of_hunt);
        if !is_used
            && !is_for_other_run
            && let Some(at) = excuse.anchor
        {
            idle.push(unmatched(&excuse.reason, at));
        }
    }
    idle
}

fn files_with_suppressions(context: &Context) -> BTreeSet<FileId> {
    [Suppression::MARK, "coderec-ignore-file"]
        .iter()
        .flat_map(|mark| context.words.all(mark))
        .filter(|mention| mention.place != Place::Doc)
        .map(|mention| mention.file)
        .filter(|file| context.file(*file).role != FileRole::Test)
        .collect()
}

/// Drops the findings that one comment covers. Gives a diagnostic if the comment does nothing.
fn apply_comment(
    context: &Context,
    file: FileId,
    suppression: &Suppressed,
    findings: &mut [Finding],
) -> Option<Diagnostic> {
    let comment = &suppression.comment;
    let at = context.at(file, suppression.line);
    if comment.reason.is_empty() {
        return Some(without_reason(at));
    }
    let excuse = Excuse {
        reason: tidy_reason(comment.reason),
        anchor: Some(at.clone()),
    };
    let is_used = drop_matching(findings, &excuse, |finding| {
        // A finding about a whole file is at its first line, where no comment can stand above it.
        let is_about_file =
            finding.line == 1 && finding.symbol.is_none() && !comment.names.is_empty();
        finding.file == at.file
            && (suppression.covered.contains(&finding.line) || is_about_file)
            && comment.is_for(&finding.rule, &finding.ids())
    });
    let is_for_other_run = comment
        .names
        .iter()
        .any(|name| has_not_run(context, &name.to_lowercase()) || is_id_of_hunt(name));
    if is_used || is_for_other_run {
        return None;
    }
    Some(unmatched(&excuse.reason, at))
}

/// Drops each finding that `matches`, and says whether there was any.
fn drop_matching(
    findings: &mut [Finding],
    excuse: &Excuse,
    matches: impl Fn(&Finding) -> bool,
) -> bool {
    let mut has_matched = false;
    for finding in findings {
        if matches(finding) {
            finding.verdict = Verdict::Dropped;
            finding.exemption = Some(excuse.clone());
            has_matched = true;
        }
    }
    has_matched
}

/// Whether `rule` belongs to another command, or lacks the history that it needs.
fn has_not_run(context: &Context, rule: &str) -> bool {
    let lacks_history = rule == co_change::RULE.name && context.log.commits().len() < 2;
    lacks_history || Rule::named(rule).is_some_and(|rule| rule.kind().is_none())
}

fn is_id_of_hunt(id: &str) -> bool {
    id.to_uppercase().starts_with("H-")
}

fn tidy_reason(written: &str) -> String {
    let one_line = written.split_whitespace().collect::<Vec<_>>().join(" ");
    cut(&redact::clean(&one_line), MAX_REASON_BYTES)
}

fn unmatched(reason: &str, at: Anchor) -> Diagnostic {
    let title = "An exemption matches no finding".to_owned();
    let steelman = format!(
        "What {} excused may come back, and until then it hides nothing.",
        code(&at)
    );
    let impact = "A later finding that it happens to match would be dropped for a reason that was \
                  not written for it.";
    Diagnostic::new(reason, title, at, Judgement::downgraded(steelman, impact))
        .evidence([format!("Its reason is {}.", shown(reason))])
        .group("exemptions that match no finding".to_owned())
}

fn without_reason(at: Anchor) -> Diagnostic {
    let title = "A suppression gives no reason, and does not count".to_owned();
    let steelman = format!(
        "Whoever wrote {} may have had a reason, but the next reader cannot check it.",
        code(&at)
    );
    let impact = "The finding that it is meant to drop stays open.";
    let judgement = Judgement::downgraded(steelman, impact);
    let form = code(format!("{} RULE: REASON", Suppression::MARK));
    Diagnostic::new(Suppression::MARK, title, at, judgement)
        .evidence([format!("The form is {form}.")])
}
