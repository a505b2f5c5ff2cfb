//! An index or a mirrored table in a document that is out of step.

use super::doc_drift;
use super::prelude::*;
use crate::check::{Kind as ProblemKind, Problem};

pub(crate) const RULE: Rule = Rule::finding(
    "stale-doc-index",
    Kind::Contradiction,
    Check::Repository(check),
)
.claiming_absence()
.reading_docs()
.finds("An index that lacks a file of its folder, or a table that differs from its mirror.")
.spares("All that the gate `routing` of `check` spares, or only warns of.");

fn check(context: &Context) -> Vec<Diagnostic> {
    doc_drift::problems(context, &[ProblemKind::Index, ProblemKind::Mirror])
        // A row that leads nowhere is reported as a stale path already.
        .filter(|problem| !problem.message.ends_with("which does not exist"))
        .map(diagnostic)
        .collect()
}

fn diagnostic(problem: &Problem) -> Diagnostic {
    let steelman = format!(
        "{} could be left out on purpose, but all the rest is kept in step, and no exemption says \
         so.",
        shown(&problem.subject)
    );
    let impact = format!(
        "A reader of {} is not led to it, or is told otherwise elsewhere.",
        code(doc_drift::anchor(problem))
    );
    let judgement = Judgement::confirmed(Severity::Low, steelman, impact);
    doc_drift::diagnostic(problem, judgement)
        .group("gaps in indexes and mirrored tables".to_owned())
}
