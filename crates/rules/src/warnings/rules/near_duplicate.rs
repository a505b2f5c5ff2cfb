//! Two files with nearly the same lines.

use super::warning;
use crate::Rule;
use crate::diagnostic::{Diagnostic, Severity};
use crate::warnings::copies::{NEAR, Pair};
use crate::warnings::{Context, Fields};

pub(crate) const RULE: Rule = Rule::warning("near-duplicate", check)
    .finds("Two files of one folder or one name with 85% of their lines in common.")
    .spares("Short files, translations, and four or more alike, which follow a pattern.");

fn check(context: &Context) -> Vec<Diagnostic> {
    let near = context
        .copies
        .pairs
        .iter()
        .filter(|pair| pair.similarity >= NEAR);
    near.map(|pair| report(context, pair)).collect()
}

fn report(context: &Context, pair: &Pair) -> Diagnostic {
    let [a, b] = context.copies.ends(pair);
    let percent = pair.similarity * 100.0;
    let concern = format!(
        "{} and {} have {percent:.0}% of their lines in common.",
        a.path, b.path
    );
    let action = if pair.is_mistakable {
        "Keep one, and point the other's users at it."
    } else {
        "A fix to one may belong in the other too."
    };
    // The warning on a backup folder stands for all that is in it.
    let severity = if pair.is_mistakable && !a.is_in_backup && !b.is_in_backup {
        Severity::High
    } else {
        Severity::Low
    };
    let fields = Fields::NearDuplicate {
        similarity: percent.round() / 100.0,
    };
    warning(fields, a.path, [a.path, b.path], concern, action).at(severity)
}
