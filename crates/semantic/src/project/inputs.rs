//! Reads the files that are not source with the readers of `coderec_formats`, and turns their
//! faults into gaps.

use coderec_formats::Parsed;
use coderec_formats::dockerfile::{self, Dockerfile};
use coderec_source::redact;

use super::{FileId, Gap, GapKind, Project};

impl Project {
    /// What a reader made of a file. The parts that it could not read become one gap, at the first
    /// of them.
    pub fn salvage<T>(&self, id: FileId, parsed: Parsed<T>) -> T {
        if let Some(first) = parsed.faults.first() {
            let more = match parsed.faults.len() - 1 {
                0 => String::new(),
                count => format!(", and {count} more"),
            };
            let cause = format!(
                "{}{more}; the rest of the file was read",
                redact::clean(&first.cause)
            );
            self.report(Gap {
                kind: GapKind::SyntaxError,
                file: self[id].path.clone(),
                line: first.line,
                cause,
            });
        }
        parsed.value
    }

    /// The text of a config file with its secrets masked, so that all which is parsed from it may
    /// be shown.
    pub fn redacted_input(&self, id: FileId) -> Option<String> {
        self.read_input(id, GapKind::Config, |text| {
            Ok(redact::excerpt(
                text,
                &self.secrets(id, text),
                0..text.len(),
            ))
        })
    }

    /// A Dockerfile, with its secrets masked.
    pub fn dockerfile(&self, id: FileId) -> Option<Dockerfile> {
        Some(self.salvage(id, dockerfile::parse(&self.redacted_input(id)?)))
    }
}
