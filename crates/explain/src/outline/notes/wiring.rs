//! Assumptions from what the packs found: transactions, locks and required variables.

use coderec_packs::MarkKind;
use coderec_source::prose::code;
use coderec_syntax::Span;

use super::{NoteKind, Notebook};

impl Notebook<'_> {
    pub(super) fn marks(&mut self) {
        let mut previous = None;
        for mark in self.facts.marks(self.file) {
            let predicate = match mark.kind {
                MarkKind::Transaction => "works in one transaction",
                MarkKind::Lock => "relies on a lock",
                _ => continue,
            };
            if previous == Some((mark.kind, mark.inside)) {
                continue;
            }
            previous = Some((mark.kind, mark.inside));
            // A chain of calls is marked for its last, which may be some lines down.
            let offset = mark.span.of(self.text.raw()).find(&mark.call).unwrap_or(0);
            let start = mark.span.start + offset as u32;
            let line = self.text.anchor(Span::new(start, start)).line;
            let statement = format!("{} {predicate}", self.owner(mark.span));
            self.push_line(NoteKind::Concurrency, statement, line);
        }
    }

    pub(super) fn variables(&mut self) {
        let path = self.facts.path(self.file);
        for variable in &self.facts.wiring.env.variables {
            if variable.required
                && let Some(read) = variable.reads.iter().find(|read| read.file == path)
            {
                let statement = format!("{} is set", code(&variable.name));
                self.push_line(NoteKind::Environment, statement, read.line);
            }
        }
    }
}
