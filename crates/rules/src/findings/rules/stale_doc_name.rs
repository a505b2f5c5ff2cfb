use crate::check::Kind as Drift;

use super::doc_drift::diagnostics;
use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "stale-doc-name",
    Kind::Contradiction,
    Check::Repository(check),
)
.claiming_absence()
.reading_docs()
.finds("A Markdown document that names a heading, a line, a symbol or a flag which is not there.")
.spares("All that the gates `refs` and `commands` of `check` spare, or only warn of.");

fn check(context: &Context) -> Vec<Diagnostic> {
    let of_kind = |kind, group, severity, excuse: &str, cost: &str| {
        diagnostics(context, &[kind], group, |it, at| {
            Judgement::confirmed(
                severity,
                excuse.replace("{}", &shown(&it.subject)),
                format!("A reader of {} {cost}.", code(at)),
            )
        })
    };
    [
        of_kind(
            Drift::Anchor,
            "links to headings or lines that do not exist",
            Severity::Low,
            "A site generator could add the anchor of {}, but the file is shown as it is.",
            "lands at the top of the page",
        ),
        of_kind(
            Drift::Symbol,
            "names in documents that the source lacks",
            Severity::Low,
            "{} could come from a library, but it is given as this repository's, and no source file has it there.",
            "looks for code that is not there",
        ),
        of_kind(
            Drift::Flag,
            "flags in documents that no parser declares",
            Severity::Medium,
            "{} could be passed on, but the program's parser refuses flags that it does not know.",
            "gets a usage error",
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}
