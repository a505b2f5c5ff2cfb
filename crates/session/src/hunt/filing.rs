//! Files the gravest findings of a hunt in the CID's triage.

use std::collections::HashSet;

use coderec_facts::Facts;
use coderec_report::{Kept, Store};
use coderec_rules::findings::{Grade, Kind, Severity, Tracked, Tracker, Verdict};
use coderec_rules::hunt::{Finding, Request};
use coderec_source::Source;

use crate::{Error, triage};

fn as_filed(it: &Finding, facts: Facts) -> Option<coderec_rules::findings::Finding> {
    let file = it.file.clone()?;
    Some(coderec_rules::findings::Finding {
        id: it.fingerprint.clone(),
        kind: Kind::Contradiction,
        rule: it.rule.clone(),
        severity: it.severity,
        grade: if it.grade == coderec_rules::hunt::Grade::Observed {
            Grade::Structural
        } else {
            Grade::Speculative
        },
        verdict: Verdict::Confirmed,
        title: it.title.clone(),
        line: it.line?,
        symbol: None,
        related: it.related.clone(),
        evidence: vec![coderec_source::prose::code(&it.evidence)],
        steelman: it.verification.clone(),
        impact: it.impact.clone(),
        modules: facts
            .modules
            .around(&file)
            .map(|id| facts.modules[id].path().to_owned())
            .into_iter()
            .collect(),
        blast_radius: 1,
        boundary: None,
        group: None,
        exemption: None,
        tracking: it.tracking.clone(),
        file,
    })
}

/// What an earlier hunt filed stays, unless this one ran the same rule on the same file and did not
/// find it. Gives the edited files that were moved aside.
pub(super) fn file(
    store: &Store,
    source: &Source,
    facts: Facts,
    request: &Request,
    findings: &[Finding],
) -> Result<Vec<Kept>, Error> {
    let mut staged = store.stage(None)?;
    let earlier = store.hunt().filed();
    let exists = |file: &str| source.has_file(file);
    let tracker = Tracker::new(findings, &exists);
    let found_again = |old: &coderec_rules::findings::Finding| tracker.get(old.reference());
    let was_filed: HashSet<&str> = earlier
        .iter()
        .filter_map(found_again)
        .map(Tracked::stable_id)
        .collect();
    let decided = request
        .decisions
        .iter()
        .filter_map(|(reference, _)| tracker.get(*reference));
    let decided: HashSet<&str> = decided.map(Tracked::stable_id).collect();
    let is_grave = |it: &&Finding| {
        // Accepting a finding documents it. Its row stays, so that the decision can be changed.
        let is_accepted = it.verdict == coderec_rules::hunt::Verdict::Documented
            && was_filed.contains(it.stable_id())
            && decided.contains(it.stable_id());
        it.fingerprint.starts_with("H-")
            && (it.is_confirmed() && it.severity <= Severity::High || is_accepted)
    };
    let is_unseen = |old: &&coderec_rules::findings::Finding| {
        let rule = coderec_rules::Rule::named(&old.rule).and_then(coderec_rules::Rule::in_hunt);
        let is_read = facts
            .graph
            .project
            .id(&old.file)
            .is_none_or(|id| request.files.binary_search(&id).is_ok());
        let stands = || {
            facts
                .graph
                .project
                .tree()
                .read_text(&old.file)
                .is_ok_and(|text| {
                    old.evidence
                        .iter()
                        .all(|it| text.contains(it.trim_matches(['`', ' ', '…'])))
                })
        };
        // No run is sure to find again what a model found once, so that goes only with its line.
        found_again(old).is_none()
            && (!is_read
                || if old.grade == Grade::Speculative {
                    stands()
                } else {
                    rule.is_some_and(|it| !request.wants(it.finder))
                })
    };
    let mut filed: Vec<_> = findings
        .iter()
        .filter(is_grave)
        .filter_map(|it| as_filed(it, facts))
        .chain(earlier.iter().filter(is_unseen).cloned())
        .collect();
    filed.sort_by(|a, b| (a.severity, &a.file, a.line).cmp(&(b.severity, &b.file, b.line)));
    if filed.is_empty() && earlier.is_empty() {
        return Ok(Vec::new());
    }
    store.hunt().file(&mut staged, &filed)?;
    let all = [store.findings()?, filed].concat();
    let mut decided = store.triage()?;
    decided.settle(&all, triage::team(source)?, &exists);
    staged.decide(&decided, &all)?;
    Ok(staged.publish(false)?)
}
