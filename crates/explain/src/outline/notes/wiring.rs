//! Notes from what the packs found: marked calls, environment variables and the guards of routes.

use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::Route;
use coderec_packs::MarkKind;
use coderec_source::prose::{code, count};
use coderec_source::{Anchor, redact};
use coderec_syntax::Span;

use super::{NoteKind, Notebook};
use crate::outline::card::FileRoutes;

/// A handler stands out if this many others in its file share a guard that it lacks.
const MIN_SIBLINGS: usize = 5;

impl Notebook<'_> {
    pub(super) fn marks(&mut self) {
        let mut previous = None;
        for mark in self.facts.marks(self.file) {
            let (kind, predicate) = match mark.kind {
                MarkKind::Transaction => (NoteKind::Concurrency, "works in one transaction"),
                MarkKind::Lock => (NoteKind::Concurrency, "relies on a lock"),
                MarkKind::Unguarded => (NoteKind::Security, "turns off a protection"),
                MarkKind::Unsafe => (NoteKind::Security, "takes data for code, SQL or markup"),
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
            self.push_line(kind, format!("{} {predicate}", self.owner(mark.span)), line);
        }
    }

    pub(super) fn variables(&mut self) {
        let path = self.facts.path(self.file);
        for variable in &self.facts.wiring.env.variables {
            let Some(read) = variable.reads.iter().find(|read| read.file == path) else {
                continue;
            };
            let name = code(&variable.name);
            let has_secret_default =
                variable.secret && variable.default.as_deref() == Some(redact::MASK);
            if variable.required {
                self.push_line(NoteKind::Environment, format!("{name} is set"), read.line);
            } else if has_secret_default && variable.reads[0] == *read {
                let statement = format!("The secret {name} has a default in the source");
                self.push_line(NoteKind::Security, statement, read.line);
            }
        }
    }

    /// Notes a handler that alone lacks a guard of the others in its file.
    pub(super) fn unguarded_handlers(&mut self, routes: &FileRoutes) {
        let handlers: BTreeMap<&Anchor, &Route> = routes
            .handled
            .iter()
            .filter(|route| !route.handler_missing)
            .map(|route| (&route.handler, *route))
            .collect();
        if handlers.len() <= MIN_SIBLINGS {
            return;
        }
        let guards: BTreeSet<&str> = handlers
            .values()
            .flat_map(|route| &route.guards)
            .filter(|guard| guard.controls_access())
            .map(|guard| guard.name.as_str())
            .collect();
        for name in guards {
            let lacking: Vec<_> = handlers
                .values()
                .filter(|route| route.guards.iter().all(|guard| guard.name != name))
                .collect();
            if let [route] = lacking[..] {
                let statement = format!(
                    "{} lacks {}, which the {} of its file have",
                    code(format!("{} {}", route.method, route.path)),
                    code(name),
                    count(handlers.len() - 1, "other handler"),
                );
                self.push_line(NoteKind::Inconsistency, statement, route.handler.line);
            }
        }
    }
}
