//! Which front end reads a file, and which rules of naming it follows.

use coderec_source::path;

/// The grammar that a file is parsed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    JavaScript,
    TypeScript,
    Tsx,
    /// A `.d.ts` file.
    Declarations,
    Python,
    Go,
    Rust,
}

/// Dialects that share their rules for scopes and imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    Script,
    Python,
    Go,
    Rust,
}

impl Dialect {
    pub fn of(file: &str) -> Option<Self> {
        Some(match path::extension(file) {
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" if path::stem(file).ends_with(".d") => Self::Declarations,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "py" | "pyi" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    pub fn family(self) -> Family {
        match self {
            Self::JavaScript | Self::TypeScript | Self::Tsx | Self::Declarations => Family::Script,
            Self::Python => Family::Python,
            Self::Go => Family::Go,
            Self::Rust => Family::Rust,
        }
    }
}
