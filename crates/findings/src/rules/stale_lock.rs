//! A manifest that asks for one exact version while the lock file holds another.

use coderec_graph::Dependency;
use coderec_source::prose::code;

use super::version_conflict::{module_of, users};
use super::{Context, Draft, Judgement, Rule};
use crate::{Kind, Severity};

pub(super) const RULE: Rule = Rule { name: "stale-lock", kind: Kind::VersionConflict, check };

fn check(context: &Context) -> Vec<Draft> {
    context.graph.packages.dependencies.iter().filter_map(|dependency| draft(context, dependency)).collect()
}

/// `1.2.0+cpu` and `1.2` are one release.
fn release(version: &str) -> &str {
    version.split('+').next().unwrap_or_default().trim_end_matches(".0")
}

fn draft(context: &Context, it: &Dependency) -> Option<Draft> {
    let (pin, version, locked) = (it.pin.as_ref()?, it.version.as_ref()?, it.evidence.as_ref()?);
    // Letters have several spellings in Python's versions.
    let is_plain = |version: &str| {
        release(version).split('.').all(|part| part.parse::<u32>().is_ok() && (part == "0" || !part.starts_with('0')))
    };
    if release(pin) == release(version) || !is_plain(pin) || !is_plain(version) {
        return None;
    }
    let (name, lock) = (code(&it.name), code(&locked.file));
    let impact = format!(
        "An install that trusts {lock} gives {} or refuses to run; one that does not gives {}.",
        code(version),
        code(pin)
    );
    let judgement = match context.graph.packages.override_of(&context.graph.project, &it.name) {
        Some(anchor) => Judgement::dropped(format!("{} overrides the version on purpose.", code(anchor))),
        None if locked.file.ends_with("pnpm-lock.yaml") => Judgement::downgraded(
            "pnpm may take an override from its own config, which was not read.".to_owned(),
            impact,
        ),
        None => Judgement::confirmed(
            Severity::Medium,
            format!("An override would explain it, but no manifest has one for {name}."),
            impact,
        ),
    };
    Some(Draft {
        subject: format!("{} {}", it.workspace, it.name),
        title: format!("{name} is pinned to {}, but locked at {}", code(pin), code(version)),
        anchors: vec![it.declared.clone(), locked.clone()],
        evidence: vec![
            format!("{} asks for {}.", code(&it.declared), code(&it.specifier)),
            format!("{} holds {}.", code(locked), code(version)),
        ],
        judgement,
        modules: module_of(context, it).into_iter().collect(),
        blast_radius: users(context, it).len(),
    })
}

#[cfg(test)]
mod tests {
    use crate::Verdict;
    use crate::fixture::verdicts;

    #[test]
    fn a_pin_that_the_lock_ignores_is_found_unless_overridden() {
        let repository = |pin: &str, rest: &str| {
            format!(
                "-- package.json --\n{{\"dependencies\": {{\"ms\": \"{pin}\"}}{rest}}}\n-- package-lock.json --\n{{\"packages\": {{\"node_modules/ms\": {{\"version\": \"2.1.3\"}}}}}}\n"
            )
        };
        assert_eq!(verdicts("stale-lock", &repository("2.0.0", "")), [Verdict::Confirmed]);
        assert_eq!(
            verdicts("stale-lock", &repository("2.0.0", ", \"overrides\": {\"ms\": \"2.1.3\"}")),
            [Verdict::Dropped]
        );
        assert_eq!(verdicts("stale-lock", &repository("2.1.3", "")), []);
        assert_eq!(verdicts("stale-lock", &repository("^2.0.0", "")), []);
    }
}
