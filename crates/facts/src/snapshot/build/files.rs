//! Reads one file into its entry and its symbols.

use std::hash::BuildHasher;

use coderec_semantic::{File, FileId, Text};
use coderec_source::path;
use coderec_source::text::{Lines, count_lines};
use rustc_hash::FxBuildHasher;

use super::places::Positions;
use super::symbols::{self, FileSymbols};
use super::{Context, Detail, kinds};
use crate::snapshot::spec::{self, documents};
use crate::snapshot::{FileEntry, FileKind, SpecRef, SymbolEntry};
use crate::{Reach, summary_of};

/// A file with a zero among this many first bytes has no lines to count.
const SNIFFED_BYTES: usize = 1024;

pub(super) struct ReadFile {
    /// It lacks what takes other files to know: its reach, its tags, and a purpose that it does not
    /// state itself.
    pub entry: FileEntry,
    /// A parent is a position in this list.
    pub symbols: Vec<SymbolEntry>,
    pub positions: Positions,
    /// The spec sections that the file names outside its symbols.
    pub own_sections: Vec<SpecRef>,
}

pub(super) fn read(context: &Context, id: FileId) -> ReadFile {
    let facts = &context.facts;
    let project = facts.project();
    let file = &project[id];
    let kind = if context.config.documents().any(|named| *named == file.path) {
        FileKind::Documentation
    } else {
        kinds::kind(file)
    };
    let bytes = project.read(id).unwrap_or_default();
    let module = facts.modules.of(id);
    let mut entry = FileEntry {
        path: file.path.clone(),
        kind,
        language: kinds::language(file),
        lines: line_count(file, &bytes),
        bytes: bytes.len(),
        span: Default::default(),
        purpose: String::new(),
        tags: Vec::new(),
        spec_refs: Vec::new(),
        is_entry: kind != FileKind::Test && is_program(file, &bytes),
        is_parsed: file.summary().is_some(),
        is_sample: file.is_sample(),
        reach: Reach::Unknown,
        module: module.map(|module| facts.modules[module].path().to_owned()),
        module_name: String::new(),
        doc: None,
        own_hash: 0,
    };

    let text = project.text_of(id, bytes);
    let mut found = None;
    if let Some(text) = &text {
        entry.span = text.whole();
        if kind == FileKind::Documentation {
            let (doc, title) = documents::read(context.config, &file.path, text);
            entry.doc = Some(doc);
            entry.purpose = title.unwrap_or_default();
        } else if entry.is_parsed || file.language.is_some() && kind != FileKind::Generated {
            found = Some(symbols::collect(context, id, text));
        }
        if entry.is_parsed {
            entry.purpose = stated_purpose(file, text).unwrap_or_default();
        }
    }

    if context.detail == Detail::Uses {
        if entry.is_parsed {
            entry.module_name = facts.graph.module_name(id);
        }
        entry.own_hash = match (&found, &text) {
            (Some(found), _) => found.top_level_hash,
            (None, Some(text)) => FxBuildHasher.hash_one(text.raw()),
            (None, None) => FxBuildHasher.hash_one(project.public_digest(id)),
        };
    }
    let FileSymbols {
        symbols,
        mut positions,
        own_sections,
        ..
    } = found.unwrap_or_default();
    if context.detail == Detail::Uses {
        positions.lines = text.map(|text| Lines::new(text.raw()));
    }
    let of_symbols = symbols.iter().flat_map(|symbol| &symbol.spec_refs);
    entry.spec_refs = spec::distinct(own_sections.iter().chain(of_symbols).cloned());
    ReadFile {
        entry,
        symbols,
        positions,
        own_sections,
    }
}

fn line_count(file: &File, bytes: &[u8]) -> u32 {
    // The project has counted the lines of each file that has a language.
    if file.language.is_some() || bytes.iter().take(SNIFFED_BYTES).any(|byte| *byte == 0) {
        file.lines
    } else {
        count_lines(bytes)
    }
}

fn is_program(file: &File, bytes: &[u8]) -> bool {
    file.summary().is_some_and(|summary| summary.main.is_some())
        || path::name(&file.path) == "__main__.py"
        || bytes.starts_with(b"#!")
}

/// The first sentence of the comment that describes the file as a whole.
fn stated_purpose(file: &File, text: &Text) -> Option<String> {
    Some(summary_of(text, file.summary()?.doc?)?.text)
}
