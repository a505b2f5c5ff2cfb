//! Reads the files that are not source with the readers of `coderec_formats`, and turns their
//! faults into gaps.

use coderec_formats::Parsed;
use coderec_formats::dockerfile::{self, Dockerfile};
use coderec_source::text::Decoded;
use coderec_source::{IgnoreRules, path, redact};

use super::{FileId, Gap, GapKind, Project};

impl Project {
    /// Decodes a manifest, a config file or a document. Malformed bytes become a gap.
    pub fn decode(&self, path: &str) -> std::io::Result<Decoded> {
        let decoded = Decoded::of(&self.tree.read(path)?)?;
        if let Some(gap) = Gap::of_encoding(path, &decoded) {
            self.report(gap);
        }
        Ok(decoded)
    }

    /// The rules of every `.gitignore`.
    pub fn ignore_rules(&self) -> IgnoreRules {
        let mut files: Vec<_> = self
            .files()
            .filter(|(_, file)| path::name(&file.path) == ".gitignore")
            .collect();
        files.sort_by_key(|(_, file)| file.path.len());
        let mut ignored = IgnoreRules::default();
        for (id, file) in files {
            self.read_input(id, GapKind::Config, |text| {
                ignored.push(path::parent(&file.path), text);
                Ok(())
            });
        }
        ignored
    }

    /// Reads a manifest or a config file with `parse`. A failure becomes a gap of `kind`.
    pub fn read_input<T>(
        &self,
        id: FileId,
        kind: GapKind,
        parse: impl FnOnce(&str) -> Result<T, coderec_formats::Malformed>,
    ) -> Option<T> {
        self.record_dependency(id);
        let (line, cause) = match self
            .decode(&self[id].path)
            .map(|decoded| parse(&decoded.text))
        {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(malformed)) => (malformed.line, malformed.cause),
            Err(error) => (None, error.to_string()),
        };
        self.report(Gap {
            kind,
            file: self[id].path.clone(),
            line,
            cause: redact::clean(&cause).into_owned(),
        });
        None
    }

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
