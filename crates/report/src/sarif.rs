//! Findings as a log of SARIF 2.1.0.

use coderec_findings::{Finding, RULES, Severity, Verdict};
use coderec_source::{Anchor, path};
use serde_json::{Value, json};

use crate::listing::Triaged;
use crate::markdown::message;

/// A path as a relative reference, with every byte encoded that would mean something in one.
fn uri(file: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    file.bytes().map(|it| if is_plain(it) { char::from(it).to_string() } else { format!("%{it:02X}") }).collect()
}

/// Brackets in the text of a message would make a link, and braces a placeholder.
fn plain(text: &str) -> String {
    text.replace('`', "'").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn level(it: &Finding) -> &'static str {
    match (it.verdict, it.severity) {
        (Verdict::Confirmed, Severity::Critical | Severity::High) => "error",
        (Verdict::Confirmed, _) => "warning",
        _ => "note",
    }
}

fn location(at: &Anchor, prefix: &str) -> Value {
    let file = json!({"uri": uri(&path::child(prefix, &at.file)), "uriBaseId": "%SRCROOT%"});
    json!({"artifactLocation": file, "region": {"startLine": at.line, "endLine": at.end_line}})
}

/// One result of a log.
pub struct Entry<'e> {
    pub rule: &'e str,
    pub level: &'static str,
    /// A message, in which names are code spans.
    pub told: String,
    pub at: Anchor,
    pub related: &'e [Anchor],
    pub fingerprint: &'e str,
    pub suppressions: Vec<Value>,
    pub properties: Value,
}

/// `describe` gives what a rule finds and what it spares. `prefix` is where the source root lies in its repository.
pub fn of(
    entries: &[Entry],
    describe: impl Fn(&str) -> (&'static str, &'static str),
    version: &str,
    prefix: &str,
) -> Value {
    let mut names: Vec<&str> = entries.iter().map(|it| it.rule).collect();
    names.sort_unstable();
    names.dedup();
    let rule = |name: &&str| {
        let (finds, spares) = describe(name);
        json!({"id": name, "shortDescription": {"text": plain(finds)}, "help": {"text": plain(&format!("{finds} Spared: {spares}"))}})
    };
    let result = |it: &Entry| {
        let related =
            it.related.iter().enumerate().map(|(id, at)| json!({"id": id, "physicalLocation": location(at, prefix)}));
        json!({
            "ruleId": it.rule,
            "ruleIndex": names.binary_search(&it.rule).unwrap_or_default(),
            "level": it.level,
            "message": {"text": plain(&it.told), "markdown": message(&it.told).replace('{', "{{").replace('}', "}}")},
            "locations": [{"physicalLocation": location(&it.at, prefix)}],
            "relatedLocations": related.collect::<Vec<_>>(),
            "partialFingerprints": {"coderecId/v1": it.fingerprint},
            "suppressions": it.suppressions,
            "properties": it.properties,
        })
    };
    let driver = json!({"name": "coderec", "version": version, "rules": names.iter().map(rule).collect::<Vec<_>>()});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": entries.iter().map(result).collect::<Vec<_>>()}],
    })
}

fn coherence_rule(name: &str) -> Option<(&'static str, &'static str)> {
    RULES.iter().find(|it| it.name == name).map(|it| (it.finds, it.spares))
}

fn entry(Triaged { finding: it, decision, why }: &Triaged) -> Entry<'_> {
    let exempt = it.exemption.iter().map(|by| {
        let is_inline = by.anchor.as_ref().is_some_and(|at| at.file == it.file);
        json!({"kind": if is_inline { "inSource" } else { "external" }, "status": "accepted", "justification": by.reason})
    });
    let waived = decision.filter(|it| it.is_waiver()).map(|it| json!({"kind": "external", "status": "accepted", "justification": format!("{it}: {}", why.as_deref().unwrap_or_default())}));
    Entry {
        rule: &it.rule,
        level: level(it),
        told: format!("{}. {} Steelman: {} Failure: {}", it.title, it.evidence.join(" "), it.steelman, it.impact),
        at: it.anchor(),
        related: &it.related,
        fingerprint: &it.id,
        suppressions: exempt.chain(waived).collect(),
        properties: json!({"kind": it.kind, "severity": it.severity, "grade": it.grade, "verdict": it.verdict}),
    }
}

/// The open and the exempt findings.
pub fn log(all: &[Triaged], version: &str, prefix: &str) -> Value {
    let entries: Vec<Entry> =
        all.iter().filter(|it| it.finding.is_open() || it.finding.exemption.is_some()).map(entry).collect();
    of(
        &entries,
        |name| coherence_rule(name).unwrap_or(("A rule of the repository's config.", "Nothing.")),
        version,
        prefix,
    )
}

fn hunt_entry(it: &coderec_hunt::Finding) -> Option<Entry<'_>> {
    let excuse = json!({"kind": "external", "status": "accepted", "justification": it.verification});
    Some(Entry {
        rule: &it.rule,
        level: match it.severity {
            Severity::Critical | Severity::High if it.is_confirmed() => "error",
            Severity::Medium if it.is_confirmed() => "warning",
            _ => "note",
        },
        told: format!("{}. {} {}", it.title, it.impact, it.fix),
        at: it.anchor().filter(|_| it.verdict != coderec_hunt::Verdict::Refuted)?,
        related: &it.related,
        fingerprint: &it.fingerprint,
        suppressions: (!it.is_pending()).then_some(excuse).into_iter().collect(),
        properties: json!({"id": it.id, "category": it.category, "severity": it.severity, "grade": it.grade, "verdict": it.verdict}),
    })
}

/// The findings of a hunt that have a place in the source, but for those that are refuted.
pub fn hunt_log(all: &[coderec_hunt::Finding], version: &str, prefix: &str) -> Value {
    let own = |name: &str| coderec_hunt::RULES.iter().find(|it| it.name == name).map(|it| (it.finds, it.spares));
    let describe = |name: &str| {
        coherence_rule(name).or(own(name)).unwrap_or(("What a model finds by its checklist.", "What a judge refutes."))
    };
    of(&all.iter().filter_map(hunt_entry).collect::<Vec<_>>(), describe, version, prefix)
}
