//! A place in the source, and its written form `path:L12-L30`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A run of lines in one file. Lines start at 1, and both ends are included.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct Anchor {
    pub file: String,
    pub line: u32,
    pub end_line: u32,
}

impl Anchor {
    pub fn new(file: impl Into<String>, line: u32, end_line: u32) -> Self {
        Self {
            file: file.into(),
            line,
            end_line,
        }
    }

    pub fn line(file: impl Into<String>, line: u32) -> Self {
        Self::new(file, line, line)
    }

    /// Parses the form `path:L12` or `path:L12-L30`.
    pub fn parse(text: &str) -> Option<Self> {
        let (file, lines) = text.rsplit_once(":L")?;
        let (first, last) = lines.split_once("-L").unwrap_or((lines, lines));
        Some(Self::new(file, first.parse().ok()?, last.parse().ok()?))
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:L{}", self.file, self.line)?;
        if self.end_line != self.line {
            write!(f, "-L{}", self.end_line)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_written_form_reads_back() {
        for anchor in [
            Anchor::line("a.rs", 3),
            Anchor::new("odd:Lane/[id] .ts", 12, 30),
        ] {
            assert_eq!(Anchor::parse(&anchor.to_string()), Some(anchor));
        }
        assert_eq!(Anchor::parse("std::List"), None);
    }
}
