//! What the gates of `check` found, as text.

use std::cmp::Reverse;

use coderec_rules::check::{Level, Outcome, Problem};
use coderec_source::Redacted;
use coderec_source::prose::{count, some_of, thousands};

use crate::listing::redacted_lines;
use crate::names::word;

const MAX_OTHER_LINES: usize = 6;
const MAX_REASONS: usize = 4;

pub(crate) fn message(problem: &Problem) -> String {
    format!("{}. {}", problem.message, problem.detail)
        .trim_end()
        .to_owned()
}

pub fn text(outcomes: &[Outcome]) -> Redacted {
    let mut lines = Vec::new();
    for outcome in outcomes {
        let repeats = outcome
            .findings
            .chunk_by(|a, b| a.file == b.file && a.level == b.level && message(a) == message(b));
        for problems in repeats.chain(outcome.notes.chunks(1)) {
            lines.push(problem_line(outcome.name, &problems[0], &problems[1..]));
        }
    }
    if !lines.is_empty() {
        lines.push(String::new());
    }
    for outcome in outcomes {
        lines.push(totals_line(outcome));
        if outcome.not_checked > 0 {
            lines.push(unchecked_line(outcome));
        }
    }
    redacted_lines(lines)
}

/// `repeats` are the same problem on other lines of the file.
fn problem_line(gate: &str, problem: &Problem, repeats: &[Problem]) -> String {
    let mut line = format!(
        "{}:{}: {gate} {}: {}",
        problem.file,
        problem.line,
        word(problem.level),
        message(problem)
    );
    if !repeats.is_empty() {
        let numbers = repeats.iter().map(|repeat| repeat.line.to_string());
        line += &format!(" Also on line {}.", some_of(numbers, MAX_OTHER_LINES));
    }
    line
}

fn totals_line(outcome: &Outcome) -> String {
    let mut line = format!(
        "{:<12} {:<6} {} checked",
        outcome.name,
        word(outcome.result),
        thousands(outcome.checked)
    );
    let total = |level| {
        outcome
            .findings
            .iter()
            .filter(|problem| problem.level == level)
            .count()
    };
    for (number, noun) in [
        (total(Level::Fail), "failure"),
        (total(Level::Warn), "warning"),
        (outcome.exempt.len(), "exemption"),
    ] {
        if number > 0 {
            line += &format!(", {}", count(number, noun));
        }
    }
    line
}

/// Why some things were not checked. It is indented to stand under the gate's counts.
fn unchecked_line(outcome: &Outcome) -> String {
    let mut reasons: Vec<_> = outcome.unchecked.iter().collect();
    reasons.sort_by_key(|(_, number)| Reverse(**number));
    let reasons = reasons
        .into_iter()
        .map(|(reason, number)| format!("{reason} ({})", thousands(*number)));
    format!("{:20}not checked: {}", "", some_of(reasons, MAX_REASONS))
}
