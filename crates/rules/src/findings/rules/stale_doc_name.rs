//! A heading, a line, a symbol or a flag that a document names and the source lacks.

use super::doc_drift;
use super::prelude::*;
use crate::check::{Kind as ProblemKind, Problem};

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
    let mut diagnostics = Vec::new();
    diagnostics.extend(doc_drift::problems(context, &[ProblemKind::Anchor]).map(stale_anchor));
    diagnostics.extend(doc_drift::problems(context, &[ProblemKind::Symbol]).map(stale_symbol));
    diagnostics.extend(doc_drift::problems(context, &[ProblemKind::Flag]).map(stale_flag));
    diagnostics
}

fn stale_anchor(problem: &Problem) -> Diagnostic {
    let steelman = format!(
        "A site generator could add the anchor of {}, but the file is shown as it is.",
        shown(&problem.subject)
    );
    let impact = impact(problem, "lands at the top of the page");
    let judgement = Judgement::confirmed(Severity::Low, steelman, impact);
    doc_drift::diagnostic(problem, judgement)
        .group("links to headings or lines that do not exist".to_owned())
}

fn stale_symbol(problem: &Problem) -> Diagnostic {
    let steelman = format!(
        "{} could come from a library, but it is given as this repository's, and no source file \
         has it there.",
        shown(&problem.subject)
    );
    let impact = impact(problem, "looks for code that is not there");
    let judgement = Judgement::confirmed(Severity::Low, steelman, impact);
    doc_drift::diagnostic(problem, judgement)
        .group("names in documents that the source lacks".to_owned())
}

fn stale_flag(problem: &Problem) -> Diagnostic {
    let steelman = format!(
        "{} could be passed on, but the program's parser refuses flags that it does not know.",
        shown(&problem.subject)
    );
    let impact = impact(problem, "gets a usage error");
    let judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    doc_drift::diagnostic(problem, judgement)
        .group("flags in documents that no parser declares".to_owned())
}

fn impact(problem: &Problem, outcome: &str) -> String {
    let at = code(doc_drift::anchor(problem));
    format!("A reader of {at} {outcome}.")
}
