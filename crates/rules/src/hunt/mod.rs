//! Finds bugs by rules and by models, and verifies each before it is reported.
//!
//! [`Hunter::hunt`] is the pipeline: the rules and the model finders, a sweep of the code in which
//! they found least, the skeptic's fixed checks, and the judges. Nothing here renders a document or
//! starts a program.

mod answers;
mod chunks;
mod comments;
mod finder;
mod finding;
mod fingerprint;
mod judges;
mod merge;
mod model_finders;
mod passages;
mod pipeline;
mod recorded;
mod rule_finder;
pub(crate) mod rules;
mod runtime;
mod skeptic;

pub use answers::{Answer, Reply};
pub use finder::{Finder, Layer};
pub use finding::{Finding, Grade, Judgement, Locus, Ruling, Verdict};
pub use pipeline::{Hunt, Hunter, Request, Signal, SignalStatus};
pub use recorded::Triaged;
