//! What `findings`, `hunt`, `check` and `verify` each put in a log.

use std::path::Path;

use coderec_rules::Rule;
use coderec_rules::check::Outcome;
use coderec_rules::findings::{Finding, Severity, Verdict};
use coderec_source::prose::code;
use coderec_source::{Anchor, pattern};
use coderec_verify::{GateStatus, Status, Verification};
use serde_json::json;

use super::{Alert, Description, Level, Log, Root, Run};
use crate::hunt::HuntFile;
use crate::listing::Triaged;
use crate::names::word;
use crate::{Metadata, check};

/// What the built-in rule `name` finds and spares, if there is one that `is_meant`.
fn described(name: &str, is_meant: fn(&Rule) -> bool) -> Option<Description> {
    let rule = Rule::named(name).filter(|rule| is_meant(rule))?;
    Some(Description {
        finds: rule.finds,
        spares: rule.spares,
    })
}

fn finding_alert(finding: &Finding) -> Alert<'_> {
    let Finding {
        title,
        steelman,
        impact,
        kind,
        severity,
        grade,
        verdict,
        ..
    } = finding;
    Alert {
        rule: &finding.rule,
        level: match (verdict, severity) {
            (Verdict::Confirmed, Severity::Critical | Severity::High) => Level::Error,
            (Verdict::Confirmed, _) => Level::Warning,
            _ => Level::Note,
        },
        severity: Some(*severity),
        message: format!(
            "{title}. {} Steelman: {steelman} Failure: {impact}",
            finding.evidence.join(" ")
        ),
        anchor: finding.anchor(),
        related: &finding.related,
        fingerprint: finding.id.clone(),
        properties: json!({"kind": kind, "severity": severity, "grade": grade, "verdict": verdict}),
    }
}

/// The open findings that nobody has exempted, accepted or deferred.
pub fn findings_log(findings: &[Triaged], root: &Root, version: &str) -> Log {
    let pending = findings
        .iter()
        .filter(|triaged| triaged.is_pending() && triaged.finding.exemption.is_none());
    let alerts = pending
        .map(|triaged| finding_alert(&triaged.finding))
        .collect();
    let run = Run {
        command: "findings",
        selection: Vec::new(),
        root,
        cid: None,
        version,
    };
    run.log(alerts, |name| {
        described(name, |rule| rule.kind().is_some()).unwrap_or(Description {
            finds: "A rule of the repository's config.",
            spares: "Nothing.",
        })
    })
}

fn hunt_alert(finding: &coderec_rules::hunt::Finding) -> Option<Alert<'_>> {
    let coderec_rules::hunt::Finding {
        id,
        title,
        impact,
        fix,
        category,
        severity,
        grade,
        verdict,
        ..
    } = finding;
    Some(Alert {
        rule: &finding.rule,
        level: match severity {
            Severity::Critical | Severity::High if finding.is_confirmed() => Level::Error,
            Severity::Medium if finding.is_confirmed() => Level::Warning,
            _ => Level::Note,
        },
        severity: Some(*severity),
        message: format!("{title}. {impact} {fix}"),
        anchor: finding.anchor()?,
        related: &finding.related,
        fingerprint: finding.fingerprint.clone(),
        properties: json!({
            "id": id,
            "category": category,
            "severity": severity,
            "grade": grade,
            "verdict": verdict,
        }),
    })
}

/// The findings of a hunt that need action and have a place in the source. `paths` are those to
/// which the hunt was confined, and `deferred` has the fingerprints that triage has put off.
pub fn hunt_log(file: &HuntFile, paths: &[String], deferred: &[String], root: &Root) -> Log {
    let findings = file.hunt.findings.iter();
    let pending =
        findings.filter(|finding| finding.is_pending() && !deferred.contains(&finding.fingerprint));
    let mut selection: Vec<String> = file
        .layers
        .iter()
        .map(word)
        .chain(paths.iter().cloned())
        .collect();
    // The root itself has an empty path, and confines nothing.
    selection.retain(|part| !part.is_empty());
    selection.sort();
    let run = Run {
        command: "hunt",
        selection,
        root,
        cid: None,
        version: &file.header.coderec,
    };
    run.log(pending.filter_map(hunt_alert).collect(), |name| {
        described(name, |rule| rule.in_hunt().is_some()).unwrap_or(Description {
            finds: "What a model finds by its checklist.",
            spares: "What a judge refutes.",
        })
    })
}

/// What the gates of `check` found, without what is exempt.
pub fn check_log(gates: &[Outcome], root: &Root, version: &str) -> Log {
    let mut alerts = Vec::new();
    for gate in gates {
        for problem in gate.findings.iter().chain(&gate.notes) {
            alerts.push(Alert {
                rule: gate.name,
                level: match problem.level {
                    coderec_rules::check::Level::Fail => Level::Error,
                    coderec_rules::check::Level::Warn => Level::Warning,
                    coderec_rules::check::Level::Note => Level::Note,
                },
                severity: None,
                message: format!("{} {}", code(&problem.file), check::message(problem)),
                anchor: Anchor::line(&problem.file, problem.line),
                related: &[],
                fingerprint: coderec_rules::findings::id(
                    "K",
                    &[gate.name, &problem.file, &problem.subject],
                ),
                properties: json!({"kind": problem.kind}),
            });
        }
    }
    let mut selection = Vec::new();
    if gates.len() < coderec_rules::check::gates().len() {
        selection.extend(gates.iter().map(|gate| gate.name.to_owned()));
    }
    Run {
        command: "check",
        selection,
        root,
        cid: None,
        version,
    }
    .log(alerts, |name| {
        described(name, |_| true).expect("an outcome is that of a gate")
    })
}

/// `detail` starts with the file of the CID that it is about, if there is one.
fn cid_alert(rule: &str, level: Level, detail: String) -> Alert<'_> {
    let anchor = match pattern!(r"^([\w/.-]+\.(?:md|json|jsonl))(?::([0-9]+))?").captures(&detail) {
        Some(place) => Anchor::line(
            &place[1],
            place
                .get(2)
                .and_then(|line| line.as_str().parse().ok())
                .unwrap_or(1),
        ),
        None => Anchor::line(coderec_verify::JSON_FILE, 1),
    };
    let fingerprint = coderec_rules::findings::id("K", &[rule, &detail]);
    Alert {
        rule,
        level,
        severity: None,
        message: detail,
        anchor,
        related: &[],
        fingerprint,
        properties: json!({}),
    }
}

/// What keeps the CID in the folder `cid` from being VALID. The results are in its files, and not
/// in the source.
pub fn verify_log(
    verification: &Verification,
    metadata: &Metadata,
    cid: &Path,
    version: &str,
) -> Log {
    let mut alerts = Vec::new();
    for gate in verification
        .gates
        .iter()
        .filter(|gate| gate.effect != Status::Valid)
    {
        let level = if gate.status == GateStatus::Fail {
            Level::Error
        } else {
            Level::Warning
        };
        alerts.extend(
            gate.details
                .iter()
                .map(|detail| cid_alert(&gate.name, level, detail.clone())),
        );
    }
    for document in &verification.stale_documents {
        alerts.push(cid_alert(
            "stale",
            Level::Warning,
            format!("{document} no longer says what the source gives."),
        ));
    }
    for claim in &verification.changed_claims {
        alerts.push(cid_alert(
            "stale",
            Level::Warning,
            format!("claims.md: {claim}"),
        ));
    }
    let root = &Root {
        dir: metadata.state.sot_root.clone().into(),
        prefix: metadata.repository_path.clone(),
    };
    let run = Run {
        command: "verify",
        selection: Vec::new(),
        root,
        cid: Some(cid),
        version,
    };
    run.log(alerts, |_| Description {
        finds: "A gate that holds a CID against its source.",
        spares: "What a model wrote.",
    })
}
