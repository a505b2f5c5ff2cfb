//! Runs a gate, applies the exemptions, and gives its verdict.

use crate::check::outcome::Look;
use crate::check::{Context, Exempt, Kind, Level, Outcome, Problem, Verdict, exemptions};
use crate::diagnostic::Diagnostic;
use crate::{Output, RULES, Rule, runner};

/// The rules that are gates, in the order in which they are reported.
pub fn gates() -> Vec<&'static Rule> {
    let mut gates = Vec::new();
    for rule in RULES {
        if let Output::Gate(position) = rule.output {
            gates.push((position, rule));
        }
    }
    gates.sort_by_key(|(position, _)| *position);
    gates.into_iter().map(|(_, gate)| gate).collect()
}

pub fn run(context: &Context, gate: &Rule) -> Outcome {
    let looks = runner::on_documents(context, gate).unwrap_or_else(|| {
        let message = "was not checked, since this gate failed, which is a bug in coderec";
        let failure = Diagnostic::in_document(".", 1, Kind::Input, "", message.to_owned());
        vec![Look::Wrong(failure.level(Level::Warn))]
    });
    let mut outcome = Outcome::from_iter(looks);
    outcome.name = gate.name;

    let mut found = std::mem::take(&mut outcome.findings);
    found.extend(context.unread.iter().cloned().map(Problem::from));
    found.sort();
    found.dedup();
    for mut problem in found {
        match exemptions::reason(context, gate.name, &mut problem) {
            Some(reason) => outcome.exempt.push(Exempt { problem, reason }),
            None => outcome.findings.push(problem),
        }
    }

    outcome.result = match outcome.findings.iter().map(|problem| problem.level).min() {
        Some(Level::Fail) => Verdict::Fail,
        Some(_) => Verdict::Warn,
        None if outcome.checked == 0 => Verdict::Empty,
        None => Verdict::Pass,
    };
    outcome
}
