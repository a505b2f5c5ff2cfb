//! Adds the most severe findings of a hunt to the CID's triage.

use std::collections::HashSet;

use coderec_facts::Facts;
use coderec_report::{Kept, Store};
use coderec_rules::findings::{Grade, Kind, Severity, Tracked, Tracker, Verdict};
use coderec_rules::hunt::{Finding, Request};
use coderec_source::Source;

use crate::{Error, triage};

/// Converts a finding of the hunt to the form that triage keeps. One with no place cannot be filed.
fn as_filed(finding: &Finding, facts: Facts) -> Option<coderec_rules::findings::Finding> {
    let file = finding.file.clone()?;
    Some(coderec_rules::findings::Finding {
        id: finding.fingerprint.clone(),
        kind: Kind::Contradiction,
        rule: finding.rule.clone(),
        severity: finding.severity,
        grade: if finding.grade == coderec_rules::hunt::Grade::Observed {
            Grade::Structural
        } else {
            Grade::Speculative
        },
        verdict: Verdict::Confirmed,
        title: finding.title.clone(),
        line: finding.line?,
        symbol: None,
        related: finding.related.clone(),
        evidence: vec![coderec_source::prose::code(&finding.evidence)],
        steelman: finding.verification.clone(),
        impact: finding.impact.clone(),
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
        tracking: finding.tracking.clone(),
        file,
    })
}

/// Files the confirmed findings of high severity. What an earlier hunt filed stays, unless this one
/// ran the same rule on the same file and did not find it. Returns the edited files that were moved
/// aside.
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
    let should_file = |finding: &&Finding| {
        // Accepting a finding documents it. Its row stays, so that the decision can be changed.
        let is_accepted = finding.verdict == coderec_rules::hunt::Verdict::Documented
            && was_filed.contains(finding.stable_id())
            && decided.contains(finding.stable_id());
        finding.fingerprint.starts_with("H-")
            && (finding.is_confirmed() && finding.severity <= Severity::High || is_accepted)
    };
    let was_not_rechecked = |old: &&coderec_rules::findings::Finding| {
        let rule = coderec_rules::Rule::named(&old.rule).and_then(coderec_rules::Rule::in_hunt);
        let is_read = facts
            .graph
            .project
            .id(&old.file)
            .is_none_or(|id| request.files.binary_search(&id).is_ok());
        let evidence_remains = || {
            facts
                .graph
                .project
                .tree()
                .read_text(&old.file)
                .is_ok_and(|text| {
                    old.evidence
                        .iter()
                        .all(|evidence| text.contains(evidence.trim_matches(['`', ' ', '…'])))
                })
        };
        // No run is sure to find again what a model found once, so such a finding goes only when
        // its line does.
        if found_again(old).is_some() {
            false
        } else if !is_read {
            true
        } else if old.grade == Grade::Speculative {
            evidence_remains()
        } else {
            rule.is_some_and(|rule| !request.wants(rule.finder))
        }
    };
    let mut filed: Vec<_> = findings
        .iter()
        .filter(should_file)
        .filter_map(|finding| as_filed(finding, facts))
        .chain(earlier.iter().filter(was_not_rechecked).cloned())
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
