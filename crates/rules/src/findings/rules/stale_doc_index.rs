use crate::check::Kind as Drift;

use super::doc_drift::drafts;
use super::prelude::*;

pub(super) const RULE: Rule = Rule::new("stale-doc-index", Kind::Contradiction, check)
    .claiming_absence()
    .finds("An index that lacks a file of its folder, or a table that differs from its mirror.")
    .spares("All that the gate [`routing`](check.md) spares, or only warns of.")
    .reading_docs();

fn check(context: &Context) -> Vec<Draft> {
    let mut all = drafts(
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
