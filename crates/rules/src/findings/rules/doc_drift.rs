//! Turns what the gates of `coderec check` find in documents into contradictions.

use super::prelude::*;
use crate::check::{Kind as ProblemKind, Level, Problem};

/// The problems of `kinds` that are worth a finding.
pub(super) fn problems<'c>(
    context: &'c Context,
    kinds: &'c [ProblemKind],
) -> impl Iterator<Item = &'c Problem> {
    // A warning is for `check` alone, unless history shows that the thing once existed.
    context.drift.iter().filter(|problem| {
        kinds.contains(&problem.kind)
            && (problem.level == Level::Fail || problem.detail.starts_with("It was"))
    })
}

pub(super) fn anchor(problem: &Problem) -> Anchor {
    Anchor::line(&problem.file, problem.line)
}

/// A problem that its gate only warns of is one step lower than `judgement`.
pub(super) fn diagnostic(problem: &Problem, mut judgement: Judgement) -> Diagnostic {
    if problem.level == Level::Warn {
        let doubt = "The document may mean something that is not this repository's.";
        judgement.downgrade(doubt.to_owned());
    }
    let at = anchor(problem);
    let title = format!("{} {}", code(&problem.file), problem.message);
    let evidence = if problem.detail.is_empty() {
        format!("{} has {}.", code(&at), shown(&problem.subject))
    } else {
        problem.detail.clone()
    };
    Diagnostic::new(&problem.subject, title, at, judgement).evidence([evidence])
}
