//! The flags of `map`, the queries and the server.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use coderec_session::{Access, EndpointFilter, FindKind, MapOptions, Protocol, Walk};

use crate::args::Source;

#[derive(Debug, Args)]
pub struct Map {
    /// The source root; the same as --sot
    #[arg(conflicts_with = "sot")]
    pub dir: Option<PathBuf>,
    /// Where to write the codemap, outside the root [default: .codemap at the root]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Disregard the earlier map
    #[arg(long)]
    full: bool,
    /// Keep running, and refresh the map after each change
    #[arg(long, conflicts_with = "json")]
    pub watch: bool,
    /// Leave out the calls between functions
    #[arg(long, conflicts_with_all = ["with_call_graph", "rebuild_call_graph"])]
    no_call_graph: bool,
    /// Changes nothing: calls are included by default
    #[arg(long)]
    with_call_graph: bool,
    /// Changes nothing: calls are always resolved afresh
    #[arg(long)]
    rebuild_call_graph: bool,
    /// Changes nothing: it never prompts
    #[arg(long)]
    non_interactive: bool,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    pub models: crate::models::ModelArgs,
}

impl Map {
    pub fn options(&self) -> MapOptions {
        MapOptions {
            source: self.source.options(),
            out: self.out.clone(),
            full: self.full,
            without_calls: self.no_call_graph,
        }
    }
}

#[derive(Debug, Args)]
pub struct Find {
    /// A name, some words, an endpoint or a variable; and filters such as tag:db and spec:8.1
    #[arg(required_unless_present_any = ["tag", "spec", "kind"], value_name = "QUERY")]
    words: Vec<String>,
    /// Only in files with this tag
    #[arg(long, value_name = "TAG")]
    tag: Vec<String>,
    /// Only what implements this section of the spec
    #[arg(long, value_name = "SECTION")]
    spec: Vec<String>,
    /// Only results of this kind
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    /// How many results to print
    #[arg(long, value_name = "N", default_value = "20")]
    pub limit: NonZeroUsize,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kind {
    File,
    Symbol,
    /// An endpoint of any protocol
    Endpoint,
    /// An HTTP route
    Route,
    Variable,
}

impl Find {
    pub fn query(&self) -> String {
        let filters = self
            .tag
            .iter()
            .map(|tag| format!("tag:{tag}"))
            .chain(self.spec.iter().map(|section| format!("spec:{section}")));
        self.words
            .iter()
            .cloned()
            .chain(filters)
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn kind(&self) -> Option<FindKind> {
        self.kind.map(|kind| match kind {
            Kind::File => FindKind::File,
            Kind::Symbol => FindKind::Symbol,
            Kind::Endpoint => FindKind::Endpoint,
            Kind::Route => FindKind::Route,
            Kind::Variable => FindKind::Variable,
        })
    }
}

#[derive(Debug, Args)]
pub struct Show {
    /// A file, a folder, file:line, file::symbol, a name or an endpoint
    pub target: String,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Debug, Args)]
pub struct Endpoints {
    /// Only those at or below a path, or with these words in their name, handler, file, guard or role
    #[arg(value_name = "QUERY")]
    pub words: Vec<String>,
    /// Only those that a stranger can use; the same as --access public
    #[arg(long, conflicts_with = "access")]
    public: bool,
    /// Only those with this access; several may be given, with commas
    #[arg(long, value_enum, value_delimiter = ',')]
    access: Vec<AccessArg>,
    /// Only those of this protocol; several may be given, with commas
    #[arg(long, value_enum, value_delimiter = ',')]
    protocol: Vec<ProtocolArg>,
    /// openapi gives an OpenAPI 3.1 outline of the HTTP routes
    #[arg(long, value_enum, default_value_t = EndpointsFormat::Text)]
    pub format: EndpointsFormat,
    #[command(flatten)]
    pub source: Source,
}

impl Endpoints {
    pub fn filter(&self) -> EndpointFilter {
        let mut access: Vec<Access> = self.access.iter().map(|access| (*access).into()).collect();
        if self.public {
            access.push(Access::Public);
        }
        EndpointFilter {
            protocols: self
                .protocol
                .iter()
                .map(|protocol| (*protocol).into())
                .collect(),
            access,
            query: self.words.join(" "),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum EndpointsFormat {
    Text,
    Json,
    Openapi,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum AccessArg {
    Public,
    Protected,
    Unknown,
}

impl From<AccessArg> for Access {
    fn from(access: AccessArg) -> Self {
        match access {
            AccessArg::Public => Self::Public,
            AccessArg::Protected => Self::Protected,
            AccessArg::Unknown => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ProtocolArg {
    Http,
    Grpc,
    Graphql,
    Trpc,
    Websocket,
    Queue,
    Cli,
    Page,
}

impl From<ProtocolArg> for Protocol {
    fn from(protocol: ProtocolArg) -> Self {
        match protocol {
            ProtocolArg::Http => Self::Http,
            ProtocolArg::Grpc => Self::Grpc,
            ProtocolArg::Graphql => Self::Graphql,
            ProtocolArg::Trpc => Self::Trpc,
            ProtocolArg::Websocket => Self::Websocket,
            ProtocolArg::Queue => Self::Queue,
            ProtocolArg::Cli => Self::Cli,
            ProtocolArg::Page => Self::Page,
        }
    }
}

#[derive(Debug, Args)]
pub struct Impact {
    /// A file, a folder, file:line, file::symbol, a name or an endpoint
    #[arg(required_unless_present = "diff", conflicts_with = "diff")]
    pub target: Option<String>,
    /// Start from what has changed since the branch left BASE, committed or not [default: HEAD]
    #[arg(long, value_name = "BASE", num_args = 0..=1, default_missing_value = "HEAD")]
    pub diff: Option<String>,
    /// Follow what it depends on, and not what depends on it
    #[arg(long)]
    backward: bool,
    /// How many edges to go
    #[arg(long, value_name = "N", default_value = "2")]
    depth: NonZeroUsize,
    #[arg(long, value_enum, default_value_t = ImpactFormat::Text)]
    pub format: ImpactFormat,
    #[command(flatten)]
    pub source: Source,
}

impl Impact {
    pub fn walk(&self) -> Walk {
        Walk {
            depth: self.depth.get(),
            is_backward: self.backward,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ImpactFormat {
    Text,
    Json,
    Mermaid,
}

#[derive(Debug, Args)]
pub struct Mcp {
    /// The source root; the same as --sot
    #[arg(conflicts_with = "sot")]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub source: Source,
}
