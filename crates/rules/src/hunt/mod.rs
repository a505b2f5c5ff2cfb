//! Finds bugs by rules and by models, and verifies each before it is reported.
//!
//! [`hunt`] is the pipeline: finders, the merge, a sweep of what they left quiet, the mechanical
//! skeptic, the judges. Nothing here renders a document or starts a program.

mod answers;
mod finder;
mod finding;
mod judges;
mod merge;
mod model_finders;
mod passages;
mod pipeline;
mod recorded;
pub(crate) mod rules;
mod runtime;
mod skeptic;
mod statics;

pub use answers::{Answer, Reply};
pub use finder::{Finder, Layer};
pub use finding::{Finding, Grade, Judgement, Locus, Ruling, Verdict};
pub use pipeline::{Hunt, Request, Signal, SignalStatus, hunt, run_change_rules, run_rules};
pub use recorded::Triaged;
