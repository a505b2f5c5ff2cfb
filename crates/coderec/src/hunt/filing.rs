//! Files the gravest findings of a hunt in the CID's triage.

use coderec_findings::{Grade, Inputs, Kind, Severity, Verdict};
use coderec_hunt::{Finding, Request};
use coderec_report::Store;
use coderec_source::Source;

use crate::{Error, triage};

fn as_filed(it: &Finding, inputs: Inputs) -> Option<coderec_findings::Finding> {
    let file = it.file.clone()?;
    Some(coderec_findings::Finding {
        id: it.fingerprint.clone(),
        kind: Kind::Contradiction,
        rule: it.rule.clone(),
        severity: it.severity,
        grade: if it.grade == coderec_hunt::Grade::Observed { Grade::Structural } else { Grade::Speculative },
        verdict: Verdict::Confirmed,
        title: it.title.clone(),
        line: it.line?,
        symbol: None,
        related: it.related.clone(),
        evidence: vec![coderec_source::prose::code(&it.evidence)],
        steelman: it.verification.clone(),
        impact: it.impact.clone(),
        modules: inputs.modules.around(&file).map(|id| inputs.modules[id].path().to_owned()).into_iter().collect(),
        blast_radius: 1,
        boundary: None,
        group: None,
        exemption: None,
        placed_ids: Vec::new(),
        plain_id: String::new(),
        file,
    })
}

/// What an earlier hunt filed stays, unless this one ran the same rule on the same file and did not find it.
pub(super) fn file(
    store: &Store,
    source: &Source,
    inputs: Inputs,
    request: &Request,
    findings: &[Finding],
) -> Result<(), Error> {
    let (mut staged, folder) = (store.stage()?, store.hunt());
    let earlier = folder.filed();
    let is_grave = |it: &&Finding| {
        let is_accepted =
            request.accepted.contains_key(&it.fingerprint) && earlier.iter().any(|old| old.id == it.fingerprint);
        it.fingerprint.starts_with("H-") && (it.is_confirmed() && it.severity <= Severity::High || is_accepted)
    };
    let is_unseen = |old: &&coderec_findings::Finding| {
        let rule = coderec_hunt::RULES.iter().find(|it| it.name == old.rule);
        let is_read = inputs.graph.project.id(&old.file).is_none_or(|id| request.files.binary_search(&id).is_ok());
        let stands = || {
            inputs
                .graph
                .project
                .tree()
                .read_text(&old.file)
                .is_ok_and(|text| old.evidence.iter().all(|it| text.contains(it.trim_matches(['`', ' ', '…']))))
        };
        // No run is sure to find again what a model found once, so that goes only with its line.
        findings.iter().all(|it| it.fingerprint != old.id)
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
        .filter_map(|it| as_filed(it, inputs))
        .chain(earlier.iter().filter(is_unseen).cloned())
        .collect();
    filed.sort_by(|a, b| (a.severity, &a.file, a.line).cmp(&(b.severity, &b.file, b.line)));
    if filed.is_empty() && earlier.is_empty() {
        return Ok(());
    }
    folder.file(&filed)?;
    let (all, decided) = triage::read(store, source)?;
    staged.decide(&decided, &all)?;
    Ok(staged.publish(false)?)
}
