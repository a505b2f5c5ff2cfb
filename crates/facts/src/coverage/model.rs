//! What the check of coverage found, as it is stored and shown.

use coderec_packs::{Protocol, Surface};
use coderec_source::Anchor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CoverageStatus {
    /// No surface is plainly missed.
    #[default]
    Complete,
    Partial,
}

/// What shows that something is there, whether or not a pack explains it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum WitnessKind {
    /// A call, an annotation or an entry of a table that has a path or a verb, and a handler.
    Route,
    /// A route in a format or a language that is not read.
    UnreadRoute,
    /// A file whose place and exports are those of a route.
    FileRoute,
    /// A method of a service in a `.proto` file.
    Rpc,
    /// A root field of a GraphQL schema.
    RootField,
    /// A function with the annotation of a resolver or a listener, or a procedure of tRPC.
    Handler,
    /// A function that requests reach by its name, such as a server action of React.
    Action,
    /// An operation of an OpenAPI file.
    Operation,
    /// A route that was found, but whose path is computed or that nothing is seen to mount.
    ComputedPath,
    /// The use of a known framework of which nothing was found.
    Framework,
    /// Code that listens on a port.
    Listener,
    /// Code that looks up an environment variable by its name.
    Setting,
    /// A function with the annotation of a job, or with a schedule.
    Job,
}

/// Witnesses of one kind that nothing explains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CoverageGap {
    pub surface: Surface,
    /// Only endpoints have one.
    pub protocol: Option<Protocol>,
    pub kind: WitnessKind,
    /// Whole sentences, in which names and places are code spans.
    pub reason: String,
    /// How many of this surface and protocol were found in the repository.
    pub found: usize,
    /// How many there are at least, by the witnesses of this gap.
    pub expected: usize,
    /// The first of the witnesses, in the order of files and lines.
    pub anchors: Vec<Anchor>,
    /// The outside package that the witnesses belong to.
    pub framework: Option<String>,
    /// The pack for that package, even if the config leaves it out.
    pub pack: Option<String>,
}

/// A gap of which the config says that it is none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AcceptedGap {
    pub gap: CoverageGap,
    /// The reason that the config gives.
    pub reason: String,
}

/// What the analysis leaves out, by witnesses that depend on no pack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    /// It is `partial` if there are any `gaps`.
    pub status: CoverageStatus,
    pub gaps: Vec<CoverageGap>,
    /// What is not explained either, but is too little or too unsure to say that a surface is missed.
    pub minor: Vec<CoverageGap>,
    pub accepted: Vec<AcceptedGap>,
    /// How many witnesses were compared, the explained ones too.
    pub witnesses: usize,
}

impl CoverageGap {
    /// Its reason, where it is one of [`Coverage::minor`].
    pub fn as_minor(&self) -> String {
        format!(
            "{} It is too little, or too unsure, to make the coverage partial.",
            self.reason
        )
    }
}

impl AcceptedGap {
    /// The gap and why it is accepted, as plain text with code spans.
    pub fn sentences(&self) -> String {
        format!(
            "{} The config accepts this: {}",
            self.gap.reason, self.reason
        )
    }
}

impl Coverage {
    /// Whether a total of `surface` is only a lower bound.
    pub fn is_partial(&self, surface: Surface) -> bool {
        self.gaps.iter().any(|gap| gap.surface == surface)
    }

    /// Whether the total of the endpoints of `protocol` is only a lower bound.
    pub fn is_partial_in(&self, protocol: Protocol) -> bool {
        self.gaps.iter().any(|gap| gap.protocol == Some(protocol))
    }
}
