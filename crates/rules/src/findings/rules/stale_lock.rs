//! A manifest that asks for one exact version while the lock file holds another.

use std::collections::{BTreeMap, BTreeSet};

use coderec_semantic::Dependency;

use super::prelude::*;
use super::version_conflict::{module_of, users};

pub(crate) const RULE: Rule = Rule::finding(
    "stale-lock",
    Kind::VersionConflict,
    Check::Repository(check),
)
.claiming_absence()
.finds("A lock file that holds another version than the one that a manifest pins.")
.spares("Versions that an override forces.");

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut by_lock: BTreeMap<&str, Vec<Mismatch>> = BTreeMap::new();
    for mismatch in context
        .graph
        .packages
        .dependencies
        .iter()
        .filter_map(Mismatch::of)
    {
        by_lock
            .entry(&mismatch.locked.file)
            .or_default()
            .push(mismatch);
    }
    by_lock
        .into_iter()
        .map(|(lock, mismatches)| diagnostic(context, lock, mismatches))
        .collect()
}

struct Mismatch<'d> {
    dependency: &'d Dependency,
    pin: &'d str,
    version: &'d str,
    locked: &'d Anchor,
}

/// `1.2.0+cpu` and `1.2` are one release.
fn release(version: &str) -> &str {
    version
        .split('+')
        .next()
        .unwrap_or_default()
        .trim_end_matches(".0")
}

impl<'d> Mismatch<'d> {
    fn of(dependency: &'d Dependency) -> Option<Self> {
        let pin = dependency.pin.as_deref()?;
        let version = dependency.version.as_deref()?;
        let locked = dependency.evidence.as_ref()?;
        // Letters and leading zeros have several spellings in Python's versions.
        let is_plain = |version: &str| {
            release(version).split('.').all(|part| {
                part.parse::<u32>()
                    .is_ok_and(|number| number.to_string() == part)
            })
        };
        (release(pin) != release(version) && is_plain(pin) && is_plain(version)).then_some(Self {
            dependency,
            pin,
            version,
            locked,
        })
    }
}

fn diagnostic(context: &Context, lock: &str, mut all: Vec<Mismatch>) -> Diagnostic {
    let overridden = |it: &Mismatch| {
        context
            .graph
            .packages
            .override_of(&context.graph.project, &it.dependency.name)
    };
    if all.iter().any(|it| overridden(it).is_none()) {
        all.retain(|it| overridden(it).is_none());
    }
    let first = &all[0];
    let names = some_of(all.iter().map(|it| code(&it.dependency.name)), 3);
    let impact = format!(
        "An install that trusts {} gives {} {} or refuses to run; one that does not gives {}.",
        code(lock),
        code(&first.dependency.name),
        code(first.version),
        code(first.pin)
    );
    let judgement = match overridden(first) {
        Some(anchor) => Judgement::dropped(format!(
            "{} overrides the version on purpose.",
            code(anchor)
        )),
        None if lock.ends_with("pnpm-lock.yaml") => Judgement::downgraded(
            "pnpm may take an override from its own config, which was not read.".to_owned(),
            impact,
        ),
        None => Judgement::confirmed(
            Severity::Medium,
            format!("An override would explain it, but no manifest has one for {names}."),
            impact,
        ),
    };
    let told = |it: &Mismatch| {
        format!(
            "{} asks for {}, and {} holds {}.",
            code(&it.dependency.declared),
            code(it.pin),
            code(it.locked),
            code(it.version)
        )
    };
    Diagnostic {
        subject: lock.to_owned(),
        title: format!("{} does not hold the pinned version of {names}", code(lock)),
        anchors: all
            .iter()
            .flat_map(|it| [it.dependency.declared.clone(), it.locked.clone()])
            .collect(),
        evidence: all.iter().map(told).collect(),
        judgement,
        modules: all
            .iter()
            .filter_map(|it| module_of(context, it.dependency))
            .collect(),
        blast_radius: all
            .iter()
            .flat_map(|it| users(context, it.dependency))
            .collect::<BTreeSet<_>>()
            .len(),
        ..Diagnostic::default()
    }
}

#[cfg(test)]
mod tests {
    use crate::findings::Verdict;
    use crate::findings::fixture::verdicts;

    #[test]
    fn a_pin_that_the_lock_ignores_is_found_unless_overridden() {
        let repository = |pin: &str, rest: &str| {
            format!(
                "-- package.json --\n{{\"dependencies\": {{\"ms\": \"{pin}\"}}{rest}}}\n-- package-lock.json --\n{{\"packages\": {{\"node_modules/ms\": {{\"version\": \"2.1.3\"}}}}}}\n"
            )
        };
        assert_eq!(
            verdicts("stale-lock", &repository("2.0.0", "")),
            [Verdict::Confirmed]
        );
        assert_eq!(
            verdicts(
                "stale-lock",
                &repository("2.0.0", ", \"overrides\": {\"ms\": \"2.1.3\"}")
            ),
            [Verdict::Dropped]
        );
        assert_eq!(verdicts("stale-lock", &repository("2.1.3", "")), []);
        assert_eq!(verdicts("stale-lock", &repository("^2.0.0", "")), []);
    }
}
