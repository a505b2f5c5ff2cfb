//! A manifest that asks for one exact version while the lock file holds another.

use std::collections::BTreeSet;

use coderec_semantic::Dependency;

use super::dependencies::{dependent_module, importers};
use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "stale-lock",
    Kind::VersionConflict,
    Check::Repository(check),
)
.claiming_absence()
.finds("A lock file that holds another version than the one that a manifest pins.")
.spares("Versions that an override forces.");

/// How many packages the title names.
const SHOWN_NAMES: usize = 3;

struct Mismatch<'g> {
    dependency: &'g Dependency,
    pinned: &'g str,
    locked: &'g str,
    locked_at: &'g Anchor,
    /// The entry that forces a version on the whole workspace, if there is one.
    override_at: Option<Anchor>,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let dependencies = context.graph.packages.dependencies.iter();
    let mismatches = dependencies.filter_map(|dependency| mismatch(context, dependency));
    let mut diagnostics = Vec::new();
    for (lock, mut mismatches) in group_by(mismatches, |found| found.locked_at.file.as_str()) {
        // Those that an override explains are shown only if there are no others.
        if mismatches.iter().any(|found| found.override_at.is_none()) {
            mismatches.retain(|found| found.override_at.is_none());
        }
        diagnostics.push(diagnostic(context, lock, &mismatches));
    }
    diagnostics
}

fn mismatch<'g>(context: &Context, dependency: &'g Dependency) -> Option<Mismatch<'g>> {
    let pinned = dependency.pin.as_deref()?;
    let locked = dependency.version.as_deref()?;
    if release(pinned) == release(locked) || !is_canonical(pinned) || !is_canonical(locked) {
        return None;
    }
    let packages = &context.graph.packages;
    Some(Mismatch {
        dependency,
        pinned,
        locked,
        locked_at: dependency.evidence.as_ref()?,
        override_at: packages.override_of(context.project(), &dependency.name),
    })
}

/// The form in which `1.2.0+cpu` and `1.2` are equal.
fn release(version: &str) -> &str {
    let public = version.split('+').next().unwrap_or_default();
    public.trim_end_matches(".0")
}

/// Whether `version` has only one spelling. Letters and leading zeros have several in Python.
fn is_canonical(version: &str) -> bool {
    release(version).split('.').all(|part| {
        part.parse::<u32>()
            .is_ok_and(|number| number.to_string() == part)
    })
}

fn diagnostic(context: &Context, lock: &str, mismatches: &[Mismatch]) -> Diagnostic {
    let names = mismatches.iter().map(|found| code(&found.dependency.name));
    let names = some_of(names, SHOWN_NAMES);
    let mut diagnostic = Diagnostic {
        subject: lock.to_owned(),
        title: format!("{} does not hold the pinned version of {names}", code(lock)),
        judgement: judge(lock, &mismatches[0], &names),
        ..Diagnostic::default()
    };
    let mut affected = BTreeSet::new();
    for mismatch in mismatches {
        let dependency = mismatch.dependency;
        diagnostic.anchors.push(dependency.declared.clone());
        diagnostic.anchors.push(mismatch.locked_at.clone());
        diagnostic.evidence.push(format!(
            "{} asks for {}, and {} holds {}.",
            code(&dependency.declared),
            code(mismatch.pinned),
            code(mismatch.locked_at),
            code(mismatch.locked)
        ));
        let module = dependent_module(context, dependency);
        diagnostic.modules.extend(module);
        affected.extend(importers(context, dependency));
    }
    diagnostic.blast_radius = affected.len();
    diagnostic
}

fn judge(lock: &str, first: &Mismatch, names: &str) -> Judgement {
    if let Some(at) = &first.override_at {
        return Judgement::dropped(format!("{} overrides the version on purpose.", code(at)));
    }
    let impact = format!(
        "An install that trusts {} gives {} {} or refuses to run; one that does not gives {}.",
        code(lock),
        code(&first.dependency.name),
        code(first.locked),
        code(first.pinned)
    );
    if lock.ends_with("pnpm-lock.yaml") {
        let steelman = "pnpm may take an override from its own config, which was not read.";
        return Judgement::downgraded(steelman.to_owned(), impact);
    }
    let steelman = format!("An override would explain it, but no manifest has one for {names}.");
    Judgement::confirmed(Severity::Medium, steelman, impact)
}

#[cfg(test)]
mod tests {
    use crate::findings::Verdict;
    use crate::findings::fixture::verdicts;

    /// The verdicts for a manifest that asks for `pin` and has `rest`, beside a lock with 2.1.3.
    fn verdicts_for(pin: &str, rest: &str) -> Vec<Verdict> {
        let repository = format!(
            r#"-- package.json --
{{"dependencies": {{"ms": "{pin}"}}{rest}}}
-- package-lock.json --
{{"packages": {{"node_modules/ms": {{"version": "2.1.3"}}}}}}
"#
        );
        verdicts("stale-lock", &repository)
    }

    #[test]
    fn a_pin_that_the_lock_ignores_is_found_unless_overridden() {
        let overrides = r#", "overrides": {"ms": "2.1.3"}"#;
        assert_eq!(verdicts_for("2.0.0", ""), [Verdict::Confirmed]);
        assert_eq!(verdicts_for("2.0.0", overrides), [Verdict::Dropped]);
        assert_eq!(verdicts_for("2.1.3", ""), []);
        assert_eq!(verdicts_for("^2.0.0", ""), []);
    }
}
