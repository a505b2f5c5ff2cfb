//! What is known of a system beyond its names and types.
//!
//! [`Wiring`] is what the packs find: routes, settings, processes and stores. [`liveness`] says what
//! can run. [`Facts`] gives all the layers to the rules, and a [`snapshot`] is their stored form.

mod access;
mod coverage;
mod doc_summary;
mod endpoint_totals;
mod endpoints;
mod facts;
mod identifier;
pub mod liveness;
mod route_match;
pub mod snapshot;
mod wiring;
pub mod words;

pub use coderec_packs::{GuardKind, Protocol, Surface};
pub use coverage::{AcceptedGap, Coverage, CoverageGap, CoverageStatus, WitnessKind};
pub use doc_summary::{is_telling, summary_of};
pub use endpoint_totals::{EndpointTotals, HANDLER_CHECK, SharedDefault, Standing, endpoint_noun};
pub use endpoints::{Access, AllowList, DefaultAccess, Endpoint, EndpointGuard, Endpoints};
pub use facts::Facts;
pub use identifier::has_word;
pub use liveness::{Lineage, Reach, reach};
pub use route_match::{RouteMatch, path_segments};
pub use wiring::*;
