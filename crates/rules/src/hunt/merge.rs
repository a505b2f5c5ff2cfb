//! How the verdicts of one or two judges become the outcome.

use crate::hunt::Ruling::{Answered, Confirmed, DocDrift, Documented, Open, Overstated, Refuted};
use crate::hunt::{Finding, Ruling, Verdict};

/// Gives `finding` the verdict and the severity that its judgements add up to, if it has any.
pub(crate) fn apply_judgements(finding: &mut Finding) {
    let (Some(a), Some(b)) = (finding.judgements.first(), finding.judgements.last()) else {
        return;
    };
    let breaks_decision = [a, b].iter().any(|judgement| {
        judgement.breaks_decision && matches!(judgement.verdict, Documented | Answered)
    });
    let (verdict, how) = outcome(a.verdict, b.verdict, breaks_decision);
    let agreement = match finding.judgements.len() {
        1 => " (single judge)",
        _ if a.verdict == b.verdict => " (corroborated by both judges)",
        _ => "",
    };
    let lowered = [a, b]
        .into_iter()
        .filter(|judgement| judgement.verdict == Overstated);
    let mildest = lowered.map(|judgement| judgement.severity).max();
    if verdict == Verdict::Confirmed
        && let Some(severity) = mildest
    {
        finding.severity = severity;
    }
    finding.settle(verdict, format!("{how}{agreement}."));
}

/// The outcome of two verdicts, in either order, and a word on how it came about. One verdict
/// counts as two alike. `breaks_decision` is what the judge says who cites a decision.
fn outcome(a: Ruling, b: Ruling, breaks_decision: bool) -> (Verdict, &'static str) {
    match (a, b) {
        (DocDrift, _) | (_, DocDrift) => (
            Verdict::DocDrift,
            "A document says otherwise than the code does",
        ),
        (Refuted, Refuted) => (Verdict::Refuted, "Refuted"),
        (Refuted, _) | (_, Refuted) => (Verdict::Disputed, "The judges disagree"),
        (Documented | Answered, _) | (_, Documented | Answered) if breaks_decision => {
            (Verdict::Confirmed, "The code breaks a recorded decision")
        }
        (Documented, _) | (_, Documented) => {
            (Verdict::Documented, "A recorded decision chooses this")
        }
        (Answered, _) | (_, Answered) => (Verdict::Resolved, "A recorded decision answers it"),
        (Confirmed, Confirmed) => (Verdict::Confirmed, "Confirmed"),
        (Confirmed | Overstated, Confirmed | Overstated) => {
            (Verdict::Confirmed, "Confirmed at a lower severity")
        }
        (Open, Open) => (Verdict::Open, "Nothing in the repository settles it"),
        _ => (Verdict::Disputed, "The judges disagree"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_verdicts_has_the_outcome_of_the_table() {
        let all = [
            Confirmed, Overstated, Refuted, Documented, DocDrift, Answered, Open,
        ];
        let table = [
            "Confirmed Confirmed Disputed Documented DocDrift Resolved Disputed",
            "Confirmed Confirmed Disputed Documented DocDrift Resolved Disputed",
            "Disputed Disputed Refuted Disputed DocDrift Disputed Disputed",
            "Documented Documented Disputed Documented DocDrift Documented Documented",
            "DocDrift DocDrift DocDrift DocDrift DocDrift DocDrift DocDrift",
            "Resolved Resolved Disputed Documented DocDrift Resolved Resolved",
            "Disputed Disputed Disputed Documented DocDrift Resolved Open",
        ];
        assert_eq!(
            all.map(|a| all
                .map(|b| format!("{:?}", outcome(a, b, false).0))
                .join(" ")),
            table
        );
        assert_eq!(
            [Open, Refuted].map(|other| outcome(Answered, other, true).0),
            [Verdict::Confirmed, Verdict::Disputed]
        );
    }
}
