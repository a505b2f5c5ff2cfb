//! A row of the ledger before it is written: the places of one mechanism, its name and its anchors.

use coderec_facts::Facts;
use coderec_semantic::{FileId, Symbol};
use coderec_source::prose::{code, cut};
use coderec_source::{Anchor, path};
use coderec_syntax::{DeclKind, Span};
use rustc_hash::FxHashSet;

use crate::mechanisms::file::{Place, last_part};
use crate::mechanisms::kinds::Kind;

/// A longer subject is shown by its last part.
const MAX_QUALIFIED: usize = 40;
/// That is cut after this many bytes.
const MAX_SUBJECT: usize = 60;

pub(crate) struct Row<'p> {
    pub kind: &'static Kind,
    /// In the order of files and lines.
    pub places: Vec<Place<'p>>,
    pub definition: Option<Symbol>,
    /// Whether each use of the definition is a place too.
    pub is_registered: bool,
}

/// The function, class or variable that a place stands in, or on.
pub(crate) fn holder(facts: Facts, place: &Place) -> Option<Symbol> {
    if place.span.range().is_empty() {
        return None;
    }
    let file = place.file;
    let summary = facts.graph.project[file].summary()?;
    let start = Span::new(place.span.start, place.span.start + 1);
    let decl = summary.outward(summary.around(start)).find(|id| {
        let decl = summary.decl(*id);
        !decl.is_local && decl.kind != DeclKind::Namespace
    })?;
    Some(Symbol { file, decl })
}

impl Row<'_> {
    /// The file and the line of its definition.
    fn defined_at(&self, facts: Facts) -> Option<(FileId, u32)> {
        let definition = self.definition?;
        Some((definition.file, definition.get(&facts.graph.project).line))
    }

    /// Whether its first place is its definition.
    pub fn is_declaration(&self, facts: Facts) -> bool {
        self.defined_at(facts) == Some((self.places[0].file, self.places[0].line))
    }

    /// The declaration that all of its places stand in.
    pub fn holder(&self, facts: Facts) -> Option<Symbol> {
        let first = holder(facts, &self.places[0])?;
        let is_shared = self.places[1..]
            .iter()
            .all(|place| holder(facts, place) == Some(first));
        is_shared.then_some(first)
    }

    /// The file and the line that stand for it.
    pub fn home(&self, facts: Facts) -> (FileId, u32) {
        let is_state = !self.kind.category.is_handler() && !self.is_registered;
        match self.defined_at(facts) {
            Some(defined) if self.places.len() > 1 || is_state => defined,
            _ => (self.places[0].file, self.places[0].line),
        }
    }

    /// `uses` are those of its definition.
    pub fn anchors(&self, facts: Facts, uses: impl Iterator<Item = (FileId, u32)>) -> Vec<Anchor> {
        let mut lines = vec![self.home(facts)];
        lines.extend(self.defined_at(facts));
        lines.extend(self.places.iter().map(|place| (place.file, place.line)));
        if self.is_registered {
            lines.extend(uses);
        }
        lines.extend(self.places.iter().flat_map(|place| &place.wrapper_calls));
        let mut seen = FxHashSet::default();
        lines.retain(|line| seen.insert(*line));
        let anchor =
            |(file, line): (FileId, u32)| Anchor::line(&facts.graph.project[file].path, line);
        lines.into_iter().map(anchor).collect()
    }

    pub fn name(&self, facts: Facts) -> String {
        let project = &facts.graph.project;
        let mut name = self.kind.noun.clone();
        if let Some(definition) = self.definition {
            return format!("{name} {}", code(definition.qualified(project)));
        }
        let first = &self.places[0];
        if let Some(subject) = &first.subject {
            let short = last_part(subject);
            if self
                .places
                .iter()
                .all(|place| place.subject.as_deref().map(last_part) == Some(short))
            {
                let shown = if subject.len() > MAX_QUALIFIED {
                    short
                } else {
                    subject
                };
                name += &format!(" {}", code(cut(shown, MAX_SUBJECT)));
            }
        }
        let container = match self.holder(facts) {
            Some(holder) => holder.qualified(project),
            None if self.places.iter().all(|place| place.file == first.file) => {
                path::name(&project[first.file].path).to_owned()
            }
            None => return name,
        };
        if first.subject.as_deref() != Some(last_part(&container)) {
            name += &format!(" in {}", code(container));
        }
        name
    }
}
