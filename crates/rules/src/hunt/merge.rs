//! How the verdicts of one or two judges become the outcome.

use crate::hunt::Ruling::{Answered, Confirmed, DocDrift, Documented, Open, Overstated, Refuted};
use crate::hunt::{Ruling, Verdict};

/// The outcome of two verdicts, in either order, and a word on how it came about. One verdict
/// counts as two alike. `breaks_decision` is what the judge says who cites a decision.
pub(crate) fn outcome(a: Ruling, b: Ruling, breaks_decision: bool) -> (Verdict, &'static str) {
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
            [Open, Refuted].map(|it| outcome(Answered, it, true).0),
            [Verdict::Confirmed, Verdict::Disputed]
        );
    }
}
