//! What `findings`, `triage`, `export` and `rules` print.

use coderec_report::json_lines;
use coderec_rules::RULES;
use coderec_semantic::Gap;
use coderec_session::listing::{self, Triaged};
use coderec_session::{BUILD, Error, Export, Found, SharedDecision, rules_page, sarif};
use coderec_source::Redacted;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::args::{Findings, FindingsFormat};
use crate::console::Console;
use crate::replies::{self, Reply, Style};

#[derive(Serialize, JsonSchema)]
pub struct FindingsReply<'a> {
    /// `FAIL` if a finding reaches `--fail-on`. Else `WARN` if any is open and neither accepted nor
    /// deferred. Else `PASS`.
    result: &'a str,
    findings: &'a [Triaged],
    gaps: &'a [Gap],
}

#[derive(Serialize, JsonSchema)]
pub struct TriageReply<'a> {
    /// The open findings, or those that were just decided on.
    findings: &'a [Triaged],
}

#[derive(Serialize, JsonSchema)]
pub struct ExportReply<'a> {
    entries: &'a [SharedDecision],
    answers: &'a [coderec_session::Answer],
    claims: &'a [coderec_session::claims::Entry],
}

pub fn found(
    found: &Found,
    args: &Findings,
    style: Style,
    console: &Console,
) -> Result<Reply, Error> {
    let outcome = found.outcome(args.fail_on())?;
    let findings = &found.findings;
    let text = if args.format == FindingsFormat::Sarif {
        replies::sarif(&sarif::findings_log(findings, &found.root, BUILD), console)
    } else {
        let data = FindingsReply {
            result: outcome.token(),
            findings,
            gaps: &found.gaps,
        };
        style.render(outcome.token(), &data, || listing::text(findings, args.all))
    };
    Ok(Reply::of(outcome, false, text))
}

pub fn triage(findings: &[Triaged], style: Style) -> Reply {
    Reply::success(match style {
        Style::Json => Redacted::json(&TriageReply { findings }),
        Style::Text | Style::Quiet => listing::table(findings),
    })
}

pub fn export(export: &Export, style: Style) -> Reply {
    if style == Style::Json {
        return Reply::success(Redacted::json(&ExportReply {
            entries: &export.decisions,
            answers: &export.answers,
            claims: &export.claims,
        }));
    }
    let mut lines = json_lines(&export.decisions);
    lines.push(&json_lines(&export.answers));
    lines.push(&json_lines(&export.claims));
    // The output is appended to the team's file.
    if export.needs_line_end && !lines.is_empty() {
        lines.replace_range(0..0, &Redacted::of("\n"));
    }
    Reply::success(lines)
}

pub fn rules(style: Style) -> Reply {
    if style != Style::Json {
        return Reply::success(rules_page());
    }
    let mut rules = Vec::new();
    for rule in RULES.iter() {
        if let Some(kind) = rule.kind() {
            rules.push(json!({
                "name": rule.name,
                "kind": kind,
                "finds": rule.finds,
                "spares": rule.spares,
            }));
        }
    }
    Reply::success(Redacted::json(&json!({"rules": rules})))
}
