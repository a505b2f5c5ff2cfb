//! What the gates of `check` found, as text.

use coderec_rules::check::{Level, Outcome, Problem};
use coderec_source::prose::{count, some_of, thousands};
use coderec_source::redact;

use crate::names::word;

pub(crate) fn message(problem: &Problem) -> String {
    format!("{}. {}", problem.message, problem.detail)
        .trim_end()
        .to_owned()
}

pub fn text(outcomes: &[Outcome]) -> String {
    let mut lines = Vec::new();
    for gate in outcomes {
        let is_repeat = |a: &Problem, b: &Problem| {
            (&a.file, a.level, message(a)) == (&b.file, b.level, message(b))
        };
        for run in gate
            .findings
            .chunk_by(is_repeat)
            .chain(gate.notes.chunks(1))
        {
            let (it, others) = (
                &run[0],
                some_of(run[1..].iter().map(|it| it.line.to_string()), 6),
            );
            let also = if others.is_empty() {
                others
            } else {
                format!(" Also on line {others}.")
            };
            lines.push(format!(
                "{}:{}: {} {}: {}{also}",
                it.file,
                it.line,
                gate.name,
                word(it.level),
                message(it)
            ));
        }
    }
    lines.extend((!lines.is_empty()).then(String::new));
    for it in outcomes {
        let with = |level| it.findings.iter().filter(|it| it.level == level).count();
        let counts = [
            (with(Level::Fail), "failure"),
            (with(Level::Warn), "warning"),
            (it.exempt.len(), "exemption"),
        ];
        let counts: String = counts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(number, noun)| format!(", {}", count(*number, noun)))
            .collect();
        lines.push(format!(
            "{:<12} {:<6} {} checked{counts}",
            it.name,
            word(it.result),
            thousands(it.checked)
        ));
        let mut reasons: Vec<_> = it.unchecked.iter().collect();
        reasons.sort_by_key(|it| std::cmp::Reverse(it.1));
        let reasons = some_of(
            reasons
                .iter()
                .map(|(why, number)| format!("{why} ({})", thousands(**number))),
            4,
        );
        lines.extend((it.not_checked > 0).then(|| format!("{:20}not checked: {reasons}", "")));
    }
    lines
        .iter()
        .map(|it| format!("{}\n", redact::clean(&it.replace('\n', " "))))
        .collect()
}
