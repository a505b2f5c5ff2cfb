//! The commands, and the flags that all of them share.

mod cid;
mod findings;
mod graph;
pub mod queries;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use coderec_session::{Mode, SourceOptions};

pub use self::cid::*;
pub use self::findings::*;
pub use self::graph::*;
use crate::models::ModelArgs;

/// Says what a codebase is, how it hangs together, why, and what is wrong with it.
///
/// It needs no build, install or API key, and never changes the repository that it reads.
#[derive(Debug, Parser)]
#[command(name = "coderec", version = coderec_session::BUILD, arg_required_else_help = true, max_term_width = 110)]
#[command(after_help = "Example:\n  coderec full path/to/repository --open")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "For every command")]
pub struct Common {
    /// The source root [default: the current directory]
    #[arg(long, global = true, value_name = "DIR")]
    pub sot: Option<PathBuf>,
    /// The config file [default: coderec.toml at the source root]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print exactly one JSON document, errors included
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress, warnings or summary; only the result
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// Exit with 0, and not 3, when there is no source or nothing to check
    #[arg(long, global = true)]
    pub allow_empty: bool,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    pub no_cache: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Print what each phase costs to standard error
    #[arg(long, global = true)]
    pub timings: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write a Codebase Intelligence Document (CID), and check it against the source
    #[command(
        after_help = "Examples:\n  coderec full ../shop --out shop-cid --open\n  coderec full https://github.com/pallets/flask"
    )]
    Full(Full),
    /// Write the map, and the cards of some modules and their neighbours; runs add up in one CID
    #[command(after_help = "Example:\n  coderec scope src/billing --sot ../shop --out shop-cid")]
    Scope(Scope),
    /// Write the system map alone, and check its paths
    #[command(after_help = "Example:\n  coderec cartography ../shop --out shop-cid")]
    Cartography(Full),
    /// Delete the stale cards of a CID
    #[command(after_help = "Example:\n  coderec gc --stale-days 30 --sot ../shop --cid shop-cid")]
    Gc(Gc),
    /// Check an existing CID against the source as it is now
    #[command(after_help = "Example:\n  coderec verify --sot ../shop --cid shop-cid")]
    Verify(Verify),
    /// Print what is wrong, in the tree as it is; it writes nothing
    #[command(
        after_help = "Examples:\n  coderec findings --sot ../shop\n  coderec findings --since origin/main --fail-on medium --format sarif"
    )]
    Findings(Findings),
    /// List the findings of a CID with their decisions, or record one
    #[command(
        after_help = "Example:\n  coderec triage D-1a2b3c4d accept --why \"loaded by the host\""
    )]
    Triage(Triage),
    /// Print the decisions, claims and answers that .coderec/decisions.jsonl lacks, for a team to
    /// commit
    #[command(
        after_help = "Example:\n  mkdir -p .coderec && coderec export >> .coderec/decisions.jsonl"
    )]
    Export(Stored),
    /// Print what each rule finds and what it spares, as Markdown
    #[command(after_help = "Example:\n  coderec rules")]
    Rules,
    /// Write the ledger of what happens indirectly: hooks, jobs, caches, locks and the like, with
    /// their purposes
    #[command(after_help = "Example:\n  coderec mechanisms ../shop --target elixir --out shop-cid")]
    Mechanisms(Mechanisms),
    /// Find bugs, verify each, and write a report; it never changes code
    #[command(
        after_help = "Examples:\n  coderec hunt --sot ../shop\n  coderec hunt --diff --fail-on high\n  coderec hunt src/billing --model anthropic:NAME"
    )]
    Hunt(crate::hunt::Hunt),
    /// Check the repository's own documents and agent files against the source; it writes nothing
    #[command(
        after_help = "Examples:\n  coderec check --sot ../shop\n  coderec check refs commands --strict"
    )]
    Check(crate::check::Check),
    /// Record, downgrade or list graded claims in a CID
    #[command(
        after_help = "Example:\n  coderec claims add \"Totals are in cents\" --grade observed --anchor src/cart.ts:12"
    )]
    Claims(crate::claims::Claims),
    /// Build or refresh the codemap, five JSON files for agents and tools
    #[command(after_help = "Example:\n  coderec map ../shop --watch")]
    Map(queries::Map),
    /// Find files, symbols, endpoints and variables
    #[command(
        after_help = "Examples:\n  coderec find cart total\n  coderec find POST /orders/7\n  coderec find --tag auth"
    )]
    Find(queries::Find),
    /// Print a file's outline, a module's briefing, a symbol with its callers and callees, or an
    /// endpoint with its guards
    #[command(
        after_help = "Examples:\n  coderec show Cart.total\n  coderec show \"POST /orders/7\""
    )]
    Show(queries::Show),
    /// Print what a change reaches, or what something rests on
    #[command(
        after_help = "Examples:\n  coderec impact src/cart.ts::Cart.total\n  coderec impact --diff main"
    )]
    Impact(queries::Impact),
    /// List every way into the system, and who may use it
    #[command(
        after_help = "Examples:\n  coderec endpoints --sot ../shop\n  coderec endpoints --public\n  coderec endpoints /api/orders\n  coderec endpoints --protocol grpc,graphql --access unknown\n  coderec endpoints --format openapi > openapi.json"
    )]
    Endpoints(queries::Endpoints),
    /// Print the comments, commits, documents and tests that explain a line, a symbol, a file or an
    /// endpoint
    #[command(after_help = "Example:\n  coderec why src/cart.ts:42")]
    Why(queries::Show),
    /// Serve the queries to a coding agent, over standard input and output
    #[command(after_help = "Example:\n  coderec mcp ../shop")]
    Mcp(queries::Mcp),
    /// Print which files, functions or modules depend on which
    #[command(
        after_help = "Examples:\n  coderec graph modules --sot ../shop --format mermaid\n  coderec graph calls Cart.total --direction in --depth 2"
    )]
    Graph(Graph),
    /// Print the completions for a shell
    #[command(
        after_help = "Example:\n  coderec completions bash > ~/.local/share/bash-completion/completions/coderec"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(after_help = "Example:\n  coderec man | man -l -")]
    Man,
    /// Print the JSON Schema of a document
    #[command(after_help = "Example:\n  coderec schema cid")]
    Schema { document: Document },
}

impl Command {
    /// The source root, if the command takes it as an argument and one was given.
    pub fn dir(&self) -> Option<&Path> {
        match self {
            Self::Full(args) | Self::Cartography(args) => args.dir.as_deref(),
            Self::Findings(args) => args.dir.as_deref(),
            Self::Mechanisms(args) => args.dir.as_deref(),
            Self::Map(args) => args.dir.as_deref(),
            Self::Mcp(args) => args.dir.as_deref(),
            _ => None,
        }
    }

    /// The flags for models, if the command can use one.
    pub fn models(&self) -> Option<&ModelArgs> {
        match self {
            Self::Full(args) | Self::Cartography(args) => Some(&args.writing.models),
            Self::Scope(args) => Some(&args.writing.models),
            Self::Mechanisms(args) => Some(&args.models),
            Self::Map(args) => Some(&args.models),
            Self::Hunt(args) => Some(&args.models),
            _ => None,
        }
    }

    pub fn blame(&self) -> Option<usize> {
        match self {
            Self::Full(Full { writing, .. })
            | Self::Cartography(Full { writing, .. })
            | Self::Scope(Scope { writing, .. }) => writing.blame,
            Self::Mechanisms(args) => args.blame,
            _ => None,
        }
    }
}

#[derive(Debug, Args)]
pub struct Source {
    /// What pins the source [default: git where it can be used]
    #[arg(long, value_name = "MODE")]
    sot_mode: Option<SotMode>,
    /// Read what symbolic links name; one that leaves the root is never read, and fails gate 1
    #[arg(long)]
    follow_symlinks: bool,
    /// Let .coderecignore remove more than half of the source files
    #[arg(long)]
    accept_ignore: bool,
    /// Leave out the files that git does not track
    #[arg(long)]
    tracked_only: bool,
}

impl Source {
    pub fn options(&self) -> SourceOptions {
        let mode = self.sot_mode.map(|mode| match mode {
            SotMode::Git => Mode::Git,
            SotMode::Snapshot => Mode::Snapshot,
        });
        SourceOptions {
            mode,
            follow_symlinks: self.follow_symlinks,
            accept_ignore: self.accept_ignore,
            tracked_only: self.tracked_only,
            ..SourceOptions::default()
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum SotMode {
    Git,
    Snapshot,
}

/// `cid.json`, a file of a codemap, or what a command prints with `--json`.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Document {
    Cid,
    /// The reply of `full`, `scope`, `cartography` and `gc`.
    Full,
    Verify,
    Findings,
    Triage,
    Export,
    Mechanisms,
    Inventory,
    Hunt,
    Check,
    Claims,
    Map,
    /// The five files of a codemap.
    Structure,
    Dependencies,
    Functions,
    Warnings,
    State,
    Find,
    Show,
    Impact,
    Endpoints,
    Why,
    Imports,
    Calls,
    Modules,
    Error,
}
