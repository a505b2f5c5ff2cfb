//! Answers from a snapshot: where something is, what it is, what a change to it reaches, and which
//! endpoints there are.
//!
//! Each answer is data for JSON, and has `lines` for people and agents.

mod diff;
mod endpoints;
mod find;
mod impact;
mod show;
mod target;

pub use diff::Surface;
pub use endpoints::{EndpointFilter, EndpointList, access_sentence, endpoints};
pub use find::{FindKind, Found, find};
pub use impact::{Impact, Walk};
pub use show::{Shown, show};
pub use target::{Target, TargetError};

/// `text` with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.replace(
        |character| character != '\t' && coderec_source::redact::is_unprintable(character),
        "\u{fffd}",
    )
}
