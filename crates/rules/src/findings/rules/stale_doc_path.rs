//! A file that a document links to or names, and that is not there.

use super::doc_drift;
use super::prelude::*;
use crate::check::{Kind as ProblemKind, Level, Problem};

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
    doc_drift::problems(context, &[ProblemKind::Link, ProblemKind::Path])
        .map(diagnostic)
        .collect()
}

fn diagnostic(problem: &Problem) -> Diagnostic {
    let steelman = format!(
        "It could be an output or the reader's own file, but no `.gitignore` covers {}, and it is \
         not found from {}.",
        shown(&problem.subject),
        code(&problem.file)
    );
    let impact = format!(
        "A reader of {} looks for a file that is not there.",
        code(doc_drift::anchor(problem))
    );
    let mut judgement = Judgement::confirmed(Severity::Low, steelman, impact);
    // A warning is downgraded anyway, and a second step would drop it.
    if problem.kind == ProblemKind::Path && problem.level == Level::Fail {
        judgement.downgrade("It is named in passing, and not linked.".to_owned());
    }
    doc_drift::diagnostic(problem, judgement)
        .group("paths in documents that do not exist".to_owned())
}
