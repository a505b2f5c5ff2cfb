//! The flags of `graph`.

use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};
use coderec_session::{Around, Direction, GraphOptions};

use super::Source;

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
    /// List the imports or calls that could not be resolved, in place of the edges (in JSON, beside
    /// them)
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
            target: self.target.clone().map(|target| {
                (
                    target,
                    Around {
                        depth: self.depth.get(),
                        direction,
                    },
                )
            }),
            unresolved: self.unresolved,
        }
    }

    /// Why the flags cannot go together, if they cannot.
    pub fn conflict(&self) -> Option<&'static str> {
        match (self.unresolved, self.of, self.format) {
            (true, GraphKind::Modules, _) => Some(
                "modules have nothing unresolved; use --unresolved with `graph imports` or `graph calls`",
            ),
            (true, _, Format::Dot | Format::Mermaid) => Some(
                "what is unresolved makes no diagram; use --unresolved with --format tsv or json",
            ),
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
