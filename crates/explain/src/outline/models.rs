//! The things that a system stores, and how much each is used.

use std::collections::BTreeSet;

use coderec_facts::{Facts, Mark, Subject, singular, snake_case};
use coderec_packs::{EntryKind, MarkKind};
use coderec_semantic::Symbol;
use coderec_source::redact;
use rustc_hash::FxHashMap;

/// How many of the product's files use a declaration, by name or by convention.
pub(super) fn count_users(facts: Facts, symbol: Symbol) -> usize {
    let references = facts.graph.imports.references_to(symbol).iter();
    let links = facts.wiring.links.iter();
    references
        .filter(|reference| !reference.is_auxiliary)
        .count()
        + links.filter(|link| link.symbol == Some(symbol)).count()
}

/// What a mark is about, as it is shown.
pub(super) fn subject_name(facts: Facts, mark: &Mark) -> Option<String> {
    Some(match mark.subject.as_ref()? {
        Subject::Declared(symbol) => redact::clean(&symbol.get(facts.project()).name).into_owned(),
        Subject::Text(name) | Subject::Table(name) | Subject::Named(name) => name.clone(),
    })
}

/// What a mark is about, in the form in which a model, its table and a variable that holds one are
/// equal.
pub(super) fn subject_noun(facts: Facts, mark: &Mark) -> Option<String> {
    subject_name(facts, mark).map(|name| noun(&name))
}

fn noun(name: &str) -> String {
    singular(&snake_case(name))
}

#[derive(Default)]
pub(super) struct Stored {
    /// The files that use its model, and the calls that read or write it.
    pub uses: usize,
    /// The name of its model, if it has one.
    pub model: Option<String>,
}

/// All that is read or written, by its noun.
pub(super) fn by_noun(facts: Facts) -> FxHashMap<String, Stored> {
    // An access counts once, and not again at each call of its wrapper.
    let marks = facts
        .wiring
        .marks
        .iter()
        .filter(|mark| mark.through.is_empty());
    let accesses = marks.filter(|mark| matches!(mark.kind, MarkKind::Read | MarkKind::Write));
    let mut models = BTreeSet::new();
    for entry in &facts.wiring.registered {
        if entry.kind == EntryKind::Model {
            models.extend(entry.symbol);
        }
    }
    for access in accesses.clone() {
        if let Some(Subject::Declared(model)) = access.subject {
            models.insert(model);
        }
    }
    let mut nouns = FxHashMap::<String, Stored>::default();
    for model in models {
        let name = redact::clean(&model.get(facts.project()).name);
        let stored = nouns.entry(noun(&name)).or_default();
        stored.uses = stored.uses.max(count_users(facts, model));
        stored.model = Some(name.into_owned());
    }
    for noun in accesses.filter_map(|access| subject_noun(facts, access)) {
        nouns.entry(noun).or_default().uses += 1;
    }
    nouns
}
