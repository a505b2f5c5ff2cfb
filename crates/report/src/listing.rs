//! Findings with the decisions on them, as `findings` and `triage` print them.

use coderec_rules::findings::{Finding, Severity, Verdict, heading, rows};
use coderec_source::prose::{count, thousands};
use coderec_source::redact;
use schemars::JsonSchema;
use serde::Serialize;

use crate::names::word;
use crate::{Ruling, Triage};

/// So many findings of a group are listed.
const SHOWN_MEMBERS: usize = 3;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Triaged {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Ruling>,
    /// The reason for the decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl Triaged {
    pub fn of(finding: Finding, triage: &Triage) -> Self {
        let (decision, why) = triage
            .ruling(&finding.id)
            .map(|(it, why)| (it, redact::clean(why).into_owned()))
            .unzip();
        Self {
            finding,
            decision,
            why,
        }
    }

    /// Whether it is open, and neither accepted nor deferred.
    pub fn is_pending(&self) -> bool {
        self.finding.is_open() && !self.decision.is_some_and(Ruling::is_waiver)
    }

    /// Whether it is pending, and at least as grave as `least`.
    pub fn fails(&self, least: Severity) -> bool {
        self.is_pending() && self.finding.severity <= least
    }
}

fn printable(lines: Vec<String>) -> String {
    lines
        .iter()
        .map(|line| {
            line.replace('`', "")
                .replace(redact::is_unprintable, "\u{fffd}")
                .trim_end()
                .to_owned()
                + "\n"
        })
        .collect()
}

fn place(it: &Finding) -> String {
    format!("{}:{}", it.file, it.line)
}

/// The pending findings by cause, then the exemptions and the totals. With `in_full`, every finding
/// and its whole argument.
pub fn text(all: &[Triaged], in_full: bool) -> String {
    let mut lines = Vec::new();
    for row in rows(
        all.iter()
            .filter(|it| it.is_pending())
            .map(|it| &it.finding),
    ) {
        let ((title, id), first) = (heading(&row), row[0]);
        lines.push(format!(
            "{} {} {}  {title}  [{id}]",
            word(first.verdict),
            word(first.severity),
            first.rule
        ));
        let shown = if in_full || row.len() == SHOWN_MEMBERS + 1 {
            row.len()
        } else {
            SHOWN_MEMBERS
        };
        for it in row.iter().take(shown) {
            lines.push(if row.len() == 1 {
                format!("  {}  {}", place(it), it.impact.replace("None found.", ""))
            } else {
                format!("  {}  {}  [{}]", place(it), it.title, it.id)
            });
            let argument = it
                .evidence
                .iter()
                .map(|it| format!("    {it}"))
                .chain([format!("    Steelman: {}", it.steelman)]);
            lines.extend(argument.filter(|_| in_full));
        }
        lines.extend((row.len() > shown).then(|| {
            format!(
                "  and {} more; --all lists them",
                thousands(row.len() - shown)
            )
        }));
        lines.push(String::new());
    }
    let exempt = all
        .iter()
        .filter_map(|it| Some((&it.finding, it.finding.exemption.as_ref()?)));
    let exempt: Vec<_> = exempt.collect();
    for same in exempt.chunk_by(|a, b| a.1 == b.1) {
        let by = same[0]
            .1
            .anchor
            .as_ref()
            .map_or("the config".to_owned(), |it| {
                format!("{}:{}", it.file, it.line)
            });
        let what = if same.len() == 1 {
            same[0].0.title.clone()
        } else {
            count(same.len(), "finding")
        };
        lines.push(format!("Exempt by {by}: {what} ({})", same[0].1.reason));
    }
    let pending = |verdict| {
        all.iter()
            .filter(|it| it.is_pending() && it.finding.verdict == verdict)
            .count()
    };
    let waived = all
        .iter()
        .filter(|it| it.finding.is_open() && !it.is_pending())
        .count();
    let dropped = all.iter().filter(|it| !it.finding.is_open()).count() - exempt.len();
    let others = [
        (waived, "accepted or deferred"),
        (exempt.len(), "exempt"),
        (dropped, "dropped"),
    ];
    let others: String = others
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(number, what)| format!(", {} {what}", thousands(*number)))
        .collect();
    lines.push(format!(
        "{} confirmed, {} downgraded{others}.",
        thousands(pending(Verdict::Confirmed)),
        thousands(pending(Verdict::Downgraded))
    ));
    printable(lines)
}

/// A line for each finding, with its id and its decision. A line for a group stands before its
/// findings.
pub fn table(all: &[Triaged]) -> String {
    let mut lines = Vec::new();
    let mut group = None;
    for Triaged {
        finding: it,
        decision,
        why,
    } in all
    {
        if let Some(own) = it.group.as_ref().filter(|own| group != Some(*own)) {
            let size = all
                .iter()
                .filter(|other| other.finding.group.as_ref() == Some(own))
                .count();
            lines.extend(
                (size > 1)
                    .then(|| format!("{:<11} {:<11} {} {}:", own.id, "", thousands(size), own.of)),
            );
        }
        group = it.group.as_ref();
        let decision = decision.map_or("-".to_owned(), |it| it.to_string());
        let why = why
            .iter()
            .filter(|it| !it.is_empty())
            .map(|it| format!("  ({it})"));
        lines.push(format!(
            "{:<11} {decision:<11} {:<10} {:<8} {}  {}{}",
            it.id,
            word(it.verdict),
            word(it.severity),
            place(it),
            it.title,
            why.collect::<String>()
        ));
    }
    lines.push(format!(
        "{}, {} undecided.",
        count(all.len(), "finding"),
        thousands(all.iter().filter(|it| it.decision.is_none()).count())
    ));
    printable(lines)
}
