use crate::check::Kind as Drift;

use super::doc_drift::diagnostics;
use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "stale-doc-path",
    Kind::Contradiction,
    Check::Repository(check),
)
.claiming_absence()
.reading_docs()
.finds("A Markdown document that links to a file which is not there, or names one.")
.spares(
    "All that the gate `refs` of `check` spares: changelogs, plans, examples, links that a \
         site generator resolves, and what git ignores.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    diagnostics(
        context,
        &[Drift::Link, Drift::Path],
        "paths in documents that do not exist",
        |it, at| {
            let steelman = format!(
                "It could be an output or the reader's own file, but no `.gitignore` covers {}, and it is not found from {}.",
                shown(&it.subject),
                code(&it.file)
            );
            let judgement = Judgement::confirmed(
                Severity::Low,
                steelman,
                format!(
                    "A reader of {} looks for a file that is not there.",
                    code(at)
                ),
            );
            judgement.unless(
                (it.kind == Drift::Path && it.level == crate::check::Level::Fail)
                    .then(|| "It is named in passing, and not linked.".to_owned()),
            )
        },
    )
}
