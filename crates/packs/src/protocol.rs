//! The ways in which a system can be called.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Endpoints are listed in this order.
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
pub enum Protocol {
    #[default]
    Http,
    /// gRPC and Connect.
    Grpc,
    Graphql,
    Trpc,
    Websocket,
    /// A consumer of a queue or a topic.
    Queue,
    /// A command of a program.
    Cli,
    /// A path of a router that runs in the browser.
    Page,
}

impl Protocol {
    /// The name that packs and JSON have for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::Grpc => "grpc",
            Self::Graphql => "graphql",
            Self::Trpc => "trpc",
            Self::Websocket => "websocket",
            Self::Queue => "queue",
            Self::Cli => "cli",
            Self::Page => "page",
        }
    }

    /// Whether its endpoints answer requests that come over the network.
    pub fn takes_requests(self) -> bool {
        !matches!(self, Self::Queue | Self::Cli | Self::Page)
    }
}
