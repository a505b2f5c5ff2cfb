//! A file whose types others rely on, although the type checker is switched off for it.

use std::collections::BTreeSet;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unchecked-file",
    Kind::TypeGap,
    Check::Repository(check),
)
.finds(
    "A file for which the type checker is switched off, and whose declarations checked files \
     rely on.",
)
.spares(
    "Generated files, and files that nothing imports. One whose comment gives a reason is \
     DOWNGRADED.",
);

/// The switch is among the first few comments, after a licence and those for linters.
const LEADING_COMMENTS: usize = 4;

/// Fewer words than this after the switch are no reason for it.
const MIN_REASON_WORDS: usize = 3;

/// A comment that switches the type checker off.
struct Switch<'t> {
    directive: &'t str,
    has_reason: bool,
    at: Anchor,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    context.in_units(|unit| Vec::from_iter(check_file(context, unit)))
}

fn check_file(context: &Context, unit: &Unit) -> Option<Diagnostic> {
    // Plain JavaScript declares no types to rely on.
    if path::extension(&unit.path) == "js" {
        return None;
    }
    let switch = find_switch(unit)?;
    let references = context.graph.imports.references_into(unit.id).iter();
    let users: BTreeSet<Anchor> = references
        .filter(|reference| !reference.is_auxiliary)
        .map(|reference| context.at(reference.file, reference.line))
        .collect();
    if users.is_empty() {
        return None;
    }
    Some(diagnostic(switch, Vec::from_iter(users)))
}

fn find_switch(unit: &Unit) -> Option<Switch<'_>> {
    let form =
        pattern!(r"^(?://|/\*)\s*(@ts-nocheck)(.*)|^#\s*(mypy: ignore-errors|type: ignore)\s*()$");
    let first_statement = unit.body.root().children().next()?.span();
    let comments = unit.body.comments().iter().take(LEADING_COMMENTS);
    for comment in comments.filter(|comment| comment.start < first_statement.start) {
        let first_line = comment.of(unit.body.text()).lines().next()?;
        if let Some(found) = form.captures(first_line) {
            let (_, [directive, rest]) = found.extract();
            return Some(Switch {
                directive,
                has_reason: rest.split_whitespace().count() >= MIN_REASON_WORDS,
                at: Anchor::line(&unit.path, unit.line(*comment)),
            });
        }
    }
    None
}

fn diagnostic(switch: Switch, users: Vec<Anchor>) -> Diagnostic {
    let file = code(&switch.at.file);
    let place = code(&switch.at);
    let title = format!("Type checking is off in {file}");
    let steelman = format!(
        "The file could be left over or stand alone, but {} trusts the types that it declares.",
        code(&users[0])
    );
    let impact = format!(
        "A function of {file} returns what its signature rules out, and the build still passes."
    );
    let mut judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    if switch.has_reason {
        judgement.downgrade(format!("The comment at {place} gives a reason."));
    }
    let directive = code(switch.directive);
    let evidence = [
        format!("{directive} at {place} lifts what would enforce its types."),
        format!("They are assumed at {}.", listed(&users)),
    ];
    let subject = path::stem(&switch.at.file).to_owned();
    Diagnostic::new(subject, title, switch.at, judgement)
        .evidence(evidence)
        .related(users)
        .group("files in which type checking is off".to_owned())
}
