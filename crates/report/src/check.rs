//! What the gates of `check` and of a CID found, as text and as SARIF.

use coderec_check::{GATES, Level, Outcome, Problem};
use coderec_gates::{GateStatus, Verification};
use coderec_source::prose::{code, count, some_of, thousands};
use coderec_source::{Anchor, pattern, redact};
use serde_json::{Value, json};

use crate::names::word;
use crate::sarif::{self, Entry};

fn told(it: &Problem) -> String {
    format!("{}. {}", it.message, it.detail).trim_end().to_owned()
}

pub fn text(outcomes: &[Outcome]) -> String {
    let mut lines = Vec::new();
    for gate in outcomes {
        let is_repeat = |a: &Problem, b: &Problem| (&a.file, a.level, told(a)) == (&b.file, b.level, told(b));
        for run in gate.findings.chunk_by(is_repeat).chain(gate.notes.chunks(1)) {
            let (it, others) = (&run[0], some_of(run[1..].iter().map(|it| it.line.to_string()), 6));
            let also = if others.is_empty() { others } else { format!(" Also on line {others}.") };
            lines.push(format!("{}:{}: {} {}: {}{also}", it.file, it.line, gate.name, word(it.level), told(it)));
        }
    }
    lines.extend((!lines.is_empty()).then(String::new));
    for it in outcomes {
        let with = |level| it.findings.iter().filter(|it| it.level == level).count();
        let counts = [(with(Level::Fail), "failure"), (with(Level::Warn), "warning"), (it.exempt.len(), "exemption")];
        let counts: String =
            counts.iter().filter(|it| it.0 > 0).map(|(number, noun)| format!(", {}", count(*number, noun))).collect();
        lines.push(format!("{:<12} {:<6} {} checked{counts}", it.name, word(it.result), thousands(it.checked)));
        let mut reasons: Vec<_> = it.unchecked.iter().collect();
        reasons.sort_by_key(|it| std::cmp::Reverse(it.1));
        let reasons = some_of(reasons.iter().map(|(why, number)| format!("{why} ({})", thousands(**number))), 4);
        lines.extend((it.not_checked > 0).then(|| format!("{:20}not checked: {reasons}", "")));
    }
    lines.iter().map(|it| format!("{}\n", redact::clean(&it.replace('\n', " ")))).collect()
}

pub fn log(outcomes: &[Outcome], version: &str, prefix: &str) -> Value {
    let all = outcomes.iter().flat_map(|gate| {
        let exempt = gate.exempt.iter().map(|it| (&it.problem, Some(&it.reason)));
        gate.findings
            .iter()
            .chain(&gate.notes)
            .map(|it| (it, None))
            .chain(exempt)
            .map(|(it, reason)| (gate.name, it, reason))
    });
    let all: Vec<_> = all
        .map(|(gate, it, reason)| (gate, it, reason, coderec_findings::id("K", &[gate, &it.file, &it.subject])))
        .collect();
    let entries = all.iter().map(|(gate, it, reason, id)| Entry {
        rule: gate,
        level: ["error", "warning", "note"][it.level as usize],
        told: format!("{} {}", code(&it.file), told(it)),
        at: Anchor::line(&it.file, it.line),
        related: &[],
        fingerprint: id,
        suppressions: reason
            .iter()
            .map(|it| json!({"kind": "external", "status": "accepted", "justification": it}))
            .collect(),
        properties: json!({"kind": it.kind}),
    });
    sarif::of(
        &entries.collect::<Vec<_>>(),
        |name| GATES.iter().find(|it| it.name == name).map_or(("", ""), |it| (it.holds, it.spares)),
        version,
        prefix,
    )
}

/// What keeps a CID from being VALID. Its places are files of the CID.
pub fn cid_log(verification: &Verification, version: &str) -> Value {
    let place = |detail: &str| {
        let found = pattern!(r"^([\w/.-]+\.(?:md|json|jsonl))(?::([0-9]+))?").captures(detail);
        found.map_or(Anchor::line(coderec_gates::JSON_FILE, 1), |it| {
            Anchor::line(&it[1], it.get(2).and_then(|it| it.as_str().parse().ok()).unwrap_or(1))
        })
    };
    let of_gates = verification.gates.iter().filter(|it| it.effect != coderec_gates::Status::Valid).flat_map(|gate| {
        gate.details.iter().map(|it| {
            (gate.name.as_str(), if gate.status == GateStatus::Fail { "error" } else { "warning" }, it.clone())
        })
    });
    let stale = verification.stale_documents.iter().map(|it| format!("{it} no longer says what the source gives."));
    let stale = stale
        .chain(verification.changed_claims.iter().map(|it| format!("claims.md: {it}")))
        .map(|it| ("stale", "warning", it));
    let all: Vec<_> = of_gates
        .chain(stale)
        .map(|(rule, level, told)| (rule, level, coderec_findings::id("K", &[rule, &told]), told))
        .collect();
    let entries = all.iter().map(|(rule, level, id, told)| Entry {
        rule,
        level,
        told: told.clone(),
        at: place(told),
        related: &[],
        fingerprint: id,
        suppressions: Vec::new(),
        properties: json!({}),
    });
    sarif::of(
        &entries.collect::<Vec<_>>(),
        |_| ("A gate that holds a CID against its source.", "What a model wrote."),
        version,
        "",
    )
}
