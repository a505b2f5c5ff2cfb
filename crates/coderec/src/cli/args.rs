//! The commands and their flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use coderec::{
    Around, Direction, FindingsOptions, FullOptions, GraphOptions, MechanismsOptions, Mode, Ruling, ScopeOptions,
    Severity, SourceOptions,
};

use crate::models::ModelArgs;
use crate::query_args;

/// Says what a codebase is, how it hangs together, why, and what is wrong with it.
///
/// It needs no build, install or API key, and never changes the repository that it reads.
#[derive(Debug, Parser)]
#[command(name = "coderec", version = coderec::BUILD, arg_required_else_help = true, max_term_width = 110)]
#[command(after_help = "Start with:\n  coderec full path/to/repository")]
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
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    pub no_cache: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write a Codebase Intelligence Document (CID), and check it against the source
    #[command(after_help = "Example:\n  coderec full ../shop --out shop-cid")]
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
    #[command(after_help = "Example:\n  coderec triage D-1a2b3c4d accept --why \"loaded by the host\"")]
    Triage(Triage),
    /// Print the decisions, claims and answers that .coderec/decisions.jsonl lacks, for a team to commit
    #[command(after_help = "Example:\n  mkdir -p .coderec && coderec export >> .coderec/decisions.jsonl")]
    Export(Stored),
    /// Print what each rule finds and what it spares, as Markdown
    #[command(after_help = "Example:\n  coderec rules")]
    Rules,
    /// Write the ledger of what happens indirectly: hooks, jobs, caches, locks and the like, with their purposes
    #[command(after_help = "Example:\n  coderec mechanisms ../shop --target elixir --out shop-cid")]
    Mechanisms(Mechanisms),
    /// Find bugs, verify each, and write a report; it never changes code
    #[command(
        after_help = "Examples:\n  coderec hunt --sot ../shop\n  coderec hunt --diff --fail-on high\n  coderec hunt src/billing --model anthropic:NAME"
    )]
    Hunt(crate::hunt::Hunt),
    /// Check the repository's own documents and agent files against the source; it writes nothing
    #[command(after_help = "Examples:\n  coderec check --sot ../shop\n  coderec check refs commands --strict")]
    Check(crate::check::Check),
    /// Record, downgrade or list graded claims in a CID
    #[command(
        after_help = "Example:\n  coderec claims add \"Totals are in cents\" --grade observed --anchor src/cart.ts:12"
    )]
    Claims(crate::claims::Claims),
    /// Build or refresh the codemap, five JSON files for agents and tools
    #[command(after_help = "Example:\n  coderec map ../shop --watch")]
    Map(query_args::Map),
    /// Find files, symbols, routes and variables
    #[command(
        after_help = "Examples:\n  coderec find cart total\n  coderec find POST /orders/7\n  coderec find --tag auth"
    )]
    Find(query_args::Find),
    /// Print a file's outline, a module's briefing, or a symbol with its callers and callees
    #[command(after_help = "Example:\n  coderec show Cart.total")]
    Show(query_args::Show),
    /// Print what a change reaches, or what something rests on
    #[command(after_help = "Examples:\n  coderec impact src/cart.ts::Cart.total\n  coderec impact --diff main")]
    Impact(query_args::Impact),
    /// Print the comments, commits, documents and tests that explain a line, a symbol or a file
    #[command(after_help = "Example:\n  coderec why src/cart.ts:42")]
    Why(query_args::Show),
    /// Serve the queries to a coding agent, over standard input and output
    #[command(after_help = "Example:\n  coderec mcp ../shop")]
    Mcp(query_args::Mcp),
    /// Print which files, functions or modules depend on which
    #[command(
        after_help = "Examples:\n  coderec graph modules --sot ../shop --format mermaid\n  coderec graph calls Cart.total --direction in --depth 2"
    )]
    Graph(Graph),
    /// Print the JSON Schema of a document
    #[command(after_help = "Example:\n  coderec schema cid")]
    Schema { document: Document },
}

#[derive(Debug, Args)]
pub struct Full {
    /// The source root; the same as --sot
    #[arg(conflicts_with = "sot")]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Args)]
pub struct Scope {
    /// Files or folders, from the source root or absolute inside it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// How many steps of neighbours to take, in both directions
    #[arg(long, value_name = "N", default_value = "1")]
    depth: usize,
    /// Go on although the scope and its neighbours are over half of all modules
    #[arg(long)]
    force_scope: bool,
    /// Accept that reflection may hide callers, which otherwise makes the CID DEGRADED
    #[arg(long)]
    waive_low_confidence: bool,
    #[command(flatten)]
    pub writing: Writing,
}

impl Scope {
    pub fn options(&self) -> ScopeOptions {
        ScopeOptions {
            paths: self.paths.clone(),
            depth: self.depth,
            force: self.force_scope,
            waive_low_confidence: self.waive_low_confidence,
        }
    }
}

#[derive(Debug, Args)]
pub struct Gc {
    /// Delete the stale cards that were last true at least this many days ago; 0 deletes all
    #[arg(long, value_name = "N")]
    pub stale_days: u32,
    /// The CID's folder [default: ./CID, or else the one for this root in your data directory]
    #[arg(long, value_name = "DIR")]
    pub cid: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Writing {
    /// Where to write the CID, outside the root [default: ./CID or, from inside the root, your data directory]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Go on although the tree has uncommitted changes; the CID is then at best DEGRADED
    #[arg(long)]
    pub allow_dirty: bool,
    #[command(flatten)]
    pub source: Source,
    /// Exit with 1 on DEGRADED too
    #[arg(long)]
    pub strict: bool,
    /// In how many files to trace lines through history for their reasons [default: 50]
    #[arg(long, value_name = "N")]
    pub blame: Option<usize>,
    #[command(flatten)]
    models: ModelArgs,
}

#[derive(Debug, Args)]
pub struct Mechanisms {
    /// The source root; the same as --sot
    #[arg(conflicts_with = "sot")]
    pub dir: Option<PathBuf>,
    /// Where to write the ledger, outside the root [default: where a CID would go]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Give candidate verdicts for a rewrite: `elixir`, or the file of another knowledge base
    #[arg(long, value_name = "TARGET")]
    target: Option<String>,
    /// Look only at this file or folder; may be repeated
    #[arg(long, value_name = "PATH")]
    scope: Vec<String>,
    /// Search at most this many files, those with the most fixes first
    #[arg(long, value_name = "N")]
    max_files: Option<usize>,
    /// Search at most this many bytes
    #[arg(long, value_name = "N")]
    max_bytes: Option<u64>,
    /// Keep at most this many mechanisms, the riskiest first
    #[arg(long, value_name = "N")]
    max_rows: Option<usize>,
    /// How many commits to read [default: 10000]
    #[arg(long, value_name = "N")]
    history_depth: Option<usize>,
    /// In how many files to trace lines through history for their reasons [default: 50]
    #[arg(long, value_name = "N")]
    pub blame: Option<usize>,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    models: ModelArgs,
}

impl Mechanisms {
    pub fn options(&self) -> MechanismsOptions {
        let Self { max_files, max_bytes, max_rows, history_depth, .. } = *self;
        let (source, out, target, scope) =
            (self.source.options(), self.out.clone(), self.target.clone(), self.scope.clone());
        MechanismsOptions { source, out, target, scope, max_files, max_bytes, max_rows, history_depth }
    }
}

impl Command {
    /// The flags for models, and the root if the command names one itself.
    pub fn models(&self) -> Option<(&ModelArgs, Option<&PathBuf>)> {
        match self {
            Self::Full(it) | Self::Cartography(it) => Some((&it.writing.models, it.dir.as_ref())),
            Self::Scope(it) => Some((&it.writing.models, None)),
            Self::Mechanisms(it) => Some((&it.models, it.dir.as_ref())),
            Self::Map(it) => Some((&it.models, it.dir.as_ref())),
            Self::Hunt(it) => Some((&it.models, None)),
            _ => None,
        }
    }

    pub fn blame(&self) -> Option<usize> {
        match self {
            Self::Full(Full { writing, .. })
            | Self::Cartography(Full { writing, .. })
            | Self::Scope(Scope { writing, .. }) => writing.blame,
            Self::Mechanisms(it) => it.blame,
            _ => None,
        }
    }
}

impl Writing {
    pub fn options(&self) -> FullOptions {
        FullOptions { source: self.source.options(), allow_dirty: self.allow_dirty, out: self.out.clone() }
    }
}

#[derive(Debug, Args)]
pub struct Verify {
    /// The CID's folder [default: ./CID, or else the one for this root in your data directory]
    #[arg(long, value_name = "DIR")]
    pub cid: Option<PathBuf>,
    /// Record the outcome in the CID
    #[arg(long)]
    pub write: bool,
    #[arg(long, value_enum, default_value_t = FindingsFormat::Text)]
    pub format: FindingsFormat,
    /// Exit with 1 on DEGRADED too
    #[arg(long)]
    pub strict: bool,
}

#[derive(Debug, Args)]
pub struct Stored {
    /// The CID's folder [default: ./CID, or else the one for this root in your data directory]
    #[arg(long, value_name = "DIR")]
    pub cid: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Findings {
    /// The source root; the same as --sot
    #[arg(conflicts_with = "sot")]
    pub dir: Option<PathBuf>,
    /// Report only the findings that this commit does not have
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Exit with 1 if a finding is at least this grave, and neither accepted nor deferred
    #[arg(long, value_name = "SEVERITY", ignore_case = true)]
    fail_on: Option<Gravity>,
    #[arg(long, value_enum, default_value_t = FindingsFormat::Text)]
    pub format: FindingsFormat,
    /// List every finding of a group, each with its evidence and its steelman
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    stored: Stored,
    #[command(flatten)]
    source: Source,
}

impl Findings {
    pub fn options(&self) -> FindingsOptions {
        FindingsOptions { source: self.source.options(), since: self.since.clone(), cid: self.stored.cid.clone() }
    }

    pub fn fail_on(&self) -> Option<Severity> {
        self.fail_on.map(Severity::from)
    }
}

impl From<Gravity> for Severity {
    fn from(gravity: Gravity) -> Self {
        match gravity {
            Gravity::Critical => Self::Critical,
            Gravity::High => Self::High,
            Gravity::Medium => Self::Medium,
            Gravity::Low => Self::Low,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Gravity {
    Critical,
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum FindingsFormat {
    Text,
    Json,
    Sarif,
}

#[derive(Debug, Args)]
pub struct Triage {
    /// The id of a finding or of a group
    #[arg(requires = "decision")]
    pub id: Option<String>,
    /// FIX, ACCEPT, DEFER or INVESTIGATE, in any letter case
    pub decision: Option<Ruling>,
    /// The reason [default: the one that is there]
    #[arg(long, value_name = "TEXT", requires = "id", allow_hyphen_values = true)]
    pub why: Option<String>,
    #[command(flatten)]
    pub stored: Stored,
}

#[derive(Debug, Args)]
pub struct Graph {
    pub of: GraphKind,
    /// Print only what lies around a file, a folder, file:line, file::symbol or a name
    pub target: Option<String>,
    /// How many edges away from the target to go
    #[arg(long, value_name = "N", default_value = "1", requires = "target")]
    depth: NonZeroUsize,
    /// Whether to follow what leads to the target, what it leads to, or both
    #[arg(long, value_enum, default_value_t = Way::Both, requires = "target")]
    direction: Way,
    /// List the imports or calls that could not be resolved, in place of the edges (in JSON, beside them)
    #[arg(long)]
    pub unresolved: bool,
    #[arg(long, value_enum, default_value_t = Format::Tsv)]
    pub format: Format,
    /// Read this commit, and not the working tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    #[command(flatten)]
    source: Source,
}

impl Graph {
    pub fn options(&self) -> GraphOptions {
        let direction = match self.direction {
            Way::In => Direction::In,
            Way::Out => Direction::Out,
            Way::Both => Direction::Both,
        };
        GraphOptions {
            source: self.source.options(),
            revision: self.rev.clone(),
            target: self.target.clone().map(|target| (target, Around { depth: self.depth.get(), direction })),
            unresolved: self.unresolved,
        }
    }

    /// Why the flags cannot go together, if they cannot.
    pub fn conflict(&self) -> Option<&'static str> {
        match (self.unresolved, self.of, self.format) {
            (true, GraphKind::Modules, _) => {
                Some("modules have nothing unresolved; use --unresolved with `graph imports` or `graph calls`")
            }
            (true, _, Format::Dot | Format::Mermaid) => {
                Some("what is unresolved makes no diagram; use --unresolved with --format tsv or json")
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Way {
    In,
    Out,
    Both,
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
}

impl Source {
    pub fn options(&self) -> SourceOptions {
        let mode = self.sot_mode.map(|mode| match mode {
            SotMode::Git => Mode::Git,
            SotMode::Snapshot => Mode::Snapshot,
        });
        SourceOptions { mode, follow_symlinks: self.follow_symlinks, accept_ignore: self.accept_ignore }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum SotMode {
    Git,
    Snapshot,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum GraphKind {
    Imports,
    Calls,
    Modules,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Format {
    Json,
    Tsv,
    Dot,
    Mermaid,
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
    Why,
    Imports,
    Calls,
    Modules,
    Error,
}
