//! The guards and redirects of handlers, pages and middleware.

use coderec_packs::{EntryKind, MarkKind};
use coderec_semantic::Quote;
use coderec_syntax::{Kind, Node, Role, Span};

use super::{BehaviourKind, Finder, exit, renders};
use crate::outline::card::FileRoutes;

/// A longer guard is quoted by its test alone.
const MAX_STATEMENT_BYTES: usize = 160;
/// The exports with which a page or a middleware configures itself.
const METADATA: [&str; 3] = ["metadata", "viewport", "config"];

impl Finder<'_> {
    pub(super) fn requests(&mut self, root: Node, routes: &FileRoutes) {
        let mut handlers: Vec<Span> = routes
            .handled
            .iter()
            .filter_map(|route| self.text.span_of(&route.handler))
            .collect();
        for entry in self.facts.registered(self.file) {
            if !self.is_page && entry.kind != EntryKind::Middleware {
                continue;
            }
            match entry.symbol.map(|symbol| symbol.get(self.facts.project())) {
                Some(decl) if METADATA.contains(&decl.name.as_str()) => {
                    let span = self.text.with_indent(decl.span);
                    self.push_block(BehaviourKind::Metadata, span, self.text.excerpt(span));
                }
                Some(decl) if !decl.span.range().is_empty() => handlers.push(decl.span),
                _ => handlers.push(root.span()),
            }
        }
        self.declared_guards(routes);
        handlers.sort_unstable();
        handlers.dedup();
        if !handlers.is_empty() {
            self.decisions(root, &handlers);
        }
    }

    /// Adds the guards and the middleware that this file puts on endpoints.
    fn declared_guards(&mut self, routes: &FileRoutes) {
        for (guard, is_middleware) in &routes.guards {
            let (Some(lines), Some(code)) = (self.text.span_of(&guard.anchor), &guard.code) else {
                continue;
            };
            let start = lines.end - lines.of(self.text.raw()).trim_start().len() as u32;
            let quote = Quote {
                text: code.clone(),
                anchor: guard.anchor.clone(),
            };
            let kind = if *is_middleware {
                BehaviourKind::Middleware
            } else {
                BehaviourKind::Guard
            };
            self.push(kind, Span::new(start, start + 1), quote);
        }
    }

    /// Adds the branches in `handlers` that end or redirect a request, and the other redirects.
    fn decisions(&mut self, root: Node, handlers: &[Span]) {
        let is_in_handler = |span: Span| handlers.iter().any(|handler| handler.contains(span));
        let marks = self.facts.marks(self.file).iter();
        let redirects: Vec<Span> = marks
            .filter(|mark| mark.kind == MarkKind::Redirect && is_in_handler(mark.span))
            .map(|mark| mark.span)
            .collect();
        let mut quoted: Vec<Span> = Vec::new();
        for node in root.walk() {
            if node.kind() == Kind::If
                && is_in_handler(node.span())
                && let Some(span) = self.guard(node, &redirects)
            {
                self.quote(BehaviourKind::Guard, span);
                quoted.push(span);
            }
        }
        for redirect in redirects {
            if !quoted.iter().any(|guard| guard.contains(redirect)) {
                self.quote(BehaviourKind::Redirect, redirect);
            }
        }
    }

    /// What to quote of an `if`, if it turns a request away.
    fn guard(&self, branch: Node, redirects: &[Span]) -> Option<Span> {
        let test = branch.get(Role::Cond)?;
        let then = branch.get(Role::Then)?;
        // Handing an error on is no decision about the request.
        let passes_error_on = ["err != nil", "err"].contains(&test.text());
        let turns_away = exit(then).is_some()
            || redirects
                .iter()
                .any(|redirect| then.span().contains(*redirect));
        if passes_error_on || !turns_away || renders(then) {
            return None;
        }
        // The test may follow its statement, as it does in Ruby.
        let whole = Span::new(branch.span().start, then.span().end.max(test.span().end));
        // On one line, a comment would swallow the code after it.
        let written = whole.of(self.text.raw());
        let has_comment = written.contains('#') || written.contains("// ");
        if has_comment || self.text.flat(whole).text.len() > MAX_STATEMENT_BYTES {
            Some(test.span())
        } else {
            Some(whole)
        }
    }
}
