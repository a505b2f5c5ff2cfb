//! What is known of a system beyond its names and types.
//!
//! [`Wiring`] is what the packs find: routes, settings, processes and stores. [`liveness`] says what
//! can run. [`Facts`] gives all the layers to the rules, and a [`snapshot`] is their stored form.

mod doc_summary;
mod facts;
pub mod liveness;
pub mod snapshot;
mod wiring;
pub mod words;

pub use doc_summary::{is_telling, summary_of};
pub use facts::{Facts, is_core};
pub use liveness::{Lineage, Reach, reach};
pub use wiring::*;
