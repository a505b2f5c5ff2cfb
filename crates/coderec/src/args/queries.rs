//! The flags of `map`, the queries and the server.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use coderec_session::{FindKind, MapOptions, Walk};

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
    /// A name, some words, a route or a variable; and filters such as tag:db and spec:8.1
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
            Kind::Route => FindKind::Route,
            Kind::Variable => FindKind::Variable,
        })
    }
}

#[derive(Debug, Args)]
pub struct Show {
    /// A file, a folder, file:line, file::symbol or a name
    pub target: String,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Debug, Args)]
pub struct Endpoints {
    #[command(flatten)]
    pub source: Source,
}

#[derive(Debug, Args)]
pub struct Impact {
    /// A file, a folder, file:line, file::symbol or a name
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
