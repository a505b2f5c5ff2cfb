//! What the check of coverage is told: the surfaces that it has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A part of a system whose coverage is checked.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    Serialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    #[default]
    Endpoints,
    Settings,
    Jobs,
}
