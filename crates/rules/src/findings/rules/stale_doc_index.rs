use crate::check::Kind as Drift;

use super::doc_drift::diagnostics;
use super::prelude::*;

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
    let mut all = diagnostics(
        context,
        &[Drift::Index, Drift::Mirror],
        "gaps in indexes and mirrored tables",
        |it, at| {
            let steelman = format!(
                "{} could be left out on purpose, but all the rest is kept in step, and no exemption says so.",
                shown(&it.subject)
            );
            Judgement::confirmed(
                Severity::Low,
                steelman,
                format!(
                    "A reader of {} is not led to it, or is told otherwise elsewhere.",
                    code(at)
                ),
            )
        },
    );
    // A row that leads nowhere is a stale path already.
    all.retain(|it| !it.title.ends_with("which does not exist"));
    all
}
