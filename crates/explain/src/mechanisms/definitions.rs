//! Ties a place to the code of the repository that it names.

use coderec_facts::Facts;
use coderec_semantic::{FileId, Symbol};
use coderec_syntax::{DeclKind, Family};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mechanisms::file::{Place, last_part};

pub(crate) struct Definitions<'g> {
    facts: Facts<'g>,
    /// What each line that has a place calls, passes on or names by a string.
    bound: FxHashMap<(FileId, u32), Vec<Symbol>>,
    by_name: FxHashMap<&'g str, Vec<Symbol>>,
}

impl<'g> Definitions<'g> {
    pub fn of(facts: Facts<'g>, places: &[Place]) -> Self {
        let mut bound: FxHashMap<_, Vec<Symbol>> = FxHashMap::default();
        let mut wanted = FxHashSet::default();
        for place in places.iter().filter(|place| place.names_code) {
            if let Some(subject) = &place.subject {
                bound.insert((place.file, place.line), Vec::new());
                wanted.insert(last_part(subject));
            }
        }
        for call in &facts.calls.bound {
            if let Some(callees) = bound.get_mut(&(call.from, call.line)) {
                callees.push(call.callee);
            }
        }
        let mut by_name: FxHashMap<&str, Vec<Symbol>> = FxHashMap::default();
        for (id, file) in facts
            .graph
            .project
            .files()
            .filter(|(_, file)| file.is_product())
        {
            for (decl, declared) in file
                .summary()
                .into_iter()
                .flat_map(|summary| summary.declared())
            {
                if wanted.contains(declared.name.as_str()) {
                    by_name
                        .entry(&declared.name)
                        .or_default()
                        .push(Symbol { file: id, decl });
                }
            }
        }
        Self {
            facts,
            bound,
            by_name,
        }
    }

    pub fn find(&self, place: &Place) -> Option<Symbol> {
        if !place.names_code {
            return None;
        }
        let graph = self.facts.graph;
        let subject = place.subject.as_deref()?;
        let mut namesakes = self.by_name.get(last_part(subject))?.clone();
        namesakes.retain(|symbol| match symbol.get(&graph.project).kind {
            DeclKind::Variable | DeclKind::Field => !place.kind.category.is_handler(),
            kind => kind == DeclKind::Function || kind.is_type(),
        });
        let mut on_line = self
            .bound
            .get(&(place.file, place.line))
            .into_iter()
            .flatten();
        let is_plain = last_part(subject) == subject;
        let is_near = |symbol: &&Symbol| is_plain && symbol.file == place.file;
        let is_imported = |symbol: &&Symbol| {
            let mut references = graph.imports.references_to(**symbol).iter();
            references.any(|reference| reference.file == place.file)
        };
        // Ruby names a method by a symbol, which any module that is mixed in may answer.
        let family = graph.project[place.file].family();
        let names_by_symbol = family == Some(Family::Ruby);
        let only = match &namesakes[..] {
            [only] if names_by_symbol && graph.project[only.file].family() == family => Some(only),
            _ => None,
        };
        on_line
            .find(|callee| namesakes.contains(callee))
            .or_else(|| namesakes.iter().find(is_near))
            .or_else(|| namesakes.iter().find(is_imported))
            .or(only)
            .copied()
    }
}
