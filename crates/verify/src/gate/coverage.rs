//! Gate 8: the CID leaves out no surface that the source plainly has. The other gates check only
//! what it says.

use super::Context;
use super::tally::{GateId, Tallies};

pub(super) fn check(context: &Context, tallies: &mut Tallies) {
    let coverage = context.analysis.coverage();
    let tally = &mut tallies[GateId::Coverage];
    tally.rederived += coverage.witnesses;
    if !coverage.gaps.is_empty() && context.cid.json["coverage"].is_null() {
        tally.note("An earlier release wrote this CID, which does not name these gaps. `coderec full` adds them.");
    }
    for gap in coverage.gaps {
        tally.warn(gap);
    }
    for note in coverage.notes {
        tally.note(note);
    }
}
