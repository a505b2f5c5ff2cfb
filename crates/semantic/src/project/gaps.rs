//! What could not be read or analysed. It is counted and shown, and never ends a run.

use std::panic::{self, AssertUnwindSafe};

use coderec_source::text::Decoded;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Project, lock};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    /// A source file that gave nothing.
    Skipped,
    /// A file that gave only a part.
    SyntaxError,
    /// A manifest or a lock file that gave nothing.
    Manifest,
    /// A config file that gave nothing.
    Config,
    /// A source file whose routes and variables may not all have been found.
    Wiring,
    /// The rest of the repository, of which the root is only a part.
    Partial,
    /// A rule failed, on one file or on the whole source.
    Rule,
    /// A file that was analysed, but in which some bytes could not be decoded.
    Encoding,
}

/// A file that could not be read in full.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub kind: GapKind,
    pub file: String,
    pub line: Option<u32>,
    pub cause: String,
}

impl Gap {
    /// The gap that malformed bytes leave in `file`, if it has any.
    pub(super) fn of_encoding(file: &str, decoded: &Decoded) -> Option<Self> {
        let line = decoded.malformed_line?;
        let cause = format!(
            "bytes that are not valid {}; the rest of the file was read",
            decoded.encoding.name()
        );
        Some(Self {
            kind: GapKind::Encoding,
            file: file.to_owned(),
            line: Some(line),
            cause,
        })
    }
}

impl Project {
    pub fn report(&self, gap: Gap) {
        lock(&self.gaps).insert(gap);
    }

    /// Runs the rule `name` on `file`, which is `.` for the whole source. If it panics, that is
    /// reported as a gap, and the run goes on without its result.
    pub fn run_rule<T>(&self, name: &str, file: &str, rule: impl FnOnce() -> T) -> Option<T> {
        let result = panic::catch_unwind(AssertUnwindSafe(rule)).ok();
        if result.is_none() {
            let cause = format!(
                "the rule {name} failed, which is a bug in coderec; its findings are missing"
            );
            self.report(Gap {
                kind: GapKind::Rule,
                file: file.to_owned(),
                line: None,
                cause,
            });
        }
        result
    }

    pub fn gaps(&self) -> Vec<Gap> {
        lock(&self.gaps).iter().cloned().collect()
    }
}
