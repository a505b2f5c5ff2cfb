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

/// The open and the exempt findings. `prefix` is where the source root lies in its repository.
pub fn log(all: &[Triaged], version: &str, prefix: &str) -> Value {
    let reported: Vec<&Triaged> =
        all.iter().filter(|it| it.finding.is_open() || it.finding.exemption.is_some()).collect();
    let mut names: Vec<&str> = reported.iter().map(|it| it.finding.rule.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    let rule = |name: &&str| {
        let known = RULES.iter().find(|it| it.name == *name);
        let (finds, spares) =
            known.map_or(("A rule of the repository's config.", "Nothing."), |it| (it.finds, it.spares));
        json!({"id": name, "shortDescription": {"text": plain(finds)}, "help": {"text": plain(&format!("{finds} Spared: {spares}"))}})
    };
    let location = |at: &Anchor| {
        let file = json!({"uri": uri(&path::child(prefix, &at.file)), "uriBaseId": "%SRCROOT%"});
        json!({"artifactLocation": file, "region": {"startLine": at.line, "endLine": at.end_line}})
    };
    let result = |Triaged { finding: it, decision, why }: &Triaged| {
        let told = format!("{}. {} Steelman: {} Failure: {}", it.title, it.evidence.join(" "), it.steelman, it.impact);
        let related = it.related.iter().enumerate().map(|(id, at)| json!({"id": id, "physicalLocation": location(at)}));
        let exempt = it.exemption.iter().map(|by| {
            let is_inline = by.anchor.as_ref().is_some_and(|at| at.file == it.file);
            json!({"kind": if is_inline { "inSource" } else { "external" }, "status": "accepted", "justification": by.reason})
        });
        let waived = decision.filter(|it| it.is_waiver()).map(|it| json!({"kind": "external", "status": "accepted", "justification": format!("{it}: {}", why.as_deref().unwrap_or_default())}));
        json!({
            "ruleId": it.rule,
            "ruleIndex": names.binary_search(&it.rule.as_str()).unwrap_or_default(),
            "level": level(it),
            "message": {"text": plain(&told), "markdown": message(&told).replace('{', "{{").replace('}', "}}")},
            "locations": [{"physicalLocation": location(&it.anchor())}],
            "relatedLocations": related.collect::<Vec<_>>(),
            "partialFingerprints": {"coderecId/v1": it.id},
            "suppressions": exempt.chain(waived).collect::<Vec<_>>(),
            "properties": {"kind": it.kind, "severity": it.severity, "grade": it.grade, "verdict": it.verdict},
        })
    };
    let driver = json!({"name": "coderec", "version": version, "rules": names.iter().map(rule).collect::<Vec<_>>()});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": reported.into_iter().map(result).collect::<Vec<_>>()}],
    })
}
