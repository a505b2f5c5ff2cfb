//! What the code takes for granted, and what is worth a second look, each with the words or the
//! code that show it.

mod code;
mod comments;
mod wiring;

use coderec_facts::Facts;
use coderec_rules::flags::{Flag, FlagKind, Shown};
use coderec_semantic::{FileId, Quote, Text};
use coderec_source::Anchor;
use coderec_syntax::Span;

use crate::outline::card::FileRoutes;

/// A line of code is quoted up to this length.
const MAX_CODE_BYTES: usize = 140;

/// The assumptions, then the quality flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    Concurrency,
    Ordering,
    Environment,
    State,
    Precondition,
    Security,
    Inconsistency,
    Smell,
    Debt,
}

impl NoteKind {
    pub fn is_flag(self) -> bool {
        self >= Self::Security
    }
}

#[derive(Debug)]
pub enum Evidence {
    /// A sentence of a comment.
    Words(Quote),
    /// Code, on one line.
    Code(Quote),
}

#[derive(Debug)]
pub struct Note {
    pub kind: NoteKind,
    /// What the evidence shows, with names as code spans. A comment speaks for itself.
    pub statement: String,
    pub evidence: Evidence,
}

/// Gathers the notes of one file.
struct Notebook<'a> {
    facts: Facts<'a>,
    file: FileId,
    text: &'a Text,
    notes: Vec<Note>,
}

pub(crate) fn of_file(
    facts: Facts,
    id: FileId,
    text: &Text,
    routes: &FileRoutes,
    flags: &[Flag],
) -> Vec<Note> {
    let file = &facts.project()[id];
    if !file.is_product() {
        return Vec::new();
    }
    let (Some(unit), Some(summary)) = (facts.unit(id), file.summary()) else {
        return Vec::new();
    };
    let mut notebook = Notebook {
        facts,
        file: id,
        text,
        notes: comments::of_file(summary, text),
    };
    notebook.marks();
    notebook.variables();
    notebook.code(unit, summary, routes);
    for flag in flags {
        notebook.flag(flag);
    }
    notebook.notes
}

impl Notebook<'_> {
    /// Adds a note whose evidence is the first line of `span`.
    fn push(&mut self, kind: NoteKind, statement: String, span: Span) {
        let first_line = span.of(self.text.raw()).lines().next().unwrap_or_default();
        let mut quote = self
            .text
            .flat(Span::new(span.start, span.start + first_line.len() as u32));
        let shown = quote.text[..quote.text.floor_char_boundary(MAX_CODE_BYTES)].trim_end();
        quote.text.truncate(shown.len());
        if !quote.text.is_empty() {
            self.notes.push(Note {
                kind,
                statement,
                evidence: Evidence::Code(quote),
            });
        }
    }

    fn push_line(&mut self, kind: NoteKind, statement: String, line: u32) {
        if let Some(span) = self.text.span_of(&Anchor::line("", line)) {
            self.push(kind, statement, span);
        }
    }

    /// The name of the function around `span`, as a code span.
    fn owner(&self, span: Span) -> String {
        self.facts.owner(self.file, span)
    }

    fn flag(&mut self, flag: &Flag) {
        let kind = match flag.kind {
            FlagKind::Security => NoteKind::Security,
            FlagKind::Inconsistency => NoteKind::Inconsistency,
            FlagKind::Smell => NoteKind::Smell,
            FlagKind::Debt => NoteKind::Debt,
        };
        let statement = flag.statement.clone();
        match &flag.shown {
            Shown::Line(line) => self.push_line(kind, statement, *line),
            Shown::Code(span) => self.push(kind, statement, *span),
            Shown::Sentence(sentence) => self.notes.push(Note {
                kind,
                statement,
                evidence: Evidence::Words(sentence.clone()),
            }),
        }
    }
}
