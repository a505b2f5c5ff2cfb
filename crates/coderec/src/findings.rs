//! What `findings`, `triage`, `export` and `rules` print.

use coderec_rules::RULES;
use coderec_semantic::Gap;
use coderec_session::listing::{self, Triaged};
use coderec_session::{BUILD, Error, Export, Found, SharedDecision, rules_page, sarif};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::args::{Findings, FindingsFormat};
use crate::console::Console;
use crate::replies::{self, FAILED, Reply, Style, json};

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
    let Found {
        findings,
        unsettled,
        gaps,
        root,
    } = found;
    let fails = args
        .fail_on()
        .map_or(Ok(false), |least| found.fails(least))?;
    let result = match (
        fails,
        findings.iter().chain(unsettled).any(Triaged::is_pending),
    ) {
        (true, _) => "FAIL",
        (_, true) => "WARN",
        _ => "PASS",
    };
    let text = match style {
        _ if args.format == FindingsFormat::Sarif => {
            replies::sarif(&sarif::findings_log(findings, root, BUILD), console)
        }
        Style::Json => json(&FindingsReply {
            result,
            findings,
            gaps,
        }),
        Style::Quiet => format!("RESULT={result}\n"),
        Style::Text => format!("{}RESULT={result}\n", listing::text(findings, args.all)),
    };
    Ok(if fails {
        Reply { text, code: FAILED }
    } else {
        Reply::plain(text)
    })
}

pub fn triage(findings: &[Triaged], style: Style) -> Reply {
    Reply::plain(if style == Style::Json {
        json(&TriageReply { findings })
    } else {
        listing::table(findings)
    })
}

pub fn export(
    Export {
        decisions,
        answers,
        claims,
        needs_line_end,
    }: &Export,
    style: Style,
) -> Reply {
    let entries = decisions
        .iter()
        .map(|it| json!(it))
        .chain(answers.iter().map(|it| json!(it)))
        .chain(claims.iter().map(|it| json!(it)));
    let lines: Vec<String> = entries.map(|it| format!("{it}\n")).collect();
    let start = (*needs_line_end && !lines.is_empty()).then(|| "\n".to_owned());
    Reply::plain(if style == Style::Json {
        json(&ExportReply {
            entries: decisions,
            answers,
            claims,
        })
    } else {
        start.into_iter().chain(lines).collect()
    })
}

pub fn rules(style: Style) -> Reply {
    let rules = RULES.iter().filter(|rule| rule.kind().is_some()).map(
        |it| json!({"name": it.name, "kind": it.kind(), "finds": it.finds, "spares": it.spares}),
    );
    Reply::plain(if style == Style::Json {
        json(&json!({"rules": rules.collect::<Vec<_>>()}))
    } else {
        rules_page()
    })
}
