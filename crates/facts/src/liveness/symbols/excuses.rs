//! Reasons to keep a declaration that nothing names.

use coderec_semantic::{FileId, Symbol};
use coderec_syntax::{Decl, DeclKind};

use super::{Search, identifier};
use crate::liveness::conventions::Conventions;
use crate::snake_case;
use crate::words::Phrase;

impl Search<'_> {
    /// Whether a comment keeps the declaration on purpose, a decorator may register it, or its name
    /// may be assembled.
    pub(super) fn is_excused(&self, symbol: Symbol) -> bool {
        let decl = symbol.get(self.facts.project());
        if self.is_kept(decl) {
            return true;
        }
        // Only an import can use an export, and it must spell the name.
        if self.language.lists_exports() && decl.parent.is_none() {
            return false;
        }
        !self.facts.decorators(symbol).is_empty() || self.may_be_assembled(decl)
    }

    fn is_kept(&self, decl: &Decl) -> bool {
        let head = self.head(decl);
        // The tree has no decorators for a variable, such as Rust's `#[global_allocator]`.
        let has_attribute = decl.kind == DeclKind::Variable && head.contains("#[");
        let mut markers =
            Conventions::of(self.facts, self.unit.id).list(|rules| &rules.keep_markers);
        has_attribute || markers.any(|marker| head.contains(marker))
    }

    /// The first line of a declaration, with its doc comment and the last line of text above it.
    fn head(&self, decl: &Decl) -> &str {
        let text = self.unit.body.text();
        let start = decl.span.start as usize;
        let end = text[start..]
            .find('\n')
            .map_or(text.len(), |length| start + length);
        let above = text[..start].trim_end_matches(|c| c != '\n').trim_end();
        let mut start = above.rfind('\n').unwrap_or(0);
        if let Some(doc) = decl.doc {
            start = start.min(doc.start as usize);
        }
        &text[start..end]
    }

    /// Whether a string with which the name starts or ends may be used to look it up.
    fn may_be_assembled(&self, decl: &Decl) -> bool {
        let name = identifier(&decl.name);
        let snake = snake_case(&decl.name);
        self.words
            .starts_of(name)
            .chain(self.words.starts_of(&snake))
            .chain(self.words.ends_of(name))
            .any(|affix| self.may_look_up(affix, decl))
    }

    fn may_look_up(&self, affix: &Phrase, decl: &Decl) -> bool {
        let is_same_language = self.facts.project()[affix.file].family() == Some(self.unit.family);
        if !is_same_language || self.liveness.tests.contains(&affix.file) {
            return false;
        }
        if affix.file == self.unit.id && self.language.has_computed_members {
            return true;
        }
        // An object may be handed to any file, but a module is known only to its neighbours.
        (decl.parent.is_some() || self.is_neighbour(affix.file))
            && self.lookups.may_find_member(affix.file, affix.line)
    }

    fn is_neighbour(&self, other: FileId) -> bool {
        let file = self.unit.id;
        other == file
            || self.liveness.users(file).contains(&other)
            || self.liveness.users(other).contains(&file)
    }
}
